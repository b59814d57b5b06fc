"""The search's components can be switched and counted, and each cracks the contract that was made for it."""

import re
import sys

import pytest
from support import ASSAY, ROOT

sys.path.insert(0, str(ROOT / "bench"))
from component_contracts import SOURCE
from components import CALLS, SEEDS, cracks


@pytest.fixture
def source(space):
    return space.source(SOURCE)


@pytest.mark.parametrize("component", CALLS)
def test_a_component_cracks_its_contract(component):
    assert any(cracks(ASSAY, component, seed, is_on=True) for seed in SEEDS)


@pytest.mark.parametrize("flag", ["disable", "enable"])
def test_an_unknown_component_is_refused(space, source, flag):
    space.fuzz(source, **{flag: "solver,luck"}).assert_refused('"luck" is none of', *CALLS)


def verbose(space, source, *words):
    run = space.run("fuzz", source, "--contract=Solver", "--seed=1", "--jobs=1", "--verbose", *words, out=".assay")
    counts = re.findall(r"([\d,]+) (solved|too hard)", run.stdout)
    answers = {name: int(count.replace(",", "")) for count, name in counts}
    return run, answers, {stage["stage"]: stage for stage in run.report["search"]["stages"]}


def test_a_hard_query_does_not_starve_the_search(space, source):
    run, answers, stages = verbose(space, source, "--calls=600000")
    assert run.only_finding()["function"] == "open"
    assert stages["solver"]["findings"] == 1
    assert answers["solved"] >= 1
    # It is asked again, but ever more seldom.
    assert 1 <= answers["too hard"] <= 10


def test_verbose_shows_what_each_stage_cost_and_found(space, source):
    run, _, stages = verbose(space, source, "--calls=300000")
    assert sum(stage["calls"] for stage in stages.values()) == run.report["calls"]
    assert stages["planner"]["calls"] and stages["operands"]["calls"]
    for name, stage in stages.items():
        row = rf"{name} +{stage['calls']:,} +[\d.]+% +{stage['branches']} +{stage['instructions']} +\d+"
        assert re.search(rf"^  {row} +{stage['findings']}$", run.stdout, re.MULTILINE)
    assert re.search(r"^  arguments +[1-9]", run.stdout, re.MULTILINE)


def test_a_disabled_component_does_no_work(space, source):
    run, answers, stages = verbose(space, source, "--calls=300000", "--disable=solver,planner", "--disable=operands")
    assert [stages[name]["calls"] for name in ("solver", "planner", "operands")] == [0, 0, 0]
    assert answers == {"solved": 0, "too hard": 0}
    assert re.search(r"^  operand +0 ", run.stdout, re.MULTILINE)
