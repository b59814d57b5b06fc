pragma solidity 0.8.28;

// A test takes an argument that it ignores, because assay runs no test without one.
import "./Base.sol";

contract Pranks is Base {
    function test_prankLastsForOneCall(bool) public {
        vm.prank(ANN);
        vm.label(ANN, "ann");
        (bool logged,) = CONSOLE.staticcall(abi.encodeWithSignature("log(uint256)", 1));
        require(logged && probe.sender() == ANN && probe.sender() == address(this));
    }

    function test_prankIsForOneDepth(bool) public {
        Probe other = new Probe(0);
        vm.startPrank(ANN, BEN);
        require(probe.senderAt(other) == address(probe) && probe.originAt(other) == BEN);
        require(probe.sender() == ANN && tx.origin != BEN);
        vm.startPrank(BEN);
        require(probe.sender() == BEN && probe.origin() == tx.origin);
        vm.stopPrank();
        require(probe.sender() == address(this));
    }

    function innerPrank() external returns (address) {
        vm.prank(BEN);
        return probe.sender();
    }

    function test_pranksNest(bool) public {
        vm.prank(ANN);
        require(this.innerPrank() == BEN && probe.sender() == address(this));
    }

    function test_prankPaysAndCreates(bool) public {
        vm.deal(ANN, 5);
        vm.setNonce(ANN, 7);
        vm.prank(ANN);
        Probe made = new Probe{value: 2}(0);
        require(made.maker() == ANN && address(made) == vm.computeCreateAddress(ANN, 7));
        require(ANN.balance == 3 && vm.getNonce(ANN) == 8);
    }

    function test_prankOfDelegateCall(bool) public {
        Probe other = new Probe(0);
        vm.prank(address(other), true);
        (bool done,) = address(probe).delegatecall(abi.encodeCall(Probe.set, 9));
        require(done && other.number() == 9);
    }

    function test_pranksThatClash(bool) public {
        vm.startPrank(ANN);
        fails(call("prank(address)", abi.encode(BEN)), "vm.prank: cannot overwrite a prank until it is applied at least once");
        probe.sender();
        fails(
            call("prank(address)", abi.encode(BEN)),
            "vm.prank: cannot override an ongoing prank with a single vm.prank; use vm.startPrank to override the current prank"
        );
    }

    function test_readCallers(bool) public {
        (uint8 mode, address sender, address origin) = vm.readCallers();
        require(mode == 0 && sender == msg.sender && origin == tx.origin);
        vm.prank(ANN);
        (mode, sender, origin) = vm.readCallers();
        require(mode == 3 && sender == ANN && origin == tx.origin);
        probe.sender();
        vm.startPrank(ANN, BEN);
        (mode, sender, origin) = vm.readCallers();
        require(mode == 4 && sender == ANN && origin == BEN);
    }
}

