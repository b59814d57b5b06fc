// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import "../DuplexChannel.sol";

interface Vm {
    function prank(address) external;
    function deal(address, uint256) external;
    function warp(uint256) external;
    function addr(uint256) external returns (address);
    function sign(uint256, bytes32) external returns (uint8, bytes32, bytes32);
}

contract DuplexChannelProof {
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
        Target t = new Target(24);
        vm.prank(a); uint256 id = t.open(b);
        vm.prank(a); t.fund{value: 2 ether}(id);
        Target.State memory s = Target.State(id, 1, 2 ether, 0, 1 ether, 1 ether);
        bytes32 d = keccak256(abi.encodePacked("\x19\x01", t.DOMAIN_SEPARATOR(), keccak256(abi.encode(t.STATE_TYPEHASH(), s))));
        (bytes memory sigA, bytes memory sigB) = (sign(1, d), sign(2, d));
        vm.prank(a); t.fund{value: 1 ether}(id);
        vm.prank(b); t.record(s, sigA, sigB);
        vm.prank(b); t.startExit(id);
        vm.warp(block.timestamp + 31 days);
        vm.prank(b); try t.settle(id) {} catch Panic(uint256 code) { require(code != 1, "BUG: assert failed"); revert("other panic"); }
    }

    function sign(uint256 key, bytes32 d) internal returns (bytes memory) {
        (uint8 v, bytes32 r, bytes32 s) = vm.sign(key, d);
        return abi.encodePacked(r, s, v);
    }
}
