#include "report/terminal/parts.h"

#include <stdio.h>

#include "base/file.h"

enum { LINE_LIMIT = 160 };

WordText count_text(uint64_t count) {
    WordText digits = word_decimal(word_of(count)), grouped = {0};
    char *next = grouped.text;
    for (size_t i = 0, length = strlen(digits.text); i < length; i++) {
        if (i && (length - i) % 3 == 0) *next++ = ',';
        *next++ = digits.text[i];
    }
    return grouped;
}

WordText percent_text(double part, double whole) {
    double share = whole ? 100 * part / whole : 100;
    WordText text;
    if (share > 0 && share < 1) return (WordText){"<1%"};
    if (share > 99 && share < 100) return (WordText){">99%"};
    snprintf(text.text, sizeof text.text, "%d%%", (int)(share + 0.5));
    return text;
}

void add_function(Text *text, const Function *function) {
    text_add_printable(text, function->contract->name);
    text_printf(text, ".%s", function->abi->name);
}

void add_location(Text *text, Location location) {
    text_add_printable(text, location.file->path);
    text_printf(text, ":%u", location.line);
}

void add_place(Text *text, const Finding *finding) {
    Location location = site_location(finding->site);
    if (location.file) {
        add_location(text, location);
        return;
    }
    text_add_printable(text, finding_contract(finding)->name);
    text_printf(text, ", pc %u%s", finding->site.pc, finding->site.in_creation ? " of its creation code" : "");
}

void add_source_line(Text *text, Location location) {
    const Style *style = style_of_output();
    Bytes line = source_line_text(location.file, location.line);
    while (line.size && (*line.data == ' ' || *line.data == '\t')) line = bytes_after(line, 1);
    text_printf(text, "  %s%5u |%s ", style->dim, location.line, style->plain);
    text_add_escaped(text, (Bytes){line.data, MIN(line.size, LINE_LIMIT)}, "");
    text_add(text, line.size > LINE_LIMIT ? "...\n" : "\n");
}

// The number goes on the call's own line, not on the notes around it.
static void add_step(Text *text, const char *step, size_t number, const Style *style) {
    for (const char *line = step, *end; *line; line = end + (*end == '\n')) {
        end = string_seek(line, '\n');
        if (*line == '(' || *line == ' ')
            text_printf(text, "        %s%.*s%s\n", style->dim, (int)(end - line), line, style->plain);
        else
            text_printf(text, "  %4zu. %.*s\n", number, (int)(end - line), line);
    }
}

void add_steps(Text *text, Strings steps) {
    for (size_t i = 0; i < steps.count; i++) add_step(text, steps.items[i], i + 1, style_of_output());
}

void add_indented(Text *text, const char *lines, int indent) {
    for (Bytes rest = bytes_of_string(lines); rest.size;) {
        Bytes line = bytes_take_line(&rest);
        text_printf(text, "%*s%.*s\n", indent, "", (int)line.size, (const char *)line.data);
    }
}

void add_output(Text *text, const Findings *findings, const char *name) {
    Arena arena = {0};
    const char *path = path_join(&arena, findings->out, name);
    const char *quote = strpbrk(path, " \t$`\"'\\&;|<>()*?[]#~!{}") ? "\"" : "";
    text_add(text, quote);
    text_add_escaped(text, bytes_of_string(path), "$`\"\\");
    text_add(text, quote);
    arena_free(&arena);
}