contract World is Base {
    function test_block(bool) public {
        vm.warp(100);
        vm.roll(200);
        vm.fee(300);
        vm.chainId(400);
        vm.coinbase(ANN);
        vm.prevrandao(500);
        vm.txGasPrice(600);
        require(block.timestamp == 100 && block.number == 200 && block.basefee == 300 && block.chainid == 400);
        require(block.coinbase == ANN && block.prevrandao == 500 && tx.gasprice == 600);
        require(vm.getBlockTimestamp() == 100 && vm.getBlockNumber() == 200);
        fails(call("chainId(uint256)", abi.encode(1 << 64)), "vm.chainId: chain ID must be less than 2^64");
    }

    function warpAndRevert() external {
        vm.warp(77);
        revert();
    }

    function test_warpOutlastsRevert(bool) public {
        try this.warpAndRevert() {} catch {}
        require(block.timestamp == 77);
    }

    function test_storageAndCode(bool) public {
        vm.etch(ANN, address(probe).code);
        vm.store(ANN, 0, bytes32(uint256(5)));
        require(Probe(ANN).number() == 5 && vm.load(ANN, 0) == bytes32(uint256(5)));
        vm.store(address(vm), "mine", "kept");
        require(vm.load(address(vm), "mine") == "kept");
        fails(
            call("etch(address,bytes)", abi.encode(1, "")),
            "vm.etch: cannot use precompile 0x0000000000000000000000000000000000000001 as an argument"
        );
    }

    function test_nonceOnlyRises(bool) public {
        vm.setNonce(ANN, 5);
        fails(
            call("setNonce(address,uint64)", abi.encode(ANN, 4)),
            "vm.setNonce: new nonce (4) must be strictly equal to or higher than the account's current nonce (5)"
        );
    }

    function test_keys(bool) public {
        require(vm.addr(1) == 0x7E5F4552091A69125d5DfCb7b8C2659029395Bdf);
        for (uint256 key = 1; key < 9; key++) {
            (uint8 v, bytes32 r, bytes32 s) = vm.sign(key, "digest");
            require(ecrecover("digest", v, r, s) == vm.addr(key));
        }
        fails(call("addr(uint256)", abi.encode(0)), "vm.addr: private key cannot be 0");
        fails(
            call("addr(uint256)", abi.encode(type(uint256).max)),
            "vm.addr: private key must be less than the Secp256k1 curve order (115792089237316195423570985008687907852837564279074904382605163141518161494337)"
        );
    }

    function test_accessesIncludeWarmSlots(bool) public {
        probe.number();
        vm.record();
        probe.number();
        (bytes32[] memory reads, bytes32[] memory writes) = vm.accesses(address(probe));
        require(reads.length == 1 && writes.length == 0);
        probe.set(0);
        (reads, writes) = vm.accesses(address(probe));
        require(reads.length == 2 && writes.length == 1 && writes[0] == 0);
    }

    function test_recordedLogs(bool) public {
        probe.note(1, 1);
        vm.recordLogs();
        probe.note(2, 3);
        emit Probe.Noted(4, 5);
        Vm.Log[] memory logs = vm.getRecordedLogs();
        require(logs.length == 2 && logs[0].emitter == address(probe) && logs[1].emitter == address(this));
        require(logs[0].topics[1] == bytes32(uint256(2)) && abi.decode(logs[0].data, (uint256)) == 3);
        require(vm.getRecordedLogs().length == 0);
    }

    function test_snapshotsGoBothWays(bool) public {
        probe.set(1);
        uint256 first = vm.snapshotState();
        probe.set(2);
        vm.warp(50);
        vm.deal(ANN, 3);
        Probe made = new Probe(0);
        uint256 second = vm.snapshot();
        require(vm.revertToState(first) && probe.number() == 1 && vm.getBlockTimestamp() == 1);
        require(ANN.balance == 0 && address(made).code.length == 0 && !vm.revertTo(99));
        require(vm.revertTo(second) && probe.number() == 2 && ANN.balance == 3 && made.number() == 0);
        require(vm.revertToStateAndDelete(first) && probe.number() == 1 && !vm.revertToState(first));
    }

    function test_mocks(bool) public {
        vm.mockCall(address(probe), abi.encodeCall(Probe.echo, 1), abi.encode(11));
        vm.mockCall(address(probe), abi.encodePacked(Probe.echo.selector), abi.encode(22));
        vm.mockCall(address(probe), 5, abi.encodeCall(Probe.echo, 1), abi.encode(33));
        require(probe.echo(1) == 11 && probe.echo(2) == 22 && probe.echo{value: 5}(1) == 33, "precedence");
        require(address(probe).balance == 5, "balance");
        vm.mockCall(address(probe), abi.encodeCall(Probe.echo, 1), abi.encode(44));
        vm.mockCall(ANN, "", abi.encode(55));
        require(probe.echo(1) == 44 && Probe(ANN).number() == 55);
        vm.mockCallRevert(address(probe), abi.encodeCall(Probe.set, 1), "mocked");
        vm.expectRevert(bytes("mocked"));
        probe.set(1);
        vm.clearMockedCalls();
        require(probe.echo(1) == 1);
    }

    function test_artifacts(bool) public {
        require(keccak256(vm.getCode("Probe.sol:Probe")) == keccak256(type(Probe).creationCode));
        require(keccak256(vm.getCode("src/Probe.sol")) == keccak256(vm.getCode("Probe")));
        require(vm.getDeployedCode("Probe.sol").length == address(probe).code.length);
        Probe made = Probe(vm.deployCode("Probe", abi.encode(7)));
        require(made.number() == 7 && made.maker() == address(this));
        vm.prank(ANN);
        require(Probe(vm.deployCode("Probe", abi.encode(7))).maker() == ANN);
        fails(call("getCode(string)", abi.encode("Absent")), "vm.getCode: no matching artifact found");
    }

    function test_pausedGasIsFree(bool) public {
        uint256 before = gasleft();
        vm.pauseGasMetering();
        new Probe(1);
        vm.resumeGasMetering();
        require(before - gasleft() < 20_000);
    }

    function test_text(bool) public {
        same(vm.toString(uint256(12)), "12");
        same(vm.toString(int256(-12)), "-12");
        same(vm.toString(true), "true");
        same(vm.toString(address(vm)), "0x7109709ECfa91a80626fF3989D68f67F5b1DD12D");
        same(vm.toString(bytes("\x00\xff")), "0x00ff");
        same(vm.toString(bytes32(uint256(1))), "0x0000000000000000000000000000000000000000000000000000000000000001");
        vm.label(ANN, "ann");
        same(vm.getLabel(ANN), "ann");
        require(vm.parseUint("0x10") == 16 && vm.parseUint("1e18") == 1e18 && vm.parseUint("1.5 ether") == 1.5 ether);
    }

    function test_environment(bool) public {
        require(vm.envOr("CHEATS_ABSENT", uint256(3)) == 3 && vm.envOr("CHEATS_NUMBER", uint256(3)) == 42);
        int256[] memory list = vm.envInt("CHEATS_LIST", ",");
        require(list.length == 2 && list[0] == -1 && list[1] == 2);
        fails(call("envUint(string)", abi.encode("CHEATS_ABSENT")), 'vm.envUint: environment variable "CHEATS_ABSENT" not found');
    }
}

