"""All that a user would expect to be tested is tested, or is named as left out by their choice, or fails the run."""

import json
import shutil

import pytest

needs_forge = pytest.mark.skipif(not shutil.which("forge"), reason="forge is not in PATH; scripts/test installs it")

COUNTER = "contract Counter { uint public n; function set(uint v) external { n = v; } }"
FRAGILE = "contract Fragile { function close() external { selfdestruct(payable(msg.sender)); } }"
CHEATS = """
    interface Vm { function assume(bool) external pure; function skip(bool) external; }
    Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
"""


def left_out(run):
    return {item["what"]: item["why"] for item in run.report["left_out"]}


def subjects(run):
    return {subject["name"]: subject["tool"] for subject in run.report["subjects"]}


@pytest.fixture
def project(space):
    space.source(COUNTER, name="p/src/Counter.sol")
    space.source(FRAGILE, name="p/src/Fragile.sol")
    return space


def counter_suite(check):
    return f"""
        import "../src/Counter.sol";
        contract CounterTest {{ Counter c; function setUp() public {{ c = new Counter(); }} {check} }}"""


def test_a_test_of_single_calls_hides_no_contract(project):
    project.source(counter_suite("function testFuzz_set(uint v) public { c.set(v); }"), name="p/test/Counter.t.sol")
    run = project.fuzz("p")
    assert run.only_high_finding()["function"] == "close"
    assert subjects(run) == {"CounterTest's tests": "Foundry", "CounterTest's set-up": None, "Fragile": None}


def test_a_suite_stands_in_only_for_what_it_deploys(project):
    project.source(counter_suite("function invariant_any() public {}"), name="p/test/Counter.t.sol")
    run = project.fuzz("p")
    assert run.only_high_finding()["function"] == "close"
    assert subjects(run) == {"CounterTest": "Foundry", "Fragile": None}
    for flags in (["--suites-only"], ["--exclude", "Fragile"], ["--exclude", "Other,src/Fragile.sol"]):
        run = project.fuzz(["p", *flags])
        run.assert_clean()
        assert left_out(run) == {"Fragile": flags[0]}


@pytest.mark.parametrize(
    ("name", "heir"),
    [
        ("p/src/mocks/Heir.sol", 'import "../Fragile.sol"; contract Heir is Fragile {}'),
        ("p/src/Heir.sol", 'import "./Fragile.sol"; abstract contract Heir is Fragile {}'),
        ("p/script/Heir.s.sol", 'import "../src/Fragile.sol"; contract Heir is Fragile { bool public IS_SCRIPT; }'),
    ],
)
def test_an_heir_that_is_not_deployed_hides_no_contract(project, name, heir):
    project.source(heir, name=name)
    assert project.fuzz("p").only_high_finding()["contract"] == "Fragile"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('constructor() { require(block.chainid == 7, "elsewhere"); } function f() external {}', "elsewhere"),
        ('uint n; function f() external { require(n > 0, "never"); n++; }', "every call that can change it failed"),
    ],
)
def test_a_contract_that_cannot_be_tested_fails_the_run_beside_others_too(space, body, cause):
    space.source(COUNTER, name="p/Counter.sol")
    space.source(f"contract Stuck {{ {body} }}", name="p/Stuck.sol")
    run = space.fuzz("p")
    run.assert_refused("Stuck was not tested", cause, "--exclude")
    assert 'name="Stuck"' in (run.out / "junit.xml").read_text()
    space.fuzz("p", exclude="Stuck").assert_clean()


def test_a_contract_that_only_another_may_call_is_tested_through_that(space):
    space.source(
        """
        contract Book { address keeper; uint n; function add() external { require(msg.sender != tx.origin); n++; } }
        contract Clerk { Book book; constructor(Book b) { book = b; } function write() external { book.add(); } }
        """,
        name="p/All.sol",
    )
    space.fuzz("p").assert_clean()


