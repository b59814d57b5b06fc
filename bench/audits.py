#!/usr/bin/env python3
"""Scores audits of public projects, each unedited and from its own set-up. audits.csv lists them.

A row's kinds and function say what counts as its known bug: a finding above `info` of one of those kinds, whose witness
calls that function. `theft` stands for the three leaks.
"""

import csv
import re
import sys

import score

THEFTS = "ether-leak token-leak nft-leak"


def case_of(bench: score.Bench, row: dict[str, str], is_sound: bool) -> score.Case:
    kinds = row["kinds"].replace("theft", THEFTS).split()

    def key(f: score.Finding) -> str | None:
        if f["severity"] == "info":
            return None
        calls_it = any(re.search(rf"\.({row['function']})\b", step) for step in f["steps"])
        return "bug" if f["kind"] in kinds and calls_it else f"{f['kind']} in {f['function']}"

    return score.Case(
        row["name"],
        [bench.data / row["folder"], *row["flags"].split()],
        set() if is_sound else {"bug"},
        key,
        tolerated={"bug"},
        environment=dict(setting.split("=") for setting in row["environment"].split()),
    )


def cases(bench: score.Bench, suite: str, is_sound: bool = False) -> list[score.Case]:
    with (score.HERE / "audits.csv").open(newline="") as file:
        return [case_of(bench, row, is_sound) for row in csv.DictReader(file) if row["suite"] == suite]


def challenges(bench: score.Bench) -> score.Verdict:
    """The intended bug in the 16 challenges of Damn Vulnerable DeFi v4 that need no fork."""
    return bench.detect(cases(bench, "challenges"), 120, 11)


def audited(bench: score.Bench) -> score.Verdict:
    """Ten audited systems, in which any finding but a documented weakness is a false alarm."""
    return bench.detect(cases(bench, "audited", is_sound=True), 60, 0, 0)


def contests(bench: score.Bench) -> score.Verdict:
    """A high finding of each of ten public audit contests."""
    return bench.detect(cases(bench, "contests"), 60, 5)


if __name__ == "__main__":
    sys.exit(score.main({suite.__name__: suite for suite in (challenges, audited, contests)}, __doc__))
