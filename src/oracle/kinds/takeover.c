// An outsider gains an owner's power, or decides what code a proxy runs, and pays nothing for that.
#include "analysis/bytecode/extent.h"
#include "oracle/experiment.h"
#include "oracle/questions.h"
#include "oracle/sites.h"
#include "sandbox/ledger.h"
#include "sandbox/probe.h"
#include "subject/history.h"
#include "subject/input.h"

enum { RULE_OWNER, RULE_ROLE, RULE_PROXY, RULE_INITIALISER, RULE_NONE };
enum { BY_INITIALISER = 1 << 30, MARK = 7 };

// ERC-1967's slots for the implementation, the beacon and the admin.
static const Word PROXY_SLOTS[] = {
    {{0x20a3ca505d382bbc, 0xca3e2076cc3735a9, 0x0667c828492db98d, 0x360894a13ba1a321}},
    {{0x6cb3582b35133d50, 0x35a9a72aeaee59ff, 0xfd80d3ef43465783, 0xa3f0ad74e5423aeb}},
    {{0xd6a717850b5d6103, 0x243e63b6e8ee1178, 0x73ae13b9f8a6016e, 0xb53127684a568b31}},
};

static bool holds(Word word, Address address) {
    uint8_t bytes[WORD_SIZE];
    word_store(bytes, word);
    return holds_address((Bytes){bytes, WORD_SIZE}, address);
}

static bool holds_attacker(const Actors *actors, Word word) {
    return word_bit_length(word) > 8 * ADDRESS_SIZE ? holds(word, actors->attacker) || holds(word, ATTACKER_CONTRACT)
                                                    : is_attacker(actors, word);
}

static bool is_flag(Word word) {
    return !word_is_zero(word) &&
           (word_clamp(word) <= UINT8_MAX || word_is_zero(word_and(word, word_sub(word, word_of(1)))));
}

// What a write of the attacker's could amount to.
static unsigned rule_for(const Sandbox *sandbox, const Change *change) {
    const Slot *slot = change->slot;
    if (change->kind != CHANGE_SLOT || slot->account->native || word_equal(slot->value, change->old)) return RULE_NONE;
    for (size_t i = 0; i < COUNT_OF(PROXY_SLOTS); i++)
        if (word_equal(slot->key, PROXY_SLOTS[i])) return RULE_PROXY;
    if (holds_attacker(sandbox->actors, slot->value)) {
        // Whether anyone may be the first to initialise a contract depends on how it is deployed.
        bool was_set = word_bit_length(change->old) > 8 ||
                       (sandbox->subject->scope == SCOPE_SET_UP && slot_is_variable(slot->key));
        return was_set && !holds_attacker(sandbox->actors, change->old) ? RULE_OWNER : RULE_NONE;
    }
    return word_is_zero(change->old) && is_flag(slot->value) && !slot_is_variable(slot->key) ? RULE_ROLE : RULE_NONE;
}

// The call by which the set-up initialised the contract that this one initialises, or null.
static const Call *first_initialisation(const Subject *subject, const Call *call) {
    if (!subject->history || call->function->abi != contract_initialiser(call->function->contract)) return NULL;
    Sequence made = {subject->history->calls.items, subject->history->set_up_count};
    FOR_EACH (earlier, &made)
        if (earlier->function == call->function && word_equal(earlier->target, call->target)) return earlier;
    return NULL;
}

static void screen(Watch *watch) {
    Sandbox *sandbox = watch->sandbox;
    const Call *call = watch->call;
    const SequenceState *state = &sandbox->sequence_state;
    if (!watch->outcome.changed_state || !is_attacker(sandbox->actors, call->sender) || state->attacker_is_named ||
        state->debts.in_all || selector_handles_tokens(call->function->abi->selector) ||
        ledger_transfers(sandbox)->count)
        return;
    if (first_initialisation(sandbox->subject, call)) watch_suspect(watch, BUG_TAKEOVER, 0, BY_INITIALISER);
    const Vm *vm = sandbox->vm;
    for (size_t i = vm->record.first_change; i < vm->state.journal.count; i++) {
        const Change *change = &vm->state.journal.items[i];
        unsigned rule = rule_for(sandbox, change);
        if (rule != RULE_NONE && !sandbox_attacker_created(sandbox, change->slot->account->address))
            watch_suspect(watch, BUG_TAKEOVER, rule + 1, i - vm->record.first_change);
    }
}

