/* The kernels, copies, waits and allocations of an Nsight Systems export. */
#include "import/cuda_names.h"
#include "import/nsight.h"
#include "import/spool_memory.h"

#define PLACE_COLUMNS "start end globalPid deviceId contextId streamId correlationId "
enum { PROCESS = 2, DEVICE, CONTEXT, STREAM, CORRELATION, OWN_COLUMNS };

/* Nsight numbers the kinds of memory as CUPTI does, less 1. */
enum { DEVICE_MEMORY = 2, ARRAY_MEMORY = 3, DEVICE_STATIC_MEMORY = 5 };

typedef void Describe(Nsight *nsight, sqlite3_stmt *row, Event *event);

static uint32_t stream_of(Nsight *nsight, sqlite3_stmt *row, EventKind kind) {
    uint32_t process = nsight_process(nsight, column_integer(row, PROCESS, 0));
    int64_t context = column_integer(row, CONTEXT, 0), stream = column_integer(row, STREAM, UINT32_MAX);
    /* A wait's deviceId is 0 whatever its device, but its context is right. */
    uint32_t *device = memo_slot(&nsight->contexts, process, context);
    if (kind != EVENT_GPU_WAIT || *device == NO_ID)
        *device = nsight_device(nsight, process, column_integer(row, DEVICE, 0));
    return trace_stream(nsight->trace, process, *device, (uint32_t)context,
                        stream == UINT32_MAX ? -1 : stream);
}

static void read_table(Nsight *nsight, const char *table, const char *columns, EventKind kind,
                       Describe *describe) {
    sqlite3_stmt *row = database_select(&nsight->database, table, columns, "");
    while (database_next_row(&nsight->database, row)) {
        Event event = {.kind = kind};
        if (!nsight_read_times(nsight, row, &event))
            continue;
        event.track = stream_of(nsight, row, kind);
        nsight_correlate(&event, column_integer(row, CORRELATION, 0));
        describe(nsight, row, &event);
        nsight_add(nsight, event);
    }
}

#define KERNEL_COLUMNS \
    PLACE_COLUMNS "demangledName shortName gridX gridY gridZ blockX blockY blockZ registersPerThread " \
                  "staticSharedMemory dynamicSharedMemory"

static void describe_kernel(Nsight *nsight, sqlite3_stmt *row, Event *event) {
    enum { NAME = OWN_COLUMNS, SHORT_NAME, GRID, BLOCK = GRID + 3, REGISTERS = BLOCK + 3, STATIC, DYNAMIC };
    int64_t name = column_integer(row, NAME, UNKNOWN);
    event->name = nsight_string(nsight, name == UNKNOWN ? column_integer(row, SHORT_NAME, UNKNOWN) : name,
                                NAME_OF_KERNEL);
    Detail detail = {
        .registers = (uint32_t)column_integer(row, REGISTERS, 0),
        .shared_bytes = (uint32_t)column_integer(row, STATIC, 0) + (uint32_t)column_integer(row, DYNAMIC, 0),
    };
    for (int i = 0; i < 3; i++) {
        detail.grid[i] = (uint32_t)column_integer(row, GRID + i, 0);
        detail.block[i] = (uint32_t)column_integer(row, BLOCK + i, 0);
    }
    event->detail = trace_detail(nsight->trace, &detail);
}

static uint8_t memory_kind(sqlite3_stmt *row, int column) {
    return (uint8_t)((uint8_t)column_integer(row, column, -1) + 1);
}

static uint32_t bytes_detail(Nsight *nsight, sqlite3_stmt *row) {
    int64_t bytes = column_integer(row, OWN_COLUMNS, 0);
    return trace_detail(nsight->trace, &(Detail){.bytes = MAX(bytes, 0)});
}

static void describe_copy(Nsight *nsight, sqlite3_stmt *row, Event *event) {
    /* Nsight adds three directions of its own, for the migrations of unified memory. */
    enum { FIRST_UNIFIED = 11 };
    static const char *const unified[] = {"Memcpy HtoD (Unified)", "Memcpy DtoH (Unified)",
                                          "Memcpy DtoD (Unified)"};
    uint64_t direction = (uint64_t)column_integer(row, OWN_COLUMNS + 1, 0);
    uint8_t source = memory_kind(row, OWN_COLUMNS + 2), destination = memory_kind(row, OWN_COLUMNS + 3);
    uint32_t *name = memo_slot(&nsight->transfer_names, (int64_t)direction, source << 8 | destination);
    if (*name == NO_ID)
        *name = direction >= FIRST_UNIFIED && direction < FIRST_UNIFIED + LENGTH(unified)
                    ? trace_string(nsight->trace, unified[direction - FIRST_UNIFIED])
                    : cuda_copy_name(nsight->trace, direction, source, destination);
    event->name = *name;
    event->detail = bytes_detail(nsight, row);
}

