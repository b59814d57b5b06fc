// Changes to a string, or to `bytes`, that keep to a format: whole tokens and fields go in or out, and what follows
// them moves along.
#include "search/mutate/mutators.h"
#include "search/mutate/values.h"

#include <ctype.h>

enum { TEXT_LIMIT = 512, DONOR_TRIES = 8, COMPARISON_TRIES = 4, PLAIN_RARITY = 4 };

// Of a string's bytes.
typedef struct Range {
    size_t start, end;
} Range;

// Each has an equal chance to be `chosen`.
static void choose_text(Generator *gen, AbiValue *value, AbiValue **chosen, size_t *seen) {
    if (abi_is_byte_string(value->type) && !value->count && one_in(gen, ++*seen)) *chosen = value;
    if (value->type->dynamic)
        FOR_EACH (item, value) choose_text(gen, item, chosen, seen);
}

// One of the call's strings, within its decoded arguments. Null if it has none.
static AbiValue *text_of(Generator *gen, const Call *call, AbiValue *arguments) {
    AbiValue *chosen = NULL;
    if (arguments_decode(&gen->scratch, arguments, gen->subject, call))
        choose_text(gen, arguments, &chosen, &(size_t){0});
    return chosen;
}

// A token is a run of letters, a run of digits, or any other byte.
static bool is_between_tokens(Bytes text, size_t at) {
    if (!at || at >= text.size) return true;
    uint8_t left = text.data[at - 1], right = text.data[at];
    return !(isalpha(left) && isalpha(right)) && !(isdigit(left) && isdigit(right));
}

static Range any_tokens(Generator *gen, Bytes text, size_t count) {
    Range range = {below(gen, text.size + !count), 0};
    while (!is_between_tokens(text, range.start)) range.start--;
    for (range.end = range.start; count && range.end < text.size;) count -= is_between_tokens(text, ++range.end);
    return range;
}

// From after one punctuation mark to after the next that is the same: a field with its separator.
static Range any_field(Generator *gen, Bytes text) {
    size_t last = below(gen, text.size);
    while (last + 1 < text.size && isalnum(text.data[last])) last++;
    Range range = {last, MIN(last + 1, text.size)};
    while (range.start && text.data[range.start - 1] != text.data[last]) range.start--;
    return range;
}

static Range any_part(Generator *gen, Bytes text) {
    return one_in(gen, 2) ? any_field(gen, text) : any_tokens(gen, text, 1 + below(gen, 4));
}

static Bytes part_of(Bytes text, Range range) {
    return (Bytes){bytes_after(text, range.start).data, range.end - range.start};
}

// Arithmetic on a secret, or its digits, could not be recognised as it.
static Bytes decimal(Generator *gen, Word number) {
    if (secrets_exist(gen->subject->project->secrets)) number = word_and(number, word_of(UINT8_MAX));
    return bytes_of_string(arena_string(&gen->scratch, word_decimal(number).text));
}

// A byte that the call compared something with, as a number or as a `bytes1`.
static Bytes compared_byte(Generator *gen) {
    for (int i = 0; gen->comparisons.count && is_on(gen, USE_OPERANDS) && i < COMPARISON_TRIES; i++) {
        const Comparison *comparison = &RANDOM_ITEM(&gen->random, &gen->comparisons);
        Word word = one_in(gen, 2) ? comparison->left : comparison->right;
        if (word_is_zero(word_shl(word, 8))) word = word_shr(word, WORD_BITS - 8);
        if (word_clamp(word) >= ' ' && word_clamp(word) <= UINT8_MAX)
            return bytes_copy(&gen->scratch, (Bytes){&(uint8_t){(uint8_t)word.limb[0]}, 1});
    }
    return (Bytes){0};
}

// A string that another entry gave to the same function.
static Bytes donated(Generator *gen, const Call *call) {
    for (int i = 0; gen->corpus->queue.count && i < DONOR_TRIES; i++) {
        const Call *last = corpus_last_call(RANDOM_ITEM(&gen->random, &gen->corpus->queue));
        if (!last || last->function != call->function) continue;
        const AbiValue *text = text_of(gen, last, &(AbiValue){0});
        if (text) return bytes_copy(&gen->scratch, text->bytes);
    }
    return (Bytes){0};
}

static Bytes any_literal(Generator *gen) {
    const Preimages *literals = &gen->dictionary.literals.texts;
    return literals->list.count && is_on(gen, USE_DICTIONARY) ? RANDOM_ITEM(&gen->random, &literals->list).input
                                                              : compared_byte(gen);
}

static Bytes any_number(Generator *gen) {
    return decimal(gen, one_in(gen, 2) ? word_of(below(gen, 10)) : values_number(gen, WORD_BITS));
}

