#include "project/vyper/compiler.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/log.h"
#include "base/process.h"
#include "base/vector.h"
#include "project/load/answer.h"

// Before 0.3.10 a range was npm's, with blanks for commas. What is no range at all is left for the compiler to explain,
// and never reaches pip.
static const char *as_specifier(Arena *arena, const char *range) {
    if (range[strspn(range, "0123456789abrcv.*<>=!~^, \t")]) return "";
    Text text = {0};
    for (size_t length; *(range += strspn(range, ", \t")); range += length) {
        int sign = (int)strspn(range, "<>=!~^");
        text_add(&text, text.length ? "," : "");
        if (*range == '^' || (*range == '~' && sign == 1))
            text_add(&text, "~=");
        else
            text_printf(&text, "%.*s", sign ?: 2, sign ? range : "==");
        range += sign + strspn(range + sign, " \t");
        text_append(&text, range, length = strcspn(range, ", \t"));
    }
    return text_finish(&text, arena);
}

const char *vyper_pragma(Arena *arena, const char *text) {
    static const char *const starts[] = {"pragma version ", "@version "};
    for (const char *line = text; *(line += strspn(line, " \t\r\n")); line += strcspn(line, "\n")) {
        const char *words = line + strspn(line, "# \t");
        for (size_t i = 0; *line == '#' && i < COUNT_OF(starts); i++) {
            if (!string_starts_with(words, starts[i])) continue;
            words += strlen(starts[i]);
            return as_specifier(arena, arena_substring(arena, words, strcspn(words, "\r\n")));
        }
    }
    return "";
}

// A pre-release counts as its release.
static bool satisfies(Arena *arena, Version version, const char *versions) {
    char *rest = arena_string(arena, versions);
    bool holds = version;
    for (char *clause; (clause = strsep(&rest, ",")) && *clause;) {
        char *number = clause + strspn(clause, "<>=!~v");
        number[strcspn(number, "abr")] = '\0';
        bool has_patch = strchr(number, '.') != strrchr(number, '.');
        const char *sign = *clause == '~'                     ? has_patch ? "~" : ">="
                           : *clause == '=' || *clause == '!' ? "="
                                                              : arena_substring(arena, clause, strspn(clause, "<>="));
        const char *range = arena_printf(arena, "%s%s", sign, number);
        holds &= version_satisfies(version, (Strings){&range, 1}) != (*clause == '!');
    }
    return holds;
}

// An environment holds its own path, so it cannot be moved into place. It is whole once it has this file.
static Compiler installed_in(Arena *arena, const char *folder) {
    const char *version = file_peek_text(arena, path_join(arena, folder, "version.txt"));
    return (Compiler){version ? version_find(version) : 0, path_join(arena, folder, "bin/vyper")};
}

// In the root folder and with -I, Python imports nothing of a project's.
static bool install(Arena *arena, const char *folder, const char *versions, Error *error) {
    log_progress("Installing vyper%s into %s", versions, folder);
    const char *const *steps[] = {ARGUMENTS("python3", "-I", "-m", "venv", "--clear", folder),
                                  ARGUMENTS(path_join(arena, folder, "bin/python"), "-I", "-m", "pip", "install",
                                            "--quiet", "--retries=1", "--disable-pip-version-check",
                                            arena_printf(arena, "vyper%s", versions)),
                                  ARGUMENTS(path_join(arena, folder, "bin/vyper"), "--version")};
    const char *output = "";
    for (size_t i = 0; output && i < COUNT_OF(steps); i++)
        output =
            process_output(arena, &(Command){.arguments = steps[i], .folder = "/", .activity = "installing"}, error);
    return output && file_write(path_join(arena, folder, "version.txt"), bytes_of_string(output), error);
}

static bool find_newest(Arena *arena, Compiler *compiler, const char *store, const char *versions, Error *error) {
    if (!file_make_folders(store, error)) return false;
    int lock = open(store, O_RDONLY | O_CLOEXEC);
    if (lock < 0) return FAIL(error, "cannot open %s: %s", store, strerror(errno));
    flock(lock, LOCK_EX);
    const char *folder = arena_printf(arena, "%s/%016" PRIx64, store, hash_string(versions));
    bool is_there = installed_in(arena, folder).version || install(arena, folder, versions, error);
    close(lock);
    *compiler = installed_in(arena, folder);
    return is_there || FAIL_WITHIN(error, "cannot install vyper%s, and PATH has none that will do", versions);
}

bool vyper_find(Arena *arena, Compiler *compiler, const char *versions, bool is_newest, Error *error) {
    const char *own = is_newest ? NULL : process_find(arena, "vyper"), *store = path_in_cache(arena, "vyper");
    if (own) own = path_join(arena, path_absolute(arena, path_folder(arena, own)), "vyper");
    *compiler = (Compiler){own ? answer_version(arena, own) : 0, own};
    if (satisfies(arena, compiler->version, versions)) return true;
    *compiler = (Compiler){0};
    Strings names = is_newest ? (Strings){0} : file_list(arena, store);
    FOR_EACH (name, &names) {
        Compiler one = installed_in(arena, path_join(arena, store, *name));
        if (one.version > compiler->version && satisfies(arena, one.version, versions)) *compiler = one;
    }
    return compiler->version || find_newest(arena, compiler, store, versions, error);
}
