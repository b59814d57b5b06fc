"""The three papers' methods, against a scripted model."""

import json
import re
import signal
import subprocess

import pytest
from scripted_model import FUND, JOIN, NAME, SAFE, THEFT, call, fuzz, seeds
from support import ASSAY, HANG_SECONDS, Run


@pytest.fixture
def safe(space):
    return space.source(SAFE)


def script_in(request):
    return [json.loads(line) for line in re.findall(r"^\d+\. (\{.*)$", request.prompt, re.MULTILINE)]


def reflecting_team(server):
    """Each agent mends one fault of the draft, and only once the feedback has shown that fault."""

    def refiner(request):
        calls = script_in(request)
        if 'Reverted: "members only", at line' in request.prompt and len(calls) == 3:
            calls.insert(1, call("join", sender="bob"))
        return {"calls": calls}

    def checker(field, key, sign, index, mended):
        def answer(request):
            values = [each[key] for each in script_in(request)]
            if sign in request.prompt:
                values[index] = mended
            return {field: values}

        return answer

    server.answer_by_role(
        drafter={"calls": [FUND, call("unlock", "please"), call("steal")]},
        refiner=refiner,
        functions=checker("functions", "function", "FunctionNotFound", -1, "drain"),
        arguments=checker("arguments", "arguments", 'Reverted: "say what Ali Baba said"', 2, ["open sesame"]),
        senders=checker("senders", "sender", 'Reverted: "members only"', 1, "attacker"),
        values=checker("values", "value", 'Reverted: "joining costs 1 gwei"', 1, "1 gwei"),
    )


