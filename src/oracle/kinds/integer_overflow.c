// A wrapped result reaches storage, a payment or an array index, or gets past a guard, in a transaction that succeeds.
#include "abi/print.h"
#include "analysis/bytecode/guard.h"
#include "analysis/source/arithmetic.h"
#include "evm/wrap.h"
#include "oracle/trail.h"
#include "sandbox/attacker/replies.h"

enum { RULE_STORED, RULE_PAID, RULE_INDEX, RULE_GUARD };

enum { CHAIN_DEPTH = 6, SMALL_BITS = 128 };

static void screen(Watch *watch) {
    if (!watch->outcome.changed_state) return;
    FOR_EACH (site, &watch->sandbox->vm->record.wraps) watch_suspect(watch, BUG_INTEGER_OVERFLOW, *site, 0);
}

// A walk from one sink back towards the suspected instruction.
typedef struct Hunt {
    Trial *trial;
    uint32_t site;
    bool is_key; // the sink is a slot's key
    Map seen;

    const Expr *culprit;
    Arithmetic type;
} Hunt;

static bool is_arithmetic(const Expr *expr) {
    return expr->op < EXPR_CONSTANT && opcode_can_wrap((uint8_t)expr->op);
}

static bool is_sum(const Expr *expr) {
    return expr->op == OP_ADD || expr->op == OP_SUB;
}

static bool subtracts(const Expr *expr) {
    bool adds_negative = false;
    for (size_t i = 0; i < 2; i++)
        adds_negative |= expr->in[i]->op == EXPR_CONSTANT && is_small_negative(expr->in[i]->value);
    return expr->op == OP_SUB || (expr->op == OP_ADD && adds_negative);
}

// How many times 2^256 a chain of sums is off by. In `a - b + c`, a borrow and a carry may cancel.
static int excess_of(const Expr *expr, int depth) {
    if (!is_sum(expr) || !depth) return 0;
    int own = expr->wrap & WRAP_UNSIGNED ? (subtracts(expr) ? -1 : 1) : 0;
    return own + excess_of(expr->in[0], depth - 1) + (expr->op == OP_SUB ? -1 : 1) * excess_of(expr->in[1], depth - 1);
}

static bool is_signed_op(const Expr *expr) {
    return expr->op == OP_SLT || expr->op == OP_SGT || expr->op == OP_SDIV || expr->op == OP_SMOD ||
           expr->op == OP_SAR || expr->op == OP_SIGNEXTEND;
}

static bool uses_as_signed(const Expr *expr, const Expr *number, int depth) {
    for (uint32_t i = 0; depth && expr->op != OP_SLOAD && i < expr->count; i++) {
        const Expr *operand = expr->in[i];
        bool is_number = operand == number || operand == number->in[0] || operand == number->in[1];
        if ((is_number && is_signed_op(expr)) || uses_as_signed(operand, number, depth - 1)) return true;
    }
    return false;
}

static bool has_signed_type(const AbiType *type) {
    if (type->kind <= ABI_STRING) return type->kind == ABI_INT;
    for (size_t i = 0; i < (type->kind == ABI_TUPLE ? type->count : 1); i++)
        if (has_signed_type(&type->items[i])) return true;
    return false;
}

// Bytecode has no types, so this goes by how the number is used, and by the ABI.
static bool seems_signed(const Hunt *hunt, const Expr *expr) {
    if (is_signed_op(expr->in[0]) || is_signed_op(expr->in[1])) return true;
    Events events = trace_events(hunt->trial->trace);
    FOR_EACH (event, &events)
        if (event->kind == EVENT_BRANCH && uses_as_signed(event->value, expr, CHAIN_DEPTH)) return true;
    const Function *entry = hunt->trial->call->function;
    if (has_signed_type(entry->abi->inputs)) return true;
    if (word_bit_length(word_magnitude(expr->value)) > SMALL_BITS) return false;
    FOR_EACH (function, &entry->contract->abi.functions)
        if (has_signed_type(function->outputs)) return true;
    return false;
}

