// Each problem is a function that ends in an assertion which holds. An answer counts only if it fails on the EVM.
#include "solver/solver.h"

#include "evm/keccak.h"
#include "project/workspace.h"
#include "sandbox/runner.h"
#include "sandbox/setup/genesis.h"
#include "solver/local_search.h"

enum { EFFORT = 400000, PANIC = 0x4e487b71, ASSERTION = 1 };

static const char SOURCE[] = PRAGMA
    "contract Puzzles {\n"
    "  uint kept; bytes32 sealed_; uint start = block.timestamp; uint first = block.number;\n"
    "  function sums(uint x, uint y) public pure {\n"
    "    require(x > 1000 && y < 1e30); assert(x * 3 + y != 1e31 + 7); }\n"
    "  function narrow(int16 x, bytes4 y) public pure { assert(int(x) * 5 - int(uint(uint32(y))) != -1e9 - 1); }\n"
    "  function paid() public payable { assert(msg.value * 7 != 21 ether + 49); }\n"
    "  function sent() public view { assert(uint160(msg.sender) >> 128 != 0x1e5404ac); }\n"
    "  function direct() public view { require(msg.sender == tx.origin); sent(); }\n"
    "  function dated() public view { assert(block.timestamp != start + 1234567); }\n"
    "  function counted() public view { assert(block.number != first + 7654); }\n"
    "  function wait() public { kept = 1; }\n"
    "  function keep(uint x) public { require(x % 2 == 1); kept = x * 5; }\n"
    "  function recall() public view { assert(kept != 5 * 0xabcdef123457); }\n"
    "  function seal() public { sealed_ = keccak256(abi.encode(uint(0xc0ffee), uint(42))); }\n"
    "  function unseal(uint x, uint y) public view { assert(keccak256(abi.encode(x, y)) != sealed_); }\n"
    "  function mixed(uint32 x) public pure { unchecked {\n"
    "    x ^= x >> 15; x += x << 7; x ^= x >> 11; x += x << 3; x ^= x >> 9; assert(x != 0x9e3779b9); } }\n"
    "  function never(uint8 x, uint8 y) public pure { require(x < y); assert(x != 255); }\n"
    "  function factors(uint64 x, uint64 y) public pure { unchecked {\n"
    "    assert(uint(x) * y != 11400714819323198549 * 14029467366897019727); } }\n"
    "  mapping(uint => mapping(uint => uint)) table;\n"
    "  function put(uint key, uint value) public { table[key][key + 9] = value; }\n"
    "  function fill() public { for (uint i = 1; i < 20; i++) put(i ** 40, i); }\n"
    "  function spoil() public { put(13 ** 40, 14); }\n"
    "  function fail() public { spoil(); revert(); }\n"
    "  function attempt() public { try this.fail() {} catch {} }\n"
    "  function look(uint x, uint y) public view { assert(table[x][y] != 13); }\n"
    "  function peek() public view { assert(table[1e30][1e30 + 9] != 77); }\n"
    "  function committed(uint x, bytes32 y) public pure {\n"
    "    require(y == keccak256(abi.encode(x))); assert(x != 1e30); }\n"
    "  function ringed(uint x) public pure {\n"
    "    assert(addmod(mulmod(x, 3 ** 100, 2 ** 255 - 19), 5 ** 100, 2 ** 255 - 19) != 7 ** 80); }\n"
    "  function reduced(uint32 x) public pure { unchecked { x ^= x >> 15; x += x << 7; x ^= x >> 11; x += x << 3;\n"
    "    x ^= x >> 9; assert(addmod(mulmod(x, 3, 2 ** 32 - 5), 2 ** 32 - 9, 2 ** 32 - 1) != 0x9e3779b9); } }\n"
    "  function curved(uint x) public pure { assert(x * 7 ** 28 / (x + 11 ** 24) != 3 ** 48); }\n"
    "  function sized(uint[] calldata list) public pure { assert(list.length * 3 != 1200); }\n"
    "}\n";

typedef struct Bench {
    Workspace *space;
    Subject *subject;
    Runner runner;
    Trace trace;
    Solver *solver;
    VECTOR(Call) calls;
} Bench;

