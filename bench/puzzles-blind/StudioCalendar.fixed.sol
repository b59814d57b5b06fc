// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

/// @title Booking calendar of a shared recording studio
/// @notice Days are numbered `block.timestamp / 1 days`, and have 24 slots of an hour each.
contract Target {
    struct Booking {
        address holder;
        uint32 day;
        uint8 start;
        /// From 1 to MAX_HOURS, and a booking never runs past midnight.
        uint8 length;
        bool live;
    }

    uint8 public constant MAX_HOURS = 6;
    /// @notice Bookings are made from tomorrow up to this many days ahead.
    uint32 public constant HORIZON = 60;
    /// @notice No account holds more live bookings than this.
    uint256 public constant MAX_LIVE = 3;

    uint256 public bookingCount;
    mapping(uint256 => Booking) public bookings;
    mapping(address => uint256) public liveCount;
    mapping(uint256 => uint256) private _taken;

    event Booked(uint256 indexed id, uint32 day, uint8 start, uint8 length);
    event Released(uint256 indexed id);

    /// @notice Books hours that are all free, `daysAhead` days from today. Afterwards none of them is free.
    function book(uint32 daysAhead, uint8 start, uint8 length) external returns (uint256 id) {
        require(daysAhead >= 1 && daysAhead <= HORIZON, "day");
        require(liveCount[msg.sender] < MAX_LIVE, "too many");
        uint32 day = today() + daysAhead;
        uint256 wanted = _mask(start, length);
        require(_taken[day] & wanted == 0, "taken");
        _taken[day] |= wanted;
        liveCount[msg.sender]++;
        id = ++bookingCount;
        bookings[id] = Booking(msg.sender, day, start, length, true);
        emit Booked(id, day, start, length);
    }

    /// @notice Moves a future booking to another time of the same day, keeping its length. Afterwards none of its
    /// new hours is free, and those of its old hours that it no longer covers are.
    function shift(uint256 id, uint8 start) external {
        Booking storage b = _own(id);
        require(b.day > today(), "too late");
        require(start != b.start, "unchanged");
        uint256 held = _mask(b.start, b.length);
        uint256 wanted = _mask(start, b.length);
        require(_taken[b.day] & ~held & wanted == 0, "taken");
        _taken[b.day] = (_taken[b.day] & ~held) | wanted;
        b.start = start;
        emit Booked(id, b.day, start, b.length);
    }

    /// @notice Ends a booking for good. Afterwards its hours are free.
    function release(uint256 id) external {
        Booking storage b = _own(id);
        _taken[b.day] &= ~_mask(b.start, b.length);
        b.live = false;
        liveCount[msg.sender]--;
        emit Released(id);
    }

    /// @notice Passes a booking on, with its hours unchanged. Only its holder can change a booking in any way.
    function pass(uint256 id, address to) external {
        Booking storage b = _own(id);
        require(to != address(0) && liveCount[to] < MAX_LIVE, "recipient");
        liveCount[msg.sender]--;
        liveCount[to]++;
        b.holder = to;
    }

    function isFree(uint32 day, uint8 hour) external view returns (bool) {
        return _taken[day] & _mask(hour, 1) == 0;
    }

    function today() public view returns (uint32) {
        return uint32(block.timestamp / 1 days);
    }

    function _own(uint256 id) private view returns (Booking storage b) {
        b = bookings[id];
        require(b.live && b.holder == msg.sender, "not yours");
    }

    function _mask(uint256 start, uint256 length) private pure returns (uint256) {
        require(length >= 1 && length <= MAX_HOURS && start + length <= 24, "hours");
        return ((1 << length) - 1) << start;
    }
}
