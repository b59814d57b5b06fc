contract Subtracts {
    mapping(address => uint) held;
    function spend(uint amount) public {
        unchecked { held[msg.sender] -= amount; } // spend: medium, old high
    }
}

contract SubtractsWithinBounds {
    mapping(address => uint) held;
    function earn(uint32 amount) public { unchecked { held[msg.sender] += amount; } }
    function spend(uint amount) public {
        require(held[msg.sender] >= amount);
        unchecked { held[msg.sender] -= amount; }
    }
}

contract Multiplies {
    uint total;
    function order(uint count, uint price) public {
        unchecked { total = count * price; } // order: medium, old high
    }
}

contract WrapsNarrow {
    uint8 level = 200;
    function raise(uint8 by) public {
        unchecked { level += by; } // raise: medium, old high
    }
}

contract NarrowsOnPurpose {
    uint8 low;
    function keep(uint64 x) public { low = uint8(uint(x) + 300); }
}

contract WrapsSigned {
    int sum;
    function add(int a, int b) public {
        unchecked { sum = a + b; } // add: medium, old high
    }
}

contract WrapsNarrowSigned {
    int16 sum;
    function add(int16 a, int16 b) public {
        require(a < -10000 && b < -10000);
        unchecked { sum = a + b; } // add: medium, old high
    }
}

contract GoesNegative {
    int result;
    function mix(int64 a, int64 b) public { unchecked { result = int(a) * b - a + b; } }
    function negate(int64 a) public { unchecked { result = -int(a); } }
}

contract WrapsPayment {
    function change(uint price) public payable {
        uint rest;
        unchecked { rest = msg.value + price; } // change: medium, old high
        require(rest <= msg.value);
        payable(msg.sender).transfer(rest);
    }
}

contract WrapsIndex {
    uint[4] items;
    function mark(uint i) public {
        require(i > 4);
        unchecked { items[i + 2] = 1; } // mark: medium, old high
    }
}

contract WrapsForOwner {
    address owner = msg.sender;
    uint supply = 1000;
    function mint(uint amount) public {
        require(msg.sender == owner);
        unchecked { supply += amount; } // mint: low
    }
}

contract UsesSafeMath {
    uint total = 5;
    function add(uint x) public { unchecked { uint c = total + x; require(c >= total); total = c; } }
    function sub(uint x) public { unchecked { require(x <= total); total -= x; } }
    function mul(uint x) public { unchecked { uint c = total * x; require(x == 0 || c / x == total); total = c; } }
}

contract DropsWrappedResult {
    uint total = 5;
    uint tries;
    function tryAdd(uint x) public {
        tries = 1;
        unchecked { uint c = total + x; if (c >= total) total = c; }
    }
}

contract BorrowsThenCarries {
    uint total;
    function swap(uint64 a, uint64 b) public { unchecked { total = uint(a) - b + 2**64; } }
}

contract UsesIdioms {
    string name;
    bytes blob;
    uint[] items;
    uint16[] packed;
    function rename(string memory to) public { name = to; }
    function append(bytes1 b) public { blob.push(b); }
    function keep(bytes memory data) public { blob = data; }
    function push(uint x, uint16 y) public { items.push(x); packed.push(y); }
    function replace(uint16[] memory all) public { packed = all; }
    function clear() public { delete items; delete packed; delete name; }
    function set(uint i, uint16 y) public { require(i < packed.length); packed[i] = y; }
}

contract WrapsPastPrice {
    mapping(address => uint) held;
    function buy(uint count) public payable {
        unchecked { require(msg.value == count * 1 ether, "wrong price"); } // buy: medium, old high
        held[msg.sender] = count;
    }
}

contract WrapsPastCap {
    uint used = 10;
    uint last;
    function take(uint amount, uint8 fee) public {
        unchecked { require(used + amount <= 1000); } // take: medium, old high
        last = fee;
    }
}

contract WrapsPastFloor {
    uint8 stock = 20;
    uint last;
    function take(uint8 amount) public {
        unchecked { require(stock - amount > 5); } // take: medium, old high
        last = amount;
    }
}

contract WrapsPastSignedLimit {
    int position = 7;
    int last;
    function grow(int by) public {
        require(by > 0);
        unchecked { require(position + by < 100); } // grow: medium, old high
        last = by;
    }
}

contract WrapsAndPassesAnyway {
    uint used = 10;
    uint last;
    function take(uint amount) public { unchecked { require(used + amount > 3); } last = amount; }
    function digit(uint c) public { unchecked { require(c - 48 < 10); } last = c; }
    function shift(int64 a) public { unchecked { require(int(a) - 5 < 3); } last = 1; }
}
