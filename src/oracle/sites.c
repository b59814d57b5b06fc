#include "oracle/sites.h"

static bool is_heading(Bytes text, const char *name) {
    static const char keyword[] = "function ";
    const char *start = (const char *)text.data;
    return text.size && string_starts_with(start, keyword) && string_starts_with(start + strlen(keyword), name) &&
           start[strlen(keyword) + strlen(name)] == '(';
}

Site site_of_heading(Site site, const AbiFunction *function) {
    Spans spans = source_map_spans(site_map(site));
    for (uint32_t pc = 0; pc < spans.count; pc++)
        if (is_heading(span_text(spans.items[pc]), function->name))
            return (Site){site.contract, pc, .in_creation = site.in_creation};
    return site;
}
