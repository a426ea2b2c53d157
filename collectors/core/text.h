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

typedef uint64_t TextBlock __attribute__((vector_size(16)));

static inline TextBlock text_block(const char *bytes) {
    TextBlock block;
    memcpy(&block, bytes, sizeof block);
    return block;
}

/* `bytes` has the text's length. For names of a few words, this and text_copy are quicker than calling libc.
 */
static inline bool text_matches(Text text, const char *bytes) {
    size_t length = text.length;
    if (length < 8)
        return !memcmp(text.bytes, bytes, length);
    if (length < 16)
        return text_word(text.bytes) == text_word(bytes) &&
               text_word(text.bytes + length - 8) == text_word(bytes + length - 8);
    TextBlock difference = text_block(text.bytes + length - 16) ^ text_block(bytes + length - 16);
    for (size_t i = 0; i < length - 16; i += 16)
        difference |= text_block(text.bytes + i) ^ text_block(bytes + i);
    return !(difference[0] | difference[1]);
}

static inline void text_copy(char *to, Text text) {
    size_t length = text.length;
    if (length >= 16 && length <= 32) {
        memcpy(to, text.bytes, 16);
        memcpy(to + length - 16, text.bytes + length - 16, 16);
    } else if (length) {
        /* Not memcpy, which compilers turn into a slow string instruction when they know a bound. */
        memmove(to, text.bytes, length);
    }
}

static inline Text text_of(const char *bytes) {
    return text_within(bytes, SPOOL_LONGEST_TEXT);
}
