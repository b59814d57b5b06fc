#include "store/peer_corpus.h"

#include "abi/value.h"
#include "base/file.h"
#include "base/log.h"
#include "base/thread.h"
#include "project/load/tree.h"
#include "sandbox/sandbox.h"
#include "sandbox/setup/genesis.h"
#include "store/fitter.h"
#include "store/peer_corpus_format.h"

enum { WARNING_LIMIT = 5 };

// One of the other tool's addresses, and ours for it.
typedef struct Pairing {
    Address theirs, ours;
    size_t calls; // to theirs that would fit ours
} Pairing;

typedef VECTOR(Pairing) Pairings;

typedef struct CorpusImport {
    const char *path;
    const Subject *subject;
    Exchange *exchange;
    Sandbox *sandbox;
    Runner runner; // the deployments, then the sequence under way
    Fitter fitter;
    VECTOR(const char *) files; // that hold sequences
    Pairings candidates, contracts, senders;

    size_t taken, unfit_files, unfit_calls, other_files;
    Arena arena, scratch; // the second lasts for one file
} CorpusImport;

static const char *safe(CorpusImport *import, const char *string) {
    Text text = {0};
    text_add_escaped(&text, bytes_of_string(string), "");
    return text_finish(&text, &import->scratch);
}

static void reject(CorpusImport *import, const char *path, const char *reason) {
    if (import->unfit_files++ < WARNING_LIMIT)
        log_warning("%s was not imported: %s", safe(import, path), safe(import, reason));
}

// The document that the calls point into, or null. A corpus folder also holds reports, which are passed over quietly.
static json_t *read_file(CorpusImport *import, const char *path, PeerCalls *calls) {
    arena_reset(&import->scratch);
    Error error = {0};
    const char *text = file_read_text_within(&import->scratch, path, JSON_SIZE_LIMIT, &error);
    json_t *document = text ? json_parse(text, path, &error) : NULL;
    if (document && peer_calls_read(&import->scratch, calls, document)) return document;
    if (string_ends_with(path, ".gz"))
        reject(import, path, "it is compressed: unpack it with gunzip");
    else if (!text || (!document && strchr("[{", text[strspn(text, " \t\r\n")])))
        reject(import, path, error_message(&error));
    else if (path == import->path)
        reject(import, path, "it is not a sequence that Echidna, Medusa or Foundry saved");
    else
        import->other_files++;
    json_decref(document);
    error_free(&error);
    return NULL;
}

static bool fits(CorpusImport *import, Bytes *data, const PeerCall *call, const Target *target) {
    return peer_call_encode(&import->scratch, data, call, &target->function->contract->abi, target->function->abi);
}

static void count_candidates(CorpusImport *import, const PeerCall *call) {
    FOR_EACH (target, &import->sandbox->catalog.targets) {
        Bytes data;
        // A fallback would take every other contract's calls.
        if ((target->function->abi->role == ABI_FALLBACK && call->data.size) || !fits(import, &data, call, target))
            continue;
        Pairing *found = NULL;
        FOR_EACH (pairing, &import->candidates)
            if (word_equal(pairing->theirs, call->target) && word_equal(pairing->ours, target->address))
                found = pairing;
        if (found)
            found->calls++;
        else
            vector_push(&import->candidates, (Pairing){call->target, target->address, 1});
    }
}

// Lists the file if it holds a sequence, and notes which of our contracts its calls would fit.
static void survey(CorpusImport *import, const char *path) {
    PeerCalls calls;
    json_t *document = read_file(import, path, &calls);
    if (!document) return;
    vector_push(&import->files, path);
    FOR_EACH (call, &calls) count_candidates(import, call);
    json_decref(document);
}

static const Pairing *pairing_of(const Pairings *pairings, Address theirs) {
    FOR_EACH (pairing, pairings)
        if (word_equal(pairing->theirs, theirs)) return pairing;
    return NULL;
}

static bool is_taken(const Pairings *pairings, Address ours) {
    FOR_EACH (pairing, pairings)
        if (word_equal(pairing->ours, ours)) return true;
    return false;
}

