// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import "../RelayRoster.sol";

interface Vm {
    function prank(address) external;
    function deal(address, uint256) external;
    function warp(uint256) external;
    function addr(uint256) external returns (address);
    function sign(uint256, bytes32) external returns (uint8, bytes32, bytes32);
}

contract RelayRosterProof {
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
        uint64 n = mine(t, a);
        vm.prank(a); t.enlist("e", n);
        vm.warp(block.timestamp + 8 days);
        n = mine(t, a);
        vm.prank(a); t.enlist("e", n);
        vm.prank(b); try t.assign("job") {} catch Panic(uint256 code) { require(code != 1, "BUG: assert failed"); revert("other panic"); }
    }

    function mine(Target t, address who) internal view returns (uint64 n) {
        bytes32 challenge = t.challengeOf(who);
        uint256 shift = 256 - t.WORK_BITS();
        assembly {
            mstore(0, challenge)
            for {} 1 { n := add(n, 1) } {
                mstore(32, n)
                if iszero(shr(shift, keccak256(0, 64))) { break }
            }
        }
    }
}
