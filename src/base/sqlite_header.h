/* The header that begins every SQLite file, for what must be known before, or without, opening one. */
#pragma once

#include <stdint.h>

#define SQLITE_MAGIC "SQLite format 3"

enum {
    SQLITE_HEADER_SIZE = 100,
    SQLITE_PAGE_SIZE_AT = 16,
    SQLITE_JOURNAL_KIND_AT = 18,
    SQLITE_RESERVED_AT = 20, /* how many bytes at the end of each page are left unused */
    SQLITE_PAGE_COUNT_AT = 28,
    SQLITE_USER_VERSION_AT = 60,
    SQLITE_APPLICATION_AT = 68,
};

static inline int64_t sqlite_header_field(const void *header, int offset, int size) {
    int64_t value = 0;
    for (int i = 0; i < size; i++)
        value = value << 8 | ((const uint8_t *)header)[offset + i];
    return value;
}
