/* cmocka with the headers that it needs, and a seeded generator for property tests. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* SplitMix64. */
static inline int64_t random_below(uint64_t *state, int64_t limit) {
    uint64_t value = *state += 0x9e3779b97f4a7c15U;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9U;
    value = (value ^ value >> 27) * 0x94d049bb133111ebU;
    return limit > 0 ? (int64_t)((value ^ value >> 31) % (uint64_t)limit) : 0;
}
