#include "sandbox/read/term.h"

#include <gmp.h>

// A leaf with more to say than its value has a type of its own, which starts one of these.
typedef struct Note {
    AbiType type;
    Recipes recipes; // at offsets in the leaf
    bool is_hex;     // a literal, whose bytes are in the term too
    bool is_r_or_s;  // of the signature whose v comes before it
    bool is_beyond;  // 2**256, whose word is zero
} Note;

static const char NOTED[] = "noted"; // the `internal_type` of those, known by its address

typedef VECTOR(Recipe) RecipeList;

static Note note_of(const Term *term) {
    return term->type->internal_type == NOTED ? *(const Note *)term->type : (Note){0};
}

static void set_note(Arena *arena, Term *term, Note note) {
    note.type = *term->type;
    note.type.internal_type = NOTED;
    term->type = arena_copy(arena, &note, sizeof note);
}

static void set_recipe(Arena *arena, Term *term, Recipe recipe) {
    set_note(arena, term, (Note){.recipes = {arena_copy(arena, &recipe, sizeof recipe), 1}});
}

static const AbiType *type_named(Arena *arena, const char *name) {
    return abi_type_parse(arena, name, &(Error){0});
}

Term term_of_word(Arena *arena, const char *type, Word word) {
    return (Term){type_named(arena, type), .word = word};
}

Term term_of_bytes(Arena *arena, const char *type, Encoded encoded) {
    Term term = {type_named(arena, type), .bytes = encoded.data};
    if (encoded.recipes.count) set_note(arena, &term, (Note){.recipes = encoded.recipes});
    return term;
}

Term term_of_hex(Arena *arena, Bytes bytes) {
    if (!bytes.size || bytes.size > WORD_SIZE) return term_of_bytes(arena, "bytes", (Encoded){.data = bytes});
    Term term = term_of_word(arena, bytes.size == ADDRESS_SIZE ? "address" : "uint256", word_of_bytes(bytes));
    term.bytes = bytes;
    set_note(arena, &term, (Note){.is_hex = true});
    return term;
}

Term term_of_signature(Arena *arena) {
    Term term = term_of_bytes(arena, "bytes", (Encoded){.data = {arena_alloc(arena, SIGNATURE_SIZE), SIGNATURE_SIZE}});
    set_recipe(arena, &term, (Recipe){.kind = RECIPE_SIGNATURE});
    return term;
}

bool term_of_items(Arena *arena, Term *term, Term *items, size_t count, bool is_array, Error *error) {
    Text types = {0};
    for (size_t i = 0; i < count && !is_array; i++) text_printf(&types, "%s%s", i ? "," : "", items[i].type->canonical);
    const char *name = is_array ? arena_printf(arena, "%s[]", count ? items->type->canonical : "uint256")
                                : arena_printf(arena, "(%s)", text_string(&types));
    text_free(&types);
    *term = (Term){abi_type_parse(arena, name, error), .items = items, .count = count};
    if (!term->type) return false;
    FOR_EACH (item, term)
        if (is_array && !term_convert(arena, item, term->type->items, false, error)) return false;
    return true;
}

void term_set_source(Arena *arena, Term *term, Recipe recipe) {
    recipe.share = WHOLE_SHARE;
    recipe.bits = term->type->bits;
    if (term->type->kind == ABI_UINT) set_recipe(arena, term, recipe);
}

// While it is being worked out, a share may be more than the whole.
static const Recipe *multiple_of(const Term *term) {
    const Recipe *recipe = note_of(term).recipes.items;
    return term->type->kind == ABI_UINT && recipe && !recipe_signs(recipe) ? recipe : NULL;
}

const Recipe *term_share(const Term *term) {
    const Recipe *recipe = multiple_of(term);
    return recipe && recipe->share <= WHOLE_SHARE ? recipe : NULL;
}

bool encoded_has_signature(Encoded encoded) {
    FOR_EACH (recipe, &encoded.recipes)
        if (recipe_signs(recipe)) return true;
    return false;
}

bool term_has_signature(const Term *term) {
    return note_of(term).is_r_or_s || encoded_has_signature((Encoded){.recipes = note_of(term).recipes});
}

