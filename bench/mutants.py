#!/usr/bin/env python3
"""Times `assay mutate` on one core, and checks a sample of its verdicts by changing the source and recompiling.

The changed project is fuzzed by `assay fuzz` from the same corpus. A finding or a failed set-up catches the fault.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

LEAST_PER_MINUTE = 500
Fault = dict[str, Any]


def assay(options: argparse.Namespace, project: Path, command: str, *flags: str) -> dict[str, Any]:
    words = [options.assay, command, ".", *options.flags, "--seed=1", "--jobs=1", "--format=json", *flags]
    done = subprocess.run(words, cwd=project, capture_output=True, text=True, check=False)
    document: dict[str, Any] = json.loads(done.stdout)
    return document


def is_caught_recompiled(options: argparse.Namespace, project: Path, fault: Fault) -> bool:
    path, out = project / fault["file"], project / "changed"
    original = path.read_bytes()
    start, end = fault["offset"], fault["offset"] + fault["length"]
    path.write_bytes(original[:start] + fault["replacement"].encode() + original[end:])
    shutil.rmtree(out, ignore_errors=True)
    shutil.copytree(project / "corpus", out)
    report = assay(options, project, "fuzz", "--out=changed", f"--calls={options.fault_calls}", "--stop-on-finding")
    path.write_bytes(original)
    errors = " ".join(report["errors"])
    if errors and "setUp" not in errors and not report.get("findings"):
        raise RuntimeError(f"{fault['file']}:{fault['line']}, {fault['after']}: {errors}")
    return bool(errors) or any(finding["severity"] != "info" for finding in report["findings"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--assay", type=os.path.abspath, default="build/assay")
    parser.add_argument("--sample", type=int, default=50)
    parser.add_argument("--corpus-calls", type=int, default=300_000)
    parser.add_argument("--fault-calls", type=int, default=20_000, help="for each recompiled fault")
    parser.add_argument("project", type=Path, help="it is copied, and left as it is")
    parser.add_argument("flags", nargs=argparse.REMAINDER, help="that choose the suite")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        project = shutil.copytree(options.project, Path(folder) / "project", symlinks=True)
        assay(options, project, "fuzz", "--out=corpus", f"--calls={options.corpus_calls}")
        judged = assay(options, project, "mutate", "--out=corpus", "--calls=20000")
        faults = [fault for fault in judged["faults"] if fault["verdict"] != "equivalent"]
        rate = 60 * len(faults) / judged["seconds"]
        print(f"{len(faults)} faults in {judged['seconds']:.1f} s: {rate:.0f} a minute; score {judged['score']:.0f}%")
        sample = random.Random(1).sample(faults, min(options.sample, len(faults)))
        alike = 0
        for fault in sample:
            is_alike = is_caught_recompiled(options, project, fault) == (fault["verdict"] == "caught")
            alike += is_alike
            mark = "same" if is_alike else "DIFFERS"
            print(f"{mark:8}{fault['verdict']:10}{fault['file']}:{fault['line']}  {fault['after']}", flush=True)
        print(f"{alike} of {len(sample)} verdicts are the same after recompiling")
    return int(rate < LEAST_PER_MINUTE or alike < len(sample))


if __name__ == "__main__":
    sys.exit(main())
