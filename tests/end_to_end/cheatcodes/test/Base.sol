pragma solidity 0.8.28;

import "../src/Probe.sol";

interface Vm {
    struct Log { bytes32[] topics; bytes data; address emitter; }

    function accesses(address) external returns (bytes32[] memory, bytes32[] memory);
    function addr(uint256) external returns (address);
    function assume(bool) external;
    function assumeNoRevert() external;
    function chainId(uint256) external;
    function clearMockedCalls() external;
    function coinbase(address) external;
    function computeCreateAddress(address, uint256) external returns (address);
    function deal(address, uint256) external;
    function deleteStateSnapshot(uint256) external returns (bool);
    function deployCode(string calldata, bytes calldata) external returns (address);
    function envInt(string calldata, string calldata) external returns (int256[] memory);
    function envOr(string calldata, uint256) external returns (uint256);
    function etch(address, bytes calldata) external;
    function expectEmit() external;
    function expectEmit(address) external;
    function expectEmit(bool, bool, bool, bool) external;
    function expectPartialRevert(bytes4) external;
    function expectRevert() external;
    function expectRevert(address) external;
    function expectRevert(bytes calldata) external;
    function expectRevert(uint64) external;
    function fee(uint256) external;
    function getBlockNumber() external returns (uint256);
    function getBlockTimestamp() external returns (uint256);
    function getCode(string calldata) external returns (bytes memory);
    function getDeployedCode(string calldata) external returns (bytes memory);
    function getLabel(address) external returns (string memory);
    function getNonce(address) external returns (uint64);
    function getRecordedLogs() external returns (Log[] memory);
    function label(address, string calldata) external;
    function load(address, bytes32) external returns (bytes32);
    function mockCall(address, bytes calldata, bytes calldata) external;
    function mockCall(address, uint256, bytes calldata, bytes calldata) external;
    function mockCallRevert(address, bytes calldata, bytes calldata) external;
    function parseUint(string calldata) external returns (uint256);
    function pauseGasMetering() external;
    function prank(address) external;
    function prank(address, bool) external;
    function prevrandao(uint256) external;
    function readCallers() external returns (uint8, address, address);
    function record() external;
    function recordLogs() external;
    function resumeGasMetering() external;
    function revertTo(uint256) external returns (bool);
    function revertToState(uint256) external returns (bool);
    function revertToStateAndDelete(uint256) external returns (bool);
    function roll(uint256) external;
    function setNonce(address, uint64) external;
    function sign(uint256, bytes32) external returns (uint8, bytes32, bytes32);
    function snapshot() external returns (uint256);
    function snapshotState() external returns (uint256);
    function startPrank(address) external;
    function startPrank(address, address) external;
    function stopPrank() external;
    function stopRecord() external;
    function store(address, bytes32, bytes32) external;
    function toString(address) external returns (string memory);
    function toString(bool) external returns (string memory);
    function toString(bytes calldata) external returns (string memory);
    function toString(bytes32) external returns (string memory);
    function toString(int256) external returns (string memory);
    function toString(uint256) external returns (string memory);
    function txGasPrice(uint256) external;
    function warp(uint256) external;
}

Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
address constant CONSOLE = 0x000000000000000000636F6e736F6c652e6c6f67;
address constant ANN = address(0xa11);
address constant BEN = address(0xbe11);

abstract contract Base {
    Probe probe;

    function setUp() public virtual { probe = new Probe(0); }

    function same(string memory actual, string memory expected) internal pure {
        require(keccak256(bytes(actual)) == keccak256(bytes(expected)), string.concat(actual, " is not ", expected));
    }

    function call(string memory signature, bytes memory arguments) internal pure returns (bytes memory) {
        return bytes.concat(bytes4(keccak256(bytes(signature))), arguments);
    }

    function passes(bytes memory data) internal {
        (bool passed, bytes memory reply) = address(vm).call(data);
        if (!passed) assembly { revert(add(reply, 32), mload(reply)) }
    }

    function fails(bytes memory data, string memory reason) internal {
        (bool passed, bytes memory reply) = address(vm).call(data);
        require(!passed && bytes4(reply) == bytes4(keccak256("CheatcodeError(string)")), reason);
        assembly { reply := add(reply, 68) }
        same(string(reply), reason);
    }
}
