#include "sandbox/recipes.h"

#include "sandbox/probe.h"
#include "sandbox/transact.h"
#include "subject/recipe.h"
#include "subject/tree.h"

enum { SIGNATURE_LIMIT = 8, BLANK = 0x51671 };

bool recipes_are_in(const Call *call) {
    FOR_EACH (reply, &call->replies)
        FOR_EACH (inner, &reply->calls)
            if (recipes_are_in(inner)) return true;
    return call->recipes.count;
}

const Call *recipes_work_out_shares(Sandbox *sandbox, const Call *call) {
    Call *copy = ARENA_NEW(&sandbox->latest->arena, Call);
    *copy = call_copy(&sandbox->latest->arena, call);
    FOR_EACH (recipe, &copy->recipes) {
        if (recipe->kind == RECIPE_BALANCE)
            recipe_write_share(copy, recipe, sandbox_account(sandbox, recipe->account)->balance);
        if (recipe->kind != RECIPE_VIEW) continue;
        Probe probe = sandbox->vm->observer ? probe_begin_unseen(sandbox, NULL) : probe_begin(sandbox);
        Result result = sandbox_check(sandbox, recipe->account, recipe->query);
        probe_end(&probe);
        recipe_write_share(copy, recipe, result.status == STATUS_SUCCESS ? word_at(result.output, 0) : word_of(0));
    }
    return copy;
}

// Until its digest is known, each signature is a blank whose `r` tells which it is.
typedef struct Signing {
    Observer observer;
    struct {
        const Call *call;
        const Recipe *recipe;
        Word digest;
        bool is_seen, is_done;
    } items[SIGNATURE_LIMIT];
    size_t count;
} Signing;

static void enter(Observer *observer, const Frame *frame) {
    Signing *signing = (Signing *)observer;
    const Message *message = &frame->message;
    uint64_t index = word_clamp(word_at(message->input, (size_t)2 * WORD_SIZE)) - BLANK;
    if (opcode_is_create(message->opcode) || word_clamp(message->code_account->address) != PRECOMPILE_ECRECOVER ||
        index >= signing->count || signing->items[index].is_seen)
        return;
    signing->items[index].digest = word_at(message->input, 0);
    signing->items[index].is_seen = true;
}

// False if there was nothing new to sign.
static bool sign_those_seen(Signing *signing, const Actors *actors) {
    bool has_signed = false;
    FOR_EACH (item, signing) {
        Word key;
        Signature signature;
        if (!item->is_seen || item->is_done || !actors_find_key(actors, call_actor(item->call, actors), &key) ||
            !key_sign(&signature, key, item->digest))
            continue;
        recipe_write_signature(item->call, item->recipe, signature);
        has_signed = item->is_done = true;
    }
    return has_signed;
}

void recipes_sign(Sandbox *sandbox, const Transaction *transaction, const Call *copy) {
    Signing signing = {.observer = {.enter = enter}};
    for (size_t node = 0; node < tree_size(copy); node++) {
        const Call *call = tree_call(copy, node);
        FOR_EACH (recipe, &call->recipes) {
            if (!recipe_signs(recipe)) continue;
            recipe_write_signature(call, recipe, (Signature){word_of(BLANK + signing.count), word_of(1), 27});
            if (signing.count == SIGNATURE_LIMIT) continue;
            signing.items[signing.count].call = call;
            signing.items[signing.count++].recipe = recipe;
        }
    }
    // The code may not get to one signature until those before it are valid.
    for (size_t round = 0; round < signing.count; round++) {
        Probe probe = probe_begin_unseen(sandbox, &signing.observer);
        sandbox_transact(sandbox, transaction, copy);
        probe_end(&probe);
        if (!sign_those_seen(&signing, sandbox->actors)) return;
    }
}
