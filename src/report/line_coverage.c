#include "report/line_coverage.h"

#include <ctype.h>

#include "analysis/source/bodies.h"
#include "subject/wiring.h"
#include "trace/site.h"

typedef struct Gatherer {
    LineCoverage *coverage;
    Map files;     // a source's place in the list, plus 1
    Map decisions; // likewise in its file's, by its span
    Map bodies;    // by source
} Gatherer;

static FileCoverage *file_for(Gatherer *gatherer, const Source *source) {
    LineCoverage *coverage = gatherer->coverage;
    MapValue *place = map_at(&gatherer->files, (uintptr_t)source);
    if (!place->number) {
        uint8_t *lines = arena_alloc(&coverage->arena, source->line_starts.count);
        vector_push(&coverage->files, (FileCoverage){.source = source, .lines = lines});
        place->number = coverage->files.count;
    }
    return &coverage->files.items[place->number - 1];
}

static bool starts_with_word(const char *text, const char *word) {
    return string_starts_with(text, word) && !isalnum((unsigned char)text[strlen(word)]) && text[strlen(word)] != '_';
}

static bool is_decision(Span span) {
    static const char *const keywords[] = {"if", "elif", "for", "while", "do", "require", "assert", "switch", "case"};
    Bytes text = span_text(span);
    if (!text.size) return false;
    const char *start = (const char *)text.data;
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (starts_with_word(start, keywords[i])) return true;
    // What is left is an expression, unless it holds a block. A call's own checks end with its bracket.
    int depth = 0;
    for (const char *at = start; at < start + text.size && *at != '{' && *at != '"'; at++) {
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        if (!depth && (*at == '?' || string_starts_with(at, "&&") || string_starts_with(at, "||"))) return true;
    }
    return false;
}

static void add_decision(Gatherer *gatherer, FileCoverage *file, Span span, uint8_t marks) {
    MapValue *place = map_at(&gatherer->decisions, span_hash(span));
    if (!place->number) {
        vector_push(&file->decisions,
                    (Decision){span.offset, span.length, source_line_at(span.source, span.offset), 0});
        place->number = file->decisions.count;
    }
    file->decisions.items[place->number - 1].marks |= marks & (COVERED_FELL | COVERED_JUMPED);
}

// A handler may share its contract with tests, which the search does not call.
static bool is_in_test(Gatherer *gatherer, Span span) {
    const Body *body = bodies_find(&gatherer->coverage->arena, &gatherer->bodies, span);
    return body && string_starts_with(body->name.start, "test");
}

static void add_contract(Gatherer *gatherer, const ContractCoverage *covered) {
    const uint8_t *code = covered->code.bytes.data;
    bool has_tests = contract_is_test(covered->contract);
    for (uint32_t pc = 0; pc < covered->extent; pc += opcode_size(code[pc])) {
        Span span = source_map_at(covered->contract->runtime_map, pc);
        if (!span.source || span.source->is_dependency || span_is_contract(span) ||
            (has_tests && is_in_test(gatherer, span)))
            continue;
        FileCoverage *file = file_for(gatherer, span.source);
        uint8_t *line = &file->lines[source_line_at(span.source, span.offset) - 1];
        *line = MAX(*line, covered->marks[pc] & COVERED_RAN ? LINE_RAN : LINE_MISSED);
        if (code[pc] == OP_JUMPI && is_decision(span)) add_decision(gatherer, file, span, covered->marks[pc]);
    }
}

static int by_offset(const void *left, const void *right) {
    const Decision *a = left, *b = right;
    return a->offset != b->offset ? (a->offset > b->offset) - (a->offset < b->offset)
                                  : (a->length > b->length) - (a->length < b->length);
}

static int by_path(const void *left, const void *right) {
    return strcmp(((const FileCoverage *)left)->source->path, ((const FileCoverage *)right)->source->path);
}

// A line that never got as far as any of its decisions has not really run, and genhtml would refuse it.
static void settle(FileCoverage *file) {
    SORT(&file->decisions, by_offset);
    FOR_EACH (decision, &file->decisions) file->lines[decision->line - 1] = LINE_MISSED;
    FOR_EACH (decision, &file->decisions)
        if (decision->marks) file->lines[decision->line - 1] = LINE_RAN;
}

static void count_file(SourceCounts *counts, const FileCoverage *file) {
    for (size_t i = 0; i < file->source->line_starts.count; i++) {
        counts->lines += file->lines[i] != LINE_EMPTY;
        counts->lines_covered += file->lines[i] == LINE_RAN;
    }
    counts->branches += 2 * file->decisions.count;
    FOR_EACH (decision, &file->decisions) counts->branches_covered += (size_t)__builtin_popcount(decision->marks);
}

bool coverage_is_relevant(const Coverage *coverage, const ContractCoverage *item) {
    const Contract *contract = item->contract;
    if (!contract || contract->kind != CONTRACT_LIBRARY)
        return contract && (item->is_target || !contract_is_test(contract));
    FOR_EACH (user, coverage)
        for (size_t i = 0; user->contract && !contract_is_test(user->contract) && i < user->contract->libraries.count;
             i++)
            if (user->contract->libraries.items[i] == contract) return true;
    return coverage_count(item).instructions_covered;
}

LineCoverage line_coverage_new(const Project *project, const Coverage *reached) {
    LineCoverage coverage = {0};
    Gatherer gatherer = {.coverage = &coverage};
    Coverage all = coverage_new(project);
    coverage_merge(&all, reached);
    Contracts standalone = wiring_standalone(&coverage.arena, project);
    FOR_EACH (contract, &standalone)
        if ((*contract)->runtime.size) coverage_of(&all, *contract, (*contract)->runtime);
    FOR_EACH (covered, &all)
        if (coverage_is_relevant(&all, covered)) add_contract(&gatherer, covered);
    FOR_EACH (file, &coverage.files) {
        settle(file);
        count_file(&file->counts, file);
        count_file(&coverage.counts, file);
    }
    SORT(&coverage.files, by_path);
    coverage_free(&all);
    map_free(&gatherer.files);
    map_free(&gatherer.decisions);
    map_free(&gatherer.bodies);
    return coverage;
}

void line_coverage_free(LineCoverage *coverage) {
    FOR_EACH (file, &coverage->files) vector_free(&file->decisions);
    vector_free(&coverage->files);
    arena_free(&coverage->arena);
}
