// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import "../CarbonLedger.sol";

interface Vm {
    function prank(address) external;
    function deal(address, uint256) external;
    function warp(uint256) external;
    function addr(uint256) external returns (address);
    function sign(uint256, bytes32) external returns (uint8, bytes32, bytes32);
}

contract CarbonLedgerProof {
    Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
    address a;
    address b;
    address c;

    function setUp() external {
        (a, b, c) = (vm.addr(1), vm.addr(2), vm.addr(3));
        vm.deal(a, 100 ether); vm.deal(b, 100 ether); vm.deal(c, 100 ether);
        vm.warp(1_700_000_000);
    }

    function test_rule_holds() external {
        Target t = new Target();
        vm.prank(a); uint256 id = t.declare(2024, 100);
        vm.prank(a); uint256 x = t.consign(id, b, 30);
        vm.prank(a); uint256 y = t.consign(id, b, 30);
        vm.prank(b); t.collect(y, 10);
        vm.prank(a); t.combine(x, y);
        require(t.holding(id, a) + t.holding(id, b) + t.uncollected(x) + t.uncollected(y) == 100, "BUG: sum is off");
    }
}
