#include "proof/shrink.h"

#include "abi/value.h"

enum { ROUND_LIMIT = 4, WORK_LIMIT = 600000, PATTERN_WORK_LIMIT = 30000, BISECTION_LIMIT = 24, GROWTH_LIMIT = 4 };

static const Word ONE_ETHER = {{1000000000000000000}};

typedef struct Shrinker {
    Replayer *replayer;
    Case *best;
    Call *variant;
    size_t capacity; // of the variant, and of the case's sequence
    size_t successes;
    uint64_t work_limit;
    uint32_t least_harm;

    // The call being worked on. A success may cut the sequence short of it.
    size_t index;
    Call call;
} Shrinker;

static const Rules *rules_of(const Shrinker *s) {
    return &s->replayer->sandbox->subject->rules;
}

static bool try_variant(Shrinker *s, size_t count) {
    if (replayer_work(s->replayer) >= s->work_limit || (s->replayer->stop && *s->replayer->stop)) return false;
    bool shows = replayer_try(s->replayer, s->best, (Sequence){s->variant, count}, s->least_harm);
    s->successes += shows;
    return shows;
}

static size_t copy_best(Shrinker *s) {
    memcpy(s->variant, s->best->sequence.items, s->best->sequence.count * sizeof(Call));
    return s->best->sequence.count;
}

static bool try_without(Shrinker *s, size_t first, size_t length) {
    size_t count = copy_best(s), next = first + length;
    for (size_t i = next; next < count && i-- > first;) {
        call_inherit_delays(&s->variant[next], &s->variant[i]);
        call_fit_delays(&s->variant[next], rules_of(s));
        if (!s->variant[next].loan) s->variant[next].loan = s->variant[i].loan;
    }
    memmove(s->variant + first, s->variant + next, (count - next) * sizeof(Call));
    return try_variant(s, count - length);
}

