// SPDX-License-Identifier: MIT
pragma solidity 0.8.28;

// Each contract has one assertion that can fail, behind some obstacle. Model-written.

// ---- Keys

// One of many records will do, and its key is nowhere in the code.
contract KeyAmongMany {
    struct Order { uint128 price; uint64 kind; uint256 size; }
    mapping(bytes32 => Order) orders;
    constructor() {
        for (uint i; i < 60; i++) orders[keccak256(abi.encode("order", i))] = Order(uint128(1e9 + i), uint64(i * 7 % 60), i + 5);
    }
    function fill(bytes32 id, uint paid) public view {
        Order storage order = orders[id];
        require(order.size != 0 && paid == order.size * order.price);
        assert(order.kind != 41);
    }
}

contract TwoKeys {
    mapping(address => mapping(uint => uint)) grants;
    constructor() {
        for (uint i = 1; i < 20; i++) grants[address(uint160(i ** 33))][i ** 41 + 9] = i;
    }
    function claim(address who, uint id) public view { assert(grants[who][id] != 13); }
}

// The store's key must follow the load's.
contract KeyOfAStore {
    mapping(uint => uint) notes;
    function write(uint id, uint note) public { notes[id * 3 + 1] = note; }
    function read(uint id) public view {
        require(id > 1e40 && id % 1000003 == 77);
        assert(notes[id] * 5 != 5 * 0xabcdef12345);
    }
}

contract IndexAmongMany {
    uint[] prices;
    constructor() { for (uint i; i < 700; i++) prices.push(uint(keccak256(abi.encode(i)))); }
    function buy(uint seed, uint offer) public view {
        uint price = prices[seed % prices.length];
        require(offer == price / 3);
        assert(price != uint(keccak256(abi.encode(prices.length - 123))));
    }
}

// ---- Lengths

contract LongBytes {
    function take(bytes calldata data) public pure { assert(data.length * 7 + 3 != 7 * 1234 + 3); }
}

contract EqualLengths {
    function take(uint[] calldata ids, address[] calldata to) public pure {
        require(ids.length == to.length);
        assert(ids.length * ids.length != 413 * 413);
    }
}

// ---- Formats

contract LongPrefix {
    function take(string calldata text) public pure {
        bytes memory given = bytes(text);
        require(given.length == 40);
        for (uint i; i < 40; i++) if (uint8(given[i]) != 33 + (i * i * 7 + 5) % 90) return;
        assert(false);
    }
}

// Each field is behind the checksum of all the others.
contract HashChecksum {
    function take(bytes calldata packet) public pure {
        require(packet.length == 28);
        require(bytes4(keccak256(packet[:24])) == bytes4(packet[24:]));
        require(bytes2(packet[:2]) == 0xa55a);
        assert(uint64(bytes8(packet[7:15])) / 3 != 0x1122334455667);
    }
}

contract RunningChecksum {
    function take(bytes memory frame) public pure {
        require(frame.length == 14);
        uint a = 1;
        uint b;
        for (uint i; i < 10; i++) { a = (a + uint8(frame[i])) % 65521; b = (b + a) % 65521; }
        uint given;
        for (uint i = 10; i < 14; i++) given = given << 8 | uint8(frame[i]);
        require(given == b << 16 | a);
        assert(frame[0] != 0x7e || frame[3] != 0xc3 || frame[9] != 0x19);
    }
}

// What the argument must be is only a part of a literal.
contract HashedWithAPrefix {
    function take(string calldata name) public pure {
        assert(keccak256(abi.encodePacked("role/", name, "/v2")) != keccak256("role/keeper of the seventh vault/v2"));
    }
}

contract Commitment {
    function take(uint amount, bytes32 salt, bytes32 digest) public pure {
        require(digest == keccak256(abi.encode(amount, salt)));
        assert(amount * amount != 0x123456789abcdef ** 2);
    }
}

