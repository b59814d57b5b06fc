#include "harness/write/set_up.h"

#include "abi/print.h"
#include "evm/keccak.h"
#include "harness/write/arguments.h"
#include "harness/write/sample.h"
#include "project/solidity/spelling.h"
#include "sandbox/attacker/market.h"
#include "sandbox/cheats/labels.h"
#include "sandbox/rule_check.h"
#include "sandbox/start/contracts.h"
#include "sandbox/targets.h"
#include "subject/selectors.h"

enum { GIFT_SHARE_BITS = 3 };

// A key is written only if anyone could work it out: a set-up may have read a real one from the environment.
static void write_key(Binder *binder, size_t index, Address address, const char *name) {
    Harness *harness = binder->harness;
    const char *seeds[] = {arena_printf(&harness->arena, "assay.%s", name),
                           cheats_label(binder->sandbox, address) ?: name};
    const char *spelled = NULL;
    Word key;
    if (!actors_find_key(binder->sandbox->actors, address, &key)) return;
    if (word_fits_64(key)) spelled = arena_string(&harness->arena, word_hex(key, 0).text);
    for (size_t i = 0; i < COUNT_OF(seeds); i++)
        if (word_equal(keccak(bytes_of_string(seeds[i])), key))
            spelled = arena_printf(&harness->arena, "uint256(keccak256(%s))",
                                   spelling_string(&harness->arena, bytes_of_string(seeds[i])));
    if (!spelled) return;
    harness->keys[index] = key;
    text_printf(&harness->set_up, "d.%sKey = %s;\n", name, spelled);
}

static void bind_actors(Binder *binder) {
    for (size_t i = 0; i < HARNESS_ACTORS; i++) {
        Address address = binder->sandbox->actors->all[i + 1];
        Origin origin = {address, NULL, arena_string(&binder->harness->arena, abi_checksummed(address).text), false,
                         false};
        FOR_EACH (variable, &binder->origins)
            if (word_equal(variable->value, address) && variable->expression && !origin.is_variable) origin = *variable;
        binder_bind_as(binder, origin, actor_name(i + 1));
        text_printf(&binder->harness->set_up, "vm.label(d.%s, \"%s\");\n", actor_name(i + 1), actor_name(i + 1));
        write_key(binder, i, address, actor_name(i + 1));
    }
}

void set_up_fund(Binder *binder, Address account) {
    Harness *harness = binder->harness;
    const char *name = binder_find(binder, account)->name;
    const char *deal = arena_printf(&harness->arena, "vm.deal(d.%s, 2 ** 96);\n", name);
    if (strstr(text_string(&harness->set_up), deal)) return;
    text_add(&harness->set_up, deal);
    FOR_EACH (token, &binder->sandbox->catalog.endowments) {
        const Grant *given = NULL;
        FOR_EACH (grant, &binder->sandbox->genesis.grants)
            if (!given && word_equal(grant->account, *token)) given = grant;
        if (given && binder_find(binder, *token))
            text_printf(&harness->set_up, "giveTokens(d.%s, d.%s, %s);\n", binder_find(binder, *token)->name, name,
                        spelling_number(&harness->arena, given->amount));
    }
}

static void fund_actors(Binder *binder) {
    text_add(&binder->harness->set_up, "\n");
    for (size_t i = 0; i < HARNESS_ACTORS; i++) set_up_fund(binder, binder->harness->bindings.items[i].value);
}

// The deployer shares its tokens with the actors who have none, the attacker last.
static void write_gifts(Binder *binder, Runner *runner) {
    Harness *harness = binder->harness;
    Sandbox *sandbox = runner->sandbox;
    Address deployer = sandbox->actors->deployer;
    if (!binder_find(binder, deployer)) return; // its address is a secret
    for (size_t i = 0; i < HARNESS_ACTORS; i++) {
        for (size_t j = 0; j < sandbox->catalog.tokens.count; j++) {
            const Binding *token = binder_find(binder, sandbox->catalog.tokens.items[j]),
                          *actor = &harness->bindings.items[i];
            const Target *transfer = token ? targets_find(sandbox, token->value, SELECTOR_TRANSFER) : NULL;
            if (!transfer || !token->contract || !word_is_zero(market_balance(sandbox, token->value, actor->value)))
                continue;
            Word words[] = {actor->value, word_round_down(word_shr(market_balance(sandbox, token->value, deployer),
                                                                   GIFT_SHARE_BITS))};
            Call gift = {transfer->function, token->value, deployer,
                         .data = market_encode(&harness->arena, SELECTOR_TRANSFER, words, COUNT_OF(words))};
            if (word_is_zero(words[1]) || rule_broken_by(runner, &gift) ||
                !example_works(runner, runner_sequence(runner), &gift))
                continue;
            runner_push(runner, &gift);
            harness->gifts_to_attacker += is_attacker(sandbox->actors, actor->value);
            text_printf(&harness->set_up, "vm.prank(d.%s);\n", binder_find(binder, deployer)->name);
            text_printf(&harness->set_up, "%s(payable(d.%s)).transfer(d.%s, %s);\n", token->contract->name, token->name,
                        actor->name, spelling_number(&harness->arena, words[1]));
        }
    }
}