// The contract that fits most calls wins. Among equals, such as two tokens: the same address, then one not yet taken.
static size_t merit(const CorpusImport *import, const Pairing *pairing) {
    return 4 * pairing->calls + (word_equal(pairing->theirs, pairing->ours) ? 2 : 0) +
           !is_taken(&import->contracts, pairing->ours);
}

static void pair_contracts(CorpusImport *import) {
    FOR_EACH (candidate, &import->candidates) {
        if (pairing_of(&import->contracts, candidate->theirs)) continue;
        const Pairing *best = candidate;
        FOR_EACH (rival, &import->candidates)
            if (word_equal(rival->theirs, best->theirs) && merit(import, rival) > merit(import, best)) best = rival;
        vector_push(&import->contracts, *best);
    }
}

// A sender that the subject does not allow could break what its suite takes for granted, so one of ours stands in.
// Different senders stay different for as long as ours last. In an audit, the other tools' usual three keep their
// roles.
static void pair_senders(CorpusImport *import, PeerCalls calls) {
    const Sandbox *sandbox = import->sandbox;
    Pairings *senders = &import->senders;
    senders->count = 0;
    Actors usual = actors_of_suite(USUAL_SENDERS[2]);
    for (size_t i = 0; i < ACTOR_COUNT && sandbox->subject->rules.has_attacker; i++)
        FOR_EACH (call, &calls)
            if (word_equal(call->sender, usual.all[i]) && !pairing_of(senders, call->sender))
                vector_push(senders, (Pairing){.theirs = call->sender, .ours = sandbox->actors->all[i]});
    FOR_EACH (sender, &sandbox->senders)
        FOR_EACH (call, &calls)
            if (word_equal(call->sender, *sender) && !pairing_of(senders, *sender))
                vector_push(senders, (Pairing){.theirs = *sender, .ours = *sender});
    FOR_EACH (call, &calls) {
        if (call->form <= PEER_WAIT || pairing_of(senders, call->sender)) continue;
        size_t count = sandbox->senders.count, i = 0;
        while (i < count && is_taken(senders, sandbox->senders.items[i])) i++;
        Address ours = call->sender;
        if (count && !sandbox->senders.takes_any) ours = sandbox->senders.items[i < count ? i : senders->count % count];
        vector_push(senders, (Pairing){.theirs = call->sender, .ours = ours});
    }
}

static void rewrite_addresses(CorpusImport *import, Call *call) {
    AbiLeaves leaves = {0};
    abi_find_leaves(&leaves, call->function->abi->inputs, call_arguments(call));
    FOR_EACH (leaf, &leaves) {
        if (leaf->type->kind != ABI_ADDRESS) continue;
        Address theirs = word_at(call_arguments(call), leaf->offset);
        const Pairing *pairing = pairing_of(&import->contracts, theirs);
        if (!pairing) pairing = pairing_of(&import->senders, theirs);
        if (pairing) word_store(call_edit_arguments(&import->scratch, call, leaf->offset), pairing->ours);
    }
    vector_free(&leaves);
}

// Where the paired contract does not fit, the call may be to one that the sequence itself has created.
static bool aim(CorpusImport *import, Call *call, const PeerCall *peer) {
    const Pairing *pairing = pairing_of(&import->contracts, peer->target);
    FOR_EACH (target, &import->sandbox->catalog.targets) {
        Bytes data;
        bool is_expected = word_equal(target->address, pairing ? pairing->ours : peer->target);
        if (!is_expected && (call->function || target->function->abi->role != ABI_FUNCTION)) continue;
        if (!fits(import, &data, peer, target) || !sandbox_account(import->sandbox, target->address)->code->bytes.size)
            continue;
        call->function = target->function;
        call->target = target->address;
        call->data = data;
        if (is_expected) break;
    }
    if (!call->function) return false;
    call->sender = pairing_of(&import->senders, peer->sender)->ours;
    if (rules_send_value(&import->subject->rules)) call->value = peer->value;
    rewrite_addresses(import, call);
    return true;
}

