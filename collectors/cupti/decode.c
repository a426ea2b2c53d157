#include "cupti/decode.h"

#include "core/collector.h"
#include "core/writer.h"
#include "cupti/records.h"
#include "cupti/selection.h"

#include <stdio.h>

enum {
    VERSION_WITH_OVERHEAD_THREADS = 22, /* 12.4; older ones give pthread_self */
    FIRST_UNCHECKED_VERSION = 130600,   /* whose layouts were not compared with records.h */
    CACHED_CALL_NAMES = 1024
};

#define OPERATION_OF(record) \
    { \
        .start = (int64_t)(record)->start, .end = (int64_t)(record)->end, .device = (record)->deviceId, \
        .context = (record)->contextId, .stream = (record)->streamId, \
        .correlation = (record)->correlationId, .graph_node = (record)->graphNodeId \
    }

/* `operation` begins a record of `size` bytes. */
static void append_operation(SpoolKind kind, const SpoolOperation *operation, size_t size, const char *name) {
    if (selection_keeps_operation((uint64_t)operation->end, operation->correlation))
        writer_append(kind, operation, size, name);
}

/* If fields have moved, following the name pointer would crash the workload. */
static bool kernel_is_plausible(const KernelRecord *record) {
    const int32_t sides[] = {record->blockX, record->blockY, record->blockZ};
    for (size_t i = 0; i < LENGTH(sides); i++)
        if (sides[i] < 1 || sides[i] > 4096)
            return false;
    return record->gridX > 0 && record->gridY > 0 && record->gridZ > 0;
}

static void decode_kernel(const KernelRecord *record) {
    SpoolKernel kernel = {
        .operation = OPERATION_OF(record),
        .grid = {(uint32_t)record->gridX, (uint32_t)record->gridY, (uint32_t)record->gridZ},
        .block = {(uint32_t)record->blockX, (uint32_t)record->blockY, (uint32_t)record->blockZ},
        .registers = record->registersPerThread,
        .shared_bytes = (uint32_t)record->staticSharedMemory + (uint32_t)record->dynamicSharedMemory,
    };
    append_operation(SPOOL_KERNEL, &kernel.operation, sizeof kernel, record->name);
}

static void decode_copy(const CopyRecord *record) {
    SpoolTransfer copy = {
        .operation = OPERATION_OF(record),
        .bytes = record->bytes,
        .runtime_correlation = record->runtimeCorrelationId,
        .direction = record->copyKind,
        .source = record->srcKind,
        .destination = record->dstKind,
    };
    append_operation(SPOOL_COPY, &copy.operation, sizeof copy, NULL);
}

static void decode_peer_copy(const PeerCopyRecord *record) {
    SpoolTransfer copy = {
        .operation = OPERATION_OF(record),
        .bytes = record->bytes,
        .direction = record->copyKind,
        .source = record->srcKind,
        .destination = record->dstKind,
    };
    append_operation(SPOOL_COPY, &copy.operation, sizeof copy, NULL);
}

static void decode_memset(const MemsetRecord *record) {
    SpoolTransfer set = {
        .operation = OPERATION_OF(record),
        .bytes = record->bytes,
        .destination = (uint8_t)record->memoryKind,
    };
    append_operation(SPOOL_MEMSET, &set.operation, sizeof set, NULL);
}

/* NULL if CUPTI does not know the call. */
static const char *call_name(const Cupti *cupti, bool runtime, CUpti_CallbackId id) {
    static const char *_Atomic cache[2][CACHED_CALL_NAMES];
    const char *name = id < CACHED_CALL_NAMES ? cache[runtime][id] : NULL;
    if (name)
        return name;
    if (cupti->GetCallbackName(runtime ? CUPTI_CB_DOMAIN_RUNTIME_API : CUPTI_CB_DOMAIN_DRIVER_API, id, &name))
        return NULL;
    if (id < CACHED_CALL_NAMES)
        cache[runtime][id] = name;
    return name;
}

static void decode_call(const Cupti *cupti, const CallRecord *record) {
    if (!selection_keeps_call(record->start, record->correlationId))
        return;
    bool runtime = record->kind == CUPTI_ACTIVITY_KIND_RUNTIME;
    const char *name = call_name(cupti, runtime, record->cbid);
    char numbered[40];
    if (!name)
        snprintf(numbered, sizeof numbered, "%s call %u", runtime ? "runtime" : "driver", record->cbid);
    SpoolCall call = {
        .start = (int64_t)record->start,
        .end = (int64_t)record->end,
        .thread = record->threadId,
        .correlation = record->correlationId,
    };
    writer_append(runtime ? SPOOL_RUNTIME_CALL : SPOOL_DRIVER_CALL, &call, sizeof call,
                  name ? name : numbered);
}