static int compile(void **state) {
    Bench *b = *state = NEW(Bench);
    if (workspace_enter((void **)&b->space)) return -1;
    put_file("Puzzles.sol", SOURCE);
    const Project *project = LOAD(b->space, "Puzzles.sol");
    b->subject = subject_of_audit(project, (Contracts){(const Contract *[]){contract_called(b->space, "Puzzles")}, 1},
                                  SCOPE_CONTRACT, &b->space->error);
    b->runner.sandbox = b->subject ? sandbox_new(b->subject, &b->space->error) : NULL;
    b->solver = solver_new();
    return b->runner.sandbox ? 0 : -1;
}

static int finish(void **state) {
    Bench *b = *state;
    solver_free(b->solver);
    trace_free(&b->trace);
    runner_free(&b->runner);
    sandbox_free(b->runner.sandbox);
    subject_free(b->subject);
    vector_free(&b->calls);
    int result = workspace_leave((void **)&b->space);
    free(b);
    return result;
}

// Starts a sequence with the deployment.
static Bench *begin(void **state) {
    Bench *b = *state;
    b->calls.count = 0;
    vector_push(&b->calls, (Call){.function = subject_functions(b->subject, b->subject->contract).items,
                                  .sender = b->subject->rules.actors.deployer});
    runner_restart(&b->runner, (Sequence){0});
    assert_int_equal(runner_push(&b->runner, b->calls.items).status, STATUS_SUCCESS);
    return b;
}

// Adds a call from Alice whose first argument, if it has any, is `first`, and whose second is `second`.
static Call *add(Bench *b, const char *signature, uint64_t first, uint64_t second) {
    const Function *function = subject_find_function(b->subject, b->subject->contract, signature);
    assert_non_null(function);
    uint8_t *data = arena_alloc(&b->space->arena, SELECTOR_SIZE + 2 * WORD_SIZE);
    memcpy(data, function->abi->prefix.data, SELECTOR_SIZE);
    word_store(data + SELECTOR_SIZE, word_of(first));
    word_store(data + SELECTOR_SIZE + WORD_SIZE, word_of(second));
    vector_push(&b->calls, (Call){.function = function,
                                  .target = b->runner.sandbox->catalog.targets.items->address,
                                  .sender = KEYED_ACTORS.alice,
                                  .data = {data, SELECTOR_SIZE + function->abi->inputs->head_size}});
    return vector_last(&b->calls);
}

// Traces the sequence. The goal is its last branch.
static Problem pose(Bench *b) {
    runner_restart(&b->runner, (Sequence){0});
    trace_start(&b->trace, b->runner.sandbox);
    FOR_EACH (call, &b->calls) assert_int_equal(runner_push(&b->runner, call).status, STATUS_SUCCESS);
    trace_stop(&b->trace);
    Problem problem = {&b->trace, {b->calls.items, b->calls.count}, .effort = EFFORT, .seed = 1};
    Events events = trace_events(&b->trace);
    FOR_EACH (event, &events)
        if (event->kind == EVENT_BRANCH) problem.goal = event;
    assert_non_null(problem.goal);
    return problem;
}

static Solution ask(Bench *b) {
    Problem problem = pose(b);
    return solver_solve(b->solver, &problem, &b->space->arena);
}

// Gives the answer's last call.
static const Call *assert_solved(Bench *b) {
    Solution solution = ask(b);
    assert_int_equal(solution.answer, ANSWER_SOLVED);
    Sequence before = sequence_before_last(solution.sequence);
    runner_restart(&b->runner, (Sequence){0});
    FOR_EACH (call, &before) assert_int_equal(runner_push(&b->runner, call).status, STATUS_SUCCESS);
    Bytes output = runner_push(&b->runner, vector_last(&solution.sequence)).output;
    assert_int_equal(abi_selector_of(output), PANIC);
    assert_int_equal(word_clamp(word_at(output, SELECTOR_SIZE)), ASSERTION);
    return vector_last(&solution.sequence);
}

