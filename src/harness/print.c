#include "harness/print.h"

#include "base/file.h"
#include "harness/snippets.h"
#include "project/solidity/lexer.h"
#include "project/solidity/spelling.h"

typedef struct Printer {
    Arena *arena;
    Harness *harness;
    Text text;
    unsigned lines;
    int depth;
} Printer;

// Each line is indented by the brackets around it, whatever its own spacing was.
static void add_code(Printer *p, const char *code) {
    Token token = token_after((Token){code, 0});
    for (Bytes rest = bytes_of_string(code); rest.size; p->lines++) {
        Bytes line = bytes_take_line(&rest);
        const char *start = (const char *)line.data + strspn((const char *)line.data, " \t"),
                   *end = (const char *)line.data + line.size;
        int depth = p->depth - (token.start == start && token_nesting(token) < 0);
        if (start < end)
            text_printf(&p->text, "%*s%.*s", 4 * MAX(depth, 0) + (*start == '*'), "", (int)(end - start), start);
        text_add(&p->text, "\n");
        for (; token.length && token.start < end; token = token_after(token)) p->depth += token_nesting(token);
    }
}

PRINTF_LIKE(2) static void add(Printer *p, const char *format, ...) {
    Text code = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&code, format, arguments);
    va_end(arguments);
    add_code(p, text_string(&code));
    text_free(&code);
}

static bool has_any(const Harness *harness, HarnessPartKind kind) {
    FOR_EACH (part, &harness->parts)
        if (part->kind == kind) return true;
    return false;
}

static bool is_function(const HarnessPart *part) {
    return part->kind != PART_MEMBER || string_ends_with(part->code, "}");
}

static void add_part(Printer *p, HarnessPart *part) {
    part->first_line = p->lines + 1;
    if (part->kind == PART_PROPERTY)
        add(p, "\nfunction " CHECK_PREFIX "%s() external view returns (bool) {\n%s\n}", part->name, part->code);
    else
        add(p, "%s%s", is_function(part) ? "\n" : "", part->code);
    part->last_line = p->lines;
}

static void add_parts(Printer *p, HarnessPartKind kind, bool are_functions) {
    FOR_EACH (part, &p->harness->parts)
        if (part->kind == kind && is_function(part) == are_functions) add_part(p, part);
}

static const char *type_of(const Binding *binding) {
    return binding->contract ? binding->contract->name : binding->is_word ? "bytes32" : "address";
}

const char *harness_declare(Arena *arena, const Binding *binding) {
    return arena_printf(arena, "%s %s", type_of(binding), binding->name);
}

static void add_deployment(Printer *p) {
    const Harness *harness = p->harness;
    add(p, "\n/// What the set-up hands to the handlers.\nstruct HarnessDeployment {");
    FOR_EACH (binding, &harness->bindings) add(p, "%s %s;", binding->is_word ? "bytes32" : "address", binding->name);
    for (size_t i = 0; i < HARNESS_ACTORS; i++) add(p, "uint256 %sKey;", harness->bindings.items[i].name);
    add(p, "}");
}

static void add_bindings(Printer *p) {
    const Binding *first = p->harness->bindings.items + HARNESS_ACTORS, *last = vector_last(&p->harness->bindings);
    add(p, "\nabstract contract WithContracts is WithActors {");
    for (const Binding *binding = first; binding <= last; binding++)
        add(p, "%s internal immutable %s;", type_of(binding), binding->name);
    add(p, "\nconstructor(HarnessDeployment memory d) WithActors(d) {");
    for (const Binding *binding = first; binding <= last; binding++) {
        if (binding->contract)
            add(p, "%s = %s(payable(d.%s));", binding->name, type_of(binding), binding->name);
        else
            add(p, "%s = d.%s;", binding->name, binding->name);
    }
    add(p, "}\n%s}", text_string(&p->harness->helpers));
}

static void add_handlers(Printer *p) {
    add(p,
        "\n/// What any account can do. The fuzzer calls each external function that is no view.\n"
        "contract %sHandlers is WithContracts {",
        p->harness->name);
    unsigned before = p->lines;
    add_parts(p, PART_MEMBER, false);
    add(p, "%sconstructor(HarnessDeployment memory d) WithContracts(d) {}", p->lines > before ? "\n" : "");
    add_parts(p, PART_MEMBER, true);
    add_parts(p, PART_PROPERTY, true);
    add(p, "}");
}

static void add_privileged(Printer *p) {
    add(p,
        "\n/// What only a trusted account can do. Delete what yours never would.\n"
        "contract %sAdminHandlers is WithContracts {\n"
        "constructor(HarnessDeployment memory d) WithContracts(d) {}\n\n"
        "modifier asRole(address who) {\n"
        "actor = who;\nvm.stopPrank();\nvm.startPrank(who, who);\n_;\nvm.stopPrank();\n}",
        p->harness->name);
    add_parts(p, PART_PRIVILEGED, true);
    add(p, "}");
}

