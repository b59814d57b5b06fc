#include "sandbox/print/names.h"

#include <strings.h>

#include "analysis/source/ast.h"
#include "sandbox/cheats/cheats.h"
#include "sandbox/cheats/labels.h"
#include "subject/arguments.h"

static const char *name_of(const void *context, Address address) {
    const Sandbox *sandbox = context;
    const char *label = cheats_label(sandbox, address);
    if (label) return label;
    // A harness may be at its deployer's own address.
    FOR_EACH (instance, &sandbox->catalog.instances)
        if (word_equal(instance->address, address)) return instance->name;
    for (size_t i = 0; i < ACTOR_COUNT; i++)
        if (word_equal(sandbox->actors->all[i], address)) return actor_name(i);
    const struct {
        Address address;
        const char *name;
    } cast[] = {
        {ATTACKER_CONTRACT, "attackerContract"},
        {STAND_INS[0], "standIn"},
        {STAND_INS[1], "standIn2"},
        {word_of(0), "address(0)"},
        {CHEATS_ADDRESS, "vm"},
        {CONSOLE_ADDRESS, "console"},
    };
    for (size_t i = 0; i < COUNT_OF(cast); i++)
        if (word_equal(cast[i].address, address)) return cast[i].name;
    return NULL;
}

// Looks in a file or a contract. False if two enums have this name and disagree about the member.
static bool find_member(const json_t *scope, Bytes enum_name, size_t index, const char **member) {
    const json_t *nodes = json_object_get(scope, "nodes");
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        const json_t *node = json_array_get(nodes, i);
        if (!find_member(node, enum_name, index, member)) return false;
        if (!ast_is(node, "EnumDefinition") ||
            !bytes_equal(bytes_of_string(ast_text(node, "canonicalName")), enum_name))
            continue;
        const char *name = ast_text(json_array_get(json_at(node, "members"), index), "name");
        if (*member && !string_equal(*member, name)) return false;
        *member = name;
    }
    return true;
}

static const char *member_of(const void *context, const AbiType *type, Word value) {
    const Sandbox *sandbox = context;
    const char *name = type->internal_type + strlen("enum "), *member = NULL;
    FOR_EACH (source, &sandbox->subject->project->sources)
        if (!find_member(source_ast(*source), (Bytes){(const uint8_t *)name, strcspn(name, "[")}, word_clamp(value),
                         &member))
            return NULL;
    return member && *member ? member : NULL;
}

bool names_find(const Sandbox *sandbox, const char *name, Address *address) {
    const Address cast[] = {ATTACKER_CONTRACT, STAND_INS[0], STAND_INS[1]};
    VECTOR(Address) known = {0};
    for (size_t i = 0; i < ACTOR_COUNT; i++) vector_push(&known, sandbox->actors->all[i]);
    for (size_t i = 0; i < COUNT_OF(cast); i++) vector_push(&known, cast[i]);
    FOR_EACH (instance, &sandbox->catalog.instances) vector_push(&known, instance->address);
    bool is_found = cheats_find_label(sandbox, name, address);
    // Only a name that fits none exactly may differ in case, or be the one that a label has replaced.
    for (int is_exact = 1; is_exact >= 0; is_exact--)
        FOR_EACH (candidate, &known) {
            if (is_found || (is_exact ? strcmp : strcasecmp)(name_of(sandbox, *candidate) ?: "", name) != 0) continue;
            *address = *candidate;
            is_found = true;
        }
    FOR_EACH (instance, &sandbox->catalog.instances) {
        if (is_found || strcasecmp(instance->name, name) != 0) continue;
        *address = instance->address;
        is_found = true;
    }
    vector_free(&known);
    return is_found;
}

AbiNames names_of(const Sandbox *sandbox) {
    return (AbiNames){.name = name_of, .context = sandbox, .member = member_of};
}

bool names_print_inner_call(Text *text, const Subject *subject, Bytes data, AbiNames names) {
    Arena arena = {0};
    const Function *function = arguments_decode_inner(&arena, &(AbiValue){0}, subject, data);
    arena_free(&arena);
    if (++names.depth == INNER_LIMIT) names.print_bytes = NULL;
    if (function) abi_print_call(text, function->abi, data, names);
    return function;
}

