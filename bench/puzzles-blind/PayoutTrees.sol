// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

/// @title Batch payouts by Merkle tree
/// @notice A sponsor funds a round and publishes the root of its list of payments. Payees claim their own entries,
/// and after the deadline the sponsor takes back the rest.
contract Target {
    struct Round {
        address sponsor;
        uint64 deadline;
        uint8 depth;
        bool closed;
        bytes32 root;
        uint256 funded;
        uint256 paid;
    }

    /// @notice Trees are complete, with 4 to 256 leaves. Short lists are padded with entries of zero.
    uint8 public constant MIN_DEPTH = 2;
    uint8 public constant MAX_DEPTH = 8;
    uint256 public constant CLAIM_PERIOD = 30 days;

    uint256 public roundCount;
    mapping(uint256 => Round) public rounds;
    mapping(uint256 => uint256) private _claimed;

    event Funded(uint256 indexed id, address indexed sponsor, uint256 amount);
    event Claimed(uint256 indexed id, uint256 index, address indexed payee, uint256 amount);
    event Closed(uint256 indexed id, uint256 returned);

    function createRound(bytes32 root, uint8 depth) external payable returns (uint256 id) {
        require(depth >= MIN_DEPTH && depth <= MAX_DEPTH, "depth");
        require(msg.value > 0, "no funds");
        id = ++roundCount;
        rounds[id] = Round(msg.sender, uint64(block.timestamp + CLAIM_PERIOD), depth, false, root, msg.value, 0);
        emit Funded(id, msg.sender, msg.value);
    }

    function topUp(uint256 id) external payable {
        Round storage r = rounds[id];
        require(msg.sender == r.sponsor && !r.closed, "not yours");
        r.funded += msg.value;
        emit Funded(id, msg.sender, msg.value);
    }

    /// @param proof The siblings on the way from the leaf to the root.
    function claim(uint256 id, uint256 index, uint256 amount, bytes32[] calldata proof) external {
        Round storage r = rounds[id];
        require(block.timestamp < r.deadline, "over");
        require(proof.length == r.depth && index >> r.depth == 0, "shape");
        require(!isClaimed(id, index), "claimed");
        require(_rootOf(_leaf(index, msg.sender, amount), index, proof) == r.root, "proof");
        require(amount <= r.funded, "underfunded");
        _claimed[id] |= 1 << index;
        r.paid += amount;
        emit Claimed(id, index, msg.sender, amount);
        _send(amount);
    }

    function close(uint256 id) external {
        Round storage r = rounds[id];
        require(msg.sender == r.sponsor && !r.closed, "not yours");
        require(block.timestamp >= r.deadline, "running");
        r.closed = true;
        uint256 rest = r.funded - r.paid;
        emit Closed(id, rest);
        _send(rest);
    }

    function isClaimed(uint256 id, uint256 index) public view returns (bool) {
        return (_claimed[id] >> index) & 1 == 1;
    }

    /// @dev Hashed twice, so that no inner node can pass for a leaf.
    function _leaf(uint256 index, address payee, uint256 amount) private pure returns (bytes32) {
        return keccak256(bytes.concat(keccak256(abi.encode(index, payee, amount))));
    }

    function _rootOf(bytes32 node, uint256 index, bytes32[] calldata proof) private pure returns (bytes32) {
        for (uint256 i; i < proof.length; i++) {
            node = (index >> i) & 1 == 0 ? keccak256(abi.encode(node, proof[i])) : keccak256(abi.encode(proof[i], node));
        }
        return node;
    }

    function _send(uint256 amount) private {
        (bool ok, ) = msg.sender.call{value: amount}("");
        require(ok, "send");
    }
}
