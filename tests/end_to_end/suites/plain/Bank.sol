// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

interface IRegistry {
    function isKeeper(address who) external view returns (bool);
}

contract Bank {
    IRegistry immutable registry;
    address owner;

    constructor(IRegistry given) { registry = given; }
    function initialize(address first) external { require(owner == address(0) && first != address(0)); owner = first; }
    function deposit() external payable {}
    function rescue() external { require(msg.sender == owner); payable(owner).transfer(address(this).balance); }
    function sweep() external { require(registry.isKeeper(msg.sender)); payable(msg.sender).transfer(address(this).balance); }
}
