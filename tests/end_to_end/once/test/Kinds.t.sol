pragma solidity 0.8.28;

import "./Base.sol";

contract Plain is Base {
    function test_first_sees_a_fresh_state() public { vm.assertEq(box.number(), 0); box.set(1); }
    function test_second_sees_a_fresh_state() public { vm.assertEq(box.number(), 0); box.set(2); }
    function test_fails_with_markup() public view { box.number(); revert("<b>&\x1b[2J"); }
    function test_fails_by_assuming() public pure { vm.assume(false); }
    function test_skips() public { vm.skip(true, "not today"); }
    function test_left_out() public pure { revert(); }
}

contract Fuzzed is Base {
    uint8[] public fixtureSmall = [1, 2, 3];
    uint8[] public fixtureSquare = [1, 4, 9];
    uint8[] public fixtureShort = [1];

    function testFuzz_holds(uint256 x, string memory, address[] memory) public { box.set(x); vm.assertEq(box.number(), x); }
    function testFuzz_fails_for_odd(uint256 x) public pure { vm.assertEq(x % 2, 0); }
    function testFuzz_fails_by_rejecting_all(uint256) public pure { vm.assume(false); }
    function testFuzz_gets_its_runs(uint256 x) public pure { vm.assume(x % 2 == 0); }
    /// forge-config: default.fuzz.runs = 7
    function testFuzz_has_its_own_runs(uint256) public pure {}
    function table_squares(uint8 small, uint8 square) public pure { vm.assertEq(small * small, square); }
    function table_fails_in_its_last_row(uint8 small) public pure { require(small < 3); }
    function table_fails_if_ragged(uint8 small, uint8 short) public pure {}
}

contract Counter {
    uint256 public count;

    function step() external { count++; }
}

contract Invariants {
    Counter counter = new Counter();

    function setUp() public {}
    function invariant_holds() public view { require(counter.count() <= 20); }
    function invariant_skips_at_first() public { vm.skip(true, ""); }
    function invariant_fails_by_leaving_late() public { vm.skip(counter.count() > 0, ""); }
    function invariant_fails_after_three() public view { require(counter.count() < 3, "three"); }
}

contract Prepared is Base {
    function beforeTestSetup(bytes4 test) public view returns (bytes[] memory calls) {
        if (test != this.test_prepared.selector) return calls;
        calls = new bytes[](1);
        calls[0] = abi.encodeCall(this.prepare, ());
    }
    function prepare() public { box.set(5); }
    function test_prepared() public view { vm.assertEq(box.number(), 5); }
    function test_unprepared() public view { vm.assertEq(box.number(), 0); }
}

contract SetUp_fails {
    function setUp() public pure { revert("no"); }
    function test_a() public {}
    function invariant_b() public {}
}

contract SetUp_skips {
    function setUp() public { vm.skip(true, ""); }
    function test_a() public {}
}

contract Constructor_fails {
    constructor() { revert("no"); }
    function test_a() public {}
}

contract Constructor_skips {
    constructor() { vm.skip(true, ""); }
    function test_a() public {}
}

contract TwoSetUps_fails {
    function setUp() public {}
    function setup() public {}
    function test_a() public {}
}

contract TwoClosings_fails {
    function afterInvariant() public {}
    function afterinvariant() public {}
    function test_a() public {}
}

contract Returning {
    function test_a_value() public pure returns (bool) { return false; }
    function test_fails_without_one() public pure returns (bool) { assembly { stop() } }
}

library Library {
    function test_fails() public pure { revert(); }
    function testBit(uint256 bits) public pure returns (bool) { return bits & 1 == 1; }
}

contract Retired_fails {
    function testFail_a() public pure { revert(); }
    function test_is_not_run() public {}
}

contract Choosy {
    Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
    uint256 calls;

    function call(bytes32 lot) public { vm.assume(uint256(keccak256(abi.encode(lot, 1))) % 64 == 0); calls++; }
}

/// forge-config: default.invariant.max_assume_rejects = 3
contract Rejecting {
    Choosy choosy;

    function setUp() public { choosy = new Choosy(); }
    function invariant_fails_for_its_rejects() public {}
}
