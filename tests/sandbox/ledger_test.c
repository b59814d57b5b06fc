// The ledger, and probes.
#include "sandbox/ledger.h"

#include "sandbox/probe.h"
#include "sandbox/transact.h"
#include "sandbox/world.h"

static const char SOURCE[] = PRAGMA
    "contract Nft { event Transfer(address indexed from, address indexed to, uint indexed id);\n"
    "  function move(address from, address to, uint id) public { emit Transfer(from, to, id); } }\n"
    "contract Books {\n"
    "  event Transfer(address indexed from, address indexed to, uint amount);\n"
    "  event TransferSingle(address indexed, address indexed from, address indexed to, uint id, uint amount);\n"
    "  event TransferBatch(address indexed, address indexed from, address indexed to, uint[] ids, uint[] amounts);\n"
    "  Nft public nft = new Nft(); uint public calls;\n"
    "  constructor() { emit Transfer(address(0), msg.sender, 1000); }\n"
    "  modifier counted() { calls++; _; }\n"
    "  function pay() public payable {}\n"
    "  function take(uint amount) public { payable(msg.sender).transfer(amount); }\n"
    "  function send(address to, uint amount) public counted { emit Transfer(msg.sender, to, amount); }\n"
    "  function fail(address to) public { emit Transfer(msg.sender, to, 5); revert(); }\n"
    "  function attempt(address to) public counted { try this.fail(to) {} catch {} }\n"
    "  function give(address to, uint id) public counted { nft.move(msg.sender, to, id); }\n"
    "  function deal(address to, uint[] calldata ids, uint[] calldata amounts) public counted {\n"
    "    emit TransferBatch(address(1), msg.sender, to, ids, amounts);\n"
    "    emit TransferSingle(address(1), to, msg.sender, ids[0], 1); }\n"
    "}\n";

static int make(void **state) {
    return world_make(state, SOURCE, "Books");
}

static int64_t net(World *w, const char *holder, Asset asset) {
    return (int64_t)ledger_net(w->sandbox, world_address(w, holder), asset).limb[0];
}

static void every_account_is_counted_from_the_end_of_the_deployments(void **state) {
    World *w = world_begin(state);
    Asset token = asset_of_token(w->address);
    assert_int_equal(net(w, "deployer", token), 0);
    world_run(w, world_call(w, "deployer", "send(address,uint256)", "bob, 30"));
    world_run(w, world_call(w, "alice", "attempt(address)", "bob"));
    world_run(w, world_payment(w, "alice", "pay()", 9));
    world_run(w, world_call(w, "bob", "take(uint256)", "4"));
    assert_int_equal(net(w, "deployer", token), -30);
    assert_int_equal(net(w, "bob", token), 30);
    assert_int_equal(net(w, "alice", ETHER), -9);
    assert_int_equal(net(w, "this", ETHER), 5);
    assert_int_equal(net(w, "bob", ETHER), 4);
    runner_truncate(&w->runner, 1);
    assert_int_equal(net(w, "bob", token), 0);
}

static void the_attackers_two_accounts_are_one(void **state) {
    World *w = world_begin(state);
    world_run(w, world_payment(w, "attacker", "pay()", 9));
    world_run(w, world_call(w, "attackerContract", "take(uint256)", "4"));
    assert_int_equal(net(w, "attacker", ETHER), -5);
    assert_int_equal(w->sandbox->sequence_state.debts.in_all, 1);
}

static void tokens_with_ids_are_kept_apart(void **state) {
    World *w = world_begin(state);
    Address nft = world_run(w, world_call(w, "alice", "nft()", ""));
    world_run(w, world_call(w, "alice", "give(address,uint256)", "bob, 7"));
    world_run(w, world_call(w, "alice", "deal(address,uint256[],uint256[])", "bob, [7, 8], [10, 20]"));
    assert_int_equal(net(w, "bob", (Asset){STANDARD_ERC721, nft, word_of(7)}), 1);
    assert_int_equal(net(w, "bob", (Asset){STANDARD_ERC721, nft, word_of(8)}), 0);
    assert_int_equal(net(w, "bob", (Asset){STANDARD_ERC1155, w->address, word_of(7)}), 9);
    assert_int_equal(net(w, "alice", (Asset){STANDARD_ERC1155, w->address, word_of(8)}), -20);
}

static void a_probe_leaves_the_state_and_the_record_as_they_were(void **state) {
    World *w = world_begin(state);
    Sandbox *sandbox = w->sandbox;
    Bytes counter = world_call(w, "alice", "calls()", "").data;
    Call gift = world_call(w, "alice", "give(address,uint256)", "bob, 7");
    world_run(w, world_call(w, "alice", "send(address,uint256)", "bob, 3"));

    Probe probe = probe_begin(sandbox);
    sandbox_run(sandbox, &gift);
    ASSERT_WORD(word_at(sandbox_ask(sandbox, w->address, counter), 0), 2);
    assert_int_equal(sandbox->vm->record.calls.count, 2);
    assert_int_equal(ledger_transfers(sandbox)->items->asset.standard, STANDARD_ERC721);
    probe_end(&probe);

    ASSERT_WORD(word_at(sandbox_ask(sandbox, w->address, counter), 0), 1);
    assert_int_equal(sandbox->vm->record.calls.count, 1);
    ASSERT_WORD(word_at(sandbox->vm->record.logs.items->data, 0), 3);
    ASSERT_WORD(ledger_transfers(sandbox)->items->amount, 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_account_is_counted_from_the_end_of_the_deployments),
        cmocka_unit_test(the_attackers_two_accounts_are_one),
        cmocka_unit_test(tokens_with_ids_are_kept_apart),
        cmocka_unit_test(a_probe_leaves_the_state_and_the_record_as_they_were),
    };
    return cmocka_run_group_tests(tests, make, world_free);
}
