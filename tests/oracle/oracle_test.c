// What the oracles make of sequences that are handed to them.
#include "oracle/oracle.h"

#include "sandbox/world.h"

static const char SOURCE[] =
    PRAGMA "interface Borrower { function use() external; }\n"
           "contract Coin { mapping(address => uint) public balanceOf; constructor() { balanceOf[msg.sender] = 100; }\n"
           "  function move(address from, address to, uint n) public { balanceOf[from] -= n; balanceOf[to] += n; } }\n"
           "contract Bank {\n"
           "  mapping(address => uint) held; uint debt; Coin coin = new Coin();\n"
           "  function save() public payable { held[msg.sender] += msg.value; }\n"
           "  function pay(uint amount) private { (bool ok,) = msg.sender.call{value: amount}(''); require(ok); }\n"
           "  function leave() public { uint amount = held[msg.sender]; held[msg.sender] = 0; pay(amount); }\n"
           "  function leaveLate() public { pay(held[msg.sender]); held[msg.sender] = 0; }\n"
           "  function lend() public { coin.move(address(this), msg.sender, 9); Borrower(msg.sender).use();\n"
           "    coin.move(msg.sender, address(this), 9); }\n"
           "  function lendEther() public { uint before = address(this).balance; pay(1); require(address(this).balance "
           ">= before); }\n"
           "  function juggle() public { coin.move(msg.sender, address(1), 9); coin.move(address(1), msg.sender, 9); "
           "debt++; }\n"
           "  function owe() public { debt = 5000; assert(held[msg.sender] == 0); }\n"
           "  function property_owes_little() public view returns (bool) { return debt < 1000; }\n"
           "}\n";

static int make(void **state) {
    return world_make(state, SOURCE, "Bank");
}

// Runs the call, and gives the kinds that its screening suspects.
static Kinds suspected(World *w, Call call) {
    Watch watch = {.sandbox = w->sandbox, .runner = &w->runner, .kinds = kinds_all()};
    Outcome outcome = runner_push(&w->runner, &call);
    size_t calls = w->sandbox->vm->record.calls.count;
    watch_screen(&watch, &call, outcome);
    // The property was checked in a probe.
    assert_int_equal(w->sandbox->vm->record.calls.count, calls);
    assert_int_equal(w->sandbox->vm->record.calls.items->selector, call.function->abi->selector);
    Kinds kinds = {0};
    FOR_EACH (suspicion, &watch.suspicions) kinds.has[suspicion->kind] = true;
    watch_free(&watch);
    return kinds;
}

// Whether the suspicion of one of the call's re-entries is borne out on the trace tier.
static bool is_reentrancy(World *w, Call call, size_t reentry) {
    Arena *arena = &w->space->arena;
    Watch watch = {.sandbox = w->sandbox, .runner = &w->runner, .kinds = kinds_only(BUG_REENTRANCY)};
    Trace trace = {0};
    trace_start(&trace, w->sandbox);
    Outcome outcome = runner_push(&w->runner, &call);
    assert_int_equal(outcome.status, STATUS_SUCCESS);
    watch_screen(&watch, &call, outcome);
    assert_true(reentry < watch.suspicions.count);
    Sequence sequence = {ARENA_COPY_ITEMS(arena, w->runner.calls), w->runner.calls.count};
    Trial trial = {w->sandbox, &w->runner, &trace, sequence, vector_last(&sequence), outcome, arena};
    bool is_so = oracle_of(BUG_REENTRANCY)->judge(&trial, &(Verdict){.suspicion = watch.suspicions.items[reentry]});
    trace_stop(&trace);
    trace_free(&trace);
    watch_free(&watch);
    return is_so;
}

static Call leaving_twice(World *w, const char *signature) {
    world_run(w, world_payment(w, "alice", "save()", 50));
    world_run(w, world_payment(w, "attackerContract", "save()", 7));
    Call call = world_call(w, "attackerContract", signature, "");
    world_nest(w, &call, NULL, call);
    return call;
}

static void taking_back_a_deposit_is_no_leak_and_taking_it_twice_is(void **state) {
    World *w = world_begin(state);
    assert_false(suspected(w, leaving_twice(w, "leave()")).has[BUG_ETHER_LEAK]);
    assert_true(suspected(w, leaving_twice(w, "leaveLate()")).has[BUG_ETHER_LEAK]);
}

static void a_reentry_is_a_bug_only_on_stale_state(void **state) {
    World *w = world_begin(state);
    assert_false(is_reentrancy(w, leaving_twice(w, "leave()"), 0));
    assert_true(is_reentrancy(w, leaving_twice(w, "leaveLate()"), 0));
}

static void using_a_flash_loan_is_no_reentrancy(void **state) {
    World *w = world_begin(state);
    Call loan = world_call(w, "attackerContract", "lend()", "");
    world_nest(w, &loan, "use()", world_call(w, "attackerContract", "juggle()", ""));
    assert_false(is_reentrancy(w, loan, 0));
}

// Only the second repayment writes after the first, and it is no call that was interrupted.
static void one_reentry_does_not_make_another_stale(void **state) {
    World *w = world_begin(state);
    world_run(w, world_payment(w, "alice", "save()", 50));
    Call loan = world_call(w, "attackerContract", "lendEther()", ""),
         leave = world_call(w, "attackerContract", "leave()", "");
    world_nest(w, &leave, NULL, world_payment(w, "attackerContract", "save()", 9));
    world_nest(w, &leave, NULL, world_payment(w, "attackerContract", "save()", 0));
    world_nest(w, &loan, NULL, leave);
    assert_false(is_reentrancy(w, loan, 1));
}

static void an_assertion_and_a_property_are_each_suspected_alone(void **state) {
    World *w = world_begin(state);
    world_run(w, world_payment(w, "alice", "save()", 1));
    Kinds failed = suspected(w, world_call(w, "alice", "owe()", "")),
          broken = suspected(w, world_call(w, "bob", "owe()", ""));
    assert_true(failed.has[BUG_ASSERTION] && !failed.has[BUG_PROPERTY]);
    assert_true(broken.has[BUG_PROPERTY] && !broken.has[BUG_ASSERTION]);
}

static void every_rule_is_in_the_docs(void **state) {
    World *w = *state;
    Arena *arena = &w->space->arena;
    Bytes docs;
    assert_true(file_read(arena, &docs, path_join(arena, w->space->previous_folder, "docs/reference/kinds.md"),
                          &w->space->error));
    for (Kind kind = 0; kind < BUG_KIND_COUNT; kind++) {
        const char *row = strstr((const char *)docs.data, arena_printf(arena, "| [`%s`]", kind_name(kind))) ?: "";
        if (!*row) fail_msg("the first table of docs/reference/kinds.md has no row for %s", kind_name(kind));
        row = arena_substring(arena, row, strcspn(row, "\n"));
        assert_non_null(*oracle_of(kind)->rules);
        for (const char *const *rule = oracle_of(kind)->rules; *rule; rule++)
            if (!strstr(row, arena_printf(arena, "`%s`", *rule))) fail_msg("%s lacks the rule %s", row, *rule);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(taking_back_a_deposit_is_no_leak_and_taking_it_twice_is),
        cmocka_unit_test(a_reentry_is_a_bug_only_on_stale_state),
        cmocka_unit_test(using_a_flash_loan_is_no_reentrancy),
        cmocka_unit_test(one_reentry_does_not_make_another_stale),
        cmocka_unit_test(an_assertion_and_a_property_are_each_suspected_alone),
        cmocka_unit_test(every_rule_is_in_the_docs),
    };
    return cmocka_run_group_tests(tests, make, world_free);
}
