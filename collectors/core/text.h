/* A name on its way to the spool, measured once. */
#pragma once

#include "dlperf/spool.h"

#include <stdbool.h>
#include <string.h>

typedef struct {
    const char *bytes;
    uint32_t length;
} Text;

static inline uint64_t text_mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

static inline uint64_t text_word(const char *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* Borrows the bytes up to a NUL or the limit. NULL is the empty text. */
static inline Text text_within(const char *bytes, size_t limit) {
    size_t length = bytes ? strnlen(bytes, limit < SPOOL_LONGEST_TEXT ? limit : SPOOL_LONGEST_TEXT) : 0;
    return (Text){bytes, (uint32_t)length};
}

static inline uint32_t text_hash(Text text) {
    uint64_t hash = text.length, word = 0;
    if (text.length < sizeof word) {
        for (size_t i = 0; i < text.length; i++)
            word = word << 8 | (uint8_t)text.bytes[i];
    } else {
        for (size_t i = 0; i + sizeof word < text.length; i += sizeof word)
            hash = (hash << 7 | hash >> 57) + text_word(text.bytes + i);
        word = text_word(text.bytes + text.length - sizeof word);
    }
    return (uint32_t)text_mix(text_mix(hash, word), 0);
}

/* `bytes` has the text's length. For names of a few words this is much quicker than calling memcmp. */
static inline bool text_matches(Text text, const char *bytes) {
    if (text.length < 8)
        return !memcmp(text.bytes, bytes, text.length);
    uint64_t difference = text_word(text.bytes + text.length - 8) ^ text_word(bytes + text.length - 8);
    for (uint32_t i = 0; i + 8 < text.length; i += 8)
        difference |= text_word(text.bytes + i) ^ text_word(bytes + i);
    return !difference;
}

static inline Text text_of(const char *bytes) {
    return text_within(bytes, SPOOL_LONGEST_TEXT);
}
