#include "report/foundry/test.h"

#include "abi/print.h"
#include "report/foundry/contracts.h"
#include "report/foundry/harms.h"
#include "report/foundry/kit.h"
#include "report/foundry/places.h"
#include "report/foundry/steps.h"

// The deployments that a suite's configuration asks for, in place of a sequence's own.
static void write_fixtures(Draft *draft) {
    const Sandbox *sandbox = draft->sandbox;
    const char *deployer = draft_address(draft, sandbox->subject->settings.deployer);
    draft_line(draft, "vm.chainId(%llu);", (unsigned long long)sandbox->subject->settings.chain_id);
    FOR_EACH (made, &sandbox->set_up) {
        const Call *call = &made->call;
        if (!word_is_zero(call->value))
            draft_line(draft, "vm.deal(%s, %s.balance + %s);", deployer, deployer, draft_ether(draft, call->value));
        if (call->function) {
            steps_bare_call(draft, call);
            continue;
        }
        draft_line(draft, "vm.prank(%s, %s);", deployer, deployer);
        draft_line(draft, "deployAt(%s, %s, \"\", 0);", draft_address(draft, call->target),
                   draft_hex(draft, call->data));
    }
    draft_line(draft, "vm.warp(%s);", draft_number(draft, sandbox->genesis.block.timestamp));
    draft_line(draft, "vm.roll(%s);", draft_number(draft, sandbox->genesis.block.number));
}

static bool is_actor(const Draft *draft, Address address) {
    return sandbox_has_sender(draft->sandbox, address) || word_equal(address, ATTACKER_CONTRACT) ||
           word_equal(address, draft->sandbox->subject->settings.deployer);
}

// It comes last, when all the actors are known.
static void write_set_up(Draft *draft, const Text *deployments) {
    const Settings *settings = &draft->sandbox->subject->settings;
    Word balance = settings->dialect == DIALECT_NONE ? ACTOR_BALANCE : settings->sender_balance;
    text_add(draft->out, "\n");
    draft->indent = 1;
    draft_line(draft, "function setUp() public {");
    draft_line(draft, "vm.warp(%llu);", (unsigned long long)settings->timestamp);
    draft_line(draft, "vm.roll(%llu);", (unsigned long long)settings->block_number);
    FOR_EACH (member, &draft->members) {
        if (!is_actor(draft, member->address)) continue;
        draft_line(draft, "vm.label(%s, \"%s\");", member->name, member->name);
        draft_line(draft, "vm.deal(%s, %s);", member->name, draft_number(draft, balance));
        if (word_equal(member->address, ATTACKER_CONTRACT))
            draft_line(draft, "install(%s, type(%s).runtimeCode);", member->name,
                       steps_player_of(draft, member->address));
    }
    if (deployments->length) text_printf(draft->out, "\n%s", text_string(deployments));
    draft_line(draft, "}");
}

static void write_members(Draft *draft) {
    draft->indent = 1;
    FOR_EACH (member, &draft->members)
        if (!member->is_variable)
            draft_line(draft, "address constant %s = %s;", member->name, abi_checksummed(member->address).text);
    FOR_EACH (member, &draft->members)
        if (member->is_variable) draft_line(draft, "address %s;", member->name);
    if (draft->finding->kind == BUG_BLOCK_DEPENDENCY) draft_line(draft, "uint256 luck;");
}

// The contract's contents, without the kit's parts.
static void write_contents(Draft *draft, Text *contents, const char *test_name) {
    Text deployments = {0}, test = {0};
    Dialect dialect = draft->sandbox->subject->settings.dialect;
    draft->out = &deployments;
    draft->indent = 2;
    if (dialect == DIALECT_NONE) steps_range(draft, 0, harms_set_up_count(draft));
    if (dialect != DIALECT_NONE && dialect != DIALECT_FOUNDRY) write_fixtures(draft);
    draft->out = &test;
    harms_write(draft, dialect == DIALECT_FOUNDRY ? "run" : test_name);
    draft->out = &deployments;
    draft->indent = 2;
    places_locate_children(draft);
    if (dialect == DIALECT_FOUNDRY) places_check_fixtures(draft);
    draft->out = contents;
    write_members(draft);
    if (dialect != DIALECT_FOUNDRY)
        write_set_up(draft, &deployments);
    else if (deployments.length)
        text_printf(contents, "\n    constructor() {\n%s    }\n", text_string(&deployments));
    text_add(contents, text_string(&test));
    text_free(&deployments);
    text_free(&test);
}

