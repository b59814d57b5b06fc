#include "store/sequence_text.h"

#include <ctype.h>

#include "sandbox/print/names.h"
#include "store/call_text.h"
#include "subject/input.h"
#include "subject/tree.h"

// Where a comment starts, outside any quotes; else the end.
static size_t length_before_comment(const char *line) {
    const char *at = line;
    for (; *at && *at != '#' && !string_starts_with(at, "//"); at++)
        if (*at == '"') at = call_text_skip_quoted(at) - 1;
    return (size_t)(at - line);
}

static TextLine clean(Arena *arena, Bytes raw, unsigned number) {
    enum { TAB = 4 };
    char *start = arena_substring(arena, (const char *)raw.data, raw.size), *text = start;
    // What is copied from a page may have no-break spaces.
    for (char *space = start; (space = strstr(space, "\xc2\xa0"));) {
        memmove(space, space + 1, strlen(space));
        *space = ' ';
    }
    size_t column = 0;
    for (bool has_number = false;; has_number = true) {
        for (; *text == ' ' || *text == '\t'; text++) column += *text == '\t' ? TAB : 1;
        size_t digits = strspn(text, "0123456789");
        if (has_number || !digits || text[digits] != '.' || !isspace((unsigned char)text[digits + 1])) break;
        text += digits + 1;
        column += digits + 1;
    }
    size_t length = string_starts_with(text, "```") ? 0 : length_before_comment(text);
    while (length && (isspace((unsigned char)text[length - 1]) || text[length - 1] == ';')) length--;
    text[length] = '\0';
    return (TextLine){text, column, number};
}

SequenceText sequence_text_open(Arena *arena, const char *text, Sandbox *sandbox) {
    VECTOR(TextLine) lines = {0};
    for (unsigned number = 1; *text; number++) {
        size_t length = strcspn(text, "\r\n");
        TextLine line = clean(arena, (Bytes){(const uint8_t *)text, length}, number);
        if (*line.text) vector_push(&lines, line);
        text += length + (text[length] != '\0') + string_starts_with(text + length, "\r\n");
    }
    const TextLine *first = ARENA_COPY_ITEMS(arena, lines);
    SequenceText reader = {{.arena = arena, .sandbox = sandbox}, first, first + lines.count, 0};
    vector_free(&lines);
    return reader;
}

// What lies between a prefix and a suffix that the text has; else null.
static char *between(Arena *arena, const char *text, const char *prefix, const char *suffix) {
    size_t around = strlen(prefix) + strlen(suffix);
    if (strlen(text) < around || !string_starts_with(text, prefix) || !string_ends_with(text, suffix)) return NULL;
    return arena_substring(arena, text + strlen(prefix), strlen(text) - around);
}

// Ends the text at the separator, and gives what follows that; else null.
static char *split(char *text, const char *separator) {
    char *found = text ? strstr(text, separator) : NULL;
    if (found) *found = '\0';
    return found ? found + strlen(separator) : NULL;
}

// What has more bits than a stored sequence may is refused, since it could be saved and never read again.
static bool read_within(Word *number, unsigned bits, const char *text, Error *error) {
    return call_text_number(number, text, error) &&
           (word_bit_length(*number) <= bits || FAIL(error, "%s is too large", word_decimal(*number).text));
}

static bool read_small(uint32_t *number, const char *text, Error *error) {
    Word word;
    if (!read_within(&word, 32, text, error)) return false;
    *number = (uint32_t)word.limb[0];
    return true;
}

// "1 day 2 hours and 5 blocks". Blocks and seconds are apart, unless the rules tie them together.
static bool read_wait(const SequenceText *r, Call *call, char *text, Error *error) {
    for (char *rest, *number = strtok_r(text, " ,", &rest); number; number = strtok_r(NULL, " ,", &rest)) {
        if (string_equal(number, "and")) continue;
        const char *unit = strtok_r(NULL, " ,", &rest) ?: "seconds";
        bool counts_blocks = string_starts_with(unit, "block");
        uint32_t amount, *delay = counts_blocks ? &call->block_delay : &call->time_delay;
        if (!read_small(&amount, counts_blocks ? number : arena_printf(r->formulas.arena, "%s %s", number, unit),
                        error))
            return false;
        if (__builtin_add_overflow(*delay, amount, delay)) return FAIL(error, "the wait is too long");
    }
    const Rules *rules = &r->formulas.sandbox->subject->rules;
    if (rules->pacing == PACING_FREE) return true;
    if (!call->time_delay) call->time_delay = call->block_delay;
    if (!call->block_delay) call->block_delay = MIN(call->time_delay / BLOCK_TIME + 1, rules->max_block_delay);
    return true;
}

