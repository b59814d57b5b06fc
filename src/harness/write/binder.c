#include "harness/write/binder.h"

#include "abi/print.h"
#include "analysis/layout/layout.h"
#include "evm/address.h"
#include "evm/keccak.h"
#include "project/solidity/lexer.h"
#include "project/solidity/outline.h"
#include "project/solidity/spelling.h"
#include "sandbox/cheats/labels.h"
#include "sandbox/start/contracts.h"
#include "sandbox/transact.h"

enum { ITEM_LIMIT = 8, NESTING_LIMIT = 4, NONCE_LIMIT = 1024 };

// What print.c and snippets.sol declare.
static const char OWN_NAMES[] =
    " Cheats HarnessDeployment StandInToken WithActors WithContracts actAs actor actorSeed aliceKey allowNfts "
    "allowTokens "
    "anyActor"
    " asActor asRole attackerKey beyond bobKey bound callWith d data digest duration high keys kind limit low message"
    " mixed mostlyActor paid passTime pickActor r result s seed shift sign signature skip spender succeeded v vm who "
    "x ";

void binder_free(Binder *binder) {
    vector_free(&binder->origins);
    map_free(&binder->names);
    map_free(&binder->constants);
}

bool binder_has_name(const Binder *binder, const char *name) {
    return token_is_among(token_of(name), OWN_NAMES) || map_find(&binder->names, hash_string(name)) ||
           symbols_find(&binder->harness->symbols, bytes_of_string(name));
}

const char *binder_new_name(Binder *binder, const char *wish) {
    Arena *arena = &binder->harness->arena;
    const char *stem = spelling_is_identifier(wish) ? wish : spelling_camel_case(arena, wish, false), *name = stem;
    for (unsigned number = 2; !spelling_is_identifier(name) || binder_has_name(binder, name); number++)
        name = arena_printf(arena, "%s_%u", *stem ? stem : "unnamed", number);
    map_add(&binder->names, hash_string(name));
    return name;
}

static bool is_private(const Contract *contract, const char *name) {
    for (Token token = {contract->source ? (const char *)contract->source->text.data : "", 0};
         (token = token_after(token)).length;)
        if (token_is(token, "private") && token_is(token_after(token), name)) return true;
    FOR_EACH (parent, &contract->parents)
        if (is_private(*parent, name)) return true;
    return false;
}

static Word slot_value(Binder *binder, Word slot) {
    Sandbox *sandbox = binder->sandbox;
    return state_slot(&sandbox->vm->state, sandbox_account(sandbox, start_address(sandbox)), slot)->value;
}

static void read_scalar(Binder *binder, const StorageField *field, const char *path) {
    Arena *arena = &binder->harness->arena;
    const StorageType *type = field->type;
    Word value = word_and(word_shr(slot_value(binder, field->slot), 8ull * field->offset), word_mask(8 * type->size));
    bool is_address = type->abi.kind == ABI_ADDRESS;
    if (word_is_zero(value) || !(is_address || type->is_wrapped || type->abi.kind == ABI_FIXED_BYTES) ||
        (type->size != ADDRESS_SIZE && type->size != WORD_SIZE))
        return;
    bool is_word = type->size == WORD_SIZE;
    const char *plain = is_word ? "bytes32" : "address";
    const char *expression = type->is_wrapped ? arena_printf(arena, "abi.decode(abi.encode(%s), (%s))", path, plain)
                             : is_word        ? path
                                              : arena_printf(arena, "address(%s)", path);
    vector_push(&binder->origins, (Origin){value, field->name, expression, is_word, true});
}