// How many entries of the journal the deployments made.
static size_t deployed_changes(const Trial *trial) {
    return trial->runner->marks.items[trial->sandbox->subject->deployed.count].before.journal;
}

// True if no call since the deployments has written the slot before this change.
static bool is_first_change(const Trial *trial, const Change *change) {
    const Change *journal = trial->sandbox->vm->state.journal.items;
    for (const Change *earlier = journal + deployed_changes(trial); earlier < change; earlier++)
        if (earlier->kind == CHANGE_SLOT && earlier->slot == change->slot) return false;
    return true;
}

// True if the call that has just run made one of its arguments a setting, or moved what was not its caller's.
static bool has_governed(Sandbox *sandbox, const Call *call) {
    const Vm *vm = sandbox->vm;
    const Transfers *transfers = ledger_transfers(sandbox);
    if (transfers->count)
        return !word_equal(transfers->items->from, call_actor(call, sandbox->actors)) &&
               word_clamp(transfers->items->amount) >= MARK;
    for (size_t i = vm->record.first_change; i < vm->state.journal.count; i++) {
        const Change *change = &vm->state.journal.items[i];
        if (change->kind == CHANGE_SLOT && slot_is_variable(change->slot->key) && word_clamp(change->old) != MARK - 1 &&
            (word_clamp(change->slot->value) == MARK || holds(change->slot->value, sandbox->actors->alice)))
            return true;
    }
    return false;
}

typedef enum Reach { REACH_NOTHING, REACH_SUCCESS, REACH_CHANGE, REACH_GOVERNMENT } Reach;

static Reach reach_of(Sandbox *sandbox, Call call, Address sender, bool is_relayed) {
    call.sender = sender;
    call.relayed = is_relayed;
    Probe probe = probe_begin(sandbox);
    Outcome outcome = sandbox_run(sandbox, &call);
    Reach reach = outcome.status == STATUS_SUCCESS ? REACH_SUCCESS : REACH_NOTHING;
    if (outcome.changed_state) reach = has_governed(sandbox, &call) ? REACH_GOVERNMENT : REACH_CHANGE;
    probe_end(&probe);
    return reach;
}

// True if the attacker now gets further with the call than a user does, or than it did before its last call. To show a
// role, the call must govern, and have been the deployer's to make.
static bool is_new_power(Trial *trial, const Call *power, unsigned rule) {
    Sandbox *sandbox = trial->sandbox;
    const Actors *actors = sandbox->actors;
    experiment_run(trial, trial->sequence, trial->sequence.count);
    Reach own = reach_of(sandbox, *power, actors->attacker, power->relayed);
    if (own < (rule == RULE_ROLE ? REACH_GOVERNMENT : REACH_SUCCESS) ||
        own <= reach_of(sandbox, *power, actors->bob, false))
        return false;
    experiment_run(trial, sequence_before_last(trial->sequence), trial->sequence.count - 1);
    if (own <= reach_of(sandbox, *power, actors->attacker, power->relayed)) return false;
    size_t fixed = sandbox->subject->deployed.count;
    experiment_run(trial, (Sequence){trial->sequence.items, fixed}, fixed);
    return rule != RULE_ROLE || reach_of(sandbox, *power, actors->deployer, false) == REACH_GOVERNMENT;
}

static const Call *find_power(Trial *trial, Address contract, unsigned rule) {
    const Sandbox *sandbox = trial->sandbox;
    for (size_t i = 0; i < sandbox->catalog.targets.count; i++) {
        Target target = sandbox->catalog.targets.items[i];
        if (!word_equal(target.address, contract) || !question_may_act(target.function)) continue;
        Call power =
            question_plain(trial->arena, &target, sandbox->actors->attacker, sandbox->actors->alice, word_of(MARK));
        for (int is_relayed = 0; is_relayed < 2; is_relayed++) {
            power.relayed = is_relayed;
            if (is_new_power(trial, &power, rule)) return arena_copy(trial->arena, &power, sizeof power);
        }
    }
    return NULL;
}

