// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

/// @title Opinion polls of a housing co-operative
/// @notice Members are known by number, and act through a key that they can replace. A member casts at most one
/// ballot in a poll, and only if it had joined before the poll was opened.
contract Target {
    struct Poll {
        bytes32 question;
        uint64 closesAt;
        uint32 lastMember;
        uint8 options;
        /// Always the sum of the poll's tallies.
        uint32 ballots;
    }

    uint256 public immutable votingPeriod;

    /// @notice Numbers are handed out from 1 and never reused.
    uint32 public memberCount;
    /// @notice No two members share a key: `memberOf(keyOf(n))` is `n` for every member.
    mapping(address => uint32) public memberOf;
    mapping(uint32 => address) public keyOf;
    mapping(uint32 => address) public nextKey;

    uint256 public pollCount;
    mapping(uint256 => Poll) public polls;
    /// @notice Tallies only grow, and do not change once the poll has closed.
    mapping(uint256 => mapping(uint8 => uint32)) public tally;
    mapping(bytes32 => bool) private _receipts;

    event Joined(uint32 indexed member, address key);
    event KeyChanged(uint32 indexed member, address key);
    event Voted(uint256 indexed poll, uint32 indexed member, uint8 option);

    modifier onlyMember() {
        require(memberOf[msg.sender] != 0, "not a member");
        _;
    }

    constructor(uint256 votingDays) {
        require(votingDays >= 1 && votingDays <= 30, "period");
        votingPeriod = votingDays * 1 days;
    }

    function join() external returns (uint32 member) {
        require(memberOf[msg.sender] == 0, "a member");
        member = ++memberCount;
        memberOf[msg.sender] = member;
        keyOf[member] = msg.sender;
        emit Joined(member, msg.sender);
    }

    /// @notice Names the caller's next key. Nothing changes until that key accepts.
    function proposeKey(address key) external onlyMember {
        nextKey[memberOf[msg.sender]] = key;
    }

    /// @notice Takes over as a member's key. The old key is then no member's.
    function acceptKey(uint32 member) external {
        require(nextKey[member] == msg.sender, "not proposed");
        require(memberOf[msg.sender] == 0, "a member");
        delete memberOf[keyOf[member]];
        delete nextKey[member];
        memberOf[msg.sender] = member;
        keyOf[member] = msg.sender;
        emit KeyChanged(member, msg.sender);
    }

    function openPoll(bytes32 question, uint8 options) external onlyMember returns (uint256 id) {
        require(options >= 2 && options <= 8, "options");
        id = ++pollCount;
        polls[id] = Poll(question, uint64(block.timestamp + votingPeriod), memberCount, options, 0);
    }

    function vote(uint256 id, uint8 option) external onlyMember {
        Poll storage p = polls[id];
        uint32 member = memberOf[msg.sender];
        require(block.timestamp < p.closesAt, "closed");
        require(member <= p.lastMember, "joined later");
        require(option < p.options, "option");
        bytes32 receipt = keccak256(abi.encode(id, member));
        require(!_receipts[receipt], "voted");
        _receipts[receipt] = true;
        p.ballots++;
        tally[id][option]++;
        emit Voted(id, member, option);
    }

    /// @return best An option that no other beats; of several, the lowest.
    function leader(uint256 id) external view returns (uint8 best) {
        for (uint8 i = 1; i < polls[id].options; i++) {
            if (tally[id][i] > tally[id][best]) best = i;
        }
    }
}
