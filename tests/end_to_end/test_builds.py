"""What is tested is today's code, all of the user's own, built with the project's settings."""

import json
import os
import shutil
import subprocess
import time

import pytest

needs_forge = pytest.mark.skipif(not shutil.which("forge"), reason="forge is not in PATH; scripts/test installs it")

PRAGMA = "pragma solidity ^0.8.0;\n"
GUARD = "require(msg.sender == owner);"
OPEN = " " * len(GUARD)


def base(check):
    return PRAGMA + f"abstract contract Base {{ address owner = msg.sender; modifier only() {{ {check} _; }} }}"


def vault(imported, name="Vault"):
    body = "uint n; function set(uint v) external { n = v; }"
    body += " function end() external only { selfdestruct(payable(owner)); }"
    return PRAGMA + f'import "{imported}"; contract {name} is Base {{ {body} }}'


SOUND = PRAGMA + "contract Sound { uint n; function set(uint v) external { n = v; } }"
STRICT = "[profile.default]\n[invariant]\nfail_on_revert = true\n"
REVERTS = (
    PRAGMA
    + """contract Box { uint public n; function bump() external { require(++n < 3); } }
    contract Suite { Box b; function setUp() public { b = new Box(); } function invariant_ok() public view {} }"""
)


@pytest.fixture
def project(space):
    space.write("foundry.toml", "[profile.default]\n")
    return space


def status(space, target=".", **flags):
    time.sleep(0.02)  # a build is remembered only if its files are older than it, by the clock that dates them
    shutil.rmtree(space.folder / "runs", ignore_errors=True)
    run = space.fuzz(target, calls=2000, out="runs", **flags)
    assert run.status != 2, run.stderr
    return run.status


def link(space, name, to):
    path = space.folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.symlink_to(space.folder / to)


def remap_in_text(space, version):
    space.write("remappings.txt", f"x/=vendor/{version}/")


def remap_in_dotenv(space, version):
    space.write(".env", f"FOUNDRY_REMAPPINGS=x/=vendor/{version}/")


def remap_in_a_base_file(space, version):
    space.write("foundry.toml", '[profile.default]\nextends = "base.toml"\n')
    space.write("base.toml", f'[profile.default]\nremappings = ["x/=vendor/{version}/"]\n')


def retarget_a_link(space, version):
    space.write("remappings.txt", "x/=lib/x/")
    link(space, "lib/x", f"vendor/{version}")


def restore_with_the_same_size_and_date(space, version):
    if not (space.folder / "remappings.txt").exists():
        space.write("remappings.txt", "x/=lib/x/")
    os.utime(space.folder / space.write("lib/x/B.sol", (space.folder / f"vendor/{version}/B.sol").read_text()), (1, 1))


@needs_forge
@pytest.mark.parametrize(
    "choose",
    [remap_in_text, remap_in_dotenv, remap_in_a_base_file, retarget_a_link, restore_with_the_same_size_and_date],
)
def test_a_library_that_is_changed_and_changed_back(project, choose):
    project.write("vendor/open/B.sol", base(OPEN))
    project.write("vendor/guarded/B.sol", base(GUARD))
    project.write("src/Vault.sol", vault("x/B.sol"))
    for version, expected in [("open", 1), ("guarded", 0), ("open", 1)]:
        choose(project, version)
        assert status(project) == expected, version


@needs_forge
def test_a_file_that_is_no_longer_part_of_the_build_is_not_tested(project):
    project.write("extra/B.sol", base(OPEN))
    project.write("extra/Vault.sol", vault("./B.sol"))
    project.write("src/Sound.sol", SOUND + ' import "../extra/Vault.sol";')
    assert status(project) == 1
    project.write("src/Sound.sol", SOUND)
    assert status(project) == 0
    project.write("src/.new/deep/Other.sol", vault("extra/B.sol", "Other"))
    assert status(project) == 1


