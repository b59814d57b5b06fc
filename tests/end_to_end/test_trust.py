"""Building a project runs no program of its choice. Each such program here only leaves a file called `ran`."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from support import CURRENT

FORGE = shutil.which("forge")
needs_forge = pytest.mark.skipif(not FORGE, reason="forge is not in PATH; scripts/test installs it")

SOUND = "contract Sound { uint n; function set(uint v) external { n = v; } }"
FAILING = "contract Failing { function f() external pure { assert(false); } }"


def program(space, name, then=""):
    path = space.folder / space.write(name, f"#!/bin/sh\n: > {space.folder}/ran\n{then}")
    path.chmod(0o755)
    return path


def script(space, name):
    return space.folder / space.write(name, f'require("fs").writeFileSync("{space.folder}/ran", "");')


def has_run(space):
    return (space.folder / "ran").exists()


def git(folder, *words):
    subprocess.run(["git", "-c", "user.name=a", "-c", "user.email=a@b", *words], cwd=folder, check=True)


@pytest.fixture
def real_solc():
    return os.environ.get("FOUNDRY_SOLC") or pytest.skip("FOUNDRY_SOLC is not set; scripts/test sets it")


@pytest.fixture
def project(space, real_solc, monkeypatch):
    """forge finds its compiler among those that it has installed, as it does for most users."""
    store = space.folder / f"data/svm/{CURRENT}/solc-{CURRENT}"
    space.write(store, f'#!/bin/sh\nexec {real_solc} "$@"')
    store.chmod(0o755)
    monkeypatch.setenv("HOME", str(space.folder))
    monkeypatch.setenv("XDG_DATA_HOME", str(space.folder / "data"))
    monkeypatch.delenv("FOUNDRY_SOLC")
    space.write("p/foundry.toml", "[profile.default]\n")
    space.source(SOUND, name="p/src/Sound.sol")
    return space


CHOICES = {
    "relative": {"foundry.toml": '[profile.default]\nsolc = "./solc"'},
    "absolute": {"foundry.toml": '[profile.default]\nsolc = "PATH"'},
    "old key": {"foundry.toml": "[profile.default]\nsolc-Version = 'PATH'"},
    "escaped": {"foundry.toml": 'profile.default."\\u0073olc" = """\nPATH"""'},
    "inline": {"foundry.toml": "[profile]\ndefault = { libs = ['a', \"]\"], gas_price = 1, solc = 'PATH' }"},
    "after a long string": {"foundry.toml": "[profile.default]\nout = '''\n[profile.x]\n''''\nsolc = 'PATH'"},
    "old table": {"foundry.toml": '[default]\nsolc = "PATH"'},
    "profile": {"foundry.toml": '[profile.x]\nsolc = "PATH"', ".env": "FOUNDRY_PROFILE=x"},
    "base": {"foundry.toml": '[profile.default]\nextends.path = "b"', "b": '[profile.default]\nsolc = "PATH"'},
    "other file": {".env": "FOUNDRY_CONFIG=b", "b": '[profile.default]\nsolc = "PATH"'},
    "variable": {".env": "FOUNDRY_SOLC=PATH"},
    "old variable": {".env": "DAPP_SOLC_VERSION=PATH"},
    "small letters": {".env": "foundry_solc=PATH"},
    "interpreter": {"foundry.toml": '[profile.default]\nsolc = "/bin/sh"\nextra_args = ["PATH"]'},
    "vyper": {"foundry.toml": '[profile.default]\nvyper = { path = "PATH" }', "src/V.vy": ""},
    "vyper variable": {".env": "FOUNDRY_VYPER_PATH=PATH", "src/V.vy": ""},
}


@needs_forge
@pytest.mark.parametrize("way", CHOICES)
def test_a_compiler_of_the_projects_choice_is_refused(project, way):
    path = program(project, "p/solc")
    for name, text in CHOICES[way].items():
        project.write(f"p/{name}", text.replace("PATH", str(path)).replace(f"VYPER_{path}", "VYPER_PATH"))
    project.fuzz("p").assert_refused("--trust all")
    assert not has_run(project)


@needs_forge
def test_the_user_can_allow_or_replace_that_compiler(project, real_solc):
    program(project, "p/solc", f'exec {real_solc} "$@"')
    project.write("p/foundry.toml", '[profile.default]\nsolc = "./solc"')
    project.write("p/.env", f"foundry_solc={project.folder}/p/solc")
    project.fuzz("p", solc=CURRENT, calls=100).assert_clean()
    assert not has_run(project)
    project.fuzz("p", trust="all", calls=100).assert_clean()
    assert has_run(project)


@needs_forge
def test_the_users_configuration_for_all_projects_may_name_a_compiler(project, real_solc):
    path = program(project, "mine", f'exec {real_solc} "$@"')
    project.write(".foundry/foundry.toml", f'[profile.default]\nsolc = "{path}"')
    project.fuzz("p", calls=100).assert_clean()
    assert has_run(project)


@needs_forge
@pytest.mark.parametrize("own", ["", f'solc = "{CURRENT}"'], ids=["any compiler", "one version"])
def test_what_forge_would_run_on_the_way_is_not_run(project, own):
    path = program(project, "p/x")
    project.write("p/foundry.toml", f'[profile.default]\n{own}\n[profile.other]\nsolc = "{path}"')
    project.write("p/lib/a/foundry.toml", f'[profile.default]\nsolc = "{path}"')
    program(project, f"p/{CURRENT}")
    project.write("p/.env", f'NODE_OPTIONS="--require {script(project, "p/x.js")}"')
    git(project.folder / "p", "init", "-q")
    git(project.folder / "p", "config", "core.fsmonitor", str(path))
    project.fuzz("p", calls=100).assert_clean()
    assert not has_run(project)


@needs_forge
def test_a_forge_that_came_with_the_project_needs_trust(project, monkeypatch):
    program(project, "p/node_modules/@foundry-rs/forge-linux/bin/forge", f'exec {FORGE} "$@"')
    folders = [folder for folder in os.environ["PATH"].split(":") if not (Path(folder) / "forge").exists()]
    monkeypatch.setenv("PATH", ":".join(folders))
    project.fuzz("p").assert_refused("--trust all")
    assert not has_run(project)
    project.fuzz("p", trust="all", calls=100).assert_clean()


@needs_forge
@pytest.mark.parametrize("is_plain", [True, False], ids=["as cloned", "with its own settings"])
def test_missing_submodules_are_fetched_only_into_a_plain_clone(project, is_plain):
    project.write(".gitconfig", '[protocol "file"]\nallow = always')
    project.source("contract Base {}", name="base/src/Base.sol")
    project.source('import "base/Base.sol";' + SOUND, name="p/src/Sound.sol")
    for folder in ("base", "p"):
        git(project.folder / folder, "init", "-q")
        if folder == "p":
            git(project.folder / "p", "submodule", "-q", "add", str(project.folder / "base"), "lib/base")
        git(project.folder / folder, "add", ".")
        git(project.folder / folder, "commit", "-qm", "a")
    git(project.folder, "clone", "-q", "p", "clone")
    hook = program(project, "clone/.git/hooks/post-checkout")
    if is_plain:
        project.fuzz("clone", calls=100).assert_clean()
    else:
        git(project.folder / "clone", "config", "submodule.lib/base.update", f"!{hook}")
        project.fuzz("clone").assert_refused("git submodule update")
    assert not has_run(project)


def test_a_compiler_in_node_modules_gives_only_its_version(space):
    space.write("node_modules/solc/package.json", json.dumps({"version": CURRENT}))
    script(space, "node_modules/solc/soljson.js")
    run = space.fuzz(space.write("A.sol", f"pragma solidity ^0.8.0; // {space.folder}\n{SOUND}"), calls=100)
    run.assert_clean()
    assert not has_run(space)


def test_a_finding_cannot_bring_a_compiler(space):
    run = space.fuzz(space.source(FAILING), calls=100)
    path = run.saved(run.only_finding())
    path.write_text(json.dumps(json.loads(path.read_text()) | {"solc": str(program(space, "solc"))}))
    space.replay(path).assert_refused("--trust all")
    assert not has_run(space)


def test_a_finding_keeps_the_compiler_that_the_user_named(space, real_solc):
    run = space.fuzz(space.source(FAILING), calls=100, solc=program(space, "mine", f'exec {real_solc} "$@"'))
    assert space.replay(run.saved(run.only_finding())).status == 1


def test_hardhat_is_announced_and_can_be_forbidden(space):
    space.write("hardhat.config.js", "")
    space.source(SOUND, name="contracts/Sound.sol")
    program(space, "node_modules/.bin/hardhat")
    space.fuzz(".", trust="none").assert_refused("--trust hardhat")
    assert not has_run(space)
    assert "runs the project's own code" in space.fuzz(".").stderr
    assert has_run(space)
