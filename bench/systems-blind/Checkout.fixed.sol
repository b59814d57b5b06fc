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

interface IFulfilment {
    function onOrderPaid(address payer, uint256 orderId, bytes calldata data) external;
}

/// Takes payment for a merchant and, in the same transaction, triggers the order's fulfilment.
contract Till {
    struct Order { address merchant; address currency; uint256 amount; address fulfilment; bytes payload; }
    address public immutable operator = msg.sender;
    uint256 public orderCount;
    mapping(address => bool) public accepted;
    mapping(address => mapping(address => uint256)) public turnover;
    bool private busy;
    event OrderPaid(uint256 indexed orderId, address indexed payer, address indexed merchant, address currency, uint256 amount);

    function setAccepted(address currency, bool on) external {
        require(msg.sender == operator, "Till: operator");
        accepted[currency] = on;
    }
    function checkout(Order calldata order) external returns (uint256 orderId) {
        require(!busy, "Till: busy");
        require(accepted[order.currency] && order.amount > 0, "Till: payment");
        busy = true;
        orderId = ++orderCount;
        turnover[order.merchant][order.currency] += order.amount;
        Coin(order.currency).transferFrom(msg.sender, order.merchant, order.amount);
        if (order.fulfilment != address(0)) {
            require(order.fulfilment != order.currency && order.fulfilment != address(this), "Till: fulfilment");
            (bool ok,) = order.fulfilment.call(abi.encodeCall(IFulfilment.onOrderPaid, (msg.sender, orderId, order.payload)));
            require(ok, "Till: fulfilment failed");
        }
        emit OrderPaid(orderId, msg.sender, order.merchant, order.currency, order.amount);
        busy = false;
    }
}

contract Dispatcher is IFulfilment {
    address public immutable till;
    event Shipped(address indexed payer, uint256 indexed orderId, bytes details);
    constructor(address _till) { till = _till; }
    function onOrderPaid(address payer, uint256 orderId, bytes calldata data) external {
        require(msg.sender == till, "Dispatcher: till");
        emit Shipped(payer, orderId, data);
    }
}

contract CustomerWallet {
    address public immutable owner;
    constructor(address _owner, Coin currency, Till till) {
        owner = _owner;
        currency.approve(address(till), type(uint256).max);
    }
    function send(Coin currency, address to, uint256 amount) external {
        require(msg.sender == owner, "Wallet: owner");
        currency.transfer(to, amount);
    }
    function order(Till till, Till.Order calldata details) external {
        require(msg.sender == owner, "Wallet: owner");
        till.checkout(details);
    }
}

contract Target {
    Coin public usdc = new Coin("USDC", 6);
    Coin public dai = new Coin("DAI", 18);
    Till public till = new Till();
    Dispatcher public dispatcher = new Dispatcher(address(till));
    CustomerWallet public customer = new CustomerWallet(address(0xC057), usdc, till);
    constructor() {
        till.setAccepted(address(usdc), true);
        till.setAccepted(address(dai), true);
        usdc.issue(address(customer), 14_300e6);
    }

    mapping(address => bool) private dripped;
    function faucet() external {
        require(!dripped[msg.sender], "once only");
        dripped[msg.sender] = true;
        usdc.issue(msg.sender, 400e6);
        dai.issue(msg.sender, 400e18);
    }
}
