// The code of the project's contracts by name, and their artifacts by code.
#include "base/file.h"
#include "sandbox/cheats/files/artifact_names.h"
#include "sandbox/cheats/files/view.h"

enum { HAS_ARGUMENTS = 1, HAS_VALUE = 2, HAS_SALT = 4, DEPLOYED = 8 };

static Status get_code(const Cheat *cheat) {
    Bytes code;
    return artifact_code(cheat, &code, cheat->variant & DEPLOYED) ? cheat_return_bytes(cheat, code) : STATUS_REVERT;
}

static int compare_names(const void *a, const void *b) {
    const AbiFunction *first = a, *second = b;
    return strcmp(first->name, second->name) ?: strcmp(first->signature, second->signature);
}

static Status get_selectors(const Cheat *cheat) {
    Abi abi;
    if (!artifact_abi(cheat, &abi)) return STATUS_REVERT;
    abi.functions.items = ARENA_COPY_ITEMS(cheat_arena(cheat), abi.functions);
    SORT(&abi.functions, compare_names);
    AbiValue selectors = cheat_list(cheat, abi.functions.count);
    FOR_EACH (function, &abi.functions)
        if (function->role == ABI_FUNCTION) selectors.items[selectors.count++].word = word_at(function->prefix, 0);
    return cheat_return(cheat, &selectors);
}

// The share of their bytes in which the codes differ. Creation code may have arguments after it.
static double difference(const Cheat *cheat, const Contract *contract, Bytes code) {
    Bytes own = cheat->variant & DEPLOYED ? contract->runtime : contract->creation;
    if (!own.size) return 1;
    if (!(cheat->variant & DEPLOYED) && code.size > own.size && contract->abi.constructor.inputs->count &&
        abi_find_leaves(&cheat->state->leaves, contract->abi.constructor.inputs, bytes_after(code, own.size)))
        code.size = own.size;
    size_t longer = MAX(own.size, code.size), same = 0;
    for (size_t i = 0; i < MIN(own.size, code.size); i++) same += own.data[i] == code.data[i];
    return 1 - (double)same / (double)longer;
}

// forge adds folders of the source's path, and the compiler's version, as far as it needs to tell artifacts apart.
static const char *artifact_path(const Cheat *cheat, const Contract *contract) {
    Arena *arena = cheat_arena(cheat);
    const char *path = NULL;
    for (const char *source = contract->source_name, *slash = source; slash; source = slash ? slash + 1 : NULL) {
        const char *stem = arena_printf(arena, "%s/%s/%s", cheat_project(cheat)->out, source, contract->name);
        path = arena_printf(arena, "%s.%s.json", stem, contract->compiler_version);
        if (view_is_built(cheat, path) || view_is_built(cheat, path = arena_printf(arena, "%s.json", stem))) break;
        slash = strchr(source, '/');
    }
    return path;
}

static Status get_artifact_path(const Cheat *cheat) {
    const Contract *nearest = NULL;
    double least = 1;
    FOR_EACH (contract, &cheat_project(cheat)->contracts) {
        double share = difference(cheat, *contract, cheat_bytes(cheat, 0));
        if (share < least) nearest = *contract;
        least = MIN(least, share);
    }
    if (!nearest || least > (cheat->variant & DEPLOYED ? 0.15 : 0.1) || !cheat_project(cheat)->out)
        return cheat_fail(cheat, "no matching artifact found");
    return cheat_return_string(cheat, artifact_path(cheat, nearest));
}

// As if the caller had made the creation itself, under its prank.
static Status deploy_code(const Cheat *cheat) {
    Frame *frame = cheat->frame;
    if (frame->message.is_static) return STATUS_STATIC_WRITE;
    Bytes creation;
    if (!artifact_code(cheat, &creation, false)) return STATUS_REVERT;
    size_t next = 1;
    Bytes arguments = cheat->variant & HAS_ARGUMENTS ? cheat_bytes(cheat, next++) : (Bytes){0};
    Word value = cheat->variant & HAS_VALUE ? cheat_word(cheat, next++) : word_of(0);
    Word salt = cheat->variant & HAS_SALT ? cheat_word(cheat, next) : word_of(0);
    Message message = {
        .opcode = cheat->variant & HAS_SALT ? OP_CREATE2 : OP_CREATE,
        .sender = frame->message.sender,
        .value = value,
        .input = bytes_join(&frame->arena, creation, arguments),
        .gas = frame->gas,
        .salt = &salt,
    };
    Result result;
    pranks_before_call(cheat->sandbox, &message, frame->depth, &result);
    *vm_next_message(cheat->vm) = message;
    vm_call(cheat->vm, &result);
    frame->gas = result.gas_left;
    cheat->state->deployment = frame->record;
    if (result.created) return cheat_return_word(cheat, result.created->address);
    return cheat_revert(cheat, bytes_copy(&frame->arena, result.output));
}

const CheatRow ARTIFACT_CHEATS[] = {
    {"getCode(string)(bytes)", get_code, 0},
    {"getDeployedCode(string)(bytes)", get_code, DEPLOYED},
    {"getSelectors(string)(bytes4[])", get_selectors, 0},
    {"getArtifactPathByCode(bytes)(string)", get_artifact_path, 0},
    {"getArtifactPathByDeployedCode(bytes)(string)", get_artifact_path, DEPLOYED},
    {"deployCode(string)(address)", deploy_code, 0},
    {"deployCode(string,bytes)(address)", deploy_code, HAS_ARGUMENTS},
    {"deployCode(string,uint256)(address)", deploy_code, HAS_VALUE},
    {"deployCode(string,bytes,uint256)(address)", deploy_code, HAS_ARGUMENTS | HAS_VALUE},
    {"deployCode(string,bytes32)(address)", deploy_code, HAS_SALT},
    {"deployCode(string,bytes,bytes32)(address)", deploy_code, HAS_ARGUMENTS | HAS_SALT},
    {"deployCode(string,uint256,bytes32)(address)", deploy_code, HAS_VALUE | HAS_SALT},
    {"deployCode(string,bytes,uint256,bytes32)(address)", deploy_code, HAS_ARGUMENTS | HAS_VALUE | HAS_SALT},
    {0},
};
