/* Allocation that cannot fail: when memory runs out the program reports it and exits, which runs the
 * exit handlers that restore the terminal and remove unfinished files. */
#pragma once

#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(value, low, high) MAX(low, MIN(value, high))
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Zeroed, and never NULL even for a count of 0. */
void *memory_new(size_t count, size_t size) __attribute__((returns_nonnull));
void *memory_resize(void *block, size_t count, size_t size) __attribute__((returns_nonnull));
char *memory_copy_string(const char *text) __attribute__((returns_nonnull));
char *memory_format(const char *format, ...) PRINTF_LIKE(1) __attribute__((returns_nonnull));

char *memory_vformat(const char *format, va_list arguments)
    __attribute__((format(printf, 1, 0), returns_nonnull));

_Noreturn void memory_exhausted(void);
/* Sets the exit status of memory_exhausted (1 by default). */
void memory_set_failure_status(int status);
