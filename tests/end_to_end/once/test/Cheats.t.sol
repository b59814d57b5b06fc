pragma solidity 0.8.28;

import "./Base.sol";

contract Expectations is Base {
    bytes constant SET = abi.encodePacked(Box.set.selector);

    function test_call() public { vm.expectCall(address(box), SET); box.set(1); }
    function test_call_fails_if_absent() public { vm.expectCall(address(box), SET); box.number(); }
    function test_call_fails_if_asked_twice() public {
        vm.expectCall(address(box), SET);
        vm.expectCall(address(box), SET);
        box.set(1);
    }
    function test_count() public { vm.expectCall(address(box), SET, 2); box.set(1); box.set(2); }
    function test_count_fails_if_passed() public { vm.expectCall(address(box), SET, 1); box.set(1); box.set(2); }
    function test_value_fails_if_other() public { vm.expectCall(address(box), 2, SET); box.set{value: 1}(1); }
    function test_creation() public { vm.expectCreate(type(Doubler).runtimeCode, address(this)); new Doubler(); }
    function test_creation_fails_if_by_another() public { vm.expectCreate(type(Doubler).runtimeCode, ANN); new Doubler(); }
    function test_logs() public { vm.expectEmit(2); emit Box.Noted(7); box.note(2); }
    function test_logs_fails_if_few() public { vm.expectEmit(2); emit Box.Noted(7); box.note(1); }
    function test_no_log_fails_if_emitted() public { vm.expectEmit(0); emit Box.Noted(7); box.note(1); }
    function test_logs_fails_from_two_contracts() public {
        Box other = new Box();
        vm.expectEmit(2);
        emit Box.Noted(7);
        this.noteWith(other);
    }
    function noteWith(Box other) external { box.note(1); other.note(1); }
    function test_no_revert_fails_without_a_call() public { vm.expectRevert(0); }
    function test_revert_fails_if_cut_short() public { vm.expectRevert(); vm.skip(true, ""); }
    function testFuzz_revert_fails_if_cut_short(uint256 x) public { vm.expectRevert(); vm.assume(x % 2 == 0); box.check(0); }
    function testFuzz_own_revert_discards(uint256 x) public pure { vm.assumeNoRevert(); require(x % 2 == 0); }
    function test_anonymous_log() public { vm.expectEmitAnonymous(); emit Box.Secret(7); box.whisper(); }
    function test_safe_memory() public { vm.expectSafeMemory(0x80, 0x200); assembly { mstore(0x100, 1) } }
    function test_safe_memory_fails_outside() public { vm.expectSafeMemory(0x80, 0x200); assembly { mstore(0x1f0, 1) } }
    function testFuzz_named_revert_discards(uint256 x) public {
        vm.assumeNoRevert(Vm.Revert(address(0), false, abi.encodePacked(Box.TooLarge.selector)));
        box.check(x | 1);
    }
    function testFuzz_fails_on_another_revert(uint256) public {
        vm.assumeNoRevert(Vm.Revert(address(0), false, abi.encodePacked(Box.TooLarge.selector)));
        box.check(0);
    }
}

contract FromSetUp is Base {
    function setUp() public override {
        super.setUp();
        vm.mockFunction(address(box), address(new Doubler()), abi.encodePacked(Box.set.selector));
        vm.record();
        vm.accesses(address(box));
    }

    function test_mocked_function() public { box.set(4); vm.assertEq(box.number(), 8); }
    function test_recording_goes_on() public {
        box.number();
        (bytes32[] memory reads,) = vm.accesses(address(box));
        vm.assertEq(reads.length, 1);
    }
}

contract Steering is Base {
    function test_replies_in_turn() public {
        bytes[] memory replies = new bytes[](2);
        (replies[0], replies[1]) = (abi.encode(1), abi.encode(2));
        vm.mockCalls(address(box), abi.encodeCall(box.number, ()), replies);
        for (uint256 i; i < 3; i++) vm.assertEq(box.number(), i == 0 ? 1 : 2);
    }
    function test_a_mock_with_a_value_lets_a_delegate_call_by() public {
        vm.mockCall(address(box), 0, abi.encodeCall(box.note, (0)), "mocked");
        (, bytes memory reply) = address(box).delegatecall(abi.encodeCall(box.note, (0)));
        vm.assertEq(reply.length, 0);
    }
    function test_broadcast_uses_nonces() public {
        vm.startBroadcast(ANN);
        (address sender, address origin) = box.callers();
        box.number();
        Box made = new Box{salt: 0}();
        vm.stopBroadcast();
        require(sender == ANN && origin == ANN);
        vm.assertEq(vm.getNonce(ANN), 2);
        vm.assertEq(address(made), vm.computeCreate2Address(0, keccak256(type(Box).creationCode)));
    }
    function test_broadcast_fails_for_a_view() public { vm.broadcast(ANN); box.number(); }
    function test_broadcast_fails_within_a_single_one() public { vm.broadcast(ANN); box.broadcastWithin(); }
    function test_prank_fails_within_a_lasting_one() public { vm.startPrank(ANN); box.prankWithin(); }
    function test_creation_is_intercepted() public {
        vm.interceptInitcode();
        try new Doubler() { revert(); } catch (bytes memory code) {
            require(keccak256(code) == keccak256(type(Doubler).creationCode));
        }
    }
    function test_copies() public {
        box.set(9);
        Box other = new Box();
        vm.copyStorage(address(box), address(other));
        vm.cloneAccount(address(box), ANN);
        vm.assertEq(other.number() + Box(ANN).number(), 18);
    }
    function test_random_values_differ() public {
        require(vm.randomUint() != vm.randomUint() && vm.randomAddress() != vm.randomAddress());
        uint256 ranged = vm.randomUint(5, 7);
        require(ranged >= 5 && ranged <= 7);
    }
}

