// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

contract Registry {
    mapping(address => bool) public isKeeper;
    function enrol() external { isKeeper[msg.sender] = true; }
}

contract Unbuildable {
    constructor() { revert("never"); }
    function idle() external {}
}
