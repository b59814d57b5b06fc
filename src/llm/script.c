#include "llm/script.h"

#include "abi/scan.h"
#include "llm/answer.h"
#include "llm/deployments.h"
#include "llm/written.h"
#include "sandbox/rule_check.h"
#include "subject/tree.h"

static const json_t *field_of(const json_t *call, const char *name, const char *alias) {
    const json_t *field = json_object_get(call, name);
    return field ? field : json_object_get(call, alias);
}

Script script_read(Arena *arena, const json_t *sequence, size_t most) {
    const json_t *calls = json_is_array(sequence) ? sequence : json_object_get(sequence, "calls");
    const json_t *deployments = json_object_get(sequence, "deployments");
    size_t count = MIN(json_array_size(calls), most);
    Script script = {ARENA_ARRAY(arena, ScriptLine, count), count, json_array_size(calls) - count,
                     json_array_size(deployments) ? answer_text(arena, deployments) : NULL};
    for (size_t i = 0; i < script.count; i++) {
        const json_t *call = json_array_get(calls, i);
        script.items[i] = (ScriptLine){
            .function = answer_text(arena, json_is_object(call) ? field_of(call, "function", "name") : call),
            .arguments = written_arguments(arena, field_of(call, "arguments", "args")),
            .sender = answer_text(arena, field_of(call, "sender", "from")),
            .value = answer_text(arena, field_of(call, "value", "amount")),
            .wait = answer_text(arena, json_object_get(call, "wait")),
        };
    }
    return script;
}

Script script_copy(Arena *arena, const Script *script) {
    Script copy = *script;
    copy.items = ARENA_COPY_ITEMS(arena, *script);
    return copy;
}

static const char *or_zero(const char *number) {
    return *number ? number : "0";
}

const char *script_text(Arena *arena, const Script *script) {
    Text text = {0};
    if (script->deployments) text_printf(&text, "deployments: %s", script->deployments);
    FOR_EACH (line, script) {
        json_t *arguments = json_array();
        FOR_EACH (argument, &line->arguments) json_array_append_new(arguments, json_string(*argument));
        json_t *call = json_pack("{ss so ss ss ss}", "function", line->function, "arguments", arguments, "sender",
                                 line->sender, "value", or_zero(line->value), "wait", or_zero(line->wait));
        char *dumped = memory_checked(json_dumps(call, 0));
        text_printf(&text, "%s%td. %s", text.length ? "\n" : "", line - script->items + 1, dumped);
        free(dumped);
        json_decref(call);
    }
    return text_finish(&text, arena);
}

bool lines_equal(const ScriptLine *a, const ScriptLine *b) {
    bool is_equal = string_equal(a->function, b->function) && string_equal(a->sender, b->sender) &&
                    string_equal(or_zero(a->value), or_zero(b->value)) &&
                    string_equal(or_zero(a->wait), or_zero(b->wait)) && a->arguments.count == b->arguments.count;
    for (size_t i = 0; is_equal && i < a->arguments.count; i++)
        is_equal = string_equal(a->arguments.items[i], b->arguments.items[i]);
    return is_equal;
}

bool scripts_equal(const Script *a, const Script *b) {
    bool is_equal = a->count == b->count && string_equal(a->deployments ?: "", b->deployments ?: "");
    for (size_t i = 0; is_equal && i < a->count; i++) is_equal = lines_equal(&a->items[i], &b->items[i]);
    return is_equal;
}

json_t *script_arguments_schema(const Menu *menu) {
    size_t most = 0;
    FOR_EACH (choice, &menu->functions) most = MAX(most, choice->target.function->abi->inputs->count);
    return written_arguments_schema(most);
}

json_t *script_schema(const Menu *menu, json_t *fields, size_t least, size_t most) {
    json_t *call = json_pack("{so so so so so}", "function", menu_function_schema(menu), "arguments",
                             script_arguments_schema(menu), "sender", menu_sender_schema(menu), "value",
                             schema_of_string(), "wait", schema_of_string());
    json_t *deployments = deployments_schema(menu->sandbox->subject);
    if (deployments) json_object_set_new(fields, "deployments", deployments);
    json_object_set_new(fields, "calls", schema_of_list(schema_of_object(call), least, most));
    return schema_of_object(fields);
}

typedef struct LineChecker {
    Arena *arena;
    const Menu *menu;
    const Rules *rules;
    Formulas *formulas;
    ScriptLine *line;
    Check check;
    Error error; // what is wrong, until it is made a complaint
} LineChecker;

