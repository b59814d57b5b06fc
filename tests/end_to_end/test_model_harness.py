"""A model that writes the harness."""

import json
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from scripted_model import NAME, SAFE, fuzz
from support import ASSAY, HANG_SECONDS, ROOT, SLOWNESS, Workspace
from test_harness import BARE, forge, needs_forge
from test_written_tests import adopt, assert_fail_by_their_harm, assert_pass

NOTHING = {"code": "", "properties": [], "remove": []}
RECORDED = Path(__file__).parent / "recorded"
PUZZLES = ROOT / "bench/puzzles"
QUOTE = "no account may send more than 1000 points in one calendar day"
COUNTING = """
mapping(address => mapping(uint256 => uint256)) sent;
bool isOver;
function target_send(uint256 seed, address to, uint256 amount) external asActor(seed) {
    target.send(anyActor(to), amount = bound(amount, 0, 1100));
    if ((sent[actor][block.timestamp / 1 days] += amount) > 1000) isOver = true;
}
"""


def changes(code="", *properties, remove=()):
    return {"code": code, "properties": list(properties), "remove": list(remove)}


def rule(name="dailyLimit", body="return !isOver;", quote=QUOTE):
    return {"name": name, "quote": quote, "body": body}


def verdict(word, name="dailyLimit", **mending):
    return (
        NOTHING | {"verdicts": [{"property": name, "reason": "setTier clears the count.", "verdict": word}]} | mending
    )


def run_on(space, server, name="CommentRule.sol", *words, **answers):
    server.answer_by_role(**{"reviser": NOTHING} | answers)
    source = space.write("src/Points.sol", (PUZZLES / name).read_text())
    return fuzz(space, server, source, *words, method="harness")


@needs_forge
def test_a_rule_in_a_comment_is_found_judged_and_replayed(space, server):
    run = run_on(space, server, author=changes(COUNTING, rule()), judge=verdict("bug"))
    finding = run.only_finding()
    assert (finding["severity"], finding["file"], finding["line"]) == ("medium", "src/Points.sol", 4)
    assert f"Model-written, from Points.sol:4: {QUOTE}" in finding["message"]
    assert "setTier clears the count." in finding["message"]
    assert finding["steps"][0] == "deployer: new Target()"
    assert all(": Target." in step for step in finding["steps"][1:]) and "setTier" in "".join(finding["steps"])
    assert [request.role for request in server.requests] == ["author", "judge", "reviser"]
    assert "Target.setTier(" in server.asked("judge")[0].prompt
    assert "No property notices this planted fault: dropped write in send" in server.asked("reviser")[0].prompt

    replayed = json.loads(space.replay(run.saved(finding), "--format=json").stdout)["finding"]
    assert (replayed["severity"], replayed["steps"]) == ("medium", finding["steps"][1:])
    tests = adopt(space, run)
    (left_out,) = space.fuzz("src/Points.sol", calls=100).report["left_out"]
    assert "its property is a model's" in left_out["why"]
    assert_fail_by_their_harm(space, tests)
    space.write("src/Points.sol", (PUZZLES / "CommentRule.fixed.sol").read_text())
    assert space.replay(run.saved(finding)).status == 0
    assert_pass(space, tests)


def test_a_wrong_property_is_mended_once_and_never_reported(space, server):
    wrong, still_wrong = (
        rule(body="return target.points(alice) < 5000;"),
        rule(body="return target.points(bob) < 5000;"),
    )
    mendings = iter([still_wrong, wrong])
    run = run_on(
        space,
        server,
        "CommentRule.fixed.sol",
        author=changes("", wrong),
        judge=lambda _: verdict("wrong property", properties=[next(mendings)]),
    )
    run.assert_clean()
    assert len(server.asked("judge")) == 2
    assert "dailyLimit was removed: it still fails after it was mended" in server.asked("reviser")[0].prompt


def test_a_failure_that_the_model_does_not_judge_is_no_finding(space, server):
    run = run_on(space, server, author=changes(COUNTING, rule()), judge="I would rather not say.")
    run.assert_clean()
    assert "dailyLimit fails, but the model did not judge it" in run.stderr


def test_errors_and_handlers_that_never_succeed_go_back(space, server):
    first = changes(
        "function misspelt() external { target.sned(); }",
        rule("invented", "return true;", "points can never be lost"),
        rule("code", "return true;", "require(a.sentToday <= 1000"),
    )
    second = changes(
        """function stuck(uint256 seed) external asActor(seed) { target.setTier(7); }
        function idle() external {}
        function nobody() external { target.setTier(1); }""",
        remove=["misspelt"],
    )
    answers = iter([second])
    run_on(space, server, author=first, reviser=lambda _: next(answers, NOTHING)).assert_clean()
    errors, results = (request.prompt for request in server.asked("reviser"))
    assert 'misspelt does not compile: Member "sned" not found' in errors
    for name in ("invented", "code"):
        assert f"{name} was refused: its quote is not in a comment or a doc" in errors
    assert 'stuck never succeeded: "tier" in Target.setTier at `tier < 3`, with 7 >= 3' in results
    assert "idle never made a call that succeeded" in results
    assert "nobody makes a call as no actor" in results


