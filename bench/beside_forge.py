#!/usr/bin/env python3
"""Runs `forge test` and `assay test` on Foundry projects, and compares each test's verdict and their whole times.

    beside_forge.py [--assay PATH] [--rounds N] [--ffi] PROJECT... [-- FLAGS FOR BOTH]

Each tool first builds the project, untimed. Give it an idle machine, and no network if a project's tests name public
nodes. Exit status 0 means that every verdict is the same.
"""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

STATUSES = {"failure": "failed", "skipped": "skipped"}
Verdicts = dict[str, tuple[str, str]]  # by test: its status, and the reason


def run(command: list[str], project: Path) -> tuple[str, float]:
    # forge would first replay the failures that it has saved.
    for saved in ("cache/fuzz", "cache/invariant"):
        shutil.rmtree(project / saved, ignore_errors=True)
    began = time.monotonic()
    done = subprocess.run(command, cwd=project, capture_output=True, text=True, check=False)
    if not done.stdout:
        sys.exit(f"{command[0]} failed in {project}:\n{done.stderr}")
    return done.stdout, time.monotonic() - began


def verdicts_of_forge(junit: str) -> Verdicts:
    """Its JSON would cost it more time, since that has every trace."""
    verdicts = {}
    for suite in ElementTree.fromstring(junit[junit.index("<?xml") :]):
        for test in suite.iter("testcase"):
            ends = [(STATUSES[end.tag], end.get("message", "")) for end in test if end.tag in STATUSES]
            verdicts[f"{suite.get('name')}.{test.get('name')}"] = ends[0] if ends else ("passed", "")
    return verdicts


def verdicts_of_assay(output: str) -> Verdicts:
    return {
        f"{test['file']}:{test['contract']}.{test['name']}": (test["status"], test.get("reason", ""))
        for test in json.loads(output)["tests"]
    }


def count_differences(forge: Verdicts, assay: Verdicts) -> int:
    absent = ("not run", "")
    names = [name for name in sorted(forge | assay) if forge.get(name, absent)[0] != assay.get(name, absent)[0]]
    for name in names:
        print(f"  {name}\n    forge: {forge.get(name, absent)}\n    assay: {assay.get(name, absent)}")
    return len(names)


def main() -> int:
    own, _, shared = "\0".join(sys.argv[1:]).partition("\0--\0")
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("projects", nargs="+", type=Path)
    parser.add_argument("--assay", type=Path, default=Path(__file__).resolve().parents[1] / "build/assay")
    parser.add_argument("--rounds", type=int, default=3, help="timed runs of each tool; the median counts")
    parser.add_argument("--ffi", action="store_true", help="let the projects' tests start programs under assay too")
    options = parser.parse_args(own.split("\0"))
    flags = shared.split("\0") if shared else []
    forge = ["forge", "test", *flags]
    assay = [str(options.assay.resolve()), "test", *flags, *(["--ffi"] if options.ffi else [])]

    differences = 0
    for project in options.projects:
        for tool in (forge, assay):
            run([*tool, "--list"], project)
        by_forge, by_assay = zip(
            *[
                (run([*forge, "--junit"], project), run([*assay, "--format", "json"], project))
                for _ in range(options.rounds)
            ],
            strict=True,
        )
        expected = verdicts_of_forge(by_forge[0][0])
        different = count_differences(expected, verdicts_of_assay(by_assay[0][0]))
        differences += different
        slow, fast = (statistics.median(seconds for _, seconds in runs) for runs in (by_forge, by_assay))
        print(
            f"{project.name}: {len(expected):,} tests, {different} with another verdict; "
            f"forge {slow:.2f} s, assay {fast:.2f} s, {slow / fast:.1f}x",
            flush=True,
        )
    return 1 if differences else 0


if __name__ == "__main__":
    sys.exit(main())
