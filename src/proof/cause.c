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

static bool is_theft_from_system(const Finding *finding) {
    return is_theft(finding) && finding->set_up.count + finding->creations.count > 2;
}

// Whoever can take a user's money can as well leave the user without it, and keep none.
static bool follows_from(const Finding *harm, const Finding *theft) {
    return harm->symptom.sign == SIGN_SHORTFALL && is_theft(theft) && needs_all_of(harm, theft);
}

bool findings_have_one_cause(const Finding *a, const Finding *b) {
    // Audits have the same rules, so a bug that two of them meet is one.
    if (a->subject != b->subject && !(a->subject->rules.has_attacker && b->subject->rules.has_attacker)) return false;
    if (finding_key(a) == finding_key(b)) return true;
    if (follows_from(a, b) || follows_from(b, a)) return true;
    if (oracle_of(a->kind)->is_of_contract)
        return string_equal(a->rule, b->rule) && finding_contract(a) == finding_contract(b);
    return is_theft_from_system(a) && is_theft_from_system(b) && (needs_all_of(a, b) || needs_all_of(b, a));
}

bool finding_is_better(const Finding *finding, const Finding *known) {
    if (finding_rank(finding) != finding_rank(known)) return finding_rank(finding) > finding_rank(known);
    if (is_theft(finding) != is_theft(known)) return is_theft(finding);
    if (finding->amount > FAR_MORE * known->amount) return true;
    // So that the same one is kept in every run, whichever is found first.
    if (oracle_of(finding->kind)->is_of_contract) return finding->function->id < known->function->id;
    return is_theft_from_system(finding) && FAR_MORE * finding->amount > known->amount &&
           !needs_all_of(finding, known) && needs_all_of(known, finding);
}
