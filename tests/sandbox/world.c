#include "sandbox/world.h"

#include "abi/scan.h"
#include "evm/address.h"
#include "evm/keccak.h"
#include "sandbox/setup/genesis.h"
#include "subject/tree.h"

int world_make(void **state, const char *source, const char *contract) {
    World *world = *state = NEW(World);
    if (workspace_enter((void **)&world->space)) return -1;
    put_file("World.sol", source);
    const Project *project = LOAD(world->space, "World.sol");
    const Contract *audited = contract_called(world->space, contract);
    world->subject = subject_of_audit(project, (Contracts){&audited, 1}, SCOPE_CONTRACT, &world->space->error);
    if (!world->subject) return -1;
    world->sandbox = world->runner.sandbox = sandbox_new(world->subject, &world->space->error);
    if (!world->sandbox) return -1;
    world->deployment = (Call){.function = *world->subject->deployed.items, .sender = KEYED_ACTORS.deployer};
    world->address = address_of_create(KEYED_ACTORS.deployer, 0);
    return 0;
}

int world_free(void **state) {
    World *world = *state;
    runner_free(&world->runner);
    sandbox_free(world->sandbox);
    subject_free(world->subject);
    int result = workspace_leave((void **)&world->space);
    free(world);
    return result;
}

World *world_begin(void **state) {
    World *world = *state;
    runner_restart(&world->runner, (Sequence){0});
    world_run(world, world->deployment);
    return world;
}

static bool find(const void *context, const char *name, Address *address) {
    *address = string_equal(name, "this") ? ((const World *)context)->address : word_of(0);
    if (string_equal(name, "attackerContract")) *address = ATTACKER_CONTRACT;
    for (size_t i = 0; i < ACTOR_COUNT; i++)
        if (string_equal(name, actor_name(i))) *address = KEYED_ACTORS.all[i];
    return !word_is_zero(*address);
}

Address world_address(World *world, const char *name) {
    Address address;
    assert_true(find(world, name, &address));
    return address;
}

Call world_call(World *world, const char *sender, const char *signature, const char *arguments) {
    Arena *arena = &world->space->arena;
    const Function *function = subject_find_function(world->subject, world->subject->contract, signature);
    assert_non_null(function);
    AbiValue values;
    assert_true(abi_scan(arena, &values, function->abi->inputs, arena_printf(arena, "(%s)", arguments),
                         (AbiDirectory){.find = find, .context = world}, &world->space->error));
    bool is_relayed = string_equal(sender, "attackerContract");
    return (Call){function, world->address, is_relayed ? KEYED_ACTORS.attacker : world_address(world, sender),
                  .data = abi_encode(arena, function->abi->prefix, &values), .relayed = is_relayed};
}

Call world_payment(World *world, const char *sender, const char *signature, uint64_t wei) {
    Call call = world_call(world, sender, signature, "");
    call.value = word_of(wei);
    return call;
}

Reply *world_nest(World *world, Call *outer, const char *asked, Call inner) {
    uint32_t selector = asked ? (uint32_t)(keccak(bytes_of_string(asked)).limb[3] >> 32) : 0;
    Reply *reply = call_edit_reply(&world->space->arena, outer, (Ask){ATTACKER_CONTRACT, selector, 0});
    reply_insert(&world->space->arena, reply, reply->calls.count, &inner);
    return reply;
}

Word world_run(World *world, Call call) {
    Outcome outcome = runner_push(&world->runner, &call);
    assert_int_equal(outcome.status, STATUS_SUCCESS);
    return word_at(outcome.output, 0);
}
