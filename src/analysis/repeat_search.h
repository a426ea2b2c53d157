/* What the two halves of find_repeat share: repeats.c chooses an anchor, and repeat_cuts.c turns its
 * segments into repetitions. */
#pragma once

#include "analysis/alignment.h"
#include "analysis/repeats.h"

typedef struct {
    RepeatFinder *finder;
    const Token *tokens;
    const uint32_t *symbols;
    size_t count, least;
    double chance; /* that two symbols picked at random are the same */
} Search;

/* Segment i runs from anchors[i] to anchors[i + 1]. */
typedef struct {
    uint32_t first_anchor;  /* a token; `next` leads to the others */
    size_t first, last;     /* the first and last segments that are like the others */
    size_t typical, period; /* an ordinary segment's first token, and its length */
    size_t score;           /* the tokens that repeat */
    size_t uneven;          /* the segments of another length than the period */
    size_t start, end;      /* the tokens of those from `first` to `last` */
    uint16_t traits;
} Candidate;

static inline Sequence search_slice(const Search *search, size_t first, size_t end) {
    return (Sequence){search->symbols + first, end - first};
}

static inline Sequence candidate_body(const Search *search, const Candidate *candidate) {
    return search_slice(search, candidate->typical, candidate->typical + candidate->period);
}

/* Marks the sequence's symbols with a new stamp, and counts them. */
size_t stamp_symbols(RepeatFinder *finder, Sequence sequence);
/* The finder's `anchors` must be the candidate's. */
Repeat cut_repetitions(const Search *search, const Candidate *candidate);