/// forge-config: default.isolate = true
contract Isolated is Base {
    uint256 own;

    function swap(uint256 to) external returns (uint256 old) { assembly { old := tload(0) tstore(0, to) } }
    function takeSnapshot() external returns (uint256) { return vm.snapshotState(); }

    function test_what_was_warm_stays_so() public {
        own = ANN.balance + 1;
        box.set(1);
        box.set(2);
        own = ANN.balance + 2;
    }
    function test_a_view_cools_all() public { own = 1; box.number(); vm.assertEq(own, 1); }
    function test_transient_storage_is_apart() public {
        assembly { tstore(0, 7) }
        vm.assertEq(this.swap(9), 0);
        box.number();
        uint256 kept;
        assembly { kept := tload(0) }
        vm.assertEq(kept, 7);
    }
    function test_goes_on_in_a_pause() public {
        vm.pauseGasMetering();
        box.swap(5);
        vm.assertEq(box.swap(6), 0);
    }
    function test_a_callees_snapshot() public {
        box.set(1);
        uint256 id = this.takeSnapshot();
        box.set(2);
        vm.revertToState(id);
        vm.assertEq(box.number(), 1);
    }
}

// These fail with what they have measured, which must be what forge measures.
contract Measures is Base {
    error Measured(uint256, uint256, uint256);

    function test_fails_with_the_last_calls_gas() public {
        box.set{gas: 100000}(1);
        Vm.Gas memory gas = vm.lastCallGas();
        revert Measured(gas.limit, gas.used, gas.remaining);
    }
    function test_fails_with_a_sections_gas() public {
        vm.startSnapshotGas("section");
        box.set(1);
        revert Measured(vm.stopSnapshotGas(), 0, 0);
    }
    function test_fails_with_a_cooled_slots_gas() public {
        box.set(1);
        vm.cool(address(box));
        box.number();
        revert Measured(vm.lastCallGas().used, 0, 0);
    }
    function test_fails_with_paused_gas() public {
        vm.pauseGasMetering();
        uint256 before = gasleft();
        (uint256 first, uint256 last) = box.gasSeen{gas: 5000}();
        uint256 spent = before - gasleft();
        vm.resumeGasMetering();
        revert Measured(first, last, spent);
    }
    /// forge-config: default.isolate = true
    function test_fails_with_an_isolated_calls_cost() public {
        box.set(1);
        box.set(0);
        Vm.Gas memory gas = vm.lastCallGas();
        revert Measured(gas.used, uint64(gas.refunded), vm.getNonce(address(this)));
    }
    function test_fails_with_a_seeds_numbers() public {
        vm.setSeed(100);
        vm.setArbitraryStorage(address(box));
        uint256 first = box.number();
        revert Measured(first, box.number(), vm.randomUint(5, 2 ** 200));
    }
    function test_fails_with_a_state_diff() public {
        vm.startStateDiffRecording();
        box.set{value: 3}(1);
        box.grant(ANN, 2);
        box.fill();
        revert Measured(uint256(keccak256(bytes(vm.getStateDiffJson()))), vm.getStorageSlots(address(box), "name").length, 0);
    }
    function test_fails_with_the_accesses() public {
        vm.startStateDiffRecording();
        box.set(1);
        try box.check(0) {} catch {}
        new Doubler();
        revert Measured(uint256(keccak256(abi.encode(vm.stopAndReturnStateDiff()))), 0, 0);
    }
    function test_fails_with_a_mappings_entries() public {
        vm.startMappingRecording();
        box.grant(ANN, 1);
        box.grant(address(1), 1);
        bytes32 slot = vm.getMappingSlotAt(address(box), bytes32(uint256(1)), 0);
        (, bytes32 key,) = vm.getMappingKeyAndParentOf(address(box), slot);
        revert Measured(vm.getMappingLength(address(box), bytes32(uint256(1))), uint256(slot), uint256(key));
    }
}
