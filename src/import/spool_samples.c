#include "import/spool_samples.h"

#include "base/system.h"
#include "import/spool_stacks.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { THREAD_COUNTERS = COUNTER_KIND_COUNT - COUNTER_CPU_USE, LONGEST_PERIOD_NS = 1000000000 };

typedef struct {
    SampledThread thread;
    const PauseList *pauses;
    bool is_wanted;
    uint32_t id;                        /* in the trace, if it is wanted */
    uint32_t counters[THREAD_COUNTERS]; /* NO_ID until it has a step */
    int64_t carried[THREAD_COUNTERS];   /* into the window */
} LoggedThread;

typedef struct {
    Trace *trace;
    FILE *file;
    SampleWindow window;
    int64_t to_wall_clock;
    StringId host;
    const Pauses *pauses;
    LoggedStacks stacks;
    ARRAY(LoggedThread) threads;
    char text[UINT16_MAX + 2];
} SampleReader;

void sample_window_widen(SampleWindow *window, const SpoolRun *run, const SpoolProcess *process) {
    if (process->window_start == SPOOL_NEVER || strcmp(process->header.host, run->header.host) != 0)
        return;
    window->start = MIN(window->start, process->window_start);
    window->end = MAX(window->end, process->window_end);
}

/* The sampler itself keeps to --delay and --duration. */
static SampleWindow settle_window(SampleWindow window, const SpoolRun *run) {
    const int64_t start = run->header.start_ns, longest = LONGEST_PROFILE_NS / 2;
    if (!run->plan.iterations && !run->plan.profiler_api)
        window = (SampleWindow){start + CLAMP(run->plan.delay_ns, 0, longest), SPOOL_NEVER};
    return (SampleWindow){CLAMP(window.start, start, start + longest), MIN(window.end, start + longest)};
}

static bool in_window(const SampleReader *reader, int64_t time) {
    return time >= reader->window.start && time < reader->window.end;
}

static bool is_collected(const SampleReader *reader, const PauseList *pauses, int64_t time) {
    return in_window(reader, time) && !pause_list_holds(pauses, time + reader->to_wall_clock);
}

static bool next_entry(SampleReader *reader, SpoolEntry *entry) {
    if (!fread_unlocked(entry, sizeof *entry, 1, reader->file) ||
        fread_unlocked(reader->text, 1, entry->text_length, reader->file) != entry->text_length)
        return false;
    reader->text[entry->text_length] = reader->text[entry->text_length + 1] = '\0';
    return true;
}

static bool define_thread(SampleReader *reader, const SpoolEntry *entry) {
    if (entry->thread == reader->threads.count)
        array_push(
            &reader->threads,
            (LoggedThread){.thread = {entry->pid, entry->number, .host = reader->host},
                           .pauses = pauses_of_pid(reader->pauses, reader->trace, reader->host, entry->pid)});
    if (entry->thread >= reader->threads.count)
        return false;
    reader->threads.items[entry->thread].thread.name = trace_string(reader->trace, reader->text);
    return true;
}

/* False for a damaged entry. */
static bool survey_entry(SampleReader *reader, const SpoolEntry *entry) {
    switch (entry->kind) {
    case ENTRY_CODE:
        return logged_stacks_add_code(&reader->stacks, entry, reader->text);
    case ENTRY_FRAME:
        return logged_stacks_add_frame(&reader->stacks, entry);
    case ENTRY_THREAD:
        return define_thread(reader, entry);
    case ENTRY_SAMPLE:
        if (entry->thread >= reader->threads.count || entry->frame >= reader->stacks.frames.count)
            return false;
        reader->threads.items[entry->thread].is_wanted |=
            is_collected(reader, reader->threads.items[entry->thread].pauses, entry->value);
        return true;
    case ENTRY_COUNTER:
        return entry->thread < reader->threads.count && entry->variety >= COUNTER_CPU_USE &&
               entry->variety < COUNTER_KIND_COUNT;
    case ENTRY_RANK:
        return entry->thread < reader->threads.count && entry->amount >= 0 && entry->amount <= INT32_MAX;
    default:
        return entry->kind != 0;
    }
}

