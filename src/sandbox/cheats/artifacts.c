// The code of the project's contracts, by name. It comes from the loaded project, never from the disk.
#include "sandbox/cheats/cheat.h"

enum { HAS_ARGUMENTS = 1, HAS_VALUE = 2, HAS_SALT = 4, DEPLOYED = 8 };

// Any part may be null.
typedef struct ArtifactName {
    const char *file, *contract, *version;
} ArtifactName;

// "File.sol:Name:0.8.28" with any part left out, or a path such as "out/File.sol/Name.json". Cuts the text up.
static ArtifactName parse_name(char *text) {
    ArtifactName name = {0};
    char *slash = strrchr(text, '/');
    if (slash && string_ends_with(text, ".json")) {
        *slash = '\0';
        name.contract = slash + 1;
        *strchr(slash + 1, '.') = '\0';
        name.file = strrchr(text, '/') ? strrchr(text, '/') + 1 : text;
        return name;
    }
    for (const char *part; (part = strsep(&text, ":"));) {
        if (string_ends_with(part, ".sol") || name_is_vyper(part))
            name.file = string_starts_with(part, "./") ? part + 2 : part;
        else if (strchr(part, '.'))
            name.version = part;
        else
            name.contract = part;
    }
    return name;
}

static bool path_ends_with(const char *path, const char *end) {
    return string_ends_with(path, end) && (string_equal(path, end) || path[strlen(path) - strlen(end) - 1] == '/');
}

static bool is_named(const Contract *contract, ArtifactName name) {
    return (!name.contract || string_equal(contract->name, name.contract)) &&
           (!name.file || path_ends_with(contract->source_name, name.file)) &&
           (!name.version || string_equal(contract->compiler_version, name.version));
}

// Null after failing the cheatcode.
static const Contract *find_contract(const Cheat *cheat) {
    cheat->sandbox->cheats.has_read_artifact = true;
    ArtifactName name = parse_name(cheat_string(cheat, 0));
    const Contract *found = NULL;
    FOR_EACH (item, &cheat->sandbox->subject->project->contracts) {
        const Contract *contract = *item;
        if (!is_named(contract, name)) continue;
        // The same contract may be there once for each compiler that built it.
        if (found &&
            !(string_equal(found->name, contract->name) && string_equal(found->source_name, contract->source_name))) {
            cheat_fail(cheat, "multiple matching artifacts found");
            return NULL;
        }
        if (!found) found = contract;
    }
    if (!found) cheat_fail(cheat, "no matching artifact found");
    if (!found || found->creation.size) return found;
    cheat_fail(cheat, "no bytecode for contract; is it abstract or unlinked?");
    return NULL;
}

static Status get_code(const Cheat *cheat) {
    const Contract *contract = find_contract(cheat);
    if (!contract) return STATUS_REVERT;
    return cheat_return_bytes(cheat, cheat->variant & DEPLOYED ? contract->runtime : contract->creation);
}

// As if the caller had made the creation itself, under its prank.
static Status deploy_code(const Cheat *cheat) {
    Frame *frame = cheat->frame;
    if (frame->message.is_static) return STATUS_STATIC_WRITE;
    const Contract *contract = find_contract(cheat);
    if (!contract) return STATUS_REVERT;
    size_t next = 1;
    Bytes arguments = cheat->variant & HAS_ARGUMENTS ? cheat_bytes(cheat, next++) : (Bytes){0};
    Word value = cheat->variant & HAS_VALUE ? cheat_word(cheat, next++) : word_of(0);
    Word salt = cheat->variant & HAS_SALT ? cheat_word(cheat, next) : word_of(0);
    Message message = {
        .opcode = cheat->variant & HAS_SALT ? OP_CREATE2 : OP_CREATE,
        .sender = frame->message.sender,
        .value = value,
        .input = bytes_join(&frame->arena, contract->creation, arguments),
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