@needs_forge
def test_a_build_that_was_killed_is_not_trusted(project, monkeypatch):
    """This forge is killed between writing its artifacts and its index."""
    script = f"""#!/bin/sh
        cd {project.folder}
        [ "$1" = build ] && [ -e killed ] || exec {shutil.which("forge")} "$@"
        cp "$FOUNDRY_CACHE_PATH/solidity-files-cache.json" index; cp -r "$FOUNDRY_OUT/build-info" infos
        {shutil.which("forge")} "$@"
        cp index "$FOUNDRY_CACHE_PATH/solidity-files-cache.json"; cp infos/* "$FOUNDRY_OUT/build-info"
        kill -9 $$"""
    (project.folder / project.write("bin/forge", script)).chmod(0o755)
    monkeypatch.setenv("PATH", f"{project.folder}/bin:{os.environ['PATH']}")
    project.write("src/Vault.sol", vault("./B.sol"))
    project.write("src/B.sol", base(OPEN))
    assert status(project) == 1
    project.write("src/B.sol", base(GUARD))
    project.write("killed", "")
    project.fuzz(".").assert_refused("status 137")
    (project.folder / "killed").unlink()
    project.write("src/B.sol", base(OPEN))
    assert status(project) == 1


@pytest.mark.parametrize("tool", [pytest.param("forge", marks=needs_forge), "none"])
@pytest.mark.parametrize(("name", "to"), [("linked", "lib/mine"), ("Vault.sol", "lib/mine/Vault.sol")])
def test_a_source_behind_a_link_is_the_users_own(space, tool, name, to):
    root = "node_modules/test/lib/p"
    if tool == "forge":
        space.write(f"{root}/foundry.toml", "[profile.default]\n")
    space.write(f"{root}/src/Sound.sol", SOUND)
    space.write(f"{root}/lib/mine/Vault.sol", base(OPEN) + vault("").split(";", 2)[2])
    link(space, f"{root}/src/{name}", f"{root}/{to}")
    link(space, "way", f"{root}/src")
    assert status(space, "way/..") == 1


@needs_forge
@pytest.mark.parametrize("src", ["lib/core/src", "../q", "."])
def test_sources_are_the_users_own_wherever_src_is(space, src):
    space.write("p/foundry.toml", f'[profile.default]\nsrc = "{src}"\n')
    space.write(f"p/{src}/Vault.sol", vault("./B.sol"))
    space.write(f"p/{src}/B.sol", base(OPEN))
    assert status(space, "p") == 1


@needs_forge
def test_variables_do_not_move_the_build_into_the_project(project):
    project.write(".env", "FOUNDRY_OUT=mine\nFOUNDRY_CACHE_PATH=mine")
    project.write("src/Sound.sol", SOUND)
    assert status(project) == 0
    assert not (project.folder / "mine").exists()


@pytest.mark.parametrize(
    ("target", "folder"), [("lib/mine", "lib/mine/z"), ("src", "src/lib/z"), ("../plain", "../plain/lib")]
)
def test_a_folders_name_does_not_hide_its_contracts(space, target, folder):
    space.write("p/foundry.toml", "[profile.default]\n")
    space.write(f"p/{target}/A.sol", SOUND)
    space.write(f"p/{folder}/Vault.sol", vault("./B.sol"))
    space.write(f"p/{folder}/B.sol", base(OPEN))
    assert status(space, f"p/{target}") == 1


@needs_forge
@pytest.mark.parametrize("way", ["outside", "skipped", "beside a broken file", "not named as a test", "linked"])
def test_a_suites_file_keeps_the_projects_settings(space, way):
    name = {"outside": "fuzz/S.t.sol", "not named as a test": "test/S.sol"}.get(way, "test/S.t.sol")
    space.write("p/foundry.toml", STRICT.replace("\n", '\nskip = ["test/**"]\n', way == "skipped"))
    space.write("p/src/Sound.sol", "broken" if way == "beside a broken file" else SOUND)
    if way == "linked":
        link(space, "p/test", os.path.dirname(space.write("elsewhere/S.t.sol", REVERTS)))
    else:
        space.write(f"p/{name}", REVERTS)
    assert status(space, f"p/{name}") == 1


