/* Pairs the starts and ends of ranges: B with E on each thread, and async ones by category and id. They are
 * sorted first, because writers flush their threads' buffers in any order. */
#include "import/chrome.h"

typedef struct {
    const Bracket *bracket; /* NULL once closed */
    uint32_t same_name;     /* 1 + the index of the open range before it with its name, or 0 */
} OpenRange;

typedef struct {
    Trace *trace;
    ARRAY(OpenRange) open;
    uint32_t *innermost; /* by name, as same_name */
    int64_t last_time, unclosed, unmatched;
} Pairing;

static void append_key_part(Buffer *key, const JsonValue *value) {
    if (value)
        buffer_append(key, value->text, value->length);
    array_push(key, '\0');
}

static uint32_t async_group(Chrome *chrome, const Fields *fields, bool is_nestable) {
    const JsonValue *scoped = json_member(fields->object, "id2"), *local = json_member(scoped, "local");
    Buffer *key = &chrome->scratch;
    key->count = 0;
    append_key_part(key, fields->category);
    append_key_part(key, json_member(fields->object, "scope"));
    append_key_part(key, local ? local : scoped ? json_member(scoped, "global") : fields->id);
    append_key_part(key, local ? fields->pid : NULL);
    append_key_part(key, is_nestable ? NULL : fields->name);
    return MOST_TRACKS + 1 + pool_intern(&chrome->async_keys, key->items, key->count);
}

void chrome_add_bracket(Chrome *chrome, const Fields *fields, uint32_t row, Event event, bool begins) {
    char phase = *fields->phase->text;
    uint32_t group =
        phase == 'B' || phase == 'E' ? row : async_group(chrome, fields, phase == 'b' || phase == 'e');
    array_push(&chrome->brackets, (Bracket){event, group, begins, 0});
}

static int by_group(const void *left, const void *right) {
    const Bracket *a = left, *b = right;
    return COMPARE(a->group, b->group);
}

static int by_time(const void *left, const void *right) {
    const Bracket *a = left, *b = right;
    if (a->event.start != b->event.start)
        return COMPARE(a->event.start, b->event.start);
    return COMPARE(a->precedence, b->precedence);
}

/* Where one range ends as the next starts, times alone also allow an empty range inside a long one. The pairs
 * as written tell which: ends come first, then empty ranges, then starts with the longest first. False if
 * they are not written as pairs. */
static bool rank_as_written(Bracket *first, const Bracket *end) {
    ARRAY(Bracket *) open = {0};
    bool paired = true;
    for (Bracket *bracket = first; bracket < end && paired; bracket++) {
        if (bracket->begins) {
            array_push(&open, bracket);
        } else if ((paired = open.count && (*array_last(&open))->event.start <= bracket->event.start)) {
            Bracket *start = open.items[--open.count];
            bool is_empty = start->event.start == bracket->event.start;
            bracket->precedence = INT64_MIN + is_empty;
            start->precedence = is_empty ? bracket->precedence : -bracket->event.start;
        }
    }
    paired &= !open.count;
    array_free(&open);
    return paired;
}

static void sort_group(Bracket *first, const Bracket *end) {
    const Bracket *next = first + 1;
    while (next < end && next[-1].event.start <= next->event.start)
        next++;
    if (next == end)
        return;
    if (!rank_as_written(first, end))
        for (Bracket *bracket = first; bracket < end; bracket++)
            bracket->precedence = 0;
    sort_items(first, (size_t)(end - first), sizeof *first, by_time);
}

/* The range must be the innermost open one of its name. */
static void end_range(Pairing *pairing, size_t index, int64_t end, uint32_t flags) {
    OpenRange *range = &pairing->open.items[index];
    Event event = range->bracket->event;
    event.end = end;
    event.flags |= flags;
    trace_add(pairing->trace, event);
    pairing->innermost[event.name] = range->same_name;
    range->bracket = NULL;
    while (pairing->open.count && !array_last(&pairing->open)->bracket)
        pairing->open.count--;
}

static bool is_balanced(const Bracket *first, const Bracket *end) {
    int64_t depth = 0;
    for (; first < end && depth >= 0; first++)
        depth += first->begins ? 1 : -1;
    return depth == 0;
}

/* An end closes the open range of its name, or with no name the innermost. Some writers give ends names of
 * their own, so where starts and ends balance, a name that matches nothing is taken for none. */
static void pair_group(Pairing *pairing, const Bracket *first, const Bracket *end) {
    bool balanced = is_balanced(first, end);
    for (const Bracket *bracket = first; bracket < end; bracket++) {
        StringId name = bracket->event.name;
        if (bracket->begins) {
            array_push(&pairing->open, (OpenRange){bracket, pairing->innermost[name]});
            pairing->innermost[name] = (uint32_t)pairing->open.count;
        } else if (pairing->open.count && name && pairing->innermost[name]) {
            end_range(pairing, pairing->innermost[name] - 1, bracket->event.start, 0);
        } else if (pairing->open.count && (!name || balanced)) {
            end_range(pairing, pairing->open.count - 1, bracket->event.start, 0);
        } else {
            pairing->unmatched++;
        }
    }
    for (; pairing->open.count; pairing->unclosed++)
        end_range(pairing, pairing->open.count - 1, pairing->last_time, FLAG_UNCLOSED);
}

void chrome_pair_brackets(Chrome *chrome) {
    Trace *trace = chrome->trace;
    if (!chrome->brackets.count)
        return;
    Pairing pairing = {.trace = trace,
                       .innermost = memory_new(pool_count(&trace->strings), sizeof *pairing.innermost),
                       .last_time = INT64_MIN};
    for (size_t i = chrome->first_event; i < trace->events.count; i++)
        pairing.last_time = MAX(pairing.last_time, trace->events.items[i].end);
    array_each (bracket, &chrome->brackets)
        pairing.last_time = MAX(pairing.last_time, bracket->event.start);

    array_sort(&chrome->brackets, by_group);
    const Bracket *all_end = chrome->brackets.items + chrome->brackets.count;
    for (Bracket *first = chrome->brackets.items, *end = first; first < all_end; first = end) {
        while (end < all_end && end->group == first->group)
            end++;
        sort_group(first, end);
        pair_group(&pairing, first, end);
    }
    trace_anomaly(trace, "unclosed-range", pairing.unclosed,
                  "Ranges that never ended were closed at the end of the trace.");
    trace_anomaly(trace, "unmatched-end", pairing.unmatched, "Range ends that had no start were left out.");
    array_free(&pairing.open);
    array_free(&chrome->brackets);
    free(pairing.innermost);
}
