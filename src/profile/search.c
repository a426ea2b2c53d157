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
    filter->knows_rows = false;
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

bool filter_may_accept(Filter *filter, Profile *profile, uint32_t lane) {
    if (!filter->knows_rows)
        filter->rows = filter->text[0] ? store_rows_naming(profile, filter->text) : UINT32_MAX;
    filter->knows_rows = !profile_interrupted(profile);
    return filter->rows >> profile_catalog(profile)->lanes.items[lane].row & 1;
}

void filter_free(Filter *filter) {
    array_free(&filter->verdicts);
}

typedef struct {
    Profile *profile;
    const SearchTerms *terms;
    const StoredEvent *from;
    Direction direction;
    int64_t window_start;
    StoredEvent best;
    bool found;
} Search;

static int compare_events(const StoredEvent *a, const StoredEvent *b) {
    if (a->start != b->start)
        return COMPARE(a->start, b->start);
    return a->lane != b->lane ? COMPARE(a->lane, b->lane) : COMPARE(a->tie, b->tie);
}

static bool consider(void *context, const StoredEvent *event) {
    Search *search = context;
    if (event->start < search->window_start || compare_events(event, search->from) != search->direction)
        return true;
    for (size_t i = 0; i < LENGTH(search->terms->filters); i++)
        if (search->terms->filters[i] && !filter_accepts(search->terms->filters[i], search->profile, event))
            return true;
    if (!search->found || compare_events(&search->best, event) == search->direction)
        search->best = *event;
    search->found = true;
    return search->direction == BACKWARD;
}

static bool may_match(Profile *profile, const SearchTerms *terms, uint32_t lane) {
    for (size_t i = 0; i < LENGTH(terms->filters); i++)
        if (terms->filters[i] && !filter_may_accept(terms->filters[i], profile, lane))
            return false;
    return true;
}

/* The window doubles until it holds a match, so the cost follows the distance to it. */
bool profile_search(Profile *profile, const SearchTerms *terms, const StoredEvent *from, Direction direction,
                    StoredEvent *found) {
    int64_t duration = profile_catalog(profile)->run.duration_ns;
    Search search = {.profile = profile, .terms = terms, .from = from, .direction = direction};
    int64_t edge = direction == FORWARD ? MAX(from->start, 0) : MIN(from->start, duration) + 1;
    double gone = 0, whole_way = MAX((double)(direction == FORWARD ? duration - edge : edge), 1);
    for (int64_t width = FIRST_WINDOW_NS; !search.found && !profile_interrupted(profile); width *= 2) {
        if (direction == FORWARD ? edge > duration : edge <= 0)
            break;
        search.window_start = direction == FORWARD ? edge : edge - width;
        for (uint32_t i = 0; i < terms->lane_count; i++) {
            double part = MIN((double)width, whole_way - gone) * i / terms->lane_count;
            profile_set_progress(profile, (gone + part) / whole_way);
            if (may_match(profile, terms, terms->first_lane + i))
                profile_scan(profile, terms->first_lane + i, search.window_start, search.window_start + width,
                             consider, &search);
        }
        gone += (double)width;
        edge += direction * width;
    }
    profile_set_progress(profile, 0);
    *found = search.best;
    return search.found && !profile_interrupted(profile);
}
