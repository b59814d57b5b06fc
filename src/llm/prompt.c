#include "llm/prompt.h"

#include <ctype.h>

static const char *text_of(const Field *fields, Bytes name) {
    for (; fields->name; fields++)
        if (bytes_equal(name, bytes_of_string(fields->name))) return fields->text;
    assert(!"a prompt has a field that its user does not fill");
    return "";
}

const char *prompt_fill(Arena *arena, const char *prompt, const Field *fields) {
    Text text = {0};
    for (const char *open, *close; (open = strstr(prompt, "{{")) && (close = strstr(open, "}}")); prompt = close + 2) {
        text_append(&text, prompt, (size_t)(open - prompt));
        text_add(&text, text_of(fields, (Bytes){(const uint8_t *)open + 2, (size_t)(close - open) - 2}));
    }
    text_add(&text, prompt);
    while (text.length && text.data[text.length - 1] == '\n') text.data[--text.length] = '\0';
    return text_finish(&text, arena);
}

const char *prompt_fence(Arena *arena, const char *text) {
    size_t length = 3;
    for (const char *run = text; (run = strchr(run, '`')); run += strspn(run, "`"))
        length = MAX(length, strspn(run, "`") + 1);
    const char *fence = memset(arena_alloc(arena, length + 1), '`', length);
    return arena_printf(arena, "%s\n%s\n%s", fence, text, fence);
}

const char *prompt_squeeze(Arena *arena, Bytes source) {
    Text text = {0};
    while (source.size) {
        const uint8_t *end = memchr(source.data, '\n', source.size);
        Bytes line = {source.data, end ? (size_t)(end - source.data) : source.size};
        source = bytes_after(source, line.size + 1);
        while (line.size && isspace(*line.data)) line = bytes_after(line, 1);
        while (line.size && isspace(line.data[line.size - 1])) line.size--;
        if (line.size && text.length) text_add(&text, "\n");
        text_add_escaped(&text, line, "");
    }
    return text_finish(&text, arena);
}

const char *prompt_list(Arena *arena, Strings items) {
    Text text = {0};
    for (size_t i = 0; i < items.count; i++) {
        if (i) text_add(&text, ", ");
        text_add_printable(&text, items.items[i]);
    }
    return text_finish(&text, arena);
}
