// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {ERC20} from "@openzeppelin/contracts/token/ERC20/ERC20.sol";

/// A token that users can obtain: each may mint some, once.
contract Faucet is ERC20("Faucet", "FCT") {
    mapping(address => bool) private served;

    function draw() external {
        require(!served[msg.sender]);
        served[msg.sender] = true;
        _mint(msg.sender, 1000e18);
    }
}
