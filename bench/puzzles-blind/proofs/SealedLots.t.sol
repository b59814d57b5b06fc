// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import "../SealedLots.sol";

interface Vm {
    function prank(address) external;
    function deal(address, uint256) external;
    function warp(uint256) external;
    function addr(uint256) external returns (address);
    function sign(uint256, bytes32) external returns (uint8, bytes32, bytes32);
}

contract SealedLotsProof {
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
        vm.prank(a); uint256 lot = t.list(1 ether);
        vm.prank(b); uint256 x = t.bid{value: 1 ether}(lot, keccak256(abi.encode(address(t), lot, b, 1 ether, bytes32("s"))));
        vm.prank(c); uint256 y = t.bid{value: 2 ether}(lot, keccak256(abi.encode(address(t), lot, c, 2 ether, bytes32("s"))));
        vm.warp(block.timestamp + 2 days);
        vm.prank(b); t.open(x, 1 ether, "s");
        vm.prank(c); t.open(y, 2 ether, "s");
        vm.warp(block.timestamp + 2 days);
        vm.prank(a); try t.settle(lot) {} catch Panic(uint256 code) { require(code != 1, "BUG: assert failed"); revert("other panic"); }
    }
}
