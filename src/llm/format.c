#include "llm/format.h"

#include "llm/deployments.h"
#include "llm/prompt.h"
#include "llm/window.h"

PROMPT(calls);
PROMPT(values);
PROMPT(values_calldata);
PROMPT(values_signature);

static bool has_kind(const AbiType *type, AbiKind kind) {
    for (size_t i = 0; i < (type->kind == ABI_TUPLE ? type->count : type->items != NULL); i++)
        if (has_kind(&type->items[i], kind)) return true;
    return type->kind == kind;
}

static bool some_function_takes(const Menu *menu, AbiKind kind) {
    FOR_EACH (choice, &menu->functions)
        if (has_kind(choice->target.function->abi->inputs, kind)) return true;
    return false;
}

// Each contract's name comes once.
static const char *list_views(Arena *arena, Model *model, const Menu *menu) {
    if (!menu->views.count) return "";
    const char **names = ARENA_ARRAY(arena, const char *, menu->views.count);
    for (size_t i = 0; i < menu->views.count; i++) {
        const Choice *view = &menu->views.items[i];
        const char *signature = view->target.function->abi->signature;
        bool is_first = !i || !string_equal(view->owner, view[-1].owner);
        names[i] = is_first ? arena_printf(arena, "of %s: %s", view->owner, signature) : signature;
    }
    return arena_printf(arena, " The views %s.",
                        window_list(model, arena, (Strings){names, menu->views.count}, 2 * window_phrase(model)));
}

static const char *sentence_if(Arena *arena, bool is_wanted, const char *prompt) {
    return is_wanted ? prompt_fill(arena, prompt, FIELDS({0})) : "";
}

const char *format_of_values(Arena *arena, Model *model, const Menu *menu) {
    bool takes_bytes = some_function_takes(menu, ABI_BYTES);
    bool may_sign =
        menu->sandbox->subject->rules.has_attacker && (takes_bytes || some_function_takes(menu, ABI_FIXED_BYTES));
    return prompt_fill(arena, embedded_values_txt,
                       FIELDS({"calldata", sentence_if(arena, takes_bytes, embedded_values_calldata_txt)},
                              {"signature", sentence_if(arena, may_sign, embedded_values_signature_txt)},
                              {"views", list_views(arena, model, menu)}));
}

const char *format_of_calls(Arena *arena, Model *model, const Menu *menu, size_t most) {
    const Subject *subject = menu->sandbox->subject;
    return prompt_fill(arena, embedded_calls_txt,
                       FIELDS({"sender", menu->senders.items->name},
                              {"wait", arena_printf(arena, "%u", subject->rules.max_time_delay)},
                              {"calls", arena_printf(arena, "%zu", most)},
                              {"values", format_of_values(arena, model, menu)},
                              {"deployments", deployments_format(arena, subject)}));
}
