// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {ERC721} from "@openzeppelin/contracts/token/ERC721/ERC721.sol";

contract Target is ERC721("Token", "TKN") {
    uint256 private nextId;

    function mint(address to) external {
        _safeMint(to, nextId++);
    }
}