// Returns false.
static bool complain(LineChecker *c, Signal signal) {
    static const char *const names[] = {"",
                                        "FunctionNotFound",
                                        "ArgumentMismatch",
                                        "SenderError",
                                        "NonPayableFunction",
                                        "IncorrectTransactionValue",
                                        "IncorrectWait",
                                        "RuleBroken"};
    const char *before = c->check.complaint;
    c->check.signal = signal;
    c->check.complaint =
        arena_printf(c->arena, "%s%s%s: %s", before ?: "", before ? "; " : "", names[signal], error_message(&c->error));
    return false;
}

static bool check_function(LineChecker *c) {
    const Choice *choice = c->check.choice = menu_find_function(c->menu, c->line->function, c->line->arguments.count);
    if (!choice) {
        abi_refuse(&c->error, c->line->function, "is not one of the functions, or could be several");
        return complain(c, SIGNAL_FUNCTION_NOT_FOUND);
    }
    c->line->function = choice->name;
    c->check.call = (Call){.function = choice->target.function, .target = choice->target.address};
    return true;
}

static bool check_sender(LineChecker *c) {
    const Party *sender = menu_find_sender(c->menu, c->line->sender);
    if (!sender) {
        abi_refuse(&c->error, c->line->sender, "is not one of the senders");
        complain(c, SIGNAL_SENDER_ERROR);
        if (c->menu->senders.count > 1) return false;
        sender = c->menu->senders.items;
    }
    c->line->sender = sender->name;
    Call *call = &c->check.call;
    call->relayed = word_equal(sender->address, ATTACKER_CONTRACT);
    call->sender = call->relayed ? c->menu->sandbox->actors->attacker : sender->address;
    return true;
}

static bool check_wait(LineChecker *c) {
    Call *call = &c->check.call;
    Word wait;
    if (!formula_read_number(c->formulas, &wait, or_zero(c->line->wait), &c->error))
        return complain(c, SIGNAL_INCORRECT_WAIT);
    call->time_delay = (uint32_t)MIN(word_clamp(wait), c->rules->max_time_delay);
    if (call->time_delay) call->block_delay = MIN(call->time_delay / BLOCK_TIME + 1, c->rules->max_block_delay);
    call_fit_delays(call, c->rules);
    if (word_clamp(wait) == call->time_delay) return true;
    c->line->wait = arena_printf(c->arena, "%u", call->time_delay);
    error_format(&c->error, "a call can wait only %s seconds", c->line->wait);
    complain(c, SIGNAL_INCORRECT_WAIT);
    return true;
}

static bool check_arguments(LineChecker *c) {
    Call *call = &c->check.call;
    Strings *given = &c->line->arguments;
    if (!written_set_arguments(c->formulas, call, *given, &c->error)) {
        complain(c, SIGNAL_ARGUMENT_MISMATCH);
        if (call->function->abi->inputs->count) return false;
        given->count = 0;
        if (!written_set_arguments(c->formulas, call, *given, &c->error)) return false;
    }
    if (!call->relayed) return true;
    // What sets the attacker's contract apart is that it calls back when it is paid.
    Call again = *call;
    again.time_delay = again.block_delay = 0;
    reply_insert(c->formulas->arena, call_edit_reply(c->formulas->arena, call, (Ask){.callee = ATTACKER_CONTRACT}), 0,
                 &again);
    return true;
}

static bool check_value(LineChecker *c) {
    Call paying = c->check.call;
    if (written_set_ether(c->formulas, &paying, c->line->value, &c->error)) {
        c->check.call = paying;
        return true;
    }
    if (written_takes_ether(c->rules, paying.function)) return complain(c, SIGNAL_INCORRECT_TRANSACTION_VALUE);
    c->line->value = "0";
    complain(c, SIGNAL_NON_PAYABLE_FUNCTION);
    return true;
}

static bool check_inputs(LineChecker *c) {
    Probe ahead = formulas_look_ahead(c->formulas, &c->check.call);
    bool fit = check_arguments(c) && check_value(c);
    probe_end(&ahead);
    return fit;
}

static bool check_rules(LineChecker *c, const Runner *runner) {
    const char *rule = rule_broken_by(runner, &c->check.call);
    if (rule) error_format(&c->error, "this call %s", rule);
    return !rule || complain(c, SIGNAL_RULE_BROKEN);
}

Check script_check_line(Arena *arena, const Menu *menu, const Runner *runner, Formulas *formulas, ScriptLine *line) {
    LineChecker c = {arena, menu, &menu->sandbox->subject->rules, formulas, .line = line};
    c.check.can_run =
        check_function(&c) && check_sender(&c) && check_wait(&c) && check_inputs(&c) && check_rules(&c, runner);
    c.check.call = c.check.can_run ? call_copy(arena, &c.check.call) : (Call){0};
    error_free(&c.error);
    return c.check;
}
