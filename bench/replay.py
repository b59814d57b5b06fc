#!/usr/bin/env python3
"""Replays one fixed set of sequences on each of the five protocols, with this assay and with release 0.1.0.

Each side runs every call from genesis, by its search's own path and with its usual oracles. After a warm-up pass they
take turns. The release is built from this repository's history. It and the sets are kept in replay/ of the data folder.
Exit status 0 means that both did the same work, and that the target is met.
"""

import argparse
import io
import json
import os
import re
import statistics
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import score

RELEASE = "6ea6b95f60b492265a23ebdc787fe844196fc53e"
RELEASE_TARGET = """
add_executable(replay "${REPLAY_SOURCE}")
target_compile_definitions(replay PRIVATE RELEASE_0_1)
target_link_libraries(replay PRIVATE assay_campaign)
"""
ROUNDS = 3
ROUND_SECONDS = 1.5  # at least, for each side
MEAN_TARGET, EACH_TARGET = 3, 2

Command = list[str | Path]


def run(*command: str | Path) -> bytes:
    done = subprocess.run(command, capture_output=True)
    if done.returncode:
        sys.exit(f"{command[0]} failed:\n{(done.stdout + done.stderr).decode(errors='replace')[-4000:]}")
    return done.stdout


def build(folder: Path) -> Path:
    run("cmake", "--build", folder, "--target", "replay")
    return folder / "replay"


def build_release(folder: Path) -> Path:
    """With the release's own flags."""
    if not (folder / "build" / "build.ninja").exists():
        print("Building release 0.1.0", flush=True)
        archive = run("git", "-C", score.HERE.parent, "archive", "--format=zip", RELEASE)
        zipfile.ZipFile(io.BytesIO(archive)).extractall(folder)
        with (folder / "CMakeLists.txt").open("a") as file:
            file.write(RELEASE_TARGET)
    run("cmake", "-S", folder, "-B", folder / "build", "-G", "Ninja", f"-DREPLAY_SOURCE={score.HERE / 'replay.c'}")
    return build(folder / "build")


class Side:
    """A `replay` program that has made its warm-up pass."""

    def __init__(self, process: subprocess.Popen[str]) -> None:
        self.process = process
        self.findings: set[str] = set()
        self.warm = self.latest = self.read()
        self.work: dict[str, tuple[int, int]] = {}  # the calls of each function in a pass, and those that succeed

    def read(self) -> dict[str, Any]:
        assert self.process.stdout
        for line in self.process.stdout:
            result: dict[str, Any] = json.loads(line)
            if "finding" not in result:
                return result
            self.findings.add(result["finding"])
        sys.exit(f"replay ended with status {self.process.wait()}")

    def run_pass(self) -> float:
        print(file=self.process.stdin, flush=True)
        before, self.latest = self.latest["functions"], self.read()
        for function, (calls, successes) in self.latest["functions"].items():
            self.work[function] = (calls - before[function][0], successes - before[function][1])
        return float(self.latest["seconds"])

    def totals(self) -> tuple[int, int]:
        return sum(calls for calls, _ in self.work.values()), sum(successes for _, successes in self.work.values())

    def rate(self) -> float:
        times: list[float] = []
        while sum(times) < ROUND_SECONDS:
            times.append(self.run_pass())
        return self.totals()[0] / statistics.mean(times)


@contextmanager
def start(command: Command, **variables: str) -> Iterator[Side]:
    pipe, env = subprocess.PIPE, os.environ | variables
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=env) as process:
        yield Side(process)


def differences(ours: Side, theirs: Side) -> Iterator[str]:
    if ours.latest["code"] != theirs.latest["code"]:
        yield f"the harness has {ours.latest['code']} bytes of code, but in the release, {theirs.latest['code']}"
    for function in sorted(ours.work.keys() | theirs.work.keys()):
        work = [side.work.get(function, (0, 0)) for side in (ours, theirs)]
        if work[0] != work[1]:
            yield "{}: of {} calls {} succeed, but in the release, of {} calls {}".format(function, *work[0], *work[1])
    for function in sorted(ours.findings ^ theirs.findings):
        yield f"{function}: only {'this assay' if function in ours.findings else 'the release'} finds a bug"
    # In assertion mode there are none: each property is a call of the set, which neither side ever skips.
    if ours.latest["properties"] or theirs.latest["properties"]:
        yield "there are properties between the calls, and only the release checks one that is broken"


