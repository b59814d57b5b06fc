// The path is evaluated as it is parsed. So a filter is parsed again for each value that it tests.
#include "sandbox/cheats/data/json_path.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "sandbox/cheats/data/unicode.h"

#define BLANKS " \t\r\n"
#define MARKS ".*[]()@?,:<>=&|!"

enum { NESTING_LIMIT = 32, WORK_LIMIT = 1 << 23 };

typedef struct Selector {
    Arena *arena;
    const json_t *root;
    const char *next;
    unsigned depth;
    size_t work;
} Selector;

static bool has_time(Selector *selector, size_t work) {
    return (selector->work += work) <= WORK_LIMIT;
}

// The value may be null, for none.
static void add(Selector *selector, Selection *selection, const json_t *value) {
    if (!has_time(selector, 1) || !value) return;
    if (selection->count == selection->capacity) {
        selection->capacity = 2 * selection->capacity + 1;
        const json_t **items = ARENA_ARRAY(selector->arena, const json_t *, selection->capacity);
        for (size_t i = 0; i < selection->count; i++) items[i] = selection->items[i];
        selection->items = items;
    }
    selection->items[selection->count++] = value;
}

static Selection only(Selector *selector, const json_t *value) {
    Selection selection = {0};
    add(selector, &selection, value);
    return selection;
}

static Selection children_of(Selector *selector, Selection parents) {
    Selection children = {0};
    for (size_t i = 0; i < parents.count && has_time(selector, 1); i++) {
        json_t *parent = (json_t *)parents.items[i];
        for (size_t j = 0; j < json_array_size(parent); j++) add(selector, &children, json_array_get(parent, j));
        for (void *member = json_object_iter(parent); member; member = json_object_iter_next(parent, member))
            add(selector, &children, json_object_iter_value(member));
    }
    return children;
}

// The values, each followed by all that it holds.
static void add_trees(Selector *selector, Selection *trees, Selection values) {
    for (size_t i = 0; i < values.count && has_time(selector, 1); i++) {
        add(selector, trees, values.items[i]);
        add_trees(selector, trees, children_of(selector, (Selection){&values.items[i], 1, 1}));
    }
}

static bool accept(Selector *selector, const char *mark) {
    bool is_next = string_starts_with(selector->next, mark);
    if (is_next) selector->next += strlen(mark);
    return is_next;
}

static void skip_blanks(Selector *selector) {
    selector->next += strspn(selector->next, BLANKS);
}

static bool is_at_quote(const Selector *selector) {
    return *selector->next == '\'' || *selector->next == '"';
}

// Null if a mark, a blank or a quote is next.
static char *take_word(Selector *selector) {
    size_t length = is_at_quote(selector) ? 0 : strcspn(selector->next, MARKS BLANKS);
    selector->next += length;
    return length && has_time(selector, length) ? arena_substring(selector->arena, selector->next - length, length)
                                                : NULL;
}

// Moves past what was not expected, which is where forge marks the fault.
static bool fail_here(Selector *selector) {
    if (!take_word(selector) && *selector->next) selector->next++;
    return false;
}

static bool expect(Selector *selector, const char *mark) {
    skip_blanks(selector);
    return accept(selector, mark) || fail_here(selector);
}

static const char *take_quoted(Selector *selector) {
    if (!is_at_quote(selector)) return NULL;
    char quote = *selector->next;
    Text text = {0};
    const char *next = selector->next + 1;
    for (; *next && *next != quote; next++) text_append(&text, next += next[0] == '\\' && next[1] == quote, 1);
    if (*next) selector->next = next + 1;
    const char *quoted = text_finish(&text, selector->arena);
    return *next && has_time(selector, strlen(quoted)) ? quoted : NULL;
}

static bool take_integer(Selector *selector, long *number) {
    char *word = take_word(selector), *end;
    if (!word) return fail_here(selector);
    *number = strtol(word, &end, 10);
    if (*end)
        selector->next -= strlen(word);
    else
        skip_blanks(selector);
    return !*end;
}

// From the end, if it is negative.
static size_t index_in(const json_t *array, long index) {
    long size = (long)json_array_size(array);
    return (size_t)(index < 0 ? MAX(index + size, 0) : MIN(index, size));
}

