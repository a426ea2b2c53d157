/* A small recording, written from the format's own structs. */
#include "dlperf/spool.h"
#include "dlperf/spool_samples.h"
#include "fuzz.h"

#include <string.h>
#include <sys/stat.h>

#define START INT64_C(1000000000)
enum { PID = 40, ITERATIONS = 3, ITERATION_NS = 10000 };

static SpoolHeader header(const char *magic) {
    SpoolHeader made = {"", SPOOL_VERSION, PID, START, 1700000000 * START, START + 100000, "node"};
    memcpy(made.magic, magic, sizeof made.magic);
    return made;
}

static void add_record(Buffer *chunk, SpoolKind kind, SpoolText name, void *record, size_t size) {
    memcpy(record, &(SpoolRecord){kind, (uint16_t)(size / 8), name}, sizeof(SpoolRecord));
    buffer_append(chunk, record, size);
}

#define ADD(kind, name, Type, ...) add_record(chunk, kind, name, &(Type){__VA_ARGS__}, sizeof(Type))

static SpoolText text(Buffer *chunk, const char *words) {
    SpoolText offset = (SpoolText)chunk->count;
    char record[128] = "";
    memcpy(record + sizeof(SpoolRecord), words, strlen(words) + 1);
    add_record(chunk, SPOOL_TEXT, (SpoolText)strlen(words), record, (strlen(words) / 8 + 2) * 8);
    return offset;
}

static void add_iterations(Buffer *chunk) {
    SpoolText ranges[] = {text(chunk, "iteration"), text(chunk, "predict:net"), text(chunk, "layer:Conv:a")};
    SpoolText launch = text(chunk, "cudaLaunchKernel_v7000"), copy = text(chunk, "cuMemcpyAsync");
    SpoolText kernel = text(chunk, "_Z4convPf"), wait = text(chunk, "Stream Sync");
    for (uint32_t i = 1; i <= ITERATIONS; i++) {
        int64_t at = START + (int64_t)i * ITERATION_NS;
        for (uint32_t depth = 0; depth < LENGTH(ranges); depth++)
            ADD(SPOOL_PUSH, ranges[depth], SpoolAnnotation, .time = at + depth, .range = i * 3 + depth);
        ADD(SPOOL_RUNTIME_CALL, launch, SpoolCall, {0}, at + 100, at + 200, PID, 2 * i);
        ADD(SPOOL_DRIVER_CALL, copy, SpoolCall, {0}, at + 300, at + 400, PID, 2 * i + 1);
        ADD(SPOOL_KERNEL, kernel, SpoolKernel, {{0}, at + 500, at + 3000, 0, 1, 7, 2 * i, i - 1}, {2, 1, 1},
            {32, 1, 1}, 16, 0);
        ADD(i == 1 ? SPOOL_MEMSET : SPOOL_COPY, 0, SpoolTransfer,
            {{0}, at + 2000, at + 4000, 0, 1, 8, 2 * i + 1, 0}, 64, 0, 1, 2, 3, 0);
        ADD(SPOOL_WAIT, wait, SpoolOperation, {0}, at + 600, at + 900, 0, 1, 7, 2 * i, 0);
        ADD(i == 2 ? SPOOL_RELEASE : SPOOL_ALLOCATION, 0, SpoolMemory, {0}, at, 4096, 256, 0, 0);
        ADD(SPOOL_SHORT_PUSH, ranges[2], SpoolShortPush, .offset_ns = 4500);
        ADD(SPOOL_SHORT_POP, 4600, SpoolRecord, 0);
        for (uint32_t depth = 0; depth < LENGTH(ranges); depth++)
            ADD(SPOOL_POP, 0, SpoolMoment, .time = at + 5000 + depth);
    }
}

