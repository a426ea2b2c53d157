/* Lets the GPU check's workload run on the stand-in driver, so that the check's own code can be tested. */
#include "device.h"
#include "launching.h"

static int64_t launched_ns;

cudaStream_t device_stream(void) {
    return NULL;
}

void device_spin(int64_t ns) {
    take_a_moment();
    launch("spin", ns);
    take_a_moment();
    launched_ns += ns;
}

int64_t device_time_ns(void (*launch_work)(void)) {
    launched_ns = 0;
    launch_work();
    cudaDeviceSynchronize();
    return launched_ns;
}

void device_uuid(unsigned char uuid[16]) {
    for (int i = 0; i < 16; i++)
        uuid[i] = (unsigned char)(0xa0 + i);
}

void device_allocate_and_free(size_t bytes) {
    StandInRecord record = {
        .memory = {CUPTI_ACTIVITY_KIND_MEMORY2, CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION,
                   CUPTI_ACTIVITY_MEMORY_KIND_DEVICE, .bytes = bytes, .timestamp = (uint64_t)stand_in_now()}};
    stand_in_emit(record);
    take_a_moment();
    record.memory.memoryOperationType = CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE;
    record.memory.timestamp = (uint64_t)stand_in_now();
    stand_in_emit(record);
}
