// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

/// @title Register of self-declared carbon credits
/// @notice A project declares a batch, and hands its tonnes on directly or through consignments, which the
/// consignee collects in parts. Payment is arranged elsewhere.
/// @dev Every tonne of a batch is in exactly one place: the holdings of all accounts, what is uncollected in
/// open consignments, and what is retired always add up to the tonnes issued.
contract Target {
    struct Batch {
        address project;
        uint16 vintage;
        /// Fixed when the batch is declared.
        uint256 issued;
        /// Only grows.
        uint256 retired;
    }

    struct Consignment {
        uint256 batch;
        address from;
        address to;
        uint256 size;
        /// Never more than `size`.
        uint256 collected;
        bool open;
    }

    uint256 public constant MAX_BATCH = 1_000_000;

    uint256 public batchCount;
    uint256 public consignmentCount;
    mapping(uint256 => Batch) public batches;
    mapping(uint256 => Consignment) public consignments;
    mapping(uint256 => mapping(address => uint256)) public holding;

    event Retired(uint256 indexed batch, address indexed by, uint256 tonnes);

    function declare(uint16 vintage, uint256 tonnes) external returns (uint256 id) {
        require(tonnes > 0 && tonnes <= MAX_BATCH, "size");
        id = ++batchCount;
        batches[id] = Batch(msg.sender, vintage, tonnes, 0);
        holding[id][msg.sender] = tonnes;
    }

    /// @notice An account's holding only ever falls by a call of its own.
    function give(uint256 batch, address to, uint256 tonnes) external {
        require(to != address(0), "recipient");
        _take(batch, tonnes);
        holding[batch][to] += tonnes;
    }

    function retire(uint256 batch, uint256 tonnes) external {
        _take(batch, tonnes);
        batches[batch].retired += tonnes;
        emit Retired(batch, msg.sender, tonnes);
    }

    function consign(uint256 batch, address to, uint256 tonnes) external returns (uint256 id) {
        require(to != address(0) && to != msg.sender && tonnes > 0, "terms");
        _take(batch, tonnes);
        id = ++consignmentCount;
        consignments[id] = Consignment(batch, msg.sender, to, tonnes, 0, true);
    }

    /// @notice Only the consignee collects.
    function collect(uint256 id, uint256 tonnes) external {
        Consignment storage c = consignments[id];
        require(c.open && msg.sender == c.to, "not yours");
        require(tonnes <= c.size - c.collected, "too much");
        c.collected += tonnes;
        holding[c.batch][msg.sender] += tonnes;
    }

    /// @notice Folds one of the caller's consignments into another of the same batch and consignee, and closes it.
    function combine(uint256 intoId, uint256 otherId) external {
        require(intoId != otherId, "same");
        Consignment storage into = _mine(intoId);
        Consignment storage other = _mine(otherId);
        require(into.batch == other.batch && into.to == other.to, "unlike");
        into.size += other.size;
        into.collected += other.collected;
        other.open = false;
    }

    /// @notice Takes back what is uncollected. A closed consignment never opens again.
    function recall(uint256 id) external {
        Consignment storage c = _mine(id);
        c.open = false;
        holding[c.batch][msg.sender] += c.size - c.collected;
    }

    function uncollected(uint256 id) external view returns (uint256) {
        Consignment storage c = consignments[id];
        return c.open ? c.size - c.collected : 0;
    }

    function _mine(uint256 id) private view returns (Consignment storage c) {
        c = consignments[id];
        require(c.open && c.from == msg.sender, "not yours");
    }

    function _take(uint256 batch, uint256 tonnes) private {
        require(holding[batch][msg.sender] >= tonnes, "holding");
        holding[batch][msg.sender] -= tonnes;
    }
}
