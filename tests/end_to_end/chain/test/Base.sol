// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

interface Vm {
    struct Delegation { uint8 v; bytes32 r; bytes32 s; uint64 nonce; address implementation; }
    struct Access { address target; bytes32[] keys; }
    struct Chain { string name; uint256 id; string nickname; string url; }
    struct Log { bytes32[] topics; bytes data; address emitter; }
    struct MinedLog {
        address emitter; bytes32[] topics; bytes data; bytes32 blockHash; uint64 blockNumber;
        bytes32 transactionHash; uint64 transactionIndex; uint256 logIndex; bool removed;
    }

    function accessList(Access[] calldata) external;
    function activeFork() external returns (uint256);
    function addr(uint256) external returns (address);
    function allowCheatcodes(address) external;
    function assertEq(bytes calldata, bytes calldata) external;
    function assertEq(string calldata, string calldata) external;
    function assertEq(uint256, uint256) external;
    function attachBlob(bytes calldata) external;
    function attachDelegation(Delegation calldata) external;
    function attachDelegation(Delegation calldata, bool) external;
    function blobBaseFee(uint256) external;
    function blobhashes(bytes32[] calldata) external;
    function broadcast(uint256) external;
    function broadcastRawTransaction(bytes calldata) external;
    function createFork(string calldata) external returns (uint256);
    function createFork(string calldata, bytes32) external returns (uint256);
    function createFork(string calldata, uint256) external returns (uint256);
    function createSelectFork(string calldata) external returns (uint256);
    function createSelectFork(string calldata, bytes32) external returns (uint256);
    function createSelectFork(string calldata, uint256) external returns (uint256);
    function deal(address, uint256) external;
    function difficulty(uint256) external;
    function envBytes32(string calldata) external returns (bytes32);
    function etch(address, bytes calldata) external;
    function eth_getLogs(uint256, uint256, address, bytes32[] calldata) external returns (MinedLog[] memory);
    function executeTransaction(bytes calldata) external returns (bytes memory);
    function fee(uint256) external;
    function getBlobBaseFee() external returns (uint256);
    function getBlobhashes() external returns (bytes32[] memory);
    function getBlockNumber() external returns (uint256);
    function getBlockTimestamp() external returns (uint256);
    function getChain(string calldata) external returns (Chain memory);
    function getChainId() external returns (uint256);
    function getEvmVersion() external returns (string memory);
    function getNonce(address) external returns (uint64);
    function getRawBlockHeader(uint256) external returns (bytes memory);
    function getRecordedLogs() external returns (Log[] memory);
    function isPersistent(address) external returns (bool);
    function makePersistent(address) external;
    function noAccessList() external;
    function prevrandao(uint256) external;
    function recordLogs() external;
    function revertToState(uint256) external returns (bool);
    function revokePersistent(address) external;
    function roll(uint256) external;
    function rollFork(bytes32) external;
    function rollFork(uint256) external;
    function rollFork(uint256, uint256) external;
    function rpc(string calldata, string calldata) external returns (bytes memory);
    function rpc(string calldata, string calldata, string calldata) external returns (bytes memory);
    function rpcJson(string calldata, string calldata, string calldata) external returns (string memory);
    function rpcUrl(string calldata) external returns (string memory);
    function rpcUrls() external returns (string[2][] memory);
    function selectFork(uint256) external;
    function setBlockhash(uint256, bytes32) external;
    function setEvmVersion(string calldata) external;
    function sign(uint256, bytes32) external returns (uint8, bytes32, bytes32);
    function signAndAttachDelegation(address, uint256) external returns (Delegation memory);
    function signDelegation(address, uint256) external returns (Delegation memory);
    function signDelegation(address, uint256, bool) external returns (Delegation memory);
    function signDelegation(address, uint256, uint64) external returns (Delegation memory);
    function snapshotState() external returns (uint256);
    function toString(address) external returns (string memory);
    function transact(bytes32) external;
    function transact(uint256, bytes32) external;
    function warp(uint256) external;
}

Vm constant vm = Vm(address(uint160(uint256(keccak256("hevm cheat code")))));

// The calldata of a cheatcode must fail with this message.
function refuses(bytes memory data, string memory message) {
    (bool ok, bytes memory output) = address(vm).call(data);
    require(!ok, message);
    assembly {
        mstore(add(output, 4), sub(mload(output), 4))
        output := add(output, 4)
    }
    vm.assertEq(abi.decode(output, (string)), message);
}

address constant PLACE = address(0xc0de);

// What this code returns, as a number; or the largest number if it fails.
function resultOf(bytes memory code) returns (uint256) {
    vm.etch(PLACE, bytes.concat(code, hex"60005260206000f3"));
    (bool ok, bytes memory output) = PLACE.call{gas: 100000}("");
    return ok ? abi.decode(output, (uint256)) : type(uint256).max;
}

contract Box {
    uint256 public value;

    function set(uint256 to) external { value = to; }
    function time() external returns (uint256) { return vm.getBlockTimestamp(); }
}