static void describe_memset(Nsight *nsight, sqlite3_stmt *row, Event *event) {
    event->name = cuda_memset_name(nsight->trace, memory_kind(row, OWN_COLUMNS + 1));
    event->detail = bytes_detail(nsight, row);
}

/* By default Nsight times a CUDA graph as a whole. Leaving it out would pass for idle time. */
static void describe_graph(Nsight *nsight, sqlite3_stmt *row, Event *event) {
    char *name = memory_format("CUDA graph %lld", (long long)column_integer(row, OWN_COLUMNS, 0));
    event->name = trace_string(nsight->trace, name);
    free(name);
    trace_anomaly(nsight->trace, "whole-graph", 1,
                  "CUDA graphs were timed as a whole, and each counts as one kernel; record with "
                  "--cuda-graph-trace=node to see inside them.");
}

static void describe_wait(Nsight *nsight, sqlite3_stmt *row, Event *event) {
    static const char *const names[] = {"Unknown Sync", "Event Sync", "Stream Wait Event", "Stream Sync",
                                        "Context Sync"};
    uint64_t type = (uint64_t)column_integer(row, OWN_COLUMNS, 0);
    event->name = trace_string(nsight->trace, names[type < LENGTH(names) ? type : 0]);
}

void nsight_read_gpu_work(Nsight *nsight) {
    read_table(nsight, "CUPTI_ACTIVITY_KIND_KERNEL", KERNEL_COLUMNS, EVENT_KERNEL, describe_kernel);
    read_table(nsight, "CUPTI_ACTIVITY_KIND_MEMCPY", PLACE_COLUMNS "bytes copyKind srcKind dstKind",
               EVENT_COPY, describe_copy);
    read_table(nsight, "CUPTI_ACTIVITY_KIND_MEMSET", PLACE_COLUMNS "bytes memKind", EVENT_MEMSET,
               describe_memset);
    read_table(nsight, "CUPTI_ACTIVITY_KIND_GRAPH_TRACE", PLACE_COLUMNS "graphId", EVENT_KERNEL,
               describe_graph);
    read_table(nsight, "CUPTI_ACTIVITY_KIND_SYNCHRONIZATION", PLACE_COLUMNS "syncType", EVENT_GPU_WAIT,
               describe_wait);
}

void nsight_read_memory(Nsight *nsight) {
    const int64_t largest_block = INT64_C(1) << 44; /* keeps damage from overflowing a sum */
    if (nsight->first > nsight->last)
        return;
    sqlite3_stmt *row =
        database_select(&nsight->database, "CUDA_GPU_MEMORY_USAGE_EVENTS",
                        "start memKind globalPid deviceId address bytes memoryOperationType", "ORDER BY 3");
    MemoryChanges own = {0}, all = {0};
    uint32_t previous = NO_ID;
    while (database_next_row(&nsight->database, row)) {
        int64_t time, kind = column_integer(row, 1, DEVICE_MEMORY), bytes = column_integer(row, 5, 0);
        if ((kind != DEVICE_MEMORY && kind != ARRAY_MEMORY && kind != DEVICE_STATIC_MEMORY) || bytes < 0 ||
            bytes > largest_block || !nsight_wall_time(nsight, column_integer(row, 0, UNKNOWN), &time))
            continue;
        uint32_t process = nsight_process(nsight, column_integer(row, PROCESS, 0));
        if (process != previous)
            memory_changes_settle(&own, nsight->last, &all);
        previous = process;
        bool is_release = column_integer(row, 6, 0);
        array_push(&own, (MemoryChange){time, (uint64_t)column_integer(row, 4, 0), is_release ? 0 : bytes,
                                        nsight_device(nsight, process, column_integer(row, DEVICE, 0))});
    }
    memory_changes_settle(&own, nsight->last, &all);
    memory_changes_sample(&all, nsight->trace, nsight->first, nsight->last);
}
