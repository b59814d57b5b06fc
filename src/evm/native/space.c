#include "evm/native/space.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/memory.h"

NativeSpace native_space_new(uint8_t *start) {
    return (NativeSpace){.start = start, .heat = NATIVE_DEFAULT_HEAT};
}

void native_space_clear(NativeSpace *space) {
    space->hot_end = space->cold_end = 0;
    map_free(&space->links);
}

static bool protect(const NativeSpace *space, size_t offset, size_t size, int access) {
    size_t first = offset - offset % (size_t)getpagesize();
    return mprotect(space->start + first, offset + size - first, PROT_READ | access) == 0;
}

bool native_space_is_allowed(const NativeSpace *space) {
    return protect(space, 0, NATIVE_START, PROT_WRITE) && protect(space, 0, NATIVE_START, PROT_EXEC);
}

void native_space_write(const NativeSpace *space, uint32_t offset, Bytes code) {
    if (!code.size) return;
    char *place = (char *)space->start + offset;
    // What was allowed before can now fail only for lack of memory.
    memcpy(memory_checked(protect(space, offset, code.size, PROT_WRITE) ? place : NULL), code.data, code.size);
    memory_checked(protect(space, offset, code.size, PROT_EXEC) ? place : NULL);
    __builtin___clear_cache(place, place + code.size);
}
