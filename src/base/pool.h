/* Gives each distinct byte string a dense id, counting from 0. With a struct as the key (one without
 * padding) and an array indexed by the id, it is also our hash map. A zeroed pool is empty. */
#pragma once

#include "base/arena.h"
#include "base/array.h"

#include <stdbool.h>

#define NO_ID UINT32_MAX

typedef struct {
    const char *bytes;
    uint32_t length, hash;
} PoolEntry;

typedef struct {
    ARRAY(PoolEntry) entries;
    uint32_t *slots; /* open addressing; id + 1, or 0 when free */
    size_t slot_count;
    Arena arena;
} Pool;

/* A new key gets the id pool_count() had before the call. */
uint32_t pool_intern(Pool *pool, const void *bytes, size_t length);
/* NO_ID if absent. */
uint32_t pool_find(const Pool *pool, const void *bytes, size_t length);
void pool_free(Pool *pool);
uint64_t hash_bytes(const void *bytes, size_t length);

static inline uint32_t pool_count(const Pool *pool) {
    return (uint32_t)pool->entries.count;
}

/* Aligned, followed by a NUL, and valid until the pool is freed. */
static inline const void *pool_get(const Pool *pool, uint32_t id) {
    return pool->entries.items[id].bytes;
}
