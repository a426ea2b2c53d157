/* The section that says why one iteration of the main loop took longer than the median one. */
#include "base/units.h"
#include "dlperf/iterations.h"
#include "report/values.h"

/* Unless asked, a report does not scan iterations larger than this, or explain a smaller excess. */
enum { MOST_EVENTS_UNASKED = 200000, LEAST_PERCENT_UNASKED = 110 };

typedef struct {
    Lap lap, median;
    uint32_t process;
} Choice;

/* The numbered iteration or else the slowest, in the process where it exceeds the median most. */
static bool choose(const Report *report, Choice *best) {
    const Catalog *catalog = profile_catalog(report->profile);
    const Focus *focus = &report->options->focus;
    bool found = false;
    for (uint32_t process = 0; process < catalog->processes.count; process++) {
        const Process *own = &catalog->processes.items[process];
        if (own->id_space != process || (focus->rank != UNKNOWN && own->rank != focus->rank))
            continue;
        Series series = profile_series(report->profile, catalog->outline.main_loop, process);
        size_t index = focus->iteration_number ? focus->iteration_number - 1 : series.slowest;
        if (index < series.laps.count) {
            Choice choice = {series.laps.items[index], series.laps.items[series.median], process};
            if (!found || choice.lap.ns - choice.median.ns > best->lap.ns - best->median.ns)
                *best = choice;
            found = true;
        }
        array_free(&series.laps);
    }
    return found;
}

static const char *keep(Report *report, Buffer *text) {
    const char *kept = arena_copy(&report->arena, buffer_text(text), text->count);
    text->count = 0;
    return kept;
}

void build_slow_iteration(Report *report) {
    static const Field fields[] = {{"cause", "Cause"},
                                   {"where", "Where"},
                                   {"extra_ns", "Extra"},
                                   {"time_ns", "This one"},
                                   {"median_ns", "Median one"},
                                   {"calls", "Calls"},
                                   {"median_calls", "Usually"},
                                   {"start_ns", NULL},
                                   {"iteration", NULL},
                                   {"median_iteration", NULL},
                                   {"rank", NULL}};
    Section *section = BEGIN_SECTION(report, SECTION_SLOW_ITERATION, "Slow iteration", fields);
    Profile *profile = report->profile;
    const Catalog *catalog = profile_catalog(profile);
    bool asked = report->options->sections || report->options->focus.iteration_number;
    Choice choice = {0};
    Scope iteration, median;
    if (!report_has(report, SECTION_SLOW_ITERATION) || catalog->outline.main_loop == NO_ID ||
        (!asked && catalog->run.events / MOST_EVENTS_UNASKED >
                       catalog->loops.items[catalog->outline.main_loop].iterations) ||
        !choose(report, &choice) ||
        (!asked && choice.lap.ns * 100 <= choice.median.ns * LEAST_PERCENT_UNASKED) ||
        !profile_scope(profile, SCOPE_ITERATION, choice.lap.id, &iteration) ||
        !profile_scope(profile, SCOPE_ITERATION, choice.median.id, &median))
        return;

    Buffer text = {0};
    int64_t rank = catalog->processes.items[choice.process].rank;
    buffer_printf(&text, "Iteration %u", iteration.number);
    if (rank != UNKNOWN && catalog->processes.count > 1)
        buffer_printf(&text, " of rank %lld", (long long)rank);
    buffer_printf(&text, " took %s, against %s for the median one", format_duration(choice.lap.ns).text,
                  format_duration(choice.median.ns).text);
    section->title = keep(report, &text);
    IterationPartArray parts = profile_explain_iteration(profile, &iteration, &median);
    array_each (part, &parts) {
        describe_iteration_part(&text, profile, &part->key);
        const char *cause = keep(report, &text);
        ADD_ROW(section, word(cause), word(where_names[part->key.where]), duration(part->ns[0] - part->ns[1]),
                duration(part->ns[0]), duration(part->ns[1]), number(part->calls[0]), number(part->calls[1]),
                number(part->calls[0] ? part->start[0] : UNKNOWN), number(iteration.number),
                number(median.number), number(rank));
    }
    array_free(&parts);
    array_free(&text);
}
