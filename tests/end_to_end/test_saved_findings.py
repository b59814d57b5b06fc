"""A saved finding goes on guarding its own code as the project around it changes, and is gone only if it really is."""

import json

import pytest

NOTE = "contract Note { uint public n; function set(uint v) external { n = v; } }"
LOCK = """
    contract Lock {
        uint stage;
        function turn(uint key) external { if (key == 7 + stage) stage++; }
        function close() external { require(stage == 2); selfdestruct(payable(msg.sender)); }
    }"""


def saved_in(space, target, **flags):
    run = space.fuzz(target, **flags)
    return run.saved(run.only_high_finding())


def assert_guards(space, target, path):
    """With no corpus and one call, only the replay can show it."""
    for corpus in (space.folder / "out/corpus").iterdir():
        corpus.unlink()
    run = space.fuzz(target, calls=1)
    assert run.saved(run.only_high_finding()) == path
    assert run.report["saved"] == {"showing": len(run.findings), "gone": 0}
    assert space.replay(path).status == 1


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("p/Note.sol", NOTE),
        ("p/a/Lock.sol", "contract Lock { function turn(uint) external {} function close() external {} }"),
        (
            "p/test/Lock.t.sol",
            'import "../m/Lock.sol"; contract T { Lock lock = new Lock(); function invariant_a() public {} }',
        ),
    ],
)
@pytest.mark.parametrize("has_neighbour", [False, True])
def test_it_guards_after_the_folder_gains_a_file(space, name, source, has_neighbour):
    space.source(LOCK, name="p/m/Lock.sol")
    if has_neighbour:
        space.source(NOTE.replace("Note", "Pad"), name="p/Pad.sol")
    path = saved_in(space, "p")
    space.source(source, name=name)
    assert_guards(space, "p", path)


def test_it_guards_after_the_folder_loses_its_other_contract(space):
    space.source(LOCK, name="p/Lock.sol")
    space.source(NOTE, name="p/Note.sol")
    path = saved_in(space, "p")
    (space.folder / "p/Note.sol").unlink()
    assert_guards(space, "p", path)


def test_it_guards_a_file_when_the_whole_folder_is_fuzzed(space):
    path = saved_in(space, space.source(LOCK, name="p/Lock.sol"))
    space.source(NOTE, name="p/Note.sol")
    assert_guards(space, "p", path)


def test_it_says_nothing_of_a_namesake_in_another_file(space):
    path = saved_in(space, space.source(LOCK, name="a/Lock.sol"))
    before = path.read_text()
    run = space.fuzz(space.source(LOCK.replace("stage == 2", "stage == 2 && false"), name="b/Lock.sol"))
    run.assert_clean()
    assert run.report["saved"] == {"showing": 0, "gone": 0}
    assert path.read_text() == before


SUITE = """
    contract Coin {}
    contract Vault {
        Coin coin;
        bool public broken;
        constructor(Coin c) { coin = c; }
        function sweep(address token) external { broken = broken || token == address(coin); }
    }
    contract Suite {
        Vault vault;
        function setUp() public { vault = new Vault(new Coin()); }
        function invariant_whole() public view { require(!vault.broken()); }
    }"""


def test_it_follows_contracts_that_a_set_up_has_moved(space):
    source = space.source(SUITE, name="Suite.t.sol")
    path = saved_in(space, source)
    space.edit(source, "function setUp() public {", "function setUp() public { new Suite2();")
    space.edit(source, "contract Coin {}", "contract Coin {} contract Suite2 { uint n = 1; }")
    assert_guards(space, source, path)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("invariant_whole", "invariant_renamed", "no longer exists"),
        (
            "require(!vault.broken());",
            "if (vault.broken()) address(bytes20(keccak256('hevm cheat code') << 96)).staticcall('abcd');",
            "lacks the cheatcode",
        ),
    ],
)
def test_it_is_not_gone_if_it_could_not_be_run(space, old, new, cause):
    source = space.source(SUITE, name="Suite.t.sol")
    path = saved_in(space, source)
    space.edit(source, old, new)
    space.replay(path).assert_refused("cannot be run", cause)
    assert space.fuzz(source, calls=1).report["saved"] == {"showing": 0, "gone": 0}


def test_it_replays_at_the_depth_that_it_was_found_at(space):
    source = space.source(
        """
        contract Counter { uint public n; function bump() external { n++; } }
        /// forge-config: default.invariant.depth = 2
        contract Suite { Counter c = new Counter(); function invariant_few() public view { require(c.n() < 4); } }""",
        name="Suite.t.sol",
    )
    assert space.replay(saved_in(space, source, depth=9)).status == 1
    space.fuzz(source).assert_clean()


def test_a_finding_in_the_middle_of_the_deployments_replays(space):
    space.source(
        """
        contract Alpha { uint n; function f() external { n = 1; } }
        contract Beta { constructor(Alpha a) { address(a).call("?"); } function h() external {} }
        contract Omega { uint n; constructor(Beta) {} function g() external { n = 1; } }""",
        name="p/All.sol",
    )
    run = space.fuzz("p")
    finding = run.only_finding()
    assert finding["function"] == "constructor"
    assert space.replay(run.saved(finding)).status == 1


def configure_medusa(space, *targets, **panics):
    testing = {"assertionTesting": {"panicCodeConfig": panics}}
    space.write("p/medusa.json", json.dumps({"fuzzing": {"targetContracts": targets, "testing": testing}}))


def test_it_guards_after_medusa_gains_a_target_and_is_not_gone_if_its_panic_no_longer_counts(space):
    space.source(NOTE + "contract H { uint n; function f(uint x) external { n = 9 / x; } }", name="p/All.sol")
    configure_medusa(space, "H", failOnDivideByZero=True)
    path = saved_in(space, "p", exclude="Note")
    configure_medusa(space, "Note", "H", failOnDivideByZero=True)
    assert_guards(space, "p", path)
    configure_medusa(space, "Note", "H")
    space.replay(path).assert_refused("no longer count Panic(0x12)")
    assert space.fuzz("p").report["saved"] == {"showing": 0, "gone": 0}


def test_it_is_not_gone_if_it_may_now_call_a_twin(space):
    source = space.source(
        NOTE
        + "contract H { Note a = new Note(); function echidna_small() public returns (bool) { return a.n() < 9; } }"
    )
    space.write("echidna.yaml", "allContracts: true")
    path = saved_in(space, source)
    space.edit(source, "Note a =", "Note first = new Note(); Note a =")
    space.replay(path).assert_refused("another Note")


def test_it_guards_after_a_constructor_gains_a_parameter(space):
    source = space.source(LOCK)
    path = saved_in(space, source)
    space.edit(source, "uint stage;", "uint stage; uint cap; constructor(uint c) { cap = c; }")
    assert space.replay(path).status == 1


def test_a_damaged_count_of_deployments_does_not_hang_a_replay(space):
    space.source(LOCK, name="p/Lock.sol")
    space.source(NOTE, name="p/Note.sol")
    path = space.folder / saved_in(space, "p")
    saved = json.loads(path.read_text())
    assert saved["scope"] == "project"
    path.write_text(json.dumps(saved | {"deployments": -1}))
    space.replay(path).assert_refused("is not a saved finding")