// As abi.encodePacked() gives a leaf.
static Bytes packed(Arena *arena, const Term *term) {
    const AbiType *type = term->type;
    if (abi_is_byte_string(type) || note_of(term).is_hex) return term->bytes;
    uint8_t *word = arena_take(arena, WORD_SIZE);
    word_store(word, term->word);
    size_t size = (type->bits + 7) / 8;
    return (Bytes){word + (type->kind == ABI_FIXED_BYTES ? 0 : WORD_SIZE - size), size};
}

static bool is_made_of_bytes(const Term *term) {
    return abi_is_byte_string(term->type) || term->type->kind == ABI_FIXED_BYTES || note_of(term).is_hex;
}

static bool split_signature(Arena *arena, Term *term, const AbiType *type) {
    bool is_v = type->kind == ABI_UINT && type->bits == 8;
    if (term->bytes.size != SIGNATURE_SIZE || (!is_v && type->bits != WORD_BITS)) return false;
    *term = (Term){.type = type};
    if (is_v)
        set_recipe(arena, term, (Recipe){.kind = RECIPE_SPLIT_SIGNATURE});
    else
        set_note(arena, term, (Note){.is_r_or_s = true});
    return true;
}

static bool convert_to_scalar(Arena *arena, Term *term, const AbiType *type, bool is_cast) {
    if (term_has_signature(term)) return split_signature(arena, term, type);
    const AbiType *from = term->type;
    Word word = from->kind == ABI_FIXED_BYTES ? word_shr(term->word, WORD_BITS - from->bits) : term->word;
    bool fits;
    if (type->kind == ABI_FIXED_BYTES && is_made_of_bytes(term)) {
        Bytes bytes = packed(arena, term);
        word = word_at(bytes, 0);
        fits = bytes.size <= type->bits / 8;
    } else if (type->kind == ABI_FIXED_BYTES) {
        fits = word_bit_length(word) <= type->bits;
        word = word_shl(word, WORD_BITS - type->bits);
    } else if (abi_is_scalar(from)) {
        bool changes_sign = word_is_negative(word) && (from->kind == ABI_INT) != (type->kind == ABI_INT);
        fits = !changes_sign && word_equal(word, abi_normalise(type, word));
    } else {
        return false;
    }
    const Recipe *multiple = multiple_of(term);
    *term = (Term){type, .word = abi_normalise(type, word)};
    if (multiple && fits && type->kind == ABI_UINT && !type->members) {
        Recipe recipe = *multiple;
        recipe.bits = type->bits;
        set_recipe(arena, term, recipe);
    }
    return fits || is_cast;
}

static bool convert(Arena *arena, Term *term, const AbiType *type, bool is_cast) {
    Note note = note_of(term);
    bool is_composite = type->kind >= ABI_FIXED_ARRAY || term->type->kind >= ABI_FIXED_ARRAY;
    if (is_composite || (abi_is_scalar(term->type) && term_has_signature(term)))
        return string_equal(type->canonical, term->type->canonical);
    if (abi_is_scalar(type)) return convert_to_scalar(arena, term, type, is_cast);
    if (!is_made_of_bytes(term)) return false;
    *term = term_of_bytes(arena, type->canonical, (Encoded){packed(arena, term), note.recipes});
    return true;
}

bool term_convert(Arena *arena, Term *term, const AbiType *type, bool is_cast, Error *error) {
    Term given = *term;
    if (convert(arena, term, type, is_cast)) return true;
    if (given.type->kind == ABI_UINT)
        return FAIL(error, "%s is not a valid %s", word_decimal(given.word).text, type->canonical);
    if (given.type->kind == ABI_INT && word_is_negative(given.word) && type->kind == ABI_UINT)
        return FAIL(error, "-%s is not a valid %s: it is below zero", word_decimal(word_negate(given.word)).text,
                    type->canonical);
    return FAIL(error, "this %s is not a valid %s", term_has_signature(&given) ? "signature" : given.type->canonical,
                type->canonical);
}

