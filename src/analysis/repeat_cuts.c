/* An anchor can lie anywhere in a repetition. This works out how far before it each one starts, its lead, and
 * what to make of the two ends. */
#include "analysis/repeat_search.h"

typedef struct {
    const Search *search;
    Sequence body;
    const Token *body_tokens;
    size_t distinct; /* symbols in the body */
    Agreement head, tail;
    size_t lead;
} Cutter;

/* Whether a stretch that is unlike the body still does most of what it does, as a step that autotunes. */
static bool holds_body(const Cutter *cutter, size_t first, size_t end) {
    RepeatFinder *finder = cutter->search->finder;
    if (2 * (end - first) < cutter->body.count)
        return false;
    stamp_symbols(finder, search_slice(cutter->search, first, end));
    size_t shared = 0;
    for (size_t i = 0; i < cutter->body.count; i++) {
        SymbolUse *use = &finder->uses.items[cutter->body.symbols[i]];
        shared += use->stamp == finder->stamp;
        use->stamp = 0;
    }
    return 2 * shared > cutter->distinct;
}

static const Token *token_at_lead(const Cutter *cutter, size_t lead) {
    return &cutter->body_tokens[(cutter->body.count - lead) % cutter->body.count];
}

/* Best is to cut no range, then to leave no part of a repetition over, then to start at the input. */
static uint64_t merit_of_lead(const Cutter *cutter, size_t lead) {
    const Token *token = token_at_lead(cutter, lead),
                *before = token_at_lead(cutter, (lead + 1) % cutter->body.count);
    bool whole = lead <= cutter->head.right && lead + cutter->tail.right >= cutter->body.count;
    bool takes_input = token->traits & TOKEN_UPLOAD, follows_result = before->traits & TOKEN_WAIT;
    size_t distance = MAX(lead, cutter->head.right) - MIN(lead, cutter->head.right);
    uint64_t merit = UINT16_MAX - token->depth;
    merit = merit << 1 | !(token->traits & TOKEN_WAIT);
    merit = merit << 1 | whole;
    merit = merit << 2 | (takes_input ? 2 : follows_result);
    return merit << 32 | (takes_input || follows_result ? token->pause_ns : UINT32_MAX - distance);
}

static void choose_lead(Cutter *cutter, size_t first_anchor, size_t last_anchor) {
    const Search *search = cutter->search;
    Sequence before = search_slice(search, 0, first_anchor);
    cutter->head = agreement_from_end(before, cutter->body);
    cutter->tail = agreement_from_start(search_slice(search, last_anchor, search->count), cutter->body);
    /* A first repetition may have much else in between its parts. */
    size_t missing = cutter->body.count - cutter->tail.right;
    if (cutter->head.right < missing && scattered_from_end(before, cutter->body) >= missing)
        cutter->head.right = missing;
    for (size_t lead = 1; lead < cutter->body.count; lead++)
        if (merit_of_lead(cutter, lead) > merit_of_lead(cutter, cutter->lead))
            cutter->lead = lead;
}

/* Counts back to the same use of the first symbol as in the body, so that extra tokens do not move the cut.
 */
static size_t start_before(const Cutter *cutter, size_t anchor, size_t floor, size_t fallback_lead) {
    const uint32_t *symbols = cutter->search->symbols;
    Sequence lead = {cutter->body.symbols + cutter->body.count - cutter->lead, cutter->lead};
    size_t uses = 0, at = anchor;
    for (size_t i = 0; i < lead.count; i++)
        uses += lead.symbols[i] == lead.symbols[0];
    while (uses && at > floor)
        uses -= symbols[--at] == lead.symbols[0];
    return uses ? anchor - MIN(fallback_lead, anchor - floor) : at;
}

/* Where the last repetition ends, or its start if too much of it is cut off. */
static size_t end_of_last(const Cutter *cutter, size_t start, size_t anchor) {
    size_t period = cutter->body.count, rest = period - cutter->lead, count = cutter->search->count;
    if (cutter->tail.right >= rest)
        return MAX(anchor + cutter->tail.left, anchor + 1 + cutter->tail.right - rest) -
               (cutter->tail.right - rest);
    if (cutter->tail.right + period / 10 >= rest)
        return anchor + MAX(cutter->tail.left, 1);
    return anchor + rest <= count && holds_body(cutter, anchor, anchor + rest) ? anchor + rest : start;
}

Repeat cut_repetitions(const Search *search, const Candidate *candidate) {
    const IdArray *anchors = &search->finder->anchors;
    Cutter cutter = {search, candidate_body(search, candidate), search->tokens + candidate->typical,
                     .lead = 0};
    cutter.distinct = stamp_symbols(search->finder, cutter.body);
    size_t first = candidate->first, last = candidate->last + 1;
    while (first && holds_body(&cutter, anchors->items[first - 1], anchors->items[first]))
        first--;
    while (last + 1 < anchors->count && holds_body(&cutter, anchors->items[last], anchors->items[last + 1]))
        last++;
    choose_lead(&cutter, anchors->items[first], anchors->items[last]);

    Repeat repeat = {.anchor = cutter.body.symbols[0], .traits = candidate->traits};
    size_t previous = anchors->items[first];
    if (cutter.head.right + candidate->period / 10 >= cutter.lead) {
        size_t floor = cutter.head.right < cutter.lead ? previous - cutter.head.left : 0;
        array_push(&repeat.cuts, (uint32_t)start_before(&cutter, previous, floor, cutter.head.left));
    }
    for (size_t index = first + 1; index <= last; index++) {
        size_t anchor = anchors->items[index];
        if (2 * (anchor - previous) < candidate->period)
            continue; /* a second use in one repetition */
        if (anchor <= candidate->typical)
            repeat.typical = (uint32_t)repeat.cuts.count;
        array_push(&repeat.cuts, (uint32_t)start_before(&cutter, anchor, previous + 1, cutter.lead));
        previous = anchor;
    }
    if (!repeat.cuts.count)
        return repeat;
    size_t start = *array_last(&repeat.cuts), end = end_of_last(&cutter, start, anchors->items[last]);
    if (end > start)
        array_push(&repeat.cuts, (uint32_t)end);
    /* The last one's length in time is not known from the next one's start. */
    repeat.typical = (uint32_t)MIN(repeat.typical, MAX(repeat.cuts.count, 3) - 3);
    return repeat;
}
