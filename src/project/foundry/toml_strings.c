#include "project/foundry/toml_strings.h"

#include "base/vector.h"

// Of the keys that are kept. Deeper ones take the place of the last.
enum { DEPTH_LIMIT = 16 };

typedef struct TomlReader {
    Arena *arena;
    const char *next;
    const char *keys[DEPTH_LIMIT];
    size_t depth;
    VECTOR(size_t) open; // for each array and inline table: the depth at its start
    VECTOR(TomlString) found;
} TomlReader;

static char peek(TomlReader *reader) {
    while (*(reader->next += strspn(reader->next, " \t\r\n")) == '#') reader->next += strcspn(reader->next, "\n");
    return *reader->next;
}

// After the backslash.
static void read_escape(TomlReader *reader, Text *text) {
    static const char letters[] = "btnfre", meanings[] = "\b\t\n\f\r\x1b";
    size_t blanks = strspn(reader->next, " \t\r\n");
    reader->next += blanks;
    if (blanks || !*reader->next) return;
    char letter = *reader->next++;
    int digits = letter == 'x' ? 2 : letter == 'u' ? 4 : letter == 'U' ? 8 : 0;
    uint32_t point =
        digits ? 0 : (uint8_t)(strchr(letters, letter) ? meanings[strchr(letters, letter) - letters] : letter);
    for (; digits && hex_digit(*reader->next) >= 0; digits--) point = point << 4 | (uint32_t)hex_digit(*reader->next++);
    text_append(text, &(uint8_t){point && point < 0x80 ? point : '?'}, 1);
}

static const char *read_string(TomlReader *reader) {
    const char quote[] = {*reader->next, '\0'};
    size_t width = strspn(reader->next, quote) >= 3 ? 3 : 1;
    reader->next += width;
    if (width == 3) reader->next += string_starts_with(reader->next, "\r\n") ? 2 : *reader->next == '\n';
    Text text = {0};
    // Up to two quotes may stand just before the three that close.
    while (*reader->next && (width == 1 ? *reader->next != *quote : MIN(strspn(reader->next, quote), 4) != 3)) {
        if (*reader->next++ == '\\' && *quote == '"')
            read_escape(reader, &text);
        else
            text_append(&text, reader->next - 1, 1);
    }
    if (*reader->next) reader->next += width;
    return text_finish(&text, reader->arena);
}

static const char *read_word(TomlReader *reader) {
    if (strchr("\"'", *reader->next)) return read_string(reader);
    size_t length = MAX(strcspn(reader->next, " \t\r\n\"'#.,=[]{}"), 1);
    reader->next += length;
    return arena_substring(reader->arena, reader->next - length, length);
}

static void add_key(TomlReader *reader, const char *key) {
    reader->depth = MIN(reader->depth + 1, DEPTH_LIMIT);
    reader->keys[reader->depth - 1] = key;
}

// A word is a key if a dot or an equals sign follows, or it is in a table's header. The parts of a number with a dot
// seem to be keys too, so each new line and each comma starts again from where its table or array did.
TomlStrings toml_strings(Arena *arena, const char *text) {
    TomlReader reader = {.arena = arena, .next = text};
    size_t table_depth = 0;
    bool is_in_header = false, is_in_value = false;
    for (const char *end = text; peek(&reader);) {
        if (!reader.open.count && memchr(end, '\n', (size_t)(reader.next - end))) {
            if (is_in_header) table_depth = reader.depth;
            reader.depth = table_depth;
            is_in_header = is_in_value = false;
        }
        char first = *reader.next;
        const char *word = read_word(&reader);
        end = reader.next;
        if (first == '[' && !is_in_value) {
            is_in_header = true;
            reader.depth = 0;
        } else if (first == '[' || first == '{') {
            vector_push(&reader.open, reader.depth);
        } else if (strchr(",]}", first) && reader.open.count) {
            reader.depth = *vector_last(&reader.open);
            reader.open.count -= first != ',';
        } else if (strchr(".,=]}", first)) {
            is_in_value |= first == '=';
        } else if (is_in_header || peek(&reader) == '.' || *reader.next == '=') {
            add_key(&reader, word);
        } else if (strchr("\"'", first) && reader.depth) {
            Strings keys = {arena_copy(arena, (const void *)reader.keys, reader.depth * sizeof word), reader.depth};
            vector_push(&reader.found, (TomlString){keys, word});
        }
    }
    TomlStrings strings = {ARENA_COPY_ITEMS(arena, reader.found), reader.found.count};
    vector_free(&reader.found);
    vector_free(&reader.open);
    return strings;
}
