#include "project/source.h"

#include "base/hash.h"

unsigned source_line_at(const Source *source, uint32_t offset) {
    size_t low = 1, high = source->line_starts.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (source->line_starts.items[middle] <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return (unsigned)low;
}

Bytes source_line_text(const Source *source, unsigned line) {
    if (!line || line > source->line_starts.count) return (Bytes){0};
    size_t start = source->line_starts.items[line - 1];
    size_t end = line < source->line_starts.count ? source->line_starts.items[line] - 1 : source->text.size;
    if (end > start && source->text.data[end - 1] == '\r') end--;
    return (Bytes){source->text.data + start, end - start};
}

Bytes span_text(Span span) {
    if (!span.source) return (Bytes){0};
    Bytes rest = bytes_after(span.source->text, span.offset);
    return (Bytes){rest.data, MIN(rest.size, span.length)};
}

bool span_is_assert(Span span) {
    Bytes text = span_text(span);
    size_t length = strlen("assert");
    return text.size > length && memcmp(text.data, "assert", length) == 0 && strchr("( \t", text.data[length]);
}

uint64_t span_hash(Span span) {
    return hash_mix((uintptr_t)span.source, (uint64_t)span.offset << 32 | span.length);
}
