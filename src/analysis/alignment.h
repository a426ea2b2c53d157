/* Compares two sequences of symbols that may differ in places, in linear time. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const uint32_t *symbols;
    size_t count;
} Sequence;

/* How far each sequence agrees with the other, and how many symbols in that stretch are the same. */
typedef struct {
    size_t left, right, matched;
} Agreement;

Agreement agreement_from_start(Sequence left, Sequence right);
Agreement agreement_from_end(Sequence left, Sequence right);
/* Whether at least `share` of the longer one is matched. */
bool sequences_alike(Sequence left, Sequence right, double share);
/* How many of the last symbols of `part` are in `whole` in the same order, with anything between. */
size_t scattered_from_end(Sequence whole, Sequence part);