def test_a_configuration_for_no_contract_fails_the_run(space):
    space.source(COUNTER, name="p/Counter.sol")
    space.write("p/echidna.yaml", "testMode: property")
    space.fuzz("p").assert_refused("echidna.yaml was not tested")
    space.fuzz("p", exclude="p/echidna.yaml").assert_clean()


def test_properties_of_a_folder_are_checked_beside_the_oracles(project):
    project.source(
        "contract Jar { uint n; function put() external { n++; }\n"
        "function property_few() external view returns (bool) { return n < 2; } }",
        name="p/src/Jar.sol",
    )
    assert {finding["function"] for finding in project.fuzz("p").findings} == {"close", "property_few"}


def test_a_property_is_not_broken_by_invented_ether(space):
    source = space.source("""
        contract Jar {
            uint total;
            function put() external payable { total += msg.value; }
            function peek() external view returns (uint) { return address(this).balance; }
            function property_exact() external view returns (bool) { return address(this).balance == total; }
        }""")
    space.fuzz(source, skip_kinds="frozen-ether").assert_clean()


@pytest.mark.parametrize(
    ("check", "status", "word"),
    [
        ("function testFuzz_a(uint x) public pure { vm.assume(x < 5 && x > 9); }", 2, "testFuzz_a(uint256)"),
        ("function testFuzz_a(uint) public { vm.skip(true); }", 0, "vm.skip()"),
        ("function invariant_a() public { vm.skip(true); }", 0, "vm.skip()"),
        ("function invariant_a(uint) public {}", 2, "must take no arguments"),
        ("function testFail_a(uint) public {}", 2, "testFail"),
        ("function test_a() public {}", 0, "assay test"),
        (
            "/// forge-config: default.enable_tx_gas_limit = true\nfunction invariant_a() public {}",
            2,
            "enable_tx_gas_limit",
        ),
        (
            "function invariant_a() public {}\nfunction targetArtifacts() public pure returns (string[] memory list)"
            '{ list = new string[](1); list[0] = "Countre"; }',
            2,
            "Countre",
        ),
    ],
)
def test_each_check_of_a_suite_is_accounted_for(space, check, status, word):
    source = space.source(
        f"""{CHEATS} {COUNTER}
        contract Suite {{ Counter c = new Counter(); function testFuzz_fine(uint) public {{}}
        {check} }}""",
        name="Suite.t.sol",
    )
    run = space.fuzz(source, calls=4000)
    assert run.status == status, run.stdout + run.stderr
    assert word in (run.stderr if status else run.stdout)


def test_each_test_gets_its_own_runs_however_few(space):
    tests = "\n".join(f"function testFuzz_{n}(uint x) public pure {{ vm.assume(x % 4 == 1); }}" for n in range(12))
    source = space.source(
        f"{CHEATS}\n/// forge-config: default.fuzz.runs = 1\ncontract Suite {{ {tests} }}", name="Suite.t.sol"
    )
    run = space.fuzz(source, calls=None, jobs=2)
    run.assert_clean()
    assert sum(row["calls"] > row["reverts"] for row in run.report["functions"]) == 12


@needs_forge
def test_forges_filters_are_the_users_choice(space):
    space.write("foundry.toml", "[profile.default]\nno_match_contract = 'Fork'\nno_match_test = 'slow'\n")
    space.source(
        """
        contract ForkTest { function testFuzz_a(uint) public pure { revert(); } }
        contract PlainTest {
            function testFuzz_a(uint) public {}
            function testFuzz_slow(uint) public pure { revert(); }
        }
        """,
        name="test/All.t.sol",
    )
    run = space.fuzz(".")
    run.assert_clean()
    assert left_out(run) == {
        "ForkTest": "no_match_contract in foundry.toml",
        "PlainTest.testFuzz_slow(uint256)": "no_match_test in foundry.toml",
    }


HOLDS = "function echidna_holds() external pure returns (bool) { return true; }"
NEVER = "function property_never() external pure returns (bool) { return false; }"
BUMP = "uint n; function bump(uint) external { n++; }"


