/* Each thread's pushed ranges, kept whether or not they are being recorded: some programs pop only if the
 * push gave a depth, and a capture window or a CUDA graph needs to know what was already open. */
#pragma once

#include "core/text.h"

#include <stdbool.h>

enum { OPEN_DOMAINS = 32, NAMED_OPEN_RANGES = 48, LONGEST_OPEN_NAME = 256 };

typedef struct {
    const void *domain;
    uint32_t serial; /* tells apart the ranges of a thread that have one name */
    uint32_t length;
    char name[LONGEST_OPEN_NAME]; /* cut, and not terminated */
} OpenRange;

typedef struct {
    const void *domain;
    int depth;
    int unnamed;      /* how many of its innermost ranges found no room among the named ones */
    uint64_t skipped; /* by depth, the ranges that were pushed in a pause and not recorded */
} DomainStack;

/* A zeroed one is empty. */
typedef struct {
    /* The first is the default domain's. The last is shared by any domains beyond the rest. */
    DomainStack stacks[OPEN_DOMAINS];
    uint32_t count, last_serial;
    OpenRange named[NAMED_OPEN_RANGES]; /* of all domains, oldest first */
} OpenRanges;

/* Both return the range's depth in its domain, from 0. A pop with nothing pushed gives -1. */
int open_ranges_push(OpenRanges *open, const void *domain, Text name);
int open_ranges_pop(OpenRanges *open, const void *domain);

/* Marks the range just pushed at this depth as unrecorded. False if it is too deep for a mark. */
bool open_ranges_skip(OpenRanges *open, const void *domain, int depth);
/* Whether the domain's innermost range has that mark, which is cleared. */
bool open_ranges_take_skip(OpenRanges *open, const void *domain);

static inline Text open_range_name(const OpenRange *range) {
    return text_within(range->name, range->length);
}
