/* A name on its way to the spool, measured and hashed once. */
#pragma once

#include "dlperf/spool.h"

#include <string.h>

typedef struct {
    const char *bytes;
    uint32_t length, hash;
} Text;

static inline uint64_t text_mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

/* Borrows the bytes up to a NUL or the limit. NULL is the empty text. */
static inline Text text_within(const char *bytes, size_t limit) {
    size_t length = bytes ? strnlen(bytes, limit < SPOOL_LONGEST_TEXT ? limit : SPOOL_LONGEST_TEXT) : 0;
    uint64_t hash = length, word = 0;
    if (length < sizeof word) {
        for (size_t i = 0; i < length; i++)
            word = word << 8 | (uint8_t)bytes[i];
    } else {
        for (size_t i = 0; i + sizeof word < length; i += sizeof word) {
            memcpy(&word, bytes + i, sizeof word);
            hash = text_mix(hash, word);
        }
        memcpy(&word, bytes + length - sizeof word, sizeof word);
    }
    return (Text){bytes, (uint32_t)length, (uint32_t)(text_mix(text_mix(hash, word), 0))};
}

static inline Text text_of(const char *bytes) {
    return text_within(bytes, SPOOL_LONGEST_TEXT);
}