static bool print_inner_call(Text *text, Bytes data, const AbiNames *names) {
    return names_print_inner_call(text, ((const Sandbox *)names->context)->subject, data, *names);
}

static void print_options(Text *text, const Call *call) {
    if (word_is_zero(call->value) && !call->gas) return;
    text_add(text, "{");
    if (!word_is_zero(call->value)) {
        text_add(text, "value: ");
        abi_print_ether(text, call->value);
    }
    if (call->gas) text_printf(text, "%sgas: %u", word_is_zero(call->value) ? "" : ", ", call->gas);
    text_add(text, "}");
}

static void print_call(Text *text, const Sandbox *sandbox, const Call *call) {
    AbiNames names = names_of(sandbox);
    names.print_bytes = print_inner_call;
    const AbiFunction *abi = call->function->abi;
    if (call->relayed && !is_attacker(sandbox->actors, call->sender)) {
        abi_print_address(text, call->sender, names);
        text_add(text, " through ");
    }
    abi_print_address(text, call_caller(call), names);
    text_add(text, ": ");
    if (function_is_constructor(call->function)) {
        text_printf(text, "new %s", call->function->contract->name);
    } else {
        abi_print_address(text, call->target, names);
        text_printf(text, ".%s", abi->name);
    }
    print_options(text, call);
    Text rest = {0};
    abi_print_call(&rest, abi, call->data, names);
    text_add(text, strchr(text_string(&rest), '('));
    text_free(&rest);
}

static void print_duration(Text *text, uint32_t seconds) {
    static const struct {
        uint32_t seconds;
        const char *name;
    } units[] = {{86400, "day"}, {3600, "hour"}, {60, "minute"}, {1, "second"}};
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        uint32_t count = seconds / units[i].seconds;
        seconds %= units[i].seconds;
        if (count) text_printf(text, "%u %s%s%s", count, units[i].name, plural(count), seconds ? " " : "");
    }
}

static void print_surroundings(Text *text, const Sandbox *sandbox, const Call *call) {
    if (call->start_time) text_printf(text, "(at timestamp %u)\n", call->start_time);
    if (call->start_block) text_printf(text, "(in block %u)\n", call->start_block);
    if (call->time_delay || call->block_delay) {
        text_add(text, "(after ");
        print_duration(text, call->time_delay);
        if (call->block_delay)
            text_printf(text, "%s%u block%s", call->time_delay ? " and " : "", call->block_delay,
                        plural(call->block_delay));
        text_add(text, ")\n");
    }
    if (call->randomness) text_printf(text, "(in a block whose randomness suits it: %u)\n", call->randomness);
    if (call->no_stand_ins) text_add(text, NO_STAND_INS_NOTE "\n");
    if (call->loan) {
        text_add(text, "(after the attacker borrows ");
        abi_print_number(text, call->loan->amount);
        text_add(text, " units of ");
        abi_print_address(text, call->loan->token, names_of(sandbox));
        text_add(text, ")\n");
    }
    if (word_is_zero(call->forced_ether)) return;
    text_add(text, "(after ");
    abi_print_ether(text, call->forced_ether);
    text_add(text, " is forced into ");
    abi_print_address(text, call->target, names_of(sandbox));
    text_add(text, ")\n");
}

static void print_turn(Text *text, Ask ask) {
    if (ask.turn) text_printf(text, " (call %u)", ask.turn + 1);
}

static void print_ask(Text *text, const Sandbox *sandbox, Ask ask) {
    const Function *function = subject_find_selector(sandbox->subject, ask.selector);
    text_add(text, "when ");
    abi_print_address(text, ask.callee, names_of(sandbox));
    if (function)
        text_printf(text, ".%s is called", function->abi->name);
    else
        text_printf(text, ask.selector ? " is called with 0x%08x" : " is paid", ask.selector);
    print_turn(text, ask);
}

static void print_result(Text *text, const Reply *reply) {
    if (reply->result == REPLY_REVERT) {
        text_add(text, "reverts");
    } else if (!reply->size) {
        text_add(text, "returns nothing");
    } else {
        text_add(text, "returns ");
        Text number = {0};
        abi_print_number(&number, reply->word);
        // One that has no short form is most likely a hash or a selector.
        text_add(text, number.length > (size_t)2 * WORD_SIZE ? word_hex(reply->word, 2 * WORD_SIZE).text
                                                             : text_string(&number));
        text_free(&number);
        if (reply->size != WORD_SIZE) text_printf(text, ", repeated to fill %u bytes", reply->size);
    }
}