static void add_records(Buffer *chunk) {
    SpoolText name = text(chunk, "main"), domain = text(chunk, "TensorRT");
    SpoolText loop = text(chunk, "loop:steps"), note = text(chunk, "some-kind Some words.");
    ADD(SPOOL_THREAD_BEGIN, 0, SpoolThread, .thread = PID);
    ADD(SPOOL_THREAD_NAME, name, SpoolThread, .thread = PID);
    ADD(SPOOL_CLOCK_PAIR, 0, SpoolClockPair, {0}, START, START, 10);
    ADD(SPOOL_DEVICE, name, SpoolDevice, {0}, {1}, 1 << 30, 0, 4, 1, 0);
    ADD(SPOOL_STRAY_POP, 0, SpoolMoment, .time = START + 1);
    ADD(SPOOL_EARLIER_PUSH, loop, SpoolAnnotation, .time = START + 2);
    ADD(SPOOL_RANGE_START, name, SpoolAnnotation, {0}, START + 3, domain, 1);
    ADD(SPOOL_GRAPH_NODE, 0, SpoolGraphNode, {0}, START + 4, 1, 0, 0, PID, 0, 0);
    ADD(SPOOL_CAPTURED_RANGE, name, SpoolGraphNode, {0}, START + 4, 1, 0, domain, PID, 1, 0);
    ADD(SPOOL_GRAPH_NODE, 0, SpoolGraphNode, {0}, START + 5, 2, 1, 0, PID, 0, 0);
    ADD(SPOOL_RANGE_END, 0, SpoolAnnotation, .time = START + 6, .range = 1);
    ADD(SPOOL_MARK, name, SpoolAnnotation, .time = START + 7);
    ADD(SPOOL_OVERHEAD, name, SpoolCall, {0}, START + 8, START + 9, PID, 0);
    ADD(SPOOL_NOTE, note, SpoolMoment, .time = START + 9);
    ADD(SPOOL_NODE_FILE, name, SpoolMoment, .time = START + 9);
    add_iterations(chunk);
    ADD(SPOOL_CLOCK_PAIR, 0, SpoolClockPair, {0}, START + 90000, START + 90000, 10);
    ADD(SPOOL_THREAD_END, 0, SpoolMoment, .time = START + 90000);
}

static void make_process(Buffer *file) {
    SpoolProcess process = {header(SPOOL_PROCESS_MAGIC), .window_start = START, .window_end = SPOOL_NEVER,
                            .name = "app", .cupti.state = SPOOL_CUPTI_TRACING};
    SpoolChunk head = {SPOOL_CHUNK_MAGIC, SPOOL_ALIGNMENT, 0, 0, PID};
    Buffer chunk = {0};
    buffer_append(&chunk, &head, sizeof head);
    add_records(&chunk);
    head.committed = (uint32_t)chunk.count;
    memcpy(chunk.items, &head, sizeof head);
    buffer_append(file, &process, sizeof process);
    while (file->count < SPOOL_ALIGNMENT)
        array_push(file, '\0');
    buffer_append(file, chunk.items, chunk.count);
    array_free(&chunk);
}

static void add_entry(Buffer *file, SpoolEntry entry, const char *words) {
    buffer_append(file, &entry, sizeof entry);
    buffer_append(file, words, entry.text_length);
}

static void make_samples(Buffer *file) {
    SpoolSampling sampling = {SPOOL_SAMPLE_MAGIC, .period_ns = 1000};
    buffer_append(file, &sampling, sizeof sampling);
    add_entry(file, (SpoolEntry){ENTRY_CODE, FUNCTION_PYTHON, .text_length = 8}, "f\0ab.py");
    add_entry(file, (SpoolEntry){ENTRY_FRAME, .caller = NO_ID, .code = 0, .value = 3}, "");
    add_entry(file, (SpoolEntry){ENTRY_FRAME, .caller = 0, .code = 0, .value = 4}, "");
    add_entry(file, (SpoolEntry){ENTRY_THREAD, .text_length = 8, .pid = PID, .number = PID}, "workers");
    for (uint32_t i = 1; i <= ITERATIONS; i++) {
        int64_t at = START + (int64_t)i * ITERATION_NS + 150;
        add_entry(file, (SpoolEntry){ENTRY_SAMPLE, .frame = i % 2, .value = at}, "");
        add_entry(file, (SpoolEntry){ENTRY_CONCURRENCY, .threads_running = 1, .amount = 900, .value = at},
                  "");
    }
}

void spool_sample_make(Buffer files[SPOOL_FILE_COUNT]) {
    SpoolRun run = {header(SPOOL_RUN_MAGIC), .has_driver = true};
    buffer_append(&files[RUN_FILE], &run, sizeof run);
    buffer_append_string(&files[RUN_FILE], "./app --fast");
    make_process(&files[PROCESS_FILE]);
    buffer_append(&files[SENSOR_FILE], &(SpoolSensors){""}, sizeof(SpoolSensors));
    for (uint32_t i = 1; i <= ITERATIONS; i++) {
        SpoolReading reading = {START + (int64_t)i * ITERATION_NS,
                                "GPU-01000000-0000-0000-0000-000000000000",
                                70000,
                                1400,
                                50,
                                i};
        buffer_append(&files[SENSOR_FILE], &reading, sizeof reading);
    }
    make_samples(&files[SAMPLE_FILE]);
}

void spool_sample_write(const Buffer files[SPOOL_FILE_COUNT], const char *folder) {
    static const char *const names[] = {SPOOL_RUN_FILE, ("40" SPOOL_PROCESS_SUFFIX), SPOOL_SENSOR_FILE,
                                        SPOOL_SAMPLE_FILE};
    mkdir(folder, 0700);
    for (int i = 0; i < SPOOL_FILE_COUNT; i++) {
        char *path = memory_format("%s/%s", folder, names[i]);
        fuzz_write_file(path, files[i].items, files[i].count);
        free(path);
    }
}