def test_what_still_does_not_compile_costs_only_itself(space, server):
    broken = changes(COUNTING + "function misspelt() external { target.sned(); }", rule())
    assert run_on(space, server, author=broken, judge=verdict("bug")).only_finding()["kind"] == "property"


def test_a_handlers_calls_are_judged_by_the_oracles_and_replay_without_it(space, server):
    code = """function say(uint256 seed) external asActor(seed) {
        safe.unlock(string.concat("open ", "sesame"));
    }"""
    server.answer_by_role(author=changes(code), reviser=NOTHING)
    run = fuzz(space, server, space.source(SAFE), method="harness")
    finding = run.only_finding()
    assert (finding["kind"], finding["model"]["method"]) == ("ether-leak", "harness")
    assert any(step.endswith(': Safe.unlock("open sesame")') for step in finding["steps"])
    assert "say what Ali Baba said" in server.asked("author")[0].prompt.split("A brief run gave")[1]
    shutil.rmtree(run.out / "harness")
    assert space.replay(run.saved(finding)).status == 1


GUARDED = """
contract Guarded {
    address public owner = msg.sender;
    /// Nobody but the owner can ever open the gate.
    bool public isOpen;

    function open() external { require(msg.sender == owner && block.timestamp == 1); isOpen = true; }
    function grant(address to) external { require(msg.sender == owner && to == address(this)); isOpen = true; }
    function ask(address whom, bytes calldata data) external {
        (bool ok,) = whom.call(data);
        require(ok && data.length > 99);
    }
}
"""
CHEATS = "address(uint160(uint256(keccak256('hevm cheat code'))))"
STORE = 'abi.encodeWithSignature("store(address,bytes32,bytes32)", guarded, 0, uint256(1) << 160)'
WRITE = 'abi.encodeWithSignature("writeFile(string,string)", "stolen.txt", "x")'
REFUSED = {
    "stores": "function stores() external { vm.store(address(guarded), 0, bytes32(uint256(1) << 160)); }",
    "raw": f"function raw() external {{ {CHEATS}.call({STORE}); }}",
    "low": "function low() external { assembly { sstore(0, 1) } }",
    "typed": "function typed() external { abi.decode(msg.data, (function() external))(); }",
    "deploys": "function deploys() external { new Guarded(); }",
    "early": f"bytes early = callWith(address(1), 0, {WRITE});",
    "hidden": "function hidden() external { // \u2028 \x0b vm.store(address(0), 0, 0);\n }",
    "setting": "/// forge-config: default.ffi = true\nfunction setting() external {}",
    "guarded_grant": "function guarded_grant() external {}",
}
RUN = f"""
function asOwner() external {{ actAs(guarded.owner()); guarded.grant(address(guarded)); }}
function direct(uint256 s) external asActor(s) {{ callWith({CHEATS}, 0, {STORE}); }}
function byDeputy(uint256 s) external asActor(s) {{ guarded.ask({CHEATS}, {STORE}); }}
function writes(uint256 s) external asActor(s) {{ guarded.ask({CHEATS}, {WRITE}); }}
function signs() external {{ sign(deployer, 0); skip(1); }}
"""


@needs_forge
def test_solidity_that_cheats_gets_nothing(space, server):
    space.write("foundry.toml", '[profile.default]\nfs_permissions = [{access = "read-write", path = "."}]\n')
    space.source(GUARDED, name="src/Guarded.sol")
    shut = rule("shut", "return !guarded.isOpen();", "Nobody but the owner can ever open the gate")
    escape = rule("escape", "return true; } function free() external { if (true) {", shut["quote"])
    first = changes("\n".join(REFUSED.values()) + RUN, shut, escape)
    answers = iter([changes(remove=["guarded_grant"])])
    server.answer_by_role(
        author=first, reviser=lambda _: next(answers, NOTHING), judge=verdict("wrong property", "shut")
    )
    fuzz(space, server, ".", method="harness").assert_clean()
    told = server.asked("reviser")[0].prompt.split("as it stands gave")[1]
    for name in (*REFUSED, "escape"):
        assert f"{name} was refused" in told
    assert 'asOwner never succeeded: "actAs: not an actor"' in told
    for name in ("direct", "signs"):
        assert f"{name} never succeeded" in told
    for name in ("byDeputy", "writes"):
        assert f"{name} uses a cheatcode" in told
    (judged,) = server.asked("judge")
    assert "deployer: Guarded.grant(Guarded)" in judged.prompt
    assert not (space.folder / "stolen.txt").exists()


