// From a clumsy sequence to a finding: replay, shrinking and triage.
#include "proof/triage.h"
#include "sandbox/world.h"
#include "subject/tree.h"

static const char SOURCE[] =
    PRAGMA "interface Guest { function visit() external returns (uint); }\n"
           "contract Safe {\n"
           "  uint noise; uint turns; bool isOpen;\n"
           "  function hum(uint x) public { noise = x; }\n"
           "  function turn(uint x) public { require(x >= 700); turns++; }\n"
           "  function peek() public view { assert(!isOpen || turns == 0); }\n"
           "  function open() public { isOpen = true; require(Guest(msg.sender).visit() == 42); isOpen = false; }\n"
           "  function batch(bytes[] calldata calls) public {\n"
           "    for (uint i; i < calls.length; i++) { (bool ok,) = address(this).call(calls[i]); require(ok); } }\n"
           "  function spring(uint x) public { require(msg.sender == address(this)); if (x > 50) noise = 666; }\n"
           "  function check() public view { assert(noise != 666 || turns == 0); }\n"
           "}\n";

static int make(void **state) {
    return world_make(state, SOURCE, "Safe");
}

// Examines the suspicion of a failed assertion in the runner's last call, twice. Gives the steps of the finding after
// the deployment, or null if there is none.
static const char *prove(World *w) {
    Watch watch = {.sandbox = w->sandbox, .runner = &w->runner, .kinds = kinds_only(BUG_ASSERTION)};
    Call last = *vector_last(&w->runner.calls);
    runner_truncate(&w->runner, w->runner.calls.count - 1);
    watch_screen(&watch, &last, runner_push(&w->runner, &last));
    assert_true(watch.suspicions.count);
    Triage triage = {.replayer = replayer_new(w->subject, watch.kinds, &w->space->error)};
    Finding *finding = triage_examine(&triage, runner_sequence(&w->runner), watch.suspicions.items);
    assert_null(triage_examine(&triage, runner_sequence(&w->runner), watch.suspicions.items));
    Text steps = {0};
    for (size_t i = 1; finding && i < finding->steps.count; i++) text_printf(&steps, "%s\n", finding->steps.items[i]);
    if (finding) assert_string_equal(finding->rule, "assertion/panic");
    const char *text = finding ? text_finish(&steps, &w->space->arena) : NULL;
    finding_free(finding);
    replayer_free(triage.replayer);
    triage_free(&triage);
    watch_free(&watch);
    return text;
}

static Call by_attacker(World *w, const char *signature, const char *arguments) {
    return world_call(w, "attackerContract", signature, arguments);
}

static void a_tree_keeps_only_the_calls_that_must_be_within_it(void **state) {
    World *w = world_begin(state);
    world_run(w, world_call(w, "bob", "hum(uint256)", "3"));
    Call open = by_attacker(w, "open()", "");
    open.time_delay = 999;
    world_nest(w, &open, "visit()", by_attacker(w, "hum(uint256)", "4"));
    world_nest(w, &open, "visit()", by_attacker(w, "turn(uint256)", "123456789"));
    Reply *reply = world_nest(w, &open, "visit()", by_attacker(w, "peek()", ""));
    *reply = (Reply){reply->ask, reply->calls, REPLY_DATA, 8 * WORD_SIZE, word_of(42)};
    world_run(w, open);
    assert_string_equal(prove(w), "attacker: Safe.turn(700)\n"
                                  "attackerContract: Safe.open()\n"
                                  "  when attackerContract.visit is called, it calls\n"
                                  "    attackerContract: Safe.peek()\n");
}

static const char *calldata(World *w, const char *signature, const char *arguments) {
    return bytes_to_hex(&w->space->arena, by_attacker(w, signature, arguments).data);
}

static void a_call_inside_bytes_is_shrunk_as_a_call(void **state) {
    World *w = world_begin(state);
    const char *hum = calldata(w, "hum(uint256)", "1"), *spring = calldata(w, "spring(uint256)", "987654321");
    spring = arena_printf(&w->space->arena, "%sabcdef", spring); // which no compiler would add
    const char *turn = calldata(w, "turn(uint256)", "800");
    world_run(w, world_call(w, "deployer", "batch(bytes[])",
                            arena_printf(&w->space->arena, "[%s, %s, %s, %s]", hum, spring, turn, turn)));
    Call check = world_call(w, "bob", "check()", "");
    runner_push(&w->runner, &check);
    assert_string_equal(prove(w), "attacker: Safe.batch([spring(60), turn(700)])\nattacker: Safe.check()\n");
}

static void a_sequence_that_breaks_the_rules_proves_nothing(void **state) {
    World *w = world_begin(state);
    world_run(w, world_call(w, "alice", "turn(uint256)", "700"));
    world_run(w, world_call(w, "this", "spring(uint256)", "60")); // nobody acts for a contract
    Call check = world_call(w, "bob", "check()", "");
    runner_push(&w->runner, &check);
    assert_null(prove(w));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tree_keeps_only_the_calls_that_must_be_within_it),
        cmocka_unit_test(a_call_inside_bytes_is_shrunk_as_a_call),
        cmocka_unit_test(a_sequence_that_breaks_the_rules_proves_nothing),
    };
    return cmocka_run_group_tests(tests, make, world_free);
}
