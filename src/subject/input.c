#include "subject/input.h"

#include "subject/tree.h"

#define NUMBER(width) \
    { .kind = ABI_UINT, .bits = (width), .name = "", .internal_type = "" }
#define FIELD(name) offsetof(Call, name), sizeof((Call *)0)->name

// The inputs that are not arguments. A field is a Word or a uint32_t.
static const struct {
    AbiType type;
    size_t offset, size; // of its field in a Call, if it has one
} KINDS[INPUT_KIND_COUNT] = {
    [INPUT_REPLY] = {NUMBER(WORD_BITS), 0, 0},
    [INPUT_VALUE] = {NUMBER(95), FIELD(value)}, // which any actor can pay
    [INPUT_SENDER] = {{.kind = ABI_ADDRESS, .bits = 8 * ADDRESS_SIZE}, FIELD(sender)},
    [INPUT_TIME_DELAY] = {NUMBER(32), FIELD(time_delay)},
    [INPUT_BLOCK_DELAY] = {NUMBER(32), FIELD(block_delay)},
    [INPUT_FORCED_ETHER] = {NUMBER(FORCED_ETHER_BITS), FIELD(forced_ether)},
    [INPUT_LOAN] = {NUMBER(LOAN_BITS), 0, 0},
    [INPUT_GAS] = {NUMBER(32), FIELD(gas)},
    [INPUT_RANDOMNESS] = {NUMBER(32), FIELD(randomness)},
    [INPUT_START_TIME] = {NUMBER(32), FIELD(start_time)},
    [INPUT_START_BLOCK] = {NUMBER(32), FIELD(start_block)},
};

static Word get(const Call *call, const Input *input) {
    const void *field = (const uint8_t *)call + KINDS[input->kind].offset;
    switch (input->kind) {
    case INPUT_ARGUMENT: return word_at((Bytes){call_arguments(call).data, input->place + input->size}, input->place);
    case INPUT_REPLY: return call->replies.items[input->place].word;
    case INPUT_LOAN: return call->loan ? call->loan->amount : word_of(0);
    default: return KINDS[input->kind].size == sizeof(Word) ? *(const Word *)field : word_of(*(const uint32_t *)field);
    }
}

Input input_of_kind(size_t call, InputKind kind) {
    return (Input){.call = (uint32_t)call, .kind = kind, .type = &KINDS[kind].type};
}

Word input_get(Sequence sequence, const Input *input) {
    return get(tree_call(&sequence.items[input->call], input->node), input);
}

// True if the rules leave it open, whether or not the call uses it.
static bool is_open(const Rules *rules, const Call *call, InputKind kind) {
    if (kind == INPUT_VALUE) return call->function->abi->mutability == ABI_PAYABLE && rules_send_value(rules);
    return !call->function->opens && (kind == INPUT_SENDER || (kind == INPUT_TIME_DELAY && rules->max_time_delay) ||
                                      (kind == INPUT_BLOCK_DELAY && rules->max_block_delay));
}

static bool is_in_signature(const Call *call, const AbiLeaf *leaf) {
    FOR_EACH (recipe, &call->recipes)
        if (recipe_signs(recipe) && leaf->offset - recipe->place < recipe_size(recipe)) return true;
    return false;
}

static void add_arguments(Inputs *inputs, const Subject *subject, const Call *call, Input at) {
    arguments_find_leaves(&inputs->leaves, subject, call);
    FOR_EACH (leaf, &inputs->leaves)
        if (!is_in_signature(call, leaf))
            *vector_add(inputs) = (Input){at.call, at.node, INPUT_ARGUMENT, leaf->offset, leaf->size, leaf->type};
}

size_t inputs_list_arguments(Inputs *inputs, const Subject *subject, const Call *call) {
    inputs->count = 0;
    add_arguments(inputs, subject, call, (Input){0});
    return inputs->count;
}

static void list_node(Inputs *inputs, const Subject *subject, const Call *call, Input at, InputKind last) {
    add_arguments(inputs, subject, call, at);
    for (uint32_t i = 0; i < call->replies.count; i++)
        if (call->replies.items[i].result == REPLY_DATA)
            *vector_add(inputs) = (Input){at.call, at.node, INPUT_REPLY, i, 0, &KINDS[INPUT_REPLY].type};
    for (at.kind = INPUT_VALUE; at.kind <= (at.node ? INPUT_VALUE : last); at.kind++) {
        at.type = &KINDS[at.kind].type;
        if (is_open(&subject->rules, call, at.kind) || (at.kind != INPUT_SENDER && !word_is_zero(get(call, &at))))
            *vector_add(inputs) = at;
    }
}

