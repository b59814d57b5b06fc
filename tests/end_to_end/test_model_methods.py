"""The three papers' methods, against a scripted model."""

import json
import re
import signal
import subprocess

import pytest
from scripted_model import FUND, JOIN, NAME, SAFE, THEFT, call, fuzz, seeds
from support import ASSAY, CURRENT, HANG_SECONDS, Run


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
    flags = [f"--llm={server.url}", f"--model={NAME}", "--llm-cache=cache", "--disable=harness,seeds,scores"]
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
    # The word is not looked at until a call gets as far as its check.
    rounds = ["refiner", "functions", "senders", "values"], ["refiner", "arguments"]
    assert [request.role for request in server.requests[:7]] == ["drafter", *rounds[0], *rounds[1]]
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
        drafter=lambda request: {"calls": [JOIN, call("unlock", "0")]} if request.number == 1 else {},
        arguments=lambda request: {"arguments": [[], [str(request.number)]]},
    )
    fuzz(space, server, safe, method="agents").assert_clean()
    assert len(server.asked("refiner")) == 10


def feedback_in(request):
    return request.prompt.split("What happened to each call:\n```\n")[1].split("\n```")[0].splitlines()


def warnings_of(run, sign):
    return [line for line in run.stderr.splitlines() if line.startswith("warning") and sign in line]


def first_goal(space, server, source, draft, *words, out="out", **answers):
    """Only the first goal gets a draft. Gives the run, and the roles that were asked about that goal."""
    whole = draft if isinstance(draft, dict) else {"calls": draft}
    server.requests.clear()
    server.answer_by_role(drafter=lambda request: whole if request.number == 1 else {"goal": "impossible"}, **answers)
    run = fuzz(space, server, source, *words, f"--llm-cache={out}.cache", method="agents", out=out)
    return run, [request.role for request in server.requests if request.role != "drafter"]


GATES = """
contract Gates {
    address owner = msg.sender;
    mapping(address => uint) paid;
    uint stage;
    function pay() external payable { paid[msg.sender] += msg.value; }
    function owned(uint x) external { require(msg.sender == owner); stage = x; }
    function small(uint x) external payable { require(x < 10); stage = x; }
    function dear(uint x) external payable { require(msg.value > 10); stage = x; }
    function either(uint x) external { require(msg.sender == owner || x == 0); stage = x; }
    function late(uint x) external payable { require(block.number > 1e12); stage = x; }
    function rich() external { require(paid[msg.sender] > 100); stage = 0; }
    function last(uint x) external view { if (x == 77) assert(false); }
}
"""


@pytest.mark.parametrize(
    ("draft", "checkers"),
    [
        ([call("small", "5", value="1")], []),
        ([call("late", "5")], []),
        ([call("small", "5", "6")], ["arguments"]),
        ([call("small", "50")], ["arguments"]),
        ([call("owned", "5")], ["senders"]),
        ([call("dear", "5")], ["values"]),
        ([call("either", "5")], ["arguments", "senders"]),
        ([call("pay", value="5"), call("rich"), call("small", "5")], ["senders", "values"]),
    ],
)
def test_a_checker_is_asked_only_if_its_field_could_be_at_fault(space, server, draft, checkers):
    assert first_goal(space, server, space.source(GATES), draft, "--kinds=assertion")[1] == ["refiner", *checkers]


def test_what_no_checker_looks_at_is_the_refiners(space, server):
    run, roles = first_goal(
        space, server, space.source(GATES), [call("last", "5")], refiner={"calls": [call("last", "77")]}
    )
    assert (run.only_finding()["function"], roles) == ("last", ["refiner"])


def test_an_impossible_goal_ends_at_once(space, server, safe):
    impossible = {"goal": "impossible", "calls": THEFT}
    run, roles = first_goal(space, server, safe, [FUND, call("unlock", "please")], refiner=impossible)
    run.assert_clean()
    assert (roles, warnings_of(run, "")) == (["refiner"], [])
    run, roles = first_goal(space, server, safe, impossible, out="other")
    assert (run.report["model"]["methods"]["agents"]["proposals"], roles) == (0, [])


