// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import "./Base.sol";

uint256 constant KEY = 1;
address constant SIGNER = 0x7E5F4552091A69125d5DfCb7b8C2659029395Bdf;

contract Blocks {
    function setUp() external {
        vm.roll(1000);
        vm.setBlockhash(990, bytes32(uint256(7)));
        vm.blobhashes(new bytes32[](3));
    }

    function testHashes() external {
        require(blockhash(999) == keccak256("999") && blockhash(744) == keccak256("744"));
        require(blockhash(743) == 0 && blockhash(1000) == 0 && uint256(blockhash(990)) == 7);
        refuses(
            abi.encodeCall(vm.setBlockhash, (1001, 0)),
            "vm.setBlockhash: block number must be less than or equal to the current block number"
        );
    }

    function testBlobs() external {
        vm.assertEq(vm.getBlobhashes().length, 0);
        bytes32[] memory hashes = new bytes32[](2);
        hashes[1] = bytes32(uint256(9));
        vm.blobhashes(hashes);
        require(vm.getBlobhashes()[1] == hashes[1] && resultOf(hex"600149") == 9 && resultOf(hex"600249") == 0);
        require(vm.getBlobBaseFee() == 0 && resultOf(hex"4a") == 1);
        vm.blobBaseFee(50_000_000);
        vm.assertEq(vm.getBlobBaseFee(), 50_000_000);
        vm.assertEq(resultOf(hex"4a"), 21689);
    }

    function testVersions() external {
        vm.assertEq(vm.getEvmVersion(), "osaka");
        vm.assertEq(resultOf(hex"60011e"), 255);
        refuses(abi.encodeCall(vm.setEvmVersion, ("lisbon")), "vm.setEvmVersion: invalid evm version lisbon");
        refuses(
            abi.encodeCall(vm.difficulty, (1)),
            "vm.difficulty: `difficulty` is not supported after the Paris hard fork, use `prevrandao` instead; see EIP-4399: https://eips.ethereum.org/EIPS/eip-4399"
        );
        vm.setEvmVersion("shanghai");
        require(resultOf(hex"60011e") == type(uint256).max && resultOf(hex"5f5c") == type(uint256).max);
        vm.assertEq(resultOf(hex"5f"), 0);
        vm.setEvmVersion("paris");
        vm.assertEq(vm.getEvmVersion(), "merge");
        vm.assertEq(resultOf(hex"5f"), type(uint256).max);
        refuses(
            abi.encodeCall(vm.getBlobhashes, ()),
            "vm.getBlobhashes: `getBlobhashes` is not supported before the Cancun hard fork; see EIP-4844: https://eips.ethereum.org/EIPS/eip-4844"
        );
        vm.setEvmVersion("london");
        vm.difficulty(5);
        vm.assertEq(resultOf(hex"44"), 5);
    }
}

