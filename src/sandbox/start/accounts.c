#include "sandbox/start/accounts.h"

#include "analysis/layout/layout.h"
#include "evm/precompiles/precompiles.h"
#include "sandbox/cheats/labels.h"
#include "sandbox/start/contracts.h"
#include "sandbox/start/custodians.h"
#include "sandbox/transact.h"

enum { PARTICIPANT_LIMIT = 24, CHEAT_ADDR = 0xffa18649, CHEAT_DEAL = 0xc88a5e6d, CHEAT_LABEL = 0xc657c718 };

typedef VECTOR(Participant) Participants;

// Nobody acts for a contract, except for the test itself.
static Participant *note(Participants *list, Sandbox *sandbox, Address address) {
    FOR_EACH (known, list)
        if (word_equal(known->address, address)) return known;
    bool is_test = word_equal(address, start_address(sandbox));
    if (word_is_zero(address) || list->count == PARTICIPANT_LIMIT ||
        (sandbox_account(sandbox, address)->code->bytes.size && !is_test))
        return NULL;
    vector_push(list, (Participant){.address = address, .is_trusted = is_test});
    return vector_last(list);
}

static void note_cheat(Participants *list, Sandbox *sandbox, const SeenCall *seen) {
    uint32_t selector = abi_selector_of(seen->data);
    Word first = word_at(seen->data, SELECTOR_SIZE);
    if (selector == CHEAT_DEAL || selector == CHEAT_LABEL) note(list, sandbox, word_to_address(first));
    Participant *keyed = selector == CHEAT_ADDR ? note(list, sandbox, word_at(seen->output, 0)) : NULL;
    if (keyed) keyed->key = first;
}

static bool gives_role(const SeenCall *seen, Address address) {
    if (word_equal(seen->sender, address)) return opcode_is_create(seen->opcode);
    return (opcode_is_create(seen->opcode) || word_is_zero(seen->moved)) && holds_address(seen->data, address);
}

// A plain transfer, or a mint, only funds an account.
static bool gives_stake(Sandbox *sandbox, const SeenCall *seen, Address address) {
    return seen->depth == 1 && opcode_is_call(seen->opcode) &&
           sandbox_account(sandbox, seen->recipient)->code->bytes.size &&
           (!LISTS_ADDRESS(&sandbox->catalog.tokens, seen->recipient) || !word_is_zero(seen->value)) &&
           (word_equal(seen->sender, address) || holds_address(seen->data, address));
}

static void list_participants(Participants *list, Sandbox *sandbox, const Transcript *transcript) {
    FOR_EACH (seen, &transcript->calls) {
        if (!seen->depth || seen->is_undone) continue;
        if (word_equal(seen->recipient, CHEATS_ADDRESS))
            note_cheat(list, sandbox, seen);
        else if (seen->opcode != OP_DELEGATECALL)
            note(list, sandbox, seen->sender);
    }
    FOR_EACH (payee, &transcript->payees) note(list, sandbox, *payee);

    FOR_EACH (seen, &transcript->calls) {
        if (!seen->depth || seen->is_undone || sandbox_account(sandbox, seen->recipient)->native) continue;
        FOR_EACH (participant, list) {
            participant->is_trusted |= gives_role(seen, participant->address);
            if (gives_stake(sandbox, seen, participant->address))
                participant->stake = word_add(participant->stake, seen->moved);
        }
    }
}

// Custodians do not act. Nor does a user at a precompile's address, which cannot be paid as others are. An owner there
// does.
static void keep_those_who_act(Arena *arena, Actors *actors, Participants *list, Sandbox *sandbox,
                               const Transcript *transcript) {
    Address *custodians = ARENA_ARRAY(arena, Address, list->count);
    size_t kept = 0;
    FOR_EACH (participant, list)
        if (participant->is_trusted && start_is_custodian(sandbox, transcript, participant->address))
            custodians[actors->custodians.count++] = participant->address;
        else if (participant->is_trusted || !precompile_at(participant->address, sandbox->subject->rules.fork))
            list->items[kept++] = *participant;
    actors->custodians.items = custodians;
    list->count = kept;
}

static bool is_one_address(const AbiType *tuple) {
    return tuple->count == 1 && tuple->items->kind == ABI_ADDRESS;
}