static bool read_surrounding(const SequenceText *r, Call *call, const char *line, Error *error) {
    Arena *arena = r->formulas.arena;
    char *text, *rest;
    if (string_equal(line, NO_STAND_INS_NOTE)) return call->no_stand_ins = true;
    if ((text = between(arena, line, "(at timestamp ", ")"))) return read_small(&call->start_time, text, error);
    if ((text = between(arena, line, "(in block ", ")"))) return read_small(&call->start_block, text, error);
    if ((text = between(arena, line, "(in a block whose randomness suits it: ", ")")))
        return read_small(&call->randomness, text, error);
    if ((rest = split(text = between(arena, line, "(after the attacker borrows ", ")"), " units of "))) {
        Loan *loan = ARENA_NEW(arena, Loan);
        call->loan = loan;
        return read_within(&loan->amount, LOAN_BITS, text, error) &&
               call_text_address(r->formulas.sandbox, &loan->token, rest, error);
    }
    if (split(text = between(arena, line, "(after ", ")"), " is forced into "))
        return read_within(&call->forced_ether, FORCED_ETHER_BITS, text, error);
    return text ? read_wait(r, call, text, error)
                : FAIL(error, "expected a wait, such as (after 2 days and 100 blocks)");
}

// The first place that has the shape of a signature, and no recipe yet.
static bool add_signature(const SequenceText *r, Call *call, Error *error) {
    Inputs inputs = {0};
    inputs_list_arguments(&inputs, r->formulas.sandbox->subject, call);
    const Input *place = NULL;
    FOR_EACH (input, &inputs)
        if (!place && input_starts_signature(&inputs, input)) place = input;
    if (place) input_set_signature(r->formulas.arena, call, place);
    inputs_free(&inputs);
    return place || FAIL(error, "the call has no place for a signature: 65 bytes, or v, r and s");
}

// Takes any " (call 2)" off the end of the text.
static bool read_turn(Ask *ask, char *text, Error *error) {
    char *turn = split(text, " (call ");
    split(turn, ")");
    if (turn && !read_small(&ask->turn, turn, error)) return false;
    ask->turn -= ask->turn > 0;
    return true;
}

// "attackerContract.onFlashLoan is called (call 2)"
static bool read_ask(const SequenceText *r, Ask *ask, char *text, Error *error) {
    if (!read_turn(ask, text, error)) return false;
    char *selector = split(text, " is called with ");
    if (selector && !read_small(&ask->selector, selector, error)) return false;
    if (!selector && !split(text, " is paid")) {
        char *dot = split(text, " is called") ? strrchr(text, '.') : NULL;
        if (!dot) return FAIL(error, "expected \"when X.f is called\" or \"when X is paid\"");
        *dot = '\0';
        if (!call_text_selector(r->formulas.sandbox->subject, &ask->selector, dot + 1, error)) return false;
    }
    return call_text_address(r->formulas.sandbox, &ask->callee, text, error);
}

static bool read_result(Reply *reply, char *text, Error *error) {
    reply->result = string_equal(text, "reverts") ? REPLY_REVERT : REPLY_DATA;
    if (reply->result == REPLY_REVERT || string_equal(text, "returns nothing")) return true;
    if (!string_starts_with(text, "returns ")) return FAIL(error, "expected \"calls\", \"returns\" or \"reverts\"");
    char *size = split(text, ", repeated to fill ");
    split(size, " bytes");
    reply->size = WORD_SIZE;
    if (size && !read_small(&reply->size, size, error)) return false;
    if (reply->size > REPLY_DATA_LIMIT) return FAIL(error, "a reply may have at most %d bytes", REPLY_DATA_LIMIT);
    return call_text_number(&reply->word, text + strlen("returns "), error);
}

