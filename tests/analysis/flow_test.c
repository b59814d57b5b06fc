#include "analysis/flow/flow.h"

#include "evm/keccak.h"
#include "flow_builds.h"

enum { SHOP_FUNCTIONS = 12 };

static const char SOURCE[] =
    "interface Token { function transfer(address to, uint amount) external returns (bool); }\n"
    "contract Shop {\n"
    " struct Order { uint price; uint[] parts; }\n"
    " uint count; mapping(address => mapping(uint => Order)) orders; uint[] queue; mapping(string => uint) names;\n"
    " bool open; Token token; mapping(uint => Order) left; mapping(uint => Order) right; uint[9] shelf;\n"
    " function put(Order storage into, uint i) internal { into.parts[i] = 1; }\n"
    " function setCount(uint x) external { count = x; }\n"
    " function setPart(uint id, uint i) external { orders[msg.sender][id].parts[i] = 1; }\n"
    " function setQueue(uint i) external { queue[i] = count; }\n"
    " function setName(string memory name) public { names[name] = 1; }\n"
    " function setShelf() external { for (uint i = 0; i < count; i++) shelf[i] = 1; }\n"
    " function putLeft(uint key) external { put(left[key], 0); }\n"
    " function putRight(uint key) external { put(right[key], 0); }\n"
    " function give(address to) external { token.transfer(to, 1); }\n"
    " function check(uint x) external pure { assert(x != 7); }\n"
    " function half(uint x) external pure returns (uint) { return x / 2; }\n"
    " function clock() external view returns (uint, address) { return (block.timestamp, tx.origin); }\n"
    " function wycpnbqcyf() external { count = 2; }\n" // its selector is zero
    "}\n"
    "contract Deep {\n"
    " uint n;\n"
    " function down(uint x) internal { if (x == 0) n = 1; else { down(x - 1); down(x / 2); n; } }\n"
    " function go() external { down(90); }\n"
    "}\n";
static const char OLD[] = "contract Main is Shop { function() external payable { msg.sender.transfer(count); } }";
static const char CURRENT[] =
    "contract Main is Shop { fallback() external payable { payable(msg.sender).transfer(count); } }";

static const FlowEntry *entry_of(const Flow *flow, const char *signature) {
    const FlowEntry *entry = flow_entry(flow, (uint32_t)(keccak(bytes_of_string(signature)).limb[3] >> 32));
    assert_non_null(entry);
    return entry;
}

static const FlowAction *find_action(const FlowEntry *entry, ActionKind kind) {
    FOR_EACH (action, &entry->actions)
        if (action->kind == kind) return action;
    return NULL;
}

static void assert_writes_only(const FlowEntry *entry, SlotKind kind, uint64_t slot) {
    assert_non_null(find_action(entry, ACTION_STORE));
    FOR_EACH (action, &entry->actions) {
        if (action->kind != ACTION_STORE) continue;
        assert_int_equal(action->slot_kind, kind);
        assert_int_equal(word_clamp(action->slot), slot);
    }
}

static void check_shop(Build *build) {
    Arena arena = {0};
    Code code = code_analyse(&arena, build_runtime(build, "Main"));
    Flow *flow = flow_new(&code);
    if (!flow_is_complete(flow)) fail_msg("%s: incomplete", build->description);
    assert_int_equal(flow->entries.count, 1 + SHOP_FUNCTIONS);
    FOR_EACH (entry, &flow->entries) assert_true(flow_contains(entry->blocks, entry->block));
    for (uint32_t i = 0; i < flow->blocks.count; i++)
        FOR_EACH (next, &flow->blocks.items[i].successors)
            assert_true(flow_contains(flow->blocks.items[*next].predecessors, i));

    assert_writes_only(entry_of(flow, "setCount(uint256)"), SLOT_EXACT, 0);
    assert_writes_only(entry_of(flow, "wycpnbqcyf()"), SLOT_EXACT, 0);
    assert_writes_only(entry_of(flow, "setPart(uint256,uint256)"), SLOT_HASHED, 1);
    assert_writes_only(entry_of(flow, "setQueue(uint256)"), SLOT_HASHED, 2);
    assert_writes_only(entry_of(flow, "setName(string)"), SLOT_HASHED, 3);
    assert_writes_only(entry_of(flow, "putLeft(uint256)"), SLOT_HASHED, 5);
    assert_writes_only(entry_of(flow, "putRight(uint256)"), SLOT_HASHED, 6);
    assert_writes_only(entry_of(flow, "setShelf()"), SLOT_OFFSET, 7);

    const FlowAction *call = find_action(entry_of(flow, "give(address)"), ACTION_CALL);
    assert_false(call->may_pay);
    assert_int_equal(call->target, TARGET_STORED);
    assert_int_equal(word_clamp(call->slot), 4);
    assert_int_equal(call->slot_shift, 8);
    assert_int_equal(call->selector, 0xa9059cbb);
    call = find_action(flow_fallback(flow), ACTION_CALL);
    assert_true(call->may_pay);
    assert_false(call->has_selector);
    assert_null(find_action(flow_fallback(flow), ACTION_STORE));

    assert_non_null(find_action(entry_of(flow, "check(uint256)"), ACTION_ASSERTION));
    assert_int_equal(entry_of(flow, "half(uint256)")->actions.count, 0);
    assert_non_null(find_action(entry_of(flow, "clock()"), ACTION_ORIGIN));
    assert_non_null(find_action(entry_of(flow, "clock()"), ACTION_BLOCK_READ));
    flow_free(flow);

    code = code_analyse(&arena, build_runtime(build, "Deep"));
    flow = flow_new(&code);
    assert_true(flow->gave_up);
    assert_writes_only(entry_of(flow, "go()"), SLOT_EXACT, 0);
    flow_free(flow);
    arena_free(&arena);
}

