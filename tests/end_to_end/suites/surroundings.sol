// Harnesses whose findings show only in the surroundings that their tool gives them. Each is fixed by making LIMIT large.
pragma solidity 0.8.28;

interface Vm {
    function prank(address) external;
    function startPrank(address) external;
    function stopPrank() external;
    function warp(uint256) external;
    function mockCall(address, bytes calldata, bytes calldata) external;
    function assertLt(uint256, uint256, string calldata) external pure;
}

Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
uint256 constant LIMIT = 2;

contract Counter {
    address public creator = msg.sender;
    mapping(address => uint256) public counts;

    function bump() external { counts[msg.sender]++; }
    function bumpOrigin() external { counts[tx.origin]++; }
    function pay() external { payable(msg.sender).transfer(0); }
}

library Sums {
    function next(uint256 x) public pure returns (uint256) { return x + 1; }
}

contract MixedPranks {
    Counter counter;

    constructor() {
        vm.startPrank(address(0xAD));
        counter = new Counter();
        vm.stopPrank();
    }

    function bump() external {
        vm.prank(counter.creator());
        counter.bump();
        vm.startPrank(address(0xAD));
        counter.bump();
        vm.stopPrank();
        assert(counter.counts(address(0xAD)) <= LIMIT);
    }
}

contract LeftPranks {
    Counter counter = new Counter();

    constructor() { vm.startPrank(address(0xAD)); }

    function bump() external {
        counter.bump();
        vm.startPrank(address(0xAD));
    }

    function echidna_few() external view returns (bool) { return counter.counts(address(this)) < LIMIT; }
}

contract Origins {
    Counter counter = new Counter();
    bool isDirect = tx.origin == msg.sender;

    function bump() external {
        require(isDirect && tx.origin == msg.sender && msg.sender.code.length == 0);
        counter.bumpOrigin();
        assert(counter.counts(address(0x20000)) < LIMIT);
    }
}

contract Unborn {
    uint256 count;

    constructor() {
        require(address(this).code.length == 0);
        new Counter().pay();
    }

    function bump() external { assert(++count < LIMIT); }
}

contract Children {
    Counter first = new Counter();
    Counter[] made;

    function make() external { made.push(new Counter()); }

    function echidna_few() external view returns (bool) {
        address third = address(uint160(uint256(keccak256(abi.encodePacked(hex"d694", this, hex"03")))));
        return made.length < LIMIT || address(made[1]) != third;
    }
}

contract Mocked {
    uint256 count;

    constructor() {
        vm.warp(777);
        vm.mockCall(address(0xFEED), abi.encodeWithSignature("creator()"), abi.encode(5));
    }

    function bump() external {
        require(Counter(address(0xFEED)).creator() == address(5) && block.timestamp < 1e9 && block.chainid == 1);
        assert(++count < LIMIT);
    }
}

contract Transient {
    uint256 transient entered;
    uint256 count;

    function bump() external {
        require(entered++ == 0);
        count++;
    }

    function echidna_few() external view returns (bool) { return entered > 0 || count < LIMIT; }
}

contract Linked {
    uint256 count;

    function bump() external {
        count = Sums.next(count);
        assert(count < LIMIT);
    }
}

contract Paid {
    uint256 others = address(0x10000).balance + address(0x20000).balance;

    function pay() external payable {
        require(msg.value > 1 ether && others > 0 && msg.sender.balance == others / 2);
        assert(address(this).balance < LIMIT || LIMIT > 2);
    }
}

contract Hungry {
    uint256 count;

    function bump() external { count++; }

    function echidna_cheap() external view returns (bool) {
        for (uint256 before = gasleft(); count >= LIMIT && before - gasleft() < 20_000_000;) keccak256(new bytes(9999));
        return true;
    }
}

contract CheatAssertion {
    uint256 count;

    function bump() external { vm.assertLt(++count, LIMIT, "assertion failed: too many"); }
}

// The names are those of the test's own parts.
contract SenderRelay {
    uint256 count;

    function sentBy(uint8 STEPS) external { count += STEPS > 0 ? 1 : 0; }
    function run() external view { assert(count < LIMIT); }
}
