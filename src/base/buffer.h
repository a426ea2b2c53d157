/* A growable byte string. Free it with array_free. */
#pragma once

#include "base/array.h"

#include <stdbool.h>

typedef ARRAY(char) Buffer;

void buffer_append(Buffer *buffer, const void *bytes, size_t length);
void buffer_append_string(Buffer *buffer, const char *text);
void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
void buffer_repeat(Buffer *buffer, const char *text, int times);
/* NUL-terminated, and valid until the buffer changes. */
const char *buffer_text(Buffer *buffer);

/* LEB128: seven bits a byte, low bits first. */
static inline void buffer_append_varint(Buffer *buffer, uint64_t value) {
    array_reserve(buffer, buffer->count + 10);
    char *start = buffer->items, *at = start + buffer->count;
    for (; value >= 0x80; value >>= 7)
        *at++ = (char)(value | 0x80);
    *at++ = (char)value;
    buffer->count = (size_t)(at - start);
}

typedef struct {
    const uint8_t *next, *end;
    bool failed; /* a read went past the end, and gave 0 */
} ByteReader;

uint64_t read_varint(ByteReader *reader);
