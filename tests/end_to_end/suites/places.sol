// Each line that ends in the name of a function is where a finding through that function belongs. There are no others.
pragma solidity 0.8.28;

interface Vm {
    function assertLe(uint256, uint256, string calldata) external pure;
}

contract Platform {
    function assertFail() external pure { assert(false); }
}

// Helpers in a contract of their own.
contract Checker {
    event Failed(string);

    Platform platform = new Platform();

    function lte(uint256 a, uint256 b, string memory reason) external {
        if (!(a <= b)) {
            emit Failed(reason);
            platform.assertFail();
        }
    }
}

library Linked {
    function below(uint256 a, uint256 b) public pure { assert(a < b); }
}

library Maths {
    function distance(uint256 a, uint256 b) internal pure returns (uint256) { return a > b ? a - b : b - a; }

    function half(uint256 a) internal pure returns (uint256) {
        assert(a != 77); // inLibrary
        return a / 2;
    }
}

abstract contract Helpers {
    event Log(string);
    event AssertionFailed(string);

    Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
    uint256 checks;

    function t(bool holds, string memory reason) internal {
        if (!holds) {
            emit Log(reason);
            assert(false);
        }
    }

    function lte(uint256 a, uint256 b, string memory reason) internal {
        if (!(a <= b)) {
            emit Log(reason);
            assert(false);
        }
    }

    function differ(uint256 a, uint256 b) internal pure { assert(a != b); }
    function wrapped(uint256 a, uint256 b) internal { t(a != b, "same"); }
    function byCheat(uint256 a, uint256 b) internal pure { vm.assertLe(a, b, "assertion failed"); }

    function counted(bool holds) internal {
        checks++;
        assert(holds);
    }

    function near(uint256 a, uint256 b, uint256 most) internal pure {
        uint256 distance = Maths.distance(a, b);
        if (distance > most) assert(false);
    }

    function warn(bool holds, string memory reason) internal {
        if (!holds) emit AssertionFailed(reason);
    }
}

contract Places is Helpers {
    event Debug(string, uint256);

    Checker checker = new Checker();
    uint256 debt = 200;
    uint256 fees = 100;

    function log(string memory name, uint256 value) internal { emit Debug(name, value); }

    function debtIsCapped(uint8 cap) public {
        uint256 value = debt;
        log("debt", value);
        assert(cap >= value); // debtIsCapped
    }

    function feesAreCapped(uint8 cap) public {
        uint256 value = fees;
        log("fees", value);
        assert(cap >= value); // feesAreCapped
    }

    function twoInTail(uint8 x) public {
        log("one", x);
        assert(x != 1); // twoInTail
        assert(x != 2); // twoInTail
    }

    function twoInSameTail(uint8 x) public {
        log("two", x);
        assert(x != 1); // twoInSameTail
        assert(x != 2); // twoInSameTail
    }

    function twin(uint8 x) public pure {
        assert(x != 3); // twin
    }

    function otherTwin(uint8 x) public pure {
        assert(x != 3); // otherTwin
    }

    function branches(uint8 x) public {
        if (x == 4) {
            debt = 200;
            assert(false); // branches
        } else if (x == 5) {
            fees = 100;
            assert(false); // branches
        }
    }

    function firstBranch(uint8 x) public {
        if (x > 5) {
            log("large", x);
            assert(x != 6); // firstBranch
        } else {
            log("small", x);
            assert(x != 6);
        }
    }

    function secondBranch(uint8 x) public {
        if (x > 50) {
            log("large", x);
            assert(x != 16);
        } else {
            log("small", x);
            assert(x != 16); // secondBranch
        }
    }

    function inLoop(uint8 x) public pure {
        for (uint256 i = 0; i < 3; i++) {
            assert(x != 10 + i); // inLoop
            assert(x != 20 + i || i == 0); // inLoop
        }
    }

    function helped(uint8 x) public {
        t(x != 1, "one"); // helped
        t(x != 2, "two"); // helped
        lte( // helped
            x,
            250,
            "large"
        );
        t(x != 3, "three"); // helped
    }

    function bare(uint8 x) public pure {
        differ(x, 1); // bare
        differ(x, 2); // bare
        assert(x != 3); // bare
    }

    function nested(uint8 x) public {
        wrapped(x, 1); // nested
        counted(x != 2); // nested
        near(x, 100, 150); // nested
        wrapped(x, 3); // nested
    }

    function cheated(uint8 x) public pure {
        byCheat(x, 250); // cheated
        byCheat(5, x); // cheated
        vm.assertLe(x, 200, "assertion failed"); // cheated
    }

    function warned(uint8 x) public {
        warn(x != 1, "one"); // warned
        warn(x != 2, "two"); // warned
    }

    function elsewhere(uint8 x) public {
        checker.lte(x, 250, "large"); // elsewhere
        checker.lte(5, x, "small"); // elsewhere
        Linked.below(x, 200); // elsewhere
    }

    modifier before(uint8 x) {
        assert(x != 1); // modified
        _;
    }

    modifier afterwards(uint8 x) {
        _;
        t(x != 3, "three"); // modified
    }

    function modified(uint8 x) public before(x) afterwards(x) {
        t(x != 2, "two"); // modified
    }

    // These state conditions of their own, so they are no helpers.
    function checkDebt(uint256 cap) internal view {
        assert(debt >= cap); // ownConditions
    }

    function checkNotSeven(uint256 x) internal {
        t(x != 7, "seven"); // ownConditions
    }

    function checkFees(uint256 a, uint256 b) internal view {
        uint256 sum = fees + a;
        assert(sum != b); // ownConditions
    }

    function spend(uint256 a, uint256 b) internal {
        checks += a;
        assert(a != b); // ownConditions
    }

    function ownConditions(uint8 x) public {
        checkDebt(x);
        checkNotSeven(x);
        checkFees(x, 108);
        spend(x, 9);
    }

    function inLibrary(uint8 x) public pure { Maths.half(x); }

    function checkLeft(uint256 x) internal pure {
        assert(x != 11); // left
    }

    function checkRight(uint256 x) internal pure {
        assert(x != 11); // right
    }

    function left(uint8 x) public { checkLeft(x); log("left", x); }
    function right(uint8 x) public { checkRight(x); log("right", x); }

    function byPointer(uint8 x) public {
        function(bool, string memory) internal check = t;
        check(x != 1, "one"); // byPointer
    }
}
