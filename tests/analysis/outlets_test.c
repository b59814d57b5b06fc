#include "analysis/bytecode/outlets.h"

#include "flow_builds.h"

static const char SOURCE[] =
    "interface Token { function transfer(address to, uint amount) external returns (bool); }\n"
    "contract Jar { mapping(address => uint) paid; function pay() external payable { paid[msg.sender] = msg.value; } "
    "}\n"
    "contract Caller is Jar { function give(Token token) external { token.transfer(msg.sender, 1); } }\n"
    "contract Sender is Jar {\n"
    " function send(uint amount) internal { address to = msg.sender;"
    "  assembly { pop(call(2300, to, amount, 0, 0, 0, 0)) } }\n"
    "}\n"
    "contract Pinger is Sender { function ping() external { send(0); } }\n"
    "contract Payer is Pinger { function take() external { send(paid[msg.sender]); } }\n"
    "contract Factory is Jar { function make() external { new Payer(); } }\n"
    "contract Proxy { address logic; function run() external payable { logic.delegatecall(msg.data); } }\n"
    "contract Upgradeable is Proxy { function upgrade(address to) external { logic = to; } }\n"
    "contract Upgrader { address logic; function upgrade(address to) external { logic = to; } }\n"
    "contract Loose { function run(address to) external payable { to.delegatecall(msg.data); } }\n"
    "contract Linked { function run() external payable { address(0x1234).delegatecall(msg.data); } }\n"
    "contract Multicall is Jar { function run() external { address(this).delegatecall(msg.data); } }\n"
    "contract Standard {\n"
    " function run() external payable { address logic;\n"
    "  assembly { logic := sload(0x360894a13ba1a3210667c828492db98dca3e2076cc3735a920a3ca505d382bbc) }\n"
    "  logic.delegatecall(msg.data); }\n"
    "}\n";
static const char OLD[] = "contract Mortal { function end() external { selfdestruct(msg.sender); } }";
static const char CURRENT[] = "contract Mortal { function end() external { selfdestruct(payable(msg.sender)); } }";

// The delegate, if any, is at 0x1234, to which slot 0 and ERC-1967's slot point.
static bool can_send(Build *build, const char *name, const char *delegate) {
    State state;
    state_init(&state);
    Account *account = state_account(&state, word_of(0x1000)), *other = state_account(&state, word_of(0x1234));
    state_set_code(&state, account, state_intern_code(&state, build_runtime(build, name)));
    if (delegate) state_set_code(&state, other, state_intern_code(&state, build_runtime(build, delegate)));
    Word standard;
    assert_true(word_parse(&standard, "0x360894a13ba1a3210667c828492db98dca3e2076cc3735a920a3ca505d382bbc"));
    state_set_slot(&state, state_slot(&state, account, word_of(0)), other->address, 0);
    state_set_slot(&state, state_slot(&state, account, standard), other->address, 0);
    bool exist = outlets_exist(&state, account);
    state_free(&state);
    return exist;
}

static void check_outlets(Build *build) {
    static const struct {
        const char *name, *delegate;
        bool can_send;
    } cases[] = {
        {"Jar", NULL, false},        {"Caller", NULL, false},      {"Sender", NULL, false},
        {"Pinger", NULL, false},     {"Payer", NULL, true},        {"Factory", NULL, false},
        {"Mortal", NULL, true},      {"Multicall", NULL, false},   {"Loose", "Jar", true},
        {"Linked", "Jar", false},    {"Linked", "Payer", true},    {"Linked", NULL, true},
        {"Linked", "Linked", false}, {"Proxy", "Jar", false},      {"Proxy", "Payer", true},
        {"Proxy", "Upgrader", true}, {"Upgradeable", "Jar", true}, {"Standard", "Jar", false},
        {"Standard", "Payer", true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (can_send(build, cases[i].name, cases[i].delegate) != cases[i].can_send)
            fail_msg("%s: %s, with %s", build->description, cases[i].name,
                     cases[i].delegate ? cases[i].delegate : "no delegate");
}

TEST(only_reachable_payments_are_outlets) {
    for_each_build(SOURCE, OLD, CURRENT, check_outlets);
}

TEST(a_computed_jump_may_reach_any_payment) {
    State world;
    state_init(&world);
    Account *account = state_account(&world, word_of(0x1000));
    uint8_t bytes[] = {OP_CALLVALUE, OP_JUMP, OP_JUMPDEST, OP_CALLER, OP_SELFDESTRUCT};
    state_set_code(&world, account, state_intern_code(&world, (Bytes){bytes, sizeof bytes}));
    assert_true(outlets_exist(&world, account));
    bytes[3] = OP_PUSH1;
    state_set_code(&world, account, state_intern_code(&world, (Bytes){bytes, sizeof bytes}));
    assert_false(outlets_exist(&world, account));
    state_free(&world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_reachable_payments_are_outlets),
        cmocka_unit_test(a_computed_jump_may_reach_any_payment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
