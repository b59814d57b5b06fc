// SPDX-License-Identifier: MIT
// As in Rules.t.sol, for forge's settings and for what it asks a suite.
pragma solidity ^0.8.24;

import {Lamp, Rock, Room, Test, vm} from "./Rules.t.sol";

contract Guard {
    function set() external { assembly { tstore(0, 1) } }
    function isSet() external view returns (bool set_) { assembly { set_ := tload(0) } }
}

abstract contract Transient is Test {
    Guard guard = new Guard();
    function testFuzz_cleared(uint8) public { guard.set(); require(!guard.isSet()); }
}

contract SharedTransientFails is Transient {}

/// forge-config: default.isolate = true
contract Isolated is Transient {}

/// forge-config: default.block_coinbase = "0x0000000000000000000000000000000000000abc"
/// forge-config: default.block_timestamp = 99
contract CommentsLeaveTheChain is Test {
    function testFuzz_block(uint8) public view { require(block.timestamp != 99 && block.coinbase == address(0)); }
}

contract Owned {
    address immutable owner = msg.sender;
    bool public broken;
    function crack() external { require(msg.sender == owner); broken = true; }
    function idle() external {}
}

abstract contract Ownership is Test {
    Owned owned = new Owned();
    function invariant_whole() public view { require(!owned.broken()); }
}

contract ContractAsSenderFails is Ownership { function setUp() public {} }

contract ExcludedContractAsSender is Ownership { function setUp() public { notSenders.push(address(this)); } }

contract Switch {
    bool public on;
    function flip() external { on = !on; }
}

abstract contract Flipping is Test {
    Switch it = new Switch();
    function invariant_off() public view { require(!it.on()); }
}

/// forge-config: default.invariant.check_interval = 2
contract EverySecondCall is Flipping {}

/// forge-config: default.invariant.check_interval = 0
contract LastCall is Flipping {}

/// forge-config: default.invariant.check_interval = 0
/// forge-config: default.invariant.depth = 7
contract OddLastCallFails is Flipping {}

/// forge-config: default.invariant.runs = 0
contract NoRuns is Flipping {}

contract Accruing {
    uint256 public updated = block.timestamp;
    function accrue(bool works) external { require(works); updated = block.timestamp; }
}

/// forge-config: default.invariant.max_time_delay = 1000
contract NoCheckAfterRevert is Test {
    Accruing it = new Accruing();
    function invariant_fresh() public view { require(it.updated() == block.timestamp); }
}

contract Clock {
    uint256 last = block.timestamp;
    bool public leapt;
    function tick() external { leapt = leapt || block.timestamp - last >= 1000; last = block.timestamp; }
}

/// forge-config: default.invariant.max_time_delay = 1000
contract DelayOfOneCall is Test {
    Clock clock = new Clock();
    function invariant_steady() public view { require(!clock.leapt()); }
}

contract Refuser {
    function refuse() external pure { revert("no"); }
}

/// forge-config: default.fuzz.fail_on_revert = false
contract CalleeMayRevert is Test {
    Refuser refuser = new Refuser();
    function testFuzz_call(bool calls) public view { if (calls) refuser.refuse(); }
}

/// forge-config: default.fuzz.fail_on_revert = false
contract OwnRevertFails is Test {
    function testFuzz_call(bool reverts) public pure { require(!reverts); }
}

abstract contract OldStyle is Test {
    bool public failed;
    function testFuzz_small(uint8 x) public { if (x > 100) failed = true; }
}

contract FailedIsNotAsked is OldStyle {}

/// forge-config: default.legacy_assertions = true
contract LegacyAssertionFails is OldStyle {}

/// forge-config: default.assertions_revert = false
contract SoftAssertionFails is Test {
    function testFuzz_small(uint8 x) public pure { vm.assertLt(x, 100, "small"); }
}

contract AssumeInInvariantFails is Room {
    function setUp() public { contracts.push(address(rock)); }
    function invariant_assumes() public view { vm.assume(rock.kicks() < 2); }
}

contract Safe {
    bytes32 immutable digest = keccak256(abi.encode(keccak256(abi.encode(block.chainid, "code"))));
    bool public open;
    function unlock(bytes32 _code) external { open = open || keccak256(abi.encode(_code)) == digest; }
}

contract HandlersFixtureFails is Test {
    Safe safe = new Safe();
    function fixture_Code() public view returns (bytes32[1] memory) { return [keccak256(abi.encode(block.chainid, "code"))]; }
    function invariant_shut() public view { require(!safe.open()); }
}

contract PreparedApart is Test {
    uint256 steps;
    function step() public { steps++; }
    function beforeTestSetup(bytes4 test) public view returns (bytes[] memory calls) {
        calls = new bytes[](test == this.testFuzz_twice.selector ? 2 : 0);
        for (uint256 i; i < calls.length; i++) calls[i] = abi.encodeCall(this.step, ());
    }
    function testFuzz_twice(uint8) public view { require(steps == 2); }
    function testFuzz_never(uint8) public view { require(steps == 0); }
}

contract LampMaker {
    Lamp public last;
    function make() external { last = new Lamp(); }
}

contract SelectorsOfCreated is Test {
    LampMaker maker = new LampMaker();
    function setUp() public {
        artifacts.push("LampMaker");
        artifactSelectors.push(FuzzArtifactSelector("Lamp", only(Lamp.touch.selector)));
    }
    function invariant_whole() public view { require(address(maker.last()) == address(0) || !maker.last().broken()); }
}

contract Mortal {
    function die() external { selfdestruct(payable(msg.sender)); }
}

abstract contract Mortality is Test {
    Mortal mortal = new Mortal();
    function invariant_alive() public view { require(address(mortal).code.length > 0); }
}

contract CodeStays is Mortality {}

/// forge-config: default.evm_version = "shanghai"
contract CodeIsDestroyedFails is Mortality {}
