/* The names that NVTX passes: wide strings, and the handles we give out for domains and strings. */
#pragma once

#include "core/text.h"

#include <wchar.h>

/* The one lasting copy of this text, which serves as its handle. NULL if memory ran out. */
const Text *name_register(const char *bytes);

static inline Text name_of_handle(const void *handle) {
    return handle ? *(const Text *)handle : (Text){0};
}

/* A wide name as UTF-8. Long ones are cut, so that it fits on the stack. */
typedef struct {
    char bytes[2048];
} NarrowName;

/* Returns the bytes of `narrow`. Accepts NULL. */
const char *name_from_wide(NarrowName *narrow, const wchar_t *wide);