@needs_forge
def test_a_suites_file_that_its_project_cannot_build_is_refused(space):
    space.write("foundry.toml", "[profile.default\n")
    space.fuzz(space.write("test/S.t.sol", REVERTS)).assert_refused("forge cannot read the configuration")


def test_an_artifact_whose_source_has_changed_is_refused(space):
    artifact = space.compile(space.source(SOUND.removeprefix(PRAGMA)))
    assert status(space, artifact) == 0
    space.edit("Test.sol", "n = v;", "n = v; assert(v != 1);")
    space.fuzz(artifact).assert_refused("Test.sol has changed since")
    (space.folder / "Test.sol").unlink()
    assert status(space, artifact) == 0


DOTENV = [
    "A=1\nB=$A\nC=${A}2\nD=$A_B\nE='$A'\nF=\"${A} x\"\nG=$UNSET.\nH=$A$A",
    "A=first\nA=second\nB=$A\nREAL=file\nC=$REAL\n",
    "export A=1\nexport=2\n  B = 3 # note\nC=#none\nD=a#b\nE=\nF.G=4\n",
    'A="one\ntwo"\nB="a\\nb\\"c\\$"\nC=a\\ b\nD=a"b c"\'d\'\nE=\'x\\y\'\n',
    "\ufeffA=1\r\nB='2'\r\n# it's a comment\r\nC=3\u00a0\r\n",
    "A=1\nB=two words\nC=3\n",
    'A=1\nB="$A"\nC=3\n',
    "A=1\nB\nC=3\n",
    "A=1\nB=a\\tb\nC=3\n",
    "A=1  # it's\nB=2\nC=3 # it's\nD=4\n",
    "A=1\nB=${A\nC=3\n",
    "A=1\nB=2 ",
]
SHOWS_VARIABLES = (
    PRAGMA
    + """interface Vm { function envOr(string calldata, string calldata) external view returns (string memory); }
    contract Shows { function test_shows(bool) public view {
        string[11] memory names = ["A", "B", "C", "D", "E", "F", "G", "H", "F.G", "export", "REAL"];
        bytes memory all;
        for (uint i; i < names.length; i++)
            all = abi.encodePacked(all, "|", Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D).envOr(names[i], "-"));
        for (uint i; i < all.length; i++)
            if (all[i] < " " || all[i] > "~" || all[i] == '"' || all[i] == "\\\\") all[i] = "?";
        revert(string(all));
    } }"""
)


@needs_forge
def test_dotenv_is_read_as_forge_reads_it(project, monkeypatch):
    for name in "ABCDEFGH":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("REAL", "real")
    project.write("test/Shows.t.sol", SHOWS_VARIABLES)
    project.write("test/.env", "A=near\nH=near")
    for text, folder in [(text, ".") for text in DOTENV] + [("A=1", "test")]:
        (project.folder / ".env").write_bytes(text.encode())
        inside = type(project)(project.folder / folder)
        done = subprocess.run(["forge", "test", "--json"], cwd=inside.folder, capture_output=True, text=True)
        (suite,) = json.loads(done.stdout).values()
        (result,) = suite["test_results"].values()
        assert f'"{result["reason"]}"' in inside.fuzz(project.folder, calls=20).only_finding()["message"], text


@needs_forge
@pytest.mark.parametrize("setting", ["FOUNDRY_PROFILE=strict", "FOUNDRY_INVARIANT_FAIL_ON_REVERT=true"])
def test_dotenv_configures_forge_unless_the_environment_does(space, monkeypatch, setting):
    space.write("foundry.toml", "[profile.default]\n[profile.strict.invariant]\nfail_on_revert = true\n")
    space.write("test/S.t.sol", REVERTS)
    space.write(".env", setting)
    assert status(space) == 1
    monkeypatch.setenv(*setting.replace("strict", "default").replace("true", "false").split("="))
    assert status(space) == 0