// The same punctuation, with some other words and numbers. There may be a number where two marks meet.
static Bytes refilled(Generator *gen, Bytes field) {
    Text text = {0};
    for (size_t start = 0, end = 1; start < field.size; start = end++) {
        while (!is_between_tokens(field, end)) end++;
        Bytes token = part_of(field, (Range){start, end});
        bool is_gap = start && !isalnum(*token.data) && !isalnum(token.data[-1]);
        Bytes number = is_gap && one_in(gen, 2) ? any_number(gen) : (Bytes){0};
        if (isalnum(*token.data) && one_in(gen, 2)) token = isdigit(*token.data) ? any_number(gen) : any_literal(gen);
        text_append(&text, number.data, number.size);
        text_append(&text, token.data, token.size);
    }
    field = bytes_copy(&gen->scratch, text_bytes(&text));
    text_free(&text);
    return field;
}

// A field like one that this text or another has, and a place for it beside those with the same separator.
static Bytes new_field(Generator *gen, const Call *call, Bytes text, Range *range) {
    Bytes model = one_in(gen, 2) ? donated(gen, call) : text;
    if (!model.size) model = text;
    Bytes field = part_of(model, one_in(gen, 2) ? (Range){0, model.size} : any_field(gen, model));
    size_t place = 0, seen = 1;
    for (size_t at = 1; field.size && at <= text.size; at++)
        if ((text.data[at - 1] == field.data[field.size - 1] || at == text.size) && one_in(gen, ++seen)) place = at;
    *range = (Range){place, place};
    return refilled(gen, field);
}

static Bytes any_piece(Generator *gen, const Call *call, Bytes text) {
    switch (below(gen, 8)) {
    case 0 ... 2: return any_literal(gen);
    case 3: return compared_byte(gen);
    case 4: return any_number(gen);
    case 5: return part_of(text, any_part(gen, text));
    default: text = donated(gen, call); return one_in(gen, 2) ? text : part_of(text, any_part(gen, text));
    }
}

// Where the text spells one side of a comparison in decimal, the other side goes in.
static bool copy_number(Generator *gen, Bytes text, Range *range, Bytes *piece) {
    if (!gen->comparisons.count || !is_on(gen, USE_OPERANDS)) return false;
    size_t count = gen->comparisons.count, seen = 0;
    const Comparison *comparison = &gen->comparisons.items[recent_index(gen, count, 8)];
    for (size_t start = 0, end; start < text.size; start = end + 1) {
        Word number = {0};
        for (end = start; end < text.size && isdigit(text.data[end]); end++)
            number = word_add(word_mul(number, word_of(10)), word_of((uint64_t)text.data[end] - '0'));
        bool is_left = word_equal(number, comparison->left);
        if (end == start || !(is_left || word_equal(number, comparison->right)) || !one_in(gen, ++seen)) continue;
        Word other = is_left ? comparison->right : comparison->left;
        if (comparison->test >= TEST_LESS) other = word_add(other, word_sub(word_of(below(gen, 3)), word_of(1)));
        *range = (Range){start, end};
        *piece = decimal(gen, other);
    }
    return seen;
}

static Range any_place(Generator *gen, Bytes text) {
    switch (below(gen, 8)) {
    case 0: return (Range){0, text.size};
    case 1: return (Range){0, 0};
    case 2 ... 3: return (Range){text.size, text.size};
    case 4 ... 5: return any_tokens(gen, text, 0);
    default: return any_tokens(gen, text, 1);
    }
}

static Bytes changed(Generator *gen, const Call *call, Bytes text) {
    Range range;
    Bytes piece = {0};
    if (one_in(gen, 8)) {
        range = one_in(gen, 2) ? any_part(gen, text) : (Range){any_tokens(gen, text, 0).start, text.size};
    } else if (one_in(gen, 3)) {
        piece = new_field(gen, call, text, &range);
    } else if (!one_in(gen, 4) || !copy_number(gen, text, &range, &piece)) {
        range = any_place(gen, text);
        piece = any_piece(gen, call, text);
    }
    Bytes head = bytes_join(&gen->scratch, (Bytes){text.data, range.start}, piece);
    return bytes_join(&gen->scratch, head, bytes_after(text, range.end));
}

bool mutate_text(Generator *gen, Draft *draft) {
    Call *call = draft_call(draft);
    AbiValue arguments, *value = call->function->abi->inputs->dynamic ? text_of(gen, call, &arguments) : NULL;
    // Most `bytes` are encoded words, which other mutators suit better.
    if (!value || (value->type->kind == ABI_BYTES && value->bytes.size % WORD_SIZE == 0 && !one_in(gen, PLAIN_RARITY)))
        return false;
    Bytes text = value->bytes;
    if (secrets_exist(gen->subject->project->secrets) &&
        secrets_split(&gen->scratch, gen->subject->project->secrets, text).count)
        return false; // see values.c
    do text = changed(gen, call, text);
    while (one_in(gen, 3) && text.size < TEXT_LIMIT);
    if (text.size > MAX(TEXT_LIMIT, value->bytes.size) || bytes_equal(text, value->bytes)) return false;
    value->bytes = text;
    arguments_set(&gen->scratch, gen->subject, call, &arguments);
    return true;
}