/* Takes the threads that have samples, and the main thread of their process, which has its counters. */
static void add_threads(SampleReader *reader) {
    Pool sampled = {0};
    array_each (logged, &reader->threads)
        if (logged->is_wanted)
            pool_intern(&sampled, &logged->thread.pid, sizeof logged->thread.pid);
    array_each (logged, &reader->threads) {
        logged->is_wanted |= logged->thread.number == logged->thread.pid &&
                             pool_find(&sampled, &logged->thread.pid, sizeof logged->thread.pid) != NO_ID;
        logged->id = (uint32_t)reader->trace->cpu.threads.count;
        memset(logged->counters, 0xff, sizeof logged->counters); /* NO_ID */
        if (logged->is_wanted)
            array_push(&reader->trace->cpu.threads, logged->thread);
    }
    pool_free(&sampled);
}

static uint32_t counter_of(SampleReader *reader, LoggedThread *thread, int index) {
    if (thread->counters[index] == NO_ID) {
        thread->counters[index] = trace_thread_counter(reader->trace, COUNTER_CPU_USE + index, thread->id);
        if (thread->carried[index])
            trace_sample(reader->trace, thread->counters[index], reader->window.start + reader->to_wall_clock,
                         thread->carried[index]);
    }
    return thread->counters[index];
}

/* A process that never loaded the collector is known only from here. */
static void take_rank(SampleReader *reader, const SampledThread *thread, int64_t rank) {
    Trace *trace = reader->trace;
    array_each (process, &trace->processes)
        if (process->input == trace->input && thread_is_of(thread, process) && process->rank != UNKNOWN)
            return;
    uint32_t id = trace_add_process(trace, thread->pid);
    Process *process = &trace->processes.items[id];
    process->name = thread->name;
    process->host = thread->host;
    process->rank = rank;
}

static void take_entry(SampleReader *reader, const SpoolEntry *entry) {
    CpuSamples *cpu = &reader->trace->cpu;
    bool is_inside = in_window(reader, entry->value);
    int64_t time = is_inside ? entry->value + reader->to_wall_clock : 0;
    if (entry->kind == ENTRY_CONCURRENCY && is_collected(reader, &reader->pauses->common, entry->value))
        cpu_samples_add_concurrency(cpu, (Concurrency){entry->threads_running, entry->amount});
    if (entry->kind == ENTRY_RANK && entry->thread < reader->threads.count)
        take_rank(reader, &reader->threads.items[entry->thread].thread, entry->amount);
    if ((entry->kind != ENTRY_SAMPLE && entry->kind != ENTRY_COUNTER) ||
        entry->thread >= reader->threads.count)
        return;
    LoggedThread *thread = &reader->threads.items[entry->thread];
    int index = entry->variety - COUNTER_CPU_USE;
    if (entry->kind == ENTRY_SAMPLE && is_collected(reader, thread->pauses, entry->value)) {
        uint32_t frame = logged_stacks_name(&reader->stacks, entry->frame);
        array_push(&cpu->samples, (StackSample){time, thread->id, frame});
    } else if (entry->kind == ENTRY_COUNTER && thread->is_wanted && is_inside) {
        trace_sample(reader->trace, counter_of(reader, thread, index), time, entry->amount);
    } else if (entry->kind == ENTRY_COUNTER && entry->value < reader->window.start) {
        thread->carried[index] = entry->amount;
    }
}

