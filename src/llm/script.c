#include "llm/script.h"

#include "llm/answer.h"
#include "subject/tree.h"

enum { ARGUMENT_LIMIT = 16, ARGUMENT_LENGTH = 300, NUMBER_LENGTH = 80, BLOCK_TIME = 12 };

static const json_t *field_of(const json_t *call, const char *name, const char *alias) {
    const json_t *field = json_object_get(call, name);
    return field ? field : json_object_get(call, alias);
}

Strings script_read_arguments(Arena *arena, const json_t *arguments) {
    const char **texts = ARENA_ARRAY(arena, const char *, ARGUMENT_LIMIT);
    size_t count = 0;
    for (; count < MIN(json_array_size(arguments), ARGUMENT_LIMIT); count++)
        texts[count] = answer_text(arena, json_array_get(arguments, count));
    // By name, they come in the order that they were written.
    for (void *item = json_object_iter((json_t *)arguments); item && count < ARGUMENT_LIMIT;
         item = json_object_iter_next((json_t *)arguments, item))
        texts[count++] = answer_text(arena, json_object_iter_value(item));
    if (json_string_length(arguments)) texts[count++] = answer_text(arena, arguments);
    return (Strings){texts, count};
}

Script script_read(Arena *arena, const json_t *calls) {
    Script script = {.count = MIN(json_array_size(calls), SCRIPT_LIMIT)};
    for (size_t i = 0; i < script.count; i++) {
        const json_t *call = json_array_get(calls, i);
        script.items[i] = (ScriptLine){
            .function = answer_text(arena, json_is_object(call) ? field_of(call, "function", "name") : call),
            .arguments = script_read_arguments(arena, field_of(call, "arguments", "args")),
            .sender = answer_text(arena, field_of(call, "sender", "from")),
            .value = answer_text(arena, field_of(call, "value", "amount")),
            .wait = answer_text(arena, json_object_get(call, "wait")),
        };
    }
    return script;
}

static const char *or_zero(const char *number) {
    return *number ? number : "0";
}

const char *script_text(Arena *arena, const Script *script) {
    Text text = {0};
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
    bool is_equal = a->count == b->count;
    for (size_t i = 0; is_equal && i < a->count; i++) is_equal = lines_equal(&a->items[i], &b->items[i]);
    return is_equal;
}

json_t *script_arguments_schema(void) {
    return schema_of_list(schema_of_string(ARGUMENT_LENGTH), 0, ARGUMENT_LIMIT);
}

json_t *script_value_schema(void) {
    return schema_of_string(NUMBER_LENGTH);
}

json_t *script_schema(const Menu *menu, size_t most) {
    json_t *fields =
        json_pack("{so so so so so}", "function", menu_function_schema(menu), "arguments", script_arguments_schema(),
                  "sender", menu_sender_schema(menu), "value", script_value_schema(), "wait", script_value_schema());
    return schema_of_list(schema_of_object(fields), 1, MIN(most, menu->sandbox->subject->rules.depth));
}

typedef struct LineChecker {
    Arena *arena;
    const Menu *menu;
    ScriptLine *line;
    Check check;
} LineChecker;

// Returns false.
PRINTF_LIKE(3) static bool complain(LineChecker *c, Signal signal, const char *format, ...) {
    static const char *const names[] = {
        "", "FunctionNotFound", "ArgumentMismatch", "SenderError", "NonPayableFunction", "IncorrectTransactionValue"};
    Text detail = {0}, text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&detail, format, arguments);
    va_end(arguments);
    text_printf(&text, "%s: ", names[signal]);
    text_add_escaped(&text, text_bytes(&detail), "");
    text_free(&detail);
    c->check.signal = signal;
    c->check.complaint = text_finish(&text, c->arena);
    return false;
}

static bool check_function(LineChecker *c) {
    const Choice *choice = c->check.choice = menu_find_function(c->menu, c->line->function, c->line->arguments.count);
    if (!choice)
        return complain(c, SIGNAL_FUNCTION_NOT_FOUND, "no one function is called \"%.80s\"", c->line->function);
    c->line->function = choice->name;
    c->check.call = (Call){.function = choice->target.function, .target = choice->target.address};
    return true;
}

static bool spells_address(Bytes data, Address address) {
    uint8_t bytes[WORD_SIZE];
    word_store(bytes, address);
    return data.size && memmem(data.data, data.size, bytes + WORD_SIZE - ADDRESS_SIZE, ADDRESS_SIZE);
}

