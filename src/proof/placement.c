#include "proof/placement.h"

#include "proof/call_stack.h"
#include "sandbox/transact.h"

// A call in the source, on the way to the failure.
typedef struct CallSite {
    size_t index; // of the activation that made it
    const Body *body;
    size_t call; // in the body; 0 if the text has none of that name
    Site site;
} CallSite;

// The call of this name that the offset is in, or else the next; 0 if there is none.
static size_t call_from(const Body *body, Token name, uint32_t offset) {
    size_t call = 0;
    while ((call = body_next_call(body, name, call))) {
        Span text = body_call_span(body, call);
        if (text.offset + text.length > offset) break;
    }
    return call;
}

static size_t last_call(const Body *body, Token name) {
    size_t call = 0;
    for (size_t next; (next = body_next_call(body, name, call));) call = next;
    return call;
}

// The call that the activation is making, or is about to. A modifier's is not in the order of the text.
static size_t current_call(const Activation *activation, Token name) {
    size_t call = call_from(activation->body, name, activation->span.offset);
    return call ? call : last_call(activation->body, name);
}

static bool calls(const Activation *caller, Token name) {
    return caller->body ? body_next_call(caller->body, name, 0) > 0 : token_equal(caller->name, name);
}

// The nearest activation below this one, in its frame, that calls the name; or the frame's bottom.
static size_t caller_of(const CallStack *stack, size_t index, Token name) {
    do index--;
    while (stack->items[index].body && !calls(&stack->items[index], name));
    return index;
}

// False if its code only ran for another function: nothing that is under way calls it.
static bool is_called(const CallStack *stack, size_t index) {
    const Activation *activation = &stack->items[index];
    if (activation->lent_until) return false;
    for (const Activation *below = activation - 1;; below--) {
        if (calls(below, activation->name)) return true;
        if (!below->body) return !below->name.length && below + 1 == activation; // as a constructor
        if (below->is_entered && (below - 1)->body) return false;
        if (below->is_entered) return calls(below - 1, activation->name); // an overload
    }
}

// The first call of this name that the activation has yet to finish. One that it has jumped into is over by the time
// that other code decides anything, unless that jump was to a helper of the compiler's.
static size_t open_call(const Activation *activation, Token name) {
    size_t call = call_from(activation->body, name, activation->span.offset);
    bool is_over = call && activation->has_jumped &&
                   body_call_span(activation->body, call).offset == activation->span.offset &&
                   (token_is(name, "assert") || token_equal(activation->returned, name));
    return is_over ? body_next_call(activation->body, name, call) : call;
}

static bool is_above(const CallStack *stack, const Activation *activation, const Body *body) {
    while (activation++ < vector_last(stack))
        if (activation->body == body) return true;
    return false;
}

// The next function that the activation calls and that calls this name, though none of its own code was seen. Null if
// the call at `before` comes first. A lender that was entered at its start can only stand for its like.
static const Body *unseen_callee(CallStackObserver *watcher, const Activation *caller, const Activation *lender,
                                 Token name, size_t before) {
    const Body *body = caller->body;
    for (size_t i = body->opening; i + 1 < (before ? before : body->count); i++) {
        if (!token_is(body->tokens[i + 1], "(") || open_call(caller, body->tokens[i]) != i) continue;
        const Body *callee = call_stack_function(watcher, caller->site, body->tokens[i]);
        if (callee && !is_above(&watcher->stack, caller, callee) && body_next_call(callee, name, 0) &&
            (!lender->is_entered || callee->count == lender->body->count))
            return callee;
    }
    return NULL;
}

// Goes on from a function's own call as many calls as the lender has made.
static size_t keep_pace(const Body *body, size_t call, Token name, CallSite lent, Span first) {
    size_t made = call_from(lent.body, name, first.offset);
    for (size_t next; made && made < lent.call && (next = body_next_call(body, name, call)); call = next)
        made = body_next_call(lent.body, name, made);
    return call;
}

// Follows a call in code that the optimiser has shared back to the function that it ran for.
static CallSite reclaim(CallStackObserver *watcher, CallSite link, Token name) {
    const CallStack *stack = &watcher->stack;
    for (size_t below = link.index - 1; stack->items[below].body && !is_called(stack, link.index); below--) {
        const Activation *lender = &stack->items[link.index], *owner = &stack->items[below];
        size_t call = open_call(owner, name);
        const Body *unseen = is_called(stack, below) ? unseen_callee(watcher, owner, lender, name, call) : NULL;
        if (unseen)
            return (CallSite){below + 1, unseen,
                              keep_pace(unseen, body_next_call(unseen, name, 0), name, link, lender->first), link.site};
        if (call)
            link = (CallSite){below, owner->body, keep_pace(owner->body, call, name, link, lender->first), link.site};
    }
    return link;
}

// Finds the call of this name that the activation at `index`, or one below it in its frame, was making.
static CallSite find_link(CallStackObserver *watcher, size_t index, Token name) {
    const CallStack *stack = &watcher->stack;
    size_t maker = caller_of(stack, index + 1, name);
    if (!stack->items[maker].body) return (CallSite){index, stack->items[index].body, 0, stack->items[index].site};
    // The code that only fails, once that is decided, is shared by all that fail alike.
    for (size_t below; token_is(name, "assert") && !stack->items[maker].has_branched && !stack->items[maker].is_entered;
         maker = below) {
        below = caller_of(stack, maker, name);
        if (!stack->items[below].body || !call_from(stack->items[below].body, name, stack->items[below].span.offset))
            break;
    }
    const Activation *activation = &stack->items[maker];
    return reclaim(watcher, (CallSite){maker, activation->body, current_call(activation, name), activation->site},
                   name);
}

