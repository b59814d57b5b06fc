// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import "../PlanPricing.sol";

interface Vm {
    function prank(address) external;
    function deal(address, uint256) external;
    function warp(uint256) external;
    function addr(uint256) external returns (address);
    function sign(uint256, bytes32) external returns (uint8, bytes32, bytes32);
}

contract PlanPricingProof {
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
        vm.warp(3000 weeks);
        vm.prank(a); uint256 id = t.createPlan(1000);
        vm.prank(a); t.announce(id, 1100);
        vm.warp(3001 weeks);
        uint256 opening = t.priceOf(id);
        vm.prank(b); t.applyAnnounced(id);
        vm.prank(a); try t.setPrice(id, 1210) {} catch {}
        require(t.priceOf(id) * 100 <= opening * 110, "BUG: rose over 10% in a week");
    }
}
