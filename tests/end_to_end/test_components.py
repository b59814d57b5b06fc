"""Each component of the search cracks a contract that the search without it does not."""

import re

import pytest
from puzzles import PUZZLES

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
MAJORITY = 3  # of five seeds


@pytest.fixture
def source(space):
    return space.source(PUZZLES)


def most_seeds_crack(space, source, component, disabled):
    flags = {"kinds": "assertion,property", "enable": "all", "disable": ",".join(disabled) or None}
    outcomes = []
    while max(outcomes.count(True), outcomes.count(False)) < MAJORITY:
        seed = len(outcomes) + 1
        out = f"out-{len(disabled)}-{seed}"
        run = space.fuzz(source, contract=component.title(), calls=CALLS[component], seed=seed, out=out, **flags)
        assert run.status in (0, 1), run.stderr
        outcomes.append(bool(run.findings))
    return outcomes[-1]


@pytest.mark.parametrize("component", CALLS)
def test_a_component_cracks_its_contract(space, source, component):
    rivals = RIVALS.get(component, [])
    assert most_seeds_crack(space, source, component, rivals)
    assert not most_seeds_crack(space, source, component, [*rivals, component])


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