static bool read_keys(Selector *selector, Selection *selection) {
    const char *start = selector->next;
    Selection found = {0};
    for (size_t i = 0; i < MAX(selection->count, 1); i++) {
        selector->next = start;
        do {
            skip_blanks(selector);
            const char *key = take_quoted(selector);
            if (!key) return fail_here(selector);
            add(selector, &found, selection->count ? json_object_get(selection->items[i], key) : NULL);
            skip_blanks(selector);
        } while (accept(selector, ","));
    }
    *selection = found;
    return true;
}

// "1", "1, 3" or "1:5:2", applied to one value, which may be null.
static bool read_indices(Selector *selector, Selection *found, const json_t *value, bool looks_into_objects) {
    long from = 0, to = (long)json_array_size(value), step = 1;
    if (*selector->next != ':' && !take_integer(selector, &from)) return false;
    if (accept(selector, ":")) {
        skip_blanks(selector);
        if (!strchr(":]", *selector->next) && !take_integer(selector, &to)) return false;
        if (accept(selector, ":") && *selector->next != ']' && (!take_integer(selector, &step) || step < 1))
            return false;
        for (size_t i = index_in(value, from); i < index_in(value, to); i += (size_t)step)
            add(selector, found, json_array_get(value, i));
        return true;
    }
    bool means_members = looks_into_objects && json_is_object(value) && *selector->next != ',';
    Selection arrays = means_members ? children_of(selector, only(selector, value)) : only(selector, value);
    for (;;) {
        for (size_t i = 0; i < arrays.count; i++)
            add(selector, found, json_array_get(arrays.items[i], index_in(arrays.items[i], from)));
        if (!accept(selector, ",")) return true;
        skip_blanks(selector);
        if (!take_integer(selector, &from)) return false;
    }
}

static bool read_steps(Selector *selector, Selection *selection);

// One side of a comparison.
typedef struct Term {
    enum { TERM_ABSENT, TERM_OTHER, TERM_NUMBER, TERM_STRING, TERM_BOOL } kind;
    double number;
    const char *string;
} Term;

static Term term_of(const json_t *value) {
    if (document_number(value)) return (Term){TERM_NUMBER, strtod(document_number(value), NULL), ""};
    if (json_is_string(value)) return (Term){TERM_STRING, 0, json_string_value(value)};
    return (Term){json_is_boolean(value) ? TERM_BOOL : TERM_OTHER, json_is_true(value), ""};
}

static bool read_term(Selector *selector, Term *term, const json_t *tested) {
    skip_blanks(selector);
    *term = (Term){TERM_ABSENT, 0, ""};
    if (*selector->next == '@' || *selector->next == '$') {
        Selection values = only(selector, *selector->next++ == '@' ? tested : selector->root);
        if (!read_steps(selector, &values)) return false;
        if (values.count) *term = term_of(values.items[0]);
        return has_time(selector, strlen(term->string));
    }
    if (is_at_quote(selector)) {
        *term = (Term){TERM_STRING, 0, take_quoted(selector)};
        return term->string;
    }
    if (*selector->next == '-' || isdigit((unsigned char)*selector->next)) {
        char *end;
        *term = (Term){TERM_NUMBER, strtod(selector->next, &end), ""};
        bool is_number = end > selector->next;
        selector->next = end;
        return is_number;
    }
    const char *word = take_word(selector);
    *term = (Term){TERM_BOOL, word && !strcasecmp(word, "true"), ""};
    return word ? strchr("tTfF", *word) != NULL : fail_here(selector);
}

static bool read_comparison(Selector *selector, bool *holds, const json_t *tested) {
    // Whether each holds if the left side is less, equal or greater.
    static const struct {
        const char *mark;
        bool holds[3];
    } OPERATORS[] = {{"==", {0, 1, 0}}, {"!=", {1, 0, 1}}, {"<=", {1, 1, 0}},
                     {">=", {0, 1, 1}}, {"<", {1, 0, 0}},  {">", {0, 0, 1}}};
    bool is_relative = *selector->next == '@';
    Term left, right;
    if (!read_term(selector, &left, tested)) return false;
    skip_blanks(selector);
    for (size_t i = 0; i < COUNT_OF(OPERATORS); i++) {
        if (!accept(selector, OPERATORS[i].mark)) continue;
        if (!read_term(selector, &right, tested)) return false;
        int order = left.kind == TERM_STRING ? strcmp(left.string, right.string)
                                             : (left.number > right.number) - (left.number < right.number);
        *holds = left.kind == right.kind && left.kind > TERM_OTHER && OPERATORS[i].holds[1 + (order > 0) - (order < 0)];
        return true;
    }
    *holds = left.kind != TERM_ABSENT;
    return is_relative;
}

