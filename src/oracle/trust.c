#include "oracle/trust.h"

#include "oracle/oracle.h"
#include "sandbox/ledger.h"

enum { LAST_HASHING_PRECOMPILE = 3 }; // after ecrecover and SHA-256, RIPEMD-160

// Collects the hashes that one call computes, and the words that went into them.
typedef struct Hashes {
    Observer observer;
    VECTOR(Word) digests;
    Map hashed_words;
} Hashes;

static void add_hash(Hashes *hashes, Bytes input, Word digest) {
    vector_push(&hashes->digests, digest);
    // From the end too, since packed encodings often begin with an address.
    for (size_t at = 0; at + WORD_SIZE <= input.size; at += WORD_SIZE) {
        map_add(&hashes->hashed_words, word_hash(word_load(input.data + at)));
        map_add(&hashes->hashed_words, word_hash(word_load(input.data + input.size - WORD_SIZE - at)));
    }
}

static void step(Observer *observer, const Frame *frame, const Step *done) {
    if (done->opcode != OP_KECCAK256 || done->status > STATUS_REVERT) return;
    uint64_t size = word_clamp(done->in[1]);
    add_hash((Hashes *)observer, size ? (Bytes){frame->memory + word_clamp(done->in[0]), size} : (Bytes){0}, done->out);
}

static void leave(Observer *observer, const Frame *frame, const Result *result) {
    const Account *callee = frame->message.code_account;
    uint64_t number = callee ? word_clamp(callee->address) : 0;
    if (number && number <= LAST_HASHING_PRECOMPILE && result->output.size == WORD_SIZE)
        add_hash((Hashes *)observer, frame->message.input, word_load(result->output.data));
}

static Outcome push_observed(Runner *runner, const Call *call, Hashes *hashes) {
    Vm *vm = runner->sandbox->vm;
    hashes->digests.count = 0;
    map_clear(&hashes->hashed_words);
    vm->observer = &hashes->observer;
    vm->stepping = true;
    Outcome outcome = runner_push(runner, call);
    vm->observer = NULL;
    vm->stepping = false;
    return outcome;
}

static bool holds(Bytes data, Word word, size_t offset, size_t size) {
    uint8_t bytes[WORD_SIZE];
    word_store(bytes, word);
    return data.size && memmem(data.data, data.size, bytes + offset, size);
}

// A digest may be cut to the size of an address, from either end.
static bool holds_digest(Bytes data, Word digest) {
    return holds(data, digest, WORD_SIZE - ADDRESS_SIZE, ADDRESS_SIZE) ||
           (word_bit_length(digest) > 8 * ADDRESS_SIZE && holds(data, digest, 0, ADDRESS_SIZE));
}

// True if it has a stretch with no byte repeated. Most data has none, which spares a run on the stepper.
static bool may_hold_digest(Bytes data) {
    size_t run = 0;
    for (size_t i = 1; i < data.size && run < ADDRESS_SIZE / 2; i++)
        run = data.data[i] == data.data[i - 1] ? 0 : run + 1;
    return run == ADDRESS_SIZE / 2;
}

// True if another's call before this one supplied the digest. `opened` has the last of theirs that computed each.
static bool is_sealed(const Actors *actors, Sequence sequence, size_t index, Word digest, const Map *opened) {
    const MapValue *last = map_find(opened, word_hash(digest));
    for (size_t i = last ? last->number + 1 : 0; i < index; i++)
        if (!is_attacker(actors, sequence.items[i].sender) && holds_digest(sequence.items[i].data, digest)) return true;
    return false;
}

Sequence trust_repeat_claim(Arena *arena, Sequence sequence) {
    Sequence longer = {ARENA_ARRAY(arena, Call, sequence.count + 1), sequence.count + 1};
    memcpy(longer.items, sequence.items, sequence.count * sizeof(Call));
    const Call *claim = vector_last(&sequence);
    *vector_last(&longer) = (Call){
        claim->function,          claim->target, claim->sender, claim->value, claim->data, .relayed = claim->relayed,
        .recipes = claim->recipes};
    return longer;
}

bool trust_ends_in_repeat(Sequence sequence) {
    if (sequence.count < 2) return false;
    const Call *last = vector_last(&sequence), *before = last - 1;
    return before->function == last->function && word_equal(before->target, last->target) &&
           bytes_equal(before->data, last->data) && word_equal(before->sender, last->sender) &&
           before->relayed == last->relayed && !call_waits(last);
}

