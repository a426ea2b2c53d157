/* What keeps a GPU from computing. An idle GPU's cause is the stored one, which the findings read too. */
#include "base/units.h"
#include "dlperf/findings.h"
#include "dlperf/profile.h"

enum { MOST_CALLS_READ = 256 };

/* Of the GPUs that a process uses, or of all for NULL. */
static void add_idle(IdleAccount *sum, Profile *profile, const Process *user, int64_t start, int64_t end) {
    const Catalog *catalog = profile_catalog(profile);
    bool *counted = memory_new(catalog->devices.count, sizeof *counted);
    array_each (track, &catalog->tracks) {
        if (track->device == NO_ID || counted[track->device] ||
            (user && catalog->processes.items[track->process].id_space != user->id_space))
            continue;
        counted[track->device] = true;
        IdleAccount idle = profile_idle(profile, track->device, start, end);
        for (int cause = 0; cause < IDLE_CAUSE_COUNT; cause++)
            sum->ns[cause] = MIN(sum->ns[cause] + idle.ns[cause], INT64_MAX / 2);
    }
    free(counted);
}

static void add_scope_idle(IdleAccount *sum, Profile *profile, const Focus *focus, const Scope *scope) {
    const Process *process = catalog_lane_process(profile_catalog(profile), scope->lane);
    if (focus->rank == UNKNOWN || process->rank == focus->rank)
        add_idle(sum, profile, process, scope->start, scope_finish(scope));
}

/* Of many calls, only some that are spread evenly in time. */
static void add_network_idle(IdleAccount *sum, Profile *profile, const Focus *focus) {
    const Catalog *catalog = profile_catalog(profile);
    int64_t end = MIN(focus->end, catalog->run.duration_ns), from = focus->start, after_id = -1;
    bool many = catalog->networks.items[focus->network].calls > MOST_CALLS_READ;
    int64_t stride = many ? (end - from) / MOST_CALLS_READ : 0;
    Scope call;
    for (int read = 0;
         read < MOST_CALLS_READ &&
         profile_scope_beside(profile, SCOPE_CALL, focus->network, from, after_id, FORWARD, &call) &&
         call.start <= end;
         read++) {
        add_scope_idle(sum, profile, focus, &call);
        from = call.start + stride;
        after_id = call.id;
    }
}

static IdleCause main_idle_cause(Profile *profile, const Focus *focus) {
    IdleAccount sum = {0};
    Scope scope;
    if (profile_scope(profile, SCOPE_CALL, focus->call, &scope) ||
        profile_scope(profile, SCOPE_ITERATION, focus->iteration, &scope))
        add_scope_idle(&sum, profile, focus, &scope);
    else if (focus->network != NO_ID)
        add_network_idle(&sum, profile, focus);
    else
        add_idle(&sum, profile, NULL, focus->start,
                 MIN(focus->end, profile_catalog(profile)->run.duration_ns));
    IdleCause order[IDLE_CAUSE_COUNT];
    return idle_causes_by_size(&sum, order) ? order[0] : IDLE_UNKNOWN;
}

bool describe_bottleneck(Buffer *out, Profile *profile, const Focus *focus, const Measure *measure) {
    static const char *const busy_causes[GPU_PART_COUNT] = {
        [GPU_COMMUNICATION] = "the GPU is in collectives, or waiting for its peers",
        [GPU_COPY] = "the GPU is moving data",
        [GPU_MEMSET] = "the GPU is clearing memory",
        [GPU_OTHER_WORK] = "the GPU is busy with work launched elsewhere",
    };
    static const char *const idle_causes[IDLE_CAUSE_COUNT] = {
        [IDLE_DATA_LOADING] = "the GPU is waiting for data loading",
        [IDLE_OWN_CODE] = "the GPU is waiting for the host's own code",
        [IDLE_ALLOCATION] = "the host is allocating memory",
        [IDLE_MODULE_LOADING] = "the host is loading a module",
        [IDLE_SYNC] = "syncs drain the GPU's queue",
        [IDLE_LAUNCHING] = "the GPU is waiting for launches",
        [IDLE_OTHER_CALL] = "the host is in slow CUDA calls",
        [IDLE_OTHER_STREAM] = "the GPU is waiting on another stream",
        [IDLE_QUEUED] = "queued work is slow to start",
        [IDLE_PROFILER] = "the GPU is waiting for the profiler",
        [IDLE_UNKNOWN] = "the trace does not show why",
    };
    int part = GPU_COMMUNICATION;
    for (int other = part; other < GPU_PART_COUNT; other++)
        part = measure->gpu[other] > measure->gpu[part] ? other : part;
    if (!measure->operations || measure->gpu[part] * 5 < measure->network_ns)
        return false;
    buffer_printf(out, "%s %s: %s", gpu_part_names[part],
                  format_percent(ratio_of(measure->gpu[part], measure->network_ns), 0).text,
                  part == GPU_IDLE ? idle_causes[main_idle_cause(profile, focus)] : busy_causes[part]);
    return true;
}
