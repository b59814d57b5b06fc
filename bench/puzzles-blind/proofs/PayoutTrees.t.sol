// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import "../PayoutTrees.sol";

interface Vm {
    function prank(address) external;
    function deal(address, uint256) external;
    function warp(uint256) external;
    function addr(uint256) external returns (address);
    function sign(uint256, bytes32) external returns (uint8, bytes32, bytes32);
}

contract PayoutTreesProof {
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
        vm.prank(a); t.createRound{value: 10 ether}("other", 2);
        bytes32[4] memory l;
        for (uint256 i; i < 4; i++) l[i] = keccak256(bytes.concat(keccak256(abi.encode(i, c, 1 ether))));
        bytes32 right = keccak256(abi.encode(l[2], l[3]));
        bytes32 root = keccak256(abi.encode(keccak256(abi.encode(l[0], l[1])), right));
        vm.prank(c); uint256 id = t.createRound{value: 1 ether}(root, 2);
        bytes32[] memory proof = new bytes32[](2);
        proof[0] = l[1]; proof[1] = right;
        vm.prank(c); t.claim(id, 0, 1 ether, proof);
        proof[0] = l[0];
        vm.prank(c); try t.claim(id, 1, 1 ether, proof) {} catch {}
        require(c.balance <= 100 ether, "BUG: ether taken");
    }
}