static void add_fixture(Printer *p) {
    const Harness *harness = p->harness;
    add(p,
        "\n/// The project's own set-up. Since it takes an argument, forge does not run the tests that it inherits.\n"
        "contract %sSetUp is %s {\nconstructor(bool) {}\n\n"
        "function harnessDeployment() external view returns (HarnessDeployment memory harness_) {\n%s}\n}",
        harness->name, harness->audit->contract->name, text_string(&harness->variables));
}

static void add_invariants(Printer *p) {
    FOR_EACH (part, &p->harness->parts)
        if (part->kind == PART_PROPERTY)
            add(p,
                "\nfunction " INVARIANT_PREFIX "%s() public view {\nrequire(\nhandlers." CHECK_PREFIX
                "%s(),\n%s\n);\n}",
                part->name, part->name, spelling_string(p->arena, bytes_of_string(part->claim)));
    if (!has_any(p->harness, PART_PROPERTY))
        add(p, "\n/// forge runs handlers only for an invariant. This one checks nothing yet: state your first rule "
               "here.\n"
               "function " INVARIANT_PREFIX "toBeWritten() public view {}");
}

static void add_suite(Printer *p) {
    const Harness *harness = p->harness;
    const char *name = harness->name, *set_up = text_string(&harness->set_up);
    add(p,
        "\n/// forge-config: default.invariant.fail-on-revert = false\n"
        "contract %sInvariants {\n"
        "Cheats internal constant vm = Cheats(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);\n\n"
        "%sHandlers internal handlers;\naddress[] internal targets;\n\n"
        "function setUp() public {\n%s\nhandlers = new %sHandlers(d);\ntargets.push(address(handlers));",
        name, name, set_up, name);
    if (has_any(harness, PART_PRIVILEGED)) add(p, "targets.push(address(new %sAdminHandlers(d)));", name);
    add(p, "}\n\nfunction targetContracts() public view returns (address[] memory) {\nreturn targets;\n}");
    add_invariants(p);
    if (strstr(set_up, "giveTokens(")) add(p, "\n%s", snippet_named(p->arena, "giveTokens", ""));
    add(p, "}");
}

static void add_contracts(Printer *p) {
    const Harness *harness = p->harness;
    add_deployment(p);
    add(p, "\n%s", snippet_of_base(p->arena));
    add_bindings(p);
    add_handlers(p);
    if (has_any(harness, PART_PRIVILEGED)) add_privileged(p);
    if (harness->audit->scope == SCOPE_SET_UP) add_fixture(p);
    if (harness_has_stand_in(harness)) add(p, "\n%s", snippet_named(p->arena, "StandInToken", ""));
    add_suite(p);
}

static const char *import_path(const Printer *p, const Source *source, const char *folder) {
    if (is_built_by_forge(p->harness->audit->project)) return source->name;
    const char *path = path_relative(p->arena, folder, source->absolute_path);
    return string_starts_with(path, "../") ? path : arena_printf(p->arena, "./%s", path);
}

// Whatever the code names is imported, unless the code declares that name itself.
static void add_imports(Printer *p, const char *code, const char *folder) {
    typedef struct ImportLine {
        const Source *source;
        const char *names;
    } ImportLine;
    VECTOR(ImportLine) lines = {0};
    Map seen = {0};
    for (int is_importing = 0; is_importing < 2; is_importing++) {
        for (Token previous = {code, 0}, token; (token = token_after(previous)).length; previous = token) {
            const Source *source =
                symbols_find(&p->harness->symbols, (Bytes){(const uint8_t *)token.start, token.length});
            bool is_declared =
                token_is_among(previous, " contract enum error event function interface modifier struct ");
            if (!source || token_is(previous, ".") || !(is_importing || is_declared) ||
                !map_add(&seen, hash_bytes(token.start, token.length)) || !is_importing)
                continue;
            size_t index = 0;
            while (index < lines.count && lines.items[index].source != source) index++;
            if (index == lines.count) vector_push(&lines, (ImportLine){source, ""});
            const char **names = &lines.items[index].names;
            *names = arena_printf(p->arena, "%s%s%.*s", *names, **names ? ", " : "", (int)token.length, token.start);
        }
    }
    FOR_EACH (line, &lines) add(p, "import {%s} from \"%s\";", line->names, import_path(p, line->source, folder));
    vector_free(&lines);
    map_free(&seen);
}

static bool has_models_parts(const Harness *harness) {
    FOR_EACH (part, &harness->parts)
        if (part->is_models) return true;
    return false;
}

const char *harness_print(Arena *arena, Harness *harness, const char *folder) {
    Printer body = {arena, harness, .lines = 0}, file = body;
    add_contracts(&body);
    add(&file,
        "// SPDX-License-Identifier: UNLICENSED\n"
        "// An invariant suite that assay wrote%s. It is yours to edit.\n"
        "// To run it: forge test --match-contract %sInvariants\n"
        "pragma solidity >=0.8.0;\n\n",
        has_models_parts(harness) ? " with a language model" : "", harness->name);
    add_imports(&file, text_string(&body.text), folder);
    text_free(&body.text);
    add_contracts(&file);
    return text_finish(&file.text, arena);
}
