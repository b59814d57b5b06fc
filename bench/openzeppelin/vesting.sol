// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {VestingWallet} from "@openzeppelin/contracts/finance/VestingWallet.sol";
import {Faucet} from "./Faucet.sol";

contract Target is VestingWallet(msg.sender, uint64(block.timestamp), 365 days) {
    Faucet public immutable token = new Faucet();

    constructor() payable {
        token.draw();
    }
}
