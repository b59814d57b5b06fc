// SPDX-License-Identifier: MIT
// How peers.py runs a protocol's CryticTester under forge, which ends a campaign at the first failed assertion.
pragma solidity ^0.8.20;

import {CryticTester} from "../recon/CryticTester.sol";

interface PeerVm {
    function computeCreateAddress(address, uint256) external pure returns (address);
    function deal(address, uint256) external;
    function envBytes(string calldata, string calldata) external view returns (bytes[] memory);
    function envAddress(string calldata, string calldata) external view returns (address[] memory);
    function etch(address, bytes calldata) external;
    function exists(string calldata) external view returns (bool);
    function getNonce(address) external view returns (uint64);
    function toString(bytes calldata) external pure returns (string memory);
    function writeFile(string calldata, string calldata) external;
}

PeerVm constant VM = PeerVm(address(uint160(uint256(keccak256("hevm cheat code")))));
address constant HARNESS_CODE = address(uint160(uint256(keccak256("the harness's code"))));

// Takes the harness's place. It notes a failed assertion in a file named after the selector, and reverts without it.
contract PeerProxy {
    bytes32 constant FAILED_ASSERTION = keccak256(abi.encodeWithSignature("Panic(uint256)", 1));

    fallback(bytes calldata input) external payable returns (bytes memory) {
        (bool succeeded, bytes memory output) = HARNESS_CODE.delegatecall(input);
        if (succeeded) return output;
        if (msg.sender == tx.origin && output.length == 36 && keccak256(output) == FAILED_ASSERTION) {
            string memory path = string.concat("broken/", VM.toString(input[:4]));
            if (!VM.exists(path)) VM.writeFile(path, "");
            revert();
        }
        assembly {
            revert(add(output, 32), mload(output))
        }
    }
}

contract PeerSuite {
    struct FuzzSelector {
        address target;
        bytes4[] selectors;
    }

    address harness;

    function setUp() external {
        VM.deal(VM.computeCreateAddress(address(this), VM.getNonce(address(this))), address(this).balance);
        harness = address(new CryticTester());
        VM.etch(HARNESS_CODE, harness.code);
        VM.etch(harness, type(PeerProxy).runtimeCode);
    }

    function targetContracts() external view returns (address[] memory all) {
        all = new address[](1);
        all[0] = harness;
    }

    // By itself, forge would leave out the properties that are view functions.
    function targetSelectors() external view returns (FuzzSelector[] memory all) {
        bytes[] memory listed = VM.envBytes("PEER_SELECTORS", ",");
        all = new FuzzSelector[](1);
        all[0] = FuzzSelector(harness, new bytes4[](listed.length));
        for (uint256 i; i < listed.length; i++) all[0].selectors[i] = bytes4(listed[i]);
    }

    function targetSenders() external view returns (address[] memory) {
        return VM.envAddress("PEER_SENDERS", ",");
    }

    function invariant_none() external pure {}
}
