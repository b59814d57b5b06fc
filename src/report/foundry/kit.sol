// The parts that a generated test may need. Each is included only if the test, or another included part, names it.
// A part starts at a line "// == PLACE NAME". It goes in the `test` contract, the `file`, or the `cheats` interface.
// == test isRefused
    // True if one of the calls reverts, as when a fix turns the attack away.
    function isRefused(function() external calls) private returns (bool) {
        try calls() {
            return false;
        } catch (bytes memory failure) {
            requireCheatsWorked(failure);
            return true;
        }
    }
// == test requireCheatsWorked
    // forge starts the complaints of its cheatcodes with "vm.", unless they are assertions.
    function requireCheatsWorked(bytes memory failure) private pure {
        if (selectorOf(failure) != CHEATCODE_ERROR) return;
        assembly {
            failure := add(failure, 68)
        }
        if (bytes3(selectorOf(failure)) == "vm." || mentions(failure, "unknown cheatcode")) {
            revert(string(abi.encodePacked("inconclusive: ", failure)));
        }
    }
// == test endingOf
    function endingOf(function() external calls) private returns (Ending memory ending) {
        vm.store(address(vm), "failed", 0);
        vm.recordLogs();
        try calls() {}
        catch (bytes memory failure) {
            requireCheatsWorked(failure);
            ending.hasReverted = true;
            // With -vvv, forge may put a guess of its own in place of an empty reason.
            if (!mentions(failure, "call to non-contract address")) ending.failure = failure;
        }
        ending.isFlagged = vm.load(address(vm), "failed") != 0;
        vm.store(address(vm), "failed", 0);
        Cheats.Log[] memory logs = vm.getRecordedLogs();
        for (uint256 i = 0; i < logs.length; i++) {
            ending.logs = abi.encodePacked(ending.logs, logs[i].topics, logs[i].data);
        }
    }
// == test mentions
    function mentions(bytes memory data, bytes memory phrase) private pure returns (bool) {
        for (uint256 start = 0; start + phrase.length <= data.length; start++) {
            uint256 length = 0;
            while (length < phrase.length && data[start + length] == phrase[length]) length++;
            if (length == phrase.length) return true;
        }
        return false;
    }
// == test effectOf
    // A fingerprint of the net change in balances and storage, less one account's storage. It is 0 for no change.
    function effectOf(function() external calls, address ignored) private returns (uint256 effect) {
        Cheats.Access[] memory accesses = accessesOf(calls);
        for (uint256 i = 0; i < accesses.length; i++) {
            Cheats.Access memory access = accesses[i];
            if (access.reverted || access.kind == DELEGATE_CALL) continue;
            uint256 to = uint256(keccak256(abi.encode(access.account)));
            uint256 from = uint256(keccak256(abi.encode(access.accessor)));
            unchecked {
                effect += access.value * (to - from);
            }
        }
        unchecked {
            effect += writesIn(accesses, ignored);
        }
    }
// == test writesIn
    // A fingerprint of the net change in storage, less one account's.
    function writesIn(Cheats.Access[] memory accesses, address ignored) private pure returns (uint256 sum) {
        for (uint256 i = 0; i < accesses.length; i++) {
            for (uint256 j = 0; j < accesses[i].slots.length; j++) {
                Cheats.SlotAccess memory slot = accesses[i].slots[j];
                if (!slot.isWrite || slot.reverted || slot.account == ignored) continue;
                unchecked {
                    sum += uint256(keccak256(abi.encode(slot.account, slot.key, slot.newValue)));
                    sum -= uint256(keccak256(abi.encode(slot.account, slot.key, slot.oldValue)));
                }
            }
        }
    }
// == test paymentsOf
    // A fingerprint of who is paid what, in ether or tokens, and of the code that is delegated to or destroyed.
    function paymentsOf(function() external calls) private returns (bytes32 payments) {
        Cheats.Access[] memory accesses = accessesOf(calls);
        for (uint256 i = 0; i < accesses.length; i++) {
            Cheats.Access memory access = accesses[i];
            bool counts = access.value > 0 || movesTokens(access.data);
            if (!access.reverted && (counts || access.kind == DELEGATE_CALL || access.kind == SELF_DESTRUCT)) {
                payments = keccak256(abi.encode(payments, access.account, access.value, access.data));
            }
        }
    }