static bool local_search_suffices(Bench *b) {
    Problem problem = pose(b);
    Unknowns unknowns = {.problem = &problem};
    bool is_solved = local_search(&unknowns, false, &(Solution){0}, &b->space->arena);
    unknowns_free(&unknowns);
    return is_solved;
}

static void arguments_are_solved_along_the_path(void **state) {
    Bench *b = begin(state);
    add(b, "sums(uint256,uint256)", 2000, 1);
    assert_true(local_search_suffices(b));
    assert_solved(b);
}

static void arguments_stay_valid_for_their_types(void **state) {
    Bench *b = begin(state);
    add(b, "narrow(int16,bytes4)", 1, 0);
    assert_solved(b);
}

static void the_value_is_solved(void **state) {
    Bench *b = begin(state);
    add(b, "paid()", 0, 0)->value = word_of(1);
    assert_int_equal(word_clamp(assert_solved(b)->value), 3000000000000000007);
}

static void the_sender_is_one_of_the_actors(void **state) {
    Bench *b = begin(state);
    add(b, "sent()", 0, 0);
    assert_true(word_equal(assert_solved(b)->sender, KEYED_ACTORS.bob));
}

static void the_origin_changes_with_the_sender(void **state) {
    Bench *b = begin(state);
    add(b, "direct()", 0, 0);
    assert_true(word_equal(assert_solved(b)->sender, KEYED_ACTORS.bob));
}

static void the_block_number_is_solved(void **state) {
    Bench *b = begin(state);
    add(b, "counted()", 0, 0);
    assert_int_equal(assert_solved(b)->block_delay, 7654);
}

static void a_date_that_has_passed_in_one_sequence_is_solved_in_another(void **state) {
    Bench *b = begin(state);
    add(b, "wait()", 0, 0)->time_delay = 2000000;
    add(b, "dated()", 0, 0);
    assert_int_equal(ask(b).answer, ANSWER_IMPOSSIBLE);
    b->calls.items[1].time_delay = 1000000;
    assert_int_equal(assert_solved(b)->time_delay, 234567);
}

static void an_earlier_input_is_solved_through_storage(void **state) {
    Bench *b = begin(state);
    add(b, "keep(uint256)", 1, 0);
    add(b, "recall()", 0, 0);
    assert_solved(b);
}

static void a_hash_is_solved_only_by_a_known_preimage(void **state) {
    Bench *b = begin(state);
    add(b, "unseal(uint256,uint256)", 1, 2);
    assert_int_equal(ask(b).answer, ANSWER_NO_INPUT);
    begin(state);
    add(b, "seal()", 0, 0);
    add(b, "unseal(uint256,uint256)", 1, 2);
    assert_int_equal(word_clamp(word_at(call_arguments(assert_solved(b)), 0)), 0xc0ffee);
}

static void a_key_is_one_that_holds_a_fitting_value(void **state) {
    Bench *b = begin(state);
    add(b, "fill()", 0, 0);
    add(b, "attempt()", 0, 0);
    add(b, "look(uint256,uint256)", 1, 2);
    Word key = word_at(call_arguments(assert_solved(b)), 0);
    assert_true(word_equal(key, word_exp(word_of(13), word_of(40))));
}

static void a_value_that_was_overwritten_does_not_count(void **state) {
    Bench *b = begin(state);
    add(b, "fill()", 0, 0);
    add(b, "spoil()", 0, 0);
    add(b, "look(uint256,uint256)", 1, 2);
    Solution solution = ask(b);
    assert_int_not_equal(solution.answer, ANSWER_SOLVED);
    assert_true(solution.is_keyed);
}

static void a_store_is_moved_to_the_key_that_is_read(void **state) {
    Bench *b = begin(state);
    add(b, "put(uint256,uint256)", 1, 2);
    add(b, "peek()", 0, 0);
    assert_solved(b);
}

static void a_hash_follows_its_inputs(void **state) {
    Bench *b = begin(state);
    uint8_t *arguments = call_edit_arguments(&b->space->arena, add(b, "committed(uint256,bytes32)", 1, 0), 0);
    word_store(arguments + WORD_SIZE, keccak((Bytes){arguments, WORD_SIZE}));
    assert_solved(b);
}

