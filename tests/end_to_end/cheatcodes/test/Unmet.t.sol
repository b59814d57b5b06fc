pragma solidity 0.8.28;

// A test takes an argument that it ignores, because assay runs no test without one.
import "./Base.sol";

/// Each of these fails, for the same reason under forge and assay.
contract Unmet is Base {
    function test_callSucceeds(bool) public { vm.expectRevert(); probe.set(1); }
    function test_noCallFollows(bool) public { vm.expectRevert(); }
    function test_testItselfReverts(bool) public { vm.expectRevert(); revert("own"); }
    function test_otherText(bool) public { vm.expectRevert(bytes("yes")); probe.complain("no"); }
    function test_noData(bool) public { vm.expectRevert(bytes("yes")); probe.stop(); }
    function test_otherReverter(bool) public { vm.expectRevert(ANN); probe.stop(); }
    function test_twoExpectations(bool) public { vm.expectRevert(); vm.expectRevert(); }
    function test_creationSucceeds(bool) public { vm.expectRevert(); new Probe(0); }
    function test_revertWhereNoneMay(bool) public { vm.expectRevert(uint64(0)); probe.stop(); }
    function test_otherCode(bool) public { vm.expectRevert(abi.encodeWithSelector(Probe.Refused.selector, 1)); probe.refuse(2); }
    function test_otherEventData(bool) public { vm.expectEmit(); emit Probe.Noted(1, 2); probe.note(1, 3); }
    function test_otherTopic(bool) public { vm.expectEmit(); emit Probe.Noted(1, 2); probe.note(2, 2); }
    function test_otherEmitter(bool) public { vm.expectEmit(ANN); emit Probe.Noted(1, 2); probe.note(1, 2); }
    function test_noEvent(bool) public { vm.expectEmit(); emit Probe.Noted(1, 2); probe.set(1); }
    function test_noCallEmits(bool) public { vm.expectEmit(); emit Probe.Noted(1, 2); }
    function test_emitterReverts(bool) public { vm.expectEmit(); emit Probe.Noted(1, 2); probe.note{gas: 100}(1, 2); }

    function test_eventsOutOfOrder(bool) public {
        vm.expectEmit();
        emit Probe.Noted(3, 0);
        vm.expectEmit();
        emit Probe.Noted(1, 0);
        probe.noteThree();
    }
}
