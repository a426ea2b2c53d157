/* Allocates, waits and heats up the stand-in GPUs. The stand-in driver has no allocator, so the records of
 * allocations and waits are made here. */
#include "launching.h"

#include <sys/stat.h>

#define MEBIBYTE (UINT64_C(1) << 20)
#define ALLOCATION CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION
#define RELEASE CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE
#define ON_DEVICE CUPTI_ACTIVITY_MEMORY_KIND_DEVICE

static void memory(CUpti_ActivityMemoryOperationType operation, CUpti_ActivityMemoryKind kind,
                   uint32_t device, uint64_t address, uint64_t bytes) {
    take_a_moment();
    stand_in_emit((StandInRecord){.memory = {CUPTI_ACTIVITY_KIND_MEMORY2, operation, kind, .address = address,
                                             .bytes = bytes, .timestamp = (uint64_t)stand_in_now(),
                                             .deviceId = device}});
    take_a_moment();
}

static void work_on(int device) {
    cudaSetDevice(device);
    launch("work", MICROSECOND);
    cudaDeviceSynchronize();
}

/* Device 0 peaks at 5 GiB + 101 MiB + 1 before the iteration, and at 131 MiB in it. Device 1 has 7 MiB. */
static void allocations(void) {
    work_on(0);
    memory(ALLOCATION, ON_DEVICE, 0, 0x1000, 100 * MEBIBYTE);
    memory(ALLOCATION, CUPTI_ACTIVITY_MEMORY_KIND_DEVICE_STATIC, 0, 0x2000, MEBIBYTE);
    memory(ALLOCATION, ON_DEVICE, 0, 0x3000, 5120 * MEBIBYTE + 1);
    memory(RELEASE, ON_DEVICE, 0, 0x3000, 5120 * MEBIBYTE + 1);
    memory(ALLOCATION, CUPTI_ACTIVITY_MEMORY_KIND_PINNED, 0, 0x4000, 9000 * MEBIBYTE);
    memory(RELEASE, ON_DEVICE, 0, 0x5000, 50 * MEBIBYTE); /* of a block that was never seen */
    dlperf_begin_iteration();
    memory(ALLOCATION, ON_DEVICE, 1, 0x1000, 7 * MEBIBYTE);
    for (uint64_t size = 10; size <= 30; size += 10) /* as if the releases were dropped */
        memory(ALLOCATION, ON_DEVICE, 0, 0x3000, size * MEBIBYTE);
    work_on(0);
    work_on(1);
    dlperf_end();
    memory(ALLOCATION, ON_DEVICE, 0, 0x6000, 500 * MEBIBYTE);
    work_on(0);
}

/* Holds 10 MiB while two other processes run, one after the other. */
static void parent(void) {
    work_on(0);
    memory(ALLOCATION, ON_DEVICE, 0, 0x1000, 10 * MEBIBYTE);
    for (int i = 0; i < 2; i++) {
        pid_t child = fork();
        if (!child)
            _exit(execl("/proc/self/exe", "counter-workload", "allocations", NULL));
        EXPECT(waitpid(child, NULL, 0) == child);
    }
    work_on(0);
}

static void wait_for(CUpti_ActivitySynchronizationType type, uint32_t context, uint32_t stream) {
    uint64_t now = (uint64_t)stand_in_now();
    stand_in_emit((StandInRecord){.wait = {CUPTI_ACTIVITY_KIND_SYNCHRONIZATION, type, now - 700, now,
                                           .contextId = context, .streamId = stream}});
    take_a_moment();
}

static void waits(void) {
    work_on(1);
    wait_for(CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_STREAM_SYNCHRONIZE, 2, STAND_IN_DEFAULT_STREAM);
    wait_for(CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_CONTEXT_SYNCHRONIZE, 2, CUPTI_SYNCHRONIZATION_INVALID_VALUE);
    wait_for(CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_CONTEXT_SYNCHRONIZE, 1, CUPTI_SYNCHRONIZATION_INVALID_VALUE);
}

static void wait_for_file(const char *path) {
    while (access(path, F_OK))
        usleep(1000);
}

/* See nvml.c for the files. */
static void heat(void) {
    work_on(0);
    EXPECT(!mkdir("heat", 0700));
    wait_for_file("heat-is-over");
    work_on(0);
}

int main(int argc, char **argv) {
    static const Scenario scenarios[] = {
        {"allocations", allocations}, {"parent", parent}, {"waits", waits}, {"heat", heat}, {0}};
    alarm(100);
    return run_scenario(scenarios, argc, argv);
}
