#include "config/build_options.h"

#include "base/file.h"

#define BLANKS " \t\r\n"

static Strings split(Arena *arena, const char *line, const char *separators) {
    const char **words = arena_take(arena, (strlen(line) / 2 + 1) * sizeof *words);
    size_t count = 0;
    for (size_t length; *(line += strspn(line, separators)); line += length)
        words[count++] = arena_substring(arena, line, length = strcspn(line, separators));
    return (Strings){words, count};
}

// The value of "--name=value", "--name value" or the two words, if that is what stands at the index; else null.
static const char *value_of(Strings words, size_t *index, const char *name) {
    const char *word = words.items[*index];
    if (!string_starts_with(word, name)) return NULL;
    word += strlen(name);
    if (*word == '=' || *word == ' ') return word + 1;
    if (*word || *index + 1 == words.count) return NULL;
    assert(words.items[*index + 1]);
    return words.items[++*index];
}

static void add_remapping(Config *config, CompilerOptions *options, const char *rule) {
    Arena *arena = config->arena;
    const char *equals = strchr(rule, '=');
    if (!equals) return;
    const char *target = path_join(arena, path_folder(arena, path_absolute(arena, config->path)), equals + 1);
    if (!file_exists(target)) target = path_join(arena, path_absolute(arena, "."), equals + 1);
    const char **rules = ARENA_ARRAY(arena, const char *, options->remappings.count + 1);
    for (size_t i = 0; i < options->remappings.count; i++) rules[i] = options->remappings.items[i];
    rules[options->remappings.count++] = arena_printf(arena, "%.*s=%s", (int)(equals - rule), rule, target);
    options->remappings.items = rules;
}

// Of "(A,0x1f),(B,0x20)" or "a.sol:A=0x1f B:0x20": each address goes with the word before it.
static void add_libraries(Config *config, CompilerOptions *options, const char *list) {
    Strings words = split(config->arena, list, "(),:='\"" BLANKS);
    if (!options->libraries) options->libraries = json_object();
    for (size_t i = 1; i < words.count; i++)
        if (string_starts_with(words.items[i], "0x"))
            json_object_set_new(options->libraries, words.items[i - 1], json_string(words.items[i]));
}

// Takes the settings, which may be null for text that JSON cannot hold.
static void set(CompilerOptions *options, json_t *settings) {
    if (!options->settings) options->settings = json_object();
    json_object_update_recursive(options->settings, settings);
    json_decref(settings);
}

static void read_solc_switch(Config *config, CompilerOptions *options, const char *word) {
    if (string_equal(word, "--optimize"))
        set(options, json_pack("{s{sb}}", "optimizer", "enabled", true));
    else if (string_equal(word, "--no-optimize-yul") || string_equal(word, "--optimize-yul"))
        set(options, json_pack("{s{s{sb}}}", "optimizer", "details", "yul", word[2] != 'n'));
    else if (string_equal(word, "--via-ir") || string_equal(word, "--experimental-via-ir"))
        set(options, json_pack("{sb}", "viaIR", true));
    else if (string_equal(word, "--no-cbor-metadata"))
        set(options, json_pack("{s{sb}}", "metadata", "appendCBOR", false));
    else if (*word != '-')
        add_remapping(config, options, word);
}

void build_options_read_solc(Config *config, CompilerOptions *options, const char *line) {
    Strings words = split(config->arena, line, "'\"" BLANKS);
    for (size_t i = 0; i < words.count; i++) {
        const char *value;
        if ((value = value_of(words, &i, "--optimize-runs")))
            set(options, json_pack("{s{sI}}", "optimizer", "runs", (json_int_t)strtoll(value, NULL, 10)));
        else if ((value = value_of(words, &i, "--evm-version")))
            set(options, json_pack("{ss}", "evmVersion", value));
        else if ((value = value_of(words, &i, "--revert-strings")))
            set(options, json_pack("{s{ss}}", "debug", "revertStrings", value));
        else if ((value = value_of(words, &i, "--metadata-hash")))
            set(options, json_pack("{s{ss}}", "metadata", "bytecodeHash", value));
        else if ((value = value_of(words, &i, "--include-path")) || (value = value_of(words, &i, "--base-path")))
            add_remapping(config, options, arena_printf(config->arena, "=%s/", value));
        else if ((value = value_of(words, &i, "--libraries")))
            add_libraries(config, options, value);
        else
            read_solc_switch(config, options, words.items[i]);
    }
}

// Of a program, only the version in its name is taken.
static void choose_compiler(Config *config, CompilerOptions *options, const char *choice) {
    Version version = version_find(choice);
    if (version) options->version = arena_string(config->arena, version_text(version).text);
    if (!version && !string_equal(choice, "solc"))
        text_printf(&config->warnings, "%s: the compiler that it names is not run; to use it, give --solc\n",
                    config->path);
}

void build_options_read_crytic(Config *config, CompilerOptions *options, Strings words) {
    for (size_t i = 0; i < words.count; i++) {
        const char *value;
        if ((value = value_of(words, &i, "--solc-remaps"))) {
            Strings rules = split(config->arena, value, "'\"" BLANKS);
            FOR_EACH (rule, &rules) add_remapping(config, options, *rule);
        } else if ((value = value_of(words, &i, "--solc-args"))) {
            build_options_read_solc(config, options, value);
        } else if ((value = value_of(words, &i, "--compile-libraries"))) {
            add_libraries(config, options, value);
        } else if ((value = value_of(words, &i, "--compile-force-framework"))) {
            options->ignores_tool = strcasecmp(value, "solc") == 0;
        } else if ((value = value_of(words, &i, "--solc")) || (value = value_of(words, &i, "--solc-solcs-select")) ||
                   (value = value_of(words, &i, "--solc-solcs-bin"))) {
            choose_compiler(config, options, value);
        } else if (value_of(words, &i, "--compile-custom-build")) {
            text_printf(&config->warnings, "%s: the command of --compile-custom-build is not run\n", config->path);
        }
    }
}

void build_options_free(CompilerOptions *options) {
    json_decref(options->settings);
    json_decref(options->libraries);
}

// True if a source imports through the prefix, and yet no source that was built lies in the folder.
static bool is_unfollowed(Config *config, const char *prefix, const char *folder) {
    const char *quoted[] = {arena_printf(config->arena, "\"%s", prefix), arena_printf(config->arena, "'%s", prefix)};
    bool is_used = false;
    FOR_EACH (source, &config->project->sources) {
        if (string_starts_with(path_absolute(config->arena, (*source)->absolute_path), folder)) return false;
        for (size_t i = 0; i < COUNT_OF(quoted); i++)
            is_used = is_used || strstr((const char *)(*source)->text.data, quoted[i]);
    }
    return is_used;
}

void build_options_check(Config *config, void (*read)(Config *config, CompilerOptions *options)) {
    Arena *arena = config->arena;
    CompilerOptions options = {0};
    read(config, &options);
    bool is_forges = config->project->forge_config && !options.ignores_tool;
    FOR_EACH (rule, &options.remappings) {
        const char *prefix = arena_substring(arena, *rule, strcspn(*rule, "="));
        const char *place = path_absolute(arena, *rule + strlen(prefix) + 1);
        if (!is_forges && *prefix && file_exists(place) && is_unfollowed(config, prefix, place))
            config_unsupported(config,
                               arena_printf(arena, "the remapping %s, unless it is given with --config,", *rule));
    }
    build_options_free(&options);
}
