#include "analysis/facts/facts.h"

#include "project/workspace.h"

// Valid in old and new Solidity, once VIRTUAL, OVERRIDE and BOTH are replaced.
static const char contracts[] =
    "library Books { struct Book { uint total; mapping(address => uint) owed; }\n"
    "  function credit(Book storage book, address to) internal { book.owed[to] = 1; }\n"
    "  function sum(Book storage book) internal view returns (uint) { return book.total; } }\n"
    "interface Token { function transfer(address to, uint amount) external returns (bool); }\n"
    "contract Base { address owner; uint a; uint b; uint c; uint d;\n"
    "  modifier guarded() VIRTUAL { require(a == 0); _; }\n"
    "  function hook() internal VIRTUAL { a = 1; }\n"
    "  function run() public guarded { hook(); } }\n"
    "contract Left is Base { function hook() internal VIRTUAL OVERRIDE { b = 1; super.hook(); } }\n"
    "contract Right is Base { function hook() internal VIRTUAL OVERRIDE { c = 1; super.hook(); } }\n"
    "contract C is Left, Right { using Books for Books.Book;\n"
    "  Books.Book first; Books.Book second; uint[] list; uint constant K = 3; mapping(uint => uint) public seen;\n"
    "  modifier guarded() OVERRIDE { require(msg.sender == owner); _; }\n"
    "  function hook() internal BOTH { super.hook(); }\n"
    "  function exact() public { Base.hook(); }\n"
    "  function lend() public returns (uint) { first.credit(msg.sender); return second.sum(); }\n"
    "  function pick(bool x) internal view returns (Books.Book storage) { return x ? first : second; }\n"
    "  function point(bool x) public { Books.Book storage p = pick(x); p.total = K; }\n"
    "  function move(Books.Book storage to, Books.Book storage from) internal { to.total = from.total; }\n"
    "  function named() public { move({from: first, to: second}); }\n"
    "  function copy() public view returns (uint) { uint[] memory m = list; m[0] = 1; return m[0]; }\n"
    "  function set(uint x) public { (a, b) = (c, x); delete seen[d]; }\n"
    "  function set(Token) public { list.push(1); d++; }\n"
    "  function twisty(uint x) public guarded { for (uint i; i < x; i++) if (i > 2 && x > 9) a = x > 20 ? 1 : 2; }\n"
    "  function raw() public { assembly { sstore(4, sload(3)) } }\n"
    "  function check(uint x) public view { assert(a != x); assert(b != x); require(list[x] > 0); }\n"
    "  function pay(Token t) public returns (uint) { require(a + 1 > 5); t.transfer(tx.origin, 1); return b + 1; }\n"
    "}";

typedef struct Probe {
    Workspace *space;
    Code code;
    Facts *facts;
} Probe;

static void put_source(const char *path, const char *source, bool is_old) {
    static const char *const words[][2] = {
        {"VIRTUAL", "virtual"}, {"OVERRIDE", "override"}, {"BOTH", "override(Left, Right)"}};
    Text text = {0};
    text_printf(&text, "pragma solidity %s;\n", is_old ? OLD_SOLC : NEW_SOLC);
    while (*source) {
        size_t i = 0;
        while (i < COUNT_OF(words) && !string_starts_with(source, words[i][0])) i++;
        if (i == COUNT_OF(words)) {
            text_append(&text, source++, 1);
        } else {
            text_add(&text, is_old ? "" : words[i][1]);
            source += strlen(words[i][0]);
        }
    }
    put_file(path, text_string(&text));
    text_free(&text);
}

static void analyse(Probe *probe, const Contract *contract) {
    probe->code = code_analyse(&probe->space->arena, contract->runtime);
    probe->facts = facts_new(probe->space->project, contract, &probe->code);
}

static const FunctionFacts *function_of(const Probe *probe, const char *signature) {
    FOR_EACH (function, &probe->facts->functions)
        if (string_equal(function->abi->signature, signature)) return function;
    fail_msg("no function %s", signature);
    return NULL;
}

static const char *joined(const Probe *probe, Strings names) {
    Text text = {0};
    FOR_EACH (name, &names) text_printf(&text, "%s%s", text.length ? " " : "", *name);
    return text_finish(&text, &probe->space->arena);
}

#define ASSERT_SETS(probe, signature, read, written)                                        \
    do {                                                                                    \
        assert_string_equal(joined(probe, function_of(probe, signature)->reads), read);     \
        assert_string_equal(joined(probe, function_of(probe, signature)->writes), written); \
    } while (0)

static const char *dangers_of(const Probe *probe, const char *signature) {
    Text text = {0};
    FOR_EACH (danger, &function_of(probe, signature)->dangers)
        text_printf(&text, "%s(%s)", danger_name(danger->kind), joined(probe, danger->guards));
    return text_finish(&text, &probe->space->arena);
}

static const char *text_of(const Probe *probe, const Routine *routine) {
    Bytes text = span_text(routine->span);
    return arena_substring(&probe->space->arena, (const char *)text.data, text.size);
}

static bool has_edge(const Facts *facts, const char *caller, const char *callee) {
    FOR_EACH (call, &facts->calls)
        if (string_equal(facts->routines.items[call->caller].name, caller) &&
            string_equal(facts->routines.items[call->callee].name, callee))
            return true;
    return false;
}

