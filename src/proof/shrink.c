#include "proof/shrink.h"

#include "proof/simplify.h"
#include "subject/input.h"

enum { ROUND_LIMIT = 4, WORK_LIMIT = 600000, PATTERN_WORK_LIMIT = 30000, GROWTH_LIMIT = 4 };

static bool try_without(Shrinker *s, size_t first, size_t length) {
    size_t count = copy_best(s), next = first + length;
    for (size_t i = next; next < count && i-- > first;) {
        call_inherit_delays(&s->variant[next], &s->variant[i]);
        call_fit_delays(&s->variant[next], &s->replayer->sandbox->subject->rules);
        if (!s->variant[next].loan) s->variant[next].loan = s->variant[i].loan;
    }
    memmove(s->variant + first, s->variant + next, (count - next) * sizeof(Call));
    return try_variant(s, count - length);
}

// What a suite asserts at the end of a run may be that the run did something. Without its calls, such a witness would
// show on any code.
static bool fails_for_want_of_calls(Shrinker *s) {
    Call last = *vector_last(&s->best->sequence);
    if (last.function != s->replayer->sandbox->catalog.closing.function) return false;
    Case alone = *s->best;
    alone.sequence = (Sequence){s->variant, 1};
    *s->variant = last;
    return replayer_try(s->replayer, &alone, alone.sequence, 0);
}

static void remove_calls(Shrinker *s) {
    const Sequence *sequence = &s->best->sequence;
    size_t fixed = s->replayer->sandbox->subject->deployed.count;
    if (sequence->count <= fixed || fails_for_want_of_calls(s)) return;
    for (size_t length = MAX((sequence->count - fixed) / 2, 1); length; length = length == 3 ? 2 : length / 2) {
        // Small groups are tried at every offset: a step and the one that undoes it must go together.
        size_t stride = length > 2 ? length : 1;
        for (size_t end = sequence->count; end >= fixed + length;)
            end = try_without(s, end - length, length) ? MIN(end - length, sequence->count) : end - stride;
    }
}

// Tries a call within a reply as a transaction, just before or after the call that it is in, or in its place.
static bool hoist(Shrinker *s, size_t index, size_t node) {
    Call outer = s->best->sequence.items[index], inner = tree_remove(&s->replayer->arena, &outer, node);
    size_t count = copy_best(s);
    s->variant[index] = inner;
    Call dropped = outer;
    call_move_surroundings(&s->variant[index], &dropped);
    if (try_variant(s, count)) return true;
    if (count == s->capacity) return false;
    memmove(s->variant + index + 1, s->variant + index, (count - index) * sizeof(Call));
    for (size_t late = 0; late < 2; late++) {
        s->variant[index + late] = outer;
        s->variant[index + !late] = inner;
        if (try_variant(s, count + 1)) return true;
    }
    return false;
}

static void hoist_calls(Shrinker *s) {
    const Sequence *sequence = &s->best->sequence;
    for (size_t i = s->replayer->sandbox->subject->deployed.count; i < sequence->count; i++)
        for (size_t node = 1; node < tree_size(&sequence->items[i]) && !hoist(s, i, node);) node++;
}

// Tries a user's deposit in place of ether that is forced in: one that the sequence makes, or any without arguments.
static void deposit_instead(Shrinker *s, size_t index) {
    const Sandbox *sandbox = s->replayer->sandbox;
    size_t fixed = sandbox->subject->deployed.count;
    for (size_t i = 0;
         i < s->best->sequence.count + sandbox->catalog.targets.count && s->best->sequence.count < s->capacity; i++) {
        size_t count = copy_best(s);
        const Target *target = i < count ? NULL : &sandbox->catalog.targets.items[i - count];
        Call deposit =
            target ? (Call){target->function, target->address, .data = target->function->abi->prefix} : s->variant[i];
        const AbiFunction *abi = deposit.function->abi;
        if (abi->mutability != ABI_PAYABLE || abi->role == ABI_CONSTRUCTOR || (target && abi->inputs->count)) continue;
        deposit = (Call){deposit.function, deposit.target, sandbox->actors->alice, s->variant[index].forced_ether,
                         deposit.data,     .gas = 0};
        s->variant[index].forced_ether = word_of(0);
        size_t place = i < index ? MAX(i, fixed) : index;
        memmove(s->variant + place + 1, s->variant + place, (count - place) * sizeof(Call));
        s->variant[place] = deposit;
        if (try_variant(s, count + 1)) return;
    }
}

static void drop_forced_ether(Shrinker *s) {
    for (size_t i = 0; i < s->best->sequence.count; i++)
        if (!word_is_zero(s->best->sequence.items[i].forced_ether)) deposit_instead(s, i);
}

// One actor in place of another throughout, which no change to a single call could do.
static void recast(Shrinker *s, Address from, Address to) {
    size_t count = copy_best(s), changed = 0;
    for (size_t i = s->replayer->sandbox->subject->deployed.count; i < count; i++) {
        if (!word_equal(s->variant[i].sender, from)) continue;
        s->variant[i].sender = to;
        changed++;
    }
    if (changed > 1) try_variant(s, count);
}

// The attacker in place of its contract, as the caller, and then also where it is named.
static void drop_relays(Shrinker *s) {
    const Subject *subject = s->replayer->sandbox->subject;
    for (int renames = 0; renames < 2; renames++) {
        size_t count = copy_best(s), changed = 0;
        for (Call *call = s->variant; call < s->variant + count; call++) {
            Call before = *call;
            call->relayed = false;
            if (renames)
                inputs_rename(&s->replayer->arena, subject, call, ATTACKER_CONTRACT, subject->rules.actors.attacker);
            changed += !call_is_copy(call, &before);
        }
        if (changed > 1 && try_variant(s, count)) return;
    }
}

bool shrink(Replayer *replayer, Case *best) {
    Shrinker s = {.replayer = replayer, .best = best, .capacity = best->sequence.count + GROWTH_LIMIT};
    bool is_pattern = best->verdict.message && best->verdict.severity == SEVERITY_INFO;
    s.work_limit = replayer_work(replayer) + (is_pattern ? PATTERN_WORK_LIMIT : WORK_LIMIT);
    s.variant = ARENA_ARRAY(&replayer->arena, Call, s.capacity);
    copy_best(&s);
    best->sequence.items = arena_copy(&replayer->arena, s.variant, s.capacity * sizeof(Call));
    const Subject *subject = replayer->sandbox->subject;
    bool has_changed = false;
    for (int round = 0; round < ROUND_LIMIT && (!round || s.successes); round++) {
        s.successes = 0;
        remove_calls(&s);
        hoist_calls(&s);
        drop_forced_ether(&s);
        drop_relays(&s);
        const Actors *actors = &subject->rules.actors;
        if (subject->rules.has_attacker) recast(&s, actors->deployer, actors->alice);
        if (subject->rules.has_attacker) recast(&s, actors->bob, actors->alice);
        for (size_t i = best->sequence.count; i--;)
            if (i < best->sequence.count) simplify_call(&s, i);
        has_changed |= s.successes > 0;
    }
    return has_changed;
}
