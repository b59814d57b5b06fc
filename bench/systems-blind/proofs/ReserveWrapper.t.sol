// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import "../ReserveWrapper.sol";
import {Target as Fixed} from "../ReserveWrapper.fixed.sol";

interface Vm { function prank(address) external; function warp(uint256) external; }

contract ReserveWrapperProof {
    Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);

    function test_loss_on_buggy() external { require(harmed(new Target()), "no loss"); }
    function test_no_loss_on_twin() external { require(!harmed(Target(address(new Fixed()))), "loss"); }

    function harmed(Target t) internal returns (bool) {
        (WrappedReserve w, address user) = (t.wrapper(), address(0x40D1));
        t.faucet();
        t.btc().transfer(address(w), 1);
        w.attest();
        vm.warp(block.timestamp + 365 days);
        try w.attest() {} catch {}
        vm.prank(user); try w.unwrap(16e18) {} catch {}
        return t.btc().balanceOf(user) == 0 && w.halted();
    }
}
