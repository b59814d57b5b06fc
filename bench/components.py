#!/usr/bin/env python3
"""Shows that each component of the search cracks a contract that the search without it does not.

Exit status 0 means that most seeds crack each contract with its component, and few without.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from component_contracts import SOURCE

# Enough for most seeds with the component, and for few without it. The elite's gain is too small beside luck to
# be shown in this way; tests/search/corpus_test.c checks its share of the work.
CALLS = {
    "dictionary": 50_000,
    "distance": 250_000,
    "operands": 50_000,
    "states": 200_000,
    "swarm": 50_000,
    "crossover": 300_000,
    "scheduling": 650_000,
    "phases": 1_000_000,
    "planner": 80_000,
    "energy": 400_000,
    "solver": 300_000,
}
# Off in both runs, as they would give the same entries more work.
RIVALS = {"phases": ["elite", "energy"]}
SEEDS = range(1, 6)


def cracks(assay: Path, component: str, seed: int, *, is_on: bool) -> bool:
    disabled = RIVALS.get(component, []) + ([] if is_on else [component])
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "Components.sol").write_text(f"pragma solidity 0.8.28;\n{SOURCE}")
        command = [str(assay.resolve()), "fuzz", "Components.sol", "--contract", component.title(), "--jobs=1"]
        command += [f"--calls={CALLS[component]}", f"--seed={seed}", "--kinds=assertion,property", "--enable=all"]
        command += [f"--disable={name}" for name in disabled]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        raise RuntimeError(done.stderr)
    return done.returncode == 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--assay", type=Path, default=Path(__file__).parent.parent / "build/assay")
    assay = parser.parse_args().assay
    holds = True
    for component in CALLS:
        on, off = (sum(cracks(assay, component, seed, is_on=is_on) for seed in SEEDS) for is_on in (True, False))
        print(f"{component}: {on} of {len(SEEDS)} seeds with it, {off} without")
        holds &= off < len(SEEDS) / 2 < on
    return 0 if holds else 1


if __name__ == "__main__":
    sys.exit(main())
