#include "analysis/recover/recover.h"

#include "base/random.h"
#include "base/text.h"
#include "base/vector.h"
#include "flow_builds.h"

enum { SHOP_FUNCTIONS = 11 };

static const char SOURCE[] = "contract Shop {\n"
                             " event Transfer(address indexed from, address indexed to, uint amount);\n"
                             " uint n; address who; bytes32 tag; mapping(address => uint) public balanceOf;\n"
                             " function scalars(address a, bool b, uint24 c, int16 d, bytes3 e, uint f) external {\n"
                             "  who = a; tag = e; if (b && d < 0) n = c + f; }\n"
                             " function narrows(uint x) external { n = uint8(x); }\n"
                             " function ignores(uint, uint) external payable {}\n"
                             " function text(string memory s, uint x) public { tag = keccak256(bytes(s)); n = x; }\n"
                             " function copied(address[] memory to, uint[] memory sums) public {\n"
                             "  for (uint i = 0; i < to.length; i++) balanceOf[to[i]] = sums[i]; }\n"
                             " function flat(uint[3] memory xs) public pure returns (uint) { return xs[0]; }\n"
                             " function logs() external { emit Transfer(msg.sender, who, 1); }\n"
                             " function calls() external { Shop(who).logs(); }\n"
                             " function wycpnbqcyf() external { n = 2; }\n" // its selector is zero
                             " function deposit() external payable { n = msg.value; }\n"
                             "}\n";
static const char OLD[] =
    "contract Lazy { address who;\n"
    " function pick(address[] xs, bytes b, uint i) external { if (keccak256(b) != 0) who = xs[i]; } }\n"
    "contract Proxy { address to; function() external payable { require(to.delegatecall(msg.data)); } }\n"
    "contract Till { function() external payable { require(msg.data.length == 0); } }\n"
    "contract Free { uint n; function() external { n = 1; } }\n";
static const char CURRENT[] =
    "contract Lazy { address who;\n"
    " function pick(address[] calldata xs, bytes calldata b, uint i) external {\n"
    "  if (keccak256(b) != 0) who = xs[i]; } }\n"
    "contract Proxy { address to;\n"
    " fallback() external payable { (bool ok,) = to.delegatecall(msg.data); require(ok); } }\n"
    "contract Till { receive() external payable {} }\n"
    "contract Free { uint n; fallback() external { n = 1; } }\n"
    "contract Nested { struct Pair { address a; uint8 b; } struct Order { address a; bytes b; uint16[] c; } uint n;\n"
    " function pairs(Pair[] memory p) external { n = p[0].b; }\n"
    " function order(Order memory o, bool) external { n = o.c[0]; }\n"
    " function orders(Order[] memory o) external { n = o.length; }\n"
    " function blobs(bytes[] calldata b) external { n = uint(keccak256(b[n])); } }\n";

static Abi recover(Build *build, const char *contract) {
    Code code = code_analyse(&build->arena, build_runtime(build, contract));
    return recover_abi(&build->arena, &code);
}

// Null for `inputs` means those of the signature.
static void expect(Build *build, const Abi *abi, const char *signature, const char *inputs, AbiMutability mutability) {
    AbiFunction real;
    Error error = {0};
    assert_true(abi_function_parse(&build->arena, &real, signature, &error));
    const AbiFunction *found = abi_find_selector(abi->functions, real.selector);
    assert_non_null(found);
    const char *wanted = arena_printf(&build->arena, "0x%08x%s", real.selector, inputs ?: real.inputs->canonical);
    if (!string_equal(found->signature, wanted) || found->mutability != mutability)
        fail_msg("%s: %s is %s, mutability %d", build->description, signature, found->signature, found->mutability);
    assert_true(bytes_equal(found->prefix, real.prefix));
}

static void expect_only(Build *build, const char *contract, AbiRole role, AbiMutability mutability) {
    Abi abi = recover(build, contract);
    if (abi.functions.count != 1) fail_msg("%s: %s has %zu", build->description, contract, abi.functions.count);
    assert_int_equal(abi.functions.items[0].role, role);
    assert_int_equal(abi.functions.items[0].mutability, mutability);
}

