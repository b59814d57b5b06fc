#include "report/json_parts.h"

json_t *strings_to_json(Strings strings) {
    json_t *list = json_array();
    FOR_EACH (string, &strings) json_array_append_new(list, json_string(*string));
    return list;
}

json_t *location_to_json(Location location) {
    return json_pack("{ss? so}", "file", location.file ? location.file->path : NULL, "line",
                     location.file ? json_integer(location.line) : json_null());
}
