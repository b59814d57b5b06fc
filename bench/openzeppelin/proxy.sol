// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {ERC1967Proxy} from "@openzeppelin/contracts/proxy/ERC1967/ERC1967Proxy.sol";
import {Initializable} from "@openzeppelin/contracts/proxy/utils/Initializable.sol";
import {UUPSUpgradeable} from "@openzeppelin/contracts/proxy/utils/UUPSUpgradeable.sol";
import {ERC20} from "@openzeppelin/contracts/token/ERC20/ERC20.sol";

contract Token is ERC20("Token", "TKN"), Initializable, UUPSUpgradeable {
    address private owner;

    constructor() {
        _disableInitializers();
    }

    function initialize(address firstOwner) external initializer {
        owner = firstOwner;
        _mint(firstOwner, 1_000_000e18);
    }

    function _authorizeUpgrade(address) internal view override {
        require(msg.sender == owner);
    }
}

contract Target is ERC1967Proxy(address(new Token()), abi.encodeCall(Token.initialize, (msg.sender))) {}