contract Delegations {
    Box box = new Box();

    function testAttach() external {
        Vm.Delegation memory signed = vm.signDelegation(address(box), KEY);
        require(SIGNER.code.length == 0 && signed.nonce == 0 && signed.implementation == address(box));
        vm.attachDelegation(signed);
        vm.assertEq(SIGNER.code, abi.encodePacked(hex"ef0100", box));
        Box(SIGNER).set(3);
        require(Box(SIGNER).value() == 3 && box.value() == 0 && vm.getNonce(SIGNER) == 0);
        refuses(
            abi.encodeWithSignature("attachDelegation((uint8,bytes32,bytes32,uint64,address))", signed),
            "vm.attachDelegation: invalid nonce for 0x7e5f4552091a69125d5dfcb7b8c2659029395bdf: expected 1, got 0"
        );
        require(vm.signAndAttachDelegation(address(0), KEY).nonce == 1 && SIGNER.code.length == 0);
    }

    function testABroadcastCountsIt() external {
        vm.broadcast(KEY);
        vm.assertEq(vm.signAndAttachDelegation(address(box), KEY).nonce, 1);
        box.set(1);
        vm.assertEq(vm.signAndAttachDelegation(address(box), KEY).nonce, 2);
        vm.attachBlob("blob");
        vm.broadcast(KEY);
        (bool ok,) = address(box).call(abi.encodeCall(box.set, 2));
        require(!ok);
    }

    function testAnyChain() external {
        Vm.Delegation memory signed = vm.signDelegation(address(box), KEY, true);
        vm.attachDelegation(signed);
        vm.assertEq(SIGNER.code.length, 0);
        vm.attachDelegation(signed, true);
        vm.assertEq(SIGNER.code.length, 23);
        vm.assertEq(vm.signDelegation(address(box), KEY, uint64(9)).nonce, 9);
    }

    function testBadKey() external {
        refuses(abi.encodeWithSignature("signDelegation(address,uint256)", box, 0), "vm.signDelegation: signature error");
    }

    function testBadSignature() external {
        Vm.Delegation memory signed;
        refuses(
            abi.encodeWithSignature("attachDelegation((uint8,bytes32,bytes32,uint64,address))", signed),
            "vm.attachDelegation: signature error"
        );
    }

    function testEtch() external {
        vm.etch(PLACE, abi.encodePacked(hex"ef0100", box));
        Box(PLACE).set(4);
        vm.assertEq(Box(PLACE).value(), 4);
        refuses(
            abi.encodeCall(vm.etch, (PLACE, hex"ef0100")),
            "vm.etch: failed to create bytecode: Eip7702 is not 23 bytes long"
        );
    }
}

function item(bytes memory payload, uint8 tag) pure returns (bytes memory) {
    uint256 size = payload.length;
    if (tag == 0x80 && size == 1 && payload[0] < 0x80) return payload;
    if (size < 56) return abi.encodePacked(uint8(tag + size), payload);
    return size < 256 ? abi.encodePacked(tag + 56, uint8(size), payload) : abi.encodePacked(tag + 57, uint16(size), payload);
}

function number(uint256 value) pure returns (bytes memory digits) {
    for (; value > 0; value >>= 8) digits = abi.encodePacked(uint8(value), digits);
    return item(digits, 0x80);
}

// Of this type, from SIGNER, with 200,000 gas at up to 10 wei, of which up to 2 are a tip.
function raw(uint8 kind, uint256 nonce, bytes memory to, bytes memory data, bytes memory last) returns (bytes memory) {
    bytes memory prefix = kind == 0 ? bytes("") : abi.encodePacked(kind);
    bytes memory fields = bytes.concat(kind == 0 ? bytes("") : number(31337), number(nonce), kind < 2 ? bytes("") : number(2));
    fields = bytes.concat(fields, number(10), number(200000), item(to, 0x80), number(0), item(data, 0x80), last);
    (uint8 v, bytes32 r, bytes32 s) = vm.sign(KEY, keccak256(bytes.concat(prefix, item(fields, 0xc0))));
    fields = bytes.concat(fields, number(kind == 0 ? v : v - 27), number(uint256(r)), number(uint256(s)));
    return bytes.concat(prefix, item(fields, 0xc0));
}