static bool is_idiom(const Hunt *hunt, const Expr *expr) {
    const Expr *a = expr->in[0], *b = expr->in[1];
    if (expr->op == OP_SUB)
        return (a->op == EXPR_CONSTANT && word_is_zero(a->value)) || a->op == OP_EXP; // negation; a mask
    for (int turn = 0; turn < 2; turn++, a = b) {
        if (expr->op == OP_MUL && a->op == EXPR_CONSTANT && is_small_negative(a->value)) return true;
        // An array starts at a hash, and its elements may run round the end of storage.
        bool is_hash = a->op == OP_KECCAK256 || (a->op == EXPR_CONSTANT && a->value.limb[3] && !subtracts(expr));
        if (expr->op == OP_ADD && hunt->is_key && is_hash) return true;
    }
    return false;
}

static bool fits(Word value, Arithmetic type) {
    return word_equal(value,
                      type.is_signed ? word_sign_extend(value, type.bits) : word_and(value, word_mask(type.bits)));
}

// The operation at which a number that was later cut to size first outgrew its type.
static const Expr *first_misfit(const Expr *expr, Arithmetic type) {
    if (!is_arithmetic(expr) || fits(expr->value, type)) return NULL;
    for (size_t i = 0; i < 2; i++)
        if (!fits(expr->in[i]->value, type) && !(subtracts(expr) && expr->in[i]->op == EXPR_CONSTANT))
            return first_misfit(expr->in[i], type);
    return expr;
}

// The type that a mask or a sign extension cuts a number to. It has no bits for any other expression.
static Arithmetic type_of_cut(const Expr *expr) {
    if (expr->op != OP_AND && expr->op != OP_SIGNEXTEND) return (Arithmetic){0};
    Word size = expr->in[expr->in[0]->op != EXPR_CONSTANT]->value;
    return expr->op == OP_AND ? (Arithmetic){.bits = mask_width(size)}
                              : (Arithmetic){.bits = 8 * (unsigned)size.limb[0] + 8, .is_signed = true};
}

static bool convict(Hunt *hunt, const Expr *noted, bool is_used_signed) {
    Arithmetic seen = {.bits = WORD_BITS, .is_signed = is_used_signed};
    const Expr *culprit = noted;
    if (!is_arithmetic(noted)) {
        size_t number = noted->in[0]->op == EXPR_CONSTANT;
        seen = type_of_cut(noted);
        culprit = first_misfit(noted->in[number], seen);
        // Optimisers drop the sign extension of a number that is about to be masked for storing.
        if (!culprit && !seen.is_signed) {
            seen.is_signed = true;
            culprit = first_misfit(noted->in[number], seen);
        }
    }
    if (!culprit || culprit->is_modular || is_idiom(hunt, culprit)) return false;
    Span span = site_own_span(culprit->site);
    // Vyper maps each operation that it leaves unchecked.
    if (!span.source && site_map(culprit->site) && culprit->site.contract->is_vyper) return false;
    Arithmetic type = arithmetic_at(span, (uint8_t)culprit->op);
    if (type.authorship == ARITHMETIC_UNKNOWN) {
        type = seen;
        type.is_signed |= seems_signed(hunt, culprit);
    } else if (type.authorship != ARITHMETIC_WRITTEN) {
        return false;
    }
    bool has_wrapped = culprit == noted ? noted->wrap & (type.is_signed ? WRAP_SIGNED : WRAP_UNSIGNED)
                                        : type.bits == seen.bits && type.is_signed == seen.is_signed;
    if (!has_wrapped) return false;
    hunt->culprit = culprit;
    hunt->type = type;
    return true;
}

