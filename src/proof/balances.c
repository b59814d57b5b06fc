#include "proof/balances.h"

#include "sandbox/ledger.h"
#include "sandbox/print/amounts.h"
#include "sandbox/print/names.h"

enum { NET_LIMIT = 60 };

static int by_asset_and_gain(const void *left, const void *right) {
    const Net *a = left, *b = right;
    int order = word_compare(a->asset.token, b->asset.token) ?: word_compare(a->asset.id, b->asset.id);
    if (order || word_equal(a->amount, b->amount)) return order ?: word_compare(a->holder, b->holder);
    return word_signed_less(a->amount, b->amount) ? 1 : -1;
}

static const char *finish(Arena *arena, const Sandbox *sandbox, Text *text) {
    secrets_mask(sandbox->subject->project->secrets, text, 0);
    return text_finish(text, arena);
}

static BalanceChange describe(Arena *arena, Sandbox *sandbox, const Net *net) {
    Text account = {0}, change = {0};
    bool loses = word_is_negative(net->amount);
    abi_print_address(&account, net->holder, names_of(sandbox));
    text_add(&change, loses ? "-" : "+");
    amounts_print(&change, sandbox, net->asset, loses ? word_negate(net->amount) : net->amount);
    return (BalanceChange){finish(arena, sandbox, &account), finish(arena, sandbox, &change)};
}

BalanceChanges balances_of(Arena *arena, Runner *runner, Sequence sequence) {
    Sandbox *sandbox = runner->sandbox;
    Nets nets = {0};
    Transfers transfers = {0};
    runner_restart(runner, (Sequence){0});
    FOR_EACH (call, &sequence) {
        transfers.count = 0;
        if (runner_push(runner, call).status == STATUS_SUCCESS && !call->function->opens)
            transfers_read(&transfers, &sandbox->vm->record, sandbox->actors);
        FOR_EACH (transfer, &transfers) {
            if (nets.count >= NET_LIMIT) break;
            nets_add(&nets, transfer->asset, transfer->from, word_negate(ledger_amount(transfer)));
            nets_add(&nets, transfer->asset, transfer->to, ledger_amount(transfer));
        }
    }
    SORT(&nets, by_asset_and_gain);
    // Past the limit, the sums are not whole.
    BalanceChanges changes = {ARENA_ARRAY(arena, BalanceChange, nets.count), 0};
    FOR_EACH (net, &nets)
        if (nets.count < NET_LIMIT && !word_is_zero(net->amount) && !(net->asset.standard && word_is_zero(net->holder)))
            changes.items[changes.count++] = describe(arena, sandbox, net);
    vector_free(&transfers);
    vector_free(&nets);
    return changes;
}
