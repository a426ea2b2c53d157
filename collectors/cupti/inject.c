/* Turns on activity tracing when the CUDA driver loads us. That is inside cuInit, so nothing here may call
 * CUDA itself. */
#include "core/collector.h"
#include "core/process_file.h"
#include "core/run_file.h"
#include "cupti/callbacks.h"
#include "cupti/decode.h"
#include "cupti/flush.h"
#include "cupti/takeover.h"

#include <cupti_driver_cbid.h>
#include <cupti_runtime_cbid.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The small end of NVIDIA's advice: under constant load, one buffer is what a crash can lose. */
enum { BUFFER_SIZE = 1 << 20 };

static Cupti cupti;

/* For when memory runs out, as CUPTI before 12.9 can crash if it is given no buffer. */
static _Alignas(8) uint8_t spare_buffer[BUFFER_SIZE];
static atomic_bool spare_in_use;

static void CUPTIAPI supply_buffer(uint8_t **buffer, size_t *size, size_t *most_records) {
    int saved_errno = errno;
    *buffer = calloc(1, BUFFER_SIZE);
    if (!*buffer && !atomic_exchange(&spare_in_use, true))
        *buffer = memset(spare_buffer, 0, BUFFER_SIZE);
    *size = *buffer ? BUFFER_SIZE : 0;
    *most_records = 0;
    errno = saved_errno;
}

static void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                 size_t filled) {
    (void)size;
    int saved_errno = errno;
    takeover_note_delivery();
    SpoolProcess *process = process_file_header();
    /* Another thread may still have room, but its records would hide the hole before them. */
    bool follows_a_loss = process && __atomic_load_n(&process->cupti.out_of_room, __ATOMIC_RELAXED);
    uint64_t unreadable = buffer && !follows_a_loss ? cupti_decode(&cupti, buffer, filled) : 0;
    size_t dropped = 0;
    cupti.ActivityGetNumDroppedRecords(context, stream, &dropped);
    if (process) {
        __atomic_fetch_add(&process->cupti.unreadable, unreadable, __ATOMIC_RELAXED);
        __atomic_fetch_add(&process->cupti.dropped_records, dropped, __ATOMIC_RELAXED);
        if (filled && __atomic_load_n(&process->stop_errno, __ATOMIC_RELAXED))
            __atomic_store_n(&process->cupti.out_of_room, true, __ATOMIC_RELAXED);
    }
    if (buffer == spare_buffer)
        spare_in_use = false;
    else
        free(buffer);
    errno = saved_errno;
}

/* Tracing goes on without a refused feature, and the profile names it. */
static bool granted(CUptiResult result, const char *feature, SpoolCupti *status) {
    if (result == CUPTI_SUCCESS)
        return true;
    size_t used = strlen(status->detail);
    snprintf(status->detail + used, sizeof status->detail - used, "%s%s", used ? ", " : "", feature);
    if (!status->refusal)
        status->refusal = result;
    return false;
}

static bool enable_kinds(SpoolCupti *status) {
    /* Never KERNEL, which serialises kernels, nor GRAPH_TRACE, which hides those of a graph. */
    static const struct {
        CUpti_ActivityKind kind;
        const char *name;
    } kinds[] = {
        {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, "kernels"},
        {CUPTI_ACTIVITY_KIND_MEMCPY, "copies"},
        {CUPTI_ACTIVITY_KIND_MEMCPY2, "peer copies"},
        {CUPTI_ACTIVITY_KIND_MEMSET, "memsets"},
        {CUPTI_ACTIVITY_KIND_RUNTIME, "runtime calls"},
        {CUPTI_ACTIVITY_KIND_DRIVER, "driver calls"},
        {CUPTI_ACTIVITY_KIND_DEVICE, "devices"},
        {CUPTI_ACTIVITY_KIND_OVERHEAD, "overhead"},
        {CUPTI_ACTIVITY_KIND_MEMORY2, "allocations"},
        {CUPTI_ACTIVITY_KIND_SYNCHRONIZATION, "synchronization"},
    };
    bool any = false;
    for (size_t i = 0; i < LENGTH(kinds); i++)
        any |= granted(cupti.ActivityEnable(kinds[i].kind), kinds[i].name, status);
    return any;
}

/* Frameworks make these queries around every launch, and they take no time worth seeing. */
static void mute_queries(void) {
    enum { KERNEL_GET_ATTRIBUTE = 686 }; /* not in the headers of CUDA 11 */
    if (!cupti.ActivityEnableRuntimeApi || !cupti.ActivityEnableDriverApi)
        return;
    cupti.ActivityEnableRuntimeApi(CUPTI_RUNTIME_TRACE_CBID_cudaGetDevice_v3020, false);
    cupti.ActivityEnableDriverApi(CUPTI_DRIVER_TRACE_CBID_cuCtxGetCurrent, false);
    cupti.ActivityEnableDriverApi(CUPTI_DRIVER_TRACE_CBID_cuDevicePrimaryCtxGetState, false);
    cupti.ActivityEnableDriverApi(KERNEL_GET_ATTRIBUTE, false);
}

static bool start_tracing(SpoolCupti *status) {
    /* First, because a refusal may mean that another tool owns CUPTI, and we must then leave it alone. */
    CUpti_SubscriberHandle subscriber;
    if (!granted(cupti.Subscribe(&subscriber, callbacks_receive, &cupti), "subscription", status))
        return false;
    granted(cupti.SetThreadIdType(CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM), "thread ids", status);

    /* Spares the workload's threads from clearing each buffer. */
    uint8_t zeroed = true;
    size_t size = sizeof zeroed;
    cupti.ActivitySetAttribute(CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER, &size, &zeroed);
    if (!granted(cupti.ActivityRegisterCallbacks(supply_buffer, take_buffer), "buffers", status) ||
        !enable_kinds(status))
        return false;
    mute_queries();
    granted(callbacks_watch_resets(&cupti, subscriber), "notice of device resets", status);
    granted(callbacks_watch_synchronising(&cupti, subscriber), "notice of synchronization", status);
    granted(callbacks_watch_graphs(&cupti, subscriber), "notice of graph nodes", status);
    if (run_file()->plan.profiler_api)
        granted(callbacks_watch_profiler_api(&cupti, subscriber), "notice of cudaProfilerStart", status);
    flush_start(&cupti, status);
    return true;
}

ENTRY_POINT int InitializeInjection(void);

/* Always reports success, since what the driver does with a failure is not documented. */
int InitializeInjection(void) {
    static atomic_bool called;
    if (atomic_exchange(&called, true) || !collector_start())
        return 1;
    int saved_errno = errno;
    SpoolProcess *process = process_file_header();
    if (process && cupti_load(&cupti, &process->cupti))
        process->cupti.state = start_tracing(&process->cupti) ? SPOOL_CUPTI_TRACING : SPOOL_CUPTI_REFUSED;
    errno = saved_errno;
    return 1;
}
