// Calls as trees, inputs by their paths, and recipes, as a sandbox runs them.
#include "subject/tree.h"

#include "evm/keccak.h"
#include "evm/signature.h"
#include "sandbox/print/names.h"
#include "sandbox/rule_check.h"
#include "sandbox/world.h"
#include "subject/input.h"

static const char SOURCE[] =
    PRAGMA "interface Guest { function ping() external returns (uint); function pong() external returns (uint); }\n"
           "contract Host {\n"
           "  uint public digits;\n"
           "  function note(uint digit) public { digits = digits * 10 + digit; }\n"
           "  function ping() public returns (uint) { return Guest(msg.sender).ping(); }\n"
           "  function rally(bool pongs) public returns (uint sum) { Guest g = Guest(msg.sender);\n"
           "    if (pongs) sum = g.pong() * 100; sum += g.ping() * 10; sum += g.ping(); }\n"
           "  function run(bytes calldata data) public { (bool ok,) = address(this).call(data); require(ok); }\n"
           "  function signer(uint[] calldata, uint8 v, bytes32 r, bytes32 s) public view returns (address) {\n"
           "    return ecrecover(keccak256(abi.encode(digits)), v, r, s); }\n"
           "}\n";

static int make(void **state) {
    return world_make(state, SOURCE, "Host");
}

static Call note(World *w, const char *digit) {
    return world_call(w, "attackerContract", "note(uint256)", digit);
}

static Word digits(World *w) {
    return world_run(w, world_call(w, "alice", "digits()", ""));
}

static void set_result(Reply *reply, uint64_t number) {
    *reply = (Reply){reply->ask, reply->calls, REPLY_DATA, WORD_SIZE, word_of(number)};
}

// ping { note(1), ping { note(2) }, note(3) } = 7
static Call nested_pings(World *w) {
    Call outer = world_call(w, "attackerContract", "ping()", ""), middle = outer;
    world_nest(w, &middle, "ping()", note(w, "2"));
    world_nest(w, &outer, "ping()", note(w, "1"));
    world_nest(w, &outer, "ping()", middle);
    set_result(world_nest(w, &outer, "ping()", note(w, "3")), 7);
    return outer;
}

static void a_reply_makes_its_calls_in_order_and_then_returns(void **state) {
    World *w = world_begin(state);
    ASSERT_WORD(world_run(w, nested_pings(w)), 7);
    ASSERT_WORD(digits(w), 123);
}

static void a_reply_keeps_to_its_ask_whatever_is_asked_before(void **state) {
    World *w = world_begin(state);
    for (int pongs = 0; pongs < 2; pongs++) {
        Call call = world_call(w, "attackerContract", "rally(bool)", pongs ? "true" : "false");
        uint32_t ping = world_call(w, "alice", "ping()", "").function->abi->selector;
        set_result(call_edit_reply(&w->space->arena, &call, (Ask){ATTACKER_CONTRACT, ping, 1}), 5);
        ASSERT_WORD(world_run(w, call), pongs ? 115 : 15);
    }
}

static void an_edit_by_path_leaves_the_original_as_it_was(void **state) {
    World *w = world_begin(state);
    Call original = nested_pings(w), changed = original;
    Inputs inputs = {0};
    inputs_list(&inputs, w->subject, (Sequence){&changed, 1}, 0, INPUT_VALUE);
    FOR_EACH (input, &inputs)
        if (input->node == 3) assert_true(input_set(&w->space->arena, (Sequence){&changed, 1}, input, word_of(9)));
    inputs_free(&inputs);
    tree_remove(&w->space->arena, &changed, 1);
    world_run(w, changed);
    world_run(w, original);
    ASSERT_WORD(digits(w), 93123);
}

static void a_flattened_tree_has_its_root_where_it_is_asked_to(void **state) {
    World *w = world_begin(state);
    Call root = nested_pings(w);
    Sequence flat = tree_flatten(&w->space->arena, &root, 2);
    assert_int_equal(flat.count, 5);
    FOR_EACH (call, &flat) {
        assert_int_equal(tree_size(call), 1);
        assert_int_equal(word_clamp(world_run(w, *call)) == 7, call == &flat.items[2]);
    }
    ASSERT_WORD(digits(w), 123);
}

