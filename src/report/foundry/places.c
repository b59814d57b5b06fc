#include "report/foundry/places.h"

#include "report/foundry/contracts.h"
#include "report/foundry/literals.h"

static const Child *child_at(const TestDraft *draft, Address address) {
    FOR_EACH (recorded, &draft->recording)
        FOR_EACH (child, &recorded->children)
            if (word_equal(child->address, address)) return child;
    return NULL;
}

// The project's contract whose creation code starts the child's, or null.
static const Contract *contract_of(const TestDraft *draft, const Child *child) {
    FOR_EACH (contract, &draft->sandbox->subject->project->contracts) {
        Bytes creation = (*contract)->creation;
        if (creation.size && bytes_equal((Bytes){child->code.data, MIN(creation.size, child->code.size)}, creation))
            return *contract;
    }
    return NULL;
}

// True if the address moves with the code. Its assignment is then in the draft, after those that it needs.
static bool locate(TestDraft *draft, Address address) {
    const Child *child = child_at(draft, address);
    const NamedAddress *known = draft_find_member(draft, address);
    if (!child || (known && known->is_variable)) return child;
    const Contract *contract = contract_of(draft, child);
    if (!locate(draft, child->creator) && !contract) return false;
    const char *name = literal_variable(draft, address), *creator = literal_address(draft, child->creator);
    if (!child->has_salt) {
        draft_line(draft, "%s = vm.computeCreateAddress(%s, %llu);", name, creator, (unsigned long long)child->nonce);
        return true;
    }
    Bytes rest = bytes_after(child->code, contract ? contract->creation.size : 0);
    draft_line(draft, "%s = vm.computeCreate2Address(", name);
    draft_line(draft, "    bytes32(uint256(%s)),", literal_number(draft, child->salt));
    draft_line(draft, "    keccak256(abi.encodePacked(%s, %s)),",
               contract ? contracts_creation_code(draft, contract) : "\"\"", literal_hex(draft, rest));
    draft_line(draft, "    %s", creator);
    draft_line(draft, ");");
    return true;
}

void places_locate_children(TestDraft *draft) {
    for (size_t i = 0; i < draft->members.count; i++) locate(draft, draft->members.items[i].address);
}

void places_check_fixtures(TestDraft *draft) {
    FOR_EACH (member, &draft->members) {
        const Account *account = sandbox_account(draft->sandbox, member->address);
        if (!account->in_base || !account->code->bytes.size || account->native || child_at(draft, member->address))
            continue;
        const Contract *contract = sandbox_contract_of(draft->sandbox, account->code);
        // forge has places of its own for libraries.
        if (!contract || contract->kind != CONTRACT_LIBRARY)
            draft_line(draft, "require(%s.code.length > 0, \"%s is no longer at its address\");", member->name,
                       member->name);
    }
}
