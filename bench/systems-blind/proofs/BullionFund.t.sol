// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import "../BullionFund.sol";
import {Target as Fixed} from "../BullionFund.fixed.sol";

interface Vm { function prank(address) external; function warp(uint256) external; }

contract BullionFundProof {
    Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);

    function test_loss_on_buggy() external { require(harmed(new Target()), "no loss"); }
    function test_no_loss_on_twin() external { require(!harmed(Target(address(new Fixed()))), "loss"); }

    function harmed(Target t) internal returns (bool) {
        (Portfolio p, Market m, Coin gold, Coin dollar) = (t.portfolio(), t.market(), t.gold(), t.dollar());
        t.faucet();
        gold.approve(address(m), type(uint256).max);
        dollar.approve(address(m), type(uint256).max);
        dollar.approve(address(p), type(uint256).max);
        uint256 proceeds = m.sellGold(15e6);
        p.redeemInKind(p.subscribe(50_000e18, 0));
        m.buyGold(proceeds);
        uint256 worth = dollar.balanceOf(address(this)) + gold.balanceOf(address(this)) * 2000e12;
        return worth > 95_000e18 && p.reportedValue() < 1_485_000e18;
    }
}
