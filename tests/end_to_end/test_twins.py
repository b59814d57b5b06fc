"""Sound code that looks like a bug, beside the bug that it looks like: the contracts in twins/, fuzzed for all kinds.

The comment above a contract is `sound`, or the kinds that must be reported above `info`.
"""

import re
import shutil
from pathlib import Path

import pytest

FOLDER = Path(__file__).with_name("twins")
CALLS = {"BuysAtThePoolsPrice": 1_000_000, "AsksItsRealRate": 2_000_000, "ForgetsRealShares": 2_000_000}
CALLS |= {"OwnerAdmitsAPayee": 1_000_000, "TakesDepositsAsRepayments": 1_000_000}
CASES = [
    pytest.param(path.name, contract, set(mark.split()) - {"sound"}, id=contract)
    for path in sorted(FOLDER.glob("*.sol"))
    for mark, contract in re.findall(r"^// ([a-z -]+)\ncontract (\w+)", path.read_text(), re.MULTILINE)
]


@pytest.mark.parametrize(("file", "contract", "kinds"), CASES)
def test_only_the_bug_is_reported(space, file, contract, kinds):
    shutil.copytree(FOLDER, space.folder, dirs_exist_ok=True)
    run = space.fuzz(file, contract=contract, calls=CALLS.get(contract, 300_000))
    if not kinds:
        run.assert_clean()
        return
    assert kinds <= {finding["kind"] for finding in run.findings}, run.stdout
    for finding in run.findings:
        assert space.replay(run.saved(finding)).status == 1


@pytest.mark.parametrize("contract", ["ThrowsInALaterBlock", "OwnerDraws"])
def test_a_win_by_chance_is_no_leak(space, contract):
    shutil.copytree(FOLDER, space.folder, dirs_exist_ok=True)
    run = space.fuzz("wins.sol", contract=contract, kinds="ether-leak", calls=300_000)
    run.assert_clean()
    assert run.report["findings"]
