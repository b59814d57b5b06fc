#include "analysis/source/phrase.h"
#include "blocked/examiner.h"
#include "proof/call_stack.h"
#include "sandbox/print/names.h"

enum { CONDITION_LIMIT = 400 };

void place_witness(Examiner *examiner, Obstacle *obstacle, Witness witness) {
    obstacle->steps = names_of_steps(&examiner->blocked->arena, examiner->sandbox, witness.sequence);
    obstacle->check = witness.check ? witness.check->function->abi->name : NULL;
}

static const char *name_of(Arena *arena, const Contract *contract, Token function) {
    Text text = {0};
    text_add_printable(&text, contract ? contract->name : "unknown code");
    if (function.length) text_add(&text, ".");
    text_add_escaped(&text, (Bytes){(const uint8_t *)function.start, function.length}, "");
    return text_finish(&text, arena);
}

void place_at(Examiner *examiner, Obstacle *obstacle, Span span) {
    Arena *arena = &examiner->blocked->arena;
    const Body *body = bodies_find(&examiner->scratch, &examiner->bodies, span);
    obstacle->span = span_is_contract(span) ? (Span){0} : span;
    obstacle->function = name_of(arena, obstacle->contract, body ? body->name : token_of(""));
    if (!body || body_is(body, span)) return;
    Phrase whole = phrase_of(body, span), condition = phrase_condition(whole);
    if (!phrase_length(condition) && phrase_operation(whole).symbol.length) condition = whole;
    const char *text = phrase_length(condition) ? phrase_text(arena, condition) : NULL;
    obstacle->condition = text && strlen(text) <= CONDITION_LIMIT && !string_equal(text, "false") ? text : NULL;
}

// As a handler does that is to leave no trace. Something must come before it, and nothing may lead round it.
static bool always_reverts(const Revert *revert, const Function *function) {
    const Body *body = revert->body;
    if (!revert->name.length || !(token_is(body->tokens[0], "modifier") || token_is(body->name, function->abi->name)))
        return false;
    Phrase statement = phrase_of(body, revert->span), inside = {body, body->opening + 1, body->count - 1};
    statement.first -= token_is(phrase_token(statement, -1), "revert");
    Phrase condition = phrase_condition(statement);
    bool is_certain = token_is(phrase_token(statement, 0), "revert") ||
                      (phrase_length(condition) == 1 && token_is(phrase_token(condition, 0), "false"));
    for (size_t i = inside.first; i < statement.first; i++) is_certain &= !token_is(body->tokens[i], "return");
    return is_certain && token_is_among(phrase_token(statement, -1), " ; } ") && statement.end + 1 == inside.end;
}

bool place_failure(Examiner *examiner, Obstacle *obstacle, Witness witness, size_t record) {
    if (!witness_prepare(examiner, witness)) return false;
    CallStackObserver watcher;
    call_stack_start(&watcher, examiner->sandbox, &examiner->scratch, MOMENT_END, record);
    witness_finish(examiner, witness);
    call_stack_stop(&watcher);
    bool is_deliberate = false;
    if (watcher.has_come) {
        const Activation *top = vector_last(&watcher.stack);
        obstacle->contract = top->site.contract;
        obstacle->pc = top->body ? top->site.pc : examiner->sandbox->vm->record.calls.items[record].halt_pc;
        place_at(examiner, obstacle,
                 top->span.source ? top->span : site_own_span((Site){obstacle->contract, .pc = obstacle->pc}));
        if (!top->body || !top->span.source)
            obstacle->function = name_of(&examiner->blocked->arena, obstacle->contract, top->name);
        FOR_EACH (below, &watcher.stack)
            if (below->span.source && !span_is_contract(below->span) &&
                (!below->span.source->is_dependency || !obstacle->span.source))
                obstacle->caller = below->span;
        if (obstacle->span.source && !obstacle->span.source->is_dependency) obstacle->caller = (Span){0};
        is_deliberate =
            !record && !witness.check && always_reverts(&watcher.revert, vector_last(&witness.sequence)->function);
    }
    call_stack_free(&watcher);
    return is_deliberate;
}
