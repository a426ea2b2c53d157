#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void buffer_append(Buffer *buffer, const void *bytes, size_t length) {
    array_reserve(buffer, buffer->count + length + 1);
    if (length)
        memcpy(buffer->items + buffer->count, bytes, length);
    buffer->count += length;
}

void buffer_append_string(Buffer *buffer, const char *text) {
    buffer_append(buffer, text, strlen(text));
}

void buffer_printf(Buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = memory_vformat(format, arguments);
    va_end(arguments);
    buffer_append_string(buffer, text);
    free(text);
}

void buffer_repeat(Buffer *buffer, const char *text, int times) {
    for (int i = 0; i < times; i++)
        buffer_append_string(buffer, text);
}

const char *buffer_text(Buffer *buffer) {
    array_reserve(buffer, buffer->count + 1);
    buffer->items[buffer->count] = '\0';
    return buffer->items;
}

uint64_t read_varint(ByteReader *reader) {
    uint64_t value = 0;
    for (int shift = 0; shift < 64 && reader->next != reader->end; shift += 7) {
        uint8_t byte = *reader->next++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    reader->failed = true;
    return 0;
}
