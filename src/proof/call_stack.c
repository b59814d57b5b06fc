#include "proof/call_stack.h"

#include "abi/print.h"
#include "sandbox/cheats/cheats.h"

// What a function has read, its caller has read too.
static void pop_to(CallStack *stack, size_t count) {
    for (; stack->count > count; stack->count--)
        if (stack->count > 1) stack->items[stack->count - 2].reads_state |= vector_last(stack)->reads_state;
}

// The nearest activation of this body in the top frame, or else the frame's bottom.
static size_t find_activation(const CallStack *stack, const Body *body) {
    size_t index = stack->count - 1;
    while (stack->items[index].body && stack->items[index].body != body) index--;
    return index;
}

static size_t bottom_of_frame(const CallStack *stack) {
    return find_activation(stack, NULL);
}

// Via IR, what only arranges the stack may run long before its line, and a number of the compiler's own may be mapped
// to any literal of that value. Yet an argument may be all that is left of an inlined call. So it counts if it lies
// ahead, and nothing surer has come by the next branch.
static void note_argument(CallStackObserver *watcher, const Body *body, Span span) {
    const Activation *owner = &watcher->stack.items[find_activation(&watcher->stack, body)];
    if (!owner->body || body_is(body, span) || span.offset < owner->span.offset + owner->span.length) return;
    watcher->argument = span;
    watcher->arguments_body = body;
}

static void heed_argument(CallStackObserver *watcher) {
    if (!watcher->arguments_body) return;
    Activation *owner = &watcher->stack.items[find_activation(&watcher->stack, watcher->arguments_body)];
    if (owner->body) {
        owner->span = watcher->argument;
        owner->has_jumped = false;
    }
    watcher->arguments_body = NULL;
}

static const Body *body_at(CallStackObserver *watcher, Span span) {
    return bodies_find(watcher->arena, &watcher->bodies, span);
}

// A function all of whose code is shared has no instruction, but is then in a file that has.
static const Body *search_map(CallStackObserver *watcher, SourceMap map, Token name) {
    const Body *unmapped = NULL;
    const Source *searched = NULL;
    Spans spans = source_map_spans(map);
    FOR_EACH (span, &spans) {
        const Body *body = body_at(watcher, *span);
        if (body && token_equal(body->name, name)) return body;
        if (unmapped || !span->source || span->source == searched) continue;
        Bodies bodies = bodies_of(watcher->arena, &watcher->bodies, searched = span->source);
        FOR_EACH (other, &bodies)
            if (token_equal(other->name, name)) unmapped = other;
    }
    return unmapped;
}

const Body *call_stack_function(CallStackObserver *watcher, Site site, Token name) {
    SourceMap map = site_map(site);
    uint64_t key = hash_mix((uintptr_t)map, hash_bytes(name.start, name.length));
    if (map_add(&watcher->named, key)) map_at(&watcher->named, key)->pointer = (void *)search_map(watcher, map, name);
    return map_find(&watcher->named, key)->pointer;
}

static void enter(Observer *observer, const Frame *frame) {
    CallStackObserver *watcher = (CallStackObserver *)observer;
    if (watcher->has_come) return;
    heed_argument(watcher);
    const Message *message = &frame->message;
    Site site = site_of_frame(watcher->sandbox, frame);
    uint32_t selector = abi_selector_of(message->input);
    const AbiFunction *function = site.in_creation ? NULL
                                  : message->code_account->native == NATIVE_CHEATS
                                      ? cheats_function(watcher->sandbox, selector)
                                  : site.contract ? abi_find_selector(site.contract->abi.functions, selector)
                                                  : NULL;
    Activation bottom = {.name = token_of(function ? function->name : ""), .depth = frame->depth, .site = site};
    vector_push(&watcher->stack, bottom);
    const Body *entry = function ? call_stack_function(watcher, site, bottom.name) : NULL;
    if (entry) vector_push(&watcher->stack, (Activation){entry, entry->name, frame->depth, site, .is_entered = true});
}

static bool only_arranges_stack(uint8_t opcode) {
    return opcode_is_push(opcode) || opcode_is_dup(opcode) || opcode_is_swap(opcode) || opcode == OP_POP ||
           opcode == OP_PUSH0;
}

static bool reads_state(uint8_t opcode) {
    switch (opcode) {
    case OP_SLOAD:
    case OP_TLOAD:
    case OP_BALANCE:
    case OP_SELFBALANCE:
    case OP_TIMESTAMP:
    case OP_NUMBER:
    case OP_CALLER:
    case OP_ORIGIN: return true;
    default: return false;
    }
}

