#include "report/foundry/contracts.h"

#include "abi/print.h"
#include "base/file.h"
#include "report/foundry/literals.h"
#include "report/foundry/values.h"

static const char INTERFACE[] = "an interface", IMPORT[] = "an import", BUILDER[] = "its code";

bool contracts_is_asked(const TestDraft *draft, const Function *function) {
    const RecordedCall *check = &draft->recording.check;
    return check->call && check->call->function == function && check->status == STATUS_SUCCESS && !check->is_flagged &&
           !rules_must_revert(&draft->sandbox->subject->rules, function->abi);
}

const char *contracts_interface(TestDraft *draft, const Function *function) {
    const AbiFunction *abi = function->abi;
    if (abi->role != ABI_FUNCTION || !spelling_is_identifier(abi->name)) return NULL;
    // A literal may fit several overloads, so only the first is declared.
    Declared *member = draft_declaration(draft, function->contract, abi->name);
    bool is_new = !member->name;
    if (is_new) member->name = abi->signature;
    if (!string_equal(member->name, abi->signature)) return NULL;
    const char *parameters = values_parameters(draft, abi->inputs);
    Declared *interface = draft_declaration(draft, function->contract, INTERFACE);
    if (!interface->name)
        interface->name = draft_new_name(draft, arena_printf(&draft->arena, "I%s", function->contract->name));
    // Results are left out, since old tokens do not return what they declare. Only a property's is needed.
    bool is_asked = contracts_is_asked(draft, function);
    if (is_new)
        text_printf(&interface->body, "    function %s(%s) external%s%s;\n", abi->name, parameters,
                    abi->mutability == ABI_PAYABLE ? " payable" : "", is_asked ? " returns (bool)" : "");
    return interface->name;
}

void contracts_print_interfaces(const TestDraft *draft, Text *file) {
    FOR_EACH (declared, &draft->declared)
        if (declared->key == INTERFACE)
            text_printf(file, "\ninterface %s {\n%s}\n", declared->name, text_string(&declared->body));
}

// From the root of the project that the test will be part of: for a single file, the Foundry project around it, or else
// the working folder.
static const char *path_from_root(TestDraft *draft, const Source *source) {
    Arena *arena = &draft->arena;
    const Project *project = draft->sandbox->subject->project;
    const char *root = project->root;
    if (!project->is_folder) {
        root = path_folder(arena, project->path);
        while (root[1] && !file_exists(path_join(arena, root, "foundry.toml"))) root = path_folder(arena, root);
        if (!root[1]) root = path_absolute(arena, ".");
    }
    return path_within(arena, root, source->absolute_path);
}

const char *contracts_import(TestDraft *draft, const Contract *contract) {
    if (!contract->source || string_compare_naturally(contract->compiler_version, "0.8") < 0 ||
        !spelling_is_identifier(contract->name))
        return NULL;
    const char *path = path_from_root(draft, contract->source);
    if (!spelling_can_import(path)) return NULL;
    Declared *import = draft_declaration(draft, contract, IMPORT);
    if (import->name) return import->name;
    import->name = draft_new_name(draft, contract->name);
    bool is_renamed = !string_equal(import->name, contract->name);
    text_printf(&draft->imports, "import {%s%s%s} from \"%s\";\n", contract->name, is_renamed ? " as " : "",
                is_renamed ? import->name : "", path);
    return import->name;
}

static void write_builder(TestDraft *draft, const Contract *contract, const char *name) {
    Text *out = &draft->builders;
    text_printf(out, "\n    // %s\n    function %s() private %sreturns (bytes memory) {\n",
                contract->source
                    ? "Today's code if this project builds it. Otherwise the code that was fuzzed, which a "
                      "fix must replace."
                    : "The code that was fuzzed. Put the fixed contract's creation code in its place.",
                name,
                contract->libraries.count ? ""
                : contract->source        ? "view "
                                          : "pure ");
    if (contract->source) {
        const char *artifact = arena_printf(&draft->arena, "%s:%s", path_name(contract->source->path), contract->name);
        text_printf(out,
                    "        try vm.getCode(%s) returns (bytes memory code) {\n"
                    "            return code;\n"
                    "        } catch {}\n",
                    spelling_string(&draft->arena, bytes_of_string(artifact)));
    }
    FOR_EACH (library, &contract->libraries)
        text_printf(out, "        vm.etch(%s, %s);\n", abi_checksummed((*library)->library_address).text,
                    literal_hex(draft, sandbox_account(draft->sandbox, (*library)->library_address)->code->bytes));
    text_printf(out, "        return %s;\n    }\n", literal_hex(draft, contract->creation));
}

const char *contracts_creation_code(TestDraft *draft, const Contract *contract) {
    const char *imported = contracts_import(draft, contract);
    if (imported) return arena_printf(&draft->arena, "type(%s).creationCode", imported);
    Declared *builder = draft_declaration(draft, contract, BUILDER);
    if (!builder->name) {
        builder->name = draft_new_name(draft, arena_printf(&draft->arena, "codeOf%s", contract->name));
        write_builder(draft, contract, builder->name);
    }
    return arena_printf(&draft->arena, "%s()", builder->name);
}