static void print_tree(Text *text, const Sandbox *sandbox, const Call *call, int indent) {
    print_call(text, sandbox, call);
    FOR_EACH (recipe, &call->recipes) {
        if (!recipe_signs(recipe)) continue;
        text_printf(text, "\n%*s  with a signature by ", indent, "");
        abi_print_address(text, call_actor(call, sandbox->actors), names_of(sandbox));
    }
    FOR_EACH (reply, &call->replies) {
        if (!reply->calls.count && reply->result == REPLY_USUAL) continue;
        text_printf(text, "\n%*s  ", indent, "");
        if (word_equal(reply->ask.callee, CHEATS_ADDRESS)) {
            const AbiFunction *cheatcode = cheats_function((Sandbox *)sandbox, reply->ask.selector);
            text_printf(text, "with vm.%s drawing ", cheatcode ? cheatcode->signature : "random");
            abi_print_number(text, reply->word);
            print_turn(text, reply->ask);
            continue;
        }
        print_ask(text, sandbox, reply->ask);
        text_add(text, reply->calls.count ? ", it calls" : ", it ");
        FOR_EACH (inner, &reply->calls) {
            text_printf(text, "\n%*s", indent + 4, "");
            Call shown = *inner;
            shown.relayed &= !sandbox->subject->rules.overrides_calls;
            if (!shown.relayed) shown.sender = reply->ask.callee;
            print_tree(text, sandbox, &shown, indent + 4);
        }
        if (reply->result == REPLY_USUAL) continue;
        if (reply->calls.count) text_printf(text, "\n%*s  and then ", indent, "");
        print_result(text, reply);
    }
}

void names_print_step(Text *text, const Sandbox *sandbox, const Call *call) {
    size_t start = text->length;
    print_surroundings(text, sandbox, call);
    print_tree(text, sandbox, call, 0);
    secrets_mask(sandbox->subject->project->secrets, text, start);
}

const Abi *names_error_declarer(const Project *project, const Contract *likeliest, Bytes output) {
    uint32_t selector = abi_selector_of(output);
    if (likeliest && abi_find_selector(likeliest->abi.errors, selector)) return &likeliest->abi;
    FOR_EACH (contract, &project->contracts)
        if (abi_find_selector((*contract)->abi.errors, selector)) return &(*contract)->abi;
    return NULL;
}

Strings names_of_steps(Arena *arena, const Sandbox *sandbox, Sequence sequence) {
    const char **steps = ARENA_ARRAY(arena, const char *, sequence.count);
    for (size_t i = 0; i < sequence.count; i++) {
        Text text = {0};
        names_print_step(&text, sandbox, &sequence.items[i]);
        steps[i] = text_finish(&text, arena);
    }
    return (Strings){steps, sequence.count};
}

void names_print_failure(Text *text, const Sandbox *sandbox, Status status, Bytes output) {
    if (status != STATUS_REVERT) {
        const char *fault = status == STATUS_NO_STATE ? chains_fault(sandbox->subject->project->chains) : NULL;
        text_printf(text, "%s%s%s", status_text(status), fault ? ", since " : "", fault ? fault : "");
        return;
    }
    if (bytes_equal(output, bytes_of_string(CHEAT_DISCARD))) {
        text_add(text, "discarded by vm.assume");
        return;
    }
    Bytes skip = bytes_of_string(CHEAT_SKIP);
    if (bytes_equal((Bytes){output.data, MIN(output.size, skip.size)}, skip)) {
        text_add(text, "skipped by vm.skip");
        return;
    }
    enum { SHOWN_LIMIT = 1 << 14 };
    if (output.size > SHOWN_LIMIT) {
        text_printf(text, "reverted with %zu bytes", output.size);
        return;
    }
    const Abi *declarer = names_error_declarer(sandbox->subject->project, NULL, output);
    size_t start = text->length;
    abi_print_revert(text, output, declarer, names_of(sandbox));
    secrets_mask(sandbox->subject->project->secrets, text, start);
}
