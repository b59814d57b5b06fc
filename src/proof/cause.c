#include "proof/cause.h"

#include "subject/tree.h"

enum { FAR_MORE = 10 };

// Tokens and others' markets are there for any attack to use.
static bool is_to_blame(const Finding *finding, const Call *call) {
    const Function *function = call->function;
    return is_attacker(&finding->subject->rules.actors, call->sender) && !function->contract->is_others &&
           !selector_handles_tokens(function->abi->selector);
}

static bool needs(const Finding *finding, const Function *function) {
    FOR_EACH (root, &finding->sequence)
        for (size_t node = 0; node < tree_size(root); node++)
            if (tree_call(root, node)->function == function && is_to_blame(finding, tree_call(root, node))) return true;
    return false;
}

// False also if the second needs none.
static bool needs_all_of(const Finding *finding, const Finding *other) {
    bool has_any = false;
    FOR_EACH (root, &other->sequence) {
        for (size_t node = 0; node < tree_size(root); node++) {
            const Call *call = tree_call(root, node);
            if (is_to_blame(other, call) && !needs(finding, call->function)) return false;
            has_any |= is_to_blame(other, call);
        }
    }
    return has_any;
}

static bool is_theft(const Finding *finding) {
    return oracle_of(finding->kind)->is_gain && finding->severity > SEVERITY_INFO;
}

static bool is_loss(const Finding *finding) {
    return finding->symptom.sign == SIGN_SHORTFALL || finding->symptom.sign == SIGN_DRAINED;
}

static bool is_in_system(const Finding *finding) {
    return finding->set_up.count + finding->creations.count > 2;
}

// Whom the attacker has to send tokens for nothing; else zero.
static Address donee_of(const Finding *finding) {
    const Actors *actors = &finding->subject->rules.actors;
    FOR_EACH (call, &finding->sequence) {
        Address recipient = word_at(call_arguments(call), 0);
        if (is_attacker(actors, call->sender) && call->function->abi->selector == SELECTOR_TRANSFER &&
            !is_attacker(actors, recipient))
            return recipient;
    }
    return word_of(0);
}

static bool needs_only(const Finding *finding, const Function *function) {
    FOR_EACH (call, &finding->sequence)
        if (is_to_blame(finding, call) && (call->function != function || call->replies.count)) return false;
    return needs(finding, function);
}

static bool explains(const Finding *theft, const Finding *loss) {
    return needs_all_of(loss, theft) || needs_only(loss, theft->culprit);
}

// Whoever can take a user's money can as well leave the user without it, and keep none.
static bool harms_have_one_cause(const Finding *a, const Finding *b) {
    if (!word_is_zero(donee_of(a)) && word_equal(donee_of(a), donee_of(b)) &&
        (is_in_system(a) || is_loss(a) || is_loss(b)))
        return true;
    if (is_theft(a) && is_theft(b)) return is_in_system(a) && (needs_all_of(a, b) || needs_all_of(b, a));
    return is_theft(a) ? explains(a, b) : is_theft(b) && explains(b, a);
}

bool findings_have_one_cause(const Finding *a, const Finding *b) {
    // Audits have the same rules, so a bug that two of them meet is one.
    bool are_audits = a->subject->rules.has_attacker && b->subject->rules.has_attacker;
    if (a->subject != b->subject && !are_audits) return false;
    if (finding_key(a) == finding_key(b)) return true;
    if ((is_theft(a) || is_loss(a)) && (is_theft(b) || is_loss(b)) && harms_have_one_cause(a, b)) return true;
    const Oracle *oracle = oracle_of(a->kind);
    if (!string_equal(a->rule, b->rule) || oracle->is_gain) return false;
    return oracle->is_of_contract ? finding_contract(a) == finding_contract(b)
                                  : are_audits && is_in_system(a) && site_key(a->site) == site_key(b->site);
}

bool finding_is_better(const Finding *finding, const Finding *known) {
    // A theft says more than the loss that it causes, even if it needs a loan.
    if (finding->severity == known->severity && is_theft(finding) != is_theft(known)) return is_theft(finding);
    if (finding_rank(finding) != finding_rank(known)) return finding_rank(finding) > finding_rank(known);
    if (finding->function->contract->is_others != known->function->contract->is_others)
        return known->function->contract->is_others;
    // Units of two assets cannot be compared. What ends in ether has been cashed in, but a direct theft is plainer.
    if (is_theft(finding) && finding->kind != known->kind &&
        (finding->kind == BUG_ETHER_LEAK || known->kind == BUG_ETHER_LEAK)) {
        const Finding *ether = finding->kind == BUG_ETHER_LEAK ? finding : known,
                      *other = ether == known ? finding : known;
        bool is_direct = needs_only(other, other->function) && !needs_only(ether, other->function);
        return finding == (is_direct ? other : ether);
    }
    if (finding->amount > FAR_MORE * known->amount) return true;
    // So that the same one is kept in every run, whichever is found first.
    if (!oracle_of(finding->kind)->is_gain) return finding->function->id < known->function->id;
    return is_theft(finding) && is_in_system(finding) && FAR_MORE * finding->amount > known->amount &&
           !needs_all_of(finding, known) && needs_all_of(known, finding);
}