/* A file that is cut is no damage, as the job may still be running. */
static bool read_entries(SampleReader *reader) {
    SpoolEntry entry;
    int64_t sound = 0;
    bool damaged = false;
    while (next_entry(reader, &entry) && !(damaged = !survey_entry(reader, &entry)))
        sound++;
    add_threads(reader);
    fseek(reader->file, sizeof(SpoolSampling), SEEK_SET);
    while (sound-- && next_entry(reader, &entry))
        take_entry(reader, &entry);
    array_each (thread, &reader->threads)
        for (int index = 0; index < THREAD_COUNTERS; index++)
            if (thread->is_wanted && thread->carried[index])
                counter_of(reader, thread, index);
    return !damaged;
}

static int64_t bounded(int64_t count) {
    return CLAMP(count, 0, INT64_C(1) << 40);
}

/* A few Python stacks always change while they are read. */
static int64_t if_common(int64_t count, int64_t all) {
    return bounded(count) > bounded(all) / 10 ? bounded(count) : 0;
}

static void add_gaps(Trace *trace, const SpoolSampling *header) {
    trace_anomaly(trace, "sampling-refused", header->refusal[0] != '\0', "The CPU was not sampled: %.*s.",
                  (int)sizeof header->refusal, header->refusal);
    trace_anomaly(trace, "lost-sample", bounded(header->lost),
                  "The kernel dropped CPU samples or thread switches that were not read in time; lower the "
                  "rate, as in --sample=99, or raise ulimit -l.");
    trace->run.complete &= !header->stop_errno;
    trace_anomaly(trace, "sampling-stopped", header->stop_errno != 0, "CPU sampling stopped early: %s.",
                  header->stop_errno == SPOOL_AT_SIZE_LIMIT
                      ? "it reached its quarter of --max-size; raise that, or lower the rate"
                      : strerror(header->stop_errno));
    trace_anomaly(trace, "unknown-python", header->unknown_python[0] != '\0',
                  "%.*s has only native frames; Python frames need CPython 3.10 to 3.14, not free-threaded.",
                  (int)sizeof header->unknown_python, header->unknown_python);
    trace_anomaly(trace, "missed-python-stack",
                  if_common(header->missed_python_stacks, header->python_stacks),
                  "Some samples have no Python frames, as the interpreter could not be read in time or at "
                  "all; leave a CPU free, and keep kernel.yama.ptrace_scope below 2.");
    trace_anomaly(trace, "late-python-stack", if_common(header->late_python_stacks, header->python_stacks),
                  "Some Python stacks were read over 1 ms after their sample, so native code may be shown "
                  "under a later line; leave a CPU free.");
}

int64_t samples_read(const char *folder, const SpoolRun *run, SampleWindow window, const Pauses *pauses,
                     Trace *trace) {
    char *path = memory_format("%s/" SPOOL_SAMPLE_FILE, folder);
    FILE *file = open_to_read(path);
    free(path);
    if (!file && errno == ENOENT)
        return 0;
    size_t earlier = trace->cpu.samples.count;
    SpoolSampling header;
    bool whole = file && fread(&header, sizeof header, 1, file) &&
                 !memcmp(header.magic, SPOOL_SAMPLE_MAGIC, sizeof header.magic) && header.period_ns >= 0 &&
                 header.period_ns <= LONGEST_PERIOD_NS;
    if (whole) {
        Sampling sampling = {header.period_ns, .lost = header.lost,
                             .has_kernel_time = header.has_kernel_time};
        memcpy(sampling.hardware, header.hardware, sizeof sampling.hardware);
        trace_add_sampling(trace, &sampling);
        add_gaps(trace, &header);
        SampleReader reader = {trace,
                               file,
                               settle_window(window, run),
                               run->header.wall_ns - run->header.start_ns,
                               trace_string(trace, run->header.host),
                               pauses,
                               .stacks = {.trace = trace, .folder = folder}};
        whole = !header.period_ns || read_entries(&reader);
        logged_stacks_free(&reader.stacks);
        array_free(&reader.threads);
    }
    trace_anomaly(trace, "damaged-spool", !whole, "Damaged parts of the recording were left out.");
    trace->run.complete &= whole;
    if (file)
        fclose(file);
    return (int64_t)(trace->cpu.samples.count - earlier);
}
