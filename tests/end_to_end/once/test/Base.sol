// A test whose name has "fails" or "skips" in it must do that, and any other must pass.
pragma solidity 0.8.28;

interface Vm {
    struct Gas { uint64 limit; uint64 used; uint64 memoryUsed; int64 refunded; uint64 remaining; }
    struct Chain { uint256 forkId; uint256 chainId; }
    struct SlotAccess { address account; bytes32 slot; bool isWrite; bytes32 before; bytes32 later; bool reverted; }
    struct Access {
        Chain chain; uint8 kind; address account; address accessor; bool initialized; uint256 oldBalance;
        uint256 newBalance; bytes deployedCode; uint256 value; bytes data; bool reverted; SlotAccess[] slots;
        uint64 depth; uint64 oldNonce; uint64 newNonce;
    }
    struct Step { uint256[] stack; bytes memoryInput; uint8 opcode; uint64 depth; bool ranOut; address account; }
    struct Revert { address reverter; bool partialMatch; bytes data; }

    function assertEq(uint256, uint256) external pure;
    function assertEq(address, address) external pure;
    function assertEq(string calldata, string calldata) external pure;
    function assume(bool) external pure;
    function assumeNoRevert() external pure;
    function assumeNoRevert(Revert calldata) external;
    function broadcast(address) external;
    function cloneAccount(address, address) external;
    function computeCreate2Address(bytes32, bytes32) external returns (address);
    function cool(address) external;
    function copyStorage(address, address) external;
    function expectCall(address, bytes calldata) external;
    function expectCall(address, bytes calldata, uint64) external;
    function expectCall(address, uint256, bytes calldata) external;
    function expectCreate(bytes calldata, address) external;
    function expectEmit(uint64) external;
    function expectEmitAnonymous() external;
    function expectRevert() external;
    function expectRevert(uint64) external;
    function expectSafeMemory(uint64, uint64) external;
    function getMappingKeyAndParentOf(address, bytes32) external returns (bool, bytes32, bytes32);
    function getMappingLength(address, bytes32) external returns (uint256);
    function getMappingSlotAt(address, bytes32, uint256) external returns (bytes32);
    function getNonce(address) external returns (uint64);
    function getStateDiff() external returns (string memory);
    function getStateDiffJson() external returns (string memory);
    function getStorageSlots(address, string calldata) external returns (uint256[] memory);
    function interceptInitcode() external;
    function lastCallGas() external returns (Gas memory);
    function mockCall(address, uint256, bytes calldata, bytes calldata) external;
    function mockCalls(address, bytes calldata, bytes[] calldata) external;
    function mockFunction(address, address, bytes calldata) external;
    function pauseGasMetering() external;
    function prank(address) external;
    function randomAddress() external returns (address);
    function randomUint() external returns (uint256);
    function randomUint(uint256, uint256) external returns (uint256);
    function record() external;
    function accesses(address) external returns (bytes32[] memory, bytes32[] memory);
    function registerMappingSstoreHook(address, bytes32, bytes4) external;
    function registerSloadHook(address, bytes4) external;
    function registerSstoreHook(address, bytes4) external;
    function resumeGasMetering() external;
    function revertToState(uint256) external returns (bool);
    function setArbitraryStorage(address) external;
    function setSeed(uint256) external;
    function skip(bool, string calldata) external;
    function snapshotState() external returns (uint256);
    function startBroadcast(address) external;
    function startDebugTraceRecording() external;
    function startMappingRecording() external;
    function startPrank(address) external;
    function startSnapshotGas(string calldata) external;
    function startStateDiffRecording() external;
    function stopAndReturnDebugTraceRecording() external returns (Step[] memory);
    function stopAndReturnStateDiff() external returns (Access[] memory);
    function stopBroadcast() external;
    function stopSnapshotGas() external returns (uint256);
}

Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
address constant ANN = address(0xa22);

contract Box {
    struct Pair { uint128 low; uint128 high; }

    uint256 public number;
    mapping(address => uint256) public credit;
    Pair pair;
    string name;
    address public maker = msg.sender;

    event Noted(uint256 indexed what);
    event Secret(uint256 what) anonymous;
    error TooLarge();

    function set(uint256 to) external payable { number = to; }
    function grant(address to, uint256 amount) external { credit[to] = amount; }
    function fill() external { pair = Pair(1, 2); name = "a name that is too long for one slot alone"; }
    function note(uint256 times) external { for (; times > 0; times--) emit Noted(7); }
    function whisper() external { emit Secret(7); }
    function callers() external returns (address, address) { number++; return (msg.sender, tx.origin); }
    function check(uint256 x) external pure { if (x > 2 ** 128) revert TooLarge(); require(x != 0); }
    function prankWithin() external { vm.prank(ANN); }
    function broadcastWithin() external { vm.startBroadcast(ANN); }
    function swap(uint256 to) external returns (uint256 old) { assembly { old := tload(0) tstore(0, to) } }
    function gasSeen() external view returns (uint256 first, uint256 last) {
        first = gasleft();
        for (uint256 i; i < 1000; i++) keccak256(abi.encode(i));
        last = gasleft();
    }
}

contract Doubler {
    uint256 public number;

    function set(uint256 to) external { number = 2 * to; }
}

abstract contract Base {
    Box box;

    function setUp() public virtual { box = new Box(); }
}
