#include "base/spelling.h"

#include "base/memory.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

enum { LONGEST_WORD = 40 };

static bool same(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, replacements and swaps of neighbours. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t costs[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            size_t cost = i + j;
            if (i && j)
                cost = MIN(MIN(costs[i - 1][j], costs[i][j - 1]) + 1,
                           costs[i - 1][j - 1] + !same(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1]))
                cost = MIN(cost, costs[i - 2][j - 2] + 1);
            costs[i][j] = cost;
        }
    }
    return costs[a_length][b_length];
}

void spelling_consider(Spelling *spelling, const char *candidate) {
    size_t typed_length = strlen(spelling->typed), length = strlen(candidate);
    if (typed_length > LONGEST_WORD || length > LONGEST_WORD)
        return;
    size_t distance = edit_distance(spelling->typed, typed_length, candidate, length);
    size_t shorter = MIN(typed_length, length);
    bool near =
        distance <= MAX(length / 3, 1) || (shorter >= 3 && !strncmp(spelling->typed, candidate, shorter));
    if (near && (!spelling->best || distance < spelling->distance)) {
        spelling->best = candidate;
        spelling->distance = distance;
    }
}
