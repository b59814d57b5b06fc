#include "search/mutate/plausible.h"

#include "sandbox/targets.h"
#include "search/mutate/examples.h"
#include "search/mutate/generate.h"
#include "search/mutate/mutators.h"
#include "search/mutate/plausible_values.h"
#include "subject/selectors.h"

enum { PAYLOAD_DEPTH = 3, LIST_LIMIT = 3, TARGET_TRIES = 24 };

static void fill(Filler *f, AbiValue *value);

static Bytes calldata_for(Filler *f, const Target *target) {
    const AbiFunction *abi = target->function->abi;
    Filler inner = *f;
    inner.target = *target;
    inner.depth++;
    inner.holder = f->target.address;
    AbiValue arguments = abi_zero(&f->gen->scratch, abi->inputs);
    fill(&inner, &arguments);
    return abi_encode(&f->gen->scratch, abi->prefix, &arguments);
}

// One that moves tokens, or any that changes something. What only others may call is just what is worth passing on.
static const Target *inner_target(Filler *f, const Address *address) {
    static const uint32_t movers[] = {SELECTOR_TRANSFER_FROM, SELECTOR_APPROVE, SELECTOR_TRANSFER};
    Generator *gen = f->gen;
    const Catalog *catalog = gen->catalog;
    const Target *chosen = NULL;
    if (!address && catalog->tokens.count && one_in(gen, 3)) {
        Address token = RANDOM_ITEM(&gen->random, &catalog->tokens);
        return targets_find(gen->sandbox, token, movers[below(gen, COUNT_OF(movers))]);
    }
    size_t seen = 0;
    FOR_EACH (target, &catalog->targets)
        if (target->function->abi->role == ABI_FUNCTION && !function_only_reads(target->function) &&
            !target->function->is_mocks && (!address || word_equal(target->address, *address)) && one_in(gen, ++seen))
            chosen = target;
    return chosen;
}

// Makes the bytes a call, and the address, if there is one, its callee.
static void aim(Filler *f, AbiValue *data, AbiValue *address) {
    const Target *target = inner_target(f, address || one_in(f->gen, 3) ? NULL : &f->target.address);
    if (!target) return;
    data->bytes = calldata_for(f, target);
    if (address) address->word = target->address;
}

// A few words, perhaps with a struct or more `bytes` among them, as abi.decode() takes them.
static Bytes encoded(Filler *f) {
    static const char *const shapes[] = {
        "(uint)",       "(uint,uint)",       "(uint,uint,uint)",    "(uint,uint,uint)", "(uint,uint,uint,uint)",
        "(uint,bytes)", "(uint,uint,bytes)", "(uint,(uint,bytes))", "((uint,bytes))",   "((uint,uint,bytes))"};
    Generator *gen = f->gen;
    Error unused = {0};
    AbiValue tuple =
        abi_zero(&gen->scratch, abi_type_parse(&gen->scratch, shapes[below(gen, COUNT_OF(shapes))], &unused));
    for (AbiValue *level = &tuple; level->count; level = vector_last(level)) {
        FOR_EACH (item, level) {
            if (item->type->kind == ABI_UINT) item->word = plausible_word(f);
            if (item->type->kind == ABI_BYTES) aim(f, item, NULL);
        }
    }
    return abi_encode(&gen->scratch, (Bytes){0}, &tuple);
}

static const AbiType *item_type_of(const AbiValue *value) {
    return value->type->kind == ABI_ARRAY ? value->type->items : value->type;
}

// The field of a struct or an argument list that says where these bytes go: by its name, or else mostly the nearest.
static AbiValue *callee_beside(Filler *f, AbiValue *tuple, const AbiValue *data) {
    AbiValue *chosen = NULL;
    FOR_EACH (field, tuple) {
        if (item_type_of(field)->kind != ABI_ADDRESS || field->count != data->count) continue;
        if (strcasestr(field->type->name, "target")) return field;
        if (!chosen || (field < data) != one_in(f->gen, 4)) chosen = field;
    }
    return chosen;
}

static void fill_payloads(Filler *f, AbiValue *tuple) {
    Generator *gen = f->gen;
    FOR_EACH (field, tuple) {
        bool is_list = field->type->kind == ABI_ARRAY;
        if (item_type_of(field)->kind != ABI_BYTES || strcasestr(field->type->name, "sig") ||
            f->depth == PAYLOAD_DEPTH || !(f->wants_payloads || is_list || one_in(gen, 3)))
            continue;
        AbiValue *callee = one_in(gen, 8) ? NULL : callee_beside(f, tuple, field);
        for (size_t i = 0; i < field->count; i++) aim(f, &field->items[i], callee ? &callee->items[i] : NULL);
        if (is_list) continue;
        if (one_in(gen, callee ? 6 : 2))
            field->bytes = encoded(f);
        else
            aim(f, field, callee);
    }
}

// Equal items, or for addresses a path of tokens, or ids in turn.
static void fill_list(Filler *f, AbiValue *list) {
    Generator *gen = f->gen;
    AbiType *type = arena_copy(&gen->scratch, list->type->items, sizeof *type);
    type->name = list->type->name;
    bool is_proof = type->kind == ABI_FIXED_BYTES && !one_in(gen, 4),
         is_path = type->kind == ABI_ADDRESS && one_in(gen, 2);
    bool repeats = !is_path && one_in(gen, 3), counts = type->kind == ABI_UINT && one_in(gen, 3);
    list->count = is_proof ? 0 : is_path && gen->catalog->tokens.count > 1 ? 2 : f->length;
    list->items = ARENA_ARRAY(&gen->scratch, AbiValue, list->count);
    for (size_t i = 0; i < list->count; i++) {
        AbiValue *item = &list->items[i];
        *item = abi_zero(&gen->scratch, type);
        if (i && repeats)
            *item = item[-1];
        else if (counts)
            item->word = abi_normalise(type, i ? word_add(item[-1].word, word_of(1)) : plausible_id(f));
        else if (is_path)
            item->word = plausible_token(f, i ? &item[-1].word : NULL);
        else
            fill(f, item);
    }
}

