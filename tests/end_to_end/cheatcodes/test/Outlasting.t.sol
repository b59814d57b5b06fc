pragma solidity 0.8.28;

import "./Base.sol";

/// Does something in a call that then reverts.
contract Undone {
    function run(address target, bytes memory data) external payable {
        (, bytes memory reply) = target.call(data);
        assembly { revert(add(reply, 32), mload(reply)) }
    }

    function setThenSnapshot(Probe probe) external returns (uint256 id) {
        probe.set(7);
        id = vm.snapshotState();
        probe.set(8);
    }

    function dealThenPay() external {
        vm.deal(address(this), 10);
        payable(BEN).transfer(4);
    }

    function snapshotThenGoBack(Probe probe) external {
        probe.set(7);
        vm.revertToState(vm.snapshotState());
    }
}

abstract contract Reverting is Base {
    Undone undone = new Undone();

    function undo(address target, bytes memory data) internal returns (bytes memory reply) {
        (, reply) = address(undone).call(abi.encodeCall(Undone.run, (target, data)));
    }
}

contract Survivors is Reverting {
    function setUp() public override {
        super.setUp();
        undo(address(vm), abi.encodeCall(Vm.deal, (address(0xa1), 5)));
        undo(address(vm), abi.encodeCall(Vm.deal, (address(0xa2), 5)));
        payable(address(0xa2)).transfer(1);
    }

    function test_dealOfSetUpLastsOnlyIfTheAccountIsUsed(bool) public view {
        require(address(0xa1).balance == 0 && address(0xa2).balance == 6);
    }

    function test_deal(bool) public {
        undo(address(undone), abi.encodeCall(Undone.run, (address(vm), abi.encodeCall(Vm.deal, (ANN, 5)))));
        require(ANN.balance == 5);
    }

    function test_dealButNotThePayment(bool) public {
        undo(address(undone), abi.encodeCall(Undone.dealThenPay, ()));
        require(address(undone).balance == 10 && BEN.balance == 0);
    }

    function test_dealLessWhatTheCallBrought(bool) public {
        try undone.run{value: 3}(address(vm), abi.encodeCall(Vm.deal, (address(undone), 10))) {} catch {}
        require(address(undone).balance == 7);
    }

    function test_dealInAnExpectedRevert(bool) public {
        vm.expectRevert();
        undone.run(address(vm), abi.encodeCall(Vm.deal, (ANN, 5)));
        require(ANN.balance == 5);
    }

    function test_nonce(bool) public {
        undo(address(vm), abi.encodeCall(Vm.setNonce, (ANN, 5)));
        require(vm.getNonce(ANN) == 5);
    }

    function test_notStore(bool) public {
        undo(address(vm), abi.encodeCall(Vm.store, (address(probe), 0, bytes32(uint256(5)))));
        require(probe.number() == 0);
    }

    function test_notEtch(bool) public {
        undo(address(vm), abi.encodeCall(Vm.etch, (ANN, hex"00")));
        require(ANN.code.length == 0);
    }

    function test_etchTakesTheOldCodeWithIt(bool) public {
        undo(address(vm), abi.encodeCall(Vm.etch, (address(probe), hex"00")));
        require(address(probe).code.length == 0);
    }

    function test_blockAndMock(bool) public {
        undo(address(vm), abi.encodeCall(Vm.warp, 55));
        undo(address(vm), call("mockCall(address,bytes,bytes)", abi.encode(probe, "", abi.encode(9))));
        require(vm.getBlockTimestamp() == 55 && probe.number() == 9);
    }

    function test_snapshot(bool) public {
        uint256 id = abi.decode(undo(address(undone), abi.encodeCall(Undone.setThenSnapshot, probe)), (uint256));
        require(probe.number() == 0 && vm.snapshotState() == id + 1);
        require(vm.revertToState(id) && probe.number() == 7);
    }

    function test_goingBack(bool) public {
        uint256 id = vm.snapshotState();
        probe.set(1);
        undo(address(vm), abi.encodeCall(Vm.revertToState, id));
        require(probe.number() == 0);
    }

    function test_notGoingBackWithinTheCall(bool) public {
        undo(address(undone), abi.encodeCall(Undone.snapshotThenGoBack, probe));
        require(probe.number() == 0);
    }

    function test_deletion(bool) public {
        uint256 id = vm.snapshotState();
        undo(address(vm), abi.encodeCall(Vm.deleteStateSnapshot, id));
        require(!vm.revertToState(id));
    }
}

