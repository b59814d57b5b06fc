// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

contract Child {
    bool public broken;
    function smash() external { broken = true; }
}

contract Properties {
    Child child = new Child();
    uint256 level;
    function raise(uint256 key) external { if (key == 77) level++; }
    function echidna_low() external view returns (bool) { return level < 2; }
    function echidna_child_whole() external view returns (bool) { return !child.broken(); }
    function echidna_revert_always() external pure returns (bool) { revert(); }
    function custom_low() external view returns (bool) { return level < 3; }
}

contract Assertions {
    event AssertionFailed(string why);
    uint256 total;
    function viewed(uint256 x) external pure { assert(x != 4242); }
    function logged(uint256 x) external { if (x == 99) emit AssertionFailed("99"); }
    function overflows(uint256 x) external { total += x; }
}

contract World {
    address stranger;
    constructor() payable {}
    function visit() external { if (msg.sender != address(0xabc)) stranger = msg.sender; }
    function echidna_as_configured() external view returns (bool) {
        return address(this) == address(0x1234) && address(this).balance == 5 && msg.sender == address(0xdef)
            && stranger == address(0);
    }
}

contract Climb {
    int256 height;
    function up(uint8 step) external { if (step <= 10 && height < 25) height += int256(uint256(step)); }
    function echidna_height() external view returns (int256) { return height; }
    function optimize_height() external view returns (int256) { return height; }
}

contract Limited {
    Child child;
    uint256 limit;
    uint256 count;
    constructor(Child given, uint256 most) { (child, limit) = (given, most); }
    function bump() external { count++; }
    function property_below_limit() external view returns (bool) { return count < limit; }
    function property_wired() external view returns (bool) { return address(child).code.length > 0; }
}