contract Asserts is Base {
    function test_comparisons(bool) public {
        string[6] memory names = ["Eq", "NotEq", "Lt", "Le", "Gt", "Ge"];
        string[6] memory opposites = ["!=", "==", ">=", ">", "<=", "<"];
        for (int256 left = -1; left <= 1; left++) {
            bool[6] memory holds = [left == 0, left != 0, left < 0, left <= 0, left > 0, left >= 0];
            for (uint256 i; i < 6; i++) {
                bytes memory data = call(string.concat("assert", names[i], "(int256,int256)"), abi.encode(left, 0));
                if (holds[i]) passes(data);
                else fails(data, string.concat("assertion failed: ", vm.toString(left), " ", opposites[i], " 0"));
            }
        }
        passes(call("assertGt(uint256,uint256)", abi.encode(-1, 0)));
    }

    function test_messagesAndTypes(bool) public {
        passes(call("assertFalse(bool)", abi.encode(false)));
        fails(call("assertTrue(bool)", abi.encode(false)), "assertion failed");
        fails(call("assertFalse(bool,string)", abi.encode(true, "mine")), "mine");
        fails(call("assertEq(uint256,uint256,string)", abi.encode(1, 2, "mine")), "mine: 1 != 2");
        fails(call("assertEq(string,string)", abi.encode("a", "b")), "assertion failed: a != b");
        fails(call("assertNotEq(bytes,bytes)", abi.encode("a", "a")), "assertion failed: 0x61 == 0x61");
        uint256[] memory pair = new uint256[](2);
        passes(call("assertEq(uint256[],uint256[])", abi.encode(pair, pair)));
        fails(call("assertEq(uint256[],uint256[])", abi.encode(pair, new uint256[](1))), "assertion failed: [0, 0] != [0]");
    }

    function test_decimals(bool) public {
        fails(call("assertEqDecimal(int256,int256,uint256)", abi.encode(-5, 1500, 3)), "assertion failed: -0.005 != 1.500");
        fails(call("assertLtDecimal(uint256,uint256,uint256,string)", abi.encode(2, 1, 0, "mine")), "mine: 2.0 >= 1.0");
    }

    function test_absoluteDelta(bool) public {
        passes(call("assertApproxEqAbs(int256,int256,uint256)", abi.encode(-1, 2, 3)));
        fails(
            call("assertApproxEqAbs(int256,int256,uint256)", abi.encode(-1, 2, 2)),
            "assertion failed: -1 !~= 2 (max delta: 2, real delta: 3)"
        );
        fails(
            call("assertApproxEqAbsDecimal(uint256,uint256,uint256,uint256)", abi.encode(15, 10, 2, 1)),
            "assertion failed: 1.5 !~= 1.0 (max delta: 0.2, real delta: 0.5)"
        );
    }

    function test_relativeDelta(bool) public {
        string memory name = "assertApproxEqRel(uint256,uint256,uint256)";
        passes(call(name, abi.encode(105, 100, 0.05e18)));
        passes(call(name, abi.encode(0, 0, 0)));
        passes(call(name, abi.encode(1 << 254, 1 << 255, 0.5e18)));
        fails(
            call(name, abi.encode(105, 100, 0.01e18)),
            "assertion failed: 105 !~= 100 (max delta: 1.0000000000000000%, real delta: 5.0000000000000000%)"
        );
        fails(call(name, abi.encode(1, 0, 0)), "assertion failed: 1 !~= 0 (max delta: 0.0000000000000000%, real delta: undefined)");
        fails(call(name, abi.encode(1 << 255, 1, 0)), "assertion failed: overflow in delta calculation");
    }
}

