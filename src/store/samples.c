/* Samples are stored by thread in blocks. Each is the time since the one before, and frame << 1 | GPU idle.
 */
#include "store/samples.h"

#include "analysis/idle_samples.h"
#include "store/reader.h"
#include "store/writer.h"

enum { SAMPLES_IN_A_BLOCK = 512 };

static void write_frames(Writer *writer, const CpuSamples *cpu) {
    CountedFrame *frames = memory_new(pool_count(&cpu->frames), sizeof *frames);
    for (uint32_t id = 0; id < pool_count(&cpu->frames); id++)
        frames[id].frame = *(const StackFrame *)pool_get(&cpu->frames, id);
    array_each (sample, &cpu->samples)
        frames[sample->frame].samples++;
    write_rows(writer, &stack_frame_table, frames, NULL, pool_count(&cpu->frames));
    free(frames);
}

static void write_blocks(Writer *writer, const CpuSamples *cpu) {
    const StackSample *samples = cpu->samples.items;
    bool *idle = find_idle_samples(writer->analysis);
    sqlite3_stmt *insert = writer_prepare(writer, "INSERT INTO sample_block VALUES (?,?,?)");
    Buffer blob = {0};
    for (size_t first = 0, next = 0; first < cpu->samples.count && !writer->failed; first = next) {
        /* Equal times stay together, so that no two blocks start at once. */
        for (blob.count = 0;
             next < cpu->samples.count && samples[next].thread == samples[first].thread &&
             (next - first < SAMPLES_IN_A_BLOCK || samples[next].time == samples[next - 1].time);
             next++) {
            buffer_append_varint(&blob,
                                 next > first ? (uint64_t)(samples[next].time - samples[next - 1].time) : 0);
            buffer_append_varint(&blob, (uint64_t)samples[next].frame << 1 | idle[next]);
        }
        sqlite3_bind_int64(insert, 1, samples[first].thread);
        sqlite3_bind_int64(insert, 2, samples[first].time);
        sqlite3_bind_blob(insert, 3, blob.items, (int)blob.count, SQLITE_STATIC);
        writer_step(writer, insert);
    }
    sqlite3_finalize(insert);
    array_free(&blob);
    free(idle);
}

void write_samples(Writer *writer) {
    const CpuSamples *cpu = &writer->analysis->trace->cpu;
    write_rows(writer, &sampling_table, &cpu->sampling, NULL, 1);
    write_rows(writer, &sampled_thread_table, cpu->threads.items, NULL, cpu->threads.count);
    write_rows(writer, &concurrency_table, cpu->concurrency.items, NULL, cpu->concurrency.count);
    write_rows(writer, &function_table, NULL, &cpu->functions, pool_count(&cpu->functions));
    write_frames(writer, cpu);
    write_blocks(writer, cpu);
}

Stacks profile_stacks(Profile *profile) {
    Stacks stacks = {0};
    reader_scan_table(profile, &function_table, &stacks.functions);
    reader_scan_table(profile, &stack_frame_table, &stacks.frames);
    reader_load(profile, &concurrency_table, &stacks.concurrency);
    int64_t samples = 0;
    for (uint32_t id = 0; id < stacks.frames.count && !profile->failed; id++) {
        const CountedFrame *counted = &stacks.frames.items[id];
        samples += counted->samples;
        if (counted->frame.function >= stacks.functions.count ||
            samples > profile->catalog.sampling.samples ||
            (counted->frame.caller != NO_ID && counted->frame.caller >= id))
            reader_fail(profile, "a stack is inconsistent");
    }
    if (profile->failed)
        stacks.frames.count = 0;
    return stacks;
}

void store_scan_samples(Profile *profile, uint32_t thread, int64_t start, int64_t end, size_t frame_count,
                        SampleVisitor *visit, void *context) {
    sqlite3_stmt *query = READER_QUERY(
        profile, NULL,
        "SELECT start_ns, samples FROM sample_block WHERE thread = ?1 AND start_ns < ?3 AND start_ns >= "
        "coalesce((SELECT max(start_ns) FROM sample_block WHERE thread = ?1 AND start_ns BETWEEN 0 AND ?2), ?2) "
        "ORDER BY start_ns",
        thread, start, end);
    while (reader_scan_step(profile, query)) {
        ByteReader in = column_bytes(query, 1);
        for (int64_t time = sqlite3_column_int64(query, 0); in.next != in.end && time < end;) {
            uint64_t step = read_varint(&in), sample = read_varint(&in);
            if (in.failed || step >= (uint64_t)LONGEST_PROFILE_NS || sample >> 1 >= frame_count) {
                reader_fail(profile, "its samples are unreadable");
                return;
            }
            time += (int64_t)step;
            if (time >= start && time < end)
                visit(context, time, (uint32_t)(sample >> 1), sample & 1);
        }
    }
}

typedef struct {
    CpuSamples *cpu;
    int64_t origin;
    uint32_t *frames; /* the trace's id for each of the profile's */
} SampleRestorer;

static void restore_sample(void *context, int64_t time, uint32_t frame, bool gpu_idle) {
    (void)gpu_idle;
    SampleRestorer *restorer = context;
    uint32_t thread = (uint32_t)restorer->cpu->threads.count - 1;
    array_push(&restorer->cpu->samples,
               (StackSample){time + restorer->origin, thread, restorer->frames[frame]});
}

static StringId restore_string(Profile *profile, Trace *trace, StringId id) {
    return trace_string(trace, profile_string(profile, id));
}

void store_restore_samples(Profile *profile, Trace *trace) {
    const Catalog *catalog = &profile->catalog;
    Stacks stacks = profile_stacks(profile);
    SampleRestorer restorer = {&trace->cpu, catalog->run.origin_ns,
                               memory_new(stacks.frames.count, sizeof(uint32_t))};
    trace_add_sampling(trace, &catalog->sampling);
    array_each (level, &stacks.concurrency)
        cpu_samples_add_concurrency(&trace->cpu, *level);
    array_each (function, &stacks.functions) {
        function->name = restore_string(profile, trace, function->name);
        function->file = restore_string(profile, trace, function->file);
        function->library = restore_string(profile, trace, function->library);
    }
    for (size_t id = 0; id < stacks.frames.count; id++) {
        const StackFrame *frame = &stacks.frames.items[id].frame;
        restorer.frames[id] =
            cpu_samples_frame(&trace->cpu, frame->caller == NO_ID ? NO_ID : restorer.frames[frame->caller],
                              stacks.functions.items[frame->function], frame->line, frame->inlined);
    }
    for (uint32_t id = 0; id < catalog->sampled_threads.count; id++) {
        const SampledThread *stored = &catalog->sampled_threads.items[id];
        SampledThread thread = {stored->pid, stored->number, restore_string(profile, trace, stored->name),
                                restore_string(profile, trace, stored->host), 0};
        array_push(&trace->cpu.threads, thread);
        store_scan_samples(profile, id, 0, catalog->run.duration_ns, stacks.frames.count, restore_sample,
                           &restorer);
    }
    free(restorer.frames);
    stacks_free(&stacks);
}

void stacks_free(Stacks *stacks) {
    array_free(&stacks->functions);
    array_free(&stacks->frames);
    array_free(&stacks->concurrency);
}