# No literal opens it: each step needs what an earlier one left, or what only the sender can make.
ESCROW = """
/* Only a member may
   take the pot. */
contract Escrow is Base {
    uint stage;
    uint public quota;
    bytes32 ticket;
    function fund() external payable { quota = uint(keccak256(abi.encode(msg.value))) >> 200; }
    function enter(uint half) external payable returns (uint, bytes32 given) {
        require(half == quota / 2 + 1 && msg.value == (address(this).balance - msg.value) / 4, "terms");
        return (5, ticket = keccak256(abi.encode(block.timestamp, half)));
    }
    function prove(bytes32 proof) external {
        require(ticket != 0 && proof == keccak256(abi.encodePacked(ticket, uint8(7), msg.sender)), "proof");
        stage = 1;
    }
    function route(bytes calldata envelope) external {
        (bytes4 magic, bytes memory data) = abi.decode(envelope, (bytes4, bytes));
        require(magic == "ROUT");
        (bool done,) = address(this).call(data);
        require(done, "inner");
    }
    function release(address to, bytes memory sig) external {
        (bytes32 r, bytes32 s) = abi.decode(sig, (bytes32, bytes32));
        require(msg.sender == address(this) && stage == 1);
        require(ecrecover(ticket, uint8(sig[64]), r, s) == to, "signer");
        payable(to).transfer(address(this).balance);
    }
}
"""
BASE = "/// Nothing leaves without a ticket.\nabstract contract Base {}\n"
ENTRY = [FUND, call("enter", "Escrow.quota() / 2 + 1", value="Escrow.balance / 4", wait="1 days")]
PROOF = call("prove", "keccak256(abi.encodePacked($2.given, uint8(7), attacker))")


def release(to):
    return call("route", f"abi.encode(bytes4('ROUT'), route(abi.encode(bytes4('ROUT'), release({to}, signature))))")


def test_an_answer_may_use_formulas(space, server):
    run, _ = first_goal(space, server, space.source(BASE + ESCROW), [*ENTRY, PROOF, release("attacker")])
    leak = run.only_high_finding()
    assert (leak["kind"], leak["model"]) == ("ether-leak", {"method": "agents", "mutated": False})
    assert space.replay(run.saved(leak)).status == 1
    corpus = (run.out / "corpus/Escrow.jsonl").read_text()
    assert all(f'"kind":"{kind}"' in corpus for kind in ("view", "balance", "signature"))


def test_the_refiner_renumbers_results(space, server):
    draft = [ENTRY[1], call("prove", "keccak256(abi.encodePacked($1.given, uint8(6), attacker))")]
    refiner = {"calls": [*ENTRY, PROOF, release("attacker")]}
    assert first_goal(space, server, space.source(BASE + ESCROW), draft, refiner=refiner)[0].status == 1


def test_feedback_has_results_and_operands(space, server):
    source = space.source(BASE + ESCROW)
    first_goal(space, server, source, [*ENTRY, PROOF, release("bob"), call("enter", "3"), call("prove", "$5[1]")])
    _, entered, _, routed, within, refused, unread, _ = feedback_in(server.asked("refiner")[0])
    assert re.fullmatch(r"2\. Succeeded, and returned \(5, given: 0x\w{64}\)\.", entered)
    assert routed.startswith(f'4. Reverted: "inner", at line {space.line_of(source, "inner")}:')
    assert f'within it failed: "signer", as attacker != bob, at line {space.line_of(source, "signer")}:' in within
    assert re.match(r'5\. Reverted: "terms", as (3 != \d+|\d+ != 3), at line', refused)
    assert "$5 has no value" in unread


def test_prompts_have_comments_addresses_and_selectors(space, server):
    fuzz(space, server, space.source(BASE + ESCROW), "--llm-requests=2", method="agents")
    prompt = server.requests[0].prompt
    assert "/// Nothing leaves without a ticket.\ncontract Base {" in prompt
    assert "/* Only a member may\ntake the pot. */\ncontract Escrow {" in prompt
    assert "attacker 0x020c4c25025a2De00d02d14a7221Ed54A1f26578" in prompt
    assert "Escrow 0x8C5065DcE1F5cb80E59e3b2197541F5a0702a0e0" in prompt
    assert "fund() payable; 0xb60d4288" in prompt
    assert all(form in prompt for form in ("calldata", "The word signature", "of Escrow: quota()"))


def test_prompts_leave_out_forms_that_nothing_takes(space, server, safe):
    fuzz(space, server, safe, "--llm-requests=2", method="agents")
    task = server.requests[0].prompt.split("The goal")[1]
    assert not [form for form in ("calldata", "signature", "deployments") if form in task]


