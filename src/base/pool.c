#include "base/pool_lookup.h"

uint64_t hash_bytes(const void *bytes, size_t length) {
    const unsigned char *next = bytes;
    uint64_t hash = length, word;
    for (; length >= sizeof word; length -= sizeof word, next += sizeof word) {
        memcpy(&word, next, sizeof word);
        hash = hash_mix(hash, word);
    }
    for (word = 0; length; length--)
        word = word << 8 | *next++;
    return hash_mix(hash_mix(hash, word), hash >> 32);
}

static void grow_slots(Pool *pool) {
    free(pool->slots);
    pool->slot_count = MAX(pool->slot_count * 2, 16);
    pool->slots = memory_new(pool->slot_count, sizeof *pool->slots);
    for (uint32_t id = 0; id < pool->entries.count; id++) {
        const PoolEntry *entry = &pool->entries.items[id];
        *pool_slot(pool, entry->bytes, entry->length, entry->hash) = id + 1;
    }
}

uint32_t pool_intern(Pool *pool, const void *bytes, size_t length) {
    if (pool->entries.count * 2 >= pool->slot_count)
        grow_slots(pool);
    uint32_t hash = pool_hash(bytes, length);
    uint32_t *slot = pool_slot(pool, bytes, length, hash);
    if (!*slot) {
        array_push(&pool->entries,
                   (PoolEntry){arena_copy(&pool->arena, bytes, length), (uint32_t)length, hash});
        *slot = pool_count(pool);
    }
    return *slot - 1;
}

uint32_t pool_find(const Pool *pool, const void *bytes, size_t length) {
    if (!pool->slot_count)
        return NO_ID;
    return *pool_slot(pool, bytes, length, pool_hash(bytes, length)) - 1;
}

void pool_free(Pool *pool) {
    array_free(&pool->entries);
    free(pool->slots);
    arena_free(&pool->arena);
    *pool = (Pool){0};
}
