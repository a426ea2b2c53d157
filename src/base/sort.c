#include "base/sort.h"

void sort_items(void *items, size_t count, size_t size, int (*compare)(const void *, const void *)) {
    sort_inline(items, count, size, compare);
}