// A function that is only named so, as one that opens a pool is, refuses the arguments that it has had.
static bool judge_initialiser(Trial *trial, Verdict *verdict) {
    Sequence again = experiment_variant(trial, 0);
    vector_last(&again)->data = first_initialisation(trial->sandbox->subject, trial->call)->data;
    vector_last(&again)->recipes.count = 0;
    verdict->rule = RULE_INITIALISER;
    verdict->symptom.sign = SIGN_SUCCESS;
    verdict->message =
        arena_printf(trial->arena, "The attacker initialises %s again, with arguments of its own choice.",
                     trial_name(trial, trial->call->target));
    return experiment_run(trial, again, again.count - 1);
}

// A small address may be stored only because the call gave the same number.
static bool gives_attacker_as_number(Trial *trial) {
    Inputs inputs = {0};
    inputs_list(&inputs, trial->sandbox->subject, trial->sequence, trial->sequence.count - 1, INPUT_VALUE);
    bool gives = false;
    FOR_EACH (input, &inputs)
        gives |= input->type->kind == ABI_UINT && word_fits_64(input_get(trial->sequence, input)) &&
                 is_attacker(trial->sandbox->actors, input_get(trial->sequence, input));
    inputs_free(&inputs);
    return gives;
}

// A factory's template lends its code to clones. Its own storage, which the set-up left empty, governs nothing.
static bool is_template(Trial *trial, Address contract) {
    Sandbox *sandbox = trial->sandbox;
    bool is_cloned = false;
    FOR_EACH (instance, &sandbox->catalog.instances) {
        const Code *code = sandbox_account(sandbox, instance->address)->code;
        is_cloned |= holds_address(code->bytes, contract) && extent_has_opcode(code, opcode_is_create);
    }
    const Change *journal = sandbox->vm->state.journal.items;
    for (const Change *change = journal; change < journal + deployed_changes(trial); change++) {
        if (change->kind != CHANGE_SLOT) continue;
        if (word_equal(change->slot->account->address, contract)) return false;
        is_cloned |=
            holds(change->slot->value, contract) && extent_has_opcode(change->slot->account->code, opcode_is_create);
    }
    return is_cloned;
}

static bool judge(Trial *trial, Verdict *verdict) {
    verdict->severity = SEVERITY_HIGH;
    verdict->site = site_of_function(trial->call->function);
    if (verdict->suspicion.index == BY_INITIALISER) return judge_initialiser(trial, verdict);

    const Vm *vm = trial->sandbox->vm;
    size_t index = vm->record.first_change + verdict->suspicion.index;
    if (index >= vm->state.journal.count) return false;
    const Change *change = &vm->state.journal.items[index];
    verdict->rule = rule_for(trial->sandbox, change);
    if (verdict->rule == RULE_NONE || !is_first_change(trial, change)) return false;
    Address contract = change->slot->account->address;
    const char *name = trial_name(trial, contract);
    if (verdict->rule == RULE_PROXY) {
        verdict->symptom = (Symptom){SIGN_STORED, contract, .value = change->slot->value};
        verdict->message =
            arena_printf(trial->arena, "The attacker changes the code that %s runs, or who may choose it.", name);
        return true;
    }

    if (gives_attacker_as_number(trial) || is_template(trial, contract)) return false;
    const char *deed = verdict->rule == RULE_ROLE         ? "gives itself a role in"
                       : word_bit_length(change->old) > 8 ? "takes another's place in"
                                                          : "takes an empty place in";
    const Call *power = find_power(trial, contract, verdict->rule);
    if (!power) return false;
    verdict->sequel = (Sequence){(Call *)power, 1};
    verdict->symptom.sign = SIGN_SEQUEL;
    verdict->message = arena_printf(trial->arena, "The attacker %s %s, and may then call %s, which others may not.",
                                    deed, name, power->function->abi->name);
    return true;
}

const Oracle takeover_oracle = {
    .title = "Takeover",
    .summary = "An untrusted account gains an owner's power, or decides what code a proxy runs.",
    .remedy = "Restrict whatever sets an owner, a role or an implementation, and let an initialiser run only once.",
    .rules = {[RULE_OWNER] = "owner", [RULE_ROLE] = "role", [RULE_PROXY] = "proxy", [RULE_INITIALISER] = "initialiser"},
    .evidence = EVIDENCE_CALL,
    .heeds_trust = true,
    .screen = screen,
    .judge = judge,
};
