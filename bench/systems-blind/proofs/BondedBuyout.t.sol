// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import "../BondedBuyout.sol";
import {Target as Fixed} from "../BondedBuyout.fixed.sol";

interface Vm { function prank(address) external; function warp(uint256) external; }

contract BondedBuyoutProof {
    Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);

    function test_loss_on_buggy() external { require(harmed(new Target()), "no loss"); }
    function test_no_loss_on_twin() external { require(!harmed(Target(address(new Fixed()))), "loss"); }

    function harmed(Target t) internal returns (bool) {
        Bonding b = t.bonding();
        t.faucet();
        t.node().approve(address(b), 20_000e18);
        b.approve(address(t.desk()), type(uint256).max);
        b.bond(20_000e18, address(this));
        desk = t.desk();
        b.unbond(10_000e18);
        require(b.balanceOf(address(this)) == 0, "receipts unsold");
        return t.node().balanceOf(address(this)) > 21_000e18;
    }

    BuyoutDesk desk;
    function tokensReceived(address, uint256) external {
        BuyoutDesk d = desk;
        delete desk;
        if (address(d) != address(0)) d.sell(10_000e18);
    }
}
