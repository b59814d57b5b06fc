// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

/// @title Price list for subscription plans
/// @notice Merchants publish plans here, and billing systems read `rateOf`. No money passes through.
/// @dev Weeks are numbered `block.timestamp / 7 days`. During a week, a plan's price never stands more than 10%
/// above the price that it had when that week began (for a new plan, its first price). Cuts are not limited.
contract Target {
    struct Plan {
        address merchant;
        bool retired;
        uint256 price;
        uint256 opening;
        uint256 week;
        uint256 announced;
        uint256 announcedFor;
        uint256 subscribers;
    }

    /// @notice Every plan's price lies between these two, inclusive.
    uint256 public constant MIN_PRICE = 100;
    uint256 public constant MAX_PRICE = 1e12;
    uint256 public constant NOTICE = 2 days;

    uint256 public planCount;
    mapping(uint256 => Plan) public plans;
    mapping(uint256 => mapping(address => uint256)) public joinedAtPrice;

    event Priced(uint256 indexed id, uint256 price);

    modifier onlyMerchant(uint256 id) {
        require(plans[id].merchant == msg.sender, "not the merchant");
        require(!plans[id].retired, "retired");
        _;
    }

    function createPlan(uint256 price) external returns (uint256 id) {
        require(price >= MIN_PRICE && price <= MAX_PRICE, "price");
        id = ++planCount;
        plans[id] = Plan(msg.sender, false, price, price, block.timestamp / 7 days, 0, 0, 0);
        emit Priced(id, price);
    }

    /// @notice Changes the price at once. Only the plan's merchant may.
    function setPrice(uint256 id, uint256 price) external onlyMerchant(id) {
        require(price >= MIN_PRICE && price <= ceiling(id), "price");
        Plan storage p = plans[id];
        _roll(p);
        p.price = price;
        emit Priced(id, price);
    }

    /// @notice Announces a price, in place of any earlier announcement. It cannot be applied for two days.
    function announce(uint256 id, uint256 price) external onlyMerchant(id) {
        require(price >= MIN_PRICE && price <= MAX_PRICE, "price");
        plans[id].announced = price;
        plans[id].announcedFor = block.timestamp + NOTICE;
    }

    /// @notice Anyone may apply an announcement that is due. That uses it up.
    function applyAnnounced(uint256 id) external {
        Plan storage p = plans[id];
        require(!p.retired && p.announced != 0 && block.timestamp >= p.announcedFor, "not due");
        require(p.announced <= ceiling(id), "price");
        _roll(p);
        p.price = p.announced;
        p.announced = 0;
        emit Priced(id, p.price);
    }

    /// @notice Retiring is final: the price no longer changes, and nobody new can subscribe.
    function retire(uint256 id) external onlyMerchant(id) {
        plans[id].retired = true;
    }

    function subscribe(uint256 id) external {
        Plan storage p = plans[id];
        require(p.merchant != address(0) && !p.retired, "closed");
        require(joinedAtPrice[id][msg.sender] == 0, "subscribed");
        joinedAtPrice[id][msg.sender] = p.price;
        p.subscribers++;
    }

    function unsubscribe(uint256 id) external {
        require(joinedAtPrice[id][msg.sender] != 0, "not subscribed");
        delete joinedAtPrice[id][msg.sender];
        plans[id].subscribers--;
    }

    /// @notice A subscriber's rate is never above the price at which it subscribed, nor above the present price.
    function rateOf(uint256 id, address who) external view returns (uint256) {
        uint256 joined = joinedAtPrice[id][who];
        return joined < plans[id].price ? joined : plans[id].price;
    }

    function priceOf(uint256 id) external view returns (uint256) {
        return plans[id].price;
    }

    function ceiling(uint256 id) public view returns (uint256 most) {
        Plan storage p = plans[id];
        most = (p.week == block.timestamp / 7 days ? p.opening : p.price) * 110 / 100;
        if (most > MAX_PRICE) most = MAX_PRICE;
    }

    function _roll(Plan storage p) private {
        uint256 week = block.timestamp / 7 days;
        if (p.week != week) {
            p.week = week;
            p.opening = p.price;
        }
    }
}