static void read_field(Binder *binder, const StorageField *field, const char *path, unsigned depth) {
    Arena *arena = &binder->harness->arena;
    const StorageType *type = field->type;
    if (type->kind == STORAGE_SCALAR) read_scalar(binder, field, path);
    if (depth == NESTING_LIMIT) return;
    FOR_EACH (member, &type->members) {
        StorageField inner = {member->name, member->type, word_add(field->slot, member->slot), member->offset};
        read_field(binder, &inner, arena_printf(arena, "%s.%s", path, member->name), depth + 1);
    }
    if ((type->kind != STORAGE_ARRAY && type->kind != STORAGE_FIXED_ARRAY) || type->element->size < ADDRESS_SIZE)
        return;
    uint8_t slot[WORD_SIZE];
    word_store(slot, field->slot);
    bool is_fixed = type->kind == STORAGE_FIXED_ARRAY;
    Word first = is_fixed ? field->slot : keccak((Bytes){slot, sizeof slot});
    for (uint64_t i = 0; i < MIN(word_clamp(is_fixed ? type->length : slot_value(binder, field->slot)), ITEM_LIMIT);
         i++) {
        StorageField item = {arena_printf(arena, "%s%u", field->name, (unsigned)i), type->element,
                             word_add(first, word_mul(word_of(i), type->element->slots)), 0};
        read_field(binder, &item, arena_printf(arena, "%s[%u]", path, (unsigned)i), depth + 1);
    }
}

static void add_creations(Binder *binder, Address creator, const char *spelled) {
    Arena *arena = &binder->harness->arena;
    for (uint64_t nonce = 0; nonce < MIN(sandbox_account(binder->sandbox, creator)->nonce, NONCE_LIMIT); nonce++)
        vector_push(&binder->origins,
                    (Origin){address_of_create(creator, nonce), NULL,
                             arena_printf(arena, "vm.computeCreateAddress(%s, %u)", spelled, (unsigned)nonce), false,
                             false});
}

void binder_read_variables(Binder *binder) {
    const Subject *audit = binder->harness->audit;
    Layout layout = layout_of(&binder->harness->arena, audit->project, audit->contract);
    vector_push(&binder->origins, (Origin){start_address(binder->sandbox), "deployer", "address(this)", false, true});
    // A plain variable has a better name than a field of a struct.
    for (int is_scalar = 1; is_scalar >= 0; is_scalar--) {
        FOR_EACH (field, &layout) {
            size_t first = binder->origins.count;
            if ((field->type->kind == STORAGE_SCALAR) == is_scalar && spelling_is_identifier(field->name))
                read_field(binder, field, field->name, 0);
            for (size_t i = first; i < binder->origins.count && is_private(audit->contract, field->name); i++)
                binder->origins.items[i].expression = NULL;
        }
    }
}

static void add_views(Binder *binder, Binding binding) {
    Arena *arena = &binder->harness->arena;
    FOR_EACH (view, &binding.contract->abi.functions) {
        const AbiType *result = view->outputs->items;
        if (view->mutability > ABI_VIEW || view->inputs->count || view->outputs->count != 1) continue;
        bool is_word = string_equal(result->internal_type, "bytes32");
        bool is_address = result->kind == ABI_ADDRESS && (string_starts_with(result->internal_type, "address") ||
                                                          string_starts_with(result->internal_type, "contract "));
        Word value =
            is_word || is_address ? word_at(sandbox_ask(binder->sandbox, binding.value, view->prefix), 0) : word_of(0);
        if (word_is_zero(value)) continue;
        const char *call =
            arena_printf(arena, "%s(payable(d.%s)).%s()", binding.contract->name, binding.name, view->name);
        vector_push(
            &binder->origins,
            (Origin){value, view->name, is_word ? call : arena_printf(arena, "address(%s)", call), is_word, false});
    }
}

bool binder_import(Binder *binder, const Contract *contract) {
    Harness *harness = binder->harness;
    if (!contract || !contract->source || contract->is_vyper || !spelling_is_identifier(contract->name) ||
        token_is_among(token_of(contract->name), OWN_NAMES))
        return false;
    Strings ranges = outline_read(&harness->arena, (const char *)contract->source->text.data).ranges;
    return version_satisfies(version_find(harness->audit->contract->compiler_version), ranges) &&
           symbols_add(&harness->symbols, contract->name, contract->source);
}

