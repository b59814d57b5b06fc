#include "sandbox/setup/residents.h"

#include "abi/print.h"
#include "analysis/bytecode/constants.h"
#include "analysis/bytecode/extent.h"
#include "analysis/recover/recover.h"
#include "chain/foreign.h"
#include "chain/overlay.h"
#include "evm/transaction.h"
#include "sandbox/attacker/market.h"
#include "sandbox/setup/routes.h"

enum { ASKING_GAS = 1 << 20, SCANNED_SLOTS = 32, SMALLEST_ADDRESS_BITS = 100 };

static const Address ASKER = {{0x10000}};

// A bare Vm on the chain, in which contracts are looked at.
typedef struct ChainView {
    Project *project;
    Vm *vm;
    Overlay overlay;
    Arena arena;
} ChainView;

static bool is_built_from(const Code *deployed, const Contract *contract) {
    uint32_t extent = extent_of_instructions(deployed);
    const uint8_t *ours = contract->runtime.data, *theirs = deployed->bytes.data;
    if (!extent || contract->runtime.size < extent) return false;
    for (uint32_t pc = 0; pc < extent; pc += opcode_size(theirs[pc])) {
        size_t size = MIN(opcode_size(theirs[pc]), extent - pc);
        bool is_filled_in =
            ours[pc] == OP_PUSH20 || (ours[pc] == OP_PUSH32 && word_is_zero(word_at(contract->runtime, pc + 1)));
        if (memcmp(ours + pc, theirs + pc, is_filled_in ? 1 : size) != 0) return false;
    }
    return true;
}

static const char *kind_of(const Contract *contract) {
    if (market_is_pool(contract)) return "Pool";
    if (market_is_token(contract)) return "Token";
    return "Contract";
}

// It is named by its kind, and as few of the tag's digits as tell it apart.
static Contract recovered(Project *project, const Code *code, const char *tag) {
    Contract contract = {.source_name = "", .abi = recover_abi(&project->arena, code), .compiler_version = ""};
    for (int digits = 8; !contract.name; digits += 8) {
        contract.name = arena_printf(&project->arena, "%s_%.*s", kind_of(&contract), digits, tag);
        FOR_EACH (other, &project->contracts)
            if (digits < 2 * ADDRESS_SIZE && contract.name && string_equal((*other)->name, contract.name))
                contract.name = NULL;
    }
    return contract;
}

static bool is_named(const Project *project, Address address) {
    FOR_EACH (named, &project->request.addresses)
        if (word_equal(*named, address)) return true;
    return false;
}

// The code of an account, which runs at this address.
static const Contract *contract_of(Project *project, const Account *account, Address address) {
    const Code *code = account->code;
    const Contract *known = project_identify(project, code->bytes);
    if (known) return known;
    FOR_EACH (other, &project->contracts)
        if (!known && (*other)->creation.size && is_built_from(code, *other)) known = *other;
    Contract contract = known ? *known : recovered(project, code, abi_checksummed(account->address).text + 2);
    contract.runtime = bytes_copy(&project->arena, code->bytes);
    contract.libraries.count = 0;
    contract.is_others = !known && !is_named(project, address);
    return project_add_contract(project, &contract);
}

Contract residents_recover(Project *project, Bytes bytes) {
    Code code = code_analyse(&project->arena, bytes);
    Contract contract = recovered(project, &code, word_hex(word_of(code.family), 16).text + 2);
    CodeRange *ranges = ARENA_ARRAY(&project->arena, CodeRange, bytes.size / WORD_SIZE);
    contract.runtime = code.bytes;
    contract.variable_ranges.items = ranges;
    for (uint32_t pc = 0; pc + WORD_SIZE < bytes.size; pc += opcode_size(bytes.data[pc]))
        if (bytes.data[pc] == OP_PUSH32) ranges[contract.variable_ranges.count++] = (CodeRange){pc + 1, WORD_SIZE};
    return contract;
}

void residents_add_created(Project *project, Bytes bytes) {
    if (project_identify(project, bytes)) return;
    Contract contract = residents_recover(project, bytes);
    vector_push(&project->created, project_add_contract(project, &contract));
}

bool residents_include(const Project *project, Address address) {
    FOR_EACH (resident, &project->residents)
        if (word_equal(resident->address, address)) return true;
    return false;
}

static Bytes ask(void *context, Address address, uint32_t selector, int64_t gas) {
    ChainView *visit = context;
    Vm *vm = visit->vm;
    Result result =
        transaction_run(vm, &(Transaction){ASKER, state_account(&vm->state, ASKER), state_account(&vm->state, address),
                                           .data = market_encode(&visit->arena, selector, NULL, 0), .gas = gas});
    state_rollback(&vm->state, 0);
    return result.status == STATUS_SUCCESS ? result.output : (Bytes){0};
}

static Bytes call(ChainView *visit, Account *account, uint32_t selector) {
    return ask(visit, account->address, selector, ASKING_GAS);
}

// The account whose code runs when this one is called: itself, or its delegate (EIP-7702).
static Account *code_account_of(ChainView *visit, Account *account) {
    Address delegate;
    return code_delegates(account->code, &delegate) ? state_account(&visit->vm->state, delegate) : account;
}