static void check_shop(Build *build) {
    Abi abi = recover(build, "Shop");
    bool is_old = string_starts_with(build->description, "old");
    assert_int_equal(abi.functions.count, SHOP_FUNCTIONS);
    expect(build, &abi, "scalars(address,bool,uint24,int16,bytes3,uint256)", NULL, ABI_NONPAYABLE);
    expect(build, &abi, "narrows(uint256)", NULL, ABI_NONPAYABLE);
    if (!is_old) expect(build, &abi, "ignores(uint256,uint256)", NULL, ABI_PAYABLE);
    expect(build, &abi, "text(string,uint256)", "(bytes,uint256)", ABI_NONPAYABLE);
    expect(build, &abi, "copied(address[],uint256[])", NULL, ABI_NONPAYABLE);
    expect(build, &abi, "flat(uint256[3])", "(uint256,uint256,uint256)", ABI_VIEW);
    expect(build, &abi, "logs()", NULL, ABI_NONPAYABLE);
    expect(build, &abi, "calls()", NULL, ABI_NONPAYABLE);
    expect(build, &abi, "wycpnbqcyf()", NULL, ABI_NONPAYABLE);

    const AbiFunction *balance = abi_find_signature(abi.functions, "balanceOf(address)");
    assert_string_equal(balance->outputs->canonical, "(uint256)");
    assert_int_equal(balance->mutability, ABI_VIEW);
    assert_int_equal(abi_find_signature(abi.functions, "deposit()")->mutability, ABI_PAYABLE);
    assert_int_equal(abi.events.count, 1);
    assert_string_equal(abi.events.items[0].signature, "Transfer(address,address,uint256)");
    const AbiType *fields = abi.events.items[0].inputs->items;
    assert_true(fields[0].indexed && fields[1].indexed && !fields[2].indexed);
}

static void check_dynamic(Build *build) {
    Abi abi = recover(build, "Lazy");
    expect(build, &abi, "pick(address[],bytes,uint256)", NULL, ABI_NONPAYABLE);
    if (string_starts_with(build->description, "old")) return;
    abi = recover(build, "Nested");
    expect(build, &abi, "pairs((address,uint8)[])", NULL, ABI_NONPAYABLE);
    expect(build, &abi, "order((address,bytes,uint16[]),bool)", NULL, ABI_NONPAYABLE);
    expect(build, &abi, "orders((address,bytes,uint16[])[])", NULL, ABI_NONPAYABLE);
    expect(build, &abi, "blobs(bytes[])", NULL, ABI_NONPAYABLE);
}

// Whatever is made of the bytes, each function must be the one that its own prefix reaches.
static void check_junk(Build *build) {
    Bytes runtime = build_runtime(build, string_starts_with(build->description, "old") ? "Shop" : "Nested");
    for (uint64_t seed = 0; seed < 60; seed++) {
        Arena arena = {0};
        Random random = random_seeded(seed);
        uint8_t *bytes = arena_copy(&arena, runtime.data, runtime.size);
        for (size_t i = 0; i < (seed % 10 ? seed : runtime.size); i++)
            bytes[random_below(&random, runtime.size)] = (uint8_t)random_next(&random);
        Code code = code_analyse(&arena, (Bytes){bytes, seed ? runtime.size : 0});
        Abi abi = recover_abi(&arena, &code);
        FOR_EACH (function, &abi.functions)
            if (function->role == ABI_FUNCTION) assert_ptr_equal(abi_dispatch(&abi, function->prefix), function);
        arena_free(&arena);
    }
}

static void check_build(Build *build) {
    check_shop(build);
    check_dynamic(build);
    expect_only(build, "Proxy", ABI_FALLBACK, ABI_PAYABLE);
    expect_only(build, "Till", ABI_RECEIVE, ABI_PAYABLE);
    expect_only(build, "Free", ABI_FALLBACK, ABI_NONPAYABLE);
    check_junk(build);
}

TEST(the_interface_is_recovered_from_every_build) {
    for_each_build(SOURCE, OLD, CURRENT, check_build);
}

TEST(an_endless_chain_of_offsets_is_cut_short) {
    Arena arena = {0};
    Bytes bytes;
    // If the selector is 1: for (p = 4;; p += calldataload(p));
    assert_true(bytes_from_hex(&arena, &bytes, "5f3560e01c600114600e575f5ffd5b60045b803501601156"));
    Code code = code_analyse(&arena, bytes);
    Abi abi = recover_abi(&arena, &code);
    assert_int_equal(abi.functions.count, 1);
    assert_true(abi.functions.items[0].inputs->dynamic);
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_interface_is_recovered_from_every_build),
        cmocka_unit_test(an_endless_chain_of_offsets_is_cut_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