contract Transactions {
    Box box = new Box();
    bytes place = abi.encodePacked(PLACE);

    function setUp() external {
        vm.deal(SIGNER, 1e7);
        vm.fee(3);
    }

    function paid() private view returns (uint256) {
        return 1e7 - SIGNER.balance;
    }

    function testCreation() external {
        vm.broadcastRawTransaction(raw(0, 5, "", hex"60016000f3", ""));
        address made = address(uint160(uint256(keccak256(abi.encodePacked(hex"d694", SIGNER, hex"80")))));
        require(made.code.length == 1 && vm.getNonce(SIGNER) == 1);
        vm.assertEq(paid(), 10 * 53279);
        vm.assertEq(block.coinbase.balance, 7 * 53279);
    }

    function testAccessList() external {
        bytes memory list = item(item(bytes.concat(item(abi.encodePacked(box), 0x80), hex"e1a0", bytes32(0)), 0xc0), 0xc0);
        vm.etch(PLACE, hex"fe");
        vm.broadcastRawTransaction(raw(1, 0, abi.encodePacked(address(0xdead)), "", list));
        vm.assertEq(paid(), 10 * 25300);
        vm.broadcastRawTransaction(raw(2, 0, place, "", hex"c0"));
        vm.assertEq(paid(), 10 * 25300 + 5 * 200000);
    }

    function testBlob() external {
        bytes32 hash = bytes32(uint256(1 << 248 | 5));
        vm.etch(PLACE, hex"5f495f52323a0160205260405ff3");
        bytes memory output = vm.executeTransaction(raw(3, 0, place, "", bytes.concat(hex"c001e1a0", hash)));
        vm.assertEq(output, abi.encode(hash, SIGNER));
        vm.assertEq(paid(), 131072);
        require(resultOf(hex"5f49") == 0 && tx.origin != SIGNER);
    }

    function testSetCode() external {
        Vm.Delegation memory made = vm.signDelegation(address(box), KEY, uint64(1));
        bytes memory entry = bytes.concat(number(31337), item(abi.encodePacked(box), 0x80), number(1), number(made.v));
        entry = item(item(bytes.concat(entry, number(uint256(made.r)), number(uint256(made.s))), 0xc0), 0xc0);
        vm.executeTransaction(raw(4, 0, abi.encodePacked(SIGNER), abi.encodeCall(box.set, 8), bytes.concat(hex"c0", entry)));
        require(Box(SIGNER).value() == 8 && vm.getNonce(SIGNER) == 2 && paid() == 0);
    }

    function refusesToExecute(bytes memory signed, string memory message) private {
        refuses(abi.encodeCall(vm.executeTransaction, signed), string.concat("vm.executeTransaction: ", message));
    }

    function testRefusals() external {
        refusesToExecute(
            raw(2, 1, place, "", hex"c0"),
            "transaction execution failed: transaction validation error: nonce 1 too high, expected 0"
        );
        vm.etch(PLACE, hex"60015ffd");
        refusesToExecute(raw(2, 0, place, "", hex"c0"), "transaction reverted: 0x00");
        vm.etch(PLACE, hex"fe");
        refusesToExecute(raw(2, 1, place, "", hex"c0"), "transaction halted: InvalidFEOpcode");
        vm.deal(SIGNER, 1);
        refuses(
            abi.encodeCall(vm.broadcastRawTransaction, raw(0, 0, place, "", "")),
            "vm.broadcastRawTransaction: transaction validation error: lack of funds (1) for max fee (2000000)"
        );
    }

    function testBadEncodings() external {
        refusesToExecute("", "failed to decode RLP-encoded transaction: input too short");
        refusesToExecute(hex"0201", "failed to decode RLP-encoded transaction: unexpected string");
        refusesToExecute(hex"02c20100", "failed to decode RLP-encoded transaction: leading zero");
        refusesToExecute(hex"c0", "failed to decode RLP-encoded transaction: Unexpected type flag");
        refusesToExecute(hex"09c0", "failed to decode RLP-encoded transaction: unexpected tx type");
        refusesToExecute(hex"c98080808080801b8080", "failed to recover signer: Failed to recover the signer");
    }
}

/// forge-config: default.isolate = true
contract Isolated {
    Box box = new Box();

    function cost() private returns (uint256 gas) {
        Box target = box;
        gas = gasleft();
        target.set(0);
        gas -= gasleft();
    }

    function testAccessList() external {
        cost();
        uint256 plain = cost();
        Vm.Access[] memory list = new Vm.Access[](1);
        list[0] = Vm.Access(address(box), new bytes32[](1));
        vm.accessList(list);
        vm.assertEq(cost(), plain + 2400 + 1900 - 2100);
        vm.noAccessList();
        vm.assertEq(cost(), plain);
    }
}