// == test pays
    // True if the amount is paid to the account in ether, or is moved by it as a token.
    function pays(function() external calls, address account, uint256 amount) private returns (bool) {
        Cheats.Access[] memory accesses = accessesOf(calls);
        for (uint256 i = 0; i < accesses.length; i++) {
            Cheats.Access memory access = accesses[i];
            if (access.reverted || access.account != account) continue;
            if (movesTokens(access.data) ? mentions(access.data, abi.encode(amount)) : access.value == amount) {
                return true;
            }
        }
        return false;
    }
// == test movesTokens
    function movesTokens(bytes memory data) private pure returns (bool) {
        return selectorOf(data) == 0xa9059cbb || selectorOf(data) == 0x23b872dd; // transfer, transferFrom
    }
// == test selectorOf
    function selectorOf(bytes memory data) private pure returns (bytes4) {
        return bytes4(abi.decode(abi.encodePacked(data, bytes32(0)), (bytes32)));
    }
// == test revertWith
    function revertWith(bytes memory failure) private pure {
        assembly {
            revert(add(failure, 32), mload(failure))
        }
    }
// == test stores
    function stores(function() external calls, address account, uint256 value) private returns (bool) {
        Cheats.Access[] memory accesses = accessesOf(calls);
        for (uint256 i = 0; i < accesses.length; i++) {
            for (uint256 j = 0; j < accesses[i].slots.length; j++) {
                Cheats.SlotAccess memory slot = accesses[i].slots[j];
                if (slot.account == account && slot.isWrite && !slot.reverted && slot.newValue == value) return true;
            }
        }
        return false;
    }
// == test destroys
    function destroys(function() external calls, address victim) private returns (bool) {
        Cheats.Access[] memory accesses = accessesOf(calls);
        for (uint256 i = 0; i < accesses.length; i++) {
            Cheats.Access memory access = accesses[i];
            if (access.kind == SELF_DESTRUCT && access.accessor == victim && !access.reverted) return true;
        }
        return false;
    }
// == test reaches
    // True if the account is called in this way, and that call is undone or not, as asked.
    function reaches(Cheats.Access[] memory accesses, uint8 kind, address account, bool reverted)
        private
        pure
        returns (bool)
    {
        for (uint256 i = 0; i < accesses.length; i++) {
            Cheats.Access memory access = accesses[i];
            if (access.kind == kind && access.account == account && access.reverted == reverted) return true;
        }
        return false;
    }
// == test accessesOf
    // Makes the calls, undoes them, and gives all that they touched.
    function accessesOf(function() external calls) private returns (Cheats.Access[] memory accesses) {
        uint256 start = vm.snapshotState();
        vm.startStateDiffRecording();
        isRefused(calls);
        accesses = vm.stopAndReturnStateDiff();
        vm.revertToState(start);
    }
// == test tokensOf
    function tokensOf(address token, address holder) private returns (uint256) {
        (bool answered, bytes memory answer) = token.call(abi.encodeWithSignature("balanceOf(address)", holder));
        return answered && answer.length >= 32 ? abi.decode(answer, (uint256)) : 0;
    }
// == test nftsOf
    function nftsOf(address token, uint256 id, address holder) private returns (uint256) {
        (bool answered, bytes memory answer) = token.call(abi.encodeWithSignature("ownerOf(uint256)", id));
        return answered && keccak256(answer) == keccak256(abi.encode(holder)) ? 1 : 0;
    }
// == test unitsOf
    function unitsOf(address token, uint256 id, address holder) private returns (uint256) {
        (, bytes memory answer) = token.call(abi.encodeWithSignature("balanceOf(address,uint256)", holder, id));
        return abi.decode(answer, (uint256));
    }
// == test putAnswer
    // Makes what a view says now the argument at this offset.
    function putAnswer(bytes memory data, uint256 offset, address account, bytes memory query) private {
        (bool answered, bytes memory answer) = account.call(query);
        require(answered);
        assembly {
            mstore(add(add(data, 36), offset), mload(add(answer, 32)))
        }
    }
