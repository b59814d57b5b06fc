// A project while it is being loaded. Each kind of target adds sources and compiled contracts; the rest is shared.
#pragma once

#include "base/map.h"
#include "base/vector.h"
#include "project/load/skim.h"
#include "project/project.h"
#include "project/solidity/outline.h"

enum {
    SOURCE_COUNT_LIMIT = 20000,
    SOURCE_TOTAL_LIMIT = 256 << 20, // bytes
    CONTRACT_COUNT_LIMIT = 50000,
    LOADED_CODE_LIMIT = 8 << 20,
};

// A source, with what only loading needs.
typedef struct SourceFile {
    Source source;
    Outline outline;
    Enums enums;
} SourceFile;

// One run of a compiler. The indices in a source map mean something only within it.
typedef struct Compilation {
    const char *version; // any text that holds it; may be null
    Map sources;         // index to Source; complete before its first contract is added
    const Map *kept;     // the project's copy of that
} Compilation;

// Creation or runtime code, as the compiler gave it. Any part may be absent.
typedef struct CompiledCode {
    Skim object, source_map, link_references;
} CompiledCode;

typedef struct CompiledContract {
    const char *name, *source_name;
    Compilation *compilation;
    bool is_own;
    Skim abi, storage_layout;
    CompiledCode creation, runtime;
} CompiledContract;

typedef struct ContractDraft ContractDraft;

// A place in a contract's code for a library's address.
typedef struct LibraryLink {
    uint8_t *place;
    const char *placeholder;
    const char *source_name, *name; // null where only the placeholder tells
    ContractDraft *library;         // once it is found
} LibraryLink;

struct ContractDraft {
    Contract contract;
    bool is_own;
    VECTOR(LibraryLink) links;
};

typedef struct Loader {
    const ProjectRequest *request;
    const char *folder; // the project to build, absolute; null if the target is a file that stands alone
    Project *project;
    Arena *arena;  // the project's
    Arena scratch; // lasts until the project is loaded
    VECTOR(SourceFile *) files;
    VECTOR(ContractDraft *) drafts;
    const SourceFile *only_file; // if the target is one source: the only one whose contracts are its own
    ContractDraft *chosen;       // if the target is one contract: the only one that is its own
    Map files_by_name;           // by hash; null for a source that was looked for in vain
    Map drafts_by_name;          // by the hashes of source name and name: the index of the first
    Map declarations;            // of contracts: by source file and name
    Map declared;                // if only a part is built: how many contracts of each name the whole has, by its hash
    VECTOR(Source) changed;      // the sources of an artifact whose files now hold other text
    Skim build_input;   // a build info, whose compiler and settings a file that stands alone takes; may be absent
    size_t source_size; // of all the texts
    size_t ast_size;    // of the JSON text of the ASTs that are kept
} Loader;

// The kinds of target. Each sets the project's root.
MUST_USE bool load_solidity(Loader *loader, Error *error);
MUST_USE bool load_vyper(Loader *loader, Error *error);
MUST_USE bool load_bytecode(Loader *loader, Error *error);
MUST_USE bool load_artifact(Loader *loader, Error *error);
MUST_USE bool load_artifact_folder(Loader *loader, Error *error);
MUST_USE bool load_foundry(Loader *loader, Error *error);
MUST_USE bool load_hardhat(Loader *loader, Error *error);
MUST_USE bool load_plain_folder(Loader *loader, Error *error);

// Frees all but the project.
void loader_free(Loader *loader);

// False once there are too many sources or contracts.
MUST_USE bool loader_check_limits(const Loader *loader, Error *error);

// Copies the source's strings and text, and reads its outline.
SourceFile *loader_add_source(Loader *loader, Source source);

// Adds one that is complete, and lasts as long as the project. Likewise a contract.
void loader_add_file(Loader *loader, SourceFile *file);
void loader_add_draft(Loader *loader, ContractDraft *draft);

// Null if no source has the name.
SourceFile *loader_find_source(const Loader *loader, const char *name);

// Null if the file's text has no contract of that name.
const Declaration *loader_find_declaration(const Loader *loader, const SourceFile *file, const char *name);

bool loader_has_contract(const Loader *loader, const char *source_name, const char *name);

// Gives the source its AST, unless it has one, is a dependency, or the project has too many: trees are large.
void loader_add_ast(Loader *loader, SourceFile *file, Skim ast);

// Adds a contract, after the sources that it refers to. Nothing of `compiled` need outlive the call.
MUST_USE bool loader_add_contract(Loader *loader, const CompiledContract *compiled, Error *error);

// Decodes hexadecimal code into the project's arena, with zeros for each library's placeholder, which becomes a link
// of the draft.
MUST_USE bool loader_decode_code(Loader *loader, ContractDraft *draft, Bytes *code, const char *hex,
                                 Skim link_references, Error *error);

// Does nothing for a negative index or a null file.
void compilation_add(Compilation *compilation, long index, SourceFile *file);

// True if a name, relative to a project's root, lies where package managers put other people's code.
bool source_name_is_dependency(const char *name);

// The ABI, code and storage layout of one contract, as solc, Foundry, Hardhat, Truffle or Remix lays them out.
CompiledContract compiled_contract_of(Skim artifact);

// Adds the indices that one of forge's build-info files gives to the loader's sources.
void compilation_add_forge_sources(Compilation *compilation, Loader *loader, Skim build_info);

// forge turns CRLF into LF before the compiler counts offsets.
Bytes text_as_forge_reads(Arena *arena, Bytes text);

// Adds the source indices and ASTs of solc's standard-JSON output.
void loader_add_output_sources(Loader *loader, Compilation *compilation, Skim output);

// Adds the ASTs and contracts of solc's standard-JSON output. Those outside dependencies count as the target's own.
MUST_USE bool loader_add_output(Loader *loader, Skim output, const char *version, Error *error);

// True if the output holds errors, which then become the message, as the compiler gave them.
bool output_has_errors(Skim output, Error *error);

// True if the link is for this library.
bool link_names(const LibraryLink *link, const char *source_name, const char *name);

// Gives each library that is linked to its address, and writes that into the code.
MUST_USE bool loader_link(Loader *loader, Error *error);

// Sets `is_test_code` throughout.
void loader_mark_test_code(Loader *loader);

// Then `parents` and `heir`.
void loader_find_bases(Loader *loader);

// Gives each parameter that is an enum its number of members, where the sources tell.
void loader_bound_enums(Loader *loader);
