#include "llm/harness/reading.h"

#include <unicase.h>
#include <unictype.h>
#include <unistr.h>

#include "base/file.h"
#include "llm/prompt.h"
#include "project/load/enclosing.h"
#include "project/load/tree.h"
#include "project/solidity/lexer.h"

enum { DOCUMENT_SHARE = 4, DOCUMENT_LIMIT = 64, LEAST_QUOTATION = 10 };

static size_t size_of(Arena *scratch, const Source *source) {
    return strlen(prompt_squeeze(scratch, source->text));
}

static bool holds_ancestor(const Contract *contract, const Source *source) {
    FOR_EACH (parent, &contract->parents)
        if (holds_ancestor(*parent, source)) return true;
    return contract->source == source;
}

static bool is_essential(Contracts contracts, const Source *source) {
    FOR_EACH (contract, &contracts)
        if (holds_ancestor(*contract, source)) return !source->is_dependency || (*contract)->source == source;
    return false;
}

static size_t essential_size(Arena *arena, const Project *project, Contracts contracts) {
    Sources sources = sources_imported_by(arena, project, contracts);
    size_t size = 0;
    FOR_EACH (source, &sources) size += is_essential(contracts, *source) ? size_of(arena, *source) : 0;
    return size;
}

// The contracts' own files and their bases' come first. A model knows the common dependencies.
static void choose_sources(Arena *arena, Reading *reading, const Project *project, size_t *room) {
    Sources all = sources_imported_by(arena, project, reading->contracts);
    const Source **chosen = ARENA_ARRAY(arena, const Source *, all.count);
    const char **left_out = ARENA_ARRAY(arena, const char *, all.count + DOCUMENT_LIMIT);
    reading->sources.items = chosen;
    reading->left_out.items = left_out;
    for (int is_first = 1; is_first >= 0; is_first--) {
        FOR_EACH (source, &all) {
            if (is_essential(reading->contracts, *source) != is_first || (!is_first && (*source)->is_dependency))
                continue;
            size_t size = size_of(arena, *source);
            if (size > *room)
                left_out[reading->left_out.count++] = (*source)->path;
            else
                chosen[reading->sources.count++] = *source;
            *room -= size > *room ? 0 : size;
        }
    }
}

// The README, and the Markdown beside it or in docs/ that names one of the contracts.
static bool is_about(const Reading *reading, const Document *document) {
    FOR_EACH (contract, &reading->contracts)
        if (strstr(document->text, (*contract)->name)) return true;
    return string_equal(document->path, "README.md");
}

static Strings document_paths(Arena *arena, const char *root) {
    Strings beside = file_list(arena, root),
            below = files_under(arena, path_join(arena, root, "docs"), ".md", (Strings){0});
    const char **paths = ARENA_ARRAY(arena, const char *, 1 + beside.count + below.count);
    size_t count = 0;
    paths[count++] = path_join(arena, root, "README.md");
    FOR_EACH (path, &below) paths[count++] = *path;
    FOR_EACH (name, &beside)
        if (string_ends_with_any_case(*name, ".md") && !string_equal(*name, "README.md"))
            paths[count++] = path_join(arena, root, *name);
    return (Strings){paths, count};
}

// A link may lead out of the project, to what its user never meant to send.
static void choose_documents(Arena *arena, Reading *reading, const Project *project, size_t room) {
    const char *root = project->is_folder ? project->root : enclosing_project(arena, project->path);
    Strings paths = root ? document_paths(arena, root) : (Strings){0};
    Document *documents = ARENA_ARRAY(arena, Document, DOCUMENT_LIMIT);
    reading->documents.items = documents;
    size_t count = 0;
    FOR_EACH (path, &paths) {
        Error unreadable = {0};
        Document document = {path_within(arena, root, path_absolute(arena, *path)), NULL};
        if (*document.path != '/' && string_ends_with_any_case(document.path, ".md"))
            document.text = file_read_text(arena, *path, &unreadable);
        error_free(&unreadable);
        if (!document.text || !is_about(reading, &document) || count++ >= DOCUMENT_LIMIT) continue;
        document.text = prompt_squeeze(arena, bytes_of_string(document.text));
        if (strlen(document.text) > room) {
            ((const char **)reading->left_out.items)[reading->left_out.count++] = document.path;
            continue;
        }
        room -= strlen(document.text);
        documents[reading->documents.count++] = document;
    }
}