// == test requireEnding
    function requireEnding(address account, bytes memory data, bool succeeds, bytes memory output) private {
        (bool succeeded, bytes memory returned) = account.call(data);
        require(succeeded == succeeds && (!succeeds || keccak256(returned) == keccak256(output)));
    }
// == test lend
    function lend(address token, bytes32 balanceSlot, uint256 amount) private {
        vm.store(token, balanceSlot, bytes32(uint256(vm.load(token, balanceSlot)) + amount));
    }
// == test wait
    function wait(uint256 time, uint256 blocks) private {
        vm.warp(vm.getBlockTimestamp() + time);
        vm.roll(vm.getBlockNumber() + blocks);
    }
// == test callRaw
    function callRaw(address account, uint256 value, uint256 gasLimit, bytes memory data) private {
        (bool succeeded, bytes memory failure) = account.call{value: value, gas: gasLimit}(data);
        if (!succeeded) revertWith(failure);
    }
// == test deploy
    function deploy(bytes memory code, bytes memory arguments, uint256 value) private returns (address created) {
        code = abi.encodePacked(code, arguments);
        assembly {
            created := create(value, add(code, 32), mload(code))
            if iszero(created) {
                returndatacopy(0, 0, returndatasize())
                revert(0, returndatasize())
            }
        }
    }
// == test tryRaw
    function tryRaw(address account, uint256 value, uint256 gasLimit, bytes memory data) private returns (bool ok) {
        (ok,) = account.call{value: value, gas: gasLimit}(data);
    }
// == test sentBy
    // Gives an address that passes the next call on to the callee, as a transaction of the sender's. It leaves no prank
    // in force, since forge would refuse some of the suite's own inside that.
    function sentBy(address sender, address callee, uint256 value) private returns (address) {
        vm.prank(sender, sender);
        this.saveOrigin();
        this.restoreOrigin();
        vm.etch(SENDERS_CODE, sender.code);
        vm.etch(sender, abi.encodePacked(type(SenderRelay).runtimeCode, abi.encode(callee, value)));
        vm.allowCheatcodes(sender);
        return sender;
    }

    function sentBy(address sender, address callee) private returns (address) {
        return sentBy(sender, callee, 0);
    }

    // A prank ends by putting back the tx.origin that it began with. This one begins here, and ends in the next call.
    function saveOrigin() external {
        vm.prank(address(this), address(this));
    }

    function restoreOrigin() external {
        (bool succeeded,) = address(4).call("");
        require(succeeded);
    }
// == test deployAt
    function deployAt(address place, address creator, bytes memory code, bytes memory arguments, uint256 value)
        private
    {
        vm.etch(CREATION_CODE, abi.encodePacked(code, arguments));
        vm.etch(place, type(ConstructorRunner).runtimeCode);
        vm.setNonceUnsafe(place, 1);
        vm.allowCheatcodes(place);
        callRaw(sentBy(creator, place, value), 0, gasleft(), "");
        dropPranks();
    }
// == test dropPranks
    // forge keeps a prank for each depth of calls.
    function dropPranks() private {
        this.stopPranks(8);
    }

    function stopPranks(uint256 depths) external {
        vm.stopPrank();
        if (depths > 1) this.stopPranks(depths - 1);
    }
// == test clearTransient
    function clearTransient(address account, uint256 key) private {
        bytes memory code = account.code;
        vm.etch(account, hex"60006000355d"); // tstore(calldataload(0), 0)
        callRaw(account, 0, gasleft(), abi.encode(key));
        vm.etch(account, code);
    }
// == test trySetUp
    // The suite's setUp() runs at the same depth as its other functions, so that a prank lasts from one to the next.
    function trySetUp() external {
        try this.deployAll() {}
        catch Error(string memory reason) {
            revert(string(abi.encodePacked("inconclusive: the set-up fails: ", reason)));
        } catch (bytes memory failure) {
            requireCheatsWorked(failure);
            revert("inconclusive: the set-up fails");
        }
    }
