// Links libraries: finds the one that each placeholder means, and gives it an address.
#include <stdio.h>

#include "evm/address.h"
#include "evm/keccak.h"
#include "project/load/loader.h"

enum { NAME_LENGTH = 2 * ADDRESS_SIZE - 4 }; // of a placeholder, between its pairs of underscores

// Before 0.5 a placeholder is the name itself, cut or padded with underscores.
static bool spells(const char *placeholder, const char *name) {
    size_t length = MIN(strlen(name), NAME_LENGTH);
    const char *padding = placeholder + 2 + length;
    return strncmp(placeholder + 2, name, length) == 0 && !padding[strspn(padding, "_")];
}

bool link_names(const LibraryLink *link, const char *source_name, const char *name) {
    if (link->name) return string_equal(link->name, name) && string_equal(link->source_name, source_name);
    Text qualified = {0};
    text_printf(&qualified, "%s:%s", source_name, name);
    char hashed[NAME_LENGTH + 1];
    snprintf(hashed, sizeof hashed, "$%.34s$", word_hex(keccak(text_bytes(&qualified)), 64).text + 2);
    // Truffle writes the bare name.
    bool names = spells(link->placeholder, hashed) || spells(link->placeholder, text_string(&qualified)) ||
                 spells(link->placeholder, name);
    text_free(&qualified);
    return names;
}

static bool find_library(const Loader *loader, const Contract *user, LibraryLink *link, Error *error) {
    FOR_EACH (draft, &loader->drafts) {
        const Contract *candidate = &(*draft)->contract;
        bool may_be_library = candidate->kind == CONTRACT_LIBRARY || !candidate->source;
        if (!may_be_library || !candidate->creation.size || candidate == user) continue;
        if (!link_names(link, candidate->source_name, candidate->name)) continue;
        if (link->library && !link->name)
            return FAIL(error, "the placeholder %s in %s could mean %s or %s: link the code first", link->placeholder,
                        user->name, link->library->contract.name, candidate->name);
        // A project may build one library with several compilers.
        if (!link->library || string_equal(candidate->compiler_version, user->compiler_version)) link->library = *draft;
    }
    if (link->library) return true;
    return FAIL(error,
                "%s is not linked: it needs the library %s, whose code is not here. Link it first, or give assay "
                "the source file or the project's folder",
                user->name, link->name ? link->name : link->placeholder);
}

typedef struct LinkWalk {
    Map seen; // by index
    VECTOR(ContractDraft *) order;
} LinkWalk;

// Adds the libraries that the draft needs, each after its own. Libraries may call each other in a circle.
static void walk_libraries(LinkWalk *walk, const ContractDraft *draft) {
    FOR_EACH (link, &draft->links) {
        if (!map_add(&walk->seen, link->library->contract.index)) continue;
        walk_libraries(walk, link->library);
        vector_push(&walk->order, link->library);
    }
}

static void walk_free(LinkWalk *walk) {
    map_free(&walk->seen);
    vector_free(&walk->order);
}

// Where a configuration wants it, unless a precompile may be there, or another library is.
static bool find_given_address(const Loader *loader, Map *taken, Contract *library) {
    enum { LAST_PRECOMPILE = 0x100, LAST_LOW_PRECOMPILE = 0x11 };
    const char *text = json_string_value(json_object_get(loader->request->options.libraries, library->name));
    Address *address = &library->library_address;
    return text && word_parse(address, text) && word_bit_length(*address) <= 8 * ADDRESS_SIZE &&
           word_clamp(*address) > LAST_LOW_PRECOMPILE && word_clamp(*address) != LAST_PRECOMPILE &&
           map_add(taken, word_hash(*address));
}

static void assign_addresses(const Loader *loader) {
    LinkWalk walk = {0};
    Map taken = {0};
    FOR_EACH (draft, &loader->drafts) walk_libraries(&walk, *draft);
    for (size_t nonce = 0; nonce < walk.order.count; nonce++) {
        Contract *library = &walk.order.items[nonce]->contract;
        library->kind = CONTRACT_LIBRARY;
        library->library_nonce = nonce;
        if (!find_given_address(loader, &taken, library))
            library->library_address = address_of_create(LIBRARY_DEPLOYER, nonce);
    }
    map_free(&taken);
    walk_free(&walk);
}

static int by_nonce(const void *left, const void *right) {
    const Contract *a = *(const Contract *const *)left, *b = *(const Contract *const *)right;
    return (a->library_nonce > b->library_nonce) - (a->library_nonce < b->library_nonce);
}

static void link_draft(Arena *arena, ContractDraft *draft) {
    FOR_EACH (link, &draft->links) {
        uint8_t word[WORD_SIZE];
        word_store(word, link->library->contract.library_address);
        memcpy(link->place, word + WORD_SIZE - ADDRESS_SIZE, ADDRESS_SIZE);
    }
    LinkWalk walk = {0};
    map_add(&walk.seen, draft->contract.index);
    walk_libraries(&walk, draft);
    const Contract **libraries = ARENA_ARRAY(arena, const Contract *, walk.order.count);
    for (size_t i = 0; i < walk.order.count; i++) libraries[i] = &walk.order.items[i]->contract;
    sort_items((void *)libraries, walk.order.count, sizeof *libraries, by_nonce);
    draft->contract.libraries = (Contracts){libraries, walk.order.count};
    walk_free(&walk);
}

// Equal for links that mean the same library.
static uint64_t meaning_of(const LibraryLink *link, const Contract *user) {
    uint64_t name =
        link->name ? hash_mix(hash_string(link->source_name), hash_string(link->name)) : hash_string(link->placeholder);
    bool names_user = link_names(link, user->source_name, user->name); // which it cannot mean
    return hash_mix(name, names_user ? user->index : hash_string(user->compiler_version));
}

static bool find_libraries(const Loader *loader, Error *error) {
    Map known = {0}; // by meaning
    bool found = true;
    FOR_EACH (draft, &loader->drafts)
        FOR_EACH (link, &(*draft)->links) {
            MapValue *library = map_at(&known, meaning_of(link, &(*draft)->contract));
            link->library = library->pointer;
            found = found && (link->library || find_library(loader, &(*draft)->contract, link, error));
            library->pointer = link->library;
        }
    map_free(&known);
    return found;
}

bool loader_link(Loader *loader, Error *error) {
    if (!find_libraries(loader, error)) return false;
    assign_addresses(loader);
    FOR_EACH (draft, &loader->drafts) link_draft(loader->arena, *draft);
    return true;
}
