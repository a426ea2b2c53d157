/* The pool's lookup, inline for the loops that run once an event. With a key of constant size the hash is
 * unrolled and the key stays in registers. */
#pragma once

#include "base/pool.h"

#include <string.h>

static inline uint64_t hash_mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ (hash >> 29);
}

/* In halves, as keys are mostly made of 32-bit fields, and one load of two fresh stores stalls. */
ALWAYS_INLINE uint64_t hash_word_at(const char *at) {
    uint32_t low, high;
    memcpy(&low, at, sizeof low);
    memcpy(&high, at + sizeof low, sizeof high);
    return (uint64_t)high << 32 | low;
}

/* Runs two chains at once, and ends on overlapping words. */
ALWAYS_INLINE uint32_t pool_hash(const char *bytes, size_t length) {
    if (length < 8) {
        uint64_t word = 0;
        for (size_t i = 0; i < length; i++)
            word |= (uint64_t)(unsigned char)bytes[i] << 8 * i;
        return (uint32_t)(hash_mix(hash_mix(length, word), 0) >> 32);
    }
    uint64_t first = length, second = 1;
    size_t done = 0;
    for (; done + 16 < length; done += 16) {
        first = hash_mix(first, hash_word_at(bytes + done));
        second = hash_mix(second, hash_word_at(bytes + done + 8));
    }
    first = hash_mix(first, hash_word_at(bytes + MIN(done, length - 8)));
    second = hash_mix(second, hash_word_at(bytes + length - 8));
    return (uint32_t)(hash_mix(first * 3, second) >> 32);
}

/* The slot that holds the key, or the free one where it belongs. The pool must have slots. */
ALWAYS_INLINE uint32_t *pool_slot(const Pool *pool, const void *bytes, size_t length, uint32_t hash) {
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

/* As pool_intern. */
ALWAYS_INLINE uint32_t pool_intern_inline(Pool *pool, const void *bytes, size_t length) {
    uint32_t known = pool->slot_count ? *pool_slot(pool, bytes, length, pool_hash(bytes, length)) : 0;
    return known ? known - 1 : pool_intern(pool, bytes, length);
}