static Activation *push(CallStack *stack, const Body *body) {
    Activation activation = {body, body->name, vector_last(stack)->depth, .site = vector_last(stack)->site};
    vector_push(stack, activation);
    return vector_last(stack);
}

static bool is_one_token(Span span) {
    return span.source && token_after((Token){(const char *)span_text(span).data, 0}).length == span.length;
}

static bool is_call(Span span) {
    Bytes text = span_text(span);
    return text.size && text.data[text.size - 1] == ')';
}

static uint32_t line_start(Span span) {
    return span.source->line_starts.items[source_line_at(span.source, span.offset) - 1];
}

// Parts of one function share code too. It shows when a call returns to an earlier statement, or to a call in another
// branch. Gives the offset at which that code must end, or 0.
static uint32_t end_of_loan(const Activation *caller, Span span) {
    Span made = caller->span;
    bool is_earlier = span.offset + span.length <= made.offset, is_later = span.offset >= made.offset + made.length;
    if (!caller->has_jumped || made.jump != 'i' || (!is_earlier && !is_later)) return 0;
    uint32_t end = body_end_of_block(caller->body, span.offset);
    if (end != body_end_of_block(caller->body, made.offset)) return is_call(made) && is_call(span) ? end : 0;
    return line_start(span) < line_start(made) ? line_start(made) : 0;
}

// An inlined function ends without a trace. It has ended if a function that it does not call is under way above it.
static bool is_stale(const CallStack *stack, size_t index) {
    const Activation *activation = &stack->items[index];
    for (const Activation *above = activation + 1; !activation->is_entered && above <= vector_last(stack); above++)
        if (above->is_entered) return !body_next_call(activation->body, above->name, 0);
    return false;
}

static void move_to(CallStackObserver *watcher, const Body *body, Span span, const Step *done) {
    CallStack *stack = &watcher->stack;
    bool is_start = body_is(body, span) && watcher->has_jumped_in && done->opcode == OP_JUMPDEST;
    size_t known = find_activation(stack, body);
    if (stack->items[known].body && !is_stale(stack, known)) {
        pop_to(stack, known + 1);
        const Activation *lender = vector_last(stack);
        if (lender->lent_until && !body_is(body, span) &&
            (span.offset >= lender->lent_until || span.offset < lender->lent_from))
            pop_to(stack, known);
        uint32_t end = done->opcode == OP_JUMPDEST ? end_of_loan(vector_last(stack), span) : 0;
        if (end) {
            push(stack, body)->lent_from = line_start(span);
            vector_last(stack)->lent_until = end;
        }
    } else {
        push(stack, body)->is_entered = is_start;
    }
    Activation *top = vector_last(stack);
    top->site.pc = done->pc;
    top->returned = token_of("");
    top->has_jumped = done->opcode == OP_JUMP || done->opcode == OP_JUMPI;
    if (body_is(body, span)) return;
    if (body == watcher->arguments_body || !is_one_token(watcher->argument)) watcher->arguments_body = NULL;
    top->span = span;
    // Shared code starts at the place that some call returns to.
    if (!top->first.source)
        top->first =
            (Span){span.source, span.offset + (done->opcode == OP_JUMPDEST && is_call(span) ? span.length : 0), 0, '-'};
}

// Via IR, the checks of a call's value and size are mapped to any line of its function.
static void forget_prologue(CallStackObserver *watcher) {
    CallStack *stack = &watcher->stack;
    size_t bottom = bottom_of_frame(stack);
    if (stack->items[bottom].has_jumped || bottom + 1 == stack->count || !stack->items[bottom + 1].is_entered) return;
    pop_to(stack, bottom + 2);
    watcher->arguments_body = NULL;
    vector_last(stack)->first = vector_last(stack)->span = (Span){0};
}

// The jump out may be lent code too. It belongs to a helper of the compiler's, if one was called and has not returned.
static void leave_function(CallStack *stack) {
    size_t index = stack->count - 1;
    while (stack->items[index].body && !stack->items[index].is_entered) index--;
    Activation *left = &stack->items[index];
    if (!left->body) return;
    if (left->has_jumped && left->span.jump == 'i' && !left->returned.length && left < vector_last(stack)) {
        left->returned = token_of("(helper)");
        pop_to(stack, index + 1);
    } else if ((left - 1)->body) {
        (left - 1)->returned = left->name;
        pop_to(stack, index);
    }
}