// What a suite asserts at the end of a run may be that the run did something. Without its calls, such a witness would
// show on any code.
static bool fails_for_want_of_calls(Shrinker *s) {
    Call last = *vector_last(&s->best->sequence);
    if (last.function != s->replayer->sandbox->closing.function) return false;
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

static bool try_call(Shrinker *s, Call changed) {
    call_fit_delays(&changed, rules_of(s));
    if (s->index >= s->best->sequence.count || call_is_copy(&changed, &s->call)) return false;
    size_t count = copy_best(s);
    s->variant[s->index] = changed;
    if (!try_variant(s, count)) return false;
    s->call = changed;
    return true;
}

// Tries the call with one field changed.
#define TRY_WITH(s, field, ...)      \
    ({                               \
        Call changed = (s)->call;    \
        changed.field = __VA_ARGS__; \
        try_call(s, changed);        \
    })

// A number somewhere in the call, and the way to try another in its place.
typedef struct Number Number;
struct Number {
    bool (*try)(Shrinker *s, const Number *number, Word value);
    Word value;
    const AbiLeaf *leaf;
};

static bool try_value(Shrinker *s, const Number *number UNUSED, Word value) {
    return TRY_WITH(s, value, value);
}

static bool try_forced_ether(Shrinker *s, const Number *number UNUSED, Word value) {
    return TRY_WITH(s, forced_ether, value);
}

static bool try_loan(Shrinker *s, const Number *number UNUSED, Word value) {
    Loan loan = {s->call.loan->token, value};
    return TRY_WITH(s, loan, word_is_zero(value) ? NULL : arena_copy(&s->replayer->arena, &loan, sizeof loan));
}

static bool try_block_delay(Shrinker *s, const Number *number UNUSED, Word value) {
    return TRY_WITH(s, block_delay, (uint32_t)value.limb[0]);
}

static bool try_argument(Shrinker *s, const Number *number, Word value) {
    Call changed = s->call;
    word_store(call_edit_arguments(&s->replayer->arena, &changed, number->leaf->offset), value);
    return try_call(s, changed);
}

static bool try_reply(Shrinker *s, const Number *number, Word value) {
    Call changed = s->call;
    call_edit_reply(&s->replayer->arena, &changed, number->leaf->offset)->word = value;
    return try_call(s, changed);
}

// Towards 0, then the least power of ten that will do, then one or two significant digits.
static void shrink_number(Shrinker *s, Number number) {
    if (word_is_zero(number.value) || number.try(s, &number, word_of(0))) return;
    Word powers[78], ten = word_of(10);
    size_t count = 0;
    for (Word power = word_of(1); count < COUNT_OF(powers) && word_less(power, number.value);
         power = word_mul(power, ten))
        powers[count++] = power;
    if (!count || number.try(s, &number, powers[0])) return;
    size_t fails = 0;
    for (size_t works = count; works - fails > 1;) {
        size_t middle = (fails + works) / 2;
        if (number.try(s, &number, powers[middle]))
            number.value = powers[works = middle];
        else
            fails = middle;
    }
    Word unit = powers[fails];
    for (int digits = 0; digits < 2 && !word_is_zero(unit); digits++, unit = word_div(unit, ten)) {
        Word low = word_div(number.value, unit);
        for (uint64_t multiple = digits ? word_clamp(low) : 2; multiple <= word_clamp(low); multiple++) {
            Word candidate = word_mul(unit, word_of(multiple));
            if (word_equal(candidate, number.value) || number.try(s, &number, candidate)) return;
        }
    }
}

// One ether reads better than one wei, where either will do.
static void shrink_ether(Shrinker *s, Number number) {
    if (word_is_zero(number.value) || number.try(s, &number, word_of(0))) return;
    if (!word_equal(number.value, ONE_ETHER) && !number.try(s, &number, ONE_ETHER)) shrink_number(s, number);
}

// In whole days, hours or minutes if that is possible.
static void shrink_time_delay(Shrinker *s) {
    static const uint32_t units[] = {86400, 3600, 60, 1};
    if (!s->call.time_delay || TRY_WITH(s, time_delay, 0)) return;
    uint32_t fails = 0;
    for (size_t i = 0; i < COUNT_OF(units) && !fails; i++) {
        for (int turn = 0; turn < BISECTION_LIMIT; turn++) {
            uint32_t middle = (uint32_t)(((uint64_t)fails + s->call.time_delay) / 2 / units[i] * units[i]);
            if (middle <= fails) middle = fails + units[i];
            if (middle <= fails || middle >= s->call.time_delay) break;
            if (!TRY_WITH(s, time_delay, middle)) fails = middle;
        }
    }
}

static void shrink_replies(Shrinker *s) {
    if (s->call.replies.count) TRY_WITH(s, replies, (Replies){0});
    for (size_t i = s->call.replies.count; i--;) {
        Reply reply = s->call.replies.items[i];
        Call changed = s->call;
        *call_edit_reply(&s->replayer->arena, &changed, i) = (Reply){.kind = REPLY_USUAL};
        changed.replies.count -= i + 1 == changed.replies.count;
        if ((reply.kind == REPLY_USUAL && i < changed.replies.count) || try_call(s, changed) ||
            reply.kind != REPLY_DATA)
            continue;
        changed = s->call;
        call_edit_reply(&s->replayer->arena, &changed, i)->size = WORD_SIZE;
        if (reply.size > WORD_SIZE) try_call(s, changed);
        shrink_number(s, (Number){try_reply, reply.word, &(AbiLeaf){.offset = (uint32_t)i}});
    }
}

// The attacker shows that anyone can make a call; a user, that the deployer's powers are not needed.
static void shrink_sender(Shrinker *s) {
    const Sandbox *sandbox = s->replayer->sandbox;
    if (s->call.function->opens) return;
    TRY_WITH(s, relayed, false);
    if (!sandbox->subject->rules.has_attacker) {
        if (s->call.function != sandbox->closing.function) TRY_WITH(s, sender, sandbox->senders.items[0]);
    } else if (!is_attacker(s->call.sender)) {
        bool is_deposit = !word_is_zero(s->call.value);
        if (is_deposit || !TRY_WITH(s, sender, ATTACKER)) TRY_WITH(s, sender, ALICE);
    } else if (!word_is_zero(s->call.value)) {
        // The attacker's own deposit can hide a theft until an honest refund, which would then get the blame.
        Call deposit = s->call;
        deposit.sender = ALICE;
        deposit.relayed = false;
        try_call(s, deposit);
    }
}

static bool try_encoded(Shrinker *s, const AbiValue *arguments) {
    return TRY_WITH(s, data, abi_encode(&s->replayer->arena, s->call.function->abi->prefix, arguments));
}

// Shortens the arrays and strings in a part of the arguments.
static void shorten(Shrinker *s, const AbiValue *arguments, AbiValue *part) {
    bool is_string = abi_is_byte_string(part->type);
    size_t *length = is_string ? &part->bytes.size : &part->count;
    for (size_t cut = *length; cut && (is_string || part->type->kind == ABI_ARRAY); cut = MIN(cut, *length)) {
        *length -= cut;
        if (try_encoded(s, arguments)) continue;
        *length += cut;
        cut /= 2;
    }
    FOR_EACH (item, part) shorten(s, arguments, item);
}

static void shrink_leaf(Shrinker *s, const AbiLeaf *leaf) {
    if (!abi_is_scalar(leaf->type)) return;
    Number number = {try_argument, word_at(call_arguments(&s->call), leaf->offset), leaf};
    // How the contracts were wired together is part of the story, even where the bug does not need it.
    if (s->call.function->opens && leaf->type->kind == ABI_ADDRESS && s->replayer->sandbox->subject->deployed.count > 1)
        return;
    if (word_equal(number.value, ATTACKER_CONTRACT)) try_argument(s, &number, ATTACKER);
    if (leaf->type->kind == ABI_UINT || (leaf->type->kind == ABI_INT && !word_is_negative(number.value)))
        shrink_number(s, number);
    else if (!word_is_zero(number.value) && !try_argument(s, &number, word_of(0)) && leaf->type->kind == ABI_INT &&
             !word_equal(number.value, WORD_MAX))
        try_argument(s, &number, WORD_MAX);
}

// A theft of one wei convinces nobody, where a larger argument would take more.
static void raise_harm(Shrinker *s, const AbiLeaf *leaf) {
    if (!s->least_harm || leaf->type->kind != ABI_UINT || leaf->type->bits < 64) return;
    s->least_harm++;
    try_argument(s, &(Number){.leaf = leaf}, ONE_ETHER);
    s->least_harm = s->best->verdict.suspicion.harm;
}

static void shrink_arguments(Shrinker *s) {
    const AbiFunction *abi = s->call.function->abi;
    AbiValue arguments;
    if (!abi_decode(&s->replayer->arena, &arguments, abi->inputs, call_arguments(&s->call))) return;
    if (!bytes_equal(s->call.data, abi_encode(&s->replayer->arena, abi->prefix, &arguments)) &&
        !try_encoded(s, &arguments))
        return;
    shorten(s, &arguments, &arguments);
    AbiLeaves leaves = {0};
    abi_find_leaves(&leaves, abi->inputs, call_arguments(&s->call));
    s->least_harm = s->best->verdict.suspicion.harm;
    FOR_EACH (leaf, &leaves) {
        raise_harm(s, leaf);
        shrink_leaf(s, leaf);
    }
    s->least_harm = 0;
    vector_free(&leaves);
}

static void shrink_call(Shrinker *s) {
    if (s->best->verdict.assumptions & ASSUME_REPLY) TRY_WITH(s, no_stand_ins, true);
    TRY_WITH(s, start_time, 0);
    TRY_WITH(s, start_block, 0);
    TRY_WITH(s, gas, 0);
    TRY_WITH(s, randomness, 0);
    if (s->call.loan) shrink_number(s, (Number){try_loan, s->call.loan->amount, NULL});
    shrink_replies(s);
    shrink_ether(s, (Number){try_forced_ether, s->call.forced_ether, NULL});
    Call prompt = s->call;
    prompt.time_delay = prompt.block_delay = 0;
    try_call(s, prompt);
    shrink_number(s, (Number){try_block_delay, word_of(s->call.block_delay), NULL});
    shrink_time_delay(s);
    shrink_sender(s);
    shrink_arguments(s);
    shrink_ether(s, (Number){try_value, s->call.value, NULL});
}

// Tries a re-entry as an ordinary call, just before or after the call that it interrupted, or in its place.
static void hoist(Shrinker *s, size_t index, size_t reply) {
    Call outer = s->best->sequence.items[index], inner = call_of_reentry(&outer.replies.items[reply]);
    *call_edit_reply(&s->replayer->arena, &outer, reply) = (Reply){.kind = REPLY_USUAL};
    size_t count = copy_best(s);
    s->variant[index] = inner;
    Call dropped = outer;
    call_move_surroundings(&s->variant[index], &dropped);
    if (try_variant(s, count)) return;
    memmove(s->variant + index + 1, s->variant + index, (count - index) * sizeof(Call));
    for (size_t late = 0; late < 2 && count < s->capacity; late++) {
        s->variant[index + late] = outer;
        s->variant[index + !late] = inner;
        if (try_variant(s, count + 1)) return;
    }
}

static void hoist_reentries(Shrinker *s) {
    const Sequence *sequence = &s->best->sequence;
    for (size_t i = s->replayer->sandbox->subject->deployed.count; i < sequence->count; i++)
        for (size_t reply = 0; i < sequence->count && reply < sequence->items[i].replies.count; reply++)
            if (sequence->items[i].replies.items[reply].kind == REPLY_REENTER) hoist(s, i, reply);
}

// Tries a user's deposit in place of ether that is forced in: one that the sequence makes, or any without arguments.
static void deposit_instead(Shrinker *s, size_t index) {
    const Sandbox *sandbox = s->replayer->sandbox;
    size_t fixed = sandbox->subject->deployed.count;
    for (size_t i = 0; i < s->best->sequence.count + sandbox->targets.count && s->best->sequence.count < s->capacity;
         i++) {
        size_t count = copy_best(s);
        const Target *target = i < count ? NULL : &sandbox->targets.items[i - count];
        Call deposit =
            target ? (Call){target->function, target->address, .data = target->function->abi->prefix} : s->variant[i];
        const AbiFunction *abi = deposit.function->abi;
        if (abi->mutability != ABI_PAYABLE || abi->role == ABI_CONSTRUCTOR || (target && abi->inputs->count)) continue;
        deposit =
            (Call){deposit.function, deposit.target, ALICE, s->variant[index].forced_ether, deposit.data, .gas = 0};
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

static void drop_relays(Shrinker *s) {
    size_t count = copy_best(s), changed = 0;
    for (size_t i = 0; i < count; i++) {
        changed += s->variant[i].relayed;
        s->variant[i].relayed = false;
    }
    if (changed > 1) try_variant(s, count);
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
        hoist_reentries(&s);
        drop_forced_ether(&s);
        drop_relays(&s);
        if (subject->rules.has_attacker) recast(&s, subject->rules.deployer, ALICE);
        if (subject->rules.has_attacker) recast(&s, BOB, ALICE);
        for (s.index = best->sequence.count; s.index--;) {
            if (s.index >= best->sequence.count) continue;
            s.call = best->sequence.items[s.index];
            shrink_call(&s);
        }
        has_changed |= s.successes > 0;
    }
    return has_changed;
}
