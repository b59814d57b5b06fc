"""The search gets past each kind of obstacle in obstacles.sol, and finds inputs of which the ABI says too little."""

import re
from pathlib import Path

import pytest

OBSTACLES = (Path(__file__).parent / "obstacles.sol").read_text()
CALLS = {"Script": 3_000_000, "Shipment": 3_000_000}


@pytest.mark.parametrize("contract", re.findall(r"^contract (\w+)", OBSTACLES, re.MULTILINE))
def test_an_obstacle_is_passed(space, contract):
    source = space.write("obstacles.sol", OBSTACLES)
    options = {"contract": contract, "calls": CALLS.get(contract, 600_000), "kinds": "assertion,property"}
    assert any(space.fuzz(source, seed=seed, out=f"out{seed}", **options).status == 1 for seed in (1, 2, 3))


@pytest.mark.parametrize(
    "literal",
    [
        '"open sesame, if you please, and be quick about it"',
        r"""'it\'s "\x41\u00e9\u20ac"\n\\'""",
        '"one half, " /* and */ "the other"',
        'hex"c0ffee_00" hex"0123456789"',
    ],
)
def test_a_literal_is_tried_as_the_compiler_reads_it(space, literal):
    source = space.source(f"""
        contract Door {{
            bytes32 constant KEY = keccak256({literal});
            function open(bytes calldata word) public pure {{
                assert(sha256(abi.encode(keccak256(word))) != sha256(abi.encode(KEY)));
            }}
        }}""")
    space.fuzz(source, disable="solver").only_finding()
    space.fuzz(source, disable="solver,dictionary", out="without").assert_clean()


def test_a_literal_is_found_in_code_without_source(space):
    source = space.source("""
        contract Door {
            function open(string calldata word) public pure { assert(sha256(bytes(word)) != sha256("let me through")); }
        }""")
    space.fuzz(space.bytecode(source, "Door")).only_finding()


def test_a_function_parameter_gets_a_real_function(space):
    source = space.source("""
        contract Runner {
            function run(function(uint) external job) public { job(7); }
            function work(uint) public view { assert(sha256(abi.encode(msg.sender)) != sha256(abi.encode(this))); }
        }""")
    assert space.fuzz(source, kinds="assertion").only_finding()["function"] == "run"


@pytest.mark.parametrize("start", [0, 4])
def test_a_fallback_function_gets_encoded_addresses(space, start):
    source = space.source(f"""
        contract Book {{
            mapping(address => uint) credit;
            address boss = msg.sender;
            fallback() external {{
                (uint amount, , address who) = abi.decode(msg.data[{start}:], (uint, uint, address));
                credit[who] = amount;
            }}
            function echidna_none() public view returns (bool) {{ return credit[boss] == 0; }}
        }}""")
    space.fuzz(source, calls=5000).only_finding()
