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

#define array_sort(array, compare) \
    ((array)->count > 1 ? qsort((array)->items, (array)->count, sizeof *(array)->items, compare) : (void)0)

#define array_free(array) \
    (free((array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)

typedef ARRAY(uint32_t) IdArray;
typedef ARRAY(int64_t) TimeArray;