static bool read_tree(SequenceText *r, Call *call, size_t *room, Error *error);

static bool is_note(const TextLine *line) {
    return string_starts_with(line->text, "when ") || string_starts_with(line->text, "with ") ||
           string_starts_with(line->text, "and then ");
}

// The calls of a reply are further in than its own line.
static bool read_reply(SequenceText *r, Call *call, const TextLine *line, size_t *room, Error *error) {
    char *text = arena_string(r->formulas.arena, line->text + strlen("when ")), *answer = split(text, ", it ");
    Ask ask = {0};
    if (!answer) return FAIL(error, "expected \"when ..., it calls\", \"it returns\" or \"it reverts\"");
    if (!read_ask(r, &ask, text, error)) return false;
    Reply *reply = call_edit_reply(r->formulas.arena, call, ask);
    if (!string_equal(answer, "calls")) return read_result(reply, answer, error);
    while (sequence_text_has_more(r) && r->next->column > line->column && !is_note(r->next)) {
        Call inner = {0};
        if (!read_tree(r, &inner, room, error)) return false;
        inner.relayed = true;
        inner.sender = r->formulas.sandbox->actors->attacker;
        reply_insert(r->formulas.arena, reply, reply->calls.count, &inner);
    }
    if (!reply->calls.count) return FAIL(error, "the calls that it makes must follow, further in");
    if (!sequence_text_has_more(r) || r->next->column < line->column || !string_starts_with(r->next->text, "and then "))
        return true;
    r->line = r->next->number;
    return read_result(reply, arena_string(r->formulas.arena, r->next++->text + strlen("and then ")), error);
}

// "with vm.randomUint() drawing 5"
static bool read_draw(const SequenceText *r, Call *call, const char *line, Error *error) {
    char *signature = between(r->formulas.arena, line, "with vm.", ""), *number = split(signature, " drawing ");
    AbiFunction cheatcode;
    Ask ask = {.callee = CHEATS_ADDRESS};
    if (!number || !abi_function_parse(r->formulas.arena, &cheatcode, signature, error))
        return FAIL(error, "expected \"with a signature by X\" or \"with vm.randomUint() drawing N\"");
    if (!read_turn(&ask, number, error)) return false;
    ask.selector = cheatcode.selector;
    Reply *reply = call_edit_reply(r->formulas.arena, call, ask);
    *reply = (Reply){ask, .result = REPLY_DATA, .size = WORD_SIZE};
    return call_text_number(&reply->word, number, error);
}

static bool read_note(SequenceText *r, Call *call, const TextLine *line, size_t *room, Error *error) {
    if (string_starts_with(line->text, "when ")) return read_reply(r, call, line, room, error);
    if (string_starts_with(line->text, "with a signature")) return add_signature(r, call, error);
    return read_draw(r, call, line->text, error);
}

static bool read_tree(SequenceText *r, Call *call, size_t *room, Error *error) {
    const TextLine *own = r->next++;
    bool is_root = *room == TREE_LIMIT;
    r->line = own->number;
    if (!(*room)--) return FAIL(error, "a step may have at most %d calls", TREE_LIMIT);
    if (is_note(own)) return FAIL(error, "this belongs under a call");
    if (!call_text_read(&r->formulas, call, own->text, error)) return false;
    while (sequence_text_has_more(r) && is_note(r->next) && (is_root || r->next->column > own->column)) {
        const TextLine *line = r->next++;
        r->line = line->number;
        if (!read_note(r, call, line, room, error)) return false;
    }
    r->line = own->number;
    return true;
}

bool sequence_text_read(SequenceText *reader, Call *call, Error *error) {
    *call = (Call){0};
    for (; sequence_text_has_more(reader) && reader->next->text[0] == '('; reader->next++) {
        reader->line = reader->next->number;
        if (!read_surrounding(reader, call, reader->next->text, error)) return false;
    }
    if (!sequence_text_has_more(reader)) return FAIL(error, "a call must follow this");
    size_t room = TREE_LIMIT;
    reader->formulas.spent = 0;
    Probe ahead = formulas_look_ahead(&reader->formulas, call);
    bool is_read = read_tree(reader, call, &room, error);
    probe_end(&ahead);
    return is_read;
}
