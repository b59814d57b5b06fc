"""Runs one case of `verdicts/`, which is a folder with a case.json or a script. bench/README.md has the format."""

import json
import re
import shutil
import subprocess
import tempfile
from pathlib import Path


def unproved(project: Path) -> list[str]:
    """Runs the tests that assay wrote under forge: each must get past its set-up, and fail with a reason."""
    shutil.copytree(project / "o" / "tests", project / "test", dirs_exist_ok=True)
    text = subprocess.run(["forge", "test"], cwd=project, capture_output=True, text=True).stdout
    failures = re.findall(r"^\[FAIL.*", text, re.MULTILINE)
    wrong = [line for line in failures if "setUp" in line or "EvmError" in line]
    return [f"has a test that gives {line}" for line in wrong[:1]] if failures else ["has no test that fails"]


def wrong_verdicts(folder: Path, assay: Path, options: list[str], seconds: float) -> list[str]:
    """Runs a copy of one folder as its case.json says, and lists how the outcome differs from the right one."""
    case = json.loads((folder / "case.json").read_text())
    with tempfile.TemporaryDirectory() as copy:
        shutil.copytree(folder, copy, dirs_exist_ok=True)
        if (folder / "env.txt").exists():
            Path(copy, "env.txt").rename(Path(copy, ".env"))
        command = [str(assay), "fuzz", *case["args"], *options, "--out", "o"]
        done = subprocess.run(command, cwd=copy, capture_output=True, text=True, timeout=seconds)
        path = Path(copy, "o", "report.json")
        findings = json.loads(path.read_text())["findings"] if path.exists() else []
        faults = unproved(Path(copy)) if case.get("proved") and findings else []
    names = set()
    for f in findings:
        if f["severity"] != "info":
            names |= {"*", f["kind"], f"{f['kind']}:{f['function']}", f"{f['kind']}:{f['function']}:{f['line']}"}
    faults += [f"misses {name}" for name in case.get("shows", []) if name not in names]
    faults += [f"reports {name}" for name in case.get("silent", []) if name in names]
    if done.returncode not in case.get("exit", [0, 1]):
        faults.append(f"exits {done.returncode}: {' '.join(done.stderr.split())[-160:]}")
    return faults


def wrong_steps(script: Path, assay: Path) -> list[str]:
    """Runs a script of several steps, which exits 0 when the behaviour is right and otherwise says why last."""
    done = subprocess.run(["bash", script, assay], capture_output=True, text=True)
    return [done.stdout.strip().rpartition("\n")[2]] if done.returncode else []


def faults(case: Path, assay: Path, options: list[str], seconds: float = 300) -> list[str]:
    """How assay's behaviour on a case differs from the right one. A script chooses its own options."""
    return wrong_verdicts(case, assay, options, seconds) if case.is_dir() else wrong_steps(case, assay)
