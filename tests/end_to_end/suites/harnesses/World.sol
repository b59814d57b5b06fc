// SPDX-License-Identifier: MIT
// Each contract tries one of Echidna's or Medusa's rules. Its property is named for both.
pragma solidity 0.8.28;

interface Vm {
    function prank(address) external;
}

abstract contract Checked {
    bool broken;
    function holds() internal view virtual returns (bool) { return !broken; }
    function echidna_holds() external view returns (bool) { return holds(); }
    function property_holds() external view returns (bool) { return holds(); }
}

contract Paid is Checked {
    function pay() external payable { broken = broken || msg.value > 1000; }
}

contract SenderKeepsEther is Checked {
    function pay() external payable { broken = broken || msg.sender.balance != type(uint32).max; }
}

contract TimeNeedsBlocks is Checked {
    uint256 time = block.timestamp;
    uint256 number = block.number;
    function tick() external {
        broken = broken || (block.timestamp == time) != (block.number == number);
        (time, number) = (block.timestamp, block.number);
    }
}

contract BlocksNeedSeconds is Checked {
    function tick() external { broken = broken || block.number > block.timestamp; }
}

// No call leaves the state as it was, so none can be dropped for its wait.
contract ThreeCallsToADay is Checked {
    uint256 start = block.timestamp;
    uint256 calls;
    function tick() external { broken = broken || (++calls <= 3 && block.timestamp > start + 1 days); }
}

contract WaitsAddUp is Checked {
    uint256 start = block.timestamp;
    function open() external { require(block.timestamp > start + 35); broken = true; }
}

contract FreshAfterEachCall is Checked {
    uint256 updated = block.timestamp;
    bool started;
    function accrue(bool works) external { require(works); (updated, started) = (block.timestamp, true); }
    function holds() internal view override returns (bool) { return !started || updated == block.timestamp; }
}

contract GasPrice is Checked {
    function look() external { broken = broken || tx.gasprice == 9; }
}

contract GasOfProperty is Checked {
    function idle() external {}
    function holds() internal view override returns (bool) { return gasleft() > 100_000; }
}

contract Refuser {
    function refuse() external payable { revert(); }
}

contract FailedPrankCostsNothing is Checked {
    Refuser refuser = new Refuser();
    function pay() external payable {
        Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D).prank(address(0xA11CE));
        try refuser.refuse{value: msg.value}() {} catch {}
    }
    function holds() internal view override returns (bool) { return address(0xA11CE).balance == 0; }
}

contract Cheating is Checked {
    function look() external { broken = address(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D).code.length > 0; }
}

contract Mortal is Checked {
    function die() external { selfdestruct(payable(msg.sender)); }
}

contract Sum {
    uint8 total;
    function add(uint8 amount) external { total += amount; }
}

contract Parent is Checked {
    Sum sum = new Sum();
    function idle() external {}
}

contract Well {
    uint256 level;
    function fill() external { level++; }
    function property_low() external view returns (bool) { return level < 2; }
}

// Either of two contracts may come to be at one address, and only one has the property.
contract Digger is Checked {
    function digWell() external { new Well(); }
    function digSum() external { new Sum(); }
}

contract AssertingProperty {
    function idle() external {}
    function echidna_asserts() external pure returns (bool) { assert(false); return true; }
}

contract Misshapen is Checked {
    function idle() external {}
    function echidna_small(uint256 x) external pure returns (bool) { return x < 5; }
}