contract Expecter {
    function expectNote(uint256 key) external {
        vm.expectEmit();
        emit Probe.Noted(key, 0);
    }

    function pause() external { vm.pauseGasMetering(); }
    function burn(uint256 turns) external pure { while (turns > 0) turns--; }
}

contract Spanning is Base {
    Expecter expecter = new Expecter();

    function setUp() public override {
        super.setUp();
        probe.note(9, 9);
        vm.recordLogs();
        probe.note(1, 2);
        vm.record();
        probe.set(1);
    }

    function test_logsOfSetUp(bool) public {
        probe.note(3, 4);
        Vm.Log[] memory logs = vm.getRecordedLogs();
        require(logs.length == 2 && logs[0].emitter == address(probe) && logs[0].topics[1] == bytes32(uint256(1)));
        require(abi.decode(logs[0].data, (uint256)) == 2 && logs[1].topics[1] == bytes32(uint256(3)));
        require(vm.getRecordedLogs().length == 0);
    }

    function test_newRecordings(bool) public {
        vm.recordLogs();
        vm.record();
        (bytes32[] memory reads,) = vm.accesses(address(probe));
        require(vm.getRecordedLogs().length == 0 && reads.length == 0);
    }

    function test_accessesOfSetUp(bool) public {
        probe.number();
        vm.stopRecord();
        probe.number();
        (bytes32[] memory reads, bytes32[] memory writes) = vm.accesses(address(probe));
        require(reads.length == 2 && writes.length == 1);
    }

    function test_emitExpectedByAHelper(bool) public {
        expecter.expectNote(5);
        probe.note(5, 0);
    }

    function test_noRevertExpected(bool) public {
        vm.expectRevert(uint64(0));
        require(probe.echo(5) == 0);
    }

    function test_pauseOfAHelper(bool) public {
        expecter.pause();
        uint256 before = gasleft();
        expecter.burn(1000);
        vm.resumeGasMetering();
        require(before < gasleft() + 5000);
    }

    function test_pauseLiftsALimit(bool) public { this.burnMuch{gas: 100_000}(); }

    function burnMuch() external {
        vm.pauseGasMetering();
        for (uint256 i; i < 10; i++) expecter.burn(200);
        vm.resumeGasMetering();
    }
}

contract PausedInSetUp is Base {
    Expecter expecter = new Expecter();

    function setUp() public override { vm.pauseGasMetering(); }

    function test_isStillPaused(bool) public view {
        uint256 before = gasleft();
        expecter.burn(1000);
        require(before < gasleft() + 5000);
    }
}

contract Chronicler {
    Probe probe = new Probe(0);
    uint256 public notes;
    uint256 snapshot = type(uint256).max;

    function note(uint256 key) external { probe.note(key, ++notes); }
    function take() external { snapshot = vm.snapshotState(); }
    function goBack() external { if (vm.revertToState(snapshot)) probe.note(0, 0); }

    function discard(uint256 key) external {
        probe.note(key, 0);
        vm.mockCall(address(this), abi.encodeCall(this.notes, ()), abi.encode(1000));
        vm.warp(2 ** 100);
        vm.assume(key % 2 == 0);
        vm.clearMockedCalls();
        vm.warp(1);
        notes++;
    }
}

/// Logs pile up from call to call. A handler's snapshot ends with its call, and a discarded call leaves nothing.
contract Chronicle {
    Chronicler chronicler = new Chronicler();

    function setUp() public { vm.recordLogs(); }

    function targetContracts() public view returns (address[] memory targets) {
        targets = new address[](1);
        targets[0] = address(chronicler);
    }

    function invariant_everyLogIsThere() public {
        require(vm.getRecordedLogs().length == chronicler.notes() && block.timestamp < 2 ** 100);
    }
}

/// Each of these must fail.
contract Caught is Base {
    Expecter expecter = new Expecter();

    function refuse() external { vm.assume(false); }

    function test_assumptionThatIsCaught(bool) public {
        try this.refuse() {} catch {}
        revert("went on");
    }

    function test_revertThatIsCaught(bool) public {
        vm.assumeNoRevert();
        try probe.stop() {} catch {}
        revert("went on");
    }

    function test_emitThatNeverComes(bool) public { expecter.expectNote(5); }

    function test_missingEmitThatIsCaught(bool) public {
        vm.expectEmit();
        emit Probe.Noted(5, 0);
        try probe.set(1) {} catch {}
    }
}
