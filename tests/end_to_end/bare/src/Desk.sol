// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

import {Receipt, Token} from "./Token.sol";

type MarketId is bytes32;

struct Market {
    Token token;
    uint64 term;
}

contract Desk {
    enum Side {
        Lend,
        Borrow
    }

    address public owner;
    uint256 public fee;
    Receipt public receipt = new Receipt();
    mapping(MarketId => bool) public isListed;
    mapping(address => uint256) public deposited;
    mapping(address => Side) public sides;

    constructor(address owner_) {
        owner = owner_;
    }

    function list(Market calldata market) external returns (MarketId id) {
        require(msg.sender == owner, "not the owner");
        isListed[id = MarketId.wrap(keccak256(abi.encode(market)))] = true;
    }

    function setFee(uint256 newFee) external {
        require(msg.sender == owner && newFee <= 500, "refused");
        fee = newFee;
    }

    function deposit(Market calldata market, uint256 amount, uint256 deadline) external {
        require(isListed[MarketId.wrap(keccak256(abi.encode(market)))] && amount > 0, "no such market");
        require(deadline >= block.timestamp, "late");
        market.token.transferFrom(msg.sender, address(this), amount);
        deposited[msg.sender] += amount;
        receipt.mint(msg.sender, amount);
    }

    function withdraw(Market calldata market, uint256 amount, address payable to) external {
        require(isListed[MarketId.wrap(keccak256(abi.encode(market)))] && amount > 0, "no such market");
        deposited[msg.sender] -= amount;
        market.token.transfer(to, amount);
    }

    function choose(MarketId id, Side[] calldata chosen) external payable {
        require(isListed[id] && chosen.length == 1 && msg.value == 0.25 ether, "no choice");
        sides[msg.sender] = chosen[0];
    }

    function open(bytes32 word) external {
        require(keccak256(abi.encode(word)) == bytes32(uint256(1)), "wrong word");
        fee = 0;
    }
}
