// How much a model is asked for, and shown. Every such cap follows its window, and nothing is cut without a word: the
// text says so to the model, and the user gets one warning.
#pragma once

#include "config/rules.h"
#include "llm/model.h"

// For an answer whose length the model chooses.
size_t window_answer_tokens(const Model *model);

// The most calls in each of so many sequences of one answer.
size_t window_calls(const Model *model, const Rules *rules, size_t sequences);

// In bytes: the context of a prompt, and one of its small parts, such as a line of source or a returned value.
size_t window_context(const Model *model);
size_t window_phrase(const Model *model);

// The text, or as much of it as a phrase holds. Mask its secrets first: a cut could hide one.
const char *window_clip(Model *model, Arena *arena, const char *text);

// As many as fit in about that many bytes, joined by commas.
const char *window_list(Model *model, Arena *arena, Strings items, size_t room);

// For whoever leaves something else out, such as "some code".
void window_note_cut(Model *model, const char *what);
