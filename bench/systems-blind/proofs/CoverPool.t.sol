// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import "../CoverPool.sol";
import {Target as Fixed} from "../CoverPool.fixed.sol";

interface Vm { function prank(address) external; function warp(uint256) external; }

contract CoverPoolProof {
    Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);

    function test_loss_on_buggy() external { require(harmed(new Target()), "no loss"); }
    function test_no_loss_on_twin() external { require(!harmed(Target(address(new Fixed()))), "loss"); }

    function harmed(Target t) internal returns (bool) {
        (Syndicate s, Coin usdc, address user) = (t.syndicate(), t.usdc(), address(0xA11CE));
        t.faucet();
        usdc.approve(address(s), type(uint256).max);
        s.retire(s.underwrite(50e6) - 1);
        usdc.transfer(address(s), 16_000e6);
        vm.prank(user); usdc.approve(address(s), 30_000e6);
        vm.prank(user); s.underwrite(30_000e6);
        s.retire(1);
        return usdc.balanceOf(address(this)) > 31_000e6 && s.stakeOf(user) < 24_000e6;
    }
}