def prepare(options: argparse.Namespace, program: Path, name: str, solc: str) -> tuple[Command, dict[str, float]]:
    """The arguments that both sides take, and how the set compares with its campaign."""
    project, folder = options.data / "real" / name, options.data / "replay"
    # The release cannot deploy a harness at its deployer's own address, so then both sides use the usual deployer.
    text, config = (project / "echidna.yaml").read_text(), folder / f"{name}.yaml"
    if address := re.search(r"^contractAddr: (.*)", text, re.MULTILINE):
        text = text.replace(f"deployer: {address[1]}\n", "")
    if not config.exists() or config.read_text() != text:
        config.write_text(text)
    recipe = [str(number) for number in (options.seed, options.calls, options.sequences)]
    path = folder / f"{name}-{'-'.join(recipe)}.txt"
    notes = path.with_suffix(".json")
    arguments: Command = [project, config, solc, "CryticTester", path]
    if not path.exists() or not notes.exists():
        print(f"Recording {path}", flush=True)
        notes.write_bytes(run(program, *arguments, *recipe).splitlines()[-1])
    return arguments, json.loads(notes.read_text())


def compare(name: str, ours: Side, theirs: Side, notes: dict[str, float]) -> tuple[float, bool]:
    """The median ratio, and whether both did the same work."""
    rounds = [(ours.rate(), theirs.rate()) for _ in range(ROUNDS)]
    our_rate, their_rate = sorted(rounds, key=lambda pair: pair[0] / pair[1])[ROUNDS // 2]
    ratios = ", ".join(f"{pair[0] / pair[1]:.2f}" for pair in rounds)
    print(f"{name}: {our_rate:,.0f} calls/s, release {their_rate:,.0f}, {our_rate / their_rate:.2f}x (of {ratios})")
    calls, successes = ours.totals()
    print(
        f"  {ours.latest['sequences']:,} sequences, {calls:,} calls, {successes / calls:.0%} succeed, "
        f"at a mean depth of {notes['depth']:.0f}; in the campaign, {notes['campaign_success']:.0%} "
        f"and {notes['campaign_depth']:.0f}"
    )
    growth = [side.latest["corpus"] - side.warm["corpus"] for side in (ours, theirs)]
    print(
        "  {} broken; after the warm-up the corpus grew by {}, the release's by {}".format(len(ours.findings), *growth)
    )
    faults = list(differences(ours, theirs))
    for fault in faults:
        print("  differs:", fault)
    sys.stdout.flush()
    return our_rate / their_rate, not faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--build", type=Path, default=Path("build"), help="this assay's build folder")
    parser.add_argument("--data", type=Path, default=Path.home() / ".cache" / "assay-bench")
    parser.add_argument("--only", default="", help="a pattern for the names of the protocols to run")
    parser.add_argument("--seed", type=int, default=1, help="of the campaign that a set is sampled from")
    parser.add_argument("--calls", type=int, default=600_000, help="of that campaign")
    parser.add_argument("--sequences", type=int, default=3000, help="to sample from it")
    options = parser.parse_args()
    options.data = options.data.resolve()
    targets = [(name, solc) for name, solc, _ in score.PROTOCOLS if re.search(options.only, name)]
    if not targets:
        sys.exit("no protocol to run")
    for name, _ in targets:
        if not (options.data / "real" / name).is_dir():
            sys.exit(f"missing: {options.data / 'real' / name} (bench/README.md lists the data sets)")
    os.environ.pop("FOUNDRY_SOLC", None)
    program, release = build(options.build.resolve()), build_release(options.data / "replay" / "release")

    results = []
    for name, solc in targets:
        arguments, notes = prepare(options, program, name, solc)
        # Otherwise the release would build every test and script, which is too much for npm's solc.
        tests = "tests/recon" if (options.data / "real" / name / "tests/recon").is_dir() else "test/recon"
        with (
            start([program, *arguments]) as ours,
            start([release, *arguments], FOUNDRY_TEST=tests, FOUNDRY_SCRIPT="none") as theirs,
        ):
            results.append(compare(name, ours, theirs, notes))
    ratios, is_same = [ratio for ratio, _ in results], all(is_same for _, is_same in results)
    mean, least = statistics.geometric_mean(ratios), min(ratios)
    print(
        f"replay: {mean:.2f}x release 0.1.0 as a geometric mean, and at least {least:.2f}x, "
        f"on {'the same' if is_same else 'different'} work (target: {MEAN_TARGET}x and {EACH_TARGET}x)"
    )
    return 0 if is_same and mean >= MEAN_TARGET and least >= EACH_TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
