/* Growable arrays. A zeroed one is empty. The macros evaluate `array` more than once. */
#pragma once

#include "base/memory.h"

#include <stdint.h>

#define ARRAY(Type) \
    struct { \
        Type *items; \
        size_t count, capacity; \
    }

/* Returns `items` with room for `needed` of them. */
static inline void *array_grown(void *items, size_t *capacity, size_t needed, size_t item_size) {
    if (items && needed <= *capacity)
        return items;
    *capacity = MAX(needed, *capacity + *capacity / 2 + 4);
    return memory_resize(items, *capacity, item_size);
}

#define array_reserve(array, needed) \
    ((array)->items = array_grown((array)->items, &(array)->capacity, needed, sizeof *(array)->items))

/* The value must not read the array. */
#define array_push(array, ...) \
    (array_reserve(array, (array)->count + 1), (array)->items[(array)->count++] = (__VA_ARGS__))

#define array_last(array) (&(array)->items[(array)->count - 1])

#define array_each(item, array) \
    for (__typeof__(*(array)->items) *item = (array)->items; item && item < (array)->items + (array)->count; \
         item++)

/* Stable, and linear on items that are in order. */
void sort_items(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

#define array_sort(array, compare) sort_items((array)->items, (array)->count, sizeof *(array)->items, compare)

static inline size_t count_before(const void *items, size_t count, size_t item_size, const void *key,
                                  int (*compare)(const void *item, const void *key)) {
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (compare((const char *)items + middle * item_size, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* How many items of a sorted array come before `key`, an item of the same type. */
#define array_count_before(array, key, compare) \
    count_before((array)->items, (array)->count, sizeof *(array)->items, key, compare)

#define array_free(array) \
    (free((array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)

typedef ARRAY(uint32_t) IdArray;
typedef ARRAY(int64_t) TimeArray;
