// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {TimelockController} from "@openzeppelin/contracts/governance/TimelockController.sol";

function only(address account) pure returns (address[] memory accounts) {
    accounts = new address[](1);
    accounts[0] = account;
}

/// The deployer proposes, and anyone may execute.
contract Target is TimelockController(1 days, only(msg.sender), only(address(0)), address(0)) {}
