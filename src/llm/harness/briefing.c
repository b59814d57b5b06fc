#include "llm/harness/briefing.h"

#include "analysis/source/bodies.h"
#include "harness/print.h"
#include "llm/prompt.h"

PROMPT(harness_briefing);

enum { SET_UP_LIMIT = 8000 };

// Each setUp() of the project's own test, its bases' first.
static void add_set_ups(Text *text, Arena *arena, const Contract *contract, Map *seen) {
    if (!contract->source || contract->source->is_dependency) return;
    FOR_EACH (parent, &contract->parents) add_set_ups(text, arena, *parent, seen);
    Bodies bodies = map_add(seen, (uintptr_t)contract->source) ? bodies_read(arena, contract->source) : (Bodies){0};
    FOR_EACH (body, &bodies) {
        const Token *first = body->tokens, *last = &body->tokens[body->count - 1];
        Bytes code = {(const uint8_t *)first->start, (size_t)(last->start + last->length - first->start)};
        if (token_is_among(body->name, " setUp run ") && text->length + code.size < SET_UP_LIMIT)
            text_printf(text, "%s\n", prompt_squeeze(arena, code));
    }
}

static const char *describe_set_up(Arena *arena, const Harness *harness) {
    const char *deployments = strstr(text_string(&harness->set_up), "vm.startPrank(");
    if (harness->audit->scope != SCOPE_SET_UP) return arena_substring(arena, deployments, strlen(deployments) - 1);
    Text text = {0};
    Map seen = {0};
    add_set_ups(&text, arena, harness->audit->contract, &seen);
    map_free(&seen);
    return text_finish(&text, arena);
}

static const char *list_bindings(Arena *arena, const Harness *harness) {
    Text text = {0};
    for (size_t i = HARNESS_ACTORS; i < harness->bindings.count; i++)
        text_printf(&text, "%s; ", harness_declare(arena, &harness->bindings.items[i]));
    text_add(&text, text_string(&harness->helpers));
    return text_finish(&text, arena);
}

static bool is_about(const Harness *harness, const Reading *reading, const HarnessPart *part) {
    FOR_EACH (contract, &reading->contracts)
        if (*contract == part->contract) return true;
    return !part->contract || subject_takes_for_mock(harness->audit, part->contract);
}

// Of the handlers for other contracts, only the names. The standards' properties need no attention.
static const char *list_parts(Arena *arena, const Harness *harness, const Reading *reading, HarnessPartKind kind) {
    Text text = {0}, others = {0};
    FOR_EACH (part, &harness->parts) {
        if (part->kind != kind || (kind == PART_PROPERTY && !part->is_models)) continue;
        const char *code = prompt_squeeze(arena, bytes_of_string(part->code));
        if (!is_about(harness, reading, part))
            text_printf(&others, "%s%s", others.length ? ", " : "// For other contracts: ", part->name);
        else if (kind == PART_PROPERTY)
            text_printf(&text, "// %s\nproperty %s {\n%s\n}\n",
                        prompt_squeeze(arena, bytes_of_string(strstr(part->claim, ": ") + 2)), part->name, code);
        else
            text_printf(&text, "%s\n", code);
    }
    text_add(&text, text_finish(&others, arena));
    return text_finish(&text, arena);
}

const char *briefing_text(Arena *arena, const Harness *harness, const Reading *reading) {
    const char *own = arena_printf(arena, "%s\n%s\n%s", list_bindings(arena, harness),
                                   list_parts(arena, harness, reading, PART_MEMBER),
                                   list_parts(arena, harness, reading, PART_PROPERTY));
    const char *privileged = list_parts(arena, harness, reading, PART_PRIVILEGED);
    Text keyless = {0};
    for (size_t i = 0; i < HARNESS_ACTORS; i++)
        if (word_is_zero(harness->keys[i])) text_printf(&keyless, " %s cannot sign.", harness->bindings.items[i].name);
    return prompt_fill(arena, embedded_harness_briefing_txt,
                       FIELDS({"compiler", harness->audit->contract->compiler_version},
                              {"files", reading_text(arena, reading)},
                              {"set_up", prompt_fence(arena, describe_set_up(arena, harness))},
                              {"harness", prompt_fence(arena, prompt_squeeze(arena, bytes_of_string(own)))},
                              {"privileged", *privileged ? prompt_fence(arena, privileged) : "none"},
                              {"keyless", text_finish(&keyless, arena)}));
}
