#include "sandbox/start/custodians.h"

#include "sandbox/probe.h"
#include "sandbox/transact.h"
#include "subject/selectors.h"

typedef struct BalanceWatch {
    Observer observer;
    Address account;
    bool is_asked;
} BalanceWatch;

static void enter(Observer *observer, const Frame *frame) {
    BalanceWatch *watch = (BalanceWatch *)observer;
    Bytes input = frame->message.input;
    watch->is_asked |=
        abi_selector_of(input) == SELECTOR_BALANCE_OF && word_equal(word_at(input, SELECTOR_SIZE), watch->account);
}

bool start_is_custodian(Sandbox *sandbox, const Transcript *set_up, Address account) {
    FOR_EACH (seen, &set_up->calls)
        if (word_equal(seen->sender, account) && !LISTS_ADDRESS(&sandbox->catalog.tokens, seen->recipient))
            return false;
    BalanceWatch watch = {{.enter = enter}, account, false};
    Probe probe = probe_begin_unseen(sandbox, &watch.observer);
    for (size_t i = 0; i < sandbox->catalog.targets.count && !watch.is_asked; i++) {
        Target view = sandbox->catalog.targets.items[i];
        if (function_only_reads(view.function) && !view.function->abi->inputs->count)
            sandbox_check(sandbox, view.address, view.function->abi->prefix);
    }
    probe_end(&probe);
    return watch.is_asked;
}
