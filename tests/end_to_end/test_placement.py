"""A failed assertion is shown at the user's own line, however the compiler has arranged the code."""

import re

import pytest
from test_suites import SUITES

COMPILERS = {"plain": {}, "optimised": {"optimise": True}, "via IR": {"optimise": True, "via_ir": True}}


def marked(text):
    return sorted(
        (mark[1], number)
        for number, line in enumerate(text.splitlines(), 1)
        if (mark := re.search(r"[;(] // (\w+)$", line))
    )


def placed(run):
    return sorted((finding["function"], finding["line"]) for finding in run.findings)


@pytest.mark.parametrize("compiler", COMPILERS)
def test_each_assertion_is_a_finding_at_its_own_line(space, compiler):
    text = (SUITES / "places.sol").read_text()
    source = space.write("places.sol", text)
    built = space.write("places.json", space.compiler_output([source], "0.8.28", **COMPILERS[compiler]))
    run = space.fuzz(built, contract="Places", mode="assertion", calls=60_000)
    assert placed(run) == marked(text), run.stderr
    assert len({finding["replay"] for finding in run.findings}) == len(run.findings)