// == test install
    // The code ends with its own address, which it could not otherwise know during a delegatecall.
    function install(address account, bytes memory code) private {
        vm.etch(account, abi.encodePacked(code, account));
    }
// == test puppet
    function puppet(address account) private pure returns (Puppet) {
        return Puppet(payable(account));
    }
// == file setUpSteps
// Until forge calls the test again, its address holds what the suite's set-up puts there, or nothing.
function setUpSteps(address test, bytes memory code) {
    bytes memory own = test.code;
    vm.etch(STEPS, code);
    vm.label(STEPS, "Steps");
    vm.allowCheatcodes(STEPS);
    vm.makePersistent(STEPS);
    vm.makePersistent(DISPLACED_CODE);
    vm.etch(test, "");
    vm.deal(test, 0);
    vm.setNonceUnsafe(test, 0);
    Steps(STEPS).trySetUp();
    vm.etch(DISPLACED_CODE, test.code);
    vm.etch(test, own);
    vm.store(address(vm), "failed", 0);
}
// == file runSteps
function runSteps(address test) {
    vm.etch(test, DISPLACED_CODE.code);
    Steps(STEPS).run();
    vm.store(address(vm), "failed", 0); // another assertion's failure is not this finding's
}
// == file SenderRelay
// Gives the sender its own code back, and makes the call. Its code ends with the callee and the value.
contract SenderRelay {
    fallback(bytes calldata data) external returns (bytes memory reply) {
        address callee;
        uint256 value;
        assembly {
            codecopy(0, sub(codesize(), 64), 64)
            callee := mload(0)
            value := mload(32)
        }
        vm.etch(address(this), SENDERS_CODE.code);
        bool succeeded;
        (succeeded, reply) = callee.call{value: value}(data);
        assembly {
            if iszero(succeeded) { revert(add(reply, 32), mload(reply)) }
        }
    }
}
// == file ConstructorRunner
// Runs a constructor at its own address, which has no code meanwhile, and becomes the contract.
contract ConstructorRunner {
    receive() external payable {
        vm.etch(address(this), "");
        (bool succeeded, bytes memory code) = CREATION_CODE.delegatecall("");
        assembly {
            if iszero(succeeded) { revert(add(code, 32), mload(code)) }
        }
        vm.etch(address(this), code);
    }
}
// == file Ending
struct Ending {
    bool hasReverted;
    bool isFlagged; // by an assertion that does not revert
    bytes failure;
    bytes logs; // their topics and data, even if the call reverted
}
// == file STEPS
address constant STEPS = address(0x57e95);
// == file DISPLACED_CODE
address constant DISPLACED_CODE = address(0x57e96);
// == file SENDERS_CODE
address constant SENDERS_CODE = address(0x57e97);
// == file CREATION_CODE
address constant CREATION_CODE = address(0x57e98);
// == file CHEATCODE_ERROR
bytes4 constant CHEATCODE_ERROR = bytes4(keccak256("CheatcodeError(string)"));
// == file CALL
uint8 constant CALL = 0;
// == file DELEGATE_CALL
uint8 constant DELEGATE_CALL = 1;
// == file CALL_CODE
uint8 constant CALL_CODE = 2;
// == file STATIC_CALL
uint8 constant STATIC_CALL = 3;
// == file SELF_DESTRUCT
uint8 constant SELF_DESTRUCT = 5;
// == file bytesWithin
function bytesWithin(bytes memory whole, uint256 start, uint256 size) pure returns (bytes memory piece) {
    piece = new bytes(size);
    for (uint256 i = 0; i < size; i++) piece[i] = whole[start + i];
}
// == file usualReply
// Accepts ether and tokens, and says yes to everything else.
function usualReply() pure returns (bytes memory) {
    if (msg.data.length < 4) return "";
    if (msg.sig == 0x23e30c8b) return abi.encode(keccak256("ERC3156FlashBorrower.onFlashLoan"));
    // The callbacks of ERC-721, ERC-1155 and ERC-1363 must return their own selector.
    bool isCallback = msg.sig == 0x150b7a02 || msg.sig == 0xf0b9e5ba || msg.sig == 0xf23a6e61 || msg.sig == 0xbc197c81
        || msg.sig == 0x88a7ca5c || msg.sig == 0x7b04a2d0;
    return isCallback ? abi.encode(msg.sig) : abi.encode(1, 1, 1, 1, 1, 1, 1, 1);
}
// == file Obliging
contract Obliging {
    receive() external payable {}

    fallback(bytes calldata) external payable returns (bytes memory) {
        return usualReply();
    }
}
// == file Puppet
// Answers the calls with each selector as it was told to, in order, and then as usual. Plain ether has the selector 0.
// An answer is any number of calls of its own, and then a result.
contract Puppet {
    enum Act { Oblige, Return, Revert, Call }

    struct Move {
        Act act;
        address account;
        uint256 value;
        bytes data;
    }

    mapping(bytes4 => uint256) private played; // in slot 0
    uint256 public callsMade; // in slot 1: those that succeeded
    mapping(bytes4 => Move[]) private moves;
    bool private refusesEther;

    function willOblige(bytes4 selector) external {
        moves[selector].push();
    }

    function willReturn(bytes4 selector, bytes memory data) external {
        moves[selector].push(Move(Act.Return, address(0), 0, data));
    }

    function willRevert(bytes4 selector) external {
        moves[selector].push(Move(Act.Revert, address(0), 0, ""));
        if (selector == 0) refusesEther = true;
    }

    function willCall(bytes4 selector, address account, uint256 value, bytes memory data) external {
        moves[selector].push(Move(Act.Call, account, value, data));
        callsMade = 0;
    }

    function forget(bytes4 selector) external {
        played[selector] = moves[selector].length;
        if (selector == 0) refusesEther = false;
    }

    receive() external payable {
        if (gasleft() > 2300) play();
        else require(!refusesEther);
    }

    fallback(bytes calldata input) external payable returns (bytes memory) {
        address home;
        assembly {
            codecopy(0, sub(codesize(), 20), 20)
            home := shr(96, mload(0))
        }
        if (address(this) == home) return play();
        (bool succeeded, bytes memory reply) = home.call(input); // a delegatecall cannot see the script
        require(succeeded);
        return reply;
    }

    function play() private returns (bytes memory) {
        Move[] storage script = moves[msg.sig];
        uint256 turn = played[msg.sig];
        if (turn == script.length) return oblige();
        uint256 last = turn;
        while (script[last].act == Act.Call) last++;
        // vm.store() works even in a static call.
        vm.store(address(this), keccak256(abi.encode(msg.sig, 0)), bytes32(last + 1));
        for (; turn < last; turn++) {
            (bool succeeded,) = script[turn].account.call{value: script[turn].value}(script[turn].data);
            if (succeeded) vm.store(address(this), bytes32(uint256(1)), bytes32(callsMade + 1));
        }
        require(script[last].act != Act.Revert);
        return script[last].act == Act.Return ? script[last].data : oblige();
    }

    function oblige() internal virtual returns (bytes memory) {
        return usualReply();
    }
}
// == file PuppetToken
// An honest token. The actors start as rich in it as they are in ether, and have approved everybody.
contract PuppetToken is Puppet {
    mapping(address => int256) private gains;

    function oblige() internal override returns (bytes memory) {
        if (msg.sig == bytes4(keccak256("balanceOf(address)"))) return abi.encode(held(addressAt(0)));
        if (msg.sig == bytes4(keccak256("transfer(address,uint256)"))) return move(msg.sender, addressAt(0), wordAt(1));
        if (msg.sig == 0x23b872dd) return move(addressAt(0), addressAt(1), wordAt(2)); // transferFrom
        if (msg.sig == bytes4(keccak256("allowance(address,address)"))) return abi.encode(2 ** 96);
        if (msg.sig == bytes4(keccak256("totalSupply()"))) return abi.encode(2 ** 99);
        if (msg.sig == bytes4(keccak256("decimals()"))) return abi.encode(18);
        return usualReply();
    }

    function held(address holder) private view returns (uint256) {
        return uint256(gains[holder] + (holder.balance >= 2 ** 95 ? int256(2 ** 96) : int256(0)));
    }

    function move(address from, address to, uint256 amount) private returns (bytes memory) {
        require(amount <= held(from));
        gains[from] -= int256(amount);
        gains[to] += int256(amount);
        return abi.encode(true);
    }

    function wordAt(uint256 index) private pure returns (uint256 word) {
        assembly {
            word := calldataload(add(4, mul(index, 32)))
        }
    }

    function addressAt(uint256 index) private pure returns (address) {
        return address(uint160(wordAt(index)));
    }
}
// == cheats Log
    struct Log {
        bytes32[] topics;
        bytes data;
        address emitter;
    }
