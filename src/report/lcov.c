#include "report/lcov.h"

#include "base/file.h"
#include "report/line_coverage.h"

static void print_branches(Text *text, const FileCoverage *file) {
    size_t taken = 0, block = 0;
    FOR_EACH (decision, &file->decisions) {
        block = decision != file->decisions.items && decision[-1].line == decision->line ? block + 1 : 0;
        for (unsigned side = 0; side < 2; side++) {
            bool is_taken = decision->marks & (side ? COVERED_JUMPED : COVERED_FELL);
            text_printf(text, "BRDA:%u,%zu,%u,%s\n", decision->line, block, side,
                        is_taken          ? "1"
                        : decision->marks ? "0"
                                          : "-");
            taken += is_taken;
        }
    }
    text_printf(text, "BRF:%zu\nBRH:%zu\n", 2 * file->decisions.count, taken);
}

static void print_lines(Text *text, const FileCoverage *file) {
    size_t found = 0, hit = 0;
    for (size_t i = 0; i < file->source->line_starts.count; i++) {
        if (file->lines[i] == LINE_EMPTY) continue;
        text_printf(text, "DA:%zu,%d\n", i + 1, file->lines[i] == LINE_RAN);
        found++;
        hit += file->lines[i] == LINE_RAN;
    }
    text_printf(text, "LF:%zu\nLH:%zu\n", found, hit);
}

void lcov_print(Text *text, const Report *report) {
    Arena arena = {0};
    FOR_EACH (file, &report->statistics.lines.files) {
        text_add(text, "TN:\nSF:");
        text_add_printable(text, path_from_here(&arena, file->source->absolute_path));
        text_add(text, "\n");
        print_branches(text, file);
        print_lines(text, file);
        text_add(text, "end_of_record\n");
    }
    arena_free(&arena);
}
