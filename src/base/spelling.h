/* Finds the word that a mistyped one was meant to be. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *typed;
    const char *best; /* NULL until a candidate is near enough */
    size_t distance;
} Spelling;

void spelling_consider(Spelling *spelling, const char *candidate);
