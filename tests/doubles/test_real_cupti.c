/* Walks hand-made buffers with NVIDIA's own libcupti, which can do that with no driver, through the
 * collector's decoder, the spool and the importer. DLPERF_CUPTI picks the version. */
#include "core/collector.h"
#include "core/process_file.h"
#include "core/writer.h"
#include "cupti/decode.h"
#include "import/import.h"
#include "record/spool_folder.h"
#include "stand_in.h"

#include <cupti_driver_cbid.h>
#include <cupti_runtime_cbid.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#define EPOCH UINT64_C(1700000000000000000)
#define PLACED(from, to, correlation) \
    .start = EPOCH + (from), .end = EPOCH + (to), .deviceId = 3, .contextId = 4, .streamId = 5, \
    .correlationId = (correlation)

static Cupti cupti;
static SpoolFolder folder;
static _Alignas(8) uint8_t buffer[8192];
static size_t filled;

/* In a child, since without a driver 13.2 crashes on any call. Later versions refuse instead. */
static bool can_walk_buffers(void) {
    pid_t child = fork();
    if (!child) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        uint64_t words[64] = {CUPTI_ACTIVITY_KIND_RUNTIME};
        CUpti_Activity *record = NULL;
        _exit(!cupti_load(&cupti, &(SpoolCupti){0}) ||
              cupti.ActivityGetNextRecord((uint8_t *)words, sizeof words, &record) != CUPTI_SUCCESS);
    }
    int status;
    return waitpid(child, &status, 0) == child && status == 0;
}

static int start_spool(void **state) {
    (void)state;
    Error error;
    if (!spool_folder_create(&folder, getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp", (char *[]){"test", NULL},
                             &(SpoolPlan){0}, &error))
        return -1;
    setenv(SPOOL_FOLDER_VARIABLE, folder.path, true);
    return collector_start() && cupti_load(&cupti, &process_file_header()->cupti) ? 0 : -1;
}

static int delete_spool(void **state) {
    (void)state;
    spool_folder_finish(&folder, 0, 0, 0);
    spool_folder_delete(folder.path);
    free(folder.path);
    return 0;
}

/* The library's own size for a kind, which need not be that of the headers. */
static size_t stride_of(CUpti_ActivityKind kind) {
    uint64_t words[256];
    for (size_t i = 0; i < LENGTH(words); i++)
        words[i] = kind;
    CUpti_Activity *record = NULL;
    for (int i = 0; i < 2; i++)
        assert_int_equal(cupti.ActivityGetNextRecord((uint8_t *)words, sizeof words, &record), CUPTI_SUCCESS);
    return (size_t)((uint8_t *)record - (uint8_t *)words);
}

static void append(StandInRecord record) {
    size_t stride = stride_of(record.kind);
    memset(buffer + filled, 0, stride);
    memcpy(buffer + filled, &record, MIN(stride, sizeof record));
    filled += stride;
}

static void append_every_kind(void) {
    append((StandInRecord){.kernel = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, PLACED(1000, 1700, 11),
                                      .name = "_Z4axpyifPf", .gridX = 2, .gridY = 3, .gridZ = 4, .blockX = 5,
                                      .blockY = 6, .blockZ = 7, .registersPerThread = 40,
                                      .staticSharedMemory = 100, .dynamicSharedMemory = 28}});
    append((StandInRecord){.kind = CUPTI_ACTIVITY_KIND_CONTEXT});
    append((StandInRecord){.copy = {CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_MEMCPY_KIND_HTOD,
                                    CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE, CUPTI_ACTIVITY_MEMORY_KIND_DEVICE,
                                    PLACED(2000, 2100, 12), .bytes = UINT64_C(5) << 30}});
    append(
        (StandInRecord){.peer_copy = {CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_MEMCPY_KIND_PTOP,
                                      CUPTI_ACTIVITY_MEMORY_KIND_DEVICE, CUPTI_ACTIVITY_MEMORY_KIND_MANAGED,
                                      PLACED(3000, 3200, 13), .bytes = 64}});
    append((StandInRecord){.set = {CUPTI_ACTIVITY_KIND_MEMSET, PLACED(4000, 4300, 14), .bytes = 32,
                                   .memoryKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE}});
    append(
        (StandInRecord){.call = {CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000,
                                 EPOCH, EPOCH + 400, .threadId = 77, .correlationId = 11}});
    append((StandInRecord){.call = {CUPTI_ACTIVITY_KIND_DRIVER, CUPTI_DRIVER_TRACE_CBID_cuMemcpyHtoD_v2,
                                    EPOCH + 500, EPOCH + 600, .threadId = 77, .correlationId = 12}});
    append(
        (StandInRecord){.overhead = {CUPTI_ACTIVITY_KIND_OVERHEAD, CUPTI_ACTIVITY_OVERHEAD_CUPTI_BUFFER_FLUSH,
                                     .start = EPOCH + 700, .end = EPOCH + 800}});
    append((StandInRecord){.device = {CUPTI_ACTIVITY_KIND_DEVICE, .id = 3, .name = "Hand-made GPU",
                                      .numMultiprocessors = 132, .globalMemorySize = UINT64_C(80) << 30,
                                      .uuid = {"0123456789abcde"}, .isCudaVisible = true}});
}

