/* Test doubles for the NVIDIA driver and CUPTI. No GPU is involved: operations only take up time on a
 * simulated stream. This is what the doubles say to each other, and to the workloads. */
#pragma once

#include <cuda_runtime_api.h>
#include <cupti_activity.h>
#include <stdbool.h>
#include <stdint.h>

enum { STAND_IN_DEVICES = 2, STAND_IN_DEFAULT_STREAM = 7, STAND_IN_NS_PER_BYTE = 2 };

/* What the launch functions take in place of a kernel. */
typedef struct {
    const char *name;
    int64_t duration_ns;
} StandInKernel;

#define BEGIN_RUNTIME(name) stand_in_begin_call(CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_RUNTIME_TRACE_CBID_##name)
#define BEGIN_DRIVER(name) stand_in_begin_call(CUPTI_ACTIVITY_KIND_DRIVER, CUPTI_DRIVER_TRACE_CBID_##name)

/* Times are on the monotonic clock, until the stand-in CUPTI moves them to its own. */
typedef union {
    CUpti_ActivityKind kind;
    CUpti_ActivityKernel8 kernel;
    CUpti_ActivityMemcpy5 copy;
    CUpti_ActivityMemcpyPtoP4 peer_copy;
    CUpti_ActivityMemset4 set;
    CUpti_ActivityAPI call;
    CUpti_ActivityOverhead overhead;
    CUpti_ActivityDevice4 device;
    CUpti_ActivityMemory3 memory;
    CUpti_ActivitySynchronization wait;
} StandInRecord;

typedef struct {
    void (*record)(StandInRecord record);
    void (*notify)(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data);
    void (*destroy_context)(void);
    bool (*holds_records)(void);
    const _Atomic int64_t *delivered_kernels;
} StandInTool;

/* Their header is in a wheel of its own. */
cudaError_t cudaProfilerStart(void);
cudaError_t cudaProfilerStop(void);

void stand_in_attach(const StandInTool *attached);
/* Returns once the tool has handed over every record. */
void stand_in_wait_for_delivery(void);
/* How many kernels the tool has handed over. */
int64_t stand_in_delivered_kernels(void);
/* Gives the tool a record, as if the driver had made it. */
void stand_in_emit(StandInRecord record);
/* For the parts of the driver. A call that has begun must be ended. */
CUpti_ActivityAPI stand_in_begin_call(CUpti_ActivityKind kind, CUpti_CallbackId id);
cudaError_t stand_in_end_call(CUpti_ActivityAPI call);
void stand_in_notify(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data);
void stand_in_run_graph_node(const StandInKernel *kernel, uint64_t node, CUpti_ActivityAPI call);
/* False unless a graph is being captured. */
bool stand_in_capture(const StandInKernel *kernel);
/* Makes the correlation ids start again, as they do after 2^32 calls. */
void stand_in_wrap_ids(void);
int64_t stand_in_now(void);