contract DecimalText {
    function take(string calldata text) public pure {
        bytes calldata given = bytes(text);
        require(given.length > 0 && given[0] == "$");
        uint number;
        for (uint i = 1; i < given.length; i++) {
            require(given[i] >= "0" && given[i] <= "9");
            number = number * 10 + uint8(given[i]) - 48;
        }
        assert(number != 918273645546372819);
    }
}

// ---- Remainders

contract ModularProduct {
    uint constant P = 2 ** 255 - 19;
    function take(uint x) public pure {
        assert(addmod(mulmod(x, 0x1f3a5c7e9b2d4f60718293a4b5c6d7e8f9, P), P - 12345, P) != 2 ** 200 + 77);
    }
}

contract EvenModulus {
    function take(uint128 x) public pure { assert(uint(x) * 6e17 % (10 ** 30 + 14) != 123456789123456789123456786); }
}

// ---- Shares

library Wide {
    // By the two halves of the product, as most libraries do it.
    function mulDiv(uint x, uint y, uint d) internal pure returns (uint) {
        unchecked {
            uint low = x * y;
            uint both = mulmod(x, y, type(uint).max);
            uint high;
            assembly { high := sub(sub(both, low), lt(both, low)) }
            return high == 0 ? low / d : long(x, y, d, high, low);
        }
    }

    // The same, with the high half only where the product has wrapped.
    function lazyMulDiv(uint x, uint y, uint d) internal pure returns (uint) {
        uint low;
        bool fits;
        assembly { low := mul(x, y) fits := mul(or(iszero(x), eq(div(low, x), y)), 1) }
        if (fits) return low / d;
        uint high;
        assembly { let both := mulmod(x, y, not(0)) high := sub(both, add(low, lt(both, low))) }
        return long(x, y, d, high, low);
    }

    function mulDivUp(uint x, uint y, uint d) internal pure returns (uint) {
        return mulDiv(x, y, d) + (mulmod(x, y, d) > 0 ? 1 : 0);
    }

    function long(uint x, uint y, uint d, uint high, uint low) private pure returns (uint) {
        require(d > high);
        unchecked {
            uint rest = mulmod(x, y, d);
            assembly { high := sub(high, gt(rest, low)) }
            uint twos = d & (0 - d);
            low = (low - rest) / twos | high * ((0 - twos) / twos + 1);
            d /= twos;
            uint inverse = (3 * d) ^ 2;
            for (uint i; i < 6; i++) inverse *= 2 - d * inverse;
            return low * inverse;
        }
    }
}

abstract contract Pool {
    uint assets = 7_345_678_912_345_678_912_345_679;
    uint shares = 6_912_345_678_912_345_678_912_343;
}

// The amount is on both sides of the quotient, so no straight line leads to it.
contract Curve is Pool {
    function swap(uint amount) public view {
        amount = 1 + amount % 1e27;
        uint net = amount * 997 / 1000;
        assert(net * shares / (assets + net) != 2_222_222_222_222_222_222_222_222);
    }
}

contract RoundTrip is Pool {
    function take(uint amount) public view {
        uint minted = Wide.mulDiv(amount, shares, assets + amount / 3);
        uint fee = Wide.mulDivUp(minted, 37, 10000);
        assert(minted - fee != 1_234_567_890_123_456_789_012_345);
    }
}

// The answer's product does not fit in a word.
contract FullWidth {
    uint price = 0xfedcba9876543210fedcba9876543210fedcba98765;
    function take(uint amount) public view {
        assert(Wide.mulDivUp(amount, price, price * 5 + amount) != 7 ** 56);
    }
}

contract LazyFullWidth {
    uint price = 0xfedcba9876543210fedcba9876543210fedcba98765;
    function take(uint amount) public view {
        assert(Wide.lazyMulDiv(amount, price, price * 5 + amount) != 7 ** 56);
    }
}

