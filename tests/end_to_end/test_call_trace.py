"""The call trace that `assay replay` prints."""

import re

SOURCE = r"""
library console {
    function say(bytes memory data) internal view {
        (bool ok,) = address(0x000000000000000000636F6e736F6c652e6c6f67).staticcall(data);
        require(ok);
    }
}
interface Vm {
    function warp(uint256 time) external;
    function getBlockTimestamp() external returns (uint256);
}
contract Logic {
    enum Phase { Open, Succeeded }
    mapping(address => uint256) public credit;
    event Booked(address indexed who, Phase[] phases, uint256 amount);
    error TooMuch(uint256 asked, Phase phase);
    function book(address who, Phase phase) external payable returns (uint256 total) {
        Phase[] memory phases = new Phase[](1);
        phases[0] = phase;
        emit Booked(who, phases, msg.value);
        return credit[who] += msg.value;
    }
    function refuse() external pure { revert TooMuch(7, Phase.Open); }
    function nothing() external {}
}
contract Proxy {
    address immutable logic;
    constructor(address target) { logic = target; }
    fallback(bytes calldata data) external payable returns (bytes memory output) {
        (, output) = logic.delegatecall(data);
    }
}
contract Shop {
    Logic logic = new Logic();
    Logic proxy = Logic(address(new Proxy(address(logic))));
    constructor() payable {
        require(msg.value >= 5);
        proxy.book{value: 5}(address(this), Logic.Phase.Succeeded);
    }
    function fail() external {
        try logic.refuse() {} catch {}
        Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D).warp(99);
        Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D).getBlockTimestamp();
        console.say(abi.encodeWithSignature("log(uint)", 1));
        console.say(abi.encodeWithSignature("log(string,uint256,bool,uint256)", "%18e%% is %s", 15e17, true, 3));
        console.say(abi.encodeWithSignature("log(string,uint,uint)", "%x %e %d", 255, 1200));
        console.say(abi.encodeWithSignature("log(string,int256)", "\x1b[2J\n", -4));
        console.say(abi.encodeWithSignature("log(bytes2)", bytes2(0xbeef)));
        assert(false);
    }
}
contract Flag {
    bool raised;
    function raise() external { raised = true; }
    function echidna_down() external view returns (bool) { return !raised; }
}
contract Long {
    Logic logic = new Logic();
    function fail() external {
        for (uint256 i; i < 6000; i++) {
            logic.nothing();
            if (i == 1000) try logic.refuse() {} catch {}
        }
        this.dive(40);
    }
    function dive(uint256 depth) external {
        if (msg.sender != address(this)) return;
        assert(depth > 0);
        this.dive(depth - 1);
    }
}
"""


def trace_of(space, contract):
    run = space.fuzz(space.source(SOURCE), contract=contract, calls=200)
    finding = next(finding for finding in run.findings if finding["kind"] == "assertion")
    replay = space.replay(run.saved(finding))
    assert replay.status == 1, replay.stderr
    return re.sub(r"\[\d+\] ", "[gas] ", replay.stdout)


def test_a_trace_decodes_all_that_happens(space):
    trace = trace_of(space, "Shop")

    def at(text):
        return f"  at Test.sol:{space.line_of('Test.sol', text)}\n"

    for expected in [
        "├─ [gas] new Proxy(target: Logic)" + at("new Proxy"),
        "├─ [gas] Proxy.book{value: 5 wei}(who: Shop, phase: Phase.Succeeded)" + at("proxy.book"),
        "│  ├─ [gas] Logic.book(who: Shop, phase: Phase.Succeeded) [delegatecall]",
        "│  │  ├─ emit Booked(who: Shop, phases: [Phase.Succeeded], amount: 5)" + at("emit Booked"),
        " │  └─ returns (total: 5)\n",
        "Proxy.credit[Shop]: 0 → 5\n",
        "Proxy gains 5 wei\n",
        "└─ reverts: TooMuch(asked: 7, phase: Phase.Open)" + at("revert TooMuch"),
        "├─ vm.warp(99)" + at(".warp(99)"),
        "│  └─ returns (99)\n",
        "console.log: 1  at",
        "console.log: 1.5% is true 3  at",
        "console.log: 0xff 1.2e3 %d  at",
        "console.log: \\x1b[2J\\x0a -4  at",
        "console.log: 0xbeef  at",
        "└─ reverts: Panic(0x01): assertion failed" + at("assert(false)"),
    ]:
        assert expected in trace, trace


def test_a_long_trace_keeps_its_failures(space):
    trace = trace_of(space, "Long")
    left_out = sum(map(int, re.findall(r"… (\d+) more left out", trace)))
    assert left_out + trace.count("Logic.nothing()") == 6000
    assert trace.count("\n") < 1000
    assert "reverts: TooMuch" in trace
    assert "(depth 41) [gas] Long.dive(depth: 0)" in trace


def test_a_property_is_traced_after_the_sequence(space):
    run = space.fuzz(space.source(SOURCE), contract="Flag", calls=200)
    trace = space.replay(run.saved(run.only_finding())).stdout
    assert re.search(r"Then: .* Flag.echidna_down\(\)\n +└─ returns \(false\)", trace), trace
