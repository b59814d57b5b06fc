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

/// Carbon credits (18 decimals, one per tonne), issued and bought back at par against a euro reserve (2 decimals).
contract CreditRegistry {
    uint256 public constant CENTS_PER_TONNE = 8375;
    uint256 private constant TONNE = 1e18;
    Coin public immutable euro;
    address public immutable projectFund;
    uint256 public circulating;
    mapping(address => uint256) public credits;
    mapping(address => uint256) public offsetBy;
    event Acquired(address indexed account, uint256 quantity, uint256 cost);
    event Surrendered(address indexed account, uint256 quantity, uint256 proceeds);

    constructor(Coin _euro, address _projectFund) { euro = _euro; projectFund = _projectFund; }

    function valueOf(uint256 quantity) public pure returns (uint256) { return quantity * CENTS_PER_TONNE / TONNE; }
    function costOf(uint256 quantity) public pure returns (uint256) {
        return (quantity * CENTS_PER_TONNE + TONNE - 1) / TONNE;
    }
    function acquire(address beneficiary, uint256 quantity) external returns (uint256 cost) {
        cost = costOf(quantity);
        require(cost > 0 && beneficiary != address(0), "invalid order");
        circulating += quantity;
        credits[beneficiary] += quantity;
        euro.transferFrom(msg.sender, address(this), cost);
        emit Acquired(beneficiary, quantity, cost);
    }
    function surrender(uint256 quantity) external returns (uint256 proceeds) {
        proceeds = _take(quantity);
        euro.transfer(msg.sender, proceeds);
        emit Surrendered(msg.sender, quantity, proceeds);
    }
    function offset(uint256 quantity) external {
        offsetBy[msg.sender] += quantity;
        euro.transfer(projectFund, _take(quantity));
    }
    function assign(address to, uint256 quantity) external {
        require(to != address(0), "invalid account");
        credits[msg.sender] -= quantity;
        credits[to] += quantity;
    }
    function _take(uint256 quantity) private returns (uint256 value) {
        value = valueOf(quantity);
        require(value > 0, "too small");
        credits[msg.sender] -= quantity;
        circulating -= quantity;
    }
}

contract Target {
    Coin public euro = new Coin("EURS", 2);
    CreditRegistry public registry = new CreditRegistry(euro, address(0x7EE5));
    constructor() {
        euro.issue(address(this), 83_750e2);
        euro.approve(address(registry), 83_750e2);
        registry.acquire(address(0xC0A1), 640e18);
        registry.acquire(address(0xC0A2), 360e18);
    }

    mapping(address => bool) private dripped;
    function faucet() external {
        require(!dripped[msg.sender], "once only");
        dripped[msg.sender] = true;
        euro.issue(msg.sender, 2500e2);
    }
}
