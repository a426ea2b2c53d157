/* What `dlperf-tui bench` asks of a program through its environment. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

/* Exits if the variable is set to anything but a number from 1 to `most`. */
static inline long setting(const char *name, long otherwise, long most) {
    const char *text = getenv(name);
    char *end = NULL;
    long value = text ? strtol(text, &end, 10) : otherwise;
    if (value < 1 || value > most || (end && *end)) {
        fprintf(stderr, "%s must be from 1 to %ld\n", name, most);
        exit(EXIT_FAILURE);
    }
    return value;
}

static inline long calls_asked_for(long otherwise) {
    const long most = 100000000;
    return setting("DLPERF_ITERATIONS", otherwise, most) * setting("DLPERF_INNER_ITERATIONS", 1, most);
}