// == cheats SlotAccess
    struct SlotAccess {
        address account;
        uint256 key;
        bool isWrite;
        uint256 oldValue;
        uint256 newValue;
        bool reverted;
    }
// == cheats Access
    struct Access {
        uint256[2] chain;
        uint8 kind;
        address account;
        address accessor;
        bool initialized;
        uint256 oldBalance;
        uint256 newBalance;
        bytes deployedCode;
        uint256 value;
        bytes data;
        bool reverted;
        SlotAccess[] slots;
    }
// == cheats vm.allowCheatcodes
    function allowCheatcodes(address) external;
// == cheats vm.chainId
    function chainId(uint256) external;
// == cheats vm.coinbase
    function coinbase(address) external;
// == cheats vm.computeCreate2Address
    function computeCreate2Address(bytes32 salt, bytes32 codeHash, address creator) external pure returns (address);
// == cheats vm.computeCreateAddress
    function computeCreateAddress(address creator, uint256 nonce) external pure returns (address);
// == cheats vm.deal
    function deal(address, uint256) external;
// == cheats vm.etch
    function etch(address, bytes calldata) external;
// == cheats vm.fee
    function fee(uint256) external;
// == cheats vm.getBlockNumber
    function getBlockNumber() external view returns (uint256);
// == cheats vm.getBlockTimestamp
    function getBlockTimestamp() external view returns (uint256);