// The name by which the source reverts here: require, revert, or a custom error's. Empty if it does not.
static Token name_of_revert(const Body *body, Span span) {
    const Token *first = body_token_at(body, span.offset);
    bool reverts = token_is(*first, "require") || token_is(*first, "revert") ||
                   (first > body->tokens && token_is(first[-1], "revert"));
    if (!reverts || !is_call(span)) return token_of("");
    first += token_is(*first, "revert") && !token_is(first[1], "(");
    while (token_is(first[1], ".")) first += 2;
    return *first;
}

// All reverts with a message end in the same code, so the first one after the latest branch is the one that counts.
static void note_revert(CallStackObserver *watcher, const Body *body, Span span, uint8_t opcode) {
    Revert *revert = &watcher->revert;
    if (opcode == OP_JUMPDEST) return;
    Token name = name_of_revert(body, span);
    // Via IR, a require may branch in a helper. That it held shows when its function goes on.
    if (!name.length && body == revert->body && span.offset > revert->span.offset + revert->span.length &&
        !only_arranges_stack(opcode))
        *revert = (Revert){0};
    if (opcode == OP_JUMPI || (name.length && !revert->is_past_branch))
        *revert = (Revert){body, span, name, name.length && opcode != OP_JUMPI};
}

// Goes back to the function that reverts.
static void heed_revert(CallStackObserver *watcher) {
    size_t index = find_activation(&watcher->stack, watcher->revert.body);
    if (!watcher->revert.name.length || !watcher->stack.items[index].body) return;
    pop_to(&watcher->stack, index + 1);
    vector_last(&watcher->stack)->span = watcher->revert.span;
}

static void step(Observer *observer, const Frame *frame UNUSED, const Step *done) {
    CallStackObserver *watcher = (CallStackObserver *)observer;
    if (watcher->has_come) return;
    CallStack *stack = &watcher->stack;
    Span span = source_map_at(site_map(vector_last(stack)->site), done->pc);
    const Body *body = body_at(watcher, span);
    if (body) note_revert(watcher, body, span, done->opcode);
    if (body && only_arranges_stack(done->opcode)) {
        note_argument(watcher, body, span);
    } else if (body) {
        move_to(watcher, body, span, done);
        Activation *top = vector_last(stack);
        if (top->has_jumped && top->span.offset == span.offset) stack->items[bottom_of_frame(stack)].has_jumped = true;
        if (done->opcode == OP_JUMP && span.jump == 'o') leave_function(stack);
    }
    if (done->opcode == OP_JUMPI && watcher->has_read_size) forget_prologue(watcher);
    watcher->has_read_size = done->opcode != OP_JUMPI && (watcher->has_read_size || done->opcode == OP_CALLDATASIZE);
    if (done->opcode == OP_JUMPI) heed_argument(watcher);
    vector_last(stack)->has_branched |= done->opcode == OP_JUMPI;
    vector_last(stack)->reads_state |= reads_state(done->opcode);
    watcher->has_jumped_in = done->opcode == OP_JUMP && span.jump == 'i';
    watcher->has_come = watcher->moment == MOMENT_LOG && watcher->sandbox->vm->record.logs.count > watcher->index;
}

static void leave(Observer *observer, const Frame *frame, const Result *result) {
    CallStackObserver *watcher = (CallStackObserver *)observer;
    if (watcher->has_come) return;
    watcher->has_come = watcher->moment == MOMENT_END && frame->record == watcher->index;
    bool is_error = result->status == STATUS_REVERT && abi_selector_of(result->output) != SELECTOR_PANIC;
    if (watcher->has_come && is_error)
        heed_revert(watcher);
    else
        watcher->revert = (Revert){0};
    if (!watcher->has_come) pop_to(&watcher->stack, bottom_of_frame(&watcher->stack));
}

void call_stack_start(CallStackObserver *watcher, Sandbox *sandbox, Arena *arena, Moment moment, size_t index) {
    *watcher = (CallStackObserver){{enter, step, leave}, sandbox, arena, moment, .index = index};
    sandbox->vm->observer = &watcher->observer;
    sandbox->vm->stepping = true;
}

void call_stack_stop(CallStackObserver *watcher) {
    watcher->sandbox->vm->observer = NULL;
    watcher->sandbox->vm->stepping = false;
}

void call_stack_free(CallStackObserver *watcher) {
    vector_free(&watcher->stack);
    map_free(&watcher->bodies);
    map_free(&watcher->named);
}