// True if the operand's size carries over to the result, so that a wrapped one makes the result wrong.
static bool carries(const Expr *expr, uint32_t operand) {
    switch (expr->op) {
    case OP_ADD ... OP_SMOD:
    case OP_EXP:
    case OP_OR: return true;
    case OP_AND: return expr->in[!operand]->op == EXPR_CONSTANT && !word_is_negative(expr->in[!operand]->value);
    case OP_SHL:
    case OP_SHR:
    case OP_SAR:
    case OP_SIGNEXTEND: return operand == 1;
    case OP_SLOAD:
    case EXPR_REPLY:
    case EXPR_CHOSEN: return operand == 0;
    default: return false;
    }
}

static bool track(Hunt *hunt, const Expr *expr, bool is_signed, bool is_cancelled) {
    if (!(taint_of(expr) & TAINT_WRAP) || (expr->is_modular && is_arithmetic(expr)) ||
        !map_add(&hunt->seen, (uintptr_t)expr))
        return false;
    is_cancelled = is_sum(expr) && (is_cancelled || (expr->wrap & WRAP_UNSIGNED && !excess_of(expr, CHAIN_DEPTH)));
    if (expr->wrap && !is_cancelled && wrap_site(expr->code_site, expr->wrap) == hunt->site &&
        convict(hunt, expr, is_signed))
        return true;
    for (uint32_t i = 0; i < expr->count; i++)
        if (carries(expr, i) && track(hunt, expr->in[i], is_signed || is_signed_op(expr), is_cancelled)) return true;
    return false;
}

static bool reaches(Hunt *hunt, const Expr *sink, bool is_key) {
    hunt->is_key = is_key;
    return track(hunt, sink, false, false);
}

// True if the true result is above its type's range, and false if it is below.
static bool is_too_large(const Hunt *hunt) {
    const Expr *culprit = hunt->culprit;
    if (!hunt->type.is_signed) return !subtracts(culprit);
    if (is_sum(culprit)) return word_is_negative(word_sign_extend(culprit->value, hunt->type.bits));
    return word_is_negative(culprit->in[0]->value) == word_is_negative(culprit->in[1]->value);
}

// True if the number is the culprit's result, or an unsigned sum that is too large because that is.
static bool is_out_of_range(const Hunt *hunt, const Expr *number, int depth) {
    if (number == hunt->culprit) return true;
    bool keeps_excess = number->op == OP_ADD && !subtracts(number) && !hunt->type.is_signed && is_too_large(hunt);
    if (!depth || !(keeps_excess || type_of_cut(number).bits == hunt->type.bits)) return false;
    return is_out_of_range(hunt, number->in[0], depth - 1) || is_out_of_range(hunt, number->in[1], depth - 1);
}

// True if the condition compares the suspected result with a sound number, and the true result would compare otherwise.
static bool misleads(Hunt *hunt, const Expr *condition) {
    while (condition->op == OP_ISZERO) condition = condition->in[0];
    // Optimisers test for inequality by a difference.
    bool is_difference = condition->op == OP_SUB || condition->op == OP_XOR;
    bool is_order = condition->op >= OP_LT && condition->op <= OP_SGT;
    if (!is_difference && !is_order && condition->op != OP_EQ) return false;
    size_t side = !(condition->in[0]->taint & TAINT_WRAP);
    const Expr *number = condition->in[side];
    map_clear(&hunt->seen); // it may have been met on the way to a sink that proved harmless
    hunt->is_key = false;
    if (condition->in[!side]->taint & TAINT_WRAP || !track(hunt, number, is_signed_op(condition), false) ||
        !is_out_of_range(hunt, number, CHAIN_DEPTH))
        return false;
    bool holds = !word_is_zero(condition->value);
    if (!is_order) return holds != is_difference;
    bool asks_if_larger = (condition->op == OP_GT || condition->op == OP_SGT) == (side == 0);
    return is_signed_op(condition) == hunt->type.is_signed && holds != (asks_if_larger == is_too_large(hunt));
}

// A test for overflow is misled too, by design. But it refuses the wrapped result, or goes on either way.
static bool is_bypassed(Hunt *hunt, const Event *branch) {
    const Code *code = hunt->trial->sandbox->vm->record.calls.items[branch->record].code;
    return code && branch->value->taint & TAINT_WRAP && misleads(hunt, branch->value) &&
           guard_refuses(code, branch->pc, word_is_zero(branch->value->value));
}