static Contracts contracts_with_handlers(Arena *arena, const Harness *harness) {
    const Contract **items = ARENA_ARRAY(arena, const Contract *, harness->parts.count);
    Contracts contracts = {items, 0};
    Map seen = {0};
    FOR_EACH (part, &harness->parts)
        if (part->contract && !subject_takes_for_mock(harness->audit, part->contract) &&
            map_add(&seen, (uintptr_t)part->contract))
            items[contracts.count++] = part->contract;
    map_free(&seen);
    return contracts;
}

Readings readings_plan(Arena *arena, const Harness *harness, size_t room) {
    const Project *project = harness->audit->project;
    Contracts rest = contracts_with_handlers(arena, harness);
    Readings readings = {ARENA_ARRAY(arena, Reading, rest.count), 0};
    size_t documents_room = room / DOCUMENT_SHARE;
    while (rest.count) {
        Reading *reading = &readings.items[readings.count++];
        size_t count = 1, left = room - documents_room;
        while (count < rest.count && essential_size(arena, project, (Contracts){rest.items, count + 1}) <= left * 2 / 3)
            count++;
        reading->contracts = (Contracts){rest.items, count};
        rest = (Contracts){rest.items + count, rest.count - count};
        choose_sources(arena, reading, project, &left);
        choose_documents(arena, reading, project, documents_room);
    }
    return readings;
}

static void add_file(Text *text, Arena *arena, const char *path, const char *contents) {
    text_add_printable(text, path);
    text_printf(text, ":\n%s\n", prompt_fence(arena, contents));
}

const char *reading_text(Arena *arena, const Reading *reading) {
    Text text = {0};
    FOR_EACH (source, &reading->sources)
        add_file(&text, arena, (*source)->name, prompt_squeeze(arena, (*source)->text));
    FOR_EACH (document, &reading->documents) add_file(&text, arena, document->path, document->text);
    if (reading->left_out.count)
        text_printf(&text, "There is no room for: %s.\n", prompt_list(arena, reading->left_out));
    return text_finish(&text, arena);
}

// Takes the text's next character. It is zero unless a quotation must repeat it: a letter, a digit or a comparison.
static ucs4_t take_character(const char **at, const char *end) {
    ucs4_t character;
    *at += u8_mbtouc(&character, (const uint8_t *)*at, (size_t)(end - *at));
    return uc_is_alnum(character) || character == '<' || character == '>' ? uc_tolower(character) : 0;
}

// Where the text has these characters, which end in a zero; or null.
static const char *find_words(const char *text, const char *end, const ucs4_t *words) {
    for (const char *start = text; start < end; start = text) {
        if (take_character(&text, end) != *words) continue;
        const ucs4_t *wanted = words + 1;
        for (const char *at = text; *wanted && at < end;) {
            ucs4_t character = take_character(&at, end);
            if (character && character != *wanted) break;
            wanted += character != 0;
        }
        if (!*wanted) return start;
    }
    return NULL;
}

// All that lies between two tokens is blanks and comments.
static const char *find_in_comments(const char *code, const ucs4_t *words) {
    for (Token token = {code, 0};;) {
        Token next = token_after(token);
        const char *found = find_words(token.start + token.length, next.start, words);
        if (found || !next.length) return found;
        token = next;
    }
}

Citation reading_cite(Arena *arena, const Reading *reading, const char *quotation) {
    const char *end = quotation + strlen(quotation);
    ucs4_t *words = ARENA_ARRAY(arena, ucs4_t, strlen(quotation) + 1);
    size_t count = 0;
    while (quotation < end)
        if ((words[count] = take_character(&quotation, end))) count++;
    if (count < LEAST_QUOTATION) return (Citation){0};
    FOR_EACH (source, &reading->sources) {
        const char *code = (const char *)(*source)->text.data, *found = find_in_comments(code, words);
        if (!found) continue;
        Span span = {*source, (uint32_t)(found - code), (uint32_t)strcspn(found, "\r\n"), '-'};
        return (Citation){
            arena_printf(arena, "%s:%u", path_name((*source)->path), source_line_at(*source, span.offset)), span};
    }
    FOR_EACH (document, &reading->documents)
        if (find_words(document->text, document->text + strlen(document->text), words))
            return (Citation){.place = document->path};
    return (Citation){0};
}
