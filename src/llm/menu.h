// What a model may choose from: the functions that a sandbox allows calls to, and its senders, each under one name.
#pragma once

#include "search/papers/survey.h"

typedef struct Choice {
    const char *name;  // as short as is unique: "deposit", "Vault.deposit" or "Vault.deposit(uint256)"
    const char *owner; // the name of its address
    Target target;
    const Profile *profile;
} Choice;

typedef struct Choices {
    const Choice *items;
    size_t count;
} Choices;

typedef struct Party {
    const char *name;
    Address address;
} Party;

typedef struct Menu {
    const Sandbox *sandbox;
    const Survey *survey;
    VECTOR(Choice) functions; // the riskiest first
    VECTOR(Choice) views;     // the rest that return something, for formulas; their names may not be unique
    VECTOR(Choice) properties;
    VECTOR(Party) senders, contracts;
    Arena arena;
} Menu;

// From the sandbox as its deployments left it, and a survey that is up to date with that.
Menu menu_new(const Sandbox *sandbox, const Survey *survey);
void menu_free(Menu *menu);

// Forgives case, a contract's name before and parameters after. Overloads that those do not tell apart go by their
// number of arguments. Null unless exactly one is left.
const Choice *menu_find_function(const Menu *menu, const char *name, size_t argument_count);

// By name or address; null if it is not one of the senders.
const Party *menu_find_sender(const Menu *menu, const char *name);

Strings choices_names(Arena *arena, Choices choices);

// Schemas that allow only those names.
json_t *menu_function_schema(const Menu *menu);
json_t *menu_sender_schema(const Menu *menu);
