// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

/// @title Sealed-bid auctions
/// @notice Bidders commit to a price with a deposit that covers it, and open their bids once bidding has ended.
/// The highest opened bid wins and pays its own price. Goods are delivered off chain.
contract Target {
    struct Lot {
        address seller;
        uint64 biddingEnds;
        bool settled;
        uint256 reserve;
        address leader;
        uint256 highest;
    }

    struct Bid {
        uint256 lot;
        address bidder;
        bytes32 seal;
        uint256 deposit;
    }

    uint256 public constant BIDDING = 2 days;
    uint256 public constant OPENING = 1 days;

    uint256 public lotCount;
    uint256 public bidCount;
    mapping(uint256 => Lot) public lots;
    mapping(uint256 => Bid) public bids;
    mapping(address => uint256) public credit;
    uint256 public totalCredit;
    uint256 public totalEscrow;

    event Opened(uint256 indexed lot, address indexed bidder, uint256 price);
    event Settled(uint256 indexed lot, address winner, uint256 price);

    function list(uint256 reserve) external returns (uint256 id) {
        require(reserve > 0, "reserve");
        id = ++lotCount;
        lots[id] = Lot(msg.sender, uint64(block.timestamp + BIDDING), false, reserve, address(0), 0);
    }

    /// @param seal keccak256(abi.encode(auction house, lot, bidder, price, salt))
    function bid(uint256 lot, bytes32 seal) external payable returns (uint256 id) {
        require(block.timestamp < lots[lot].biddingEnds, "not bidding");
        require(msg.value >= lots[lot].reserve, "deposit");
        id = ++bidCount;
        bids[id] = Bid(lot, msg.sender, seal, msg.value);
        totalEscrow += msg.value;
    }

    /// @notice Opens a bid. Whatever is not needed to back the leading bid becomes credit.
    function open(uint256 id, uint256 price, bytes32 salt) external {
        Bid memory b = bids[id];
        Lot storage l = lots[b.lot];
        require(b.bidder == msg.sender, "not yours");
        require(block.timestamp >= l.biddingEnds && block.timestamp < l.biddingEnds + OPENING, "not opening");
        require(keccak256(abi.encode(address(this), b.lot, msg.sender, price, salt)) == b.seal, "seal");
        delete bids[id];
        totalEscrow -= b.deposit;
        uint256 spare = b.deposit;
        if (price >= l.reserve && price <= b.deposit && price > l.highest) {
            totalEscrow = totalEscrow + price - l.highest;
            l.highest = price;
            if (l.leader != address(0)) _credit(l.leader, l.highest);
            l.leader = msg.sender;
            spare -= price;
        }
        _credit(msg.sender, spare);
        emit Opened(b.lot, msg.sender, price);
    }

    /// @notice Pays back the deposit of a bid that was never opened.
    function reclaim(uint256 id) external {
        Bid memory b = bids[id];
        require(b.bidder == msg.sender, "not yours");
        require(block.timestamp >= lots[b.lot].biddingEnds + OPENING, "too early");
        delete bids[id];
        totalEscrow -= b.deposit;
        _send(b.deposit);
    }

    function settle(uint256 lot) external {
        Lot storage l = lots[lot];
        require(l.seller != address(0) && !l.settled, "settled");
        require(block.timestamp >= l.biddingEnds + OPENING, "too early");
        l.settled = true;
        totalEscrow -= l.highest;
        _credit(l.seller, l.highest);
        assert(address(this).balance >= totalEscrow + totalCredit);
        emit Settled(lot, l.leader, l.highest);
    }

    function withdraw() external {
        uint256 amount = credit[msg.sender];
        credit[msg.sender] = 0;
        totalCredit -= amount;
        _send(amount);
    }

    function _credit(address who, uint256 amount) private {
        credit[who] += amount;
        totalCredit += amount;
    }

    function _send(uint256 amount) private {
        (bool ok, ) = msg.sender.call{value: amount}("");
        require(ok, "send");
    }
}
