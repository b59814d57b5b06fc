import json
import re

import pytest

VAULT = """
contract Vault {
    mapping(address => uint) balances;
    address owner;
    modifier onlyOwner() { require(msg.sender == owner); _; }
    function deposit() public payable { balances[msg.sender] += msg.value; }
    function close() public onlyOwner { wipe(); }
    function wipe() internal { selfdestruct(payable(msg.sender)); }
}
contract Switch {
    bool immutable armed;
    constructor() { armed = true; }
    function fire() public { if (armed) selfdestruct(payable(msg.sender)); }
}
contract Stillborn {
    uint immutable size;
    uint count;
    constructor() { size = 1; require(block.chainid == 0, "wrong chain"); }
    function grow() public { count += size; }
}
interface Empty { function f() external; }
"""


def inspect(space, *words):
    run = space.run("inspect", *words)
    assert run.status == 0, run.stderr
    return run.stdout


def functions(space, *words):
    (contract,) = json.loads(inspect(space, *words, "--format=json"))["contracts"]
    return {function["signature"]: function for function in contract["functions"]}


def edges(dot):
    labels = dict(re.findall(r'(\w+) \[label="((?:[^"\\]|\\.)*)"', dot))
    return {(labels[start], labels[end]) for start, end in re.findall(r"(\w+) -> (\w+)", dot)}


def test_table_shows_variables_calls_and_dangers(space):
    name = space.source(VAULT)
    table = inspect(space, name, "--contract=Vault")
    assert re.search(r"writes +balances\n", table)
    assert re.search(r"runs +Vault.onlyOwner, Vault.wipe\n", table)
    line = space.line_of(name, "function wipe")
    assert re.search(rf"selfdestruct +pc \d+, Test.sol:{line}, after reading owner\n", table)


def test_creation_code_is_deployed_first(space):
    found = functions(space, space.bytecode(space.source(VAULT), "Vault"))
    assert found["deposit()"]["writes"] == ["slot 0"]
    assert [(each["kind"], each["guards"]) for each in found["close()"]["dangers"]] == [("selfdestruct", ["slot 1"])]


def test_immutables_have_their_deployed_values(space):
    found = functions(space, space.source(VAULT), "--contract=Switch")
    assert [danger["kind"] for danger in found["fire()"]["dangers"]] == ["selfdestruct"]


def test_failed_deployment_falls_back_to_the_compilers_code(space):
    name = space.source(VAULT)
    run = space.run("inspect", name, "--contract=Stillborn")
    assert run.status == 0 and "wrong chain" in run.stderr
    assert re.search(r"writes +count\n", run.stdout)
    space.run("inspect", space.bytecode(name, "Stillborn")).assert_refused("wrong chain")


def test_call_graph(space):
    assert edges(inspect(space, space.source(VAULT), "--graph=calls", "--function=close")) == {
        ("close()", "Vault.close"),
        ("Vault.close", "Vault.onlyOwner"),
        ("Vault.close", "Vault.wipe"),
    }


def test_flow_graph_of_one_function_is_part_of_the_whole(space):
    words = [space.source(VAULT), "--contract=Vault", "--format=dot"]
    whole, part = inspect(space, *words), inspect(space, *words, "--function=deposit()")
    assert set() < edges(part) < edges(whole)
    assert "selfdestruct" in whole and "selfdestruct" not in part


def test_names_stay_text(space):
    name = 'a"]; \\N &lt;\x1b[2J'
    code = space.bytecode(space.source(VAULT), "Vault")
    (space.folder / code).rename(space.folder / f"{name}.bin")
    words = [f"{name}.bin", "--abi=Vault.abi"]
    assert inspect(space, *words).startswith('a"]; \\N &lt;\\x1b[2J, from bytecode')
    assert json.loads(inspect(space, *words, "--format=json"))["contracts"][0]["contract"] == name
    assert r'label="a\"]; \\N &amp;lt;\\x1b[2J";' in inspect(space, *words, "--format=dot")


@pytest.mark.parametrize(
    "words, cause",
    [
        (["--format=svg"], "svg is not table, json or dot"),
        (["--graph=data"], "data is not flow or calls"),
        (["--graph=calls", "--format=json"], "--graph needs --format dot"),
        (["--function=wipe"], "no public function wipe"),
        (["--contract=Missing"], "Missing"),
        (["--contract=Empty"], "interface"),
    ],
)
def test_bad_requests_are_refused(space, words, cause):
    run = space.run("inspect", space.source(VAULT), *words)
    run.assert_refused(cause)
    assert run.stdout == "" or cause in json.loads(run.stdout)["errors"][0]
