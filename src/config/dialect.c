#include "config/dialect.h"

#include "base/file.h"
#include "config/echidna.h"
#include "config/medusa.h"
#include "config/yaml_json.h"

static const Dialect DIALECTS[] = {
    {"echidna", ".yaml", yaml_read_as_json, echidna_read, echidna_read_build, .takes_mode = true},
    {"medusa", ".json", json_read, medusa_read, medusa_read_build, .names_harness = true},
};

const Dialect *dialect_of_file(const char *path) {
    const Dialect *found = NULL;
    for (const Dialect *dialect = DIALECTS; path && dialect < DIALECTS + COUNT_OF(DIALECTS); dialect++)
        if (string_ends_with_any_case(path, dialect->ending) && (!found || strcasestr(path_name(path), dialect->word)))
            found = dialect;
    return found ? found : DIALECTS;
}

bool dialect_has_word(const char *word) {
    for (size_t i = 0; i < COUNT_OF(DIALECTS); i++)
        if (string_equal(word, DIALECTS[i].word)) return true;
    return false;
}
