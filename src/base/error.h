#pragma once

#include "base/memory.h"

#include <stdbool.h>

/* One line for the user: the file, the place, the cause, and what to do. */
typedef struct {
    char message[1024];
} Error;

void error_format(Error *error, const char *format, ...) PRINTF_LIKE(2);
/* Evaluates to false, so that a failing function can `return error_set(...)`. */
#define error_set(...) (error_format(__VA_ARGS__), false)

/* Writes a sanitised line to stderr under the program's name. */
void tell_user(const char *format, ...) PRINTF_LIKE(1);