void inputs_list(Inputs *inputs, const Subject *subject, Sequence sequence, size_t index, InputKind last) {
    const Call *root = &sequence.items[index];
    inputs->count = 0;
    for (uint32_t node = 0, size = (uint32_t)tree_size(root); node < size; node++)
        list_node(inputs, subject, tree_call(root, node), (Input){.call = (uint32_t)index, .node = node}, last);
}

void inputs_free(Inputs *inputs) {
    vector_free(&inputs->leaves);
    vector_free(inputs);
}

// Takes any recipe off the input, and gives it the new one, if that is not null.
static void replace_recipe(Arena *arena, Call *call, const Input *input, const Recipe *recipe) {
    if ((!call->recipes.count && !recipe) || (input->kind != INPUT_ARGUMENT && input->kind != INPUT_VALUE)) return;
    uint32_t place = input->kind == INPUT_VALUE ? RECIPE_FOR_VALUE : input->place;
    Recipe *kept = ARENA_ARRAY(arena, Recipe, call->recipes.count + 1);
    size_t count = 0;
    FOR_EACH (other, &call->recipes)
        if (other->place != place) kept[count++] = *other;
    if (recipe) {
        kept[count] = *recipe;
        kept[count++].place = place;
    }
    call->recipes = (Recipes){kept, count};
}

void input_set_recipe(Arena *arena, Sequence sequence, const Input *input, Recipe recipe) {
    recipe.bits = input->type->bits;
    replace_recipe(arena, tree_edit(arena, &sequence.items[input->call], input->node), input, &recipe);
}

bool input_set(Arena *arena, Sequence sequence, const Input *input, Word word) {
    if (input->kind != INPUT_ARGUMENT && word_bit_length(word) > input->type->bits) return false;
    Call *call = tree_edit(arena, &sequence.items[input->call], input->node);
    void *field = (uint8_t *)call + KINDS[input->kind].offset;
    uint8_t bytes[WORD_SIZE];
    replace_recipe(arena, call, input, NULL);
    switch (input->kind) {
    case INPUT_ARGUMENT:
        if (input->type->kind == ABI_ADDRESS) call_rename_callee(arena, call, get(call, input), word_to_address(word));
        word_store(bytes, abi_is_scalar(input->type) ? abi_normalise(input->type, word) : word);
        memcpy(call_edit_arguments(arena, call, input->place), bytes, MIN(input->size, WORD_SIZE));
        break;
    case INPUT_REPLY: call_edit_reply(arena, call, call->replies.items[input->place].ask)->word = word; break;
    case INPUT_LOAN:
        call->loan = word_is_zero(word) ? NULL : arena_copy(arena, &(Loan){call->loan->token, word}, sizeof(Loan));
        break;
    case INPUT_SENDER:
        call_rename_callee(arena, call, call->sender, word);
        call->sender = word;
        break;
    default:
        if (KINDS[input->kind].size == sizeof(Word))
            *(Word *)field = word;
        else
            *(uint32_t *)field = (uint32_t)word.limb[0];
    }
    return true;
}

void inputs_rename(Arena *arena, const Subject *subject, Call *call, Address from, Address to) {
    Sequence alone = {call, 1};
    Inputs inputs = {0};
    inputs_list(&inputs, subject, alone, 0, INPUT_VALUE);
    FOR_EACH (input, &inputs)
        if ((input->kind == INPUT_REPLY || input->type->kind == ABI_ADDRESS) &&
            word_equal(input_get(alone, input), from))
            input_set(arena, alone, input, to);
    inputs_free(&inputs);
    for (size_t node = 0; call->replies.count && node < tree_size(call); node++)
        call_rename_callee(arena, tree_edit(arena, call, node), from, to);
}

bool input_starts_signature(const Inputs *inputs, const Input *input) {
    if (input->kind != INPUT_ARGUMENT) return false;
    if (input->type->kind == ABI_BYTES) return input->size == SIGNATURE_SIZE;
    bool is_v = input->type->kind == ABI_UINT && input->type->bits == 8 && input + 2 < inputs->items + inputs->count;
    for (uint32_t i = 1; is_v && i <= 2; i++)
        is_v = input[i].kind == INPUT_ARGUMENT && input[i].type->bits == WORD_BITS &&
               input[i].place == input->place + i * WORD_SIZE;
    return is_v;
}

void input_set_signature(Arena *arena, Call *call, const Input *input) {
    input_set_recipe(arena, (Sequence){call, 1}, input,
                     (Recipe){.kind = input->type->kind == ABI_BYTES ? RECIPE_SIGNATURE : RECIPE_SPLIT_SIGNATURE});
}