def medusa(*targets, **testing):
    return {"medusa.json": json.dumps({"fuzzing": {"targetContracts": targets, "testing": testing}})}


def fuzz_with(space, source, files):
    space.source(source, name="p/All.sol")
    for name, text in files.items():
        space.write(f"p/{name}", text)
    return space.fuzz("p")


@pytest.mark.parametrize(
    ("source", "files", "cause"),
    [
        (
            f"contract H {{ {BUMP} {HOLDS} }}",
            {"echidna.yaml": "filterBlacklist: false\nfilterFunctions: ['H.bump(uint)']"},
            "makes no function a target",
        ),
        (
            f"contract H {{ {BUMP} {HOLDS} }}",
            {"echidna.yaml": "filterBlacklist: false\nfilterFunctions: ['H.bump(uint256)', 'H.gone()']"},
            "H.gone() was not tested",
        ),
        (f"contract C {{ {BUMP} }} contract H {{ C c = new C(); {HOLDS} }}", {"echidna.yaml": ""}, "not even C.bump"),
        (
            f"contract H {{ {BUMP} }} contract Shut {{ uint n; function f() external {{ require(n++ > 0); }} }}",
            medusa("H", "Shut"),
            "Shut was not tested",
        ),
        (
            f"contract C {{ {NEVER} }} contract H {{ {BUMP} function f() external {{ if (n > 1e30) new C(); }} }}",
            medusa("H", testAllContracts=True),
            "C.property_never() was not tested",
        ),
    ],
)
def test_a_configuration_that_misses_something_does_not_pass(space, source, files, cause):
    fuzz_with(space, source, files).assert_refused(cause)


@pytest.mark.parametrize(
    ("source", "what"),
    [
        (f"contract H {{ {BUMP} {HOLDS} {NEVER} }}", "H.property_never()"),
        (f"contract H {{ {BUMP} {HOLDS} }} abstract contract Unused {{ {NEVER} }}", "Unused.property_never()"),
        (f"{FRAGILE} contract H {{ Fragile f = new Fragile(); {BUMP} {HOLDS} }}", "Fragile"),
    ],
)
def test_what_a_suite_leaves_aside_is_named(space, source, what):
    run = fuzz_with(space, source, {"echidna.yaml": ""})
    run.assert_clean()
    assert list(left_out(run)) == [what]


@pytest.mark.parametrize(
    ("source", "files"),
    [
        (f"contract H {{ {BUMP} {NEVER} }}", {"config.yaml": "prefix: property_"}),
        (f"contract H {{ {BUMP} {NEVER} }}", {"configs/echidna.yaml": "prefix: property_"}),
        (
            "contract H { uint n; function f(uint x) external { n = 1 / x; } }",
            medusa("H", ASSERTIONTESTING={"panicCodeConfig": {"FailOnDivideByZero": True}}),
        ),
        (
            "contract H { function f() external view { assert(msg.sender != address(7)); } }",
            {
                "echidna.yaml": "testMode: assertion",
                "medusa.json": '{"fuzzing": {"targetContracts": ["H"], "senderAddresses": ["0x7"]}}',
            },
        ),
    ],
)
def test_a_configuration_counts_however_it_is_placed_or_spelled(space, source, files):
    run = fuzz_with(space, source, files)
    assert run.only_finding()["contract"] == "H"
    assert all(subjects(run).values())


def test_ordinary_names_make_no_test_or_property(space):
    ordinary = "address public property_owner; function setUp() external {} function testnetMode() external {}"
    run = fuzz_with(space, FRAGILE.replace("{", "{" + ordinary, 1), {})
    assert run.only_high_finding()["function"] == "close"
    assert run.report["errors"] == []


def test_written_tests_in_the_folder_are_not_its_sources(project):
    assert project.fuzz("p", out="p/results").status == 1
    project.edit("p/src/Fragile.sol", "contract Fragile", "contract Renamed")
    assert project.fuzz("p", out="p/results").only_high_finding()["contract"] == "Renamed"
