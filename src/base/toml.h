// TOML as a Jansson tree, parsed by toml++. Both C and C++ read this header.
#pragma once

#include <jansson.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { TOML_FAULT_SIZE = 256 };

typedef struct TomlMakers {
    json_t *(*integer)(const char *digits);
    json_t *(*real)(double number);
} TomlMakers;

// As in forge, keys keep their order, a date is a string, and the string "null" is null. Null after filling `fault`.
json_t *toml_parse(const char *text, size_t size, const TomlMakers *makers, char *fault);

#ifdef __cplusplus
}
#endif
