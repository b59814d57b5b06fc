// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

/// Raises ether for its owner. Investors get it back if the goal is not met by the deadline.
contract Crowdsale {
    enum Phase { Open, Succeeded, Failed }

    uint256 public constant GOAL = 10 ether;
    uint256 public constant DURATION = 30 days;

    uint256 public immutable deadline;
    address public owner;
    Phase public phase;
    uint256 public raised;
    mapping(address => uint256) public invested;

    constructor() {
        owner = msg.sender;
        deadline = block.timestamp + DURATION;
    }

    function invest() external payable {
        require(phase == Phase.Open && block.timestamp < deadline, "the sale is over");
        invested[msg.sender] += msg.value;
        raised += msg.value;
    }

    function setOwner(address newOwner) external {
        require(msg.sender == owner, "only the owner");
        owner = newOwner;
    }

    /// Anyone may close the sale, once its outcome is certain.
    function setPhase(Phase newPhase) external {
        bool succeeded = newPhase == Phase.Succeeded && raised >= GOAL;
        bool failed = newPhase == Phase.Failed && raised < GOAL && block.timestamp >= deadline;
        require(phase == Phase.Open && (succeeded || failed), "not that phase");
        phase = newPhase;
    }

    function withdraw() external {
        require(msg.sender == owner, "only the owner");
        require(phase == Phase.Succeeded, "the sale has not succeeded");
        (bool paid,) = msg.sender.call{value: address(this).balance}("");
        require(paid, "payment failed");
    }

    function refund() external {
        require(phase == Phase.Failed, "the sale has not failed");
        uint256 amount = invested[msg.sender];
        invested[msg.sender] = 0;
        (bool paid,) = msg.sender.call{value: amount}("");
        require(paid, "payment failed");
    }
}
