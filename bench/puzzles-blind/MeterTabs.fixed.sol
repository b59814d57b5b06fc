// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

/// @title Prepaid tabs for metered services
/// @notice A customer opens a tab with a provider, and pays for each unit off chain by giving away the next word
/// of a hash chain. The provider redeems the latest word that it holds whenever it likes.
/// @dev The chain is bound to its tab: word[n - 1] = keccak256(abi.encode(tab id, word[n])). word[0] is the anchor.
contract Target {
    struct Tab {
        address customer;
        address provider;
        uint64 expiry;
        uint32 position;
        uint256 unitPrice;
        uint256 balance;
        bytes32 word;
    }

    uint256 public constant TERM = 14 days;
    uint32 public constant MAX_STRIDE = 64;

    bytes32 public lastId;
    mapping(bytes32 => Tab) public tabs;
    mapping(address => uint256) public unitsServed;

    event Opened(bytes32 indexed id, address indexed customer, address indexed provider);
    event Redeemed(bytes32 indexed id, uint32 position, uint256 amount);
    event Closed(bytes32 indexed id, uint256 refund);

    /// @return id Needed to build the tab's chain.
    function openTab(address provider, uint256 unitPrice) external payable returns (bytes32 id) {
        require(provider != address(0), "provider");
        require(unitPrice > 0 && msg.value >= unitPrice, "funds");
        id = keccak256(abi.encode(lastId, msg.sender, provider));
        lastId = id;
        tabs[id] = Tab(msg.sender, provider, uint64(block.timestamp + TERM), 0, unitPrice, msg.value, 0);
        emit Opened(id, msg.sender, provider);
    }

    /// @notice Sets the anchor, once. No word can be redeemed before that.
    function arm(bytes32 id, bytes32 anchor) external {
        Tab storage t = tabs[id];
        require(msg.sender == t.customer, "not the customer");
        require(t.word == 0 && t.position == 0 && anchor != 0, "armed");
        t.word = anchor;
    }

    /// @notice Adds funds, and starts the term afresh.
    function refill(bytes32 id) external payable {
        Tab storage t = tabs[id];
        require(msg.sender == t.customer, "not the customer");
        t.balance += msg.value;
        t.expiry = uint64(block.timestamp + TERM);
    }

    /// @param position The word's place in the chain, counted from the anchor.
    function redeem(bytes32 id, uint32 position, bytes32 word) external {
        Tab storage t = tabs[id];
        require(msg.sender == t.provider, "not the provider");
        require(position > t.position && position - t.position <= MAX_STRIDE, "position");
        uint32 units = position - t.position;
        bytes32 link = word;
        for (uint32 i; i < units; i++) link = keccak256(abi.encode(id, link));
        require(link == t.word, "word");

        t.word = word;
        t.position = position;
        t.balance -= units * t.unitPrice;
        unitsServed[msg.sender] += units;
        uint256 amount = units * t.unitPrice;
        emit Redeemed(id, position, amount);
        _send(amount);
    }

    /// @notice Lets the customer close the tab before its term is over.
    function waive(bytes32 id) external {
        require(msg.sender == tabs[id].provider, "not the provider");
        tabs[id].expiry = 0;
    }

    function closeTab(bytes32 id) external {
        Tab memory t = tabs[id];
        require(msg.sender == t.customer, "not the customer");
        require(block.timestamp >= t.expiry, "running");
        delete tabs[id];
        emit Closed(id, t.balance);
        _send(t.balance);
    }

    function _send(uint256 amount) private {
        (bool ok, ) = msg.sender.call{value: amount}("");
        require(ok, "send");
    }
}