static bool check_arguments(LineChecker *c) {
    const Function *function = c->check.call.function;
    const AbiType *inputs = function->abi->inputs;
    Strings *given = &c->line->arguments;
    if (given->count != inputs->count) {
        complain(c, SIGNAL_ARGUMENT_MISMATCH, "%s takes %zu, not %zu", function->abi->signature, inputs->count,
                 given->count);
        if (inputs->count) return false;
        given->count = 0;
    }
    AbiValue tuple = {inputs, .items = ARENA_ARRAY(c->arena, AbiValue, inputs->count), .count = inputs->count};
    for (size_t i = 0; i < inputs->count; i++) {
        Error error = {0};
        bool is_read =
            abi_scan(c->arena, &tuple.items[i], &inputs->items[i], given->items[i], menu_directory(c->menu), &error) ||
            complain(c, SIGNAL_ARGUMENT_MISMATCH, "in argument %zu of %s, %s", i + 1, function->abi->name,
                     error_message(&error));
        error_free(&error);
        if (!is_read) return false;
    }
    // Without data, the call would go to `receive`.
    bool needs_data =
        function->abi->role == ABI_FALLBACK && abi_find_signature(function->contract->abi.functions, "receive");
    c->check.call.data = needs_data ? bytes_of_string("?") : abi_encode(c->arena, function->abi->prefix, &tuple);
    // A contract that passes a call on could be made to cheat, which no real one can.
    return !spells_address(c->check.call.data, CHEATS_ADDRESS) ||
           complain(c, SIGNAL_ARGUMENT_MISMATCH, "the address of the cheatcodes may not be passed");
}

static bool check_sender(LineChecker *c) {
    const Sender *sender = menu_find_sender(c->menu, c->line->sender);
    if (!sender) {
        complain(c, SIGNAL_SENDER_ERROR, "\"%.80s\" is not one of the senders", c->line->sender);
        if (c->menu->senders.count > 1) return false;
        sender = c->menu->senders.items;
    }
    c->line->sender = sender->name;
    Call *call = &c->check.call;
    call->relayed = word_equal(sender->address, ATTACKER_CONTRACT);
    call->sender = call->relayed ? c->menu->sandbox->actors->attacker : sender->address;
    if (!call->relayed) return true;
    // What sets the attacker's contract apart is that it calls back when it is paid.
    Call again = *call;
    reply_insert(c->arena, call_edit_reply(c->arena, call, (Ask){.callee = ATTACKER_CONTRACT}), 0, &again);
    return true;
}

static bool check_value(LineChecker *c) {
    const Rules *rules = &c->menu->sandbox->subject->rules;
    Call *call = &c->check.call;
    bool is_number = abi_scan_number(&call->value, or_zero(c->line->value));
    if (is_number && word_is_zero(call->value)) return true;
    if (call->function->abi->mutability != ABI_PAYABLE || !rules_send_value(rules)) {
        complain(c, SIGNAL_NON_PAYABLE_FUNCTION, "%s takes no ether", call->function->abi->name);
        c->line->value = "0";
        call->value = word_of(0);
        return true;
    }
    if (!is_number)
        return complain(c, SIGNAL_INCORRECT_TRANSACTION_VALUE, "\"%.80s\" is not an amount", c->line->value);
    Word most = word_mask(ETHER_BITS);
    if (word_less(rules->max_value, most)) most = rules->max_value;
    return !word_less(most, call->value) || complain(c, SIGNAL_INCORRECT_TRANSACTION_VALUE,
                                                     "no sender can pay more than %s wei", word_decimal(most).text);
}

// The line is given the wait that it really gets, so that the model sees that.
static void add_wait(LineChecker *c) {
    const Rules *rules = &c->menu->sandbox->subject->rules;
    Call *call = &c->check.call;
    Word wait;
    if (abi_scan_number(&wait, c->line->wait))
        call->time_delay = (uint32_t)MIN(word_clamp(wait), rules->max_time_delay);
    if (call->time_delay) call->block_delay = MIN(call->time_delay / BLOCK_TIME + 1, rules->max_block_delay);
    c->line->wait = arena_printf(c->arena, "%u", call->time_delay);
}

Check script_check_line(Arena *arena, const Menu *menu, ScriptLine *line) {
    LineChecker c = {.arena = arena, .menu = menu, .line = line};
    c.check.can_run = check_function(&c) && check_arguments(&c) && check_sender(&c) && check_value(&c);
    if (c.check.can_run) add_wait(&c);
    return c.check;
}
