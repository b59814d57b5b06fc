// Chooses a compiler and its settings for Solidity files, and compiles them.
#include "project/solidity/solidity.h"

#include "base/file.h"
#include "base/log.h"
#include "project/solidity/compiler.h"
#include "project/solidity/imports.h"

// Newest first. The first also stands for all that come after it.
static const Version all_series[] = {VERSION(0, 8, 0), VERSION(0, 7, 0), VERSION(0, 6, 0), VERSION(0, 5, 0),
                                     VERSION(0, 4, 0)};

// Ways to compile, each tried only if the one before ran out of stack slots.
static const struct {
    const char *remark;
    bool optimise, via_ir;
    Version since;
} modes[] = {
    {"", false, false, OLDEST_COMPILER},
    {" (optimised, for stack depth)", true, false, OLDEST_COMPILER},
    {" (through IR, for stack depth)", true, true, VERSION(0, 8, 13)},
};

typedef struct Build {
    Loader *loader;
    Arena *scratch;
    SourceFiles files;
    const char *subject; // names them in messages
    json_t *input;
    VECTOR(const char *) ranges; // of all the files' pragmas
    VECTOR(Version) rejected;    // the compilers that failed
    Error failure;               // the first one
    bool inherits;               // the settings of the loader's build input
    Compiler compiler;           // the one that succeeded
    Skim output;
} Build;

static json_t *standard_input(SourceFiles files, json_t *remappings) {
    json_t *sources = json_object();
    json_t *selection =
        json_pack("{s{s[ssssssss]}}", "*", "*", "abi", "storageLayout", "evm.bytecode.object", "evm.bytecode.sourceMap",
                  "evm.bytecode.linkReferences", "evm.deployedBytecode.object", "evm.deployedBytecode.sourceMap",
                  "evm.deployedBytecode.linkReferences");
    FOR_EACH (file, &files) {
        const Source *source = &(*file)->source;
        json_object_set_new(sources, source->name, json_pack("{ss}", "content", source->text.data));
        if (!source->is_dependency) json_object_set_new(selection, source->name, json_pack("{s[s]}", "", "ast"));
    }
    return json_pack("{sssos{sOso}}", "language", "Solidity", "sources", sources, "settings", "remappings", remappings,
                     "outputSelection", selection);
}

static bool run(Build *build, size_t mode, Error *error) {
    json_t *input = json_deep_copy(build->input), *settings = json_at(input, "settings");
    json_object_set_new(settings, "optimizer", json_pack("{sbsi}", "enabled", modes[mode].optimise, "runs", 200));
    if (modes[mode].via_ir) json_object_set_new(settings, "viaIR", json_true());
    // From this release on, the default is Osaka or a fork that assay does not know.
    if (build->compiler.version >= VERSION(0, 8, 31)) json_object_set_new(settings, "evmVersion", json_string("osaka"));
    static const char *const inherited[] = {"optimizer", "viaIR", "evmVersion"};
    for (size_t i = 0; build->inherits && i < COUNT_OF(inherited); i++) {
        json_t *value = skim_parse(skim_at(skim_at(build->loader->build_input, "input.settings"), inherited[i]));
        if (value) json_object_set_new(settings, inherited[i], value);
    }
    json_object_update_recursive(settings, build->loader->request->options.settings);
    codegen_apply(build->loader->request->codegen, settings, build->compiler.version);
    char *text = memory_checked(json_dumps(input, JSON_COMPACT));
    json_decref(input);
    const char *subject = arena_printf(build->scratch, "%s%s", build->subject, modes[mode].remark);
    bool ran = compiler_run(build->scratch, &build->output, &build->compiler, text, subject,
                            build->loader->request->stop, error);
    free(text);
    return ran;
}

static void note_failure(Build *build, Error *error) {
    if (!build->failure.text.length) error_format(&build->failure, "%s", error_message(error));
    error_free(error);
}

static bool try_compiler(Build *build, Compiler compiler) {
    FOR_EACH (version, &build->rejected)
        if (*version == compiler.version) return false;
    build->compiler = compiler;
    for (size_t mode = 0; mode < COUNT_OF(modes) && compiler.version >= modes[mode].since; mode++) {
        Error error = {0};
        if (run(build, mode, &error)) {
            if (!output_has_errors(build->output, &error)) return true;
            error_format(&error, "solc %s cannot compile %s:\n%s", version_text(compiler.version).text, build->subject,
                         error_message(&error));
        }
        bool is_too_deep = strstr(error_message(&error), "too deep");
        note_failure(build, &error);
        if (!is_too_deep || build->loader->request->codegen) break;
    }
    vector_push(&build->rejected, compiler.version);
    return false;
}

static Strings ranges_of(const Build *build) {
    return (Strings){build->ranges.items, build->ranges.count};
}

static bool try_own(Build *build, Strings ranges, bool *found) {
    const char *folder =
        build->loader->request->within ?: path_folder(build->scratch, build->files.items[0]->source.absolute_path);
    Compiler compiler;
    *found = compiler_find_own(build->scratch, &compiler, ranges, folder, build->loader->request->trust);
    return *found && try_compiler(build, compiler);
}

// True if the ranges allow this version, or a later one of its series.
static bool allows_from(Strings ranges, Version version) {
    for (Version end = version_series(version) + VERSION_PART; version < end; version++)
        if (version >= OLDEST_COMPILER && version_satisfies(version, ranges)) return true;
    return false;
}

