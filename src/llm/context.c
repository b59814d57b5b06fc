#include "llm/context.h"

#include "llm/prompt.h"
#include "llm/window.h"
#include "llm/written.h"
#include "sandbox/print/names.h"

PROMPT(context);
PROMPT(actors);
PROMPT(suite_actors);

typedef struct ContextWriter {
    Arena *arena;
    Model *model;
    const Menu *menu;
} ContextWriter;

static void add_variables(const ContextWriter *w, Text *text, const char *verb, Strings names) {
    if (names.count)
        text_printf(text, "; %s %s", verb, window_list(w->model, w->arena, names, window_phrase(w->model) / 2));
}

// "withdraw(uint256 amount); 0x2e1a7d4d; complexity 3; reads balances; writes balances; has payment"
static const char *describe(const ContextWriter *w, const Choice *choice) {
    const AbiFunction *abi = choice->target.function->abi;
    const FunctionFacts *facts = choice->profile->facts;
    Text text = {0};
    text_printf(&text, "%s%s%s", choice->name, strchr(choice->name, '(') ? ", which takes " : "",
                written_parameters(w->arena, abi));
    if (abi->role == ABI_FUNCTION) text_printf(&text, "; 0x%08x", abi->selector);
    if (facts) {
        text_printf(&text, "; complexity %u", choice->profile->complexity);
        add_variables(w, &text, "reads", facts->reads);
        add_variables(w, &text, "writes", facts->writes);
    }
    const char *dangers[DANGER_KIND_COUNT];
    size_t count = 0;
    for (DangerKind kind = 0; kind < DANGER_KIND_COUNT; kind++)
        if (choice->profile->dangers[kind]) dangers[count++] = danger_name(kind);
    add_variables(w, &text, "has", (Strings){dangers, count});
    return text_finish(&text, w->arena);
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
static const char *list_functions(const ContextWriter *w, Choices focus, size_t room) {
    const Menu *menu = w->menu;
    const char **lines = ARENA_ARRAY(w->arena, const char *, menu->functions.count);
    size_t left_out = menu->functions.count;
    for (int relevance = 2; relevance >= 0; relevance--)
        for (size_t i = 0; i < menu->functions.count; i++) {
            if (relevance_of(&menu->functions.items[i], focus) != relevance) continue;
            const char *line = describe(w, &menu->functions.items[i]);
            if (strlen(line) >= room && relevance < 2) continue;
            lines[i] = line;
            left_out--;
            room -= MIN(strlen(line) + 1, room);
        }
    Text text = {0};
    for (size_t i = 0; i < menu->functions.count; i++)
        if (lines[i]) text_printf(&text, "%s%s", text.length ? "\n" : "", lines[i]);
    if (left_out) {
        text_printf(&text, "\n(%zu more are left out)", left_out);
        window_note_cut(w->model, "some functions");
    }
    return text_finish(&text, w->arena);
}

// A sender without a name goes by its address.
static const char *with_address(Arena *arena, const char *name, Address address) {
    WordText digits = abi_checksummed(address);
    return string_equal(name, digits.text) ? name : arena_printf(arena, "%s %s", name, digits.text);
}

static const char *describe_actors(const ContextWriter *w, Sequence deployments) {
    Arena *arena = w->arena;
    const Menu *menu = w->menu;
    const Sandbox *sandbox = menu->sandbox;
    const char **contracts = ARENA_ARRAY(arena, const char *, menu->contracts.count),
               **senders = ARENA_ARRAY(arena, const char *, menu->senders.count);
    for (size_t i = 0; i < menu->contracts.count; i++)
        contracts[i] = with_address(arena, menu->contracts.items[i].name, menu->contracts.items[i].address);
    for (size_t i = 0; i < menu->senders.count; i++)
        senders[i] = with_address(arena, menu->senders.items[i].name, menu->senders.items[i].address);
    Text steps = {0};
    Strings lines = names_of_steps(arena, sandbox, deployments);
    FOR_EACH (line, &lines) text_printf(&steps, "%s%s", steps.length ? "\n" : "", window_clip(w->model, arena, *line));
    Strings properties = choices_names(arena, (Choices){menu->properties.items, menu->properties.count});
    size_t room = 3 * window_phrase(w->model);
    return prompt_fill(
        arena, sandbox->subject->rules.has_attacker ? embedded_actors_txt : embedded_suite_actors_txt,
        FIELDS({"senders", window_list(w->model, arena, (Strings){senders, menu->senders.count}, room)},
               {"contracts", window_list(w->model, arena, (Strings){contracts, menu->contracts.count}, room)},
               {"properties", properties.count ? window_list(w->model, arena, properties, room) : "none"},
               {"deployments", prompt_fence(arena, text_finish(&steps, arena))}));
}

const char *context_of(Arena *arena, Model *model, const Archive *archive, Sequence deployments, Choices focus,
                       size_t room) {
    ContextWriter writer = {arena, model, archive->menu};
    const Contract *contract = archive->menu->sandbox->subject->contract;
    const char *actors = describe_actors(&writer, deployments), *version = contract->compiler_version;
    room -= MIN(room, strlen(actors) + strlen(embedded_context_txt));
    const char *functions = list_functions(&writer, focus, contract->source ? room / 3 : room);
    Excerpt code = excerpt_of(arena, archive, focus, room - MIN(room, strlen(functions)));
    if (code.is_cut) window_note_cut(model, "some code");
    const char *absence = code.is_cut ? "" : "The source is not available.";
    return prompt_fill(arena, embedded_context_txt,
                       FIELDS({"compiler", *version ? arena_printf(arena, ", for Solidity %s", version) : ""},
                              {"code", *code.text ? prompt_fence(arena, code.text) : absence},
                              {"rest", code.is_cut ? "\nSome code is left out, for lack of room." : ""},
                              {"functions", prompt_fence(arena, functions)}, {"actors", actors}));
}
