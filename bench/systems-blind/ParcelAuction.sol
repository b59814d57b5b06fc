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

contract Parcels is ERC721 {
    address public immutable surveyor = msg.sender;
    function register(address to, uint256 id) external {
        require(msg.sender == surveyor, "NOT_SURVEYOR");
        _mint(to, id);
    }
}

/// English auctions of land parcels. A bid may be retracted during a short cooling-off period.
contract Auctioneer {
    struct Lot { address seller; uint40 closesAt; uint40 bidAt; address leader; uint128 reserve; uint128 topBid; }
    uint256 public constant DURATION = 3 days;
    uint256 public constant COOLING_OFF = 2 hours;
    Parcels public immutable parcels;
    Coin public immutable mana;
    mapping(uint256 => Lot) public lots;

    constructor(Parcels _parcels, Coin _mana) { parcels = _parcels; mana = _mana; }

    function consign(uint256 parcel, uint128 reserve, address seller) external {
        require(reserve >= 100e18 && seller != address(0), "terms");
        parcels.transferFrom(msg.sender, address(this), parcel);
        lots[parcel] = Lot(seller, uint40(block.timestamp + DURATION), 0, address(0), reserve, 0);
    }
    function placeBid(uint256 parcel, uint128 amount) external {
        Lot storage lot = lots[parcel];
        require(block.timestamp < lot.closesAt, "closed");
        require(amount >= lot.reserve && amount >= lot.topBid + lot.topBid / 20, "bid too low");
        mana.transferFrom(msg.sender, address(this), amount);
        if (lot.topBid > 0) mana.transfer(lot.leader, lot.topBid);
        lot.leader = msg.sender;
        lot.topBid = amount;
        lot.bidAt = uint40(block.timestamp);
    }
    function retractBid(uint256 parcel) external {
        Lot storage lot = lots[parcel];
        require(lot.leader == msg.sender, "not leading");
        require(block.timestamp <= lot.bidAt + COOLING_OFF && block.timestamp + 12 hours < lot.closesAt, "binding");
        uint128 refund = lot.topBid;
        lot.topBid = 0;
        lot.bidAt = 0;
        mana.transfer(msg.sender, refund);
    }
    function hammer(uint256 parcel) external {
        Lot memory lot = lots[parcel];
        require(lot.seller != address(0) && block.timestamp >= lot.closesAt, "still open");
        delete lots[parcel];
        if (lot.leader == address(0)) {
            parcels.transferFrom(address(this), lot.seller, parcel);
        } else {
            mana.transfer(lot.seller, lot.topBid);
            parcels.transferFrom(address(this), lot.leader, parcel);
        }
    }
}

contract Target {
    Coin public mana = new Coin("MANA", 18);
    Parcels public parcels = new Parcels();
    Auctioneer public auctioneer = new Auctioneer(parcels, mana);
    constructor() {
        parcels.setApprovalForAll(address(auctioneer), true);
        parcels.register(address(this), 14);
        parcels.register(address(this), 27);
        auctioneer.consign(14, 3200e18, address(0x5E11));
        auctioneer.consign(27, 11_000e18, address(0x5E12));
    }

    mapping(address => bool) private dripped;
    function faucet() external {
        require(!dripped[msg.sender], "once only");
        dripped[msg.sender] = true;
        mana.issue(msg.sender, 7500e18);
    }
}
