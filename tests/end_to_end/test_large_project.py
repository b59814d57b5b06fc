"""A project of many contracts is searched as well as a small one, and its corpus has the deployments once."""

import json
import shutil
import sys

import pytest
from support import ROOT, Workspace

sys.path.insert(0, str(ROOT / "bench"))
import scale

SIZE = 64


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("large"))
    scale.write_project(space.folder, SIZE, has_set_up=False)
    return space, space.fuzz(".", calls=400_000)


def lines_of(out):
    (corpus,) = out.glob("corpus/*.jsonl")
    return corpus, corpus.read_text().splitlines(keepends=True)


def test_calls_that_need_one_another_meet(first):
    _, run = first
    for name in ("raise", "stake"):
        tallies = [each for each in run.report["functions"] if each["function"] == name]
        assert len(tallies) == 16 and sum(each["successes"] > 0 for each in tallies) >= 11, name


def test_the_deployments_are_stored_once_and_a_later_run_has_every_sequence(first):
    space, run = first
    _, (_, opening, *rest) = lines_of(run.out)
    assert len(json.loads(opening)["deployments"]) == SIZE
    sequences = [line for line in rest if "deployments" not in json.loads(line)]
    assert len(sequences) > 1000 and not any("constructor" in line for line in sequences)
    shutil.copytree(run.out, space.folder / "later")
    later = space.fuzz(".", calls=1000, seed=2, out="later")
    assert f"Resuming from {len(sequences)} stored sequences" in later.stderr
    assert lines_of(later.out)[1].count(opening) == 1


def test_sequences_whose_deployments_are_damaged_are_set_aside_with_them(first):
    space, run = first
    shutil.copytree(run.out, space.folder / "damaged")
    corpus, (header, opening, *rest) = lines_of(space.folder / "damaged")
    own = [line for line in rest if json.loads(line).get("after") == json.loads(opening)["name"]]
    corpus.write_text("".join([header, opening[:100] + "\n", *own]))
    later = space.fuzz(".", calls=1000, out="damaged")
    assert f"{len(own) + 1} damaged lines" in later.stderr
    (aside,) = corpus.parent.glob("*.damaged-*")
    assert aside.read_text() == "".join([opening[:100] + "\n", *own])