static const Event *expect_event(const Trace *trace, const char *name, EventKind kind, int64_t start,
                                 int64_t end, uint32_t correlation) {
    size_t i = 0;
    while (i + 1 < trace->events.count && strcmp(trace_text(trace, trace->events.items[i].name), name) != 0)
        i++;
    const Event *event = &trace->events.items[i];
    assert_string_equal(trace_text(trace, event->name), name);
    assert_int_equal(event->kind, kind);
    assert_int_equal(event->start, start);
    assert_int_equal(event->end, end);
    assert_int_equal(event->correlation, correlation);
    return event;
}

static void every_kind_reaches_the_trace(void **state) {
    (void)state;
    SpoolClockPair pair = {.time = now_ns(), .cupti_time = (int64_t)EPOCH};
    writer_append(SPOOL_CLOCK_PAIR, &pair, sizeof pair, NULL);
    append_every_kind();
    assert_int_equal(cupti_decode(&cupti, buffer, filled), 0);

    Trace trace;
    Error error;
    trace_init(&trace);
    assert_true(import_input(folder.path, &trace, &error) && trace_finish(&trace, &error));
    assert_int_equal(trace.events.count, 7);

    const Event *event = expect_event(&trace, "axpy(int, float, float*)", EVENT_KERNEL, 1000, 1700, 11);
    Detail detail = {.grid = {2, 3, 4}, .block = {5, 6, 7}, .registers = 40, .shared_bytes = 128};
    assert_memory_equal(trace_event_detail(&trace, event), &detail, sizeof detail);
    assert_int_equal(trace.tracks.items[event->track].context, 4);
    assert_int_equal(trace.tracks.items[event->track].number, 5);
    event = expect_event(&trace, "Memcpy HtoD (Pageable -> Device)", EVENT_COPY, 2000, 2100, 12);
    assert_int_equal(trace_event_detail(&trace, event)->bytes, UINT64_C(5) << 30);
    expect_event(&trace, "Memcpy PtoP (Device -> Managed)", EVENT_COPY, 3000, 3200, 13);
    expect_event(&trace, "Memset (Device)", EVENT_MEMSET, 4000, 4300, 14);
    event = expect_event(&trace, "cudaLaunchKernel", EVENT_RUNTIME, 0, 400, 11);
    assert_int_equal(trace.tracks.items[event->track].number, 77);
    expect_event(&trace, "cuMemcpyHtoD_v2", EVENT_DRIVER, 500, 600, 12);
    event = expect_event(&trace, "CUPTI buffer flush", EVENT_OVERHEAD, 700, 800, 0);
    assert_string_equal(trace_text(&trace, trace.tracks.items[event->track].name), "CUPTI");

    assert_int_equal(trace.devices.count, 1);
    const Device *device = trace.devices.items;
    assert_string_equal(trace_text(&trace, device->name), "Hand-made GPU");
    assert_string_equal(trace_text(&trace, device->uuid), "GPU-30313233-3435-3637-3839-616263646500");
    assert_int_equal(device->ordinal, 3);
    assert_int_equal(device->multiprocessors, 132);
    assert_int_equal(device->memory_bytes, UINT64_C(80) << 30);
    trace_free(&trace);
}

static void a_moved_layout_is_counted_and_not_followed(void **state) {
    (void)state;
    Cupti future = cupti;
    future.version = 990000;
    filled = 0;
    append((StandInRecord){.kernel = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, .name = (const char *)8}});
    assert_int_equal(cupti_decode(&future, buffer, filled), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_reaches_the_trace),
        cmocka_unit_test(a_moved_layout_is_counted_and_not_followed),
    };
    if (!can_walk_buffers()) { /* cmocka 1.1.5 writes its own skips as TAP that meson takes for failures */
        puts("1..0 # SKIP there is no libcupti that works without a driver");
        return 0;
    }
    return cmocka_run_group_tests(tests, start_spool, delete_spool);
}
