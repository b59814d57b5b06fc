// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import "../TillFrames.sol";

interface Vm {
    function prank(address) external;
    function deal(address, uint256) external;
    function warp(uint256) external;
    function addr(uint256) external returns (address);
    function sign(uint256, bytes32) external returns (uint8, bytes32, bytes32);
}

contract TillFramesProof {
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
        Scrip token = t.token();
        vm.prank(a); token.welcome();
        vm.prank(a); token.approve(address(t), 1000e6);
        vm.prank(a); t.deposit(1000e6);
        bytes memory entry = abi.encodePacked(uint8(0x31), uint40(1000e6));
        bytes memory f = abi.encodePacked(uint8(0xA5), uint32(uint160(c)), uint16(0), entry, entry, hex"7f7f");
        vm.prank(c); try t.upload(abi.encodePacked(f, crc(f))) {} catch {}
        require(token.balanceOf(c) == 0, "BUG: tokens taken");
    }

    function crc(bytes memory d) internal pure returns (uint16 r) {
        r = 0xFFFF;
        for (uint256 i; i < d.length; i++) {
            r ^= uint16(uint8(d[i])) << 8;
            for (uint256 k; k < 8; k++) r = r & 0x8000 != 0 ? (r << 1) ^ 0x1021 : r << 1;
        }
    }
}
