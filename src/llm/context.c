#include "llm/context.h"

#include "llm/prompt.h"
#include "sandbox/print/names.h"

PROMPT(context);
PROMPT(actors);
PROMPT(suite_actors);

enum { LISTED_VARIABLES = 6, STEP_LIMIT = 240, LISTED_CONTRACTS = 16 };

static void add_variables(Text *text, Arena *arena, const char *verb, Strings names) {
    names.count = MIN(names.count, LISTED_VARIABLES);
    if (names.count) text_printf(text, "; %s %s", verb, prompt_list(arena, names));
}

// "withdraw(uint256 amount); complexity 3; reads balances; writes balances; has payment"
static const char *describe(Arena *arena, const Choice *choice) {
    const AbiFunction *abi = choice->target.function->abi;
    const FunctionFacts *facts = choice->profile->facts;
    Text text = {0};
    text_printf(&text, "%s%s(", choice->name, strchr(choice->name, '(') ? ", which takes " : "");
    for (size_t i = 0; i < abi->inputs->count; i++) {
        const AbiType *type = &abi->inputs->items[i];
        text_printf(&text, "%s%s%s", i ? ", " : "", type->canonical, *type->name ? " " : "");
        text_add_printable(&text, type->name);
    }
    text_add(&text, abi->mutability == ABI_PAYABLE ? ") payable" : ")");
    if (facts) {
        text_printf(&text, "; complexity %u", choice->profile->complexity);
        add_variables(&text, arena, "reads", facts->reads);
        add_variables(&text, arena, "writes", facts->writes);
    }
    const char *dangers[DANGER_KIND_COUNT];
    size_t count = 0;
    for (DangerKind kind = 0; kind < DANGER_KIND_COUNT; kind++)
        if (choice->profile->dangers[kind]) dangers[count++] = danger_name(kind);
    add_variables(&text, arena, "has", (Strings){dangers, count});
    return text_finish(&text, arena);
}

// 2 for one of the focus, 1 for one that writes what the focus reads, else 0.
static int relevance_of(const Choice *choice, Choices focus) {
    int relevance = 0;
    FOR_EACH (other, &focus) {
        if (other->name == choice->name) return 2;
        relevance |= footprints_meet(&choice->profile->writes, &other->profile->reads);
    }
    return relevance;
}

// The most relevant that fit, in the menu's order.
static const char *list_functions(Arena *arena, const Menu *menu, Choices focus, size_t room) {
    const char **lines = ARENA_ARRAY(arena, const char *, menu->functions.count);
    for (int relevance = 2; relevance >= 0; relevance--)
        for (size_t i = 0; i < menu->functions.count; i++) {
            if (relevance_of(&menu->functions.items[i], focus) != relevance) continue;
            const char *line = describe(arena, &menu->functions.items[i]);
            if (strlen(line) >= room && relevance < 2) continue;
            lines[i] = line;
            room -= MIN(strlen(line) + 1, room);
        }
    Text text = {0};
    for (size_t i = 0; i < menu->functions.count; i++)
        if (lines[i]) text_printf(&text, "%s%s", text.length ? "\n" : "", lines[i]);
    return text_finish(&text, arena);
}

static const char *describe_actors(Arena *arena, const Menu *menu, Sequence deployments) {
    const Sandbox *sandbox = menu->sandbox;
    const char *contracts[LISTED_CONTRACTS], *senders[LISTED_CONTRACTS];
    size_t contract_count = 0, sender_count = MIN(menu->senders.count, LISTED_CONTRACTS);
    FOR_EACH (instance, &sandbox->catalog.instances)
        if (contract_count < LISTED_CONTRACTS && instance->contract) contracts[contract_count++] = instance->name;
    for (size_t i = 0; i < sender_count; i++) senders[i] = menu->senders.items[i].name;
    Text steps = {0};
    Strings lines = names_of_steps(arena, sandbox, deployments);
    FOR_EACH (line, &lines)
        text_printf(&steps, "%s%s", steps.length ? "\n" : "", string_clip(arena, *line, STEP_LIMIT));
    Choices properties = {menu->properties.items, MIN(menu->properties.count, LISTED_CONTRACTS)};
    return prompt_fill(
        arena, sandbox->subject->rules.has_attacker ? embedded_actors_txt : embedded_suite_actors_txt,
        FIELDS({"senders", prompt_list(arena, (Strings){senders, sender_count})},
               {"contracts", prompt_list(arena, (Strings){contracts, contract_count})},
               {"properties", properties.count ? prompt_list(arena, choices_names(arena, properties)) : "none"},
               {"deployments", prompt_fence(arena, text_finish(&steps, arena))}));
}

const char *context_of(Arena *arena, const Archive *archive, Sequence deployments, Choices focus, size_t room) {
    const char *actors = describe_actors(arena, archive->menu, deployments);
    room -= MIN(room, strlen(actors) + strlen(embedded_context_txt));
    const char *version = archive->menu->sandbox->subject->contract->compiler_version;
    bool has_source = archive->menu->sandbox->subject->contract->source;
    const char *functions = list_functions(arena, archive->menu, focus, has_source ? room / 3 : room);
    const char *code = excerpt_of(arena, archive, focus, room - MIN(room, strlen(functions)));
    return prompt_fill(arena, embedded_context_txt,
                       FIELDS({"compiler", *version ? arena_printf(arena, ", for Solidity %s", version) : ""},
                              {"code", *code ? prompt_fence(arena, code) : "The source is not available."},
                              {"functions", prompt_fence(arena, functions)}, {"actors", actors}));
}
