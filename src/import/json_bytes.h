/* Searches through JSON text, sixteen or eight bytes at a time. The text must end in INPUT_PADDING NULs, at
 * which every search stops. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static inline bool is_json_space(char c) {
    return c == ' ' || c == '\n' || c == '\t' || c == '\r';
}

static inline bool is_word_character(char c) {
    return (c >= '-' && c <= '9' && c != '/') || c == '+' || ((c | 32) >= 'a' && (c | 32) <= 'z');
}

#ifdef __SSE2__
#include <emmintrin.h>

static inline __m128i load_bytes(const char *at) {
    return _mm_loadu_si128((const __m128i *)(const void *)at);
}

/* The first quote, backslash or NUL. */
static inline const char *find_string_stop(const char *at) {
    for (;; at += sizeof(__m128i)) {
        __m128i bytes = load_bytes(at);
        __m128i marks =
            _mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')) | _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\'));
        unsigned stops = (unsigned)_mm_movemask_epi8(marks | _mm_cmpeq_epi8(bytes, _mm_setzero_si128()));
        if (stops)
            return at + __builtin_ctz(stops);
    }
}

static inline const char *skip_indentation(const char *at) {
    for (;; at += sizeof(__m128i)) {
        unsigned spaces = (unsigned)_mm_movemask_epi8(_mm_cmpeq_epi8(load_bytes(at), _mm_set1_epi8(' ')));
        if (spaces != 0xffff)
            return at + __builtin_ctz(~spaces);
    }
}

/* Passes over digits and points. */
static inline const char *skip_plain_number(const char *at) {
    for (;; at += sizeof(__m128i)) {
        __m128i bytes = load_bytes(at);
        __m128i digits =
            _mm_cmpgt_epi8(bytes, _mm_set1_epi8('0' - 1)) & _mm_cmplt_epi8(bytes, _mm_set1_epi8('9' + 1));
        unsigned plain = (unsigned)_mm_movemask_epi8(digits | _mm_cmpeq_epi8(bytes, _mm_set1_epi8('.')));
        if (plain != 0xffff)
            return at + __builtin_ctz(~plain);
    }
}

#else
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the lowest bit must be the first byte");
#define EVERY_BYTE(value) (0x0101010101010101U * (value))

static inline uint64_t load_bytes(const char *at) {
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

/* Its lowest set bit is in the first byte that is 0. */
static inline uint64_t zero_bytes(uint64_t word) {
    return (word - EVERY_BYTE(1)) & ~word & EVERY_BYTE(0x80);
}

static inline const char *find_string_stop(const char *at) {
    for (;; at += sizeof(uint64_t)) {
        uint64_t word = load_bytes(at);
        uint64_t stops =
            zero_bytes(word ^ EVERY_BYTE('"')) | zero_bytes(word ^ EVERY_BYTE('\\')) | zero_bytes(word);
        if (stops)
            return at + __builtin_ctzll(stops) / 8;
    }
}

static inline const char *skip_indentation(const char *at) {
    for (;; at += sizeof(uint64_t)) {
        uint64_t others = load_bytes(at) ^ EVERY_BYTE(' ');
        if (others)
            return at + __builtin_ctzll(others) / 8;
    }
}

static inline const char *skip_plain_number(const char *at) {
    while ((*at >= '0' && *at <= '9') || *at == '.')
        at++;
    return at;
}
#endif

/* Most gaps are nothing or one space, and are quicker to test for than to search. */
static inline const char *skip_json_space(const char *at) {
    if ((unsigned char)*at > ' ')
        return at;
    if (*at == ' ' && (unsigned char)at[1] > ' ')
        return at + 1;
    while (is_json_space(*at))
        at = skip_indentation(at + 1);
    return at;
}
