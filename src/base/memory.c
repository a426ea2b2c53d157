#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static int failure_status = EXIT_FAILURE;

void memory_set_failure_status(int status) {
    failure_status = status;
}

void memory_exhausted(void) {
    fputs("dlperf-tui: out of memory; free some, or use a shorter trace\n", stderr);
    exit(failure_status);
}

static void *checked(void *block) {
    if (!block)
        memory_exhausted();
    return block;
}

void *memory_new(size_t count, size_t size) {
    return checked(calloc(MAX(count, 1), size));
}

void *memory_resize(void *block, size_t count, size_t size) {
    return checked(reallocarray(block, MAX(count, 1), size));
}

char *memory_copy_string(const char *text) {
    return checked(strdup(text));
}

char *memory_vformat(const char *format, va_list arguments) {
    char *text = NULL;
    return checked(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *memory_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = memory_vformat(format, arguments);
    va_end(arguments);
    return text;
}
