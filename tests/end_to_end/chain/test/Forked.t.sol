// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import "./Base.sol";

// Both chains have a tally here. On the east, chain 111, it is 0 in block 1, 1 in block 2, and 1111 in blocks 3 and 4.
// Block 3 adds 10, 100 and 1000. On the west, chain 222, it is 7 in block 2, the latest.
address constant TALLY = 0x5FbDB2315678afecb367f032d93F642f64180aa3;

function tally() view returns (uint256) {
    (, bytes memory output) = TALLY.staticcall("");
    return abi.decode(output, (uint256));
}

function add(uint256 amount) {
    (bool ok,) = TALLY.call(abi.encode(amount));
    require(ok);
}

contract Switcher {
    uint256 public count;

    function select(uint256 fork) external {
        count++;
        vm.selectFork(fork);
        count++;
    }
}

contract Switching {
    Box early = new Box();
    Box shared;
    Box local;
    uint256 east;
    uint256 west;

    function setUp() external {
        shared = new Box();
        shared.set(1);
        vm.deal(address(0xa11ce), 5);
        east = vm.createSelectFork("east");
        west = vm.createFork("west");
        local = new Box();
        add(1);
    }

    function testEachHasItsOwnStateAndBlock() external {
        require(vm.activeFork() == east && vm.getChainId() == 111 && vm.getBlockNumber() == 4 && tally() == 1112);
        vm.warp(5);
        vm.selectFork(west);
        require(vm.activeFork() == west && vm.getChainId() == 222 && vm.getBlockNumber() == 2 && tally() == 7);
        require(vm.getBlockTimestamp() > 5 && address(local).code.length == 0);
        add(1);
        vm.selectFork(east);
        require(tally() == 1112 && vm.getBlockTimestamp() == 5 && address(local).code.length > 0);
        vm.selectFork(west);
        vm.assertEq(tally(), 8);
    }

    function testOnlyContractsOfTheSameTransactionReachTheForks() external {
        require(address(early).code.length == 0 && address(0xa11ce).balance == 0);
        shared.set(2);
        vm.selectFork(west);
        vm.assertEq(shared.value(), 1);
        shared.set(3);
        vm.selectFork(east);
        vm.assertEq(shared.value(), 2);
    }

    function testPersistence() external {
        require(vm.isPersistent(address(this)) && !vm.isPersistent(address(local)));
        local.set(4);
        vm.makePersistent(address(local));
        vm.selectFork(west);
        local.set(local.value() + 1);
        vm.selectFork(east);
        vm.assertEq(local.value(), 5);
        vm.revokePersistent(address(local));
        local.set(6);
        vm.selectFork(west);
        require(local.value() == 5 && !vm.isPersistent(address(local)));
    }

    function testWhoeverSwitchesPersists() external {
        Switcher switcher = new Switcher();
        switcher.select(west);
        require(switcher.count() == 2 && tally() == 7);
    }

    function testRolling() external {
        Box fresh = new Box();
        fresh.set(9);
        vm.rollFork(2);
        require(tally() == 1 && vm.getBlockNumber() == 2 && fresh.value() == 9 && address(local).code.length == 0);
        vm.rollFork(west, 1);
        vm.assertEq(vm.getChainId(), 111);
        vm.selectFork(west);
        vm.assertEq(tally(), 0);
        vm.rollFork(uint256(0));
        require(TALLY.code.length == 0 && vm.getBlockNumber() == 0);
    }

    function testTwoOfOneBlock() external {
        uint256 again = vm.createSelectFork("east", 4);
        require(again == 2 && tally() == 1111);
    }

    function testSnapshot() external {
        uint256 snapshot = vm.snapshotState();
        add(1);
        vm.selectFork(west);
        vm.revertToState(snapshot);
        require(vm.activeFork() == east && vm.getChainId() == 111 && tally() == 1112);
    }

    function testCheatcodesNeedLeave() external {
        Box etched = Box(address(0xe7c4));
        vm.etch(address(etched), address(local).code);
        local.time();
        try etched.time() { revert("allowed"); } catch (bytes memory output) {
            string memory text = string.concat("cheatcodes are not enabled for ", vm.toString(address(etched)));
            text = string.concat(text, "; see `vm.allowCheatcodes(address)`");
            vm.assertEq(output, abi.encodeWithSignature("CheatcodeError(string)", text));
        }
        vm.allowCheatcodes(address(etched));
        etched.time();
    }

    function testUnknownFork() external {
        refuses(abi.encodeCall(vm.selectFork, 9), "vm.selectFork: No matching fork found for 9");
    }
}

