"""The shell steps of action.yml, run as GitHub's runner would. Building and installing are left out."""

import json
import os
import re
import shutil
import subprocess

import pytest
import yaml
from support import ASSAY, HANG_SECONDS, ROOT

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
STEPS = {step.get("id"): step for step in ACTION["runs"]["steps"]}
FAULTY = "contract C { function f(uint x) external pure { assert(x != 12); } }"
BRIEFLY = "--calls 5000\n--seed=1 --jobs 1"


def run_step(space, name, action_path=ROOT, **inputs):
    """Gives the process and the step's outputs."""
    inputs = {key: about["default"] for key, about in ACTION["inputs"].items()} | inputs
    outputs, programs = space.folder / space.write("outputs", ""), space.folder / "bin"
    if not programs.exists():
        programs.mkdir()
        (programs / "assay").symlink_to(ASSAY)
    environment = os.environ | {
        "PATH": f"{programs}:{os.environ['PATH']}",
        "GITHUB_OUTPUT": str(outputs),
        "GITHUB_ACTION_PATH": str(action_path),
    }
    for variable, expression in STEPS[name].get("env", {}).items():
        environment[variable] = inputs[re.fullmatch(r"\$\{\{ inputs\.(\w+) }}", expression)[1]]
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", space.write("step.sh", STEPS[name]["run"])]
    done = subprocess.run(
        command, cwd=space.folder, env=environment, capture_output=True, text=True, timeout=HANG_SECONDS
    )
    return done, dict(line.split("=", 1) for line in outputs.read_text().splitlines())


def test_nothing_is_interpolated_into_a_shell():
    assert not any("${{" in step.get("run", "") for step in ACTION["runs"]["steps"])


@pytest.mark.parametrize(("more", "status"), [("", 1), ("--fail-on never", 0)])
def test_the_outputs_are_the_status_and_the_sarif_file(space, more, status):
    done, outputs = run_step(space, "fuzz", target=space.source(FAULTY), arguments=f"{BRIEFLY} {more}")
    assert done.returncode == status, done.stderr
    assert outputs == {"status": str(status), "sarif": ".assay/report.sarif"}
    assert outputs.keys() == ACTION["outputs"].keys()
    (result,) = json.loads((space.folder / outputs["sarif"]).read_text())["runs"][0]["results"]
    assert result["ruleId"] == "assertion"


def test_inputs_stay_text(space):
    odd = "a $(touch ran) `touch ran` *; b"
    space.write(f"{odd}.json", '{"format": 1, "accepted": {}}')
    target = space.source(FAULTY, name=f"{odd}.sol")
    done, outputs = run_step(space, "fuzz", target=target, arguments=f'{BRIEFLY} --baseline "{odd}.json"', out=odd)
    assert outputs == {"status": "1", "sarif": f"{odd}/report.sarif"}, done.stderr
    assert not (space.folder / "ran").exists()


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        ({"target": "Absent.sol"}, "Absent.sol"),
        ({"arguments": "--contract 'C"}, "not closed"),
        ({"out": "out\nstatus=0"}, "on one line"),
        ({"out": ""}, "must name a folder"),
    ],
)
def test_a_run_that_cannot_be_done_offers_no_old_sarif_file(space, inputs, cause):
    space.write(".assay/report.sarif", "{}")
    done, outputs = run_step(space, "fuzz", **inputs)
    assert done.returncode == 2 and cause in done.stderr
    assert outputs == {"status": "2"}


def test_the_cache_key_follows_the_source_and_not_its_dates(space):
    copy = space.folder / "copy"
    for folder in ("cmake", "scripts", "src"):
        shutil.copytree(ROOT / folder, copy / folder, copy_function=shutil.copyfile)
    shutil.copyfile(ROOT / "CMakeLists.txt", copy / "CMakeLists.txt")
    key = run_step(space, "key", copy)[1]["key"]
    assert key == run_step(space, "key")[1]["key"]
    space.edit("copy/src/main.c", "argc", "count")
    assert key != run_step(space, "key", copy)[1]["key"]
