// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

interface Feed {
    function price() external returns (uint256);
}

contract Booth {
    mapping(address => uint256) private held;
    bytes32 private sealedName;

    function save() external payable { held[msg.sender] += msg.value; }

    // Only the second of its two payments is made on stale state.
    function leave() external {
        payable(msg.sender).transfer(0);
        (bool ok,) = msg.sender.call{value: held[msg.sender]}("");
        require(ok);
        held[msg.sender] = 0;
    }

    function compare(Feed feed) external { assert(feed.price() != 70 || feed.price() != 90); }

    // Its witness holds only for the sender that it was found with.
    function greet(bytes32 name) external { sealedName = name; assert(name != keccak256(abi.encode(msg.sender))); }
}