// A state variable of the test's, or a constant that has a getter. Adds the names that it passes over to the list.
static bool find_variable(Sandbox *sandbox, const char *name, Address *address, Text *others) {
    const Subject *subject = sandbox->subject;
    Account *test = sandbox_account(sandbox, start_address(sandbox));
    Layout layout = layout_of(&sandbox->arena, subject->project, subject->contract);
    FOR_EACH (field, &layout) {
        if (field->type->kind != STORAGE_SCALAR || field->type->abi.kind != ABI_ADDRESS) continue;
        *address =
            word_to_address(word_shr(state_slot(&sandbox->vm->state, test, field->slot)->value, 8ull * field->offset));
        if (string_equal(field->name, name)) return true;
        if (!word_is_zero(*address) && !sandbox_account(sandbox, *address)->code->bytes.size)
            text_printf(others, ", %s", field->name);
    }
    FOR_EACH (getter, &subject->contract->abi.functions) {
        if (!string_equal(getter->name, name) || getter->inputs->count || !is_one_address(getter->outputs)) continue;
        *address = word_to_address(word_at(sandbox_ask(sandbox, test->address, getter->prefix), 0));
        return true;
    }
    return false;
}

static bool find_label(const Sandbox *sandbox, const Participants *list, const char *name, Address *address) {
    FOR_EACH (participant, list) {
        if (!string_equal(cheats_label(sandbox, participant->address) ?: "", name)) continue;
        *address = participant->address;
        return true;
    }
    return false;
}

static bool find_attacker(Sandbox *sandbox, const Participants *list, const char *name, Address *address,
                          Error *error) {
    Text others = {0};
    bool is_found = string_starts_with(name, "0x")
                        ? strlen(name) == 2 + 2 * ADDRESS_SIZE && word_parse(address, name)
                        : find_variable(sandbox, name, address, &others) || find_label(sandbox, list, name, address);
    FOR_EACH (participant, list) {
        const char *label = cheats_label(sandbox, participant->address);
        if (label && !strstr(text_string(&others), label)) text_printf(&others, ", %s", label);
    }
    const char *set_up = sandbox->subject->contract->name;
    if (!is_found)
        error_format(error, "--attacker: %s is no address, and no label or state variable of %s%s%s", name, set_up,
                     others.length ? "; its accounts are:" : "", text_string(&others) + (others.length > 0));
    text_free(&others);
    if (!is_found) return false;
    if (word_is_zero(*address)) return FAIL(error, "--attacker: %s leaves %s at zero", set_up, name);
    return !sandbox_account(sandbox, *address)->code->bytes.size ||
           FAIL(error, "--attacker: %s is a contract; name an account without code", name);
}

// The one that made the most contracts.
static Address choose_deployer(const Participants *list, const Transcript *transcript, const Actors *actors) {
    Address deployer = actors->deployer;
    size_t most = 0;
    FOR_EACH (participant, list) {
        size_t count = participant->is_trusted;
        FOR_EACH (seen, &transcript->calls)
            count += seen->depth && opcode_is_create(seen->opcode) && word_equal(seen->sender, participant->address);
        if (count <= most || is_attacker(actors, participant->address)) continue;
        deployer = participant->address;
        most = count;
    }
    return deployer;
}

// The set-up's own users take these parts, by their labels where those agree.
static void choose_users(Actors *actors, const Sandbox *sandbox, const Participants *list) {
    bool is_cast[ACTOR_COUNT] = {0};
    for (int by_label = 1; by_label >= 0; by_label--) {
        for (size_t part = 1; part <= 2; part++) {
            FOR_EACH (user, list) {
                bool is_free = !word_equal(user->address, actors->alice) && !word_equal(user->address, actors->bob);
                if (is_cast[part] || !is_free || !is_user(actors, user->address) ||
                    (by_label && strcasecmp(cheats_label(sandbox, user->address) ?: "", actor_name(part)) != 0))
                    continue;
                actors->all[part] = user->address;
                is_cast[part] = true;
            }
        }
    }
}

bool start_choose_actors(Arena *arena, Actors *actors, Sandbox *sandbox, const Transcript *transcript,
                         const char *attacker, Error *error) {
    Participants list = {0};
    list_participants(&list, sandbox, transcript);
    *actors = KEYED_ACTORS;
    keep_those_who_act(arena, actors, &list, sandbox, transcript);
    actors->participants.items = ARENA_COPY_ITEMS(arena, list);
    actors->participants.count = list.count;
    bool is_chosen = !attacker || find_attacker(sandbox, &list, attacker, &actors->attacker, error);
    actors->deployer = choose_deployer(&list, transcript, actors);
    choose_users(actors, sandbox, &list);
    vector_free(&list);
    return is_chosen;
}
