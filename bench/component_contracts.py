"""Contracts that are each out of reach without the component of the search that they are named for.

A hash hides from the search how near it is. A ticket wins by luck alone, so it measures where the work goes.
"""


def each(count: int, template: str) -> str:
    """The text that many times over, with # standing for the number."""
    return "\n".join(template.replace("#", str(number)) for number in range(count))


def crowd(count: int) -> str:
    """Functions that fill the corpus, and have nothing to do with the bug."""
    return each(count, "uint slot#; function set#(uint x) public { slot# = x; }")


def ladder(rungs: int, ticket: str, odds: int) -> str:
    """Each rung is a new branch, which takes a winning ticket on the rung below."""
    return each(rungs, f"if (rung == #) {{ if (wins({ticket}, #, {odds})) rung = # + 1; return; }}")


SOURCE = f"""
    function hidden(uint x) pure returns (bytes32 hash) {{
        assembly {{ mstore(0, x) hash := keccak256(0, 32) }}
    }}
    function wins(uint ticket, uint draw, uint odds) pure returns (bool won) {{
        assembly {{ mstore(0, ticket) mstore(32, draw) won := iszero(mod(keccak256(0, 64), odds)) }}
    }}

    // The key is in the code, but is never compared.
    contract Dictionary {{
        function open(uint key) public pure {{ assert(hidden(key) != hidden(0x5ec2e7c0de5ec2e7c0de)); }}
    }}

    // Only the gap in the last comparison tells one step from the next.
    contract Distance {{
        uint count;
        function step(uint x) public {{ count = wins(x, count, 4) ? count + 1 : 0; }}
        function check() public view {{ assert(count < 24); }}
    }}

    contract Operands {{
        function open(uint128 x, uint128 y) public pure {{
            if (uint(x) * 7 + 1000003 == 7 * 0x1234567890abcdef1234 + 1000003)
                assert(uint(y) * 11 + 5 != 11 * 0xfedcba0987654321 + 5);
        }}
    }}

    // A combination lock with no branches, which a wrong digit resets.
    contract States {{
        uint turned;
        function turn(uint x) public {{
            assembly {{
                let at := sload(turned.slot)
                mstore(0, x) mstore(32, at)
                sstore(turned.slot, mul(add(at, 1), iszero(mod(keccak256(0, 64), 32))))
            }}
        }}
        function check() public view {{ assert(hidden(turned) != hidden(5)); }}
    }}

    // Many different calls to one function, and none to the others.
    contract Swarm {{
        uint members;
        mapping(uint => bool) joined;
        function join(uint id) public {{ if (!joined[id]) members++; joined[id] = true; }}
        {each(4, "function dissolve#() public { members = 0; }")}
        function echidna_small() public view returns (bool) {{ return hidden(members) != hidden(50); }}
    }}

    // Each lock is opened on its own, and nothing rewards opening one again beside the other.
    contract Crossover {{
        {each(2, '''
        uint turned#; uint open#;
        function turn#(uint x) public {
            uint rung = turned#;
            turned# = wins(x, rung + 100 * #, 24) ? rung + 1 : 0;
        }
        function pull#() public { if (turned# == 5) open# = 1; }''')}
        function check() public view {{ assert(open0 & open1 == 0); }}
    }}

    // The check reads what three functions write, and any of the many others spoils them.
    contract Planner {{
        uint spoiled;
        {each(60, "function spoil#() public { spoiled = 1; }")}
        {each(3, "uint flag#; function raise#() public { flag# = spoiled ^ 1; }")}
        function check() public view {{ assert(flag0 & flag1 & flag2 == 0); }}
    }}

    // Only one mutator, and the rarest, changes the gas.
    contract Scheduling {{
        uint rung;
        function climb(uint, address) public payable {{
            {ladder(10, "gasleft() < 2000000 ? gasleft() : 0", 300)}
            assert(false);
        }}
    }}

    // Static analysis sees that one function is dangerous, though the danger is out of reach.
    contract Energy {{
        {crowd(30)}
        uint rung;
        address keeper;
        function climb(uint x) public {{
            if (keeper != address(0)) {{
                {each(2, '''
                payable(keeper).transfer(x);
                (bool done#,) = keeper.delegatecall("");
                if (done#) selfdestruct(payable(tx.origin));''')}
            }}
            {ladder(8, "x", 1000)}
            assert(false);
        }}
    }}

    // No straight line leads to the key. The other query is too hard, and must not take all the work.
    contract Solver {{
        function factor(uint64 x, uint64 y) public pure {{
            assert(uint(x) * y != 11400714819323198549 * 14029467366897019727);
        }}
        function open(uint32 x) public pure {{
            unchecked {{ x ^= x >> 15; x += x << 7; x ^= x >> 11; x += x << 3; x ^= x >> 9; }}
            assert(x != 0x9e3779b9);
        }}
    }}

    // The sequences that call out are the ones whose arguments matter.
    contract Phases {{
        {crowd(40)}
        uint rung;
        function climb(uint x, uint y, uint z) public payable {{
            {ladder(2, "x", 16)}
            payable(address(0xdead)).transfer(0);
            assert(!wins(uint(keccak256(abi.encode(x, y, z, msg.value))), 99, 8000));
        }}
    }}
"""
