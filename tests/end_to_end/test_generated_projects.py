"""Random projects whose constructors and initialisers call, create, pay and refuse one another.

They matter most under the sanitizers. One more seed is one more project: set $ASSAY_PROJECTS to try many.
"""

import os
import random

import pytest

STEPS = (
    "{other}.poke(x);",
    "n += {other}.n();",
    "new Leaf();",
    "require(x % 2 == 0);",
    "require(block.chainid == 5);",
    "unchecked {{ n = x - 9; }}",
    "if (x > 3) n = x; else for (uint i; i < x; i++) n += i;",
    "(bool ok,) = address({other}).call(abi.encode(x)); ok;",
    "assert(x != 77);",
)


def body(chance, has_other):
    steps = [step for step in STEPS if has_other or "{other}" not in step]
    return " ".join("{ " + step.format(other="other") + " }" for step in chance.sample(steps, chance.randrange(3)))


def contract(chance, index):
    other = f"C{chance.randrange(index)} other, " if index and chance.random() < 0.8 else ""
    parts = [f"constructor({other}uint x) {chance.choice(['', 'payable'])} {{ {body(chance, other)} }}"]
    if chance.random() < 0.5:
        parts.append(f"function initialize({other}uint x) external {{ {body(chance, other)} }}")
    if chance.random() < 0.3:
        parts.append("function property_small() external view returns (bool) { return n != 12345; }")
    if chance.random() < 0.3:
        parts.append("function close() external { require(n > 0); selfdestruct(payable(msg.sender)); }")
    poke = f"function poke(uint x) external {{ n++; {body(chance, False)} }}"
    return f"contract C{index} {{ uint public n; {poke} {' '.join(parts)} }}"


@pytest.mark.parametrize("seed", range(int(os.environ.get("ASSAY_PROJECTS", "8"))))
def test_project_runs_resumes_and_replays(space, seed):
    chance = random.Random(seed)
    contracts = [contract(chance, index) for index in range(chance.randrange(3, 8))]
    leaf = "contract Leaf { uint m; function grow() external { m++; } }"
    space.source("\n".join([leaf, *contracts]), name="p/All.sol")
    first = space.fuzz("p", calls=15_000, seed=seed, jobs=1 + seed % 2, enable="all")
    named = {row["contract"] for row in first.report["functions"]}
    assert named >= {f"C{index}" for index in range(len(contracts))}
    for finding in first.findings[:3]:
        assert space.replay(first.saved(finding)).status == 1
    second = space.fuzz("p", calls=5000, seed=seed + 1)
    assert second.report["saved"]["gone"] == 0
    assert {finding["replay"] for finding in first.findings} <= {finding["replay"] for finding in second.findings}
