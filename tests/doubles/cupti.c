/* The stand-in libcupti. It keeps the real one's rules and aborts when a tool breaks them. It is as awkward
 * as CUPTI is allowed to be: records come newest first, are longer than their structs, and their names die
 * with their buffer. These variables add faults:
 *   STAND_IN_REFUSE=CODE       refuses the subscription
 *   STAND_IN_REFUSE_KIND=KIND  refuses one activity kind
 *   STAND_IN_CRASH=1           crashes in the subscription
 *   STAND_IN_DROP=N            drops the first N kernels
 *   STAND_IN_ZERO=N            gives the first N kernels no times
 *   STAND_IN_REVERSE=N         makes the first N kernels end before they start
 *   STAND_IN_SHUFFLE=SEED      shuffles each buffer, and holds half of a full one back for a later one
 *   STAND_IN_CLOCK_STEP=NS     moves the clock, when a kernel named "step" is launched */
#include "stand_in.h"

#include <cupti_driver_cbid.h>
#include <cupti_runtime_cbid.h>
#include <cupti_version.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { KINDS = 128, CALL_IDS = 1024, VERSION = 130001, MOST_HELD = 2000, PATIENCE_S = 30 };

typedef struct {
    StandInRecord record;
    char *name;
} Slot;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pid_t owner;
static bool refused, system_thread_ids, zeroed_buffers, enabled[KINDS], muted[CALL_IDS];
static bool notified[CUPTI_CB_DOMAIN_SIZE][CALL_IDS];
static CUpti_CallbackFunc subscriber_callback;
static void *subscriber_data;
static CUpti_BuffersCallbackRequestFunc request_buffer;
static CUpti_BuffersCallbackCompleteFunc complete_buffer;
static _Atomic int64_t clock_offset = INT64_C(1700000000000000000);
static _Atomic size_t dropped_count;
static int64_t kernels_to_drop, kernels_to_zero, kernels_to_reverse;
static unsigned shuffle_state;
static _Atomic int64_t delivered_kernels;
static Slot held[MOST_HELD];
static size_t held_count;
static _Thread_local bool in_buffer_callback, in_resource_callback;

static void require(bool condition, const char *rule) {
    if (!condition) {
        fprintf(stderr, "stand-in CUPTI: %s\n", rule);
        abort();
    }
}

static void check_caller(void) {
    require(!refused, "no call may follow a refused subscription");
    require(owner, "subscribe first");
    if (getpid() != owner) { /* a forked child waits for a lock that no thread of its own holds */
        alarm(PATIENCE_S);
        for (;;)
            pause();
    }
}

static int64_t fault(const char *variable) {
    const char *value = getenv(variable);
    return value ? strtoll(value, NULL, 10) : 0;
}

/* The start and the end after it. NULL for a device or an allocation. */
static uint64_t *times_of(StandInRecord *record) {
    size_t offset = offsetof(CUpti_ActivityKernel8, start);
    if (record->kind == CUPTI_ACTIVITY_KIND_RUNTIME || record->kind == CUPTI_ACTIVITY_KIND_DRIVER ||
        record->kind == CUPTI_ACTIVITY_KIND_SYNCHRONIZATION)
        offset = offsetof(CUpti_ActivityAPI, start);
    else if (record->kind == CUPTI_ACTIVITY_KIND_OVERHEAD)
        offset = offsetof(CUpti_ActivityOverhead, start);
    return record->kind == CUPTI_ACTIVITY_KIND_DEVICE || record->kind == CUPTI_ACTIVITY_KIND_MEMORY2
               ? NULL
               : (uint64_t *)((char *)record + offset);
}

static bool is_running(StandInRecord *record) {
    const uint64_t *times = times_of(record);
    return times && (int64_t)times[1] > stand_in_now() + clock_offset;
}

static void shuffle_held(void) {
    for (size_t i = held_count; i > 1; i--) {
        size_t other = (size_t)rand_r(&shuffle_state) % i;
        Slot moved = held[other];
        held[other] = held[i - 1];
        held[i - 1] = moved;
    }
}

static void forget_newest(size_t count) {
    while (count--)
        free(held[--held_count].name);
}

