#include "base/toml.h"

#include <algorithm>
#include <cstdio>
#include <sstream>

#define TOML_ENABLE_UNRELEASED_FEATURES 1           // TOML 1.1, which forge reads
#define TOML_ASSERT(condition) static_cast<void>(0) // some fail on bad input, which is then reported all the same
#include <toml++/toml.h>

// toml++ limits the depth of brackets but not of dotted keys, and it frees a tree by recursion.
static constexpr long DOT_LIMIT = 1 << 16, VALUE_LIMIT = 1 << 20, DEPTH_LIMIT = 128;

static json_t *convert(const toml::node &node, const TomlMakers &makers, long depth);

// These give null for a tree that is too deep.
static json_t *convert_table(const toml::table &table, const TomlMakers &makers, long depth) {
    std::vector<const toml::key *> keys;
    for (const auto &member : table) keys.push_back(&member.first);
    std::sort(keys.begin(), keys.end(), [](auto a, auto b) { return a->source().begin < b->source().begin; });
    json_t *object = json_object();
    for (const toml::key *key : keys) {
        json_t *value = convert(*table.get(*key), makers, depth + 1);
        if (json_object_set_new_nocheck(object, key->data(), value)) return json_decref(object), nullptr;
    }
    return object;
}

static json_t *convert_array(const toml::array &items, const TomlMakers &makers, long depth) {
    json_t *array = json_array();
    for (const toml::node &item : items)
        if (json_array_append_new(array, convert(item, makers, depth + 1))) return json_decref(array), nullptr;
    return array;
}

static json_t *convert(const toml::node &node, const TomlMakers &makers, long depth) {
    if (depth > DEPTH_LIMIT) return nullptr;
    if (auto table = node.as_table()) return convert_table(*table, makers, depth);
    if (auto array = node.as_array()) return convert_array(*array, makers, depth);
    if (auto integer = node.as_integer()) return makers.integer(std::to_string(**integer).c_str());
    if (auto real = node.as_floating_point()) return makers.real(**real);
    if (auto boolean = node.as_boolean()) return json_boolean(**boolean);
    if (auto string = node.as_string())
        return **string == "null" ? json_null() : json_stringn_nocheck((**string).data(), (**string).size());
    std::ostringstream moment;
    if (auto date = node.as_date()) moment << **date;
    if (auto time = node.as_time()) moment << **time;
    if (auto both = node.as_date_time()) moment << **both;
    return json_string(moment.str().c_str());
}

json_t *toml_parse(const char *text, size_t size, const TomlMakers *makers, char *fault) {
    auto starts_value = [](char mark) { return mark == '=' || mark == ',' || mark == '['; };
    if (std::count(text, text + size, '.') > DOT_LIMIT ||
        std::count_if(text, text + size, starts_value) > VALUE_LIMIT) {
        snprintf(fault, TOML_FAULT_SIZE, "it is over the limit of %ld dots or %ld values", DOT_LIMIT, VALUE_LIMIT);
        return nullptr;
    }
    try {
        json_t *tree = convert(toml::parse(std::string_view(text, size)), *makers, 0);
        if (!tree) snprintf(fault, TOML_FAULT_SIZE, "it is nested deeper than the limit of %ld", DEPTH_LIMIT);
        return tree;
    } catch (const toml::parse_error &error) {
        snprintf(fault, TOML_FAULT_SIZE, "TOML parse error at line %u, column %u: %s", error.source().begin.line,
                 error.source().begin.column, error.what());
        return nullptr;
    }
}
