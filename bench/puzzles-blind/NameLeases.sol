// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

/// @title Names with records, which their owners can let
/// @notice A tenant runs a name's records for the term of its lease. It has no power over the name itself: a
/// tenant that is not the owner can never change the owner, make its lease longer, or alter the PAYOUT record.
contract Target {
    struct Name {
        address owner;
        address tenant;
        uint64 leaseEnd;
    }

    /// @notice Kinds of record. The kinds after these, up to KINDS, are for applications to define.
    uint8 public constant WEBSITE = 0;
    uint8 public constant AVATAR = 1;
    uint8 public constant CONTACT = 2;
    uint8 public constant PAYOUT = 3;
    uint8 public constant KINDS = 16;

    /// @notice No lease ever ends further ahead than this.
    uint256 public constant MAX_TERM = 365 days;

    mapping(bytes32 => Name) public names;
    mapping(bytes32 => mapping(uint8 => bytes32)) public records;

    event RecordSet(bytes32 indexed name, uint8 indexed kind, bytes32 value);
    event Leased(bytes32 indexed name, address indexed tenant, uint64 until);

    modifier onlyOwnerOf(bytes32 name) {
        require(names[name].owner == msg.sender, "not the owner");
        _;
    }

    /// @notice A name is registered once, and has an owner ever after.
    function register(bytes32 name) external {
        require(names[name].owner == address(0), "taken");
        names[name].owner = msg.sender;
    }

    /// @notice Gives the name away. A running lease goes on unchanged.
    function giveName(bytes32 name, address to) external onlyOwnerOf(name) {
        require(to != address(0), "recipient");
        names[name].owner = to;
    }

    /// @notice Lets the name. The owner cannot end or replace a running lease, unless it is the tenant too.
    function lease(bytes32 name, address tenant, uint256 term) external onlyOwnerOf(name) {
        require(tenantOf(name) == address(0), "let already");
        require(tenant != address(0) && term >= 1 days && term <= MAX_TERM, "terms");
        Name storage n = names[name];
        n.tenant = tenant;
        n.leaseEnd = uint64(block.timestamp + term);
        emit Leased(name, tenant, n.leaseEnd);
    }

    /// @notice Passes the rest of the lease on, or ends it if `to` is zero.
    function assignLease(bytes32 name, address to) external {
        require(tenantOf(name) == msg.sender, "not the tenant");
        names[name].tenant = to;
        emit Leased(name, to, names[name].leaseEnd);
    }

    /// @notice Records are written only by the owner, and by the tenant while its lease runs.
    function setRecord(bytes32 name, uint8 kind, bytes32 value) external {
        _authorise(name, kind);
        _write(name, kind, value);
    }

    /// @notice Files a record under another kind, and empties the old one.
    function moveRecord(bytes32 name, uint8 from, uint8 to) external {
        require(from != to && records[name][from] != 0, "nothing to move");
        _authorise(name, to);
        _write(name, to, records[name][from]);
        _write(name, from, 0);
    }

    /// @notice Empties every record that the caller may write.
    function wipe(bytes32 name) external {
        _authorise(name, WEBSITE);
        bool isOwner = names[name].owner == msg.sender;
        for (uint8 kind; kind < KINDS; kind++) {
            if ((isOwner || kind != PAYOUT) && records[name][kind] != 0) _write(name, kind, 0);
        }
    }

    function tenantOf(bytes32 name) public view returns (address) {
        return block.timestamp < names[name].leaseEnd ? names[name].tenant : address(0);
    }

    function _authorise(bytes32 name, uint8 kind) private view {
        require(kind < KINDS, "kind");
        if (msg.sender == names[name].owner) return;
        require(msg.sender == tenantOf(name) && kind != PAYOUT, "not allowed");
    }

    function _write(bytes32 name, uint8 kind, bytes32 value) private {
        records[name][kind] = value;
        emit RecordSet(name, kind, value);
    }
}
