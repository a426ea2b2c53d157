/* Gives each sampled thread its CPU use, and each main thread its process's memory and I/O. */
#include "views/timeline_rows.h"

#include <inttypes.h>

enum { MOST_OPEN_PROCESSES = 4, LEAST_OPEN_SHARE = 20 };

static Group *annotated_group(Rows *rows, size_t count, const Catalog *catalog, const SampledThread *thread) {
    for (Group *group = rows->groups.items; count--; group++) {
        const Track *track = group->rows.count ? &catalog->tracks.items[group->rows.items->track] : NULL;
        if (track && track->device == NO_ID && track->number == thread->number && !group->counters.count &&
            thread_is_of(thread, &catalog->processes.items[track->process]))
            return group;
    }
    return NULL;
}

static char *title_of(Profile *profile, const SampledThread *thread) {
    const char *name = profile_string(profile, thread->name);
    if (thread->number == thread->pid)
        return memory_format("CPU main %s · pid %" PRId64, name, thread->pid);
    return memory_format("CPU %" PRId64 " %s · pid %" PRId64, thread->number, name, thread->pid);
}

void rows_add_usage(Rows *rows, Profile *profile) {
    const Catalog *catalog = profile_catalog(profile);
    IdArray *counters = memory_new(catalog->sampled_threads.count, sizeof *counters);
    for (CounterKind kind = COUNTER_CPU_USE; kind < COUNTER_KIND_COUNT; kind++)
        for (uint32_t id = 0; id < catalog->counters.count; id++)
            if (catalog->counters.items[id].kind == kind)
                array_push(&counters[catalog->counters.items[id].thread], id);
    size_t annotated = rows->groups.count, open = annotated;
    for (size_t id = 0; id < catalog->sampled_threads.count; id++) {
        const SampledThread *thread = &catalog->sampled_threads.items[id];
        if (!counters[id].count)
            continue;
        Group *group = annotated_group(rows, annotated, catalog, thread);
        if (group)
            group->counters = counters[id];
        else
            array_push(&rows->groups, (Group){.title = title_of(profile, thread),
                                              .device = NO_ID,
                                              .counters = counters[id],
                                              .folded = counters[id].count == 1 ||
                                                        (id && thread->samples < catalog->sampling.samples /
                                                                                     LEAST_OPEN_SHARE) ||
                                                        open++ >= MOST_OPEN_PROCESSES});
    }
    free(counters);
}
