#include "cli/model_flags.h"

#include <ctype.h>

// A key that was read from a file often ends in a newline.
static bool read_key(const char **trimmed, char *key, Error *error) {
    while (isspace((unsigned char)*key)) key++;
    for (size_t length = strlen(key); length && isspace((unsigned char)key[length - 1]);) key[--length] = '\0';
    *trimmed = *key ? key : NULL;
    while (isgraph((unsigned char)*key)) key++;
    return !*key || FAIL(error, "$ASSAY_LLM_KEY holds a space or a control character");
}

bool model_flags_check(CampaignOptions *options, char *key, Error *error) {
    ModelOptions *model = &options->model;
    if (!model->url)
        return !(model->name || model->log || options->only_takes_advice) || FAIL(error, "a model needs --llm URL");
    return model->name ? read_key(&model->key, key, error) : FAIL(error, "--llm needs --model NAME");
}