contract Expectations is Base {
    function test_reverts(bool) public {
        vm.expectRevert();
        probe.stop();
        vm.expectRevert(bytes("no"));
        vm.prank(ANN);
        probe.complain("no");
        vm.expectRevert(abi.encodeWithSignature("Error(string)", "no"));
        probe.complain("no");
        vm.expectRevert(abi.encodeWithSelector(Probe.Refused.selector, 4));
        require(probe.refuse(4) == 0);
        vm.expectPartialRevert(Probe.Refused.selector);
        probe.refuse(5);
        vm.expectRevert(bytes("unlucky"));
        new Probe(13);
        Probe other = new Probe(0);
        vm.expectRevert(address(other));
        probe.refuseAt(other);
        vm.expectRevert(uint64(2));
        probe.stop();
        probe.stop();
    }

    function test_emits(bool) public {
        vm.expectEmit(address(probe));
        emit Probe.Noted(1, 2);
        probe.number();
        probe.note(1, 2);
        vm.expectEmit(false, false, false, true);
        emit Probe.Noted(9, 2);
        probe.note(1, 2);
        vm.expectEmit();
        emit Probe.Noted(1, 0);
        vm.expectEmit();
        emit Probe.Noted(3, 0);
        probe.noteThree();
    }

    function test_emitByTheTestItself(bool) public {
        vm.expectEmit();
        emit Probe.Noted(1, 2);
        emit Probe.Noted(1, 2);
    }
}

/// What set-up leaves behind is there for every test and sequence.
contract Lasting is Base {
    uint256 snapshot;

    function setUp() public override {
        super.setUp();
        probe.set(1);
        snapshot = vm.snapshotState() + 1;
        probe.set(2);
        vm.chainId(5);
        vm.mockCall(address(probe), abi.encodeCall(Probe.echo, 1), abi.encode(11));
        vm.startPrank(ANN);
    }

    function test_aChangesEverything(bool) public {
        vm.stopPrank();
        vm.clearMockedCalls();
        vm.chainId(6);
        require(probe.sender() == address(this) && probe.echo(1) == 1);
    }

    function test_bSeesNoneOfThat(bool) public {
        require(probe.sender() == ANN && probe.echo(1) == 11 && block.chainid == 5);
    }

    function test_snapshotOfSetUp(bool) public {
        probe.set(3);
        require(vm.revertToState(snapshot - 1) && probe.number() == 1);
    }
}

contract MockHandler {
    Probe probe;
    uint256 public reply = 1;

    constructor(Probe target) { probe = target; }

    function mock(uint256 value) external {
        vm.mockCall(address(probe), abi.encodeCall(Probe.echo, 1), abi.encode(reply = value));
    }

    function clear() external {
        vm.clearMockedCalls();
        reply = 1;
    }

    function check(uint256 value) external {
        vm.assume(value % 4 != 0);
        require(probe.echo(1) == reply && value % 4 != 0);
    }
}

/// The search jumps between states, and the mocks must jump with it.
contract Sequences is Base {
    MockHandler handler;

    function setUp() public override {
        super.setUp();
        handler = new MockHandler(probe);
    }

    function targetContracts() public view returns (address[] memory targets) {
        targets = new address[](1);
        targets[0] = address(handler);
    }

    function invariant_mockIsTheLatest() public {
        require(probe.echo(1) == handler.reply());
    }
}
