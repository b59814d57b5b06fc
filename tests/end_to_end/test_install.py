"""`cmake --install`, the manual page, the shells' completion, and what is asked of Homebrew."""

import os
import re
import subprocess

import pytest
from support import ASSAY, ROOT, runnable
from test_ci import needs


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    if not (ASSAY.parent / "cmake_install.cmake").exists():
        pytest.skip("$ASSAY is not in a build folder")
    prefix = tmp_path_factory.mktemp("prefix")
    subprocess.run(["cmake", "--install", ASSAY.parent, "--prefix", prefix], check=True, capture_output=True)
    return prefix


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=True, **options)
    assert done.stderr == ""
    return done.stdout


def test_the_installed_program_runs_the_installed_example(prefix, tmp_path):
    program = runnable(prefix / "bin/assay")
    command = [program, "fuzz", prefix / "share/assay/examples/Crowdsale.sol", "--calls=50000", "--seed=1"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1 and "ether-leak" in done.stdout
    assert "<title>" in (tmp_path / ".assay/report.html").read_text()


@needs("groff")
def test_the_manual_has_every_flag(prefix):
    page = output_of("groff", "-man", "-ww", "-Tascii", "-P-cbou", prefix / "share/man/man1/assay.1")
    flags = set(re.findall(r"^  (--[\w-]+)", output_of(ASSAY, "--help"), re.M))
    assert len(flags) > 30 and flags <= set(page.split())


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("repl", ["replay"]),
        ("fuzz X.sol --fa", ["--fail-on"]),
        ("fuzz --fail-on m", ["medium"]),
        ("fuzz --kinds assertion,re", ["assertion,reentrancy"]),
        ("fuzz --time 5 Va", ["Vault.sol"]),
        ("replay --ta", ["--target"]),
    ],
)
def test_bash_completes(prefix, tmp_path, line, expected):
    (tmp_path / "Vault.sol").touch()
    script = 'source "$1"; COMP_WORDS=(assay "${@:2}"); COMP_CWORD=$(($# - 1)); _assay; echo "${COMPREPLY[@]}"'
    completion = prefix / "share/bash-completion/completions/assay"
    assert output_of("bash", "-c", script, "-", completion, *line.split(), cwd=tmp_path).split() == expected


@needs("fish")
def test_fish_completes(prefix):
    script = "source $argv[1]; complete --do-complete 'assay fuzz --fail-on m'"
    completion = prefix / "share/fish/vendor_completions.d/assay.fish"
    assert output_of("fish", "--no-config", "-c", script, completion).split()[0] == "medium"


@needs("zsh")
def test_zsh_is_given_each_flag_whole(prefix):
    script = '_arguments() { print -rl -- "$@" }; words=(assay fuzz ""); CURRENT=3; source $1'
    specs = output_of("zsh", "-fc", script, "-", prefix / "share/zsh/site-functions/_assay").splitlines()
    assert "--profile=[Foundry's profile; default: $FOUNDRY_PROFILE]:NAME: " in specs
    assert specs[-1] == "1:TARGET:_files"


def test_homebrew_is_asked_only_for_what_is_missing(space):
    space.write("brew", '#!/bin/sh\nif [ "$1" = --prefix ]; then pwd; else echo "$@" >asked; fi\n')
    (space.folder / "brew").chmod(0o755)
    space.write("opt/z3/installed", "")
    space.write("build/python/mnemonic/installed", "")
    environment = {"PATH": f"{space.folder}:{os.environ['PATH']}", "OSTYPE": "darwin23", "ASSAY_BUILD": "build"}
    script = 'source "$1"; install_packages'
    output_of("bash", "-c", script, "-", ROOT / "scripts/setup.sh", cwd=space.folder, env=environment)
    verb, *formulae = (space.folder / "asked").read_text().split()
    assert verb == "install" and {"jansson", "openssl@3"} <= set(formulae) and not {"z3", "cmake"} & set(formulae)