contract History {
    bytes32 second = vm.envBytes32("ADDS_100");

    function testWithoutAFork() external {
        refuses(abi.encodeCall(vm.activeFork, ()), "vm.activeFork: no active fork");
        refuses(abi.encodeWithSignature("rollFork(uint256)", 1), "vm.rollFork: No fork active");
        refuses(abi.encodeCall(vm.rpcUrl, "north"), "invalid rpc url: north");
        string[2][] memory urls = vm.rpcUrls();
        vm.assertEq(urls[2][0], "west");
        vm.assertEq(urls[2][1], vm.rpcUrl("west"));
    }

    function testAtATransaction() external {
        vm.recordLogs();
        vm.createSelectFork("past", second);
        require(tally() == 11 && vm.getBlockNumber() == 3);
        vm.transact(second);
        Vm.Log[] memory logs = vm.getRecordedLogs();
        require(tally() == 111 && logs.length == 1 && uint256(logs[0].topics[0]) == 100 && logs[0].emitter == TALLY);
        vm.rollFork(4);
        vm.rollFork(second);
        vm.assertEq(tally(), 11);
    }

    function testOnAnotherFork() external {
        uint256 other = vm.createFork("past", second);
        vm.createSelectFork("east", 2);
        vm.transact(other, second);
        require(tally() == 1 && vm.getBlockNumber() == 2);
        vm.selectFork(other);
        vm.assertEq(tally(), 111);
    }

    function testHashesAndHeaders() external {
        vm.createSelectFork("east");
        bytes32 hash = blockhash(2);
        require(hash == keccak256(vm.getRawBlockHeader(2)));
        vm.setBlockhash(2, 0);
        vm.createSelectFork("east", 3);
        require(blockhash(2) == hash);
        refuses(abi.encodeCall(vm.getRawBlockHeader, 99), "vm.getRawBlockHeader: block 99 not found");
    }

    struct Found { address emitter; bytes32 blockHash; bytes blockNumber; }

    function testQuestions() external {
        vm.assertEq(vm.rpc("west", "eth_blockNumber", "[]"), hex"02");
        require(abi.decode(vm.rpc("west", "net_listening", "[]"), (bool)));
        vm.createSelectFork("east");
        string memory call = string.concat('[{"to": "', vm.toString(TALLY), '"}, "0x2"]');
        vm.assertEq(vm.rpc("eth_call", call), abi.encode(1));
        vm.assertEq(vm.rpc("eth_getBlockByNumber", '["0x99", false]'), abi.encode(0));
        vm.assertEq(abi.decode(vm.rpc("net_version", "[]"), (string)), "111");
        Found memory found = abi.decode(vm.rpc("eth_getLogs", '[{"fromBlock": "0x0"}]'), (Found[]))[0];
        require(found.emitter == TALLY && found.blockHash == blockhash(2) && found.blockNumber[0] == 0x02);
    }

    function testNames() external {
        Vm.Chain memory chain = vm.getChain("gnosis");
        vm.assertEq(abi.encode(chain), abi.encode(Vm.Chain("xdai", 100, "gnosis", "")));
        vm.assertEq(vm.getChain("42161").name, "arbitrum");
        refuses(abi.encodeCall(vm.getChain, "123456789"), "vm.getChain: invalid chain alias: 123456789");
    }

    function testLogs() external {
        vm.createSelectFork("east");
        vm.assertEq(vm.eth_getLogs(0, 4, TALLY, new bytes32[](0)).length, 4);
        bytes32[] memory topics = new bytes32[](1);
        topics[0] = bytes32(uint256(100));
        Vm.MinedLog memory log = vm.eth_getLogs(3, 3, TALLY, topics)[0];
        require(log.emitter == TALLY && log.topics[0] == topics[0] && log.transactionHash == second);
        require(log.blockNumber == 3 && log.blockHash == blockhash(3) && log.transactionIndex == 1 && log.logIndex == 1);
    }
}

// This is started on the east.
contract Launched {
    Box box = new Box();

    function testTheFirstForkIsThere() external {
        add(1);
        require(vm.activeFork() == 0 && vm.createSelectFork("west") == 1);
        require(tally() == 7 && address(box).code.length == 0);
    }

    function testItCanBeLeftAndRolled() external {
        add(1);
        vm.createSelectFork("west");
        vm.selectFork(0);
        require(tally() == 1112 && box.value() == 0);
        vm.rollFork(2);
        vm.assertEq(tally(), 1);
    }
}

// The rest is for assay alone.
contract OursAsking {
    function testJson() external {
        vm.assertEq(vm.rpcJson("west", "eth_chainId", "[]"), '"0xde"');
    }

    function testSending() external {
        try vm.rpc("west", "eth_sendRawTransaction", '["0x00"]') {} catch {}
    }

    function testMining() external {
        vm.rpc("west", "evm_mine", "[]");
    }

    function testMissingBlock() external {
        vm.createFork("west", 99);
    }
}

contract OursOnArbitrum {
    function testNumber() external {
        vm.createSelectFork("west", 2);
        require(vm.getBlockNumber() == 77 && tally() == 7);
    }
}

// forge forgets a handler's change of fork when its call ends.
contract Traveller {
    uint256[2] forks;
    uint256[2] public expected = [1111, 7];
    uint256 public here;
    uint256 public crossings;

    constructor() {
        forks = [vm.createSelectFork("east"), vm.createFork("west")];
    }

    function cross(bool fails) external {
        here = 1 - here;
        vm.selectFork(forks[here]);
        require(!fails);
        if (expected[0] > 1111 && expected[1] > 7) crossings++;
    }

    function deposit(uint8 amount) external {
        add(amount);
        expected[here] += amount;
    }
}

contract OursTravelling {
    Traveller traveller;

    function setUp() external {
        traveller = new Traveller();
    }

    function invariant_books() external view {
        require(tally() == traveller.expected(traveller.here()) && block.chainid == 111 * (1 + traveller.here()));
    }

    function invariant_stays() external view {
        require(traveller.crossings() < 2);
    }
}
