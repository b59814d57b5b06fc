interface Cheats {
    function prank(address sender) external;
    function startPrank(address sender, address origin) external;
    function stopPrank() external;
    function sign(uint256 key, bytes32 digest) external pure returns (uint8 v, bytes32 r, bytes32 s);
    function warp(uint256 timestamp) external;
    function roll(uint256 number) external;
    function chainId(uint256 id) external;
    function deal(address account, uint256 balance) external;
    function label(address account, string calldata name) external;
    function computeCreateAddress(address creator, uint256 nonce) external pure returns (address);
    function record() external;
    function stopRecord() external;
    function accesses(address account) external returns (bytes32[] memory reads, bytes32[] memory writes);
    function load(address account, bytes32 slot) external view returns (bytes32);
    function store(address account, bytes32 slot, bytes32 value) external;
}

/// The three accounts that handlers act as, and what they can do.
abstract contract WithActors {
    Cheats internal constant vm = Cheats(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);

    address internal immutable alice;
    address internal immutable bob;
    address internal immutable attacker;
    mapping(address => uint256) private keys;

    /// Who sends the handler's calls.
    address internal actor;

    constructor(HarnessDeployment memory d) {
        (alice, bob, attacker) = (d.alice, d.bob, d.attacker);
        (keys[d.alice], keys[d.bob], keys[d.attacker]) = (d.aliceKey, d.bobKey, d.attackerKey);
    }

    modifier asActor(uint256 seed) {
        actAs(pickActor(seed));
        _;
        vm.stopPrank();
    }

    function pickActor(uint256 seed) internal view returns (address) {
        return [alice, bob, attacker][seed % 3];
    }

    function anyActor(address seed) internal view returns (address) {
        return seed == alice || seed == bob || seed == attacker ? seed : pickActor(uint160(seed));
    }

    /// For what only its owner should be able to do. Now and then it is someone else's, to test that.
    function mostlyActor(address seed) internal view returns (address) {
        return uint160(seed) % 4 == 3 ? anyActor(seed) : actor;
    }

    function actAs(address who) internal {
        require(who == anyActor(who), "actAs: not an actor");
        actor = who;
        vm.stopPrank();
        vm.startPrank(who, who);
    }

    function sign(address who, bytes32 digest) internal view returns (uint8 v, bytes32 r, bytes32 s) {
        require(keys[who] != 0, "sign: the key is not known");
        return vm.sign(keys[who], digest);
    }

    function signature(address who, bytes32 digest) internal view returns (bytes memory) {
        (uint8 v, bytes32 r, bytes32 s) = sign(who, digest);
        return abi.encodePacked(r, s, v);
    }

    function skip(uint256 duration) internal {
        require(duration <= 3650 days, "skip: too long");
        vm.warp(block.timestamp + duration);
        vm.roll(block.number + duration / 12 + 1);
    }

    /// A call with any data, which must succeed.
    function callWith(address target, uint256 value, bytes memory data) internal returns (bytes memory) {
        require(target != address(vm), "callWith: not a contract under test");
        (bool succeeded, bytes memory result) = target.call{value: value}(data);
        if (succeeded) return result;
        assembly {
            revert(add(result, 32), mload(result))
        }
    }

    function allowTokens(address token, address spender) internal {
        bytes memory allowed = callWith(token, 0, abi.encodeWithSignature("allowance(address,address)", actor, spender));
        if (abi.decode(allowed, (uint256)) > type(uint88).max) return;
        callWith(token, 0, abi.encodeWithSignature("approve(address,uint256)", spender, type(uint256).max));
    }

    function allowNfts(address token, address spender) internal {
        callWith(token, 0, abi.encodeWithSignature("setApprovalForAll(address,bool)", spender, true));
    }

    /// A number in the range stays as it is. In a wide range, half of the others become small.
    function bound(uint256 x, uint256 low, uint256 high) internal pure returns (uint256) {
        if (x >= low && x <= high) return x;
        if (high <= low) return low;
        uint256 mixed = uint256(keccak256(abi.encode(x)));
        uint256 shift = high - low > type(uint32).max && mixed >> 255 == 0 ? (mixed >> 128) % 48 : 0;
        return low + ((mixed % (high - low + 1)) >> shift);
    }

    /// A little past a limit, so that the check which enforces it is tested too.
    function beyond(uint256 limit) internal pure returns (uint256) {
        return limit > type(uint248).max ? limit : limit + limit / 16 + 1;
    }
}
// == StandInToken
/// In place of a contract that the project does not have. Put the real one here, or a mock of it.
contract StandInToken {
    uint8 public constant decimals = 18;
    uint256 public constant totalSupply = 2 ** 99;
    mapping(address => uint256) public balanceOf;

    constructor(HarnessDeployment memory d) {
        balanceOf[d.alice] = balanceOf[d.bob] = balanceOf[d.attacker] = balanceOf[msg.sender] = 2 ** 96;
    }

    function allowance(address, address) external pure returns (uint256) {
        return 2 ** 96;
    }

    function approve(address, uint256) external pure returns (bool) {
        return true;
    }

    function transfer(address to, uint256 amount) external returns (bool) {
        return transferFrom(msg.sender, to, amount);
    }

    function transferFrom(address from, address to, uint256 amount) public returns (bool) {
        balanceOf[from] -= amount;
        balanceOf[to] += amount;
        return true;
    }
}
// == giveTokens
function giveTokens(address token, address account, uint256 amount) private {
    addToView(token, abi.encodeWithSignature("balanceOf(address)", account), amount);
    addToView(token, abi.encodeWithSignature("totalSupply()"), amount);
}

