// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

contract Coin {
    string public symbol;
    uint8 public immutable decimals;
    address public immutable issuer;
    uint256 public totalSupply;
    mapping(address => uint256) public balanceOf;
    mapping(address => mapping(address => uint256)) public allowance;
    event Transfer(address indexed from, address indexed to, uint256 amount);
    event Approval(address indexed holder, address indexed spender, uint256 amount);

    constructor(string memory _symbol, uint8 _decimals) {
        symbol = _symbol;
        decimals = _decimals;
        issuer = msg.sender;
    }
    function issue(address to, uint256 amount) external {
        require(msg.sender == issuer, "Coin: not issuer");
        totalSupply += amount;
        balanceOf[to] += amount;
        emit Transfer(address(0), to, amount);
    }
    function approve(address spender, uint256 amount) external returns (bool) {
        allowance[msg.sender][spender] = amount;
        emit Approval(msg.sender, spender, amount);
        return true;
    }
    function transfer(address to, uint256 amount) external returns (bool) {
        _transfer(msg.sender, to, amount);
        return true;
    }
    function transferFrom(address from, address to, uint256 amount) external returns (bool) {
        uint256 allowed = allowance[from][msg.sender];
        require(allowed >= amount, "Coin: allowance");
        if (allowed < type(uint256).max) allowance[from][msg.sender] = allowed - amount;
        _transfer(from, to, amount);
        return true;
    }
    function _transfer(address from, address to, uint256 amount) internal virtual {
        require(to != address(0), "Coin: zero address");
        require(balanceOf[from] >= amount, "Coin: balance");
        balanceOf[from] -= amount;
        balanceOf[to] += amount;
        emit Transfer(from, to, amount);
    }
}

/// All-or-nothing funding. Until a campaign is funded its backers may revoke their pledges or move them elsewhere.
contract Launchpad {
    struct Campaign { address creator; uint128 goal; bool funded; }
    struct Pledge { address backer; uint16 campaign; bool live; uint128 amount; }
    Coin public immutable stable;
    address public immutable curator = msg.sender;
    Campaign[] public campaigns;
    Pledge[] public pledges;

    constructor(Coin _stable) { stable = _stable; }

    function addCampaign(address creator, uint128 goal) external {
        require(msg.sender == curator, "curator");
        campaigns.push(Campaign(creator, goal, false));
    }
    function back(uint16 campaign, uint128 amount, address backer) external returns (uint32) {
        stable.transferFrom(msg.sender, address(this), amount);
        return _record(backer, campaign, amount);
    }
    function revoke(uint32 id) external {
        Pledge storage p = _own(id);
        p.live = false;
        stable.transfer(msg.sender, p.amount);
    }
    function reallocate(uint32[] calldata ids, uint16 campaign) external returns (uint32) {
        require(ids.length <= 20, "too many");
        uint128 total;
        for (uint256 i; i < ids.length; ++i) {
            total += _own(ids[i]).amount;
        }
        for (uint256 i; i < ids.length; ++i) {
            pledges[ids[i]].live = false;
        }
        return _record(msg.sender, campaign, total);
    }
    /// Draws on the listed pledges; any not listed stay revocable.
    function finalize(uint16 campaign, uint32[] calldata ids) external {
        Campaign storage c = campaigns[campaign];
        require(msg.sender == c.creator && !c.funded, "creator");
        uint256 total;
        for (uint256 i; i < ids.length; ++i) {
            Pledge storage p = pledges[ids[i]];
            require(p.live && p.campaign == campaign, "pledge");
            p.live = false;
            total += p.amount;
        }
        require(total >= c.goal, "goal not met");
        c.funded = true;
        stable.transfer(c.creator, total);
    }
    function _own(uint32 id) private view returns (Pledge storage p) {
        p = pledges[id];
        require(p.backer == msg.sender && p.live, "not your pledge");
    }
    function _record(address backer, uint16 campaign, uint128 amount) private returns (uint32) {
        require(backer != address(0) && amount >= 1e18 && !campaigns[campaign].funded, "invalid pledge");
        pledges.push(Pledge(backer, campaign, true, amount));
        return uint32(pledges.length - 1);
    }
}

contract Target {
    Coin public stable = new Coin("LUSD", 18);
    Launchpad public launchpad = new Launchpad(stable);
    constructor() {
        launchpad.addCampaign(address(0xC4E1), 900_000e18);
        launchpad.addCampaign(address(0xC4E2), 2_400_000e18);
        stable.issue(address(this), 21_500e18);
        stable.approve(address(launchpad), 21_500e18);
        launchpad.back(0, 8000e18, address(0xBAC1));
        launchpad.back(1, 12_000e18, address(0xBAC2));
        launchpad.back(1, 1500e18, address(0xBAC3));
    }

    mapping(address => bool) private dripped;
    function faucet() external {
        require(!dripped[msg.sender], "once only");
        dripped[msg.sender] = true;
        stable.issue(msg.sender, 600e18);
    }
}