// What a re-entry does is another function's doing, and is found through that.
static bool is_the_calls_own(const Trace *trace, const Event *event) {
    const Record *record = &trace->sandbox->vm->record;
    return trace_event_stands(trace, event) && !replies_within_reentry(record, &record->calls.items[event->record]);
}

// Where the wrapped value ends up; the text is null if nowhere that matters.
static TrailStep find_sink(Hunt *hunt, Verdict *verdict) {
    Symptom *symptom = &verdict->symptom;
    const Trace *trace = hunt->trial->trace;
    const Record *record = &trace->sandbox->vm->record;
    for (size_t i = 1; i < record->calls.count; i++) {
        const CallRecord *call = &record->calls.items[i];
        const Visit *visit = &trace->visits.items[i];
        if (call->undone || replies_within_reentry(record, call)) continue;
        bool is_ether = reaches(hunt, visit->value, false);
        if (!is_ether && !(record_moves_tokens(call) && reaches(hunt, visit->input, false))) continue;
        Word amount = is_ether ? call->value : visit->input->value;
        *symptom = (Symptom){.sign = SIGN_PAID, .account = call->recipient->address, .value = amount};
        verdict->rule = RULE_PAID;
        return (TrailStep){visit->from, "is paid out"};
    }
    Events events = trace_events(trace);
    FOR_EACH (event, &events) {
        if (event->kind != EVENT_STORE || !is_the_calls_own(trace, event) || !reaches(hunt, event->value, false))
            continue;
        *symptom =
            (Symptom){.sign = SIGN_STORED, .account = event->slot->account->address, .value = event->value->value};
        verdict->rule = RULE_STORED;
        return (TrailStep){event->site, "is stored"};
    }
    symptom->sign = SIGN_SUCCESS;
    verdict->rule = RULE_INDEX;
    FOR_EACH (event, &events)
        if (event->key && is_the_calls_own(trace, event) && reaches(hunt, event->key, true))
            return (TrailStep){event->site, "is used as an index"};
    verdict->rule = RULE_GUARD;
    FOR_EACH (event, &events)
        if (event->kind == EVENT_BRANCH && is_the_calls_own(trace, event) && is_bypassed(hunt, event))
            return (TrailStep){event->site, "passes a check that the true one would fail"};
    return (TrailStep){0};
}

static void print_number(Text *text, Word number, Arithmetic type) {
    number = type.is_signed ? word_sign_extend(number, type.bits) : word_and(number, word_mask(type.bits));
    if (type.is_signed && word_is_negative(number)) text_add(text, "-");
    abi_print_number(text, type.is_signed ? word_magnitude(number) : number);
}

static const char *describe(const Hunt *hunt) {
    const Expr *culprit = hunt->culprit;
    Word a = culprit->in[0]->value, b = culprit->in[1]->value;
    if (culprit->op == OP_ADD && subtracts(culprit)) {
        bool is_first = culprit->in[0]->op == EXPR_CONSTANT;
        a = culprit->in[is_first]->value;
        b = word_negate(culprit->in[!is_first]->value);
    }
    Text text = {0};
    print_number(&text, a, hunt->type);
    text_printf(&text, " %c ", subtracts(culprit) ? '-' : culprit->op == OP_ADD ? '+' : '*');
    print_number(&text, b, hunt->type);
    text_add(&text, " wraps to ");
    print_number(&text, culprit->value, hunt->type);
    text_printf(&text, " in a%s%u", hunt->type.is_signed ? "n int" : " uint", hunt->type.bits);
    return text_finish(&text, hunt->trial->arena);
}

