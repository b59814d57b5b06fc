"""The cases of bench/verdicts, each with its one right verdict."""

import shutil
import sys

import pytest
from support import ASSAY, HANG_SECONDS, ROOT

sys.path.insert(0, str(ROOT / "bench"))
import verdict_cases

CASES = sorted((ROOT / "bench/verdicts").iterdir())


@pytest.mark.skipif(not shutil.which("forge"), reason="forge is not in PATH; scripts/test installs it")
@pytest.mark.parametrize("case", CASES, ids=lambda path: path.stem)
def test_verdict_is_right(case):
    assert verdict_cases.faults(case, ASSAY, ["--calls", "150000", "--seed", "1", "--jobs", "1"], HANG_SECONDS) == []
