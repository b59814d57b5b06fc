// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

/// @title Roster of message relays
/// @notice Relays take jobs in turn. There is no stake: to keep throwaway accounts out, each term on the roster
/// costs a small proof of work, which is tied to the account and cannot be used twice.
contract Target {
    struct Relay {
        /// The place on the roster, counted from 1; zero for an account that is not on it.
        uint32 slot;
        uint32 terms;
        uint64 until;
        bytes32 endpoint;
    }

    /// @notice A proof's hash must start with this many zero bits.
    uint256 public constant WORK_BITS = 16;
    uint256 public constant TERM = 7 days;

    address[] public roster;
    mapping(address => Relay) public relays;
    uint256 public jobCount;
    mapping(uint256 => address) public assignee;

    event Enlisted(address indexed relay, uint64 until);
    event Removed(address indexed relay);
    event Assigned(uint256 indexed job, address indexed relay, bytes32 topic);

    /// @notice Starts a term, from now, for an account that is not serving one.
    function enlist(bytes32 endpoint, uint64 nonce) external {
        Relay storage r = relays[msg.sender];
        require(!isServing(msg.sender), "serving");
        _spendWork(r, nonce);
        if (r.slot == 0) {
            roster.push(msg.sender);
            r.slot = uint32(roster.length);
        }
        r.endpoint = endpoint;
        r.until = uint64(block.timestamp + TERM);
        emit Enlisted(msg.sender, r.until);
    }

    /// @notice Adds a term to the one that the caller is serving.
    function renew(uint64 nonce) external {
        Relay storage r = relays[msg.sender];
        require(isServing(msg.sender), "not serving");
        _spendWork(r, nonce);
        r.until += uint64(TERM);
        emit Enlisted(msg.sender, r.until);
    }

    function setEndpoint(bytes32 endpoint) external {
        require(isServing(msg.sender), "not serving");
        relays[msg.sender].endpoint = endpoint;
    }

    /// @notice A relay may remove itself at any time, and anyone may remove one whose term has run out.
    function remove(address who) external {
        Relay storage r = relays[who];
        require(r.slot != 0, "not listed");
        require(msg.sender == who || !isServing(who), "serving");
        address last = roster[roster.length - 1];
        roster[r.slot - 1] = last;
        relays[last].slot = r.slot;
        roster.pop();
        r.slot = 0;
        r.until = 0;
        emit Removed(who);
    }

    /// @notice Gives a job to the relay whose turn it is. If that one has lapsed, remove it first.
    function assign(bytes32 topic) external returns (address who) {
        require(roster.length > 0, "no relays");
        uint256 turn = jobCount % roster.length;
        who = roster[turn];
        assert(relays[who].slot == turn + 1);
        require(isServing(who), "lapsed");
        assignee[++jobCount] = who;
        emit Assigned(jobCount, who, topic);
    }

    function isServing(address who) public view returns (bool) {
        return block.timestamp < relays[who].until;
    }

    function rosterSize() external view returns (uint256) {
        return roster.length;
    }

    /// @notice What `who` must hash, together with a nonce, for its next term.
    function challengeOf(address who) public view returns (bytes32) {
        return keccak256(abi.encode(address(this), who, relays[who].terms));
    }

    function _spendWork(Relay storage r, uint64 nonce) private {
        require(uint256(keccak256(abi.encode(challengeOf(msg.sender), nonce))) >> (256 - WORK_BITS) == 0, "work");
        r.terms++;
    }
}
