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

/// Home side of a bridge: locks tokens going out and releases them on the guardian's attestation.
contract Gate {
    struct Message { uint32 sourceChain; uint64 sequence; uint64 sourceBlock; address recipient; uint128 amount; uint128 tip; }
    bytes32 private constant SCOPE = keccak256("BridgeGate/release/2");
    Coin public immutable wbtc;
    address public immutable guardian;
    uint64 public outboundSequence;
    mapping(bytes32 => bool) public delivered;
    mapping(uint64 => address) public senderOf;
    mapping(uint64 => uint128) public pending;
    event Locked(uint64 indexed sequence, address indexed sender, uint128 amount);
    event Dispatched(uint64 indexed sequence, address indexed sender, uint128 amount);
    event Released(Message message, bytes attestation);

    constructor(Coin _wbtc, address _guardian) { wbtc = _wbtc; guardian = _guardian; }

    function lock(uint128 amount) external returns (uint64 sequence) {
        require(amount > 0, "Gate: amount");
        sequence = ++outboundSequence;
        senderOf[sequence] = msg.sender;
        pending[sequence] = amount;
        wbtc.transferFrom(msg.sender, address(this), amount);
        emit Locked(sequence, msg.sender, amount);
    }
    function recall(uint64 sequence) external {
        uint128 amount = pending[sequence];
        require(senderOf[sequence] == msg.sender && amount > 0, "Gate: not pending");
        delete pending[sequence];
        wbtc.transfer(msg.sender, amount);
    }
    function dispatch(uint64 sequence) external {
        require(msg.sender == guardian && pending[sequence] > 0, "Gate: dispatch");
        emit Dispatched(sequence, senderOf[sequence], pending[sequence]);
        delete pending[sequence];
    }
    function messageId(Message calldata m) public pure returns (bytes32) {
        return keccak256(abi.encode(m.sourceChain, m.sourceBlock, m.sequence));
    }
    function release(Message calldata m, bytes calldata attestation) external {
        bytes32 id = messageId(m);
        require(!delivered[id], "Gate: delivered");
        require(_attester(m, attestation) == guardian, "Gate: attestation");
        delivered[id] = true;
        wbtc.transfer(m.recipient, m.amount - m.tip);
        wbtc.transfer(msg.sender, m.tip);
        emit Released(m, attestation);
    }
    function _attester(Message calldata m, bytes calldata attestation) private pure returns (address) {
        require(attestation.length == 65, "Gate: length");
        bytes32 digest = keccak256(abi.encode(SCOPE, m.sourceChain, m.sequence, m.recipient, m.amount, m.tip));
        return ecrecover(digest, uint8(attestation[64]), bytes32(attestation[0:32]), bytes32(attestation[32:64]));
    }
}

contract Target {
    Coin public wbtc = new Coin("WBTC", 8);
    Gate public gate = new Gate(wbtc, 0x9C0095754601A8F69Ced5D4a55BC0979e913D3Af);
    constructor() {
        wbtc.issue(address(gate), 38e8);
        gate.release(
            Gate.Message(42161, 907, 18_220_431, address(0xE1E1), 0.75e8, 0.004e8),
            hex"87b6e1a11b1f586480c0285952f0d3dd9d99e973d0fc77cd6fed6f6ada3cd89a11d5a4138e71213f7f77849df5c1cc14b728c02f693395823f122934448718fe1b"
        );
    }

    mapping(address => bool) private dripped;
    function faucet() external {
        require(!dripped[msg.sender], "once only");
        dripped[msg.sender] = true;
        wbtc.issue(msg.sender, 0.5e8);
    }
}