// A proxy is used as what it stands for, which has more functions.
static const Contract *type_at(Binder *binder, Address address) {
    const Contract *best = NULL;
    FOR_EACH (target, &binder->sandbox->catalog.targets) {
        const Contract *contract = target->function->contract;
        if (word_equal(target->address, address) &&
            (!best || contract->abi.functions.count > best->abi.functions.count))
            best = contract;
    }
    return binder_import(binder, best) ? best : NULL;
}

void binder_bind_as(Binder *binder, Origin origin, const char *name) {
    Harness *harness = binder->harness;
    Binding binding = {name, origin.value, origin.is_word ? NULL : type_at(binder, origin.value), origin.is_word};
    map_add(&binder->names, hash_string(name));
    vector_push(&harness->bindings, binding);
    text_printf(origin.is_variable ? &harness->variables : &harness->set_up, "%s.%s = %s;\n",
                origin.is_variable ? "harness_" : "d", name, origin.expression);
}

const Binding *binder_find(const Binder *binder, Word value) {
    FOR_EACH (binding, &binder->harness->bindings)
        if (word_equal(binding->value, value)) return binding;
    return NULL;
}

static const char *name_of_instance(const Sandbox *sandbox, Address address) {
    FOR_EACH (instance, &sandbox->catalog.instances)
        if (word_equal(instance->address, address)) return instance->name;
    return NULL;
}

static bool find_origin(const Binder *binder, Origin *found, Word value, bool is_word) {
    Sandbox *sandbox = binder->sandbox;
    Arena *arena = &binder->harness->arena;
    bool has_code = !is_word && sandbox_account(sandbox, value)->code->bytes.size;
    const char *wish = NULL;
    FOR_EACH (origin, &binder->origins) {
        if (!word_equal(origin->value, value) || origin->is_word != is_word) continue;
        // What one contract calls another is often too general a name.
        if (!wish && has_code && !origin->is_variable && name_of_instance(sandbox, value))
            wish = spelling_camel_case(arena, name_of_instance(sandbox, value), false);
        wish = wish ?: origin->wish;
        if (!origin->expression) continue;
        *found = *origin;
        found->wish = wish ?: "account";
        return true;
    }
    if (is_word || has_code || secrets_are_in(sandbox->subject->project->secrets, value)) return false;
    const char *label = cheats_label(sandbox, value);
    *found = (Origin){value, wish ?: spelling_camel_case(arena, label ?: "account", false),
                      arena_string(arena, abi_checksummed(value).text), false, false};
    return true;
}

bool binder_can_bind(const Binder *binder, Word value, bool is_word) {
    return binder_find(binder, value) || find_origin(binder, &(Origin){0}, value, is_word);
}

const Binding *binder_bind(Binder *binder, Word value, bool is_word) {
    Origin origin;
    if (!binder_find(binder, value) && find_origin(binder, &origin, value, is_word))
        binder_bind_as(binder, origin, binder_new_name(binder, origin.wish));
    return binder_find(binder, value);
}

static void bind_targets(Binder *binder) {
    FOR_EACH (target, &binder->sandbox->catalog.targets)
        if (sandbox_account(binder->sandbox, target->address)->code->bytes.size)
            binder_bind(binder, target->address, false);
}

// The order of creations is what a change to the set-up most likely upsets, so views come first.
void binder_bind_contracts(Binder *binder) {
    Harness *harness = binder->harness;
    size_t viewed = 0, counted = 0;
    for (bind_targets(binder); counted < harness->bindings.count; bind_targets(binder)) {
        bool has_viewed_all = viewed == harness->bindings.count;
        Binding binding = harness->bindings.items[has_viewed_all ? counted++ : viewed++];
        if (!has_viewed_all && binding.contract) add_views(binder, binding);
        if (has_viewed_all && !binding.is_word)
            add_creations(binder, binding.value, arena_printf(&harness->arena, "d.%s", binding.name));
    }
}
