#include "llm/window.h"

#include "llm/prompt.h"

enum {
    TOKENS_PER_CALL = 64,
    LONGEST_ANSWER = 8192, // tokens; it takes most models minutes to write, and holds over a hundred calls
    SHORT_ANSWER = 1024,
    ANSWERS_PER_BUDGET = 8,
    LEAST_PHRASE = 160,
};

// A request is sent only if --llm-tokens has room for its longest answer, which so must not be most of that.
size_t window_answer_tokens(const Model *model) {
    uint64_t budget = model->options.token_limit ?: UINT64_MAX;
    size_t most = MIN(model->chat.quirks.output_limit ?: LONGEST_ANSWER, LONGEST_ANSWER);
    return MIN(MIN(model->window / 3, most), MAX(budget / ANSWERS_PER_BUDGET, SHORT_ANSWER));
}

// What surrounds a sequence takes as much as a call.
size_t window_calls(const Model *model, const Rules *rules, size_t sequences) {
    return MIN(MAX(window_answer_tokens(model) / sequences / TOKENS_PER_CALL, 2) - 1, rules->depth);
}

// It leaves the same space to every task that is not too long, so that their prompts start alike.
size_t window_context(const Model *model) {
    return model->window * BYTES_PER_TOKEN * 3 / 5;
}

size_t window_phrase(const Model *model) {
    return MAX(model->window / 32, LEAST_PHRASE);
}

void window_note_cut(Model *model, const char *what) {
    Arena arena = {0};
    model_note_slip(model, SLIP_CUT, arena_printf(&arena, "%s, to fit the model's window (--llm-window)", what));
    arena_free(&arena);
}

const char *window_clip(Model *model, Arena *arena, const char *text) {
    if (strlen(text) <= window_phrase(model)) return text;
    const char *start = string_clip(arena, text, window_phrase(model));
    window_note_cut(model, "the end of a long value or line");
    return arena_printf(arena, "%s... (%zu more characters are left out)", start, strlen(text) - strlen(start));
}

const char *window_list(Model *model, Arena *arena, Strings items, size_t room) {
    size_t count = 0;
    for (size_t size = 0; count < items.count && size < room; count++) size += strlen(items.items[count]) + 2;
    const char *list = prompt_list(arena, (Strings){items.items, count});
    if (count == items.count) return list;
    window_note_cut(model, "the end of a list of names");
    return arena_printf(arena, "%s and %zu more", list, items.count - count);
}