static void fill(Filler *f, AbiValue *value) {
    Generator *gen = f->gen;
    const AbiType *type = value->type;
    const AbiValue *known =
        type == f->target.function->abi->inputs ? NULL : precedents_value(&gen->precedents, &gen->random, type);
    if (known && !one_in(gen, type->kind == ABI_TUPLE ? 4 : 2) && !(type->dynamic && f->wants_payloads)) {
        *value = generate_copy(gen, *known, type);
    } else if (abi_is_scalar(type)) {
        value->word = plausible_scalar(f, type);
    } else if (type->kind == ABI_ARRAY) {
        fill_list(f, value);
    } else if (type->kind == ABI_STRING) {
        *value = generate_value(gen, f->call, type);
    } else if (type->kind == ABI_BYTES) {
        if (gen->call_stats[f->target.function->id].checks_signatures &&
            (strcasestr(type->name, "sig") || one_in(gen, 2)))
            value->bytes = (Bytes){arena_alloc(&gen->scratch, SIGNATURE_SIZE), SIGNATURE_SIZE};
    } else {
        FOR_EACH (item, value) fill(f, item);
        if (f->is_attack) fill_payloads(f, value);
    }
}

static Filler new_filler(Generator *gen, const Call *call, Shares *shares) {
    return (Filler){gen,
                    call,
                    {call->target, call->function},
                    shares,
                    call_caller(call),
                    .length = 1 + below(gen, LIST_LIMIT),
                    .is_attack = is_attacker(gen->sandbox->actors, call->sender)};
}

// Keeps the shape of a call that has worked, and draws its amounts anew.
static void vary_amounts(Filler *f, Call *call, const Call *example) {
    Generator *gen = f->gen;
    call->data = example->data;
    call->value = example->value;
    inputs_rename(&gen->scratch, gen->subject, call, call_caller(example), call_caller(call));
    inputs_list_arguments(&gen->inputs, gen->subject, call);
    FOR_EACH (input, &gen->inputs) {
        bool is_share = false;
        FOR_EACH (recipe, &example->recipes) is_share |= recipe->place == input->place && !recipe_signs(recipe);
        unsigned bits = word_bit_length(input_get((Sequence){call, 1}, input));
        if (input->type->kind == ABI_UINT && (is_share || (bits > 8 && bits < input->type->bits)) && !one_in(gen, 4))
            word_store(call_edit_arguments(&gen->scratch, call, input->place), plausible_scalar(f, input->type));
    }
}

static void finish(Filler *f, Call *call) {
    Generator *gen = f->gen;
    plausible_attach_shares(f, call);
    if (call_stats_of(gen, call)->checks_signatures) mutate_signature(gen, &(Draft){call, 1, 1, 0});
}

static void fill_call(Filler *f, Call *call) {
    const AbiFunction *abi = call->function->abi;
    AbiValue arguments = abi_zero(&f->gen->scratch, abi->inputs);
    fill(f, &arguments);
    call->data = abi_encode(&f->gen->scratch, abi->prefix, &arguments);
}

Call plausible_call(Generator *gen, const Target *target, Address sender, bool is_relayed) {
    Call call = {target->function, target->address, sender, .relayed = is_relayed};
    Filler filler = new_filler(gen, &call, &(Shares){0});
    const Call *precedent = precedents_call(&gen->precedents, &gen->random, call.function);
    if (precedent && filler.is_attack && one_in(gen, 6)) {
        call.data = precedent->data;
        call.value = precedent->value;
        return call;
    }
    const Call *example = precedent && one_in(gen, 2) ? precedent : examples_of_success(gen, call.function);
    if (example && one_in(gen, example == precedent ? 1 : 3))
        vary_amounts(&filler, &call, example);
    else
        fill_call(&filler, &call);
    if (call.function->abi->mutability == ABI_PAYABLE && (word_is_zero(call.value) || one_in(gen, 2)))
        call.value = plausible_ether(&filler);
    finish(&filler, &call);
    return call;
}

static bool has_bytes(const AbiType *type) {
    for (size_t i = 0;
         type->dynamic && type->kind >= ABI_FIXED_ARRAY && i < (type->kind == ABI_TUPLE ? type->count : 1); i++)
        if (has_bytes(&type->items[i])) return true;
    return type->kind == ABI_BYTES;
}

bool plausible_payload(Generator *gen, Call *call) {
    if (!has_bytes(call->function->abi->inputs)) return false;
    Filler filler = new_filler(gen, call, &(Shares){0});
    filler.is_attack = filler.wants_payloads = true;
    fill_call(&filler, call);
    finish(&filler, call);
    return true;
}

Bytes plausible_inner_call(Generator *gen, const Call *call) {
    Filler filler = new_filler(gen, call, NULL);
    filler.is_attack = filler.wants_payloads = true;
    AbiValue data = {0};
    aim(&filler, &data, NULL);
    return data.bytes;
}