static void deliver_newest(size_t count) {
    uint8_t *buffer = NULL;
    size_t size = 0, most_records = 0, filled = count * sizeof(Slot);
    if (shuffle_state)
        shuffle_held();
    in_buffer_callback = true;
    request_buffer(&buffer, &size, &most_records);
    require(buffer && (uintptr_t)buffer % 8 == 0 && size >= 1000000,
            "a buffer must be aligned and about 1 MB or more");
    for (size_t i = 0; zeroed_buffers && i < size; i++)
        require(!buffer[i], "buffers were promised to be zeroed");
    for (size_t i = 0; i < count; i++)
        ((Slot *)buffer)[i] = held[held_count - 1 - i];
    complete_buffer(NULL, 0, buffer, size, filled);
    in_buffer_callback = false;
    for (size_t i = held_count - count; i < held_count; i++)
        delivered_kernels += held[i].record.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
    forget_newest(count);
}

static void hold(StandInRecord record) {
    Slot *slot = &held[held_count++];
    *slot = (Slot){.record = record};
    bool is_kernel = record.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
    if (is_kernel && record.kernel.name)
        slot->record.kernel.name = slot->name = strdup(record.kernel.name);
    if (record.kind == CUPTI_ACTIVITY_KIND_RUNTIME || record.kind == CUPTI_ACTIVITY_KIND_DRIVER)
        slot->record.call.threadId = system_thread_ids ? record.call.threadId : (uint32_t)pthread_self();
    uint64_t *times = times_of(&slot->record);
    for (int i = 0; times && i < 2; i++)
        times[i] += (uint64_t)clock_offset;
    if (record.kind == CUPTI_ACTIVITY_KIND_MEMORY2)
        slot->record.memory.timestamp += (uint64_t)clock_offset;
    if (is_kernel && kernels_to_zero-- > 0)
        slot->record.kernel.start = slot->record.kernel.end = 0;
    if (is_kernel && kernels_to_reverse-- > 0)
        slot->record.kernel.end = slot->record.kernel.start - 1000;
    if (held_count == MOST_HELD)
        deliver_newest(shuffle_state ? MOST_HELD / 2 : MOST_HELD);
}

static void take_record(StandInRecord record) {
    if (!enabled[record.kind] || (record.kind == CUPTI_ACTIVITY_KIND_RUNTIME && muted[record.call.cbid]))
        return;
    bool is_kernel = record.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
    pthread_mutex_lock(&lock);
    if (is_kernel && record.kernel.name && !strcmp(record.kernel.name, "step"))
        clock_offset += fault("STAND_IN_CLOCK_STEP");
    if (is_kernel && kernels_to_drop-- > 0)
        dropped_count++;
    else
        hold(record);
    pthread_mutex_unlock(&lock);
}

static void notify(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data) {
    in_resource_callback = domain == CUPTI_CB_DOMAIN_RESOURCE;
    if (notified[domain][id])
        subscriber_callback(subscriber_data, domain, id, data);
    in_resource_callback = false;
}

static void destroy_context(void) {
    pthread_mutex_lock(&lock);
    forget_newest(held_count);
    pthread_mutex_unlock(&lock);
}

static bool holds_records(void) {
    pthread_mutex_lock(&lock);
    bool holds = held_count;
    pthread_mutex_unlock(&lock);
    return holds;
}

CUptiResult cuptiGetVersion(uint32_t *version) {
    *version = VERSION;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback, void *userdata) {
    static const StandInTool tool = {take_record, notify, destroy_context, holds_records, &delivered_kernels};
    require(!owner, "there can be only one subscriber");
    require(!fault("STAND_IN_CRASH"), "told to crash");
    owner = getpid();
    refused = fault("STAND_IN_REFUSE");
    if (refused)
        return (CUptiResult)fault("STAND_IN_REFUSE");
    kernels_to_drop = fault("STAND_IN_DROP");
    kernels_to_zero = fault("STAND_IN_ZERO");
    kernels_to_reverse = fault("STAND_IN_REVERSE");
    shuffle_state = (unsigned)fault("STAND_IN_SHUFFLE");
    subscriber_callback = callback;
    subscriber_data = userdata;
    *subscriber = (CUpti_SubscriberHandle)&subscriber_callback;
    stand_in_attach(&tool);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle subscriber,
                                CUpti_CallbackDomain domain, CUpti_CallbackId cbid) {
    check_caller();
    require(subscriber == (CUpti_SubscriberHandle)&subscriber_callback, "unknown subscriber");
    notified[domain][cbid] = enable;
    return CUPTI_SUCCESS;
}

