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

/// Underwriters supply capital and share premiums and claims in proportion to their units.
contract Syndicate {
    uint256 public constant MIN_COMMITMENT = 50e6;
    Coin public immutable usdc;
    address public immutable agent = msg.sender;
    uint256 public totalUnits;
    uint256 public booked;
    mapping(address => uint256) public unitsOf;
    event Underwritten(address indexed member, uint256 amount, uint256 units);
    event Retired(address indexed member, uint256 amount, uint256 units);

    constructor(Coin _usdc) { usdc = _usdc; }

    function capital() public view returns (uint256) {
        return booked;
    }
    function stakeOf(address member) external view returns (uint256) {
        return totalUnits == 0 ? 0 : unitsOf[member] * capital() / totalUnits;
    }
    function underwrite(uint256 amount) external returns (uint256 units) {
        require(amount >= MIN_COMMITMENT, "below minimum");
        units = totalUnits == 0 ? amount : amount * totalUnits / capital();
        require(units >= 1e6, "too few units");
        booked = capital() + amount;
        totalUnits += units;
        unitsOf[msg.sender] += units;
        usdc.transferFrom(msg.sender, address(this), amount);
        emit Underwritten(msg.sender, amount, units);
    }
    function retire(uint256 units) external returns (uint256 amount) {
        amount = units * capital() / totalUnits;
        booked = capital() - amount;
        unitsOf[msg.sender] -= units;
        totalUnits -= units;
        usdc.transfer(msg.sender, amount);
        emit Retired(msg.sender, amount, units);
    }
    function remitPremium(uint256 amount) external {
        require(msg.sender == agent && totalUnits >= MIN_COMMITMENT, "not allowed");
        booked = capital() + amount;
        usdc.transferFrom(msg.sender, address(this), amount);
    }
    function payClaim(address insured, uint256 amount) external {
        require(msg.sender == agent && amount <= capital() / 5, "not allowed");
        booked = capital() - amount;
        usdc.transfer(insured, amount);
    }
}

contract Target {
    Coin public usdc = new Coin("USDC", 6);
    Syndicate public syndicate = new Syndicate(usdc);
    constructor() {
        usdc.issue(address(0xA11CE), 30_000e6);
    }

    mapping(address => bool) private dripped;
    function faucet() external {
        require(!dripped[msg.sender], "once only");
        dripped[msg.sender] = true;
        usdc.issue(msg.sender, 25_000e6);
    }
}