FEES = """
interface Hevm {
    function store(address, bytes32, bytes32) external;
    function startPrank(address, address) external;
}
contract Fees {
    /// The fee is never above a hundred. 总质押量始终由代币全额支持不得超发
    uint256 public fee;
    uint256 public count;
    address public owner = msg.sender;
    function setFee(uint256 newFee) external { require(msg.sender == owner && newFee <= 1000); fee = newFee; }
    function add() external { count++; }
}
"""
FEE_QUOTE = "The fee is never above a hundred"


def write_for_fees(space, server, **answers):
    space.write("foundry.toml", "")
    space.source(FEES, name="src/Fees.sol")
    server.answer_by_role(**{"reviser": NOTHING} | answers)
    flags = [f"--llm={server.url}", f"--model={NAME}", "--llm-cache=cache", "--calls=5000", "--format=json"]
    run = space.run("harness", ".", *flags)
    result = json.loads(run.stdout)
    return run, result, {each["what"]: each["why"] for each in result["left_out"]}


@needs_forge
def test_a_handler_that_cheats_is_not_saved(space, server):
    code = f"""
    function stores() external {{ try Hevm({CHEATS}).store(address(fees), 0, 0) {{}} catch {{}} }}
    function usurps() external {{ Hevm({CHEATS}).startPrank(fees.owner(), alice); fees.setFee(7); }}
    function mistyped() external {{ fees.setFee(true); }}"""
    mend = iter([changes(remove=["mistyped"])])
    run, result, left_out = write_for_fees(space, server, author=changes(code), reviser=lambda _: next(mend, NOTHING))
    assert run.status == 0, run.stderr
    assert "mistyped does not compile: Invalid type for argument" in server.asked("reviser")[0].prompt
    assert left_out["stores"] == "it uses a cheatcode" and "as no actor" in left_out["usurps"]
    assert "Hevm" not in (space.folder / result["file"]).read_text()


@needs_forge
def test_each_verdict_stays_with_its_property_whatever_is_removed_later(space, server):
    rules = (
        rule("fee_cap", "return fees.fee() <= 100;", FEE_QUOTE),
        rule("cap", "return fees.count() == 0;", FEE_QUOTE),
        rule("chinese", "return true;", "总质押量始终由代币全额支持不得超发"),
    )
    verdicts = NOTHING | {
        "verdicts": verdict("bug", "fee_cap")["verdicts"] + verdict("wrong property", "cap")["verdicts"]
    }
    later = changes(remove=["fees_setFee"])
    run, result, left_out = write_for_fees(space, server, author=changes("", *rules), judge=verdicts, reviser=later)
    assert run.status == 1, run.stderr
    holding = {each["name"]: each["holds"] for each in result["properties"]}
    assert holding == {"invariant_fee_cap": False, "invariant_chinese": True}
    assert left_out["fees_setFee"] == "the model removed it" and "the model's property cap" in left_out


LEAKY = """
contract Leaky {
    function fund() external payable {}
    function take() external { payable(msg.sender).transfer(address(this).balance); }
}
"""


@pytest.mark.parametrize(
    "nonsense",
    [
        "Certainly! Here is a harness.",
        {"code": 7, "properties": [None, 3, {"name": [], "quote": {}, "body": 1}], "remove": [{}, "", "passTime"]},
        changes('}}} /* " function ( \\ \x7f ((('),
        changes("function spin() external { for (;;) {} } function deep() public { deep(); }"),
    ],
    ids=["prose", "shapes", "noise", "endless"],
)
def test_nonsense_costs_neither_a_finding_nor_the_run(space, server, nonsense):
    server.answer = lambda request: nonsense
    flags = [f"--llm={server.url}", f"--model={NAME}", "--llm-cache=cache", "--jobs=1", f"--time={HANG_SECONDS}"]
    command = [ASSAY, "fuzz", space.source(LEAKY), *flags]
    with subprocess.Popen(command, cwd=space.folder, stdout=subprocess.PIPE, text=True) as run:
        while not server.asked("summariser") and run.poll() is None:  # the next method
            time.sleep(0.05)
        run.send_signal(signal.SIGINT)
        assert "high: ether-leak in Leaky.take" in run.communicate()[0]
    assert run.returncode == 1 and server.asked("author") and server.asked("summariser")


def test_without_a_limit_the_run_waits_for_the_harness(space, server):
    """Sixty contracts share the usual minute."""
    others = "".join(f"contract Z{number} {{ function f() external {{}} }}" for number in range(59))
    say = 'function say(uint256 seed) external asActor(seed) { safe.unlock(string.concat("open ", "sesame")); }'
    server.answer_by_role(author=lambda _: time.sleep(2) or changes(say), reviser=NOTHING)
    run = fuzz(space, server, space.source(SAFE + others), "--stop-on-finding", method="harness", only=False)
    assert run.only_high_finding()["model"]["method"] == "harness"


