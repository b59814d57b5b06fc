// SPDX-License-Identifier: MIT
// Each contract tries one of forge's rules. One whose name ends in Fails must fail, and any other must pass.
pragma solidity ^0.8.24;

interface Vm {
    function assume(bool) external pure;
    function store(address, bytes32, bytes32) external;
    function assertLt(uint256, uint256) external pure;
    function assertLt(uint256, uint256, string calldata) external pure;
}

Vm constant vm = Vm(address(uint160(uint256(keccak256("hevm cheat code")))));

abstract contract Test {
    struct FuzzSelector { address addr; bytes4[] selectors; }
    struct FuzzArtifactSelector { string artifact; bytes4[] selectors; }
    struct FuzzInterface { address addr; string[] artifacts; }

    bool public IS_TEST = true;
    address[] contracts;
    address[] notContracts;
    address[] senders;
    address[] notSenders;
    string[] artifacts;
    string[] notArtifacts;
    FuzzSelector[] selectors;
    FuzzSelector[] notSelectors;
    FuzzArtifactSelector[] artifactSelectors;
    FuzzInterface[] interfaces;

    function targetContracts() public view returns (address[] memory) { return contracts; }
    function excludeContracts() public view returns (address[] memory) { return notContracts; }
    function targetSenders() public view returns (address[] memory) { return senders; }
    function excludeSenders() public view returns (address[] memory) { return notSenders; }
    function targetArtifacts() public view returns (string[] memory) { return artifacts; }
    function excludeArtifacts() public view returns (string[] memory) { return notArtifacts; }
    function targetSelectors() public view returns (FuzzSelector[] memory) { return selectors; }
    function excludeSelectors() public view returns (FuzzSelector[] memory) { return notSelectors; }
    function targetArtifactSelectors() public view returns (FuzzArtifactSelector[] memory) { return artifactSelectors; }
    function targetInterfaces() public view returns (FuzzInterface[] memory) { return interfaces; }

    function only(bytes4 selector) internal pure returns (bytes4[] memory list) {
        list = new bytes4[](1);
        list[0] = selector;
    }
}

contract Lamp {
    bool public broken;
    address public lastCaller;
    function touch() external { lastCaller = msg.sender; }
    function smash() external { broken = true; }
}

contract Rock {
    uint256 public kicks;
    function kick() external { kicks++; }
}

contract Proxy {
    address immutable lamp = address(new Lamp());
    fallback(bytes calldata data) external returns (bytes memory) {
        (bool ok, bytes memory output) = lamp.delegatecall(data);
        require(ok);
        return output;
    }
}

abstract contract Room is Test {
    Lamp lamp = new Lamp();
    Rock rock = new Rock();
    function invariant_whole() public view { require(!lamp.broken()); }
}

contract EverythingFails is Room { function setUp() public {} }
contract TargetContract is Room { function setUp() public { contracts.push(address(rock)); } }
contract ExcludeContract is Room { function setUp() public { notContracts.push(address(lamp)); } }
contract TargetArtifact is Room { function setUp() public { artifacts.push("Rock"); } }
contract ExcludeArtifact is Room { function setUp() public { notArtifacts.push("test/Rules.t.sol:Lamp"); } }
contract TargetSelector is Room {
    function setUp() public { selectors.push(FuzzSelector(address(lamp), only(Lamp.touch.selector))); }
}
contract SelectorAddsItsContractFails is Room {
    function setUp() public {
        contracts.push(address(rock));
        selectors.push(FuzzSelector(address(lamp), only(Lamp.smash.selector)));
    }
}
contract ExcludeSelector is Room {
    function setUp() public { notSelectors.push(FuzzSelector(address(lamp), only(Lamp.smash.selector))); }
}
contract ArtifactSelector is Room {
    function setUp() public { artifactSelectors.push(FuzzArtifactSelector("Lamp", only(Lamp.touch.selector))); }
}
contract InterfaceFails is Room {
    function setUp() public {
        lamp = Lamp(address(new Proxy()));
        contracts.push(address(rock));
        interfaces.push().addr = address(lamp);
        interfaces[0].artifacts.push("Lamp");
    }
}

contract Senders is Test {
    Lamp lamp = new Lamp();
    function setUp() public {
        senders.push(address(0xa11ce));
        senders.push(address(0xb0b));
        notSenders.push(address(0xb0b));
    }
    function invariant_caller() public view {
        require(lamp.lastCaller() == address(0) || lamp.lastCaller() == address(0xa11ce));
    }
}

contract FalseIsIgnored is Test {
    Rock rock = new Rock();
    function setUp() public {}
    function invariant_returnsFalse() public pure returns (bool) { return false; }
}

contract Handler {
    uint256 calls;
    function fine() external { calls++; }
    function reverts() external { require(++calls < 3, "no"); }
    function assumes(uint256 x) external { vm.assume(x % 2 == 0); calls++; }
    function panics() external { assert(++calls < 3); }
    function overflows() external { calls += type(uint256).max; }
    function asserts() external { vm.assertLt(++calls, 3); }
    function assertsWithMessage() external { vm.assertLt(++calls, 3, "mine"); }
    function flags() external { vm.store(address(vm), "failed", bytes32(uint256(1))); }
    function catches() external { calls += 3; try this.panics() {} catch {} }
}

abstract contract Calls is Test {
    function use(bytes4 selector) internal {
        selectors.push(FuzzSelector(address(new Handler()), only(selector)));
    }
    function invariant_nothing() public pure {}
}

contract Revert is Calls { function setUp() public { use(Handler.reverts.selector); } }
contract Overflow is Calls { function setUp() public { use(Handler.overflows.selector); } }
contract PanicFails is Calls { function setUp() public { use(Handler.panics.selector); } }
contract CaughtPanic is Calls { function setUp() public { use(Handler.catches.selector); } }
contract AssertFails is Calls { function setUp() public { use(Handler.asserts.selector); } }
contract AssertWithMessage is Calls { function setUp() public { use(Handler.assertsWithMessage.selector); } }
contract FlagFails is Calls { function setUp() public { use(Handler.flags.selector); } }

/// forge-config: default.invariant.fail-on-revert = true
contract StrictRevertFails is Calls { function setUp() public { use(Handler.reverts.selector); } }

/// forge-config: default.invariant.fail-on-revert = true
contract StrictAssume is Calls { function setUp() public { use(Handler.assumes.selector); } }

contract ItselfFails is Test {
    uint256 steps;
    function setUp() public { contracts.push(address(this)); }
    function step() public { steps++; }
    function invariant_few() public view { require(steps < 5); }
}

contract AfterRun is Test {
    Rock rock = new Rock();
    function setUp() public {}
    function invariant_nothing() public pure {}
    function afterInvariant() public view { require(rock.kicks() > 10); }
}

contract AfterRunFails is Test {
    Rock rock = new Rock();
    function setUp() public {}
    function invariant_nothing() public pure {}
    function afterInvariant() public view { require(rock.kicks() < 10); }
}

contract Stateless is Test {
    uint256 runs;
    function testFuzz_alone(uint256) public { require(++runs == 1); }
    function testFuzz_assumed(uint8 x) public pure { vm.assume(x < 200); require(x < 200); }
}

contract StatelessFails is Test {
    function testFuzz_small(uint256 x) public pure { require(x < 1000); }
}

contract AfterRunIsLast is Test {
    Rock rock = new Rock();
    bool isOver;
    function setUp() public {}
    function invariant_going() public view { require(!isOver); }
    function afterInvariant() public { isOver = true; }
}