/* By number, since older headers lack most of the kinds. */
static const char *overhead_name(uint32_t kind) {
    static const char *const names[] = {
        "Unknown overhead",    "CUPTI buffer flush",   "CUPTI instrumentation",
        "CUPTI resources",     "Module loading",       "Lazy function loading",
        "Command buffer full", "CUPTI buffer request", "Unified memory tracing set-up",
    };
    if (kind == CUPTI_ACTIVITY_OVERHEAD_DRIVER_COMPILER)
        return "Driver compiler";
    return names[kind >> 16 < LENGTH(names) ? kind >> 16 : 0];
}

static void decode_overhead(const Cupti *cupti, const OverheadRecord *record) {
    if (!selection_keeps_call(record->start, 0))
        return;
    bool has_thread =
        record->objectKind == CUPTI_ACTIVITY_OBJECT_THREAD && cupti->version >= VERSION_WITH_OVERHEAD_THREADS;
    SpoolCall overhead = {
        .start = (int64_t)record->start,
        .end = (int64_t)record->end,
        .thread = has_thread ? record->objectId.pt.threadId : 0,
    };
    writer_append(SPOOL_OVERHEAD, &overhead, sizeof overhead, overhead_name(record->overheadKind));
}

/* The name is never freed: versions disagree on who owns it. */
static void decode_device(const DeviceRecord *record) {
    SpoolDevice device = {
        .memory_bytes = record->globalMemorySize,
        .ordinal = record->id,
        .multiprocessors = record->numMultiprocessors,
        .visible = record->isCudaVisible,
    };
    memcpy(device.uuid, record->uuid.bytes, sizeof device.uuid);
    writer_append(SPOOL_DEVICE, &device, sizeof device, record->name);
}

/* Host memory is not the device's, and managed memory may be on either side. */
static void decode_memory(const MemoryRecord *record) {
    bool on_device = record->memoryKind == CUPTI_ACTIVITY_MEMORY_KIND_DEVICE ||
                     record->memoryKind == CUPTI_ACTIVITY_MEMORY_KIND_ARRAY ||
                     record->memoryKind == CUPTI_ACTIVITY_MEMORY_KIND_DEVICE_STATIC;
    bool allocates = record->memoryOperationType == CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION;
    SpoolMemory memory = {.time = (int64_t)record->timestamp,
                          .address = record->address,
                          .bytes = record->bytes,
                          .device = record->deviceId};
    if (on_device && selection_keeps_allocation(record->timestamp))
        writer_append(allocates ? SPOOL_ALLOCATION : SPOOL_RELEASE, &memory, sizeof memory, NULL);
}

static void decode_wait(const WaitRecord *record) {
    static const char *const names[] = {"Unknown Sync", "Event Sync", "Stream Wait Event", "Stream Sync",
                                        "Context Sync"};
    SpoolOperation wait = {.start = (int64_t)record->start,
                           .end = (int64_t)record->end,
                           .context = record->contextId,
                           .stream = record->streamId,
                           .correlation = record->correlationId};
    if (selection_keeps_call(record->start, 0))
        writer_append(SPOOL_WAIT, &wait, sizeof wait,
                      names[(size_t)record->type < LENGTH(names) ? record->type : 0]);
}

static bool decode_record(const Cupti *cupti, const void *record) {
    switch (((const CUpti_Activity *)record)->kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
        if (cupti->version >= FIRST_UNCHECKED_VERSION && !kernel_is_plausible(record))
            return false;
        decode_kernel(record);
        break;
    case CUPTI_ACTIVITY_KIND_MEMCPY:
        decode_copy(record);
        break;
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
        decode_peer_copy(record);
        break;
    case CUPTI_ACTIVITY_KIND_MEMSET:
        decode_memset(record);
        break;
    case CUPTI_ACTIVITY_KIND_RUNTIME:
    case CUPTI_ACTIVITY_KIND_DRIVER:
        decode_call(cupti, record);
        break;
    case CUPTI_ACTIVITY_KIND_OVERHEAD:
        decode_overhead(cupti, record);
        break;
    case CUPTI_ACTIVITY_KIND_DEVICE:
        decode_device(record);
        break;
    case CUPTI_ACTIVITY_KIND_MEMORY2:
        decode_memory(record);
        break;
    case CUPTI_ACTIVITY_KIND_SYNCHRONIZATION:
        decode_wait(record);
        break;
    default: /* a kind that the workload turned on for itself */
        break;
    }
    return true;
}

/* Flattened, each record is copied with a size that the compiler knows. */
__attribute__((flatten)) uint64_t cupti_decode(const Cupti *cupti, uint8_t *buffer, size_t size) {
    if (!size)
        return 0;
    uint64_t unreadable = 0;
    CUpti_Activity *record = NULL;
    CUptiResult result;
    while ((result = cupti->ActivityGetNextRecord(buffer, size, &record)) == CUPTI_SUCCESS)
        unreadable += !decode_record(cupti, record);
    return unreadable + (result != CUPTI_ERROR_MAX_LIMIT_REACHED);
}