static void wide_arithmetic_needs_no_z3(void **state) {
    static const char *const signatures[] = {"ringed(uint256)", "curved(uint256)"};
    for (size_t i = 0; i < COUNT_OF(signatures); i++) {
        Bench *b = begin(state);
        add(b, signatures[i], 1, 0);
        assert_true(local_search_suffices(b));
        assert_solved(b);
    }
}

static void z3_is_shown_remainders_at_their_full_width(void **state) {
    Bench *b = begin(state);
    add(b, "reduced(uint32)", 1, 0);
    assert_false(local_search_suffices(b));
    assert_solved(b);
}

static void a_length_is_solved(void **state) {
    Bench *b = begin(state);
    add(b, "sized(uint256[])", WORD_SIZE, 0)->data.size += WORD_SIZE;
    assert_int_equal(word_clamp(word_at(call_arguments(assert_solved(b)), WORD_SIZE)), 400);
}

static void z3_is_left_out_on_request(void **state) {
    Bench *b = begin(state);
    add(b, "mixed(uint32)", 1, 0);
    Problem problem = pose(b);
    problem.skips_z3 = true;
    Solution solution = solver_solve(b->solver, &problem, &b->space->arena);
    assert_int_equal(solution.answer, ANSWER_TOO_HARD);
    assert_int_equal(solution.z3_effort, 0);
}

static void z3_solves_what_local_search_cannot(void **state) {
    Bench *b = begin(state);
    add(b, "mixed(uint32)", 1, 0);
    assert_false(local_search_suffices(b));
    assert_solved(b);
}

static void an_answer_is_remembered_whatever_the_inputs_were(void **state) {
    Bench *b = begin(state);
    add(b, "never(uint8,uint8)", 1, 2);
    assert_int_equal(ask(b).answer, ANSWER_IMPOSSIBLE);
    begin(state);
    add(b, "never(uint8,uint8)", 30, 40);
    assert_int_equal(ask(b).answer, ANSWER_KNOWN);
}

static void a_hard_query_ends_near_its_limit_and_may_be_asked_again(void **state) {
    Bench *b = begin(state);
    add(b, "factors(uint64,uint64)", 3, 5);
    for (int i = 0; i < 2; i++) {
        Solution solution = ask(b);
        assert_int_equal(solution.answer, ANSWER_TOO_HARD);
        assert_in_range(solution.effort, 1, 2 * EFFORT);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arguments_are_solved_along_the_path),
        cmocka_unit_test(arguments_stay_valid_for_their_types),
        cmocka_unit_test(the_value_is_solved),
        cmocka_unit_test(the_sender_is_one_of_the_actors),
        cmocka_unit_test(the_origin_changes_with_the_sender),
        cmocka_unit_test(the_block_number_is_solved),
        cmocka_unit_test(a_date_that_has_passed_in_one_sequence_is_solved_in_another),
        cmocka_unit_test(an_earlier_input_is_solved_through_storage),
        cmocka_unit_test(a_hash_is_solved_only_by_a_known_preimage),
        cmocka_unit_test(a_key_is_one_that_holds_a_fitting_value),
        cmocka_unit_test(a_value_that_was_overwritten_does_not_count),
        cmocka_unit_test(a_store_is_moved_to_the_key_that_is_read),
        cmocka_unit_test(a_hash_follows_its_inputs),
        cmocka_unit_test(wide_arithmetic_needs_no_z3),
        cmocka_unit_test(z3_is_shown_remainders_at_their_full_width),
        cmocka_unit_test(a_length_is_solved),
        cmocka_unit_test(z3_is_left_out_on_request),
        cmocka_unit_test(z3_solves_what_local_search_cannot),
        cmocka_unit_test(an_answer_is_remembered_whatever_the_inputs_were),
        cmocka_unit_test(a_hard_query_ends_near_its_limit_and_may_be_asked_again),
    };
    return cmocka_run_group_tests(tests, compile, finish);
}
