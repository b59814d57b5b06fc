// The JSON in what a model wrote, and the schemas that ask for it.
#pragma once

#include "base/json.h"

// The last JSON object with a field in the text, after any reasoning, prose or code fence; null if there is none.
// Its numbers are turned into strings, since an amount of wei does not fit a JSON library's integers. Its strings
// may hold raw line breaks and tabs, and a backslash that starts no escape stands for itself.
json_t *answer_extract(const char *content);

// True if the answer has at least one of the fields that the schema asks for, as a list if it should be one. An empty
// list counts only where the schema allows it.
bool answer_fits(const json_t *answer, const json_t *schema);

// An item as text: a string as it is, anything else as JSON, and "" for none.
const char *answer_text(Arena *arena, const json_t *item);

// False unless the item is a number. Others are moved into the range from 0 to 100.
MUST_USE bool answer_score(const json_t *item, float *score);

// Each of these returns a new schema, and takes over any that it is given. They keep to what strict servers accept.
json_t *schema_of_string(void);
json_t *schema_of_score(void);
json_t *schema_of_choice(Strings choices);
json_t *schema_of_list(json_t *item, size_t least, size_t most);
json_t *schema_of_object(json_t *fields);
json_t *schema_of_field(const char *name, json_t *value);
