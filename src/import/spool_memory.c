#include "import/spool_memory.h"

/* At one moment, releases come first, so that an address which is used again counts once. */
static int by_time(const MemoryChange *a, const MemoryChange *b) {
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->bytes, b->bytes);
}

static int by_address_and_time(const void *left, const void *right) {
    const MemoryChange *a = left, *b = right;
    if (a->device != b->device)
        return COMPARE(a->device, b->device);
    return a->address != b->address ? COMPARE(a->address, b->address) : by_time(a, b);
}

static int by_device_and_time(const void *left, const void *right) {
    const MemoryChange *a = left, *b = right;
    return a->device != b->device ? COMPARE(a->device, b->device) : by_time(a, b);
}

/* A block lasts until the next record of its address, which also covers a release that was dropped. */
void memory_changes_settle(MemoryChanges *process, int64_t end, MemoryChanges *all) {
    array_sort(process, by_address_and_time);
    array_each (change, process) {
        if (!change->bytes)
            continue;
        bool ends = change < array_last(process) && change[1].device == change->device &&
                    change[1].address == change->address;
        array_push(all, *change);
        array_push(all, (MemoryChange){ends ? change[1].time : MAX(end, change->time) + 1, change->address,
                                       -change->bytes, change->device});
    }
    array_free(process);
}

void memory_changes_sample(MemoryChanges *all, Trace *trace, int64_t start, int64_t end) {
    array_sort(all, by_device_and_time);
    int64_t level = 0; /* back at 0 after each device, as every block is released */
    array_each (change, all) {
        level += change->bytes;
        bool superseded = change < array_last(all) && change[1].device == change->device &&
                          change[1].time <= MAX(start, change->time);
        if (!superseded && change->time <= end)
            trace_sample(trace, trace_counter(trace, COUNTER_MEMORY, change->device), change->time, level);
    }
    array_free(all);
}