static void check_source(const Probe *probe) {
    ASSERT_SETS(probe, "run()", "owner", "a b c");
    ASSERT_SETS(probe, "exact()", "", "a");
    ASSERT_SETS(probe, "lend()", "second", "first");
    ASSERT_SETS(probe, "point(bool)", "", "first second");
    ASSERT_SETS(probe, "named()", "first", "second");
    ASSERT_SETS(probe, "copy()", "list", "");
    ASSERT_SETS(probe, "set(uint256)", "c d", "a b seen");
    ASSERT_SETS(probe, "set(address)", "d list", "d list");
    ASSERT_SETS(probe, "seen(uint256)", "seen", "");
    ASSERT_SETS(probe, "raw()", "c", "d");
    FOR_EACH (function, &probe->facts->functions)
        assert_int_equal(function->uses_bytecode, string_equal(function->abi->name, "raw"));

    const FunctionFacts *run = function_of(probe, "run()");
    assert_string_equal(joined(probe, run->internal_calls), "C.guarded C.hook Right.hook Left.hook Base.hook");
    assert_string_equal(text_of(probe, run->definition), "function run() public guarded { hook(); }");
    assert_true(run->reached.items[0]->is_modifier);
    assert_non_null(strstr(text_of(probe, run->reached.items[0]), "msg.sender == owner"));
    assert_true(has_edge(probe->facts, "Right.hook", "Left.hook"));
    assert_false(has_edge(probe->facts, "Right.hook", "Base.hook"));

    assert_int_equal(function_of(probe, "exact()")->complexity, 1);
    assert_int_equal(function_of(probe, "twisty(uint256)")->complexity, 6);
    assert_string_equal(dangers_of(probe, "check(uint256)"), "assertion(a)assertion(a b)");
    assert_string_equal(dangers_of(probe, "pay(address)"), "tx-origin(a)payment(a)");
    assert_int_equal(function_of(probe, "pay(address)")->external_selectors.count, 1);
    assert_int_equal(function_of(probe, "pay(address)")->external_selectors.items[0], 0xa9059cbb);
}

static void check_bytecode(const Probe *probe) {
    assert_false(probe->facts->is_from_source);
    ASSERT_SETS(probe, "run()", "slot 0", "slot 1 slot 2 slot 3");
    ASSERT_SETS(probe, "seen(uint256)", "slot 10", "");
    assert_null(function_of(probe, "run()")->definition);
    assert_true(function_of(probe, "twisty(uint256)")->complexity >= 6);
    assert_string_equal(dangers_of(probe, "check(uint256)"), "assertion(slot 1)assertion(slot 1 slot 2)");
}

WORKSPACE_TEST(describes_functions_with_and_without_source) {
    for (int is_old = 0; is_old < 2; is_old++) {
        Probe probe = {.space = space};
        put_source("A.sol", contracts, is_old);
        LOAD(space, "A.sol");
        const Contract *contract = contract_called(space, "C");
        analyse(&probe, contract);
        check_source(&probe);
        facts_free(probe.facts);

        Contract bare = {.name = "C", .abi = contract->abi, .runtime = contract->runtime};
        analyse(&probe, &bare);
        check_bytecode(&probe);
        facts_free(probe.facts);
    }
}

WORKSPACE_TEST(goes_through_a_dependency_and_back) {
    put_file("node_modules/coins/Coin.sol",
             PRAGMA "abstract contract Coin {\n"
                    "  mapping(address => uint) held; uint public supply; uint cap;\n"
                    "  function changed() internal virtual {}\n"
                    "  function issue(address to) internal { if (supply < 9) held[to] = 1; changed(); }\n"
                    "  function burn() public { supply = 0; changed(); }\n"
                    "}");
    put_file("A.sol", PRAGMA "import 'coins/Coin.sol';\n"
                             "contract C is Coin { uint128 changes; uint128 other;\n"
                             "  function changed() internal override { changes = 1; }\n"
                             "  function mint() public { issue(msg.sender); }\n"
                             "  function stop() public view { assert(other == 0); }\n"
                             "  function limit() public { cap = 2; } }");
    LOAD(space, "A.sol");
    Probe probe = {.space = space};
    analyse(&probe, contract_called(space, "C"));
    ASSERT_SETS(&probe, "mint()", "supply", "changes held");
    ASSERT_SETS(&probe, "burn()", "", "changes supply");
    ASSERT_SETS(&probe, "limit()", "", "cap");
    ASSERT_SETS(&probe, "supply()", "supply", "");
    assert_string_equal(dangers_of(&probe, "stop()"), "assertion(other)");
    assert_true(function_of(&probe, "mint()")->uses_bytecode);
    assert_int_equal(function_of(&probe, "mint()")->complexity, 2);
    assert_string_equal(text_of(&probe, function_of(&probe, "burn()")->definition),
                        "function burn() public { supply = 0; changed(); }");
    assert_true(has_edge(probe.facts, "C.mint", "Coin.issue"));
    assert_true(has_edge(probe.facts, "Coin.issue", "C.changed"));
    facts_free(probe.facts);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_WORKSPACE(describes_functions_with_and_without_source),
        IN_WORKSPACE(goes_through_a_dependency_and_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