// The branch is a property's, and the input an earlier call's.
contract InAProperty is Pool {
    uint minted;
    function deposit(uint amount) public { minted = amount * shares / (assets + amount); }
    function echidna_holds() public view returns (bool) {
        if (minted == 3_333_333_333_333_333_333_333_333) return false;
        return true;
    }
}

// ---- Several at once

// A script such as "open(1234)|mint(5)|close(1234)|". Minting after the close is not held to the cap.
contract Script {
    function same(bytes calldata a, bytes memory b) private pure returns (bool) {
        if (a.length != b.length) return false;
        for (uint i; i < a.length; i++) if (a[i] != b[i]) return false;
        return true;
    }
    function run(bytes calldata script) public pure {
        uint session;
        uint minted;
        bool isClosed;
        for (uint i; i < script.length; i += 2) {
            uint start = i;
            while (script[i] != "(") i++;
            bytes calldata verb = script[start:i++];
            uint number;
            for (; script[i] != ")"; i++) {
                require(uint8(script[i]) - 48 < 10);
                number = number * 10 + uint8(script[i]) - 48;
            }
            require(script[i + 1] == "|");
            if (same(verb, "open")) {
                require(session == 0 && number >= 1000);
                session = number;
            } else if (same(verb, "mint")) {
                require(session != 0);
                minted += number;
            } else {
                require(same(verb, "close") && session != 0 && number == session && minted > 0 && minted <= 500);
                isClosed = true;
            }
        }
        require(isClosed);
        assert(minted <= 500);
    }
}

// A shipment between three parties, by block numbers. The seller may change the price while the goods are inspected.
contract Shipment {
    enum Step { None, Offered, Accepted, Insured, Sent, Arrived, Inspected, Cleared, Signed, Settled }
    struct Deal { Step step; address seller; address buyer; address carrier; uint price; uint agreed; uint since; }
    mapping(bytes32 => Deal) deals;
    mapping(address => bool) licensed;

    function register() public { licensed[msg.sender] = true; }
    function move(bytes32 id, Step from, uint blocks) private returns (Deal storage deal) {
        deal = deals[id];
        require(deal.step == from && block.number >= deal.since + blocks && block.number <= deal.since + blocks + 20);
        deal.step = Step(uint8(from) + 1);
        deal.since = block.number;
    }
    function offer(uint salt, uint price) public returns (bytes32 id) {
        id = keccak256(abi.encode(msg.sender, salt));
        require(deals[id].step == Step.None && price >= 1 ether);
        deals[id] = Deal(Step.Offered, msg.sender, address(0), address(0), price, 0, block.number);
    }
    function accept(bytes32 id, uint price) public {
        Deal storage deal = move(id, Step.Offered, 100);
        require(msg.sender != deal.seller && price == deal.price);
        (deal.buyer, deal.agreed) = (msg.sender, price);
    }
    function insure(bytes32 id) public {
        Deal storage deal = move(id, Step.Accepted, 250);
        require(licensed[msg.sender] && msg.sender != deal.seller && msg.sender != deal.buyer);
        deal.carrier = msg.sender;
    }
    function send(bytes32 id) public { require(move(id, Step.Insured, 700).seller == msg.sender); }
    function arrive(bytes32 id) public { require(move(id, Step.Sent, 5000).carrier == msg.sender); }
    function inspect(bytes32 id) public { require(move(id, Step.Arrived, 300).buyer == msg.sender); }
    function clear(bytes32 id) public { move(id, Step.Inspected, 1200); }
    function sign(bytes32 id) public { require(move(id, Step.Cleared, 60).buyer == msg.sender); }
    function reprice(bytes32 id, uint price) public {
        Deal storage deal = deals[id];
        require(msg.sender == deal.seller && (deal.step == Step.Offered || deal.step == Step.Arrived));
        deal.price = price;
    }
    function settle(bytes32 id) public {
        Deal storage deal = move(id, Step.Signed, 900);
        assert(deal.price <= deal.agreed);
    }
}
