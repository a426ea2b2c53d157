/* Filters, and finding the next event that passes one. */
#include "base/units.h"
#include "dlperf/profile.h"
#include "store/store.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { UNTESTED, ACCEPTED, REJECTED, FIRST_WINDOW_NS = 1 << 16, MOST_CACHED_LABELS = 1 << 26 };

bool filter_parse(Filter *filter, const char *query) {
    /* A ">" counts only before a digit, because kernel names hold it too. */
    const char *mark = strrchr(query, '>'), *duration = mark ? mark + 1 + strspn(mark + 1, " ") : "";
    int64_t least_ns = 0;
    size_t length = strlen(query);
    if (isdigit((unsigned char)*duration)) {
        if (!parse_duration(duration, &least_ns))
            return false;
        for (length = (size_t)(mark - query); length && query[length - 1] == ' ';)
            length--;
    }
    snprintf(filter->text, sizeof filter->text, "%.*s", (int)length, query);
    filter->least_ns = least_ns;
    filter->verdicts.count = 0;
    return true;
}

static bool name_matches(const Filter *filter, Profile *profile, uint32_t label) {
    return strcasestr(profile_string(profile, profile_label(profile, label)->name), filter->text);
}

bool filter_accepts(Filter *filter, Profile *profile, const StoredEvent *event) {
    if (event->end - event->start < filter->least_ns)
        return false;
    if (!filter->text[0])
        return true;
    if (event->label >= MOST_CACHED_LABELS)
        return name_matches(filter, profile, event->label);
    while (filter->verdicts.count <= event->label)
        array_push(&filter->verdicts, UNTESTED);
    uint8_t *verdict = &filter->verdicts.items[event->label];
    if (*verdict == UNTESTED)
        *verdict = name_matches(filter, profile, event->label) ? ACCEPTED : REJECTED;
    return *verdict == ACCEPTED;
}

void filter_free(Filter *filter) {
    array_free(&filter->verdicts);
}

typedef struct {
    Profile *profile;
    Filter *filter, *also;
    const StoredEvent *from;
    Direction direction;
    StoredEvent best;
    bool found;
} Search;

static int compare_events(const StoredEvent *a, const StoredEvent *b) {
    if (a->start != b->start)
        return COMPARE(a->start, b->start);
    return a->lane != b->lane ? COMPARE(a->lane, b->lane) : COMPARE(a->tie, b->tie);
}

typedef struct {
    Search *search;
    int64_t start;
} Window;

static bool consider(void *context, const StoredEvent *event) {
    const Window *window = context;
    Search *search = window->search;
    if (event->start < window->start || compare_events(event, search->from) != search->direction ||
        !filter_accepts(search->filter, search->profile, event) ||
        (search->also && !filter_accepts(search->also, search->profile, event)))
        return true;
    if (!search->found || compare_events(&search->best, event) == search->direction)
        search->best = *event;
    search->found = true;
    return search->direction == BACKWARD;
}

/* The window doubles until it holds a match, so the cost follows the distance to it. */
bool profile_search(Profile *profile, Filter *filter, Filter *also, const StoredEvent *from,
                    Direction direction, StoredEvent *found) {
    const Catalog *catalog = profile_catalog(profile);
    Search search = {profile, filter, also, from, direction, {0}, false};
    int64_t edge =
        direction == FORWARD ? MAX(from->start, 0) : MIN(from->start, catalog->run.duration_ns) + 1;
    for (int64_t width = FIRST_WINDOW_NS; !search.found && !store_interrupted(profile); width *= 2) {
        if (direction == FORWARD ? edge > catalog->run.duration_ns : edge <= 0)
            break;
        Window window = {&search, direction == FORWARD ? edge : edge - width};
        for (uint32_t lane = 0; lane < catalog->lanes.count; lane++)
            profile_scan(profile, lane, window.start, window.start + width, consider, &window);
        edge += direction * width;
    }
    *found = search.best;
    return search.found && !store_interrupted(profile);
}