static void add_sequence(CorpusImport *import, const char *path, PeerCalls peers) {
    const Subject *subject = import->subject;
    bool allows_delays = subject->rules.max_time_delay || subject->rules.max_block_delay;
    Runner *runner = &import->runner;
    runner_truncate(runner, subject->deployed.count);
    pair_senders(import, peers);
    Call wait = {0};
    FOR_EACH (peer, &peers) {
        if (allows_delays)
            call_inherit_delays(&wait, &(Call){.time_delay = peer->time_delay, .block_delay = peer->block_delay});
        if (peer->form == PEER_WAIT) continue;
        Call call = wait;
        if (peer->form == PEER_UNREADABLE || !aim(import, &call, peer) || fitter_run(&import->fitter, call))
            import->unfit_calls++;
        else
            wait = (Call){0};
    }
    // A wait at the end may be what breaks a property.
    if (import->sandbox->catalog.properties.count) fitter_wait(&import->fitter, wait.time_delay, wait.block_delay);
    if (runner->calls.count > subject->deployed.count) {
        exchange_add(import->exchange, (Shared){.sequence = runner_sequence(runner), .origin = import->exchange});
        import->taken++;
    } else if (peers.count) {
        reject(import, path, "none of its calls fits a target");
    }
}

static bool deploy(CorpusImport *import, Error *error) {
    import->runner.sandbox = import->sandbox;
    import->fitter = fitter_start(&import->arena, &import->runner, (Creations){0}, (Creations){0});
    FOR_EACH (function, &import->subject->deployed) {
        fitter_deploy_plainly(&import->fitter);
        if (import->fitter.outcome.status != STATUS_SUCCESS && subject_depends_on(import->subject, *function))
            return FAIL(error, "%s cannot be deployed with default arguments", (*function)->contract->name);
    }
    return true;
}

static void import_all(CorpusImport *import) {
    Strings paths = file_is_folder(import->path) ? files_under(&import->arena, import->path, "", (Strings){0})
                                                 : (Strings){&import->path, 1};
    FOR_EACH (path, &paths) survey(import, *path);
    pair_contracts(import);
    FOR_EACH (path, &import->files) {
        PeerCalls calls;
        json_t *document = read_file(import, *path, &calls);
        if (document) add_sequence(import, *path, calls);
        json_decref(document);
    }
    log_progress("Imported %zu sequence%s for %s from %s.", import->taken, plural(import->taken), import->subject->name,
                 safe(import, import->path));
    if (import->unfit_files || import->unfit_calls)
        log_progress("%zu file%s and %zu call%s did not fit.", import->unfit_files, plural(import->unfit_files),
                     import->unfit_calls, plural(import->unfit_calls));
    if (!import->files.count && import->other_files)
        log_warning("no file there is a sequence that Echidna, Medusa or Foundry saved");
}

static void *run(void *context) {
    CorpusImport *import = context;
    Error error = {0};
    import->sandbox = sandbox_new(import->subject, &error);
    if (import->sandbox && deploy(import, &error))
        import_all(import);
    else
        log_warning("nothing was imported: %.*s", (int)strcspn(error_message(&error), "\n"), error_message(&error));
    fitter_free(&import->fitter);
    runner_free(&import->runner);
    sandbox_free(import->sandbox);
    error_free(&error);
    return NULL;
}

void peer_corpus_import(const char *path, const Subject *subject, Exchange *exchange) {
    CorpusImport import = {.path = path, .subject = subject, .exchange = exchange};
    Error error = {0};
    if (!thread_run(VM_THREAD_STACK_SIZE, run, &import, &error))
        log_warning("nothing was imported: %s", error_message(&error));
    error_free(&error);
    vector_free(&import.files);
    vector_free(&import.candidates);
    vector_free(&import.contracts);
    vector_free(&import.senders);

    arena_free(&import.arena);
    arena_free(&import.scratch);
}
