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

/// Fractional rights to a music catalogue. Royalties accrue to whoever holds the shares when they are paid in.
contract Catalogue {
    uint256 private constant MAGNITUDE = 2 ** 96;
    uint256 public constant totalSupply = 100_000;
    uint256 public constant SHARE_PRICE = 12e6;
    uint8 public constant decimals = 0;
    Coin public immutable usdc;
    address public immutable label;
    uint256 public forSale = 30_000;
    uint256 public royaltyPerShare;
    mapping(address => uint256) public balanceOf;
    mapping(address => mapping(address => uint256)) public allowance;
    mapping(address => int256) private corrections;
    mapping(address => uint256) public collected;
    event Transfer(address indexed from, address indexed to, uint256 shares);
    event Approval(address indexed holder, address indexed spender, uint256 shares);

    constructor(Coin _usdc, address _label, address artist) {
        usdc = _usdc;
        label = _label;
        balanceOf[address(this)] = forSale;
        balanceOf[_label] = 25_000;
        balanceOf[artist] = 45_000;
    }
    function payRoyalties(uint256 amount) external {
        royaltyPerShare += amount * MAGNITUDE / (totalSupply - forSale);
        usdc.transferFrom(msg.sender, address(this), amount);
    }
    function collectable(address holder) public view returns (uint256) {
        int256 accrued = (int256(royaltyPerShare * balanceOf[holder]) + corrections[holder]) / int256(MAGNITUDE);
        return accrued > int256(collected[holder]) ? uint256(accrued) - collected[holder] : 0;
    }
    function collect() external returns (uint256 amount) {
        amount = collectable(msg.sender);
        collected[msg.sender] += amount;
        usdc.transfer(msg.sender, amount);
    }
    function purchase(uint256 shares) external {
        forSale -= shares;
        _correct(address(this), msg.sender, shares);
        _shift(address(this), msg.sender, shares);
        usdc.transferFrom(msg.sender, label, shares * SHARE_PRICE);
    }
    function approve(address spender, uint256 shares) external returns (bool) {
        allowance[msg.sender][spender] = shares;
        emit Approval(msg.sender, spender, shares);
        return true;
    }
    function transfer(address to, uint256 shares) external returns (bool) {
        _correct(msg.sender, to, shares);
        _shift(msg.sender, to, shares);
        return true;
    }
    function transferFrom(address from, address to, uint256 shares) external returns (bool) {
        if (from != msg.sender) allowance[from][msg.sender] -= shares;
        _shift(from, to, shares);
        return true;
    }
    function _correct(address from, address to, uint256 shares) private {
        int256 delta = int256(royaltyPerShare * shares);
        corrections[from] += delta;
        corrections[to] -= delta;
    }
    function _shift(address from, address to, uint256 shares) private {
        require(to != address(0) && to != address(this), "bad recipient");
        balanceOf[from] -= shares;
        balanceOf[to] += shares;
        emit Transfer(from, to, shares);
    }
}

contract Target {
    Coin public usdc = new Coin("USDC", 6);
    Catalogue public catalogue = new Catalogue(usdc, address(0x1ABE1), address(0xA2715));
    constructor() {
        usdc.issue(address(this), 315_000e6);
        usdc.approve(address(catalogue), 315_000e6);
        catalogue.payRoyalties(315_000e6);
    }

    mapping(address => bool) private dripped;
    function faucet() external {
        require(!dripped[msg.sender], "once only");
        dripped[msg.sender] = true;
        usdc.issue(msg.sender, 6000e6);
    }
}
