// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import "../WorkshopSeats.sol";

interface Vm {
    function prank(address) external;
    function deal(address, uint256) external;
    function warp(uint256) external;
    function addr(uint256) external returns (address);
    function sign(uint256, bytes32) external returns (uint8, bytes32, bytes32);
}

contract WorkshopSeatsProof {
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
        vm.prank(a); uint256 x = t.host(1);
        vm.prank(a); uint256 y = t.host(1);
        vm.prank(a); t.enrol(x);
        vm.prank(b); t.enrol(x);
        vm.prank(c); t.enrol(y);
        vm.prank(a); t.leave(x);
        vm.prank(c); try t.switchSession(y, x) {} catch {}
        require(!(t.statusOf(x, c) == Target.Status.Seated && t.statusOf(x, b) == Target.Status.Waiting), "BUG: line jumped");
    }
}