static bool is_called_by_user(const CallStack *stack, size_t index) {
    while (stack->items[--index].body)
        if (!stack->items[index].body->source->is_dependency) return true;
    return false;
}

// Goes down the stack from `index`, past the helpers. The link has no body if no line was found.
static CallSite find_users_link(CallStackObserver *watcher, size_t index, Token name, bool sets_flag) {
    const CallStack *stack = &watcher->stack;
    for (CallSite found = {0};; sets_flag = false) {
        CallSite link = find_link(watcher, index, name);
        if (!link.body) return found;
        found = link;
        const Activation *activation = &stack->items[link.index];
        bool is_helper = sets_flag || (link.call && body_only_asserts(link.body, link.call, activation->reads_state));
        bool is_others = link.body->source->is_dependency && is_called_by_user(stack, link.index);
        if (!is_helper && !is_others) return found;
        name = link.body->name;
        index = link.index - 1;
        if (stack->items[index].body) continue;
        // A suite's helpers may be a contract of their own. Any other contract answers for its assertions itself.
        if (!index || watcher->sandbox->subject->rules.has_attacker) return found;
        index--;
    }
}

// The call that this one passed its failure up from, or itself.
static size_t source_of_failure(const Record *record, size_t index) {
    const CallRecord *outer = &record->calls.items[index];
    for (size_t i = record->calls.count; --i > index;) {
        const CallRecord *call = &record->calls.items[i];
        if (call->parent != index) continue;
        return call->status != STATUS_SUCCESS && call->output_size == outer->output_size &&
                       call->output_selector == outer->output_selector && call->output_tail == outer->output_tail
                   ? i
                   : index;
    }
    return index;
}

static void run_again(CallStackObserver *watcher, Trial *trial, const Verdict *verdict, Moment moment, size_t index) {
    Sandbox *sandbox = trial->sandbox;
    const Target *property = NULL;
    FOR_EACH (target, &sandbox->catalog.properties)
        if (verdict->suspicion.kind == BUG_PROPERTY && target->function == verdict->suspicion.function && !property)
            property = target;
    if (!property) runner_truncate(trial->runner, trial->sequence.count - 1);
    call_stack_start(watcher, sandbox, trial->arena, moment, index);
    if (property)
        sandbox_check(sandbox, property->address, property->function->abi->prefix);
    else
        trial->outcome = runner_push(trial->runner, trial->call);
    call_stack_stop(watcher);
}

// What the source calls to end a frame in this way.
static Token name_of_ending(const CallRecord *call, const CallStackObserver *watcher) {
    bool is_panic = call->status == STATUS_REVERT && call->output_selector == SELECTOR_PANIC;
    return call->status == STATUS_INVALID || (is_panic && call->output_tail == PANIC_ASSERT) ? token_of("assert")
                                                                                             : watcher->revert.name;
}

static bool maps_into(Site site, Span span) {
    Span own = site_own_span(site);
    return own.source == span.source && own.offset >= span.offset &&
           own.offset + own.length <= span.offset + span.length;
}

// The pc names a finding's files, so it should be of this call alone, and not of code that it shares.
static Site site_within(Site site, Span span) {
    for (Site other = {site.contract, .in_creation = site.in_creation};
         !maps_into(site, span) && other.pc < source_map_spans(site_map(site)).count; other.pc++)
        if (maps_into(other, span)) return other;
    return site;
}

// Where no call of the right name was found, as through a function pointer, the latest span has to do.
static void move_site(Trial *trial, Verdict *verdict, CallSite link, Span latest) {
    Span span = link.call ? body_call_span(link.body, link.call) : latest;
    if (!span.length) return;
    if (!maps_into(verdict->site, span)) verdict->site = site_within(link.site, span);
    verdict->site.call = arena_copy(trial->arena, &span, sizeof span);
}

void placement_refine(Trial *trial, Verdict *verdict) {
    Kind kind = verdict->suspicion.kind;
    if ((kind != BUG_ASSERTION && kind != BUG_PROPERTY) || verdict->severity == SEVERITY_INFO) return;
    const Record *record = &trial->sandbox->vm->record;
    CallRecord failed = record->calls.items[verdict->failed_call];
    bool is_emitted = verdict->symptom.sign == SIGN_EMITTED,
         is_flagged = !is_emitted && failed.status == STATUS_SUCCESS;
    if (!site_map(verdict->site) || (is_flagged && !trial->sandbox->latest->has_failure_flag)) return;
    size_t index = is_emitted   ? verdict->symptom.log
                   : is_flagged ? trial->sandbox->latest->cheats.flag_call
                                : source_of_failure(record, verdict->failed_call);

    CallStackObserver watcher;
    run_again(&watcher, trial, verdict, is_emitted ? MOMENT_LOG : MOMENT_END, index);
    if (watcher.has_come) {
        const CallStack *stack = &watcher.stack;
        size_t top = stack->count - 1;
        Token name = is_emitted ? token_of("AssertionFailed") : name_of_ending(&failed, &watcher);
        if (!is_emitted && index != verdict->failed_call) {
            while (stack->items[top].body) top--;
            name = stack->items[top--].name;
        }
        // Unless a cheatcode asserts, the flag is set by a function that is the failure itself, such as fail().
        bool sets_flag = is_flagged && name.length && !string_starts_with(name.start, "assert");
        CallSite link = name.length ? find_users_link(&watcher, top, name, sets_flag) : (CallSite){0};
        if (link.body) move_site(trial, verdict, link, stack->items[link.index].span);
    }
    call_stack_free(&watcher);
}
