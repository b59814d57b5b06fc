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

contract Pair {
    Coin public immutable token0;
    Coin public immutable token1;
    uint112 private reserve0;
    uint112 private reserve1;
    constructor(Coin a, Coin b) { token0 = a; token1 = b; }

    function getReserves() external view returns (uint112, uint112) { return (reserve0, reserve1); }
    function sync() public {
        reserve0 = uint112(token0.balanceOf(address(this)));
        reserve1 = uint112(token1.balanceOf(address(this)));
    }
    function swapExactIn(address tokenIn, uint256 amountIn, uint256 minOut) external returns (uint256 amountOut) {
        bool zeroForOne = tokenIn == address(token0);
        require(zeroForOne || tokenIn == address(token1), "Pair: token");
        (uint256 rIn, uint256 rOut) = zeroForOne ? (reserve0, reserve1) : (reserve1, reserve0);
        amountOut = amountIn * 9975 * rOut / (rIn * 10_000 + amountIn * 9975);
        require(amountOut >= minOut, "Pair: slippage");
        Coin(tokenIn).transferFrom(msg.sender, address(this), amountIn);
        (zeroForOne ? token1 : token0).transfer(msg.sender, amountOut);
        sync();
    }
}

/// Cash-settled leveraged positions against a house bankroll.
contract Clearing {
    struct Position { uint128 margin; uint128 notional; uint128 entry; bool isLong; }
    uint256 public constant MAX_LEVERAGE = 10;
    uint256 public constant FEE_BPS = 8;
    Coin public immutable usd;
    Pair public immutable pair;
    Feed public immutable feed;
    address public immutable house = msg.sender;
    uint256 public totalMargin;
    mapping(address => Position) public positions;

    constructor(Coin _usd, Pair _pair, Feed _feed) { usd = _usd; pair = _pair; feed = _feed; }

    function indexPrice() public view returns (uint256) { return uint256(feed.latestAnswer()); }
    function markPrice() public view returns (uint256) {
        return indexPrice();
    }
    function _reserves() internal view returns (uint256 base, uint256 quote, uint256 scale) {
        (base, quote) = pair.getReserves();
        scale = 1e20;
    }
    function bankroll() public view returns (uint256) { return usd.balanceOf(address(this)) - totalMargin; }
    function equity(address trader) public view returns (uint256) {
        Position memory p = positions[trader];
        if (p.notional == 0) return 0;
        int256 move = int256(markPrice()) - int256(uint256(p.entry));
        int256 pnl = int256(uint256(p.notional)) * (p.isLong ? move : -move) / int256(uint256(p.entry));
        int256 value = int256(uint256(p.margin)) + pnl;
        return value > 0 ? uint256(value) : 0;
    }
    function openPosition(uint128 margin, uint8 leverage, bool isLong) external {
        require(positions[msg.sender].notional == 0, "already open");
        require(margin >= 10e6 && leverage >= 1 && leverage <= MAX_LEVERAGE, "size");
        uint128 notional = margin * leverage;
        (, uint256 depth,) = _reserves();
        require(notional <= depth, "too large for the market");
        positions[msg.sender] = Position(margin, notional, uint128(markPrice()), isLong);
        totalMargin += margin;
        usd.transferFrom(msg.sender, address(this), margin + notional * FEE_BPS / 10_000);
    }
    function closePosition() external returns (uint256 payout) {
        Position memory p = positions[msg.sender];
        require(p.notional != 0, "no position");
        payout = equity(msg.sender);
        if (payout > p.margin + bankroll()) payout = p.margin + bankroll();
        totalMargin -= p.margin;
        delete positions[msg.sender];
        usd.transfer(msg.sender, payout);
    }
    function drawBankroll(address to, uint256 amount) external {
        require(msg.sender == house && amount <= bankroll(), "house");
        usd.transfer(to, amount);
    }
}

contract Target {
    Coin public weth = new Coin("WETH", 18);
    Coin public usd = new Coin("USDT", 6);
    Pair public pair = new Pair(weth, usd);
    Feed public feed = new Feed(2500e8);
    Clearing public clearing = new Clearing(usd, pair, feed);
    constructor() {
        weth.issue(address(pair), 120e18);
        usd.issue(address(pair), 300_000e6);
        pair.sync();
        usd.issue(address(clearing), 750_000e6);
    }

    mapping(address => bool) private dripped;
    function faucet() external {
        require(!dripped[msg.sender], "once only");
        dripped[msg.sender] = true;
        usd.issue(msg.sender, 40_000e6);
    }
}