// In forge, && binds no tighter than ||: both group to the right.
static bool read_condition(Selector *selector, bool *holds, const json_t *tested) {
    skip_blanks(selector);
    if (++selector->depth > NESTING_LIMIT) return false;
    if (accept(selector, "(") ? !read_condition(selector, holds, tested) || !expect(selector, ")")
                              : !read_comparison(selector, holds, tested))
        return false;
    skip_blanks(selector);
    bool needs_both = accept(selector, "&&"), rest_holds;
    if (needs_both || accept(selector, "||")) {
        if (!read_condition(selector, &rest_holds, tested)) return false;
        *holds = needs_both ? *holds && rest_holds : *holds || rest_holds;
    }
    selector->depth--;
    return true;
}

// A filter tests each value, but in place of an array, the objects in it.
static bool read_filter(Selector *selector, Selection *selection, bool is_deep) {
    Selection tested = {0}, found = {0};
    for (size_t i = 0; i < selection->count; i++) {
        const json_t *value = selection->items[i];
        if (!json_is_array(value)) add(selector, &tested, value);
        for (size_t j = 0; !is_deep && j < json_array_size(value) && has_time(selector, 1); j++)
            if (json_is_object(json_array_get(value, j))) add(selector, &tested, json_array_get(value, j));
    }
    const char *start = selector->next;
    for (size_t i = 0; i < MAX(tested.count, 1); i++) {
        const json_t *value = tested.count ? tested.items[i] : NULL;
        bool holds;
        selector->next = start;
        if (!expect(selector, "(") || !read_condition(selector, &holds, value) || !expect(selector, ")") ||
            !has_time(selector, (size_t)(selector->next - start) / 16))
            return false;
        if (holds) add(selector, &found, value);
    }
    *selection = found;
    return true;
}

// What is between brackets.
static bool read_subscript(Selector *selector, Selection *selection, bool is_deep) {
    skip_blanks(selector);
    if (accept(selector, "?")) return read_filter(selector, selection, is_deep);
    if (is_at_quote(selector)) return read_keys(selector, selection);
    if (accept(selector, "*")) {
        *selection = children_of(selector, *selection);
        return true;
    }
    const char *start = selector->next;
    Selection found = {0};
    for (size_t i = 0; i < MAX(selection->count, 1); i++) {
        selector->next = start;
        if (!read_indices(selector, &found, selection->count ? selection->items[i] : NULL, !is_deep)) return false;
    }
    *selection = found;
    return true;
}

// As in forge, whatever follows the last step is ignored.
static bool read_steps(Selector *selector, Selection *selection) {
    while (*selector->next == '.' || *selector->next == '[') {
        bool is_deep = accept(selector, "..");
        if (!is_deep) accept(selector, ".");
        Selection found = {0};
        if (is_deep) {
            add_trees(selector, &found, *selection);
            *selection = found;
            found = (Selection){0};
        }
        if (accept(selector, "[")) {
            if (!read_subscript(selector, selection, is_deep) || !expect(selector, "]")) return false;
        } else if (accept(selector, "*")) {
            *selection = children_of(selector, *selection);
        } else {
            const char *key = take_word(selector);
            if (!key) return is_deep && fail_here(selector);
            for (size_t i = 0; i < selection->count && has_time(selector, strlen(key) / 16); i++)
                add(selector, &found, json_object_get(selection->items[i], key));
            *selection = found;
        }
    }
    return true;
}

bool json_path_select(Arena *arena, Selection *selection, const json_t *root, const char *path, Error *error) {
    if (string_equal(path, ".")) path = "$";
    if (path[0] != '$') path = arena_printf(arena, "$%s", path);
    Selector selector = {.arena = arena, .root = root, .next = path};
    *selection = only(&selector, root);
    const char *first = take_word(&selector);
    bool is_read = first && string_equal(first, "$") && read_steps(&selector, selection);
    if (!has_time(&selector, 0) || selector.depth > NESTING_LIMIT)
        return FAIL(error, "the path takes more steps, or nests deeper, than assay allows");
    if (is_read) return true;
    size_t length = (size_t)(selector.next - path);
    char *marks = memset(arena_alloc(arena, length + 1), '^', length);
    return FAIL(error, "failed selecting from JSON: %s",
                string_quoted(arena, arena_printf(arena, "path error: \n%s\n%s\n", path, marks)));
}
