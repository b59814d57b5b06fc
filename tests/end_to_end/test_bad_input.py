"""Each fault is named, and none looks like a pass."""

import pytest

CONTRACTS = """
    abstract contract Partial { function f() public virtual; }
    interface Face { function f() external; }
    contract Stillborn {
        constructor(uint) { revert("never today"); }
        function f() public {}
    }
    contract Empty {}
    contract Closed { function f() public pure { revert("closed for good"); } }
    contract Fine { function f() public {} }
"""


def test_version_and_help(space):
    version = space.run("--version")
    assert (version.status, version.stdout.split()[0]) == (0, "assay")
    for words in ["--help"], ["fuzz", "--help"]:
        run = space.run(*words)
        assert run.status == 0
        assert "--contract" in run.stdout


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "no command"),
        ("fuz", "unknown command fuz"),
        ("fuzz", "TARGET"),
        ("fuzz A.sol B.sol", "B.sol"),
        ("fuzz Missing.sol", "Missing.sol"),
        ("fuzz A.sol --fast", "unknown flag --fast"),
        ("fuzz A.sol --seed", "--seed"),
        ("fuzz A.sol --calls many", "many"),
        ("fuzz A.sol --time -1", "--time"),
        ("fuzz A.sol --jobs 0", "--jobs"),
        ("replay missing.json", "missing.json"),
    ],
)
def test_a_bad_command_line(space, words, cause):
    space.run(*words.split()).assert_refused(cause)


def test_a_release_that_npm_had_to_reissue_compiles(space):
    source = space.source("contract C { function f(uint x) public { assert(x != 1); } }", "0.8.7")
    assert space.fuzz(source).only_finding()["kind"] == "assertion"


def test_a_compiler_error_is_shown_as_given(space, solc):
    source = space.source("contract C { function f() public { missing = 1; } }", solc)
    space.fuzz(source).assert_refused("DeclarationError: Undeclared identifier", "Test.sol:2:", "missing = 1;")


@pytest.mark.parametrize(
    ("contract", "cause"),
    [
        ("Unknown", "Fine"),
        ("Partial", "abstract"),
        ("Face", "interface"),
        ("Stillborn", "never today"),
        ("Empty", "no function to call"),
        ("Closed", "closed for good"),
    ],
)
def test_a_contract_that_cannot_be_tested(space, contract, cause):
    space.fuzz(space.source(CONTRACTS), contract=contract).assert_refused(contract, cause)


def test_one_untested_contract_among_several_is_no_pass(space):
    run = space.fuzz(space.source(CONTRACTS))
    run.assert_refused("never today", "closed for good")
    assert any(row["contract"] == "Fine" and row["calls"] > row["reverts"] for row in run.report["functions"])


def test_a_run_that_only_deploys_is_no_pass(space):
    space.fuzz(space.source(CONTRACTS), contract="Fine", calls=1).assert_refused("nothing of Fine was tested")


def test_creation_code_without_an_abi(space):
    space.fuzz(space.write("Bare.bin", "6000")).assert_refused("--abi")


def test_an_out_that_is_a_file(space):
    space.fuzz(space.source(CONTRACTS), contract="Fine", out=space.write("taken", "mine")).assert_refused("taken")
    assert (space.folder / "taken").read_text() == "mine"


def test_a_report_is_not_a_finding(space):
    space.fuzz(space.source(CONTRACTS), contract="Fine").assert_clean()
    space.replay("out/report.json").assert_refused("not a saved finding")


@pytest.mark.parametrize(
    ("flag", "cause"),
    [
        ("--import=absent", "no such file or folder: absent"),
        ("--profile=\udcff", "not UTF-8"),
        ("--out=\udcff", "UTF-8"),
    ],
)
def test_flag_that_names_nothing_usable_is_refused_before_the_build(space, flag, cause):
    space.write("Test.sol", "this would not compile")
    space.run("fuzz", "Test.sol", flag).assert_refused(cause)