static void the_rules_refuse_a_tree_that_is_too_large(void **state) {
    World *w = world_begin(state);
    Call call = note(w, "1");
    for (int depth = 1; depth <= TREE_LIMIT; depth++) {
        Call outer = world_call(w, "attackerContract", "ping()", "");
        world_nest(w, &outer, "ping()", call);
        call = outer;
        assert_int_equal(rule_broken_by(&w->runner, &call) != NULL, depth == TREE_LIMIT);
    }
}

static Call run_of(World *w, Call inner) {
    return world_call(w, "alice", "run(bytes)", bytes_to_hex(&w->space->arena, inner.data));
}

static void a_call_inside_bytes_has_inputs_and_is_printed_as_a_call(void **state) {
    World *w = world_begin(state);
    Call call = run_of(w, run_of(w, note(w, "1")));
    Inputs inputs = {0};
    assert_int_equal(inputs_list_arguments(&inputs, w->subject, &call), 3); // two selectors, and the digit
    assert_true(input_set(&w->space->arena, (Sequence){&call, 1}, &inputs.items[2], word_of(8)));
    inputs_free(&inputs);
    assert_string_equal(*names_of_steps(&w->space->arena, w->sandbox, (Sequence){&call, 1}).items,
                        "alice: Host.run(run(note(8)))");
    world_run(w, call);
    ASSERT_WORD(digits(w), 8);
}

static Call with_recipe(World *w, Call call, size_t argument, Recipe recipe) {
    Inputs inputs = {0};
    inputs_list_arguments(&inputs, w->subject, &call);
    input_set_recipe(&w->space->arena, (Sequence){&call, 1}, &inputs.items[argument], recipe);
    inputs_free(&inputs);
    return call;
}

static void a_share_is_of_the_state_just_before_its_own_call(void **state) {
    World *w = world_begin(state);
    Recipe half = {RECIPE_VIEW, .share = WHOLE_SHARE / 2, .plus = -1, .account = w->address,
                   .query = world_call(w, "alice", "digits()", "").data};
    Call halving = with_recipe(w, note(w, "0"), 0, half), outer = world_call(w, "attackerContract", "ping()", "");
    world_run(w, halving); // nothing less one is still nothing
    ASSERT_WORD(digits(w), 0);
    world_nest(w, &outer, "ping()", note(w, "8"));
    world_nest(w, &outer, "ping()", halving);
    world_run(w, outer);
    ASSERT_WORD(digits(w), 83);
    world_run(w, halving);
    ASSERT_WORD(digits(w), 870);
}

static void each_actor_signs_whatever_digest_is_checked(void **state) {
    World *w = world_begin(state);
    for (size_t i = 0; i < ACTOR_COUNT; i++) {
        Call call = world_call(w, actor_name(i), "signer(uint256[],uint8,bytes32,bytes32)", "[], 0, 0x00, 0x00");
        world_run(w, note(w, "4"));
        Word signer = world_run(w, with_recipe(w, call, 0, (Recipe){.kind = RECIPE_SPLIT_SIGNATURE}));
        assert_true(word_equal(signer, KEYED_ACTORS.all[i]));
    }
}

// forge-std's makeAddr("alice").
TEST(a_key_has_the_address_that_other_tools_give_it) {
    Address address;
    assert_true(key_address(&address, keccak(bytes_of_string("alice"))));
    assert_string_equal(word_hex(address, 2 * ADDRESS_SIZE).text, "0x328809bc894f92807417d2dad6b7c998c1afdac6");
    assert_false(key_address(&address, word_of(0)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reply_makes_its_calls_in_order_and_then_returns),
        cmocka_unit_test(a_reply_keeps_to_its_ask_whatever_is_asked_before),
        cmocka_unit_test(an_edit_by_path_leaves_the_original_as_it_was),
        cmocka_unit_test(a_flattened_tree_has_its_root_where_it_is_asked_to),
        cmocka_unit_test(the_rules_refuse_a_tree_that_is_too_large),
        cmocka_unit_test(a_call_inside_bytes_has_inputs_and_is_printed_as_a_call),
        cmocka_unit_test(a_share_is_of_the_state_just_before_its_own_call),
        cmocka_unit_test(each_actor_signs_whatever_digest_is_checked),
        cmocka_unit_test(a_key_has_the_address_that_other_tools_give_it),
    };
    return cmocka_run_group_tests(tests, make, world_free);
}