COUNTER = """
contract Counter {
    uint count;
    function step() external { count++; }
    function echo(string calldata text) external returns (string memory) { count = 0; return text; }
    function check(bytes calldata data) external view { assert(count != 40 || data.length != 3000); }
}
"""
LONG = [call("step")] * 40 + [call("check", "0x" + "ab" * 3000)]


def test_the_caps_follow_the_window(space, server):
    source = space.source(COUNTER)
    run, _ = first_goal(space, server, source, LONG, "--llm-window=32768")
    assert (run.only_finding()["function"], warnings_of(run, "")) == ("check", [])
    large = server.requests[0].body
    first_goal(space, server, source, LONG, "--llm-window=4096", out="small")
    small = server.requests[0].body
    calls = [each["response_format"]["json_schema"]["schema"]["properties"]["calls"] for each in (large, small)]
    assert [each["maxItems"] for each in calls] == [127, 20]
    assert [large["max_tokens"], small["max_tokens"]] == [8192, 1365]
    assert "maxLength" not in json.dumps(calls)


def test_what_is_cut_is_said_to_the_model_and_once_to_the_user(space, server):
    run, _ = first_goal(space, server, space.source(COUNTER), [call("echo", "x" * 400), *LONG], "--llm-window=4096")
    feedback = feedback_in(server.asked("refiner")[0])
    assert feedback[0].endswith("xxx... (242 more characters are left out).")
    assert feedback[20] == "22 more calls were left out: there may be only 20."
    (warning,) = warnings_of(run, "left out")
    assert "--llm-window" in warning


SALE = """
contract Token { function mint() external {} }
contract Sale {
    bool isOdd;
    constructor(Token token, address agent, string memory word) payable {
        require(bytes(word).length != 7, "unlucky");
        isOdd = uint(keccak256(bytes(word))) >> 192 == 0x41a3e23ae767d221 && msg.value == 123456789;
    }
    function check() external view { assert(!isOdd); }
}
"""


def deployed(*arguments, value="0", contract="Sale"):
    return {"deployments": [{"contract": contract, "arguments": arguments, "value": value}], "calls": [call("check")]}


@pytest.mark.parametrize("method", ["seeds", "agents"])
def test_the_model_may_choose_constructor_arguments(space, server, method):
    answer = deployed("Token", "alice", "open sesame", value="123456789")
    server.answer_by_role(drafter=answer, sequencer={"sequences": [answer]})
    run = fuzz(space, server, space.source(SALE), "--contract=Sale", method=method)
    assert run.only_finding()["model"] == {"method": method, "mutated": False}
    assert "new Sale{value: 123456789 wei}(Token, " in run.stdout
    request = server.asked("drafter" if method == "agents" else "sequencer")[0]
    assert "Sale(address token, address agent, string word) payable" in request.prompt
    assert '"deployments"' in json.dumps(request.body["response_format"])