// True if the call just run, the last, is a repeat, and is paid an amount that is hashed or fixed.
static bool claims_twice(Runner *runner, Sequence sequence, const Hashes *hashes) {
    if (!trust_ends_in_repeat(sequence)) return false;
    const Call *last = vector_last(&sequence);
    const Transfers *transfers = ledger_transfers(runner->sandbox);
    bool is_paid = false;
    FOR_EACH (transfer, transfers)
        is_paid |= asset_is_money(transfer->asset) && is_attacker(runner->sandbox->actors, transfer->to) &&
                   (map_find(&hashes->hashed_words, word_hash(transfer->amount)) ||
                    !holds(call_arguments(last), transfer->amount, 0, WORD_SIZE));
    return is_paid;
}

bool trust_is_given_by_hash(Runner *runner, Sequence sequence) {
    bool is_possible = false;
    FOR_EACH (call, &sequence)
        is_possible |= !is_attacker(runner->sandbox->actors, call->sender) && may_hold_digest(call_arguments(call));
    if (!is_possible) return false;
    Hashes hashes = {.observer = {.step = step, .leave = leave}};
    Map opened = {0};
    size_t openings = 0; // by the last two calls
    bool is_given = false;
    runner_seek(runner, (Sequence){sequence.items, runner->sandbox->subject->deployed.count});
    for (size_t i = runner->calls.count; i < sequence.count; i++) {
        const Call *call = &sequence.items[i];
        if (push_observed(runner, call, &hashes).status != STATUS_SUCCESS) continue;
        bool opens = false;
        FOR_EACH (digest, &hashes.digests) {
            if (!is_attacker(runner->sandbox->actors, call->sender)) map_at(&opened, word_hash(*digest))->number = i;
            opens = opens || (is_attacker(runner->sandbox->actors, call->sender) &&
                              is_sealed(runner->sandbox->actors, sequence, i, *digest, &opened));
        }
        is_given |= opens;
        openings += opens && i + 2 >= sequence.count;
    }
    is_given = is_given && !(openings == 2 && claims_twice(runner, sequence, &hashes));
    vector_free(&hashes.digests);
    map_free(&hashes.hashed_words);
    map_free(&opened);
    return is_given;
}

// Gives the call an address that is nobody's, in place of the attacker's.
static void substitute(Arena *arena, const Actors *actors, Call *call) {
    for (size_t at = 0; at + WORD_SIZE <= call_arguments(call).size; at += WORD_SIZE)
        if (is_attacker(actors, word_at(call_arguments(call), at)))
            word_store(call_edit_arguments(arena, call, at), STRANGER);
}

// A payment, or a token's notice of one, goes to a payee. Any other call goes to a contract that is relied on.
static bool relies_on(const Record *record, Address address) {
    FOR_EACH (call, &record->calls)
        if (call->depth && call->code_account && word_equal(call->code_account->address, address) && call->selector &&
            !token_is_callback(call->selector))
            return true;
    return false;
}

bool trust_is_misplaced(Runner *runner, Arena *arena, Sequence sequence) {
    if (!runner->sandbox->sequence_state.attacker_is_named) return false;
    Sequence variant = {ARENA_COPY_ITEMS(arena, sequence), sequence.count};
    size_t first = sequence.count;
    for (size_t i = sequence.count; i--;) {
        variant.items[i].no_stand_ins = false;
        if (!is_privileged(runner->sandbox->actors, variant.items[i].sender) ||
            !names_attacker(runner->sandbox->actors, variant.items[i].data))
            continue;
        substitute(arena, runner->sandbox->actors, &variant.items[i]);
        first = i;
    }
    if (first == sequence.count) return false;
    bool is_relied_on = false;
    for (size_t i = runner_seek(runner, (Sequence){variant.items, first}); i < variant.count && !is_relied_on; i++) {
        // A call that names it, and then refuses the stranger's answers, vets it.
        bool is_refused = runner_push(runner, &variant.items[i]).status != STATUS_SUCCESS;
        bool is_naming = variant.items[i].data.data != sequence.items[i].data.data;
        is_relied_on = (!is_naming || is_refused) && relies_on(&runner->sandbox->vm->record, STRANGER);
    }
    for (size_t i = runner_seek(runner, sequence); i < sequence.count; i++) runner_push(runner, &sequence.items[i]);
    return is_relied_on;
}
