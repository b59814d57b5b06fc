pragma solidity 0.8.28;

import "./Base.sol";

contract Lacking is Base {
    function test_tempo(bool) public {
        passes(call("isImplicitlyApproved(address)", abi.encode(ANN)));
    }
}

contract Invented is Base {
    function test_selector(bool) public {
        passes(hex"12345678");
    }
}

contract Misused is Base {
    function test_argumentsThatDoNotDecode(bool) public {
        fails(call("warp(uint256)", hex"01"), "vm.warp: its arguments do not decode");
        fails(call("label(address,string)", abi.encode(ANN, 64, 1 << 200)), "vm.label: its arguments do not decode");
        fails(call("assertEq(bytes[],bytes[])", abi.encode(64, 64, 1, 999)), "vm.assertEq: its arguments do not decode");
    }
}

contract Labelled is Base {
    function setUp() public override {
        vm.label(address(this), "my\x1b[2Jsuite");
    }

    function test_fails(bool) public pure {
        revert("always");
    }
}

contract AskedTwice is Base {
    address asker;

    function setUp() public override {
        vm.record();
        vm.accesses(ANN);
        asker = address(new AsksAgain());
    }

    function targetContracts() public view returns (address[] memory list) {
        list = new address[](1);
        list[0] = asker;
    }

    function invariant_holds() public pure {}
}

contract AsksAgain {
    function ask() public { vm.accesses(address(this)); }
}
