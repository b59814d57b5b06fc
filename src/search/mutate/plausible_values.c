#include "search/mutate/plausible_values.h"

#include "oracle/questions.h"
#include "sandbox/attacker/market.h"
#include "search/mutate/values.h"
#include "subject/parameter.h"

enum { MARKER = 0x5a4e5a4e, SOME_GAS = 3000000 };

// The latest of a list come up most.
static Word recent(Generator *gen, const Word *words, size_t count) {
    return words[recent_index(gen, count, 2)];
}

Address plausible_token(Filler *f, const Address *other) {
    Generator *gen = f->gen;
    const Catalog *catalog = gen->catalog;
    const Dealing *dealing = &gen->call_stats[f->target.function->id].dealing;
    if (!catalog->tokens.count) return STAND_INS[0];
    if (!other && dealing->taken.standard && one_in(gen, 2)) return dealing->taken.token;
    if (!other && gen->means.tokens.count && !one_in(gen, 4))
        return recent(gen, gen->means.tokens.items, gen->means.tokens.count);
    size_t index = below(gen, catalog->tokens.count);
    index += other && word_equal(catalog->tokens.items[index], *other);
    return catalog->tokens.items[index % catalog->tokens.count];
}

static Address any_contract(Generator *gen) {
    return RANDOM_ITEM(&gen->random, &gen->catalog->instances).address;
}

static Address any_holder(Filler *f) {
    Generator *gen = f->gen;
    if (!gen->catalog->instances.count || one_in(gen, 3))
        return f->holder = RANDOM_ITEM(&gen->random, &gen->sandbox->senders);
    return f->holder = any_contract(gen);
}

static Address address_for(Filler *f, const AbiType *type) {
    Generator *gen = f->gen;
    Address self = call_caller(f->call);
    const Instance *partner = values_partner(gen, f->call, type);
    if (parameter_is_token(type)) return partner && one_in(gen, 2) ? partner->address : plausible_token(f, NULL);
    if (partner && one_in(gen, 2)) return partner->address;
    if (f->is_attack && parameter_is_giver(type) && !one_in(gen, f->depth ? 8 : 2)) return any_holder(f);
    if (!one_in(gen, parameter_is_taker(type) ? 10 : 3)) return self;
    if (one_in(gen, 2)) return plausible_token(f, NULL);
    return f->is_attack ? any_holder(f) : values_address(gen, f->call);
}

Word plausible_id(Filler *f) {
    Generator *gen = f->gen;
    if (gen->means.ids.count && !one_in(gen, 4)) return recent(gen, gen->means.ids.items, gen->means.ids.count);
    return word_of(below(gen, one_in(gen, 2) ? 2 : 5));
}

static Word marker_of(size_t index) {
    return word_of((uint64_t)MARKER << 32 | index);
}

// Mostly all of it.
static Word share_of(Filler *f, const AbiType *type, Recipe recipe) {
    Generator *gen = f->gen;
    if (!f->shares || f->shares->count == SHARE_LIMIT) return word_of(1);
    recipe.bits = type->bits;
    recipe.share = WHOLE_SHARE;
    if (one_in(gen, 2))
        recipe.share = one_in(gen, 2) ? recipe.share >> (1 + below(gen, 8)) : 1 + (uint32_t)below(gen, WHOLE_SHARE);
    f->shares->items[f->shares->count] = recipe;
    return marker_of(f->shares->count++);
}

static Word share_of_tokens(Filler *f, const AbiType *type, Address holder) {
    const Catalog *catalog = f->gen->catalog;
    bool is_own = LISTS_ADDRESS(&catalog->tokens, f->target.address) && (f->depth || one_in(f->gen, 3));
    if (!catalog->tokens.count && !word_equal(holder, call_caller(f->call)))
        return share_of(f, type, (Recipe){RECIPE_BALANCE, .account = holder});
    return share_of(f, type,
                    (Recipe){RECIPE_VIEW, .account = is_own ? f->target.address : plausible_token(f, NULL),
                             .query = market_encode(&f->gen->scratch, SELECTOR_BALANCE_OF, &holder, 1)});
}

// What the callee says that the caller has, may take or owes.
static Word share_of_holding(Filler *f, const AbiType *type) {
    Generator *gen = f->gen;
    const Target *chosen = NULL;
    size_t seen = 0;
    FOR_EACH (target, &gen->catalog->targets)
        if (word_equal(target->address, f->target.address) && question_is_holding(target->function) &&
            one_in(gen, ++seen))
            chosen = target;
    if (!chosen) return share_of_tokens(f, type, f->holder);
    return share_of(f, type,
                    (Recipe){RECIPE_VIEW, .account = chosen->address,
                             .query = market_encode(&gen->scratch, chosen->function->abi->selector, &f->holder, 1)});
}

