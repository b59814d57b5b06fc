#include "sandbox/start/unknown_code.h"

#include <ctype.h>

#include "evm/opcodes.h"
#include "sandbox/setup/residents.h"

enum { LEAST_SIZE = 65, LEAST_FUNCTIONS = 3, MISSING_ONE_IN = 5 };

static void collect_pushes(Map *pushed, Bytes code) {
    for (size_t pc = 0; pc < code.size; pc += opcode_size(code.data[pc])) {
        size_t size = opcode_size(code.data[pc]) - 1;
        if (size && size <= SELECTOR_SIZE && pc + size < code.size)
            map_add(pushed, word_clamp(word_of_bytes((Bytes){code.data + pc + 1, size})));
    }
}

// The one with the most functions among the selectors, if that is nearly all of them.
static const Contract *best_interface(const Project *project, const Map *selectors) {
    const Contract *best = NULL;
    size_t most = LEAST_FUNCTIONS - 1;
    FOR_EACH (contract, &project->contracts) {
        AbiFunctions functions = (*contract)->abi.functions;
        size_t count = 0;
        FOR_EACH (function, &functions) count += function->selector && map_find(selectors, function->selector);
        if ((*contract)->kind != CONTRACT_INTERFACE || count <= most ||
            (functions.count - count) * MISSING_ONE_IN > functions.count)
            continue;
        best = *contract;
        most = count;
    }
    return best;
}

static const AbiFunction *declaration_of(const Project *project, const AbiFunction *recovered) {
    FOR_EACH (contract, &project->contracts) {
        const AbiFunction *declared = abi_find_selector((*contract)->abi.functions, recovered->selector);
        if (declared && recovered->role == ABI_FUNCTION && (*contract)->kind == CONTRACT_INTERFACE) return declared;
    }
    return recovered;
}

static bool is_taken(const Project *project, const char *name) {
    FOR_EACH (contract, &project->contracts)
        if (string_equal((*contract)->name, name)) return true;
    return false;
}

// Some compilers' dispatchers show only in what the code pushes. But so does what it calls, so that is the last resort.
static Map selectors_of(AbiFunctions recovered, Bytes code) {
    Map selectors = {0};
    FOR_EACH (function, &recovered) map_add(&selectors, function->selector);
    if (recovered.count < LEAST_FUNCTIONS) collect_pushes(&selectors, code);
    return selectors;
}

void unknown_code_add(Project *project, Bytes code, const char *label) {
    if (code.size < LEAST_SIZE || project_identify(project, code)) return;
    Contract contract = residents_recover(project, code);
    AbiFunctions recovered = contract.abi.functions;
    Map selectors = selectors_of(recovered, code);
    const Contract *interface = best_interface(project, &selectors);
    AbiFunctions declared = interface ? interface->abi.functions : (AbiFunctions){0};

    AbiFunction *functions = ARENA_ARRAY(&project->arena, AbiFunction, recovered.count + declared.count);
    size_t count = 0;
    FOR_EACH (function, &declared)
        if (map_find(&selectors, function->selector)) functions[count++] = *function;
    FOR_EACH (function, &recovered)
        if (function->role != ABI_FUNCTION || !abi_find_selector((AbiFunctions){functions, count}, function->selector))
            functions[count++] = *declaration_of(project, function);
    map_free(&selectors);

    if (interface && *interface->name == 'I' && isupper((uint8_t)interface->name[1]) &&
        !is_taken(project, interface->name + 1))
        contract.name = interface->name + 1;
    else if (label && !is_taken(project, label))
        contract.name = arena_string(&project->arena, label);
    contract.abi.functions = (AbiFunctions){functions, count};
    contract.is_others = true;
    if (count) project_add_contract(project, &contract);
}