static bool is_runnable(const Account *account) {
    return account->is_remote && !account->code->is_foreign && !account->code->delegates;
}

static void add_implementations(ChainView *visit, Account *account) {
    Project *project = visit->project;
    Routes routes = {0};
    routes_find(&project->arena, &routes, &(Asker){ask, visit, visit->vm}, account->address, (Selectors){0});
    FOR_EACH (route, &routes) {
        const Account *behind = code_account_of(visit, state_account(&visit->vm->state, route->code_at));
        if (is_runnable(behind))
            vector_push(&project->residents,
                        (Resident){account->address, behind->address, contract_of(project, behind, account->address),
                                   true, route->selectors});
    }
    vector_free(&routes);
}

// What its code, its first variables and its getters say.
static void collect_words(ChainView *visit, Words *words, Resident resident) {
    State *state = &visit->vm->state;
    Account *account = state_account(state, resident.address);
    constants_collect(words, state_account(state, resident.code_at)->code);
    for (uint64_t key = 0; key < SCANNED_SLOTS; key++)
        vector_push(words, state_slot(state, account, word_of(key))->value);
    FOR_EACH (function, &resident.contract->abi.functions)
        if (function->role == ABI_FUNCTION && function->mutability <= ABI_VIEW && !function->inputs->count)
            vector_push(words, word_at(call(visit, account, function->selector), 0));
}

static bool mentions(const Code *code, uint32_t selector) {
    uint32_t bytes = __builtin_bswap32(selector);
    return memmem(code->bytes.data, code->bytes.size, &bytes, sizeof bytes);
}

static bool has_room(const Project *project) {
    size_t count = 0;
    FOR_EACH (resident, &project->residents) count += !resident->is_behind;
    return count < RESIDENT_LIMIT;
}

static void settle(ChainView *visit, Account *account);

static void add_neighbours(ChainView *visit, Resident resident) {
    State *state = &visit->vm->state;
    Words words = {0};
    bool is_pool = market_is_pool(resident.contract);
    if (is_pool) {
        vector_push(&words, word_at(call(visit, state_account(state, resident.address), SELECTOR_TOKEN0), 0));
        vector_push(&words, word_at(call(visit, state_account(state, resident.address), SELECTOR_TOKEN1), 0));
    } else {
        collect_words(visit, &words, resident);
    }
    FOR_EACH (word, &words) {
        // An address may share its slot with a few flags, but not with text or a hash.
        unsigned bits = word_bit_length(*word);
        if (!is_pool && (bits < SMALLEST_ADDRESS_BITS || bits > 8 * (ADDRESS_SIZE + 4))) continue;
        Account *other = state_account(state, word_to_address(*word));
        if (other->is_remote &&
            (is_pool || (mentions(other->code, SELECTOR_GET_RESERVES) && mentions(other->code, SELECTOR_TOKEN1) &&
                         market_is_pool(contract_of(visit->project, other, other->address)))))
            settle(visit, other);
    }
    vector_free(&words);
}

static void settle(ChainView *visit, Account *account) {
    Project *project = visit->project;
    const Account *own = code_account_of(visit, account);
    if (!is_runnable(own) || residents_include(project, account->address) || !has_room(project)) return;
    size_t first = project->residents.count;
    vector_push(&project->residents,
                (Resident){account->address, own->address, .contract = contract_of(project, own, account->address)});
    add_implementations(visit, account);
    for (size_t i = first, end = project->residents.count; i < end; i++)
        add_neighbours(visit, project->residents.items[i]);
}

bool residents_add(Project *project, Chain *chain, Address address, Error *error) {
    ChainView *visit = NEW(ChainView);
    *visit = (ChainView){.project = project, .vm = vm_new(FORK_OSAKA)};
    overlay_attach(&visit->overlay, visit->vm, chain);
    Account *account = state_account(&visit->vm->state, address);
    const Account *own = code_account_of(visit, account);
    settle(visit, account);

    const char *name = arena_string(&visit->arena, abi_checksummed(address).text);
    bool is_added = residents_include(project, address) && !visit->vm->state.is_lacking;
    if (visit->vm->state.is_lacking)
        error_format(error, "cannot read %s: %s", name, chain_fault(chain));
    else if (!account->is_remote)
        error_format(error, "there is no contract at %s in block %llu", name,
                     (unsigned long long)chain_header(chain)->number);
    else if (own->code->is_foreign)
        error_format(error, "%s is %s, which assay cannot run", name,
                     foreign_kind(chain_header(chain), own->address, own->code->bytes));
    else if (!is_runnable(own))
        error_format(error, "%s delegates to %s, where there is no contract", name, abi_checksummed(own->address).text);
    else if (!is_added)
        error_format(error, "%s is one too many: a run tests at most %d deployed contracts", name, RESIDENT_LIMIT);
    vm_free(visit->vm);
    overlay_free(&visit->overlay);
    arena_free(&visit->arena);
    free(visit);
    return is_added;
}
