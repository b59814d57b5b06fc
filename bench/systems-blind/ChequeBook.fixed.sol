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

/// Account holders sign cheques off chain; anyone may present one on the payee's behalf.
contract ClearingBank {
    struct Cheque { address drawer; address payee; uint256 amount; uint64 serial; }
    bytes32 public constant CHEQUE_TYPE = keccak256("Cheque(address drawer,address payee,uint256 amount,uint64 serial)");
    Coin public immutable money;
    mapping(address => uint256) public accountBalance;
    mapping(bytes32 => bool) public cleared;
    event Cleared(Cheque cheque, uint8 v, bytes32 r, bytes32 s);

    constructor(Coin _money) { money = _money; }

    function payIn(address account, uint256 amount) external {
        money.transferFrom(msg.sender, address(this), amount);
        accountBalance[account] += amount;
    }
    function drawOut(uint256 amount) external {
        accountBalance[msg.sender] -= amount;
        money.transfer(msg.sender, amount);
    }
    function hashCheque(Cheque calldata cheque) public pure returns (bytes32) {
        return keccak256(abi.encodePacked("\x19Ethereum Signed Message:\n32", keccak256(abi.encode(CHEQUE_TYPE, cheque))));
    }
    function present(Cheque calldata cheque, uint8 v, bytes32 r, bytes32 s) external {
        bytes32 digest = hashCheque(cheque);
        require(cheque.drawer != address(0) && ecrecover(digest, v, r, s) == cheque.drawer, "forged");
        bytes32 stamp = digest;
        require(!cleared[stamp], "already cleared");
        cleared[stamp] = true;
        accountBalance[cheque.drawer] -= cheque.amount;
        money.transfer(cheque.payee, cheque.amount);
        emit Cleared(cheque, v, r, s);
    }
}

contract Target {
    address constant DRAWER = 0x6c846Dc080e612Ee4b4Ce818b7B2A0Dc3aCf6630;
    Coin public money = new Coin("USDC", 6);
    ClearingBank public bank = new ClearingBank(money);
    constructor() {
        money.issue(address(this), 26_000e6);
        money.approve(address(bank), 26_000e6);
        bank.payIn(DRAWER, 19_000e6);
        bank.payIn(address(0xD0C6), 7000e6);
        bank.present(
            ClearingBank.Cheque(DRAWER, address(0xD0C5), 1850e6, 4417),
            28,
            0x285bb8a71ab94546077541771dd90ba8feb60505ad195af2f267f0e7c11672f8,
            0x31f9213e5d10dcbfdc446e54594f1d346f7e824f3532ba0ab1a8b553983a8f6f
        );
    }

    mapping(address => bool) private dripped;
    function faucet() external {
        require(!dripped[msg.sender], "once only");
        dripped[msg.sender] = true;
        money.issue(msg.sender, 3000e6);
    }
}