// Does to a recipe what was done to its number. False if it would then round in another way.
static bool follow(Recipe *recipe, char symbol, Word operand) {
    uint64_t by = word_clamp(operand);
    if (by > INT32_MAX) return false;
    if (symbol == '+' || symbol == '-')
        return !__builtin_add_overflow(recipe->plus, symbol == '+' ? (int32_t)by : -(int32_t)by, &recipe->plus);
    if (recipe->plus) return false;
    if (symbol == '*')
        return recipe->share % WHOLE_SHARE == 0 && !__builtin_mul_overflow(recipe->share, by, &recipe->share);
    if (symbol != '/' || !by || recipe->share % by) return false;
    recipe->share /= (uint32_t)by;
    return true;
}

static bool is_number(const Term *term) {
    return term->type->kind <= ABI_INT && !term_has_signature(term);
}

bool term_is_beyond(const Term *term) {
    return note_of(term).is_beyond;
}

static void init_exact(mpz_t number, const Term *term) {
    bool is_negative = term->type->kind == ABI_INT && word_is_negative(term->word);
    Word size = is_negative ? word_negate(term->word) : term->word;
    mpz_init(number);
    mpz_import(number, COUNT_OF(size.limb), -1, sizeof *size.limb, 0, 0, size.limb);
    if (is_negative) mpz_neg(number, number);
    if (term_is_beyond(term)) mpz_setbit(number, WORD_BITS);
}

// Leaves the result in `a`.
static bool compute_exactly(mpz_t a, char symbol, const mpz_t b, Error *error) {
    enum { LARGE = WORD_BITS + 2 }; // from this exponent on, only whether it is odd matters
    if ((symbol == '/' || symbol == '%') && !mpz_sgn(b)) return FAIL(error, "it divides by zero");
    if (symbol == '^' && mpz_sgn(b) < 0) return FAIL(error, "an exponent is below zero");
    switch (symbol) {
    case '+': mpz_add(a, a, b); break;
    case '-': mpz_sub(a, a, b); break;
    case '*': mpz_mul(a, a, b); break;
    case '/': mpz_tdiv_q(a, a, b); break;
    case '%': mpz_tdiv_r(a, a, b); break;
    default: mpz_pow_ui(a, a, mpz_cmp_ui(b, LARGE) < 0 ? mpz_get_ui(b) : LARGE + mpz_fdiv_ui(b, 2));
    }
    return true;
}

// It is an int256 if it must be, or if it `is_signed` and can be.
static bool term_of_exact(Arena *arena, Term *term, const mpz_t number, bool is_signed, Error *error) {
    bool is_negative = mpz_sgn(number) < 0, fits = mpz_sizeinbase(number, 2) <= WORD_BITS;
    Word word = word_of(0);
    if (fits) mpz_export(word.limb, NULL, -1, sizeof *word.limb, 0, 0, number);
    if (is_negative) word = word_negate(word);
    *term = term_of_word(arena, is_negative || (is_signed && !word_is_negative(word)) ? "int256" : "uint256", word);
    return (fits && (!is_negative || word_is_negative(word))) || FAIL(error, TERM_TOO_LARGE);
}

static bool reckon(Arena *arena, Term *result, const Term *left, char symbol, const Term *right, Error *error) {
    mpz_t a, b;
    init_exact(a, left);
    init_exact(b, right);
    bool is_done = true;
    if (symbol == '^' && mpz_cmp_ui(a, 2) == 0 && mpz_cmp_ui(b, WORD_BITS) == 0) {
        *result = term_of_word(arena, "uint256", word_of(0));
        set_note(arena, result, (Note){.is_beyond = true});
    } else {
        is_done = compute_exactly(a, symbol, b, error) &&
                  term_of_exact(arena, result, a, left->type->kind == ABI_INT || right->type->kind == ABI_INT, error);
    }
    mpz_clears(a, b, NULL);
    return is_done;
}