static Word power_of_ten(unsigned digits) {
    return word_exp(word_of(10), word_of(digits));
}

static Word amount_for(Filler *f, const AbiType *type) {
    Generator *gen = f->gen;
    const Dealing *dealing = &gen->call_stats[f->target.function->id].dealing;
    if (dealing->takes && dealing->taken.standard == STANDARD_ERC20 && !f->depth && one_in(gen, 3))
        return share_of(f, type,
                        (Recipe){RECIPE_VIEW, .account = dealing->taken.token,
                                 .query = market_encode(&gen->scratch, SELECTOR_BALANCE_OF, &f->holder, 1)});
    switch (below(gen, 16)) {
    case 0 ... 2: return share_of_tokens(f, type, f->holder);
    case 3 ... 4: return share_of_holding(f, type);
    case 5:
        return one_in(gen, 3) ? share_of(f, type, (Recipe){RECIPE_BALANCE, .account = f->target.address})
                              : share_of_tokens(f, type, f->target.address);
    case 6 ... 8:
        if (gen->means.amounts.count) return recent(gen, gen->means.amounts.items, gen->means.amounts.count);
        return power_of_ten(18);
    case 9 ... 10: return word_of(0);
    case 11: return word_of(1);
    case 12: return plausible_id(f);
    case 13: return f->depth ? word_mask(type->bits) : values_number(gen, type->bits);
    default: return power_of_ten((unsigned)below(gen, 23));
    }
}

static Word number_for(Filler *f, const AbiType *type) {
    Generator *gen = f->gen;
    if (type->members) return word_of(below(gen, type->members));
    if (one_in(gen, 12)) return type->bits < LEAST_AMOUNT_BITS ? values_number(gen, type->bits) : amount_for(f, type);
    if (PARAMETER_NAMED(type, "deadline", "expiry", "expiration", "expire", "until", "max", "maximum"))
        return word_mask(type->bits);
    if (PARAMETER_NAMED(type, "min", "minimum", "least", "nonce", "timestamp")) return word_of(one_in(gen, 2));
    if (PARAMETER_NAMED(type, "gas")) return word_of(SOME_GAS);
    if (parameter_is_id(type) || PARAMETER_NAMED(type, "position", "count")) return plausible_id(f);
    if (type->bits < LEAST_AMOUNT_BITS) return one_in(gen, 2) ? plausible_id(f) : values_number(gen, type->bits);
    // Beside a call to pass on, it is ether to send along.
    if (f->wants_payloads && !f->depth && one_in(gen, 2)) return word_of(0);
    return amount_for(f, type);
}

Word plausible_scalar(Filler *f, const AbiType *type) {
    if (type->kind == ABI_ADDRESS) return address_for(f, type);
    if (type->kind == ABI_UINT) return abi_normalise(type, number_for(f, type));
    if (type->kind == ABI_FIXED_BYTES && one_in(f->gen, 2))
        return abi_normalise(type, one_in(f->gen, 2) ? plausible_id(f) : word_of(0));
    return values_scalar(f->gen, f->call, type);
}

Word plausible_word(Filler *f) {
    switch (below(f->gen, 8)) {
    case 0 ... 1: return plausible_token(f, NULL);
    case 2 ... 3: return call_caller(f->call);
    case 4: return any_holder(f);
    case 5: return word_mask(WORD_BITS / 2);
    case 6: return word_of(below(f->gen, 4));
    default: return values_number(f->gen, WORD_BITS);
    }
}

Word plausible_ether(Filler *f) {
    Generator *gen = f->gen;
    Word amount =
        gen->means.amounts.count ? recent(gen, gen->means.amounts.items, gen->means.amounts.count) : word_of(0);
    if (one_in(gen, 3) && word_bit_length(amount) <= ETHER_BITS) return amount;
    return one_in(gen, 6)   ? word_of(0)
           : one_in(gen, 6) ? values_ether(gen)
                            : power_of_ten(17 + (unsigned)below(gen, one_in(gen, 2) ? 4 : 9));
}

void plausible_attach_shares(Filler *f, Call *call) {
    Arena *arena = &f->gen->scratch;
    size_t size = call_arguments(call).size, count = 0;
    Recipe *recipes = ARENA_ARRAY(arena, Recipe, f->shares->count ? size / WORD_SIZE : 0);
    uint8_t *data = f->shares->count ? call_edit_arguments(arena, call, 0) : NULL;
    for (size_t at = 0; data && at + WORD_SIZE <= size; at += SELECTOR_SIZE) {
        uint64_t index = word_clamp(word_sub(word_load(data + at), marker_of(0)));
        if (index >= f->shares->count) continue;
        word_store(data + at, word_of(1));
        recipes[count] = f->shares->items[index];
        recipes[count++].place = (uint32_t)at;
    }
    call->recipes = (Recipes){recipes, count};
}
