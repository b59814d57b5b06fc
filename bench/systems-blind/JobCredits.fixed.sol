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

interface IERC677Receiver {
    function onTokenTransfer(address sender, uint256 amount, bytes calldata data) external;
}

contract CallableCoin is Coin {
    constructor() Coin("JOB", 9) {}
    function transferAndCall(address to, uint256 amount, bytes calldata data) external returns (bool) {
        _transfer(msg.sender, to, amount);
        if (to.code.length > 0) IERC677Receiver(to).onTokenTransfer(msg.sender, amount, data);
        return true;
    }
}

/// Prepaid subscriptions for an automation network. Fund one with transferAndCall and its id as the data.
contract Coordinator is IERC677Receiver {
    struct Subscription { address admin; uint96 balance; uint64 jobs; }
    error UnknownSubscription();
    error Unauthorized();
    error InvalidFunding();

    uint96 public constant JOB_PRICE = 0.25e9;
    CallableCoin public immutable token;
    address public immutable nodeOperator;
    uint64 public lastId;
    mapping(uint64 => Subscription) public subscriptions;
    event Funded(uint64 indexed id, address indexed sender, uint256 amount);
    event JobRequested(uint64 indexed id, bytes32 spec);

    constructor(CallableCoin _token, address _nodeOperator) { token = _token; nodeOperator = _nodeOperator; }

    modifier onlyAdmin(uint64 id) {
        if (subscriptions[id].admin != msg.sender) revert Unauthorized();
        _;
    }
    function createSubscription(address admin) external returns (uint64 id) {
        if (admin == address(0)) revert Unauthorized();
        id = ++lastId;
        subscriptions[id].admin = admin;
    }
    function onTokenTransfer(address sender, uint256 amount, bytes calldata data) external {
        if (msg.sender != address(token)) revert Unauthorized();
        if (data.length != 32 || amount > type(uint96).max) revert InvalidFunding();
        uint64 id = abi.decode(data, (uint64));
        if (subscriptions[id].admin == address(0)) revert UnknownSubscription();
        subscriptions[id].balance += uint96(amount);
        emit Funded(id, sender, amount);
    }
    function requestJob(uint64 id, bytes32 spec) external onlyAdmin(id) {
        subscriptions[id].balance -= JOB_PRICE;
        subscriptions[id].jobs++;
        token.transfer(nodeOperator, JOB_PRICE);
        emit JobRequested(id, spec);
    }
    function defund(uint64 id, uint96 amount) external onlyAdmin(id) {
        subscriptions[id].balance -= amount;
        token.transfer(msg.sender, amount);
    }
    function cancelSubscription(uint64 id, address refundTo) external onlyAdmin(id) {
        uint96 refund = subscriptions[id].balance;
        delete subscriptions[id];
        token.transfer(refundTo, refund);
    }
}

contract Target {
    CallableCoin public job = new CallableCoin();
    Coordinator public coordinator = new Coordinator(job, address(0x90DE));
    constructor() {
        job.issue(address(this), 8700e9);
        job.transferAndCall(address(coordinator), 6200e9, abi.encode(coordinator.createSubscription(address(0x5B01))));
        job.transferAndCall(address(coordinator), 2500e9, abi.encode(coordinator.createSubscription(address(0x5B02))));
    }

    mapping(address => bool) private dripped;
    function faucet() external {
        require(!dripped[msg.sender], "once only");
        dripped[msg.sender] = true;
        job.issue(msg.sender, 150e9);
    }
}
