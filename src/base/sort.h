/* A stable merge sort. Nearly all that we sort arrives as long sorted runs, which it passes over without
 * copying. Use array_sort, or for the largest arrays sort_inline, which compiles the comparison in. */
#pragma once

#include "base/array.h"

#include <stdbool.h>
#include <string.h>

/* From the back, so that `spare` need only hold the right run. */
ALWAYS_INLINE void merge_runs(const char *first, char *middle, char *end, size_t size,
                              int (*compare)(const void *, const void *), char *spare) {
    while (compare(middle - size, end - size) <= 0)
        end -= size;
    memcpy(spare, middle, (size_t)(end - middle));
    for (const char *left = middle, *right = spare + (end - middle); right > spare;) {
        bool takes_left = left > first && compare(left - size, right - size) > 0;
        left -= takes_left ? size : 0;
        right -= takes_left ? 0 : size;
        memcpy(end -= size, takes_left ? left : right, size);
    }
}

/* Runs merge as the bits of a counter carry, which keeps the work in the cache. */
ALWAYS_INLINE void sort_inline(void *items, size_t count, size_t size,
                               int (*compare)(const void *, const void *)) {
    char *base = items, *spare = NULL;
    for (size_t done = 2; done <= count; done++) {
        for (size_t width = 1; done == count ? width < count : !(done & width); width *= 2) {
            size_t first = (done - 1) & ~(2 * width - 1);
            if (first + width >= done)
                continue;
            char *middle = base + (first + width) * size;
            if (compare(middle - size, middle) <= 0)
                continue;
            spare = spare ? spare : memory_resize(NULL, count / 2, size);
            merge_runs(base + first * size, middle, base + done * size, size, compare, spare);
        }
    }
    free(spare);
}