static bool write_from_project(Binder *binder, Runner *runner, Error *error) {
    Harness *harness = binder->harness;
    const Subject *audit = harness->audit;
    if (!binder_import(binder, audit->contract))
        return FAIL(error, "the set-up %s cannot be imported", audit->contract->name);
    text_printf(&harness->set_up,
                "%sSetUp project = new %sSetUp(true);\nvm.deal(address(project), type(uint96).max);\n", harness->name,
                harness->name);
    if (abi_find_signature(audit->contract->abi.functions, "setUp()")) text_add(&harness->set_up, "project.setUp();\n");
    if (audit->rules.deployments.items->is_script) text_add(&harness->set_up, "project.run();\n");
    text_add(&harness->set_up, "HarnessDeployment memory d = project.harnessDeployment();\n");
    binder_read_variables(binder);
    bind_actors(binder);
    binder_bind(binder, start_address(binder->sandbox), false);
    binder_bind(binder, audit->rules.actors.deployer, false);
    binder_bind_contracts(binder);
    fund_actors(binder);
    write_gifts(binder, runner);
    return true;
}

static void write_block(Binder *binder, Block *written) {
    const Block *block = &binder->sandbox->vm->block;
    Text *set_up = &binder->harness->set_up;
    if (!word_equal(block->timestamp, written->timestamp))
        text_printf(set_up, "vm.warp(%s);\n", word_decimal(block->timestamp).text);
    if (!word_equal(block->number, written->number))
        text_printf(set_up, "vm.roll(%s);\n", word_decimal(block->number).text);
    *written = *block;
}

// The runner has just made it.
static bool write_deployment(Binder *binder, const Call *call, Address created, Error *error) {
    Harness *harness = binder->harness;
    Arena *arena = &harness->arena;
    const Contract *contract = call->function->contract;
    Sample sample = {0};
    bool decodes = sample_open(&sample, arena, (Example){.call = *call});
    vector_free(&sample.leaves);
    SpelledCall spelled;
    CallBounds bounds = {.arguments = bound_of_value(arena, &sample.arguments),
                         .paid = bound_of_value(arena, &sample.paid)};
    const char *objection = !decodes || !binder_import(binder, contract)
                                ? "it cannot be imported beside the others"
                                : arguments_spell(&spelled, binder, &bounds, true);
    if (objection) return FAIL(error, "the deployment of %s cannot be written: %s", contract->name, objection);
    // Each call's own variables end with it.
    if (*spelled.statements) text_printf(&harness->set_up, "{\n%s", spelled.statements);
    if (function_is_constructor(call->function))
        binder_bind_as(binder,
                       (Origin){created, NULL, arena_printf(arena, "address(new %s%s)", contract->name, spelled.ending),
                                false, false},
                       binder_new_name(binder, spelling_camel_case(arena, contract->name, false)));
    else
        text_printf(&harness->set_up, "%s(payable(d.%s)).%s%s;\n", contract->name,
                    binder_find(binder, call->target)->name, call->function->abi->name, spelled.ending);
    if (*spelled.statements) text_add(&harness->set_up, "}\n");
    return true;
}

static bool write_deployments(Binder *binder, Runner *runner, Sequence deployments, Error *error) {
    Harness *harness = binder->harness;
    Sandbox *sandbox = runner->sandbox;
    Address deployer = sandbox->actors->deployer;
    text_add(&harness->set_up, "HarnessDeployment memory d;\n");
    bind_actors(binder);
    binder_bind_as(
        binder, (Origin){deployer, NULL, arena_string(&harness->arena, abi_checksummed(deployer).text), false, false},
        "deployer");
    fund_actors(binder);
    set_up_fund(binder, deployer);
    text_printf(&harness->set_up,
                "\n// assay chose these deployments. Put your own in their "
                "place.\nvm.chainId(%llu);\nvm.startPrank(d.deployer, d.deployer);\n",
                (unsigned long long)sandbox->vm->block.chain_id);
    Block written = {0};
    FOR_EACH (call, &deployments) {
        for (size_t i = 0; i < COUNT_OF(STAND_INS); i++)
            if (holds_address(call->data, STAND_INS[i]) && !binder_find(binder, STAND_INS[i]))
                binder_bind_as(binder, (Origin){STAND_INS[i], NULL, "address(new StandInToken(d))", false, false},
                               binder_new_name(binder, "standIn"));
        if (runner_push(runner, call).status != STATUS_SUCCESS) {
            vector_push(&harness->omissions,
                        (Omission){call->function->contract->name, "it could not be deployed or initialised", false});
            continue;
        }
        write_block(binder, &written);
        size_t known = binder->origins.count;
        if (!write_deployment(binder, call, sandbox->vm->record.calls.items->recipient->address, error)) return false;
        binder->origins.count = known;
        binder_bind_contracts(binder);
        // A later call may change what the views say.
        if (call != vector_last(&deployments)) binder->origins.count = known;
    }
    text_add(&harness->set_up, "vm.stopPrank();\n");
    write_gifts(binder, runner);
    return true;
}

bool set_up_write(Binder *binder, Runner *runner, Sequence deployments, Error *error) {
    Harness *harness = binder->harness;
    bool is_written = harness->audit->scope == SCOPE_SET_UP
                          ? write_from_project(binder, runner, error)
                          : write_deployments(binder, runner, sequence_copy(&harness->arena, deployments), error);
    harness->opening = sequence_join(&harness->arena, runner_sequence(runner), (Sequence){0});
    return is_written;
}
