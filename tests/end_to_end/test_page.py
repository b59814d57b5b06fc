"""report.html, in a real browser."""

import shutil
from pathlib import Path

import pytest
from browser import CHROMIUM, Browser
from support import Workspace

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="there is no Chromium on the PATH")

LEDGER = """
    contract Ledger {
        uint8 total;
        uint8 step;
        function choose(uint8 size) external { step = size; }
        function add() external { unchecked { total += step; } }
        function locked(uint key) external {
            require(keccak256(abi.encode(key)) == 0, "wrong key");
            total = 1;
        }
    }
"""
OPEN_ALL = "document.querySelectorAll('details').forEach(details => details.open = true)"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


@pytest.fixture(scope="module")
def ledger(tmp_path_factory):
    space = Workspace(tmp_path_factory.mktemp("ledger"))
    run = space.fuzz(space.source(LEDGER))
    assert run.only_finding()["kind"] == "integer-overflow"
    return run.out / "report.html"


def texts(browser, selector):
    return browser.value_of(f"[...document.querySelectorAll({selector!r})].map(element => element.textContent)")


def open_all(browser, page, **looks):
    browser.open(page, **looks)
    browser.value_of(OPEN_ALL)
    browser.settle()
    assert browser.seen("Runtime.exceptionThrown") == browser.seen("Log.entryAdded") == []


def test_it_shows_the_finding_the_coverage_and_why_code_was_not_reached(browser, ledger):
    open_all(browser, ledger)
    assert "Integer overflow" in texts(browser, ".finding summary")[0]
    assert "Ledger.add()" in texts(browser, ".finding .steps li")[-1]
    assert "total += step" in texts(browser, ".fault")[0]
    assert "total" in texts(browser, ".finding td")
    path = texts(browser, ".path li")
    assert "size" in path[0] and "is stored" in path[-1]
    assert [line.split()[-3:] for line in texts(browser, ".line.missed")] == [["total", "=", "1;"]]
    assert "wrong key" in texts(browser, ".line.partly")[0]
    worst = texts(browser, "#functions tbody tr")[0]
    assert "Ledger.locked" in worst and "never" in worst and "wrong key" in worst
    assert browser.value_of("document.querySelector('svg .curve').getTotalLength()") > 500
    assert "random walks" in texts(browser, "#search td")


def test_it_asks_for_nothing_but_itself(browser, ledger):
    open_all(browser, ledger)
    assert [sent["request"]["url"] for sent in browser.seen("Network.requestWillBeSent")] == [ledger.as_uri()]


def test_a_contracts_strings_stay_text(browser, space):
    shutil.copy(Path(__file__).with_name("awkward.sol"), space.folder / "<i>&'.sol")
    run = space.fuzz("<i>&'.sol")
    open_all(browser, run.out / "report.html")
    assert browser.value_of("document.title") == "assay: <i>&'.sol"
    assert browser.value_of("document.querySelectorAll('script, img, [onclick]').length") == 2
    assert run.only_finding()["message"] in texts(browser, ".message")
    shown = browser.value_of("document.querySelector('main').textContent")
    assert "\"</script><script>document.title='owned'</script><!-- \\x1b[2J\\x07" in shown
    assert "<img src=x onerror=" in shown
    assert not set(shown + run.stdout + run.stderr) & set("\x1b\x07\r\x00\u202e")


def test_it_works_by_keyboard(browser, ledger):
    browser.open(ledger)
    for _ in range(30):
        browser.press("Tab")
        if browser.value_of("document.activeElement.matches('.file summary')"):
            break
    assert texts(browser, ".line.ran") == []
    browser.press("Enter")
    assert texts(browser, ".line.ran") != []


def test_it_follows_the_systems_scheme_until_told_otherwise(browser, ledger):
    def brightness():
        return int(browser.value_of("getComputedStyle(document.body).backgroundColor")[4:].split(",")[0])

    browser.open(ledger, scheme="dark")
    assert brightness() < 50
    browser.value_of("document.getElementById('theme').click()")
    assert brightness() > 200


def test_it_fits_a_phone(browser, ledger):
    open_all(browser, ledger, width=360)
    assert browser.value_of("document.documentElement.scrollWidth") <= 360


def test_a_large_projects_source_is_laid_out_only_when_asked_for(browser, space):
    for i in range(200):
        space.source(
            f"library L{i} {{ function f(uint x) internal pure returns (uint) {{ return x; }} }}", name=f"L{i}.sol"
        )
    imports = "".join(f'import "./L{i}.sol";' for i in range(200))
    calls = "".join(f"total = L{i}.f(x);" for i in range(200))
    run = space.fuzz(
        space.source(f"{imports} contract All {{ uint total; function f(uint x) public {{ {calls} }} }}"), calls=200
    )
    browser.open(run.out / "report.html")
    assert (len(texts(browser, ".file")), len(texts(browser, ".line"))) == (201, 0)
    browser.value_of(
        "{ const box = document.querySelector('input'); box.value = 'L17.'; box.dispatchEvent(new Event('input')) }"
    )
    assert texts(browser, ".file:not([hidden]) code") == ["L17.sol"]


def test_bytecode_has_a_page_too(browser, space):
    run = space.fuzz(space.bytecode(space.source(LEDGER), "Ledger"))
    open_all(browser, run.out / "report.html")
    assert texts(browser, ".finding .place") == [f"Ledger, pc {run.only_finding()['pc']}"]


def test_it_has_the_properties_the_obstacles_and_each_findings_trace(browser, space):
    rule = "function echidna_low() external view returns (bool) { return step < 9; }\nfunction add("
    run = space.fuzz(space.source(LEDGER.replace("function add(", rule).replace("wrong key", "<img src=x>")))
    open_all(browser, run.out / "report.html")
    assert any("echidna_low" in row and "failed" in row for row in texts(browser, "#properties tbody tr"))
    blocked = texts(browser, "#blocked")[0]
    assert "keccak256(abi.encode(key)) == 0" in blocked and "<img src=x>" in blocked
    assert not browser.value_of("document.querySelectorAll('img').length")
    assert any("Ledger.step: 0 → " in text for text in texts(browser, ".finding .trace"))


def test_it_holds_hundreds_of_findings_and_files(browser, space):
    count = 200
    for i in range(count):
        part = f"contract Part{i} {{ uint n{i}; function f{i}(bool b) external {{ n{i}++; assert(b); }} }}"
        space.source(part, name=f"Part{i}.sol")
    wholes = [range(first, first + 20) for first in range(0, count, 20)]
    source = "".join(f'import "./Part{i}.sol";\n' for i in range(count))
    source += "".join(f"contract W{w[0]} is {', '.join(f'Part{i}' for i in w)} {{}}\n" for w in wholes)
    source += f"contract All {{ constructor() {{ {' '.join(f'new W{w[0]}();' for w in wholes)} }} }}"
    run = space.fuzz(space.source(source), contract="All", kinds="assertion", calls=60_000)
    assert len(run.findings) == count
    open_all(browser, run.out / "report.html")
    assert len(texts(browser, ".finding")) == count
    assert sum("Part" in name for name in texts(browser, "#coverage summary")) == count
    assert browser.value_of("document.documentElement.scrollWidth <= innerWidth")
