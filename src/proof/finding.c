#include "proof/finding.h"

#include "analysis/source/silence.h"
#include "sandbox/attacker/market.h"
#include "sandbox/print/names.h"

static const struct {
    Assumption assumption;
    Severity at_most;
    const char *text;
} ASSUMPTIONS[] = {
    {ASSUME_REPLY, SEVERITY_LOW, "an invented reply from a contract that is not there"},
    {ASSUME_BALANCE, SEVERITY_LOW, "an invented balance"},
    {ASSUME_PAST, SEVERITY_LOW, "a deployment at an earlier date"},
    {ASSUME_DONATION, SEVERITY_INFO, "a user's bare transfer to the contract"},
    {ASSUME_PRICE, SEVERITY_INFO, "the owner's choice of price"},
    {ASSUME_LOAN, SEVERITY_HIGH, "a loan of tokens to the attacker"},
    {ASSUME_MOCK, SEVERITY_INFO, "a change to a mock"},
    {ASSUME_MISDIRECTION, SEVERITY_INFO, "a call that names a wrong account by mistake"},
};

static Severity severity_of(const Verdict *verdict) {
    Severity severity = verdict->severity;
    for (size_t i = 0; i < COUNT_OF(ASSUMPTIONS); i++)
        if (verdict->assumptions & ASSUMPTIONS[i].assumption) severity = MIN(severity, ASSUMPTIONS[i].at_most);
    return severity;
}

Strings assumption_texts(Arena *arena, unsigned assumptions) {
    const char **texts = ARENA_ARRAY(arena, const char *, COUNT_OF(ASSUMPTIONS));
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(ASSUMPTIONS); i++)
        if (assumptions & ASSUMPTIONS[i].assumption) texts[count++] = ASSUMPTIONS[i].text;
    return (Strings){texts, count};
}

Finding *finding_new(const Sandbox *sandbox, const Verdict *verdict, Sequence sequence, Changes changes) {
    Finding *finding = NEW(Finding);
    Arena *arena = &finding->arena;
    const Secrets *secrets = sandbox->subject->project->secrets;
    finding->kind = verdict->suspicion.kind;
    finding->rule =
        arena_printf(arena, "%s/%s", kind_name(finding->kind), oracle_of(finding->kind)->rules[verdict->rule]);
    finding->severity = severity_of(verdict);
    finding->assumptions = verdict->assumptions;
    finding->subject = sandbox->subject;
    finding->chain = sandbox->overlay.chain;
    finding->function = verdict->suspicion.function;
    finding->site = verdict->site;
    if (verdict->site.call) finding->site.call = arena_copy(arena, verdict->site.call, sizeof(Span));
    finding->symptom = verdict->symptom;
    finding->message = secrets_masked(arena, secrets, verdict->message);
    finding->sequence = sequence_copy(arena, sequence);
    finding->sequel = sequence_copy(arena, verdict->sequel);
    finding->amount = verdict->suspicion.amount;
    finding->steps = names_of_steps(arena, sandbox, sequence_join(arena, sequence, verdict->sequel));
    finding->trail = (Trail){ARENA_COPY_ITEMS(arena, verdict->trail), verdict->trail.count};
    FOR_EACH (step, &finding->trail) step->text = secrets_masked(arena, secrets, step->text);
    finding->changes = (Changes){ARENA_COPY_ITEMS(arena, changes), changes.count};
    FOR_EACH (change, &finding->changes)
        *change = (VariableChange){secrets_masked(arena, secrets, change->name),
                                   secrets_masked(arena, secrets, change->before),
                                   secrets_masked(arena, secrets, change->after)};
    return finding;
}

void finding_free(Finding *finding) {
    if (!finding) return;
    arena_free(&finding->arena);
    free(finding);
}

bool finding_is_silenced(const Finding *finding) {
    const Contract *contract = finding_contract(finding);
    const Oracle *oracle = oracle_of(finding->kind);
    if (finding->chain && finding->subject->rules.has_attacker && !oracle->is_gain &&
        (contract->is_others || market_is_pool(contract)))
        return true;
    // Of what a set-up deploys from bytecode, only harm counts: a mere pattern is not the user's to mend.
    if (finding->subject->scope == SCOPE_SET_UP && contract->is_others && !oracle->heeds_trust) return true;
    return silence_covers(site_span(finding->site), finding->rule);
}

// An initialiser is one function to the user, whether it is called among the deployments or later.
static uint64_t key_of(Kind kind, const Function *function, Site site) {
    const AbiFunction *abi = function->abi;
    uint64_t key = hash_mix(hash_mix(kind, function->contract->index), (uint64_t)abi->role << 32 | abi->selector);
    return kind == BUG_PROPERTY ? key : hash_mix(key, site_key(site));
}

uint64_t verdict_key(const Verdict *verdict) {
    return key_of(verdict->suspicion.kind, verdict->suspicion.function, verdict->site);
}

uint64_t finding_key(const Finding *finding) {
    return key_of(finding->kind, finding->function, finding->site);
}

static unsigned rank_of(Severity severity, unsigned assumptions) {
    unsigned choices = COUNT_OF(ASSUMPTIONS) + 1;
    return (severity + 1) * choices - (unsigned)__builtin_popcount(assumptions);
}

unsigned verdict_rank(const Verdict *verdict) {
    return rank_of(severity_of(verdict), verdict->assumptions);
}

unsigned finding_rank(const Finding *finding) {
    return rank_of(finding->severity, finding->assumptions);
}

Finding *finding_unless_silenced(Finding *finding) {
    if (!finding || !finding_is_silenced(finding)) return finding;
    finding_free(finding);
    return NULL;
}
