#include "llm/menu.h"

#include <strings.h>

#include "llm/answer.h"
#include "sandbox/print/names.h"

enum { LISTED_LIMIT = 200 }; // servers refuse a schema with many more choices, so it then allows any text

static const char *name_of_address(Menu *menu, Address address) {
    Text text = {0};
    abi_print_address(&text, address, names_of(menu->sandbox));
    return text_finish(&text, &menu->arena);
}

static bool is_worth_calling(const Sandbox *sandbox, const Function *function, const Profile *profile) {
    return function->is_declared && (!function_only_reads(function) || !sandbox->subject->rules.has_attacker ||
                                     profile->dangers[DANGER_ASSERTION]);
}

static const char *shortest_name(Menu *menu, const Choice *choice) {
    const AbiFunction *abi = choice->target.function->abi;
    bool is_shared = false, is_overloaded = false;
    FOR_EACH (other, &menu->functions) {
        if (other == choice || !string_equal(other->target.function->abi->name, abi->name)) continue;
        *(word_equal(other->target.address, choice->target.address) ? &is_overloaded : &is_shared) = true;
    }
    const char *name = is_overloaded ? abi->signature : abi->name;
    return is_shared ? arena_printf(&menu->arena, "%s.%s", choice->owner, name) : name;
}

static int compare_risks(const void *left, const void *right) {
    const Choice *a = left, *b = right;
    float difference = profile_vulnerability(b->profile) - profile_vulnerability(a->profile);
    return difference < 0 ? -1 : difference > 0 ? 1 : strcmp(a->name, b->name);
}

static void add_sender(Menu *menu, Address address) {
    vector_push(&menu->senders, (Party){name_of_address(menu, address), address});
}

Menu menu_new(const Sandbox *sandbox, const Survey *survey) {
    Menu menu = {.sandbox = sandbox, .survey = survey};
    FOR_EACH (target, &sandbox->catalog.targets) {
        const Profile *profile = &survey->profiles[target->function->id];
        Choice choice = {target->function->abi->name, name_of_address(&menu, target->address), *target, profile};
        if (is_worth_calling(sandbox, target->function, profile))
            vector_push(&menu.functions, choice);
        else if (function_only_reads(target->function) && target->function->abi->outputs->count)
            vector_push(&menu.views, choice);
    }
    FOR_EACH (choice, &menu.functions) choice->name = shortest_name(&menu, choice);
    SORT(&menu.functions, compare_risks);
    FOR_EACH (target, &sandbox->catalog.properties)
        vector_push(&menu.properties,
                    (Choice){target->function->abi->name, "", *target, &survey->profiles[target->function->id]});
    FOR_EACH (instance, &sandbox->catalog.instances)
        if (instance->contract)
            vector_push(&menu.contracts, (Party){name_of_address(&menu, instance->address), instance->address});
    FOR_EACH (sender, &sandbox->senders) add_sender(&menu, *sender);
    if (sandbox->subject->rules.has_attacker) add_sender(&menu, ATTACKER_CONTRACT);
    return menu;
}

void menu_free(Menu *menu) {
    vector_free(&menu->functions);
    vector_free(&menu->views);
    vector_free(&menu->properties);
    vector_free(&menu->senders);
    vector_free(&menu->contracts);
    arena_free(&menu->arena);
}

static bool spells(const char *start, const char *end, const char *word) {
    return strlen(word) == (size_t)(end - start) && strncasecmp(word, start, strlen(word)) == 0;
}

const Choice *menu_find_function(const Menu *menu, const char *name, size_t argument_count) {
    const char *end = string_seek(name, '('), *dot = string_last_within(name, '.', (size_t)(end - name)),
               *bare = dot ? dot + 1 : name;
    Arena arena = {0};
    Error error = {0};
    const AbiType *types = *end && end[1] != ')' ? abi_type_parse(&arena, end, &error) : NULL;
    const Choice *found = NULL;
    int best = 0;
    FOR_EACH (choice, &menu->functions) {
        const AbiFunction *abi = choice->target.function->abi;
        if (!spells(bare, end, abi->name)) continue;
        // Each sign outweighs all that come after it.
        int fit = 16 * string_equal(choice->name, name) + 8 * (dot && spells(name, dot, choice->owner)) +
                  4 * (types && string_equal(types->canonical, abi->inputs->canonical)) +
                  2 * (abi->inputs->count == argument_count) + 1;
        if (fit >= best) found = fit > best ? choice : NULL;
        best = MAX(best, fit);
    }
    error_free(&error);
    arena_free(&arena);
    return found;
}

const Party *menu_find_sender(const Menu *menu, const char *name) {
    Address address;
    bool is_address = word_parse(&address, name);
    FOR_EACH (sender, &menu->senders)
        if (strcasecmp(sender->name, name) == 0 || (is_address && word_equal(sender->address, address))) return sender;
    return NULL;
}

Strings choices_names(Arena *arena, Choices choices) {
    const char **names = ARENA_ARRAY(arena, const char *, choices.count);
    for (size_t i = 0; i < choices.count; i++) names[i] = choices.items[i].name;
    return (Strings){names, choices.count};
}

json_t *menu_function_schema(const Menu *menu) {
    if (menu->functions.count > LISTED_LIMIT) return schema_of_string();
    Arena arena = {0};
    json_t *schema = schema_of_choice(choices_names(&arena, (Choices){menu->functions.items, menu->functions.count}));
    arena_free(&arena);
    return schema;
}

json_t *menu_sender_schema(const Menu *menu) {
    if (menu->senders.count > LISTED_LIMIT) return schema_of_string();
    const char *names[LISTED_LIMIT];
    for (size_t i = 0; i < menu->senders.count; i++) names[i] = menu->senders.items[i].name;
    return schema_of_choice((Strings){names, menu->senders.count});
}