bool term_compute(Arena *arena, Term *left, char symbol, Term right, Error *error) {
    if (!is_number(left) || !is_number(&right)) return FAIL(error, "only numbers can be reckoned with");
    Term result;
    if (!reckon(arena, &result, left, symbol, &right, error)) return false;
    const Recipe *first = multiple_of(left), *second = multiple_of(&right);
    bool commutes = symbol == '+' || symbol == '*', is_share = first ? !second : second && commutes;
    Recipe recipe = is_share ? *(first ?: second) : (Recipe){0};
    recipe.bits = WORD_BITS;
    const Term *operand = first ? &right : left;
    if (is_share && result.type->kind == ABI_UINT && !term_is_beyond(operand) && follow(&recipe, symbol, operand->word))
        set_recipe(arena, &result, recipe);
    *left = result;
    return true;
}

// Gathers the recipes of leaves, in the order of their encoding.
typedef struct Gatherer {
    RecipeList recipes;
    size_t next_part, parts_due; // where the r or s of a signature must come, and how many of those
    bool is_disordered;
} Gatherer;

static void gather(Gatherer *g, const Term *leaf, size_t offset) {
    Note note = note_of(leaf);
    g->is_disordered |= note.is_r_or_s ? !g->parts_due || offset != g->next_part : g->parts_due > 0;
    g->parts_due -= g->parts_due > 0;
    g->next_part = offset + WORD_SIZE;
    if (multiple_of(leaf) && !term_share(leaf)) return;
    FOR_EACH (recipe, &note.recipes) {
        vector_push(&g->recipes, *recipe);
        vector_last(&g->recipes)->place += (uint32_t)offset;
        if (abi_is_scalar(leaf->type) && recipe_signs(recipe)) g->parts_due = 2;
    }
}

static bool finish(Gatherer *g, Arena *arena, Encoded *encoded, Error *error) {
    encoded->recipes = (Recipes){ARENA_COPY_ITEMS(arena, g->recipes), g->recipes.count};
    vector_free(&g->recipes);
    return !(g->is_disordered || g->parts_due) ||
           FAIL(error, "a signature is either bytes, or the three words v, r and s in that order");
}

// Gives the place of the leaf that follows the term's.
static const AbiLeaf *gather_all(Gatherer *g, const Term *term, const AbiLeaf *place, size_t start) {
    if (term->type->kind < ABI_FIXED_ARRAY) gather(g, term, start + place++->offset);
    FOR_EACH (item, term) place = gather_all(g, item, place, start);
    return place;
}

bool term_encode(Arena *arena, Encoded *encoded, Bytes prefix, const Term *tuple, Error *error) {
    encoded->data = abi_encode(arena, prefix, tuple);
    Gatherer g = {0};
    AbiLeaves leaves = {0};
    if (abi_find_leaves(&leaves, tuple->type, bytes_after(encoded->data, prefix.size)))
        gather_all(&g, tuple, leaves.items, prefix.size);
    vector_free(&leaves);
    return finish(&g, arena, encoded, error);
}

// An array's items keep their whole words. A number that is cut shorter has no recipe.
static bool pack(Gatherer *g, Arena *arena, Text *data, const Term *term, bool is_in_array) {
    if (term->type->kind == ABI_TUPLE || (is_in_array && term->type->dynamic)) return false;
    FOR_EACH (item, term)
        if (!pack(g, arena, data, item, true)) return false;
    if (term->type->kind >= ABI_FIXED_ARRAY) return true;
    Term whole = is_in_array ? term_of_word(arena, "uint256", term->word) : *term;
    Bytes bytes = packed(arena, &whole);
    if (abi_is_byte_string(term->type) || bytes.size == WORD_SIZE)
        gather(g, term, data->length);
    else
        g->is_disordered |= term_has_signature(term);
    if (bytes.size) text_append(data, bytes.data, bytes.size);
    return true;
}

bool term_pack(Arena *arena, Encoded *encoded, const Term *tuple, Error *error) {
    Gatherer g = {0};
    Text data = {0};
    bool is_packed = true;
    FOR_EACH (item, tuple) is_packed = is_packed && pack(&g, arena, &data, item, false);
    encoded->data = bytes_copy(arena, text_bytes(&data));
    text_free(&data);
    return finish(&g, arena, encoded, error) &&
           (is_packed || FAIL(error, "a struct, or an array of values without a fixed size, cannot be packed"));
}
