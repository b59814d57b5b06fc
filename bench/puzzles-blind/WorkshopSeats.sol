// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

/// @title Seats and waiting lists for workshops
/// @notice Anyone may host a session. Seats go in order of arrival: nobody is given a seat in a session while
/// someone who asked for that session earlier is still waiting for it.
contract Target {
    enum Status { None, Waiting, Seated }

    struct Session {
        address host;
        /// Never lowered, and never above MAX_SEATS.
        uint32 capacity;
        /// The number of accounts that are seated. Never above `capacity`.
        uint32 seated;
        /// The number of accounts that are waiting.
        uint32 waiting;
        uint32 head;
    }

    uint32 public constant MAX_SEATS = 40;

    uint256 public sessionCount;
    mapping(uint256 => Session) public sessions;
    mapping(uint256 => mapping(address => Status)) public statusOf;
    mapping(uint256 => address[]) private _line;
    mapping(uint256 => mapping(address => uint256)) private _place;

    event Seated(uint256 indexed id, address indexed who);
    event Queued(uint256 indexed id, address indexed who);
    event Left(uint256 indexed id, address indexed who);

    function host(uint32 capacity) external returns (uint256 id) {
        require(capacity > 0 && capacity <= MAX_SEATS, "capacity");
        id = ++sessionCount;
        sessions[id] = Session(msg.sender, capacity, 0, 0, 0);
    }

    /// @notice Only the host may add seats.
    function addSeats(uint256 id, uint32 extra) external {
        Session storage s = sessions[id];
        require(msg.sender == s.host, "not the host");
        require(extra <= MAX_SEATS - s.capacity, "capacity");
        s.capacity += extra;
    }

    /// @notice Asks for a seat. Afterwards the caller is either seated or waiting.
    function enrol(uint256 id) external {
        Session storage s = _open(id);
        if (s.waiting == 0 && s.seated < s.capacity) _seat(id, msg.sender);
        else _queue(id, msg.sender);
    }

    /// @notice Gives up a seat, or a place in the line. Nobody loses either except by its own call, or by being seated.
    function leave(uint256 id) public {
        Status status = statusOf[id][msg.sender];
        require(status != Status.None, "not enrolled");
        if (status == Status.Seated) {
            sessions[id].seated--;
        } else {
            sessions[id].waiting--;
            delete _line[id][_place[id][msg.sender]];
        }
        delete statusOf[id][msg.sender];
        emit Left(id, msg.sender);
    }

    /// @notice Trades the caller's seat for one in another session of the same host, or reverts.
    function switchSession(uint256 from, uint256 to) external {
        require(statusOf[from][msg.sender] == Status.Seated, "no seat");
        Session storage s = _open(to);
        require(s.host == sessions[from].host, "another host");
        require(s.seated < s.capacity, "full");
        leave(from);
        _seat(to, msg.sender);
    }

    /// @notice Fills one free seat from the line. Anyone may call it.
    function admitNext(uint256 id) external returns (address who) {
        Session storage s = sessions[id];
        require(s.waiting > 0 && s.seated < s.capacity, "nothing to do");
        while (who == address(0)) who = _line[id][s.head++];
        s.waiting--;
        _seat(id, who);
    }

    function _open(uint256 id) private view returns (Session storage s) {
        s = sessions[id];
        require(s.host != address(0), "no such session");
        require(statusOf[id][msg.sender] == Status.None, "enrolled");
    }

    function _seat(uint256 id, address who) private {
        sessions[id].seated++;
        statusOf[id][who] = Status.Seated;
        emit Seated(id, who);
    }

    function _queue(uint256 id, address who) private {
        sessions[id].waiting++;
        statusOf[id][who] = Status.Waiting;
        _place[id][who] = _line[id].length;
        _line[id].push(who);
        emit Queued(id, who);
    }
}
