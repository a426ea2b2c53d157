#include "base/memory.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int failure_status = EXIT_FAILURE;

void memory_set_failure_status(int status) {
    failure_status = status;
}

void memory_exhausted(void) {
    /* Of two threads that run out together, one reports it and exits for both. */
    static atomic_flag is_reported = ATOMIC_FLAG_INIT;
    static _Thread_local bool reports;
    while (!reports && atomic_flag_test_and_set(&is_reported))
        pause();
    reports = true;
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