// True if a comment on the line, or just above it, says that the number may wrap.
static bool is_called_intended(Span span) {
    static const char *const wraps[] = {"overflow", "underflow", "wrap"};
    static const char *const intents[] = {"desired",   "intended",   "intentional", "on purpose",
                                          "by design", "acceptable", "is ok",       "is fine"};
    enum { LINES_ABOVE = 3 };
    bool has_wrap = false, has_intent = false;
    unsigned last = span.source ? source_line_at(span.source, span.offset) : 0;
    for (unsigned line = last > LINES_ABOVE ? last - LINES_ABOVE : 1; line <= last; line++) {
        Text text = {0};
        Bytes own = source_line_text(span.source, line);
        text_append(&text, own.data, own.size);
        const char *comment = strstr(text_string(&text), "//") ?: strstr(text_string(&text), "/*") ?: "";
        for (size_t i = 0; i < COUNT_OF(wraps); i++) has_wrap |= strcasestr(comment, wraps[i]) != NULL;
        for (size_t i = 0; i < COUNT_OF(intents); i++) has_intent |= strcasestr(comment, intents[i]) != NULL;
        text_free(&text);
    }
    return has_wrap && has_intent;
}

// The code says so, or it is someone else's, whose intent we cannot read.
static bool may_be_intended(const Hunt *hunt) {
    Site site = hunt->culprit->site;
    Span span = site_own_span(site);
    bool is_others =
        hunt->trial->sandbox->subject->scope == SCOPE_SET_UP && (!site.contract || site.contract->is_others);
    return is_others || is_called_intended(span) ||
           (span.source && span.source->is_dependency && hunt->type.authorship == ARITHMETIC_UNKNOWN);
}

// It matters less if only the deployer can bring it about, or if the author chose to go without checks.
static Severity severity_of(const Hunt *hunt) {
    const Trial *trial = hunt->trial;
    if (may_be_intended(hunt)) return SEVERITY_INFO;
    if (!trial->sandbox->subject->rules.has_attacker) return SEVERITY_MEDIUM;
    if (is_privileged(trial->sandbox->actors, trial->call->sender)) return SEVERITY_LOW;
    const Contract *contract = hunt->culprit->site.contract;
    if (contract && (contract->is_vyper || string_compare_naturally(contract->compiler_version, "0.8") > 0))
        return SEVERITY_MEDIUM;
    FOR_EACH (call, &trial->sequence)
        if (!call->function->opens && is_privileged(trial->sandbox->actors, call->sender)) return SEVERITY_MEDIUM;
    return SEVERITY_HIGH;
}

static bool judge(Trial *trial, Verdict *verdict) {
    Hunt hunt = {.trial = trial, .site = (uint32_t)verdict->suspicion.site};
    TrailStep sink = find_sink(&hunt, verdict);
    map_free(&hunt.seen);
    if (!sink.text) return false;
    const Expr *culprit = hunt.culprit;
    const char *wrap = describe(&hunt);
    if (function_is_constructor(trial->call->function)) verdict->symptom.sign = SIGN_SUCCESS;
    verdict->site = culprit->site;
    verdict->severity = severity_of(&hunt);
    verdict->message = arena_printf(trial->arena, "%s, and the result %s.", wrap, sink.text);
    unsigned inputs = culprit->taint & (TAINT_ARGUMENT | TAINT_VALUE);
    trail_follow(trial, verdict, culprit, inputs ? inputs : culprit->taint & ~TAINT_WRAP);
    trail_add(trial, verdict, culprit->site, wrap);
    trail_add(trial, verdict, sink.site, sink.text);
    return true;
}

const Oracle integer_overflow_oracle = {
    .title = "Integer overflow",
    .summary = "A result that wrapped reaches storage, a payment or an index, or gets past a check, in a transaction "
               "that succeeds.",
    .remedy = "Use checked arithmetic, or bound the operands.",
    .rules = {[RULE_STORED] = "stored", [RULE_PAID] = "paid", [RULE_INDEX] = "index", [RULE_GUARD] = "guard"},
    .evidence = EVIDENCE_CALL,
    .screen = screen,
    .judge = judge,
};