TEST(each_entry_has_its_own_actions_in_every_build) {
    for_each_build(SOURCE, OLD, CURRENT, check_shop);
}

TEST(an_edge_seen_at_run_time_extends_the_graph) {
    Arena arena = {0};
    const uint8_t bytes[] = {OP_CALLVALUE, OP_JUMP, OP_JUMPDEST, OP_CALLER, OP_SELFDESTRUCT};
    Code code = code_analyse(&arena, (Bytes){bytes, sizeof bytes});
    Flow *flow = flow_new(&code);
    assert_true(flow->blocks.items[0].is_unresolved);
    assert_false(flow->blocks.items[1].is_reached);
    assert_false(flow_add_edge(flow, 1, 3));
    assert_true(flow_add_edge(flow, 1, 2));
    assert_false(flow_add_edge(flow, 1, 2));
    assert_true(flow_contains(flow->blocks.items[0].successors, 1));
    assert_int_equal(find_action(flow_fallback(flow), ACTION_SELFDESTRUCT)->pc, 4);
    assert_false(flow_is_complete(flow));
    flow_free(flow);
    arena_free(&arena);
}

TEST(many_edges_do_not_each_cost_an_analysis) {
    enum { SIZE = 20000 };
    Arena arena = {0};
    uint8_t *bytes = memset(arena_take(&arena, SIZE), OP_JUMPDEST, SIZE);
    bytes[0] = OP_CALLVALUE;
    bytes[1] = OP_JUMP;
    Code code = code_analyse(&arena, (Bytes){bytes, SIZE});
    Flow *flow = flow_new(&code);
    uint32_t taken = 0;
    while (taken < SIZE / 20 && flow_add_edge(flow, 1, 2 + taken)) taken++;
    assert_in_range(taken, 2, SIZE / 20 - 1);
    assert_false(flow_is_complete(flow));
    flow_free(flow);
    arena_free(&arena);
}

// Each step leaves a label on the stack or not, which doubles the contexts.
TEST(it_gives_up_on_too_many_contexts) {
    enum { STEPS = 60, STEP_SIZE = 9 };
    uint8_t bytes[STEPS * STEP_SIZE];
    for (unsigned i = 0; i < STEPS; i++) {
        unsigned end = (i + 1) * STEP_SIZE - 1;
        uint8_t high = (uint8_t)(end >> 8), low = (uint8_t)end, push = OP_PUSH1 + 1;
        const uint8_t step[STEP_SIZE] = {OP_GAS, push, high, low, OP_JUMPI, push, high, low, OP_JUMPDEST};
        memcpy(bytes + (size_t)i * STEP_SIZE, step, STEP_SIZE);
    }
    Arena arena = {0};
    Code code = code_analyse(&arena, (Bytes){bytes, sizeof bytes});
    Flow *flow = flow_new(&code);
    assert_true(flow->gave_up);
    flow_free(flow);
    arena_free(&arena);
}

static void check_damaged(Build *build) {
    Bytes runtime = build_runtime(build, "Main");
    for (uint64_t seed = 0; seed < 100; seed++) {
        Arena arena = {0};
        uint8_t *bytes = arena_copy(&arena, runtime.data, runtime.size);
        for (uint64_t i = 0; i < seed; i++) bytes[hash_mix(seed, i) % runtime.size] = (uint8_t)hash_mix(i, seed);
        Code code = code_analyse(&arena, (Bytes){bytes, seed % 10 ? runtime.size : seed});
        Flow *flow = flow_new(&code);
        FOR_EACH (entry, &flow->entries)
            FOR_EACH (action, &entry->actions) {
                assert_int_equal(flow_block_at(flow, action->pc), action->block);
                assert_true(flow_contains(entry->blocks, action->block));
            }
        flow_free(flow);
        arena_free(&arena);
    }
}

TEST(damaged_code_gives_a_consistent_graph) {
    for_each_build(SOURCE, OLD, CURRENT, check_damaged);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_entry_has_its_own_actions_in_every_build),
        cmocka_unit_test(an_edge_seen_at_run_time_extends_the_graph),
        cmocka_unit_test(many_edges_do_not_each_cost_an_analysis),
        cmocka_unit_test(it_gives_up_on_too_many_contexts),
        cmocka_unit_test(damaged_code_gives_a_consistent_graph),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
