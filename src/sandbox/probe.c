#include "sandbox/probe.h"

static void swap_records(Sandbox *sandbox) {
    Aside *aside = &sandbox->asides.items[sandbox->open_probes], present = {sandbox->vm->record, sandbox->latest};
    sandbox->vm->record = aside->record;
    sandbox->latest = aside->latest;
    *aside = present;
}

Probe probe_begin(Sandbox *sandbox) {
    if (sandbox->asides.count == sandbox->open_probes)
        vector_push(&sandbox->asides, (Aside){.latest = ARENA_NEW(&sandbox->arena, Latest)});
    swap_records(sandbox);
    sandbox->open_probes++;
    return (Probe){sandbox, sandbox_snapshot(sandbox), sandbox->vm->observer, sandbox->vm->stepping};
}

Probe probe_begin_unseen(Sandbox *sandbox, Observer *observer) {
    Probe probe = probe_begin(sandbox);
    sandbox->vm->observer = observer;
    sandbox->vm->stepping = true;
    return probe;
}

void probe_end(const Probe *probe) {
    Sandbox *sandbox = probe->sandbox;
    probe_rewind(probe);
    sandbox->vm->observer = probe->observer;
    sandbox->vm->stepping = probe->was_stepping;
    sandbox->open_probes--;
    swap_records(sandbox);
}
