#include "subject/tree.h"

size_t tree_size(const Call *root) {
    size_t size = 1;
    FOR_EACH (reply, &root->replies)
        FOR_EACH (call, &reply->calls) size += tree_size(call);
    return size;
}

// Which of a call's own children leads to a node, and what the node is in that child's tree.
typedef struct Descent {
    size_t reply, index, node;
} Descent;

static Descent descend(const Call *call, size_t node) {
    for (Descent way = {.node = node - 1};; way.reply++) {
        Calls calls = call->replies.items[way.reply].calls;
        for (way.index = 0; way.index < calls.count; way.index++) {
            size_t size = tree_size(&calls.items[way.index]);
            if (way.node < size) return way;
            way.node -= size;
        }
    }
}

const Call *tree_call(const Call *root, size_t node) {
    if (!node) return root;
    Descent way = descend(root, node);
    return tree_call(&root->replies.items[way.reply].calls.items[way.index], way.node);
}

size_t tree_node_of(const Call *root, const Call *call) {
    size_t node = 0;
    while (tree_call(root, node) != call) node++;
    return node;
}

// Gives the call at a node other than the root, and the reply that holds it.
static Call *edit_within(Arena *arena, Call *root, size_t node, Reply **holder) {
    Descent way = descend(root, node);
    Reply *replies = ARENA_COPY_ITEMS(arena, root->replies);
    Call *calls = ARENA_COPY_ITEMS(arena, replies[way.reply].calls);
    root->replies.items = replies;
    replies[way.reply].calls.items = calls;
    *holder = &replies[way.reply];
    return way.node ? edit_within(arena, &calls[way.index], way.node, holder) : &calls[way.index];
}

Call *tree_edit(Arena *arena, Call *root, size_t node) {
    return node ? edit_within(arena, root, node, &(Reply *){0}) : root;
}

Call tree_remove(Arena *arena, Call *root, size_t node) {
    Reply *holder;
    Call *call = edit_within(arena, root, node, &holder), removed = *call;
    memmove(call, call + 1, (size_t)(holder->calls.items + --holder->calls.count - call) * sizeof(Call));
    return removed;
}

const Reply *call_find_reply(const Call *call, Ask ask) {
    FOR_EACH (reply, &call->replies)
        if (asks_are_alike(reply->ask, ask) && reply->ask.turn == ask.turn) return reply;
    return NULL;
}

Reply *call_edit_reply(Arena *arena, Call *call, Ask ask) {
    const Reply *known = call_find_reply(call, ask);
    size_t count = call->replies.count, index = known ? (size_t)(known - call->replies.items) : count;
    Reply *replies = arena_take(arena, (count + 1) * sizeof(Reply));
    if (count) memcpy(replies, call->replies.items, count * sizeof(Reply));
    replies[count] = (Reply){.ask = ask};
    call->replies = (Replies){replies, count + !known};
    return &replies[index];
}

void call_rename_callee(Arena *arena, Call *call, Address from, Address to) {
    for (size_t i = 0; i < call->replies.count; i++) {
        Ask ask = call->replies.items[i].ask, renamed = {to, ask.selector, ask.turn};
        if (word_equal(ask.callee, from) && !call_find_reply(call, renamed))
            call_edit_reply(arena, call, ask)->ask = renamed;
    }
}

void call_prune_replies(Arena *arena, Call *call) {
    Reply *kept = arena_take(arena, call->replies.count * sizeof(Reply));
    size_t count = 0;
    FOR_EACH (reply, &call->replies)
        if (reply->calls.count || reply->result != REPLY_USUAL) kept[count++] = *reply;
    if (count < call->replies.count) call->replies = (Replies){kept, count};
}

void reply_insert(Arena *arena, Reply *reply, size_t index, const Call *call) {
    Call *calls = arena_take(arena, (reply->calls.count + 1) * sizeof(Call));
    for (size_t i = 0; i < reply->calls.count; i++) calls[i + (i >= index)] = reply->calls.items[i];
    calls[index] = *call;
    reply->calls = (Calls){calls, reply->calls.count + 1};
}

void tree_drop_recipes(Arena *arena, Call *root, bool keeps_signatures) {
    for (size_t node = 0; node < tree_size(root); node++) {
        Recipes recipes = tree_call(root, node)->recipes;
        if (!recipes.count) continue;
        Recipe *kept = ARENA_ARRAY(arena, Recipe, recipes.count);
        size_t count = 0;
        FOR_EACH (recipe, &recipes)
            if (keeps_signatures && recipe_signs(recipe)) kept[count++] = *recipe;
        tree_edit(arena, root, node)->recipes = (Recipes){kept, count};
    }
}

Sequence tree_flatten(Arena *arena, const Call *root, size_t place) {
    size_t count = tree_size(root);
    Call *calls = arena_take(arena, count * sizeof(Call));
    for (size_t node = 0; node < count; node++) {
        Call *call = &calls[!node ? place : node - (node <= place)];
        *call = *tree_call(root, node);
        Reply *replies = ARENA_COPY_ITEMS(arena, call->replies);
        for (size_t i = 0; i < call->replies.count; i++) replies[i].calls.count = 0;
        call->replies.items = replies;
        call_prune_replies(arena, call);
    }
    if (place) call_move_surroundings(calls, &calls[place]);
    return (Sequence){calls, count};
}
