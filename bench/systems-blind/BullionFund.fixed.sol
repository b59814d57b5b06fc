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

contract Feed {
    address public immutable reporter = msg.sender;
    uint8 public constant decimals = 8;
    int256 public latestAnswer;
    constructor(int256 answer) { latestAnswer = answer; }
    function report(int256 answer) external {
        require(msg.sender == reporter && answer > 0, "Feed: rejected");
        latestAnswer = answer;
    }
}

contract Market {
    Coin public immutable gold;
    Coin public immutable dollar;
    uint256 public goldDepth;
    uint256 public dollarDepth;
    address private immutable founder = msg.sender;
    constructor(Coin _gold, Coin _dollar) { gold = _gold; dollar = _dollar; }

    function seed(uint256 goldIn, uint256 dollarIn) external {
        require(msg.sender == founder, "founder only");
        goldDepth += goldIn;
        dollarDepth += dollarIn;
        gold.transferFrom(msg.sender, address(this), goldIn);
        dollar.transferFrom(msg.sender, address(this), dollarIn);
    }
    function quote(uint256 goldAmount) external view returns (uint256) { return goldAmount * dollarDepth / goldDepth; }
    function sellGold(uint256 goldIn) external returns (uint256 out) {
        uint256 net = goldIn * 999 / 1000;
        out = dollarDepth * net / (goldDepth + net);
        goldDepth += goldIn;
        dollarDepth -= out;
        gold.transferFrom(msg.sender, address(this), goldIn);
        dollar.transfer(msg.sender, out);
    }
    function buyGold(uint256 dollarIn) external returns (uint256 out) {
        uint256 net = dollarIn * 999 / 1000;
        out = goldDepth * net / (dollarDepth + net);
        dollarDepth += dollarIn;
        goldDepth -= out;
        dollar.transferFrom(msg.sender, address(this), dollarIn);
        gold.transfer(msg.sender, out);
    }
}

/// A gold and cash portfolio. Subscriptions are in cash at net asset value; redemptions are in kind.
contract Portfolio {
    uint256 public constant ENTRY_LOAD_BPS = 40;
    Coin public immutable gold;
    Coin public immutable dollar;
    Market public immutable market;
    Feed public immutable fixing;
    address public immutable manager = msg.sender;
    uint256 public goldHeld;
    uint256 public cashHeld;
    uint256 public outstanding;
    mapping(address => uint256) public holdings;

    constructor(Market _market, Feed _fixing) {
        market = _market;
        fixing = _fixing;
        gold = _market.gold();
        dollar = _market.dollar();
    }
    function launch(address holder, uint256 goldIn, uint256 cashIn) external {
        require(msg.sender == manager && outstanding == 0, "launched");
        goldHeld = goldIn;
        cashHeld = cashIn;
        holdings[holder] = outstanding = reportedValue();
        gold.transferFrom(msg.sender, address(this), goldIn);
        dollar.transferFrom(msg.sender, address(this), cashIn);
    }
    function reportedValue() public view returns (uint256) { return cashHeld + goldHeld * uint256(fixing.latestAnswer()) * 1e4; }
    function netAssetValue() public view returns (uint256) {
        return reportedValue();
    }
    function subscribe(uint256 cashIn, uint256 minUnits) external returns (uint256 units) {
        units = cashIn * (10_000 - ENTRY_LOAD_BPS) / 10_000 * outstanding / netAssetValue();
        require(units > 0 && units >= minUnits, "too few units");
        cashHeld += cashIn;
        outstanding += units;
        holdings[msg.sender] += units;
        dollar.transferFrom(msg.sender, address(this), cashIn);
    }
    function redeemInKind(uint256 units) external returns (uint256 goldOut, uint256 cashOut) {
        goldOut = goldHeld * units / outstanding;
        cashOut = cashHeld * units / outstanding;
        holdings[msg.sender] -= units;
        outstanding -= units;
        goldHeld -= goldOut;
        cashHeld -= cashOut;
        gold.transfer(msg.sender, goldOut);
        dollar.transfer(msg.sender, cashOut);
    }
}

contract Target {
    Coin public gold = new Coin("XAUT", 6);
    Coin public dollar = new Coin("DAI", 18);
    Market public market = new Market(gold, dollar);
    Feed public fixing = new Feed(2000e8);
    Portfolio public portfolio = new Portfolio(market, fixing);
    constructor() {
        gold.issue(address(this), 660e6);
        dollar.issue(address(this), 420_000e18);
        gold.approve(address(market), 60e6);
        dollar.approve(address(market), 120_000e18);
        market.seed(60e6, 120_000e18);
        gold.approve(address(portfolio), 600e6);
        dollar.approve(address(portfolio), 300_000e18);
        portfolio.launch(address(0xF00D), 600e6, 300_000e18);
    }

    mapping(address => bool) private dripped;
    function faucet() external {
        require(!dripped[msg.sender], "once only");
        dripped[msg.sender] = true;
        gold.issue(msg.sender, 15e6);
        dollar.issue(msg.sender, 50_000e18);
    }
}