// == cheats vm.getCode
    function getCode(string calldata) external view returns (bytes memory);
// == cheats vm.getRecordedLogs
    function getRecordedLogs() external returns (Log[] memory);
// == cheats vm.label
    function label(address, string calldata) external;
// == cheats vm.makePersistent
    function makePersistent(address) external;
// == cheats vm.setNonceUnsafe
    function setNonceUnsafe(address, uint64) external;
// == cheats vm.prank
    function prank(address sender, address origin) external;
// == cheats vm.prevrandao
    function prevrandao(bytes32) external;
// == cheats vm.recordLogs
    function recordLogs() external;
// == cheats vm.revertToState
    function revertToState(uint256) external returns (bool);
// == cheats vm.roll
    function roll(uint256) external;
// == cheats vm.setBlockhash
    function setBlockhash(uint256, bytes32) external;
// == cheats vm.setNonce
    function setNonce(address, uint64) external;
// == cheats vm.snapshotState
    function snapshotState() external returns (uint256);
// == cheats vm.startStateDiffRecording
    function startStateDiffRecording() external;
// == cheats vm.stopAndReturnStateDiff
    function stopAndReturnStateDiff() external returns (Access[] memory);
// == cheats vm.stopPrank
    function stopPrank() external;
// == cheats vm.envUint
    function envUint(string calldata) external pure returns (uint256);
// == cheats vm.envString
    function envString(string calldata) external pure returns (string memory);
// == cheats vm.parseUint
    function parseUint(string calldata) external pure returns (uint256);
// == cheats vm.parseBytes
    function parseBytes(string calldata) external pure returns (bytes memory);
// == cheats vm.parseBytes32
    function parseBytes32(string calldata) external pure returns (bytes32);
// == cheats vm.toString
    function toString(uint256) external pure returns (string memory);
    function toString(bytes32) external pure returns (string memory);
// == cheats vm.store
    function store(address, bytes32, bytes32) external;
// == cheats vm.mockCall
    function mockCall(address, bytes calldata, bytes calldata) external;
// == cheats vm.txGasPrice
    function txGasPrice(uint256) external;
// == cheats vm.warp
    function warp(uint256) external;
// == cheats vm.load
    function load(address, bytes32) external view returns (bytes32);
