"""A request for a part of a Foundry project builds all that the part can need, and a build is read only once."""

import json
import shutil
import time

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("forge"), reason="forge is not in PATH; scripts/test installs it")

PRAGMA = "pragma solidity ^0.8.0;\n"
BOX = "contract Box { uint public n; function bump() external { n++; } }"
VM = """interface Vm { function getCode(string calldata) external returns (bytes memory); }
    Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
    interface IBox { function n() external view returns (uint); }"""
DIRECT = """import "../src/Box.sol";
    contract Suite { Box b; function setUp() public { b = new Box(); }
    function invariant_small() public view { require(b.n() < 3); } }"""


def by_name(argument):
    return f"""{VM} contract Suite {{ IBox b;
    function setUp() public {{ bytes memory code = vm.getCode({argument});
        assembly {{ sstore(b.slot, create(0, add(code, 32), mload(code))) }} }}
    function invariant_small() public view {{ require(b.n() < 3); }} }}"""


@pytest.fixture
def project(space, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(space.folder / ".cache"))
    space.write("foundry.toml", "[profile.default]\n")
    space.write("src/Box.sol", PRAGMA + BOX)
    space.write("src/Other.sol", PRAGMA + "contract Other { uint m; function f() external { m++; } }")
    return space


def fuzz(space, target=".", **flags):
    time.sleep(0.02)  # a build is remembered only if its files are older than it, by the clock that dates them
    return space.fuzz(target, calls=2000, **flags)


def calls_of(run):
    return json.loads(run.saved(run.only_finding()).read_text())["calls"]


def built(space):
    return {path.stem for path in space.folder.glob(".cache/assay/foundry/*/out/*.sol/*.json")}


@pytest.mark.parametrize("request_", [{"contract": "Suite"}, {"target": "test/S.t.sol"}], ids=["contract", "file"])
def test_only_the_imports_are_built(project, request_):
    project.write("test/S.t.sol", PRAGMA + DIRECT)
    project.write("src/Broken.sol", PRAGMA + "contract Broken { uint x = y; }")
    run = fuzz(project, **request_)
    assert built(project) == {"Suite", "Box"}
    again = project.replay(run.saved(run.only_finding()))
    assert again.status == 1
    assert "Compiling" not in again.stderr


def test_a_part_and_the_whole_serve_each_other(project):
    project.write("test/S.t.sol", PRAGMA + DIRECT)
    assert fuzz(project, contract="Suite").status == 1
    assert "Compiling 1 files" in fuzz(project).stderr
    assert "forge:" not in fuzz(project, contract="Other").stderr
    project.edit("src/Box.sol", "n++", "n = 1")
    assert fuzz(project, contract="Other").status == 0
    assert fuzz(project, contract="Suite").status == 0


@pytest.mark.parametrize(
    ("argument", "others"),
    [('"Box.sol:Box"', set()), ('string.concat("B", "ox")', {"Other", "Limits"})],
    ids=["plain", "made"],
)
def test_a_contract_that_is_asked_for_by_name_is_built(project, argument, others):
    project.write("test/S.t.sol", PRAGMA + by_name(argument))
    project.write("test/Box.Limits.t.sol", PRAGMA + "contract Limits {}")
    assert "invariant_small" in fuzz(project, contract="Suite").only_finding()["message"]
    assert built(project) == {"Suite", "Vm", "IBox", "Box"} | others


def test_a_path_among_the_artifacts_builds_everything(project):
    project.write("foundry.toml", '[profile.default]\nout = "built"\n')
    project.write("test/S.t.sol", PRAGMA + DIRECT + 'string constant FOLDER = "./built";')
    assert fuzz(project, contract="Suite").status == 1
    assert "Other" in built(project)


def test_a_contract_that_a_configuration_deploys_is_built(project):
    project.write(
        "test/H.sol",
        PRAGMA + VM + "contract H { function echidna_small() public view returns (bool) {"
        ' return IBox(address(0x1234)).n() < 3; } string constant LABEL = "Other"; }',
    )
    remaps = 'cryticArgs: ["--solc-remaps", "Other/=lib/Other/"]\n'
    project.write("e.yaml", remaps + 'allContracts: true\ndeployContracts: [["0x1234", "Box"]]\n')
    assert "echidna_small" in fuzz(project, contract="H", config="e.yaml").only_finding()["message"]
    assert "Other" not in built(project)


def test_an_audit_gets_its_constructors_partners(project):
    project.write(
        "src/User.sol",
        PRAGMA + "interface IBox { function bump() external; }"
        " contract User { IBox b; constructor(IBox box) { b = box; }"
        " function f() external { b.bump(); assert(false); } }",
    )
    assert "Box" in [call.get("contract") for call in calls_of(fuzz(project, contract="User"))]


def test_a_namesake_outside_the_part_keeps_a_findings_names(project):
    project.write("test/S.t.sol", PRAGMA + DIRECT)
    project.write("src/old/Box.sol", PRAGMA + BOX)
    part, whole = fuzz(project, contract="Suite", out="part"), fuzz(project, out="whole")
    assert calls_of(part)[-1]["contract"] == calls_of(whole)[-1]["contract"] == "src/Box.sol:Box"


def test_a_second_run_reads_no_artifact_and_finds_the_same(project):
    project.write(
        "src/Box.sol",
        PRAGMA + "library Maths { function next(uint x) public pure returns (uint) { return x + 1; } }\n"
        "contract Box { enum Way { Up, Down } uint public n;\n"
        "function bump(Way[2] calldata ways) external { if (ways[1] == Way.Down) n = Maths.next(n);\n"
        "assert(n < 3); } }",
    )
    first = fuzz(project, out="first")
    for out in project.folder.glob(".cache/assay/foundry/*/out"):
        shutil.rmtree(out)
    second = fuzz(project, out="second")
    assert first.only_finding()["line"] == second.only_finding()["line"] == 5
    assert calls_of(first) == calls_of(second)
    for digest in project.folder.glob(".cache/assay/foundry/*/digests/*"):
        digest.write_bytes(digest.read_bytes()[:-9])
    fuzz(project).assert_refused("build-info")
