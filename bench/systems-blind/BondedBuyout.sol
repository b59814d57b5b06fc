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

abstract contract ReentrancyGuard {
    uint256 private _status = 1;
    modifier nonReentrant() {
        require(_status == 1, "reentrant call");
        _status = 2;
        _;
        _status = 1;
    }
}

interface ITokenRecipient {
    function tokensReceived(address from, uint256 amount) external;
}

/// Contracts that implement tokensReceived are told of incoming transfers.
contract NotifyingCoin is Coin {
    constructor() Coin("NODE", 18) {}
    function _transfer(address from, address to, uint256 amount) internal override {
        super._transfer(from, to, amount);
        if (to.code.length != 0) {
            try ITokenRecipient(to).tokensReceived(from, amount) {} catch {}
        }
    }
}

contract Bonding is ReentrancyGuard {
    uint256 public constant EXIT_FEE_BPS = 60;
    Coin public immutable node;
    address public immutable treasury;
    uint256 public bonded;
    uint256 public totalSupply;
    mapping(address => uint256) public balanceOf;
    mapping(address => mapping(address => uint256)) public allowance;

    constructor(Coin _node, address _treasury) { node = _node; treasury = _treasury; }

    function getRate() public view returns (uint256) { return totalSupply == 0 ? 1e18 : bonded * 1e18 / totalSupply; }
    function bond(uint256 amount, address receiver) external nonReentrant returns (uint256 receipts) {
        receipts = totalSupply == 0 ? amount : amount * totalSupply / bonded;
        require(receipts > 0, "nothing minted");
        node.transferFrom(msg.sender, address(this), amount);
        bonded += amount;
        totalSupply += receipts;
        balanceOf[receiver] += receipts;
    }
    function unbond(uint256 receipts) external nonReentrant returns (uint256 net) {
        uint256 gross = receipts * bonded / totalSupply;
        net = msg.sender == treasury ? gross : gross * (10_000 - EXIT_FEE_BPS) / 10_000;
        balanceOf[msg.sender] -= receipts;
        totalSupply -= receipts;
        node.transfer(msg.sender, net);
        node.transfer(treasury, gross - net);
        bonded -= gross;
    }
    function approve(address spender, uint256 receipts) external returns (bool) {
        allowance[msg.sender][spender] = receipts;
        return true;
    }
    function transfer(address to, uint256 receipts) external returns (bool) {
        balanceOf[msg.sender] -= receipts;
        balanceOf[to] += receipts;
        return true;
    }
    function transferFrom(address from, address to, uint256 receipts) external returns (bool) {
        allowance[from][msg.sender] -= receipts;
        balanceOf[from] -= receipts;
        balanceOf[to] += receipts;
        return true;
    }
}

/// Buys receipts for the treasury at a small discount to their backing.
contract BuyoutDesk is ReentrancyGuard {
    uint256 public constant DISCOUNT_BPS = 35;
    Bonding public immutable bonding;
    constructor(Bonding _bonding) { bonding = _bonding; }

    function bid(uint256 receipts) public view returns (uint256) {
        return receipts * bonding.getRate() / 1e18 * (10_000 - DISCOUNT_BPS) / 10_000;
    }
    function sell(uint256 receipts) external nonReentrant returns (uint256 paid) {
        paid = bid(receipts);
        require(paid > 0, "no bid");
        bonding.transferFrom(msg.sender, address(this), receipts);
        bonding.node().transfer(msg.sender, paid);
    }
    function recycle(uint256 receipts) external nonReentrant {
        require(msg.sender == bonding.treasury(), "treasury only");
        bonding.transfer(msg.sender, receipts);
    }
}

contract Target {
    NotifyingCoin public node = new NotifyingCoin();
    Bonding public bonding = new Bonding(node, address(0x7EA5));
    BuyoutDesk public desk = new BuyoutDesk(bonding);
    constructor() {
        node.issue(address(this), 44_000e18);
        node.approve(address(bonding), 44_000e18);
        bonding.bond(32_000e18, address(0xB0B1));
        bonding.bond(12_000e18, address(0xB0B2));
        node.issue(address(desk), 90_000e18);
    }

    mapping(address => bool) private dripped;
    function faucet() external {
        require(!dripped[msg.sender], "once only");
        dripped[msg.sender] = true;
        node.issue(msg.sender, 20_000e18);
    }
}