// Tries the best compiler within the ranges. `wanted` names them in an error.
static bool try_ranges(Build *build, Strings ranges, const char *wanted) {
    bool has_own;
    if (try_own(build, ranges, &has_own)) return true;
    if (has_own) return false;
    Compiler compiler;
    if (compiler_find_installed(build->scratch, &compiler, ranges)) {
        if (try_compiler(build, compiler)) return true;
        // What an earlier run happened to install must not fail a file that the newest release compiles.
        if (!allows_from(ranges, compiler.version + 1)) return false;
    }
    Error error = {0};
    bool installed = compiler_install(build->scratch, &compiler, ranges, &error);
    if (!installed) {
        error_prefix(&error, "cannot install solc %s", wanted);
        note_failure(build, &error);
    }
    error_free(&error);
    return installed && try_compiler(build, compiler);
}

static bool try_requested(Build *build, const char *solc) {
    const char *range;
    Compiler compiler;
    if (!compiler_parse_request(build->scratch, &range, &compiler, solc, &build->failure)) return false;
    return range ? try_ranges(build, (Strings){&range, 1}, range) : try_compiler(build, compiler);
}

// The distinct pragmas, each with the first file that has it.
static const char *describe_pragmas(const Build *build) {
    Text text = {0};
    Map seen = {0};
    FOR_EACH (file, &build->files)
        FOR_EACH (range, &(*file)->outline.ranges)
            if (map_add(&seen, hash_string(*range)))
                text_printf(&text, "%s%s (%s)", text.length ? " and " : "", *range, (*file)->source.path);
    map_free(&seen);
    return text_finish(&text, build->scratch);
}

// A loose pragma, or none, does not tell which series the code was written for.
static bool try_each_series(Build *build) {
    const char *pragmas = describe_pragmas(build);
    for (size_t i = 0; i < COUNT_OF(all_series); i++) {
        if (!allows_from(ranges_of(build), all_series[i])) continue;
        const char *series = arena_printf(build->scratch, "%s%s", i ? "^" : ">=", version_text(all_series[i]).text);
        vector_push(&build->ranges, series);
        bool compiled = try_ranges(build, ranges_of(build), *pragmas ? pragmas : series);
        build->ranges.count--;
        if (compiled) return true;
    }
    if (!build->failure.text.length)
        error_format(&build->failure, "no compiler from %s on satisfies pragma solidity %s",
                     version_text(OLDEST_COMPILER).text, pragmas);
    return false;
}

static bool follow_pragmas(Build *build) {
    // A pragma that cannot be read is left for the compiler to explain.
    FOR_EACH (file, &build->files)
        FOR_EACH (range, &(*file)->outline.ranges)
            if (version_range_is_valid(*range)) vector_push(&build->ranges, *range);
    const char *version = skim_string_at(build->scratch, build->loader->build_input, "solcVersion");
    build->inherits =
        version && version_range_is_valid(version) && version_satisfies(version_find(version), ranges_of(build));
    if (build->inherits) return try_ranges(build, (Strings){&version, 1}, version);
    bool has_own;
    return (build->ranges.count && try_own(build, ranges_of(build), &has_own)) || try_each_series(build);
}

static bool compile(Build *build, Error *error) {
    Loader *loader = build->loader;
    const char *solc = loader->request->solc ?: loader->request->options.version;
    if (!(solc ? try_requested(build, solc) : follow_pragmas(build)))
        return FAIL(error, "%s", error_message(&build->failure));
    VersionText version = version_text(build->compiler.version);
    if (build->rejected.count && version_series(build->rejected.items[0]) != version_series(build->compiler.version))
        log_warning("%s does not compile with solc %s, so %s is used; choose with a pragma or --solc", build->subject,
                    version_text(build->rejected.items[0]).text, version.text);
    return loader_add_output(loader, build->output, version.text, error);
}

bool solidity_pragmas_agree(SourceFiles files) {
    VECTOR(const char *) ranges = {0};
    Map seen = {0};
    FOR_EACH (file, &files)
        FOR_EACH (range, &(*file)->outline.ranges)
            if (map_add(&seen, hash_string(*range))) vector_push(&ranges, *range);
    bool agree = false;
    for (size_t i = 0; i < COUNT_OF(all_series); i++)
        agree = agree || allows_from((Strings){ranges.items, ranges.count}, all_series[i]);
    vector_free(&ranges);
    map_free(&seen);
    return agree;
}

bool solidity_compile(Loader *loader, SourceFiles files, json_t *remappings, Error *error) {
    Build build = {.loader = loader,
                   .scratch = &loader->scratch,
                   .files = files,
                   .subject = files.items[0]->source.path,
                   .input = standard_input(files, remappings)};
    if (loader->project->is_folder && files.count > 1)
        build.subject = arena_printf(build.scratch, "%s and %zu more", build.subject, files.count - 1);
    bool compiled = compile(&build, error);
    json_decref(build.input);
    vector_free(&build.ranges);
    vector_free(&build.rejected);
    error_free(&build.failure);
    return compiled;
}

bool load_solidity(Loader *loader, Error *error) {
    const char *target = loader->request->target;
    const char *folder =
        loader->request->within ?: path_folder(&loader->scratch, path_absolute(&loader->scratch, target));
    Imports imports;
    bool loaded =
        imports_gather(loader, &imports, folder, (Strings){&target, 1}, error) &&
        solidity_compile(loader, (SourceFiles){loader->files.items, loader->files.count}, imports.remappings, error);
    imports_free(&imports);
    if (loaded) loader->only_file = loader->files.items[0];
    return loaded;
}
