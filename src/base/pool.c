#include "base/pool.h"

#include <string.h>

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ (hash >> 29);
}

uint64_t hash_bytes(const void *bytes, size_t length) {
    const unsigned char *next = bytes;
    uint64_t hash = length, word;
    for (; length >= sizeof word; length -= sizeof word, next += sizeof word) {
        memcpy(&word, next, sizeof word);
        hash = mix(hash, word);
    }
    for (word = 0; length; length--)
        word = word << 8 | *next++;
    return mix(mix(hash, word), hash >> 32);
}

static uint64_t word_at(const char *at) {
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

/* Every event is looked up several times, so this runs two chains at once, and ends on overlapping words. */
ALWAYS_INLINE uint32_t hash_key(const char *bytes, size_t length) {
    if (length < 8)
        return (uint32_t)hash_bytes(bytes, length);
    uint64_t first = length, second = 1;
    size_t done = 0;
    for (; done + 16 < length; done += 16) {
        first = mix(first, word_at(bytes + done));
        second = mix(second, word_at(bytes + done + 8));
    }
    first = mix(first, word_at(bytes + MIN(done, length - 8)));
    second = mix(second, word_at(bytes + length - 8));
    return (uint32_t)(mix(first * 3, second) >> 32);
}

/* The slot that holds the key, or the free one where it belongs. */
ALWAYS_INLINE uint32_t *find_slot(const Pool *pool, const void *bytes, size_t length, uint32_t hash) {
    for (size_t i = hash;; i++) {
        uint32_t *slot = &pool->slots[i & (pool->slot_count - 1)];
        if (!*slot)
            return slot;
        const PoolEntry *entry = &pool->entries.items[*slot - 1];
        if (entry->hash == hash && entry->length == length &&
            (!length || !memcmp(entry->bytes, bytes, length)))
            return slot;
    }
}

static void grow_slots(Pool *pool) {
    free(pool->slots);
    pool->slot_count = MAX(pool->slot_count * 2, 16);
    pool->slots = memory_new(pool->slot_count, sizeof *pool->slots);
    for (uint32_t id = 0; id < pool->entries.count; id++) {
        const PoolEntry *entry = &pool->entries.items[id];
        *find_slot(pool, entry->bytes, entry->length, entry->hash) = id + 1;
    }
}

uint32_t pool_intern(Pool *pool, const void *bytes, size_t length) {
    if (pool->entries.count * 2 >= pool->slot_count)
        grow_slots(pool);
    uint32_t hash = hash_key(bytes, length);
    uint32_t *slot = find_slot(pool, bytes, length, hash);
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
    return *find_slot(pool, bytes, length, hash_key(bytes, length)) - 1;
}

void pool_free(Pool *pool) {
    array_free(&pool->entries);
    free(pool->slots);
    arena_free(&pool->arena);
    *pool = (Pool){0};
}
