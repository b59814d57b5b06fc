// A call as a tree: its replies hold calls, which have replies of their own.
//
// A call's *node* is its place in a walk of the tree that takes each call before those within it. The root's is 0.
// An edit copies the lists on the way down into the arena, so that other copies of the root stay as they were.
#pragma once

#include "subject/call.h"

enum { TREE_LIMIT = 32 }; // of calls in one

// How many calls the tree has.
size_t tree_size(const Call *root);

const Call *tree_call(const Call *root, size_t node);
Call *tree_edit(Arena *arena, Call *root, size_t node);

// The node of a call that is in the tree.
size_t tree_node_of(const Call *root, const Call *call);

// Takes a call other than the root out, with those within it.
Call tree_remove(Arena *arena, Call *root, size_t node);

// The call's own reply to this, or null.
const Reply *call_find_reply(const Call *call, Ask ask);

// The same, as a copy to change. If there is none, a usual one is added.
Reply *call_edit_reply(Arena *arena, Call *call, Ask ask);

// Has one account give the call's own replies in place of another, where it has none of its own.
void call_rename_callee(Arena *arena, Call *call, Address from, Address to);

// Leaves out the replies that are the same as none.
void call_prune_replies(Arena *arena, Call *call);

// Adds a call to a reply's, before the one at this index.
void reply_insert(Arena *arena, Reply *reply, size_t index, const Call *call);

// Leaves each input of the tree as it stands, without its recipe.
void tree_drop_recipes(Arena *arena, Call *root, bool keeps_signatures);

// The tree's calls, one after the other, with none within another. The root is at `place`, and the rest are in order.
Sequence tree_flatten(Arena *arena, const Call *root, size_t place);
