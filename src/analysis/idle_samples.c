#include "analysis/idle_samples.h"

#include <string.h>

/* False if the thread's process has no stream. */
static bool mark_own_devices(const Trace *trace, const SampledThread *thread, bool *own) {
    bool any = false;
    memset(own, false, trace->devices.count);
    array_each (track, &trace->tracks)
        if (track->device != NO_ID && thread_is_of(thread, &trace->processes.items[track->process]))
            any = own[track->device] = true;
    return any;
}

bool *find_idle_samples(const Analysis *analysis) {
    const Trace *trace = analysis->trace;
    bool *idle = memory_new(trace->cpu.samples.count, sizeof *idle);
    bool *own = memory_new(trace->devices.count, sizeof *own), has_own = false;
    for (size_t i = 0; i < trace->cpu.samples.count; i++) {
        const StackSample *sample = &trace->cpu.samples.items[i];
        if (!i || sample[-1].thread != sample->thread)
            has_own = mark_own_devices(trace, &trace->cpu.threads.items[sample->thread], own);
        idle[i] = has_own;
        for (size_t device = 0; device < trace->devices.count && idle[i] == has_own; device++)
            if (own[device] || !has_own)
                idle[i] = !device_busy_between(&analysis->accounts[device], sample->time, sample->time + 1);
    }
    free(own);
    return idle;
}