@pytest.mark.parametrize(
    ("draft", "complaint"),
    [
        (deployed("Token", "attacker", "open sesame", value="123456789"), "puts its trust in the attacker"),
        (deployed("bob", "alice", "open sesame", value="123456789"), "the real contracts"),
        (deployed("Token", "alice", "open sesame", value="2**90"), "no sender can pay more"),
        (deployed("Token", "alice", "1234567"), 'it fails: "unlucky"'),
        (deployed("Token"), "takes 3, not 1"),
        (deployed(value="1", contract="Token"), "takes no ether"),
        (deployed(contract="Other"), "is not among the deployments"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_deployments_keep_to_the_searchs_rules(space, server, draft, complaint):
    run, _ = first_goal(space, server, space.source(SALE), draft, "--contract=Sale")
    assert run.findings == []
    refusal, outcome, _ = feedback_in(server.asked("refiner")[0])
    assert refusal.startswith("The deployments were not changed.") and complaint in refusal
    assert outcome == "1. Succeeded."


def test_an_initialiser_is_one_of_the_deployments(space, server):
    source = """
        contract Feed { uint public rate; function initialize(uint given) external { if (rate == 0) rate = given; } }
        contract Desk {
            Feed feed;
            constructor(Feed given) { feed = given; }
            function rate() external returns (uint) { feed = Feed(address(feed)); return feed.rate(); }
            function end() external view { assert(address(feed) != address(0)); }
        }
    """
    draft = {"deployments": [{"contract": "Feed.initialize", "arguments": ["2 * 21"]}], "calls": [call("Desk.rate")]}
    first_goal(
        space, server, space.source(source), draft, "--contract=Desk", refiner={"calls": [call("Desk.rate")] * 2}
    )
    assert feedback_in(server.asked("refiner")[1])[:2] == [f"{n}. Succeeded, and returned 42." for n in (1, 2)]


@pytest.mark.parametrize("via_ir", [False, True])
def test_operands_are_found_in_optimised_code(space, server, via_ir):
    source = space.source(GATES.replace("x < 10", "x < 10 && stage < 5"))
    artifact = space.write("Test.json", space.compiler_output([source], CURRENT, True, via_ir))
    first_goal(space, server, artifact, [call("small", "50"), call("dear", "1", value="7")], "--kinds=assertion")
    small, dear, _ = feedback_in(server.asked("refiner")[0])
    assert re.search(r"as (50 >= 10|9 < 50)", small) and re.search(r"as (10 >= 7|7 < 11)", dear)


SUITE = """
interface Vm { function envUint(string calldata) external returns (uint); }
contract Suite {
    uint public key = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D).envUint("PRIVATE_KEY");
    uint public pin = uint(keccak256("pin")) >> 100;
    uint start = block.timestamp;
    bool isOpen;
    function idle() external {}
    function open(uint half, uint time, bytes calldata) external {
        isOpen = half == pin / 2 && time == block.timestamp && time == start + 100;
    }
    function echidna_shut() external view returns (bool) { return !isOpen; }
}
"""


def test_in_a_suite_formulas_are_plain_values_and_touch_no_secret(space, server, monkeypatch):
    monkeypatch.setenv("PRIVATE_KEY", str(7**90))
    source = space.source(SUITE)

    def sent(*words, **more):
        return call(*words, sender="0x10000", **more)

    first_goal(space, server, source, [sent("open", "key() / 2", "0", "0x"), sent("open", "0", "0", "signature")])
    secret, signed, _ = feedback_in(server.asked("refiner")[0])
    assert "it returns a secret" in secret and "cannot sign" in signed
    draft = [sent("idle", wait="100"), sent("open", "pin() / 2", "block.timestamp", "0x")]
    assert first_goal(space, server, source, draft, out="other")[0].only_finding()["function"] == "echidna_shut"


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
    function peek(address at) external view returns (uint) { return at.code.length; }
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
        (call("forward", f"address(uint({CHEATS}) * 1)", CHAIN_ID), "cheatcodes"),
        (call("pay", value=f"Rules.peek({CHEATS})"), "cheatcodes"),
        (call("pay", value="alice.balance"), "IncorrectTransactionValue"),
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
    run = fuzz(space, server, source, "--llm-requests=2", method="agents")
    (request,) = server.requests
    assert sum(len(message["content"]) for message in request.body["messages"]) / 3 + request.body["max_tokens"] < 2048
    for part in ("address heir;", "modifier onlyHeir()", "heir = who;", "selfdestruct(payable(heir))", "writes heir"):
        assert part in request.prompt
    assert "v59 =" not in request.prompt
    assert re.search(r"\(\d+ more are left out\)", request.prompt)
    assert len(warnings_of(run, "left out")) == 1


def test_a_large_window_holds_all_the_code_that_is_needed(space, server):
    writers = "".join(f"function w{i}(uint x) external {{ v = x + {i}; /* {'.' * 1000} */ }}\n" for i in range(70))
    source = space.source(f"contract Large {{ uint v; {writers} function f() external view {{ assert(v != 1); }} }}")
    run = fuzz(space, server, source, "--llm-requests=2", "--llm-window=100000", method="agents")
    assert server.requests[0].prompt.count("v = x + ") == 70
    assert not warnings_of(run, "left out")
    fuzz(space, server, source, "--llm-requests=2", "--llm-window=10000", method="agents")
    assert "Some code is left out" in server.requests[1].prompt


def test_a_comment_stays_data(space, server):
    comment = "// ``` {{goal}} {{format}} %s \x1b[2J"
    source = space.source(f"contract C {{ uint x; function f() external {{ {comment}\n x++; }} }}")
    fuzz(space, server, source, method="seeds")
    inside = server.requests[0].prompt.split("````")[1]
    assert "// ``` {{goal}} {{format}} %s \\x1b[2J" in inside