/// Finds the slot that a view returns, and adds to it.
function addToView(address token, bytes memory query, uint256 amount) private {
    vm.record();
    (, bytes memory before) = token.staticcall(query);
    (bytes32[] memory slots,) = vm.accesses(token);
    try vm.stopRecord() {} catch {}
    for (uint256 i = slots.length; i > 0 && before.length == 32; i--) {
        bytes32 old = vm.load(token, slots[i - 1]);
        unchecked {
            vm.store(token, slots[i - 1], bytes32(uint256(old) + amount));
            (, bytes memory raised) = token.staticcall(query);
            if (uint256(word(raised)) == uint256(word(before)) + amount) return;
        }
        vm.store(token, slots[i - 1], old);
    }
}

function word(bytes memory data) private pure returns (bytes32) {
    return data.length < 32 ? bytes32(0) : abi.decode(data, (bytes32));
}
// == passTime
function passTime(uint256 duration) external {
    skip(bound(duration, 1, 60 days));
}
// == permit
function $_permit(uint256 actorSeed, address spender, uint256 value) external asActor(actorSeed) {
    spender = anyActor(spender);
    (uint8 v, bytes32 r, bytes32 s) = sign(actor, $_permitDigest(spender, value));
    $.permit(actor, spender, value, block.timestamp, v, r, s);
}

function $_permitDigest(address spender, uint256 value) internal view returns (bytes32) {
    bytes32 kind = keccak256("Permit(address owner,address spender,uint256 value,uint256 nonce,uint256 deadline)");
    bytes32 message = keccak256(abi.encode(kind, actor, spender, value, $.nonces(actor), block.timestamp));
    return keccak256(abi.encodePacked("\x19\x01", $.DOMAIN_SEPARATOR(), message));
}
// == supplyCoversBalances
return $.balanceOf(alice) + $.balanceOf(bob) + $.balanceOf(attacker) <= $.totalSupply();
// == sharesAreBacked
try $.convertToAssets($.totalSupply()) returns (uint256 owed) {
    return owed <= $.totalAssets();
} catch {
    return true; // the standard lets it overflow
}
// == roundTripGainsNothing
uint256 assets = $.totalAssets() / 7 + 1000;
try $.previewDeposit(assets) returns (uint256 shares) {
    try $.previewRedeem(shares) returns (uint256 back) {
        return back <= assets || $.totalSupply() == 0;
    } catch {}
} catch {}
return true; // the standard lets a preview fail where the deposit would
// == redeemsOnlyOwnShares
for (uint256 i = 0; i < 3; i++) {
    if ($.maxRedeem(pickActor(i)) > $.balanceOf(pickActor(i))) return false;
}
return true;
// == ownersHaveBalances
uint256[3] memory owned;
for (uint256 id = 0; id < 8; id++) {
    try $.ownerOf(id) returns (address holder) {
        for (uint256 i = 0; i < 3; i++) {
            if (holder == pickActor(i) && ++owned[i] > $.balanceOf(holder)) return false;
        }
    } catch {}
}
return true;
// == batchAgreesWithBalances
address[] memory holders = new address[](6);
uint256[] memory ids = new uint256[](6);
for (uint256 i = 0; i < 6; i++) {
    (holders[i], ids[i]) = (pickActor(i), i / 3);
}
uint256[] memory balances = $.balanceOfBatch(holders, ids);
for (uint256 i = 0; i < 6; i++) {
    if (balances[i] != $.balanceOf(holders[i], ids[i])) return false;
}
return true;
