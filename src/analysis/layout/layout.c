#include "analysis/layout/layout.h"

#include "analysis/layout/reader.h"

Layout layout_of(Arena *arena, const Project *project, const Contract *contract) {
    LayoutReader reader = {.arena = arena, .project = project, .contract = contract};
    bool is_given = json_array_size(json_at(lazy_json_tree(contract->storage_layout), "storage"));
    Layout layout = is_given ? layout_from_compiler(&reader) : layout_from_ast(&reader);
    map_free(&reader.types);
    return layout;
}

Layout layout_at(Layout layout, Word slot) {
    Layout found = {0};
    FOR_EACH (field, &layout) {
        if (!word_less(word_sub(slot, field->slot), field->type->slots)) continue;
        if (!found.count++) found.items = field;
    }
    return found;
}
