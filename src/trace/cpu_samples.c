#include "trace/trace.h"

#include <inttypes.h>

void cpu_samples_free(CpuSamples *cpu) {
    pool_free(&cpu->functions);
    pool_free(&cpu->frames);
    array_free(&cpu->threads);
    array_free(&cpu->samples);
    array_free(&cpu->concurrency);
}

/* Keeps what a damaged file holds from overflowing. */
static void add_amount(int64_t *sum, int64_t amount) {
    const int64_t most = INT64_MAX / 32;
    *sum = MIN(*sum + CLAMP(amount, 0, most), most);
}

void trace_add_sampling(Trace *trace, const Sampling *run) {
    Sampling *all = &trace->cpu.sampling;
    if (!run->period_ns)
        return;
    if (!all->period_ns)
        *all = (Sampling){.period_ns = run->period_ns, .has_kernel_time = true};
    trace_anomaly(
        trace, "mixed-sample-rates", all->period_ns != run->period_ns,
        "The recordings were sampled at different rates, so the faster weigh more in the hotspots.");
    all->has_kernel_time &= run->has_kernel_time != 0;
    add_amount(&all->lost, run->lost);
    for (int i = 0; i < HARDWARE_COUNT; i++)
        add_amount(&all->hardware[i], run->hardware[i]);
}

uint32_t trace_thread_counter(Trace *trace, CounterKind kind, uint32_t thread) {
    array_push(&trace->counters, (Counter){.kind = kind, .device = NO_ID, .thread = thread});
    return (uint32_t)trace->counters.count - 1;
}

void trace_name_thread_counters(Trace *trace) {
    array_each (sample, &trace->samples)
        if (trace->counters.items[sample->counter].kind == COUNTER_CPU_USE)
            sample->value = MIN(sample->value, 100) * 1000;
    array_each (counter, &trace->counters) {
        if (counter->kind < COUNTER_CPU_USE)
            continue;
        const SampledThread *thread = &trace->cpu.threads.items[counter->thread];
        bool is_use = counter->kind == COUNTER_CPU_USE;
        char *name = memory_format("%s%s %" PRId64, counter_titles[counter->kind],
                                   is_use                              ? " (%), thread"
                                   : counter->kind == COUNTER_RESIDENT ? ", pid"
                                                                       : " a second, pid",
                                   thread->number);
        *counter = (Counter){.kind = is_use ? COUNTER_NUMBER : COUNTER_BYTES,
                             .device = NO_ID,
                             .name = trace_string(trace, name)};
        free(name);
    }
}

uint32_t cpu_samples_frame(CpuSamples *cpu, uint32_t caller, Function function, uint32_t line, bool inlined) {
    StackFrame frame = {caller, pool_intern(&cpu->functions, &function, sizeof function), line, inlined};
    return pool_intern(&cpu->frames, &frame, sizeof frame);
}

void cpu_samples_add_concurrency(CpuSamples *cpu, Concurrency level) {
    if (level.threads < 0 || level.threads > MOST_PROCESSORS)
        return;
    for (int64_t threads = (int64_t)cpu->concurrency.count; threads <= level.threads; threads++)
        array_push(&cpu->concurrency, (Concurrency){threads, 0});
    add_amount(&cpu->concurrency.items[level.threads].ns, level.ns);
}

void cpu_samples_extent(const CpuSamples *cpu, int64_t *first, int64_t *last) {
    array_each (sample, &cpu->samples) {
        *first = MIN(*first, sample->time);
        *last = MAX(*last, sample->time + 1);
    }
}

static int by_thread_and_time(const void *left, const void *right) {
    const StackSample *a = left, *b = right;
    return a->thread != b->thread ? COMPARE(a->thread, b->thread) : COMPARE(a->time, b->time);
}

void cpu_samples_finish(CpuSamples *cpu, int64_t origin) {
    array_sort(&cpu->samples, by_thread_and_time);
    array_each (sample, &cpu->samples) {
        sample->time -= origin;
        cpu->threads.items[sample->thread].samples++;
    }
    cpu->sampling.samples = (int64_t)cpu->samples.count;
}
