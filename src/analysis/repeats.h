/* Finds a stretch that repeats back to back in a sequence, allowing for small differences, odd repetitions
 * and cut ends. A symbol that comes once in each repetition, an anchor, cuts the sequence into segments. A
 * fixed number of anchors is tried by comparing their segments, so the time is linear. */
#pragma once

#include "base/array.h"

#include <stdbool.h>

enum {
    TOKEN_KERNEL = 1 << 0,
    TOKEN_UPLOAD = 1 << 1,
    TOKEN_WAIT = 1 << 2,  /* the host waits for the GPU's results */
    TOKEN_GRAPH = 1 << 3, /* launches several operations, so it can be a whole iteration */
    TOKEN_IN_NETWORK = 1 << 4,
    TOKEN_ALL_REDUCE = 1 << 5,
    TOKEN_SHARDING = 1 << 6,                     /* any other collective */
    TOKEN_NUMBERED_LAYER = 1 << 7,               /* a range that names one of a network's blocks */
    TOKEN_EXCHANGES = TOKEN_UPLOAD | TOKEN_WAIT, /* as a step does, and a block of a network does not */
};

/* A launch, a wait or the start of a range. */
typedef struct {
    uint32_t event;
    uint32_t symbol, stem; /* its name, and that without digits */
    uint32_t pause_ns;     /* since the token before */
    uint16_t depth, traits;
} Token;

typedef struct {
    IdArray cuts;             /* the token at which each repetition starts, and then the one after the last */
    uint32_t typical, anchor; /* an ordinary repetition's index in `cuts`; a symbol that tells this repeat */
    uint16_t traits;          /* of all the typical repetition's tokens */
} Repeat;

typedef struct {
    uint32_t count, first, last, gap, regular, stamp;
} SymbolUse;

/* Working memory, kept between searches. A zeroed one is ready. */
typedef struct {
    ARRAY(SymbolUse) uses;
    IdArray seen, symbols, keys, next, anchors;
    uint32_t stamp;
} RepeatFinder;

/* The outermost repeat with at least `least` repetitions. Free its cuts. */
bool find_repeat(RepeatFinder *finder, const Token *tokens, size_t count, size_t least, Repeat *repeat);
void repeat_finder_free(RepeatFinder *finder);