/* A node's handle points at its id. */
CUptiResult cuptiGetGraphNodeId(CUgraphNode node, uint64_t *nodeId) {
    *nodeId = *(const uint64_t *)node;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetTimestamp(uint64_t *timestamp) {
    check_caller();
    *timestamp = (uint64_t)(stand_in_now() + clock_offset);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t cbid, const char **name) {
#define RUNTIME_NAME(call) [CUPTI_RUNTIME_TRACE_CBID_##call] = #call
    static const char *const runtime_names[CALL_IDS] = {
        RUNTIME_NAME(cudaLaunchKernel_v7000),    RUNTIME_NAME(cudaMemcpyAsync_v3020),
        RUNTIME_NAME(cudaMemcpyPeerAsync_v4000), RUNTIME_NAME(cudaMemsetAsync_v3020),
        RUNTIME_NAME(cudaGetDevice_v3020),       RUNTIME_NAME(cudaSetDevice_v3020),
        RUNTIME_NAME(cudaGraphLaunch_v10000),    RUNTIME_NAME(cudaProfilerStart_v4000),
        RUNTIME_NAME(cudaProfilerStop_v4000),    RUNTIME_NAME(cudaDeviceSynchronize_v3020),
        RUNTIME_NAME(cudaDeviceReset_v3020),
    };
    static const char *const driver_names[CALL_IDS] = {[CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel] =
                                                           "cuLaunchKernel"};
    *name = (domain == CUPTI_CB_DOMAIN_RUNTIME_API ? runtime_names : driver_names)[cbid];
    return *name ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiSetThreadIdType(CUpti_ActivityThreadIdType type) {
    check_caller();
    require(!enabled[CUPTI_ACTIVITY_KIND_RUNTIME], "the thread id type must be set before kinds are enabled");
    system_thread_ids = type == CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivitySetAttribute(CUpti_ActivityAttribute attr, size_t *valueSize, void *value) {
    check_caller();
    require(attr == CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER && *valueSize == 1,
            "unexpected attribute");
    zeroed_buffers = *(uint8_t *)value;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc funcBufferRequested,
                                           CUpti_BuffersCallbackCompleteFunc funcBufferCompleted) {
    check_caller();
    request_buffer = funcBufferRequested;
    complete_buffer = funcBufferCompleted;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
    check_caller();
    require(request_buffer, "buffer callbacks must be registered before kinds are enabled");
    require(kind != CUPTI_ACTIVITY_KIND_KERNEL && kind != CUPTI_ACTIVITY_KIND_GRAPH_TRACE,
            "this kind spoils a trace");
    enabled[kind] = kind != fault("STAND_IN_REFUSE_KIND");
    if (kind == CUPTI_ACTIVITY_KIND_RUNTIME)
        memset(muted, false, sizeof muted);
    return enabled[kind] ? CUPTI_SUCCESS : CUPTI_ERROR_NOT_COMPATIBLE;
}

/* Older headers do not declare these two. */
CUptiResult cuptiActivityEnableRuntimeApi(CUpti_CallbackId cbid, uint8_t enable);
CUptiResult cuptiActivityEnableDriverApi(CUpti_CallbackId cbid, uint8_t enable);

CUptiResult cuptiActivityEnableRuntimeApi(CUpti_CallbackId cbid, uint8_t enable) {
    check_caller();
    muted[cbid] = !enable;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnableDriverApi(CUpti_CallbackId cbid, uint8_t enable) {
    check_caller();
    return CUPTI_SUCCESS;
}

/* Unless forced, one running operation holds back its whole buffer. If forced, it comes with no times. */
CUptiResult cuptiActivityFlushAll(uint32_t flag) {
    check_caller();
    require(!in_buffer_callback && !in_resource_callback, "a buffer or resource callback must not flush");
    pthread_mutex_lock(&lock);
    bool ready = held_count;
    for (size_t i = 0; i < held_count; i++) {
        if (!is_running(&held[i].record))
            continue;
        if (flag & CUPTI_ACTIVITY_FLAG_FLUSH_FORCED)
            memset(times_of(&held[i].record), 0, 2 * sizeof(uint64_t));
        else
            ready = false;
    }
    if (ready)
        deliver_newest(held_count);
    pthread_mutex_unlock(&lock);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t validBufferSizeBytes,
                                       CUpti_Activity **record) {
    uint8_t *next = *record ? (uint8_t *)*record + sizeof(Slot) : buffer;
    if (next >= buffer + validBufferSizeBytes)
        return CUPTI_ERROR_MAX_LIMIT_REACHED;
    *record = (CUpti_Activity *)next;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t streamId, size_t *dropped) {
    *dropped = atomic_exchange(&dropped_count, 0);
    return CUPTI_SUCCESS;
}
