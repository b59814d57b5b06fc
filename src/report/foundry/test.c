#include "report/foundry/test.h"

#include "abi/print.h"
#include "evm/keccak.h"
#include "report/foundry/contracts.h"
#include "report/foundry/harms.h"
#include "report/foundry/kit.h"
#include "report/foundry/literals.h"
#include "report/foundry/places.h"
#include "report/foundry/steps.h"
#include "report/foundry/suite.h"

static bool is_actor(const TestDraft *draft, Address address) {
    return LISTS_ADDRESS(&draft->sandbox->senders, address) || word_equal(address, ATTACKER_CONTRACT) ||
           word_equal(address, draft->sandbox->actors->deployer);
}

static void write_actor(TestDraft *draft, const NamedAddress *member) {
    draft_line(draft, "vm.deal(%s, %s);", member->name, literal_number(draft, ACTOR_BALANCE));
    if (word_equal(member->address, ATTACKER_CONTRACT))
        draft_line(draft, "install(%s, type(%s).runtimeCode);", member->name, steps_player_of(draft, member->address));
}

// It comes last, when all the actors are known.
static void write_set_up(TestDraft *draft, const Text *deployments) {
    const Block *block = &draft->sandbox->genesis.snapshot.block;
    text_add(draft->out, "\n");
    draft->indent = 1;
    draft_line(draft, "function %s {", draft_is_for_suite(draft) ? "deployAll() external" : "setUp() public");
    if (!draft_is_for_suite(draft)) {
        draft_line(draft, "vm.warp(%s);", literal_number(draft, block->timestamp));
        draft_line(draft, "vm.roll(%s);", literal_number(draft, block->number));
    }
    FOR_EACH (member, &draft->members) {
        if (!member->is_variable) draft_line(draft, "vm.label(%s, \"%s\");", member->name, member->name);
        if (!draft_is_for_suite(draft) && is_actor(draft, member->address)) write_actor(draft, member);
    }
    if (deployments->length) text_printf(draft->out, "\n%s", text_string(deployments));
    FOR_EACH (member, &draft->members)
        if (draft->sandbox->subject->scope == SCOPE_SET_UP && is_actor(draft, member->address))
            write_actor(draft, member);
    draft_line(draft, "}");
}

static void write_members(TestDraft *draft) {
    draft->indent = 1;
    FOR_EACH (member, &draft->members)
        if (!member->is_variable)
            draft_line(draft, "address constant %s = %s;", member->name, abi_checksummed(member->address).text);
    FOR_EACH (member, &draft->members)
        if (member->is_variable) draft_line(draft, "address %s;", member->name);
    if (draft->finding->symptom.sign == SIGN_LUCK) draft_line(draft, "uint256 luck;");
}

typedef VECTOR(const Contract *) DeployedContracts;

// Adds the contract that the call deploys, if any. False if its creation code does not settle how it behaves.
static bool add_deployed(DeployedContracts *list, const Call *call) {
    if (!call->function || !function_is_constructor(call->function)) return true;
    const Contract *contract = call->function->contract;
    FOR_EACH (known, list)
        if (*known == contract) return true;
    vector_push(list, contract);
    return !contract->libraries.count;
}

static bool needs_chosen_values(const TestDraft *draft) {
    FOR_EACH (recorded, &draft->recording)
        FOR_EACH (reply, &recorded->call->replies)
            if (word_equal(reply->ask.callee, CHEATS_ADDRESS)) return true;
    return false;
}

// forge will hardly draw the random values that were chosen, so a pass shows nothing, whatever the code.
static void write_draws_check(TestDraft *draft) {
    text_add(draft->out, "\n");
    draft->indent = 1;
    draft_line(draft, "modifier needsRandomValues() {");
    draft_line(draft, "_;");
    draft_line(
        draft,
        "revert(\"inconclusive: forge cannot be given the random values that show the bug; use assay replay\");");
    draft_line(draft, "}");
}

// On the very code that was fuzzed, a pass can only mean that forge ran it differently. False, and nothing is written,
// where the test could not tell that code from a fix.
static bool write_code_check(TestDraft *draft) {
    const Sandbox *sandbox = draft->sandbox;
    DeployedContracts deployed = {0};
    bool can_tell = !draft->finding->chain && !sandbox->cheats.has_read_artifact;
    FOR_EACH (made, &sandbox->genesis.calls) can_tell &= add_deployed(&deployed, &made->call);
    FOR_EACH (recorded, &draft->recording) can_tell &= add_deployed(&deployed, recorded->call);
    can_tell &= deployed.count > 0;
    if (can_tell) {
        text_add(draft->out, "\n");
        draft->indent = 1;
        draft_line(draft, "modifier passesOnlyOnOtherCode() {");
        draft_line(draft, "_;");
        FOR_EACH (contract, &deployed)
            draft_line(draft, "if (keccak256(%s) != %s) return;", contracts_creation_code(draft, *contract),
                       word_hex(keccak((*contract)->creation), 2 * WORD_SIZE).text);
        draft_line(
            draft,
            "revert(\"inconclusive: the code is unchanged, but forge does not show the bug; use assay replay\");");
        draft_line(draft, "}");
    }
    vector_free(&deployed);
    return can_tell;
}