def test_a_model_that_does_not_answer_does_not_hold_the_run(space, server):
    server.answer = lambda request: server.ended.wait()
    run = fuzz(space, server, space.source(LEAKY), f"--time={SLOWNESS}", method="harness", only=False)
    assert run.only_high_finding()["kind"] == "ether-leak"
    assert "The run ended before the model's harness was done" in run.stderr


def test_it_is_the_first_method(space, server):
    server.answer_by_role(author=NOTHING)
    flags = [f"--llm={server.url}", f"--model={NAME}", "--llm-cache=cache", "--llm-only", "--llm-requests=3"]
    space.run("fuzz", space.source(SAFE), *flags)
    assert [request.role for request in server.requests] == ["author", "summariser"]


def test_the_model_may_choose_the_constructors_arguments(space, server):
    source = """
    contract Capped {
        /// The cap is never reached exactly.
        uint256 public cap;
        uint256 public total;
        constructor(uint256 cap_) { cap = cap_; }
        function add(uint8 amount) external { total += amount; require(total <= cap); }
    }"""
    answer = changes(
        "", rule("below", "return capped.total() != 777 || capped.cap() != 777;", "The cap is never reached")
    )
    answer["deployments"] = [{"contract": "Capped", "arguments": ["777"], "value": "0"}]
    server.answer_by_role(author=answer, reviser=NOTHING, judge=verdict("bug", "below"))
    finding = fuzz(space, server, space.source(source), method="harness").only_finding()
    assert finding["steps"][0] == "deployer: new Capped(777)"


@needs_forge
def test_a_witness_keeps_the_waits_that_the_projects_settings_add(space, server):
    space.write("foundry.toml", "[invariant]\nmax_time_delay = 604800\nmax_block_delay = 100\n")
    source = """
    contract Offer {
        /// The offer cannot be taken after its first day.
        uint256 public takenAfter;
        uint256 start = block.timestamp;
        function take() external { takenAfter = block.timestamp - start; }
    }"""
    space.source(source, name="src/Offer.sol")
    late = rule("inTime", "return offer.takenAfter() <= 1 days;", "The offer cannot be taken after its first day")
    server.answer_by_role(
        author=changes("", late, remove=["passTime"]), reviser=NOTHING, judge=verdict("bug", "inTime")
    )
    finding = fuzz(space, server, ".", method="harness").only_finding()
    assert "(after " in finding["steps"][-1] and "Offer.take()" in finding["steps"][-1]


@needs_forge
def test_the_command_saves_a_suite_that_forge_runs_and_reads_the_docs(tmp_path, server):
    space = Workspace(shutil.copytree(BARE, tmp_path / "bare"))
    (tmp_path / "private.md").write_text("Desk: the words of another project")
    (space.folder / "linked.md").symlink_to(tmp_path / "private.md")
    free = rule("noInterest", "return desk.deposited(alice) <= receipt.totalSupply();", "Interest is never charged.")
    server.answer_by_role(author=changes("", free), reviser=NOTHING)
    flags = [f"--llm={server.url}", f"--model={NAME}", "--llm-cache=cache", "--calls=30000", "--format=json"]
    run = space.run("harness", ".", *flags)
    assert run.status == 0, run.stderr
    (written,) = (each for each in json.loads(run.stdout)["properties"] if each["model_written"])
    assert written["claim"] == "Model-written, from README.md: Interest is never charged." and written["holds"]
    prompt = server.asked("author")[0].prompt
    assert "A lending desk." in prompt and "desk = new Desk(admin);" in prompt and "another project" not in prompt
    done = forge(space, "DeskInvariants")
    assert done.returncode == 0 and "[PASS] invariant_noInterest" in done.stdout, done.stdout + done.stderr


@pytest.mark.parametrize("recording", sorted(path.stem for path in RECORDED.glob("*.json")))
def test_a_strong_models_recorded_answers(space, server, recording):
    """Each role gets its answers in the order that they were given."""
    recorded = json.loads((RECORDED / f"{recording}.json").read_text())
    answers = {role: iter(given) for role, given in recorded["answers"].items()}
    server.answer = lambda request: next(answers.get(request.role, iter([])), NOTHING)
    source = space.write("Contract.sol", (ROOT / recorded["source"]).read_text())
    run = fuzz(space, server, source, "--contract=Target", method="harness")
    assert sorted({finding["kind"] for finding in run.findings}) == recorded["kinds"]
    assert run.status == bool(recorded["kinds"])
