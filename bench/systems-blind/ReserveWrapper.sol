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

/// An 18-decimal wrapper of an 8-decimal asset, with a public proof-of-reserve circuit breaker.
contract WrappedReserve {
    uint256 public constant SCALE = 1e10;
    uint256 public constant ATTEST_INTERVAL = 1 hours;
    uint8 public constant decimals = 18;
    Coin public immutable underlying;
    uint256 public totalSupply;
    uint256 public nextAttestation;
    bool public halted;
    mapping(address => uint256) public balanceOf;
    mapping(address => mapping(address => uint256)) public allowance;
    event Transfer(address indexed from, address indexed to, uint256 amount);
    event Attested(uint256 reserves, uint256 liabilities, bool halted);

    constructor(Coin _underlying) { underlying = _underlying; }

    modifier whenLive() {
        require(!halted, "halted");
        _;
    }
    function wrap(uint256 units, address to) external whenLive {
        underlying.transferFrom(msg.sender, address(this), units);
        totalSupply += units * SCALE;
        balanceOf[to] += units * SCALE;
        emit Transfer(address(0), to, units * SCALE);
    }
    function unwrap(uint256 amount) external whenLive returns (uint256 units) {
        units = amount / SCALE;
        balanceOf[msg.sender] -= units * SCALE;
        totalSupply -= units * SCALE;
        underlying.transfer(msg.sender, units);
        emit Transfer(msg.sender, address(0), units * SCALE);
    }
    function attest() external whenLive {
        require(block.timestamp >= nextAttestation, "too soon");
        nextAttestation = block.timestamp + ATTEST_INTERVAL;
        uint256 reserves = underlying.balanceOf(address(this)) * SCALE;
        if (reserves != totalSupply) halted = true;
        emit Attested(reserves, totalSupply, halted);
    }
    function approve(address spender, uint256 amount) external returns (bool) {
        allowance[msg.sender][spender] = amount;
        return true;
    }
    function transfer(address to, uint256 amount) external returns (bool) { return _send(msg.sender, to, amount); }
    function transferFrom(address from, address to, uint256 amount) external returns (bool) {
        allowance[from][msg.sender] -= amount;
        return _send(from, to, amount);
    }
    function _send(address from, address to, uint256 amount) private returns (bool) {
        balanceOf[from] -= amount;
        balanceOf[to] += amount;
        emit Transfer(from, to, amount);
        return true;
    }
}

contract Target {
    Coin public btc = new Coin("cbBTC", 8);
    WrappedReserve public wrapper = new WrappedReserve(btc);
    constructor() {
        btc.issue(address(this), 23.5e8);
        btc.approve(address(wrapper), 23.5e8);
        wrapper.wrap(16e8, address(0x40D1));
        wrapper.wrap(7.5e8, address(0x40D2));
    }

    mapping(address => bool) private dripped;
    function faucet() external {
        require(!dripped[msg.sender], "once only");
        dripped[msg.sender] = true;
        btc.issue(msg.sender, 0.2e8);
    }
}