// The contract's contents, without the kit's parts.
static void write_contents(TestDraft *draft, Text *contents, const char *test_name) {
    Text deployments = {0}, test = {0}, check = {0};
    bool is_suite = draft_is_for_suite(draft);
    draft->out = &deployments;
    draft->indent = 2;
    if (is_suite)
        suite_write_set_up(draft);
    else
        steps_range(draft, 0, harms_set_up_count(draft));
    draft->out = &check;
    const char *modifier = "";
    if (needs_chosen_values(draft)) {
        write_draws_check(draft);
        modifier = " needsRandomValues";
    } else if (write_code_check(draft)) {
        modifier = " passesOnlyOnOtherCode";
    }
    draft->out = &test;
    harms_write(draft, arena_printf(&draft->arena, "%s() public%s", is_suite ? "run" : test_name, modifier));
    draft->out = &deployments;
    draft->indent = 2;
    places_locate_children(draft);
    if (is_suite) places_check_fixtures(draft);
    draft->out = contents;
    write_members(draft);
    write_set_up(draft, &deployments);
    text_printf(contents, "%s%s", text_string(&test), text_string(&check));
    text_free(&deployments);
    text_free(&test);
    text_free(&check);
}

// A suite may need the address where forge puts the test, so the steps are a contract of their own, which runs
// elsewhere.
static const char *host_of_steps(TestDraft *draft, const char *contract_name, const char *test_name) {
    return arena_printf(&draft->arena,
                        "\ncontract %s {\n"
                        "    function setUp() public {\n"
                        "        setUpSteps(address(this), type(Steps).runtimeCode);\n"
                        "    }\n\n"
                        "    function %s() public {\n"
                        "        runSteps(address(this));\n"
                        "    }\n"
                        "}\n",
                        contract_name, test_name);
}

static void print_file(TestDraft *draft, Text *file) {
    const Finding *finding = draft->finding;
    const char *kind = kind_name(finding->kind);
    bool is_suite = draft_is_for_suite(draft);
    const char *contract_name =
        draft_new_name(draft, arena_printf(&draft->arena, "%sTest", spelling_camel_case(&draft->arena, kind, true)));
    const char *test_name = arena_printf(&draft->arena, "test_%s_%s", spelling_camel_case(&draft->arena, kind, false),
                                         spelling_camel_case(&draft->arena, finding->function->abi->name, false));
    Text contents = {0}, kit[KIT_PLACE_COUNT] = {0};
    write_contents(draft, &contents, test_name);
    const char *host = is_suite ? host_of_steps(draft, contract_name, test_name) : "";
    kit_gather(kit, arena_printf(&draft->arena, "%s%s%s", text_string(&contents), text_string(&draft->builders), host));

    const Chain *chain = finding->subject->chain;
    const char *fork = chain ? arena_printf(&draft->arena, " --fork-url URL --fork-block-number %llu",
                                            (unsigned long long)chain_header(chain)->number)
                             : "";
    text_printf(file,
                "// SPDX-License-Identifier: UNLICENSED\n"
                "// A finding of assay's: %s, of %s severity. This test fails until the bug is fixed.\n"
                "// A failure that starts with \"inconclusive\" is no proof: forge did not get as far as the bug.\n"
                "// Put it in test/, and run: forge test --match-test %s -vvvv%s\n"
                "pragma solidity >=0.8.0;\n",
                kind, severity_name(finding->severity), test_name, fork);
    if (draft->imports.length) text_printf(file, "\n%s", text_string(&draft->imports));
    text_add(file, host);
    text_printf(file, "\ncontract %s {\n%s%s%s}\n%s", is_suite ? "Steps" : contract_name, text_string(&contents),
                text_string(&kit[KIT_TEST]), text_string(&draft->builders), text_string(&draft->structs));
    contracts_print_interfaces(draft, file);
    text_printf(file, "%s\ninterface Cheats {%s}\n\nCheats constant vm = Cheats(%s);\n", text_string(&kit[KIT_FILE]),
                text_string(&kit[KIT_CHEATS]), abi_checksummed(CHEATS_ADDRESS).text);
    text_free(&contents);
    for (KitPlace place = 0; place < KIT_PLACE_COUNT; place++) text_free(&kit[place]);
}

void foundry_test_print(Text *file, const Finding *finding, Sandbox *sandbox) {
    TestDraft draft = {.finding = finding, .sandbox = sandbox};
    draft.recording =
        recording_record(&draft.arena, sandbox, sequence_join(&draft.arena, finding->sequence, finding->sequel),
                         finding->kind == BUG_PROPERTY ? finding->function : NULL);
    print_file(&draft, file);
    draft_free(&draft);
}
