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

interface IERC721Receiver {
    function onERC721Received(address operator, address from, uint256 id, bytes calldata data) external returns (bytes4);
}

abstract contract ERC721 {
    mapping(uint256 => address) internal _owners;
    mapping(address => uint256) public balanceOf;
    mapping(uint256 => address) public getApproved;
    mapping(address => mapping(address => bool)) public isApprovedForAll;
    event Transfer(address indexed from, address indexed to, uint256 indexed id);
    event Approval(address indexed owner, address indexed spender, uint256 indexed id);
    event ApprovalForAll(address indexed owner, address indexed operator, bool approved);

    function ownerOf(uint256 id) public view returns (address owner) {
        require((owner = _owners[id]) != address(0), "NOT_MINTED");
    }
    function approve(address spender, uint256 id) external {
        address owner = ownerOf(id);
        require(msg.sender == owner || isApprovedForAll[owner][msg.sender], "NOT_AUTHORIZED");
        getApproved[id] = spender;
        emit Approval(owner, spender, id);
    }
    function setApprovalForAll(address operator, bool approved) external {
        isApprovedForAll[msg.sender][operator] = approved;
        emit ApprovalForAll(msg.sender, operator, approved);
    }
    function transferFrom(address from, address to, uint256 id) public {
        require(from == ownerOf(id) && to != address(0), "BAD_TRANSFER");
        require(msg.sender == from || isApprovedForAll[from][msg.sender] || msg.sender == getApproved[id], "NOT_AUTHORIZED");
        balanceOf[from]--;
        balanceOf[to]++;
        _owners[id] = to;
        delete getApproved[id];
        emit Transfer(from, to, id);
    }
    function safeTransferFrom(address from, address to, uint256 id) external {
        transferFrom(from, to, id);
        _checkReceiver(from, to, id);
    }
    function _mint(address to, uint256 id) internal {
        require(to != address(0) && _owners[id] == address(0), "BAD_MINT");
        balanceOf[to]++;
        _owners[id] = to;
        emit Transfer(address(0), to, id);
    }
    function _checkReceiver(address from, address to, uint256 id) internal {
        if (to.code.length == 0) return;
        require(IERC721Receiver(to).onERC721Received(msg.sender, from, id, "") == IERC721Receiver.onERC721Received.selector, "UNSAFE_RECIPIENT");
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

/// Prepaid cards as NFTs. A card can be topped up, split, or spent down to nothing.
contract CardIssuer is ERC721, ReentrancyGuard {
    uint96 public constant MIN_FACE = 5e6;
    Coin public immutable cash;
    uint256 public lastCard = 1000;
    mapping(uint256 => uint96) public remaining;
    event Spent(uint256 indexed card, address indexed payee, uint96 amount);

    constructor(Coin _cash) { cash = _cash; }

    modifier onlyHolder(uint256 card) {
        require(ownerOf(card) == msg.sender, "NOT_HOLDER");
        _;
    }
    function buyCard(address recipient, uint96 face) external nonReentrant returns (uint256) {
        cash.transferFrom(msg.sender, address(this), face);
        return _issue(recipient, face);
    }
    function topUp(uint256 card, uint96 amount) external nonReentrant {
        require(_owners[card] != address(0), "NO_CARD");
        cash.transferFrom(msg.sender, address(this), amount);
        remaining[card] += amount;
    }
    function split(uint256 card, uint96 amount, address recipient) external nonReentrant onlyHolder(card) returns (uint256 child) {
        uint96 left = remaining[card] - amount;
        child = _issue(recipient, amount);
        remaining[card] = left;
    }
    function spend(uint256 card, address payee, uint96 amount) external onlyHolder(card) {
        remaining[card] -= amount;
        cash.transfer(payee, amount);
        emit Spent(card, payee, amount);
    }
    function _issue(address recipient, uint96 face) private returns (uint256 card) {
        require(face >= MIN_FACE, "FACE_TOO_LOW");
        card = ++lastCard;
        remaining[card] = face;
        _mint(recipient, card);
        _checkReceiver(address(0), recipient, card);
    }
}

contract Target {
    Coin public cash = new Coin("PYUSD", 6);
    CardIssuer public cards = new CardIssuer(cash);
    constructor() {
        cash.issue(address(this), 4250e6);
        cash.approve(address(cards), 4250e6);
        cards.buyCard(address(0xCA01), 2500e6);
        cards.buyCard(address(0xCA02), 1000e6);
        cards.buyCard(address(0xCA03), 750e6);
    }

    mapping(address => bool) private dripped;
    function faucet() external {
        require(!dripped[msg.sender], "once only");
        dripped[msg.sender] = true;
        cash.issue(msg.sender, 800e6);
    }
}
