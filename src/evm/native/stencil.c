#include "evm/native/stencil.h"

#include <stdlib.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

bool stencils_can_run(void) {
#ifdef __x86_64__
    unsigned a, b, c, d;
    if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_MOVBE)) return false;
    if (!__builtin_cpu_supports("bmi") || !__builtin_cpu_supports("bmi2")) return false;
#endif
    return STENCIL_COUNT;
}

static int compare_keys(const void *key, const void *stencil) {
    uint32_t a = *(const uint32_t *)key, b = ((const Stencil *)stencil)->key;
    return (a > b) - (a < b);
}

const Stencil *stencil_find(uint32_t key) {
    return bsearch(&key, STENCILS, STENCIL_COUNT, sizeof *STENCILS, compare_keys);
}

static uint32_t with_field(uint32_t instruction, unsigned first, unsigned bits, uint64_t value) {
    uint32_t mask = ((1u << bits) - 1) << first;
    return (instruction & ~mask) | ((uint32_t)value << first & mask);
}

static uint32_t encode(const Patch *patch, uint32_t old, uint64_t value, uint64_t address) {
    enum { PAGE_BITS = 12 };
    uint64_t pages = (value >> PAGE_BITS) - (address >> PAGE_BITS);
    switch ((Encoding)patch->encoding) {
    case ENCODING_X86_NUMBER: return (uint32_t)value;
    case ENCODING_X86_RELATIVE: return (uint32_t)(value - address);
    case ENCODING_ARM_JUMP: return with_field(old, 0, 26, (value - address) >> 2);
    case ENCODING_ARM_PAGE: return with_field(with_field(old, 29, 2, pages), 5, 19, pages >> 2);
    case ENCODING_ARM_IN_PAGE: return with_field(old, 10, PAGE_BITS, value % (1 << PAGE_BITS) >> patch->shift);
    case ENCODING_ARM_NUMBER: return with_field(old, 5, 16, value >> patch->shift);
    }
    return old;
}

void stencil_fill(const Stencil *stencil, uint8_t *copy, uintptr_t address, const uintptr_t *values, unsigned holes) {
    const Patch *patches = STENCIL_PATCHES + stencil->patches;
    for (const Patch *patch = patches; patch < patches + stencil->patch_count; patch++) {
        if (!(holes >> patch->hole & 1)) continue;
        uint32_t field;
        memcpy(&field, copy + patch->offset, sizeof field);
        field = encode(patch, field, values[patch->hole] + (uint64_t)patch->addend, address + patch->offset);
        memcpy(copy + patch->offset, &field, sizeof field);
    }
}