// As the suite's heir, the test runs at the suite's address and after its setUp(). The steps are a contract of their
// own, so that their names cannot clash with the suite's.
static void print_heir(Draft *draft, Text *file, const char *contract_name, const char *test_name, const char *suite) {
    if (suite)
        text_printf(file, "\ncontract %s is %s {\n", contract_name, suite);
    else
        text_printf(file, "\n// Make this contract inherit from the suite, %s.\ncontract %s {\n",
                    draft_camel_case(draft, draft->sandbox->subject->contract->name, true), contract_name);
    text_printf(file,
                "    bool public constant IS_ASSAY_FINDING = true; // so that assay does not fuzz the suite twice\n\n"
                "    function %s() public {\n"
                "        Cheats(%s).stopPrank();\n"
                "        new Steps().run();\n"
                "    }\n}\n",
                test_name, abi_checksummed(CHEATS_ADDRESS).text);
}

static void print_file(Draft *draft, Text *file) {
    const Finding *finding = draft->finding;
    const char *kind = kind_name(finding->kind);
    bool is_heir = draft_is_foundry_suite(draft);
    const char *suite = is_heir ? contracts_import(draft, finding->subject->contract) : NULL;
    const char *contract_name =
        draft_new_name(draft, arena_printf(&draft->arena, "%sTest", draft_camel_case(draft, kind, true)));
    const char *test_name = arena_printf(&draft->arena, "test_%s_%s", draft_camel_case(draft, kind, false),
                                         draft_camel_case(draft, finding->function->abi->name, false));
    Text contents = {0}, kit[KIT_PLACE_COUNT] = {0};
    write_contents(draft, &contents, test_name);
    kit_gather(kit, arena_printf(&draft->arena, "%s%s%s", text_string(&contents), text_string(&draft->builders),
                                 is_heir ? "stopPrank" : ""));

    const Chain *chain = finding->subject->chain;
    const char *fork = chain ? arena_printf(&draft->arena, " --fork-url URL --fork-block-number %llu",
                                            (unsigned long long)chain_header(chain)->number)
                             : "";
    text_printf(file,
                "// SPDX-License-Identifier: UNLICENSED\n"
                "// A finding of assay's: %s, of %s severity. This test fails until the bug is fixed.\n"
                "// Put it in test/, and run: forge test --match-test %s -vvvv%s\n"
                "pragma solidity >=0.8.0;\n",
                kind, severity_name(finding->severity), test_name, fork);
    if (draft->imports.length) text_printf(file, "\n%s", text_string(&draft->imports));
    if (is_heir) print_heir(draft, file, contract_name, test_name, suite);
    text_printf(file, "\ncontract %s {\n%s%s%s}\n%s", is_heir ? "Steps" : contract_name, text_string(&contents),
                text_string(&kit[KIT_TEST]), text_string(&draft->builders), text_string(&draft->structs));
    contracts_print_interfaces(draft, file);
    text_printf(file, "%s\ninterface Cheats {%s}\n\nCheats constant vm = Cheats(%s);\n", text_string(&kit[KIT_FILE]),
                text_string(&kit[KIT_CHEATS]), abi_checksummed(CHEATS_ADDRESS).text);
    text_free(&contents);
    for (KitPlace place = 0; place < KIT_PLACE_COUNT; place++) text_free(&kit[place]);
}

void foundry_test_print(Text *file, const Finding *finding, Sandbox *sandbox) {
    Draft draft = {.finding = finding, .sandbox = sandbox};
    draft.footage = footage_record(&draft.arena, sandbox, finding->sequence);
    print_file(&draft, file);
    draft_free(&draft);
}