def test_reflection_repairs_a_draft_and_finds_what_the_search_misses(space, server, safe):
    space.fuzz(safe, calls=300_000, out="alone").assert_clean()
    reflecting_team(server)
    flags = [f"--llm={server.url}", f"--model={NAME}", "--llm-cache=cache", "--disable=seeds,scores"]
    command = [ASSAY, "fuzz", safe, *flags, "--jobs=2", "--out=out", f"--time={HANG_SECONDS}"]
    with subprocess.Popen(command, cwd=space.folder, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert any("The model's agents proposed" in line for line in process.stdout)
            process.send_signal(signal.SIGINT)
            process.stdout.read()
            run = Run(process.wait(), "", "", space.folder / "out")
        finally:
            process.kill()
    (leak,) = (finding for finding in run.findings if finding["kind"] == "ether-leak")
    assert (leak["function"], leak["model"]["method"]) == ("drain", "agents")
    assert "transfer(address(this).balance)" in server.asked("drafter")[0].prompt.split("The goal")[1]
    assert space.replay(run.saved(leak)).status == 1


def test_global_reflection_comes_before_local(space, server, safe):
    reflecting_team(server)
    run = fuzz(space, server, safe, method="agents")
    assert run.only_finding()["model"] == {"method": "agents", "mutated": False}
    first_round = ["drafter", "refiner", "functions", "arguments", "senders", "values"]
    # By the second round every function exists, so that checker is not asked.
    assert [request.role for request in server.requests[:8]] == [*first_round, "refiner", "arguments"]
    line = space.line_of(safe, "members only")
    assert f'"members only", at line {line}: require(isMember' in server.asked("refiner")[0].prompt


def test_without_reflection_the_draft_fails(space, server, safe):
    reflecting_team(server)
    fuzz(space, server, safe, "--llm-rounds=0", method="agents").assert_clean()
    assert {request.role for request in server.requests} == {"drafter"}


def test_an_agent_changes_only_its_own_field(space, server, safe):
    draft = [FUND, JOIN, call("unlock", "please"), call("drain")]
    everything = {
        "calls": THEFT,
        "functions": ["fund"] * 4,
        "arguments": [each["arguments"] for each in THEFT],
        "senders": [each["sender"] for each in draft],
        "values": [each["value"] for each in draft],
    }
    server.answer_by_role(drafter={"calls": draft}, refiner=everything, senders=everything, values=everything)
    fuzz(space, server, safe, method="agents").assert_clean()
    server.answer_by_role(drafter={"calls": draft}, arguments=everything)
    assert fuzz(space, server, safe, "--llm-cache=other", method="agents", out="second").status == 1


def test_reflection_ends_after_ten_rounds(space, server, safe):
    server.answer_by_role(
        drafter=lambda request: {"calls": [FUND, call("unlock", "0")]} if request.number == 1 else {},
        arguments=lambda request: {"arguments": [[], [str(request.number)]]},
    )
    fuzz(space, server, safe, method="agents").assert_clean()
    assert len(server.asked("refiner")) == 10


def test_feedback_has_the_papers_signals(space, server, safe):
    draft = [
        call("steal"),
        call("unlock"),
        call("drain", sender="0x1234"),
        call("drain", value="1"),
        call("fund", value="lots"),
        FUND,
    ]
    server.answer_by_role(drafter={"calls": draft})
    fuzz(space, server, safe, method="agents")
    feedback = server.asked("refiner")[0].prompt.split("What happened")[1]
    signals = ["FunctionNotFound", "ArgumentMismatch", "SenderError", "NonPayableFunction", "IncorrectTransactionValue"]
    assert re.findall(r"^\d\. (\w+)", feedback, re.MULTILINE) == [*signals, "Succeeded"]
    assert "VulnerabilityNotFound" in feedback


def test_seeds_pass_through_the_five_layers(space, server, safe):
    server.answer_by_role(
        summariser={"drain": "Pays everything out once the safe is open."},
        sequencer=seeds([FUND], [FUND, JOIN, call("unlock", "a", "b")]),
        repairer={"calls": [FUND, JOIN, call("unlock", "open sesame")]},
        optimiser=seeds(THEFT),
    )
    run = fuzz(space, server, safe, method="seeds")
    assert run.only_finding()["model"] == {"method": "seeds", "mutated": False}
    assert "The model's seeds proposed this." in run.stdout
    summariser, sequencer, repairer, optimiser = server.requests[:4]
    assert [summariser.role, repairer.role] == ["summariser", "repairer"]
    assert "drain: Pays everything out" in sequencer.prompt
    assert "ArgumentMismatch" in repairer.prompt
    # It is shown the seed that covers most.
    assert [each["function"] for each in script_in(optimiser)] == ["fund", "join", "unlock"]
    assert "so far" not in sequencer.prompt
    assert "so far" in server.asked("sequencer")[1].prompt


def test_the_top_half_of_the_seeds_stay_though_they_do_nothing_new(space, server):
    source = space.source("contract Box { uint x; function set(uint y) external { x = y; } function f() external {} }")
    first = seeds([call("set", "100"), call("f")])
    later = seeds(*([call("set", str(value))] + [call("f")] * (value < 104) for value in range(101, 106)))
    server.answer_by_role(sequencer=first, optimiser=later)
    fuzz(space, server, source, "--disable=states", method="seeds")
    corpus = (space.folder / "out/corpus/Box.jsonl").read_text()
    kept = [value for value in range(100, 106) if f"{value:064x}" in corpus]
    assert kept == [100, 101, 102]


PROPERTIES = """
contract Steps {
    uint stage;
    function first() external { stage = 1; }
    function second() external { stage = stage == 1 ? 2 : 0; }
    function third() external { stage = stage == 2 ? 3 : 0; }
    function echidna_early() external view returns (bool) { return stage < 3; }
    function echidna_bounded() external view returns (bool) { return stage < 9; }
}
"""


def test_each_producer_is_asked_at_three_temperatures_and_its_sequences_are_run(space, server):
    scores = {"first": 10, "second": "20", "third": 900}
    plans = {"sequences": [{"functions": ["first", "second", "third"], "score": 90}]}
    server.answer_by_role(complexity=scores, vulnerability=scores, invariant=scores, sequences=plans)
    run = fuzz(space, server, space.source(PROPERTIES), method="scores")
    assert run.only_finding()["model"] == {"method": "scores", "mutated": False}
    assert "warning" not in run.stderr
    for role, times in {"complexity": 1, "vulnerability": 1, "invariant": 2, "sequences": 1}.items():
        assert [request.body["temperature"] for request in server.asked(role)] == [0.9, 0.95, 1] * times
    assert "The property echidna_bounded" in server.asked("invariant")[0].prompt
    assert "return stage < 9" in server.asked("invariant")[0].prompt


def test_scores_steer_the_searchs_work(space, server):
    body = "(uint x) external { if (x % 3 == 0) N++; else if (x % 7 == 1) N += 2; else if (N > 4) N = x; }"
    functions = "".join(f"uint n{name}; function {name}{body.replace('N', f'n{name}')}\n" for name in "abcd")
    source = space.source(f"contract Four {{ {functions} }}")

    def share_of_a(favourite):
        scores = {name: 100 * (name == favourite) for name in "abcd"}
        server.answer_by_role(complexity=scores, vulnerability=scores)
        flags = [f"--llm-cache={favourite}.cache", "--calls=600000"]
        # The second run has its answers from the cache, and so from the start.
        fuzz(space, server, source, *flags, method="scores", out=f"{favourite}.first")
        report = fuzz(space, server, source, *flags, method="scores", only=False, out=favourite).report
        return next(row["calls"] for row in report["functions"] if row["function"] == "a") / report["calls"]

    assert share_of_a("a") > 1.3 * share_of_a("b")


def test_a_finding_of_the_searchs_own_does_not_credit_the_model(space, server):
    source = space.source("contract C { function f(uint x) external pure { assert(x != 7); } }")
    run = fuzz(space, server, source, "--calls=20000", only=False)
    assert run.only_finding()["model"] is None
    assert space.fuzz(source, out="alone").report["model"] is None


RULES = """
contract Rules {
    uint96 last;
    function pay() external payable { last = uint96(msg.value); assert(last == msg.value); }
    function inner() external view { assert(msg.sender != address(this)); }
    function forward(address to, bytes calldata data) external {
        uint id = block.chainid;
        (bool done,) = to == address(this) ? (false, bytes("")) : to.call(data);
        assert(!done || id == block.chainid);
    }
}
"""
CHEATS, CHAIN_ID = "0x7109709ECfa91a80626fF3989D68f67F5b1DD12D", f"0x4049ddd2{7:064x}"


@pytest.mark.parametrize(
    ("proposed", "signal"),
    [
        (call("inner", sender="Rules"), "SenderError"),
        (call("pay", value="2**96"), "IncorrectTransactionValue"),
        (call("forward", CHEATS, CHAIN_ID), "ArgumentMismatch"),
    ],
)
def test_a_proposal_keeps_to_the_sandboxs_rules(space, server, proposed, signal):
    server.answer_by_role(sequencer=seeds([call("pay"), proposed]))
    run = fuzz(space, server, space.source(RULES), "--kinds=assertion", method="seeds")
    assert signal in run.stderr
    run.assert_clean()


SPELLINGS = """
contract Spellings {
    enum Side { Left, Right }
    struct Order { address to; uint amount; }
    uint immutable start = block.timestamp;
    uint stage;

    /// Comes first.
    function put(address) external { stage = 0; }
    function put(uint x) external { if (x == 3) stage = 1; }
    function early() external { require(stage == 9); stage = 0; }
    function last(Side side, Order calldata order) external view {
        assert(!(stage == 1 && side == Side.Right && order.amount == 4 && block.timestamp >= start + 3 days));
    }
}
"""


def test_overloads_enums_structs_and_waits_mean_what_was_written(space, server):
    calls = [
        call("Spellings.put(uint)", 3),
        call("early()", wait="3 days"),
        call("LAST", "Side.Right", {"amount": 4, "to": "bob"}),
    ]
    server.answer_by_role(sequencer=seeds(calls))
    assert fuzz(space, server, space.source(SPELLINGS), method="seeds").only_finding()["function"] == "last"
    assert "/// Comes first.\nfunction put(address)" in server.requests[0].prompt
    assert "for Solidity 0.8.28" in server.requests[0].prompt


def test_without_source_the_context_comes_from_the_abi(space, server, safe):
    server.answer_by_role(sequencer=seeds(THEFT))
    assert fuzz(space, server, space.bytecode(safe, "Safe"), method="seeds").status == 1
    prompt = server.requests[0].prompt
    assert "The source is not available" in prompt
    assert "unlock(string word)" in prompt
    assert "join() payable" in prompt


def test_context_is_cut_to_the_window_and_keeps_what_a_function_depends_on(space, server):
    padding = "".join(
        f"uint v{i}; function pad{i}(uint x) external {{ v{i} = x; /* {'.' * 120} */ }}\n" for i in range(60)
    )
    source = space.source(
        f"""
        contract Large {{
            address heir;
            {padding}
            modifier onlyHeir() {{ require(msg.sender == heir); _; }}
            function name(address who) external {{ heir = who; }}
            function end() external onlyHeir {{ selfdestruct(payable(heir)); }}
        }}
        """
    )
    server.models = [{"id": NAME, "max_model_len": 2048}]
    fuzz(space, server, source, "--llm-requests=2", method="agents")
    (request,) = server.requests
    assert sum(len(message["content"]) for message in request.body["messages"]) / 3 + request.body["max_tokens"] < 2048
    for part in ("address heir;", "modifier onlyHeir()", "heir = who;", "selfdestruct(payable(heir))", "writes heir"):
        assert part in request.prompt
    assert "v59 =" not in request.prompt


def test_a_comment_stays_data(space, server):
    comment = "// ``` {{goal}} {{format}} %s \x1b[2J"
    source = space.source(f"contract C {{ uint x; function f() external {{ {comment}\n x++; }} }}")
    fuzz(space, server, source, method="seeds")
    inside = server.requests[0].prompt.split("````")[1]
    assert "// ``` {{goal}} {{format}} %s \\x1b[2J" in inside
