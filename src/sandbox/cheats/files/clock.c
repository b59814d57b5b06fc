#include "sandbox/cheats/files/clock.h"

#include <time.h>

#include "sandbox/cheats/maps.h"

#define CLOCK "clock" // has one entry: how far the suite's time is ahead

static const uint64_t FIXED_DATE = UINT64_C(1767225600000); // 2026-01-01

static uint64_t lead_of(const Cheat *cheat) {
    Bytes value;
    return cheat_map_get(cheat->sandbox, CLOCK, bytes_of_string(""), &value) ? *(const uint64_t *)value.data : 0;
}

static void advance(const Cheat *cheat, uint64_t milliseconds) {
    uint64_t lead = MIN(lead_of(cheat) + MIN(milliseconds, INT64_MAX), INT64_MAX);
    cheat_map_set(cheat->sandbox, CLOCK, bytes_of_string(""), BYTES_OF(lead));
}

uint64_t cheat_clock_peek(const Cheat *cheat) {
    if (!cheat->sandbox->subject->project->request.grants.runs_programs) return FIXED_DATE + lead_of(cheat);
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000 + lead_of(cheat);
}

bool cheat_clock_catch_up(const Cheat *cheat) {
    enum { SLICE = 100, TOIL_PER_MILLISECOND = 1000 };
    for (uint64_t left = lead_of(cheat), slice; (slice = MIN(left, SLICE)); left -= slice) {
        nanosleep(&(struct timespec){.tv_nsec = (long)slice * 1000000}, NULL);
        if (!vm_poll(cheat->vm, slice * TOIL_PER_MILLISECOND)) return false;
    }
    cheat_map_remove(cheat->sandbox, CLOCK, bytes_of_string(""));
    return true;
}

static Status unix_time(const Cheat *cheat) {
    if (!cheat->sandbox->subject->project->request.grants.runs_programs) advance(cheat, 1);
    return cheat_return_word(cheat, word_of(cheat_clock_peek(cheat)));
}

static Status fall_asleep(const Cheat *cheat) {
    advance(cheat, word_clamp(cheat_word(cheat, 0)));
    return STATUS_SUCCESS;
}

const CheatRow CLOCK_CHEATS[] = {
    {"unixTime()(uint256)", unix_time, 0},
    {"sleep(uint256)", fall_asleep, 0},
    {0},
};
