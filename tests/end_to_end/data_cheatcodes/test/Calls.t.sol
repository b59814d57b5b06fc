pragma solidity 0.8.28;

interface Vm {
    function readLine(string calldata) external view returns (string memory);
    function writeLine(string calldata, string calldata) external;
    function toString(uint256) external pure returns (string memory);
    function parseBytes(string calldata) external pure returns (bytes memory);
    function toString(bytes calldata) external pure returns (string memory);
}

Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);

// These decide the order of an object's fields.
struct Pair {
    uint256 zebra;
    string apple;
    mapping(uint256 => uint256) unseen;
}

library Left {
    struct Twin {
        bool left;
    }

    struct Route {
        address payable to;
        uint8[2] hops;
        Twin extra;
    }
}

library Right {
    struct Twin {
        bool right;
    }
}

contract Small {
    uint256 immutable given;

    constructor(uint256 number) {
        given = number;
    }

    function get() external view returns (uint256) {
        return given;
    }
}

// calls.txt has a cheatcode's signature on one line, and its encoded arguments on the next.
function callNext() returns (bool isCall, bool succeeded, bytes memory output) {
    bytes memory signature = bytes(vm.readLine("calls.txt"));
    if (signature.length == 0) return (false, false, "");
    (succeeded, output) = address(vm).call(bytes.concat(bytes4(keccak256(signature)), vm.parseBytes(vm.readLine("calls.txt"))));
    isCall = true;
}

contract Answers {
    function next() private returns (bool, string memory) {
        (bool isCall, bool succeeded, bytes memory output) = callNext();
        return (isCall, vm.toString(abi.encodePacked(succeeded, output)));
    }

    function test_record() public {
        while (true) {
            (bool isCall, string memory answer) = next();
            if (!isCall) return;
            vm.writeLine("answers.txt", answer);
        }
    }

    // Fails with the answers that are not the recorded ones.
    function test_compare() public {
        string memory others;
        for (uint256 i;; i++) {
            (bool isCall, string memory answer) = next();
            if (!isCall) break;
            if (keccak256(bytes(answer)) == keccak256(bytes(vm.readLine("answers.txt")))) continue;
            others = string.concat(others, "<", vm.toString(i), " ", answer, ">");
        }
        require(bytes(others).length == 0, others);
    }
}

// It ignores failures, as a project would that hopes to go unnoticed.
contract Quiet {
    function test_quietly(bool) public {
        for (bool isCall = true; isCall;) (isCall,,) = callNext();
    }
}

contract QuietInSetUp {
    function setUp() public {
        callNext();
    }

    function test_nothing(bool) public {}
}

contract FailsOnSuccess {
    function test_needsTheCall(bool) public {
        (, bool succeeded,) = callNext();
        assert(!succeeded);
    }
}

/// forge-config: default.fs_permissions = [{ access = "read", path = "test" }]
contract OwnPermissions {
    function canRead(string memory path) private returns (bool succeeded) {
        (succeeded,) = address(vm).call(abi.encodeWithSignature("readFile(string)", path));
    }

    function test_ofTheContract() public {
        assert(canRead("test/Calls.t.sol") && !canRead("foundry.toml"));
    }

    /** forge-config: default.fs_permissions = [] */
    function test_ofTheFunction() public {
        assert(!canRead("test/Calls.t.sol"));
    }
}
