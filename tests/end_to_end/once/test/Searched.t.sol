// For assay alone: what its search finds, and cheatcodes that the pinned forge lacks or ties to its verbosity.
pragma solidity 0.8.28;

import "./Base.sol";

contract Lottery {
    bool public isWon;

    function draw() external { if (vm.randomUint(0, 2 ** 200) * 3 == 3 * 0xdecafbad0123) isWon = true; }
}

contract Random {
    Lottery lottery = new Lottery();

    function setUp() public {}
    function invariant_is_never_won() public view { require(!lottery.isWon()); }
}

contract Bank {
    mapping(address => bool) hasDrawn;
    mapping(address => uint256) draws;
    uint256 public most;

    function draw() external {
        require(!hasDrawn[msg.sender]);
        if (++draws[msg.sender] > most) most = draws[msg.sender];
        (bool paid,) = msg.sender.call("");
        hasDrawn[msg.sender] = paid;
    }
}

contract Trusting {
    Bank bank = new Bank();

    function setUp() public {}
    function targetSenders() public pure returns (address[] memory list) { list = new address[](1); list[0] = ANN; }
    function invariant_each_draws_once() public view { require(bank.most() <= 1); }
}

/// forge-config: default.invariant.call_override = true
contract Overridden is Trusting {}

contract Watching is Base {
    uint256 seen;

    function onRead(address, bytes32, bytes32 value) external { seen += uint256(value); }
    function onWrite(address, bytes32, bytes32 old, bytes32 value) external { require(value > old); seen += 100; }
    function onEntry(address, bytes32, bytes32, bytes32[] calldata keys, bytes32, bytes32 value) external {
        seen = uint256(keys[0]) + uint256(value);
    }

    function test_callbacks() public {
        vm.registerSloadHook(address(box), this.onRead.selector);
        vm.registerSstoreHook(address(box), this.onWrite.selector);
        box.set(5);
        box.number();
        vm.assertEq(seen, 105);
        vm.expectRevert();
        box.set(4);
    }
    function test_callback_for_an_entry() public {
        vm.registerMappingSstoreHook(address(box), bytes32(uint256(1)), this.onEntry.selector);
        box.grant(ANN, 1);
        box.set(5);
        vm.assertEq(seen, 0xa23);
    }
    function test_steps() public {
        vm.startDebugTraceRecording();
        box.set(9);
        Vm.Step[] memory steps = vm.stopAndReturnDebugTraceRecording();
        for (uint256 i; i < steps.length; i++)
            if (steps[i].opcode == 0x55 && steps[i].account == address(box) && steps[i].depth == 2) seen += steps[i].stack[1];
        vm.assertEq(seen, 9);
    }
}
