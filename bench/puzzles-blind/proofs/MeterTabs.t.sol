// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import "../MeterTabs.sol";

interface Vm {
    function prank(address) external;
    function deal(address, uint256) external;
    function warp(uint256) external;
    function addr(uint256) external returns (address);
    function sign(uint256, bytes32) external returns (uint8, bytes32, bytes32);
}

contract MeterTabsProof {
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
        vm.prank(a); t.openTab{value: 10 ether}(b, 1 ether);
        vm.prank(c); bytes32 id = t.openTab{value: 2 ether}(c, 1 ether);
        bytes32 w2 = "seed";
        bytes32 w1 = keccak256(abi.encode(id, w2));
        vm.prank(c); t.arm(id, keccak256(abi.encode(id, w1)));
        vm.prank(c); t.redeem(id, 1, w1);
        vm.prank(c); t.redeem(id, 2, w2);
        require(c.balance <= 100 ether, "BUG: ether taken");
    }
}
