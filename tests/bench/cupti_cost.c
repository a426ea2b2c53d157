/* Prints how fast the collector moves hand-made CUPTI buffers, of kernels and their launches, to a spool.
 * NVIDIA's library walks the buffers where it can do so with no driver. */
#include "analysis/statistics.h"
#include "core/collector.h"
#include "core/process_file.h"
#include "cupti/decode.h"
#include "cupti/records.h"
#include "record/spool_folder.h"

#include <cupti_runtime_cbid.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BUFFER_SIZE = 1 << 20, BUFFERS = 100, ROUNDS = 7, KERNEL_NAMES = 200 };

static CUptiResult next_record(uint8_t *buffer, size_t size, CUpti_Activity **record) {
    uint8_t *next = (uint8_t *)*record;
    if (!next)
        next = buffer;
    else
        next += (*record)->kind == CUPTI_ACTIVITY_KIND_RUNTIME ? sizeof(CallRecord) : sizeof(KernelRecord);
    *record = (CUpti_Activity *)next;
    return next < buffer + size ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

static CUptiResult call_name(CUpti_CallbackDomain domain, uint32_t id, const char **name) {
    (void)domain, (void)id;
    *name = "cudaLaunchKernel_v7000";
    return CUPTI_SUCCESS;
}

/* The walker's own size for a kind, which need not be that of the headers. 0 if it refuses. */
static size_t stride_of(const Cupti *cupti, CUpti_ActivityKind kind) {
    uint64_t words[256];
    for (size_t i = 0; i < LENGTH(words); i++)
        words[i] = kind;
    CUpti_Activity *record = NULL;
    for (int i = 0; i < 2; i++)
        if (cupti->ActivityGetNextRecord((uint8_t *)words, sizeof words, &record) != CUPTI_SUCCESS)
            return 0;
    return (size_t)((uint8_t *)record - (uint8_t *)words);
}

/* Tried in a child, since some versions crash with no driver. */
static bool load_real_cupti(Cupti *cupti) {
    pid_t child = fork();
    if (!child) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        _exit(!cupti_load(cupti, &(SpoolCupti){0}) || !stride_of(cupti, CUPTI_ACTIVITY_KIND_RUNTIME));
    }
    int status;
    return waitpid(child, &status, 0) == child && !status && cupti_load(cupti, &process_file_header()->cupti);
}

/* Returns the number of records. */
static size_t fill(const Cupti *cupti, uint8_t *buffer, size_t *size) {
    static char names[KERNEL_NAMES][160];
    for (int i = 0; i < KERNEL_NAMES; i++)
        snprintf(
            names[i], sizeof names[i],
            "_ZN7made_up29vectorized_elementwise_kernelILi%dENS_15BinaryFunctorOfIfffNS_10MulFunctorIfEEEE"
            "NS_5ArrayIPcLi3EEEEEviT0_T1_",
            i);
    size_t call_size = stride_of(cupti, CUPTI_ACTIVITY_KIND_RUNTIME);
    size_t pair_size = call_size + stride_of(cupti, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    uint32_t pairs = (uint32_t)(BUFFER_SIZE / pair_size) - 1;
    for (uint32_t i = 0; i < pairs; i++) {
        uint64_t start = 1000000 + (uint64_t)i * 10000;
        CallRecord call = {CUPTI_ACTIVITY_KIND_RUNTIME,
                           CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000,
                           start,
                           start + 4000,
                           .threadId = 1,
                           .correlationId = i + 1};
        KernelRecord kernel = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                               .start = start + 5000,
                               .end = start + 9000,
                               .correlationId = i + 1,
                               .name = names[i % KERNEL_NAMES],
                               .gridX = 128,
                               .gridY = 1,
                               .gridZ = 1,
                               .blockX = 256,
                               .blockY = 1,
                               .blockZ = 1};
        memcpy(buffer + i * pair_size, &call, sizeof call);
        memcpy(buffer + i * pair_size + call_size, &kernel, sizeof kernel);
    }
    *size = pairs * pair_size;
    return 2 * (size_t)pairs;
}

static bool measure(void) {
    static _Alignas(8) uint8_t buffer[BUFFER_SIZE];
    Cupti cupti = {.ActivityGetNextRecord = next_record, .GetCallbackName = call_name};
    printf("walked by %s\n", load_real_cupti(&cupti) ? "NVIDIA's libcupti" : "a stand-in for libcupti");
    size_t size, records = fill(&cupti, buffer, &size);
    TimeArray rounds = {0};
    uint64_t unreadable = 0;
    for (int round = 0; round < ROUNDS; round++) {
        int64_t start = read_clock(CLOCK_THREAD_CPUTIME_ID);
        for (int i = 0; i < BUFFERS; i++)
            unreadable += cupti_decode(&cupti, buffer, size);
        array_push(&rounds, read_clock(CLOCK_THREAD_CPUTIME_ID) - start);
    }
    printf("%.0f records a second\n", 1e9 * BUFFERS * (double)records / (double)percentile(&rounds, 50));
    array_free(&rounds);
    return !unreadable && !process_file_header()->lost_events;
}

int main(void) {
    SpoolFolder folder;
    Error error;
    if (!spool_folder_create(&folder, ".", (char *[]){"cupti-cost", NULL}, &(SpoolPlan){0}, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    setenv(SPOOL_FOLDER_VARIABLE, folder.path, true);
    bool ok = collector_start() && measure();
    if (!ok)
        fputs("records were lost\n", stderr);
    spool_folder_finish(&folder, 0, 0, 0);
    spool_folder_delete(folder.path);
    free(folder.path);
    return !ok;
}
