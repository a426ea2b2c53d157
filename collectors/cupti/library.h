/* Finds CUPTI at run time. It is never linked or preloaded: a second copy, or an older one loaded ahead of
 * the workload's own, breaks the workload. */
#pragma once

#include "dlperf/spool.h"

#include <cupti_activity.h>
#include <cupti_version.h>
#include <stdbool.h>

#define CUPTI_OVERRIDE_VARIABLE "DLPERF_CUPTI"

#define CUPTI_FUNCTIONS(X) \
    X(GetVersion) \
    X(GetTimestamp) \
    X(GetCallbackName) \
    X(GetGraphNodeId) \
    X(Subscribe) \
    X(EnableCallback) \
    X(SetThreadIdType) \
    X(ActivitySetAttribute) \
    X(ActivityRegisterCallbacks) \
    X(ActivityEnable) \
    X(ActivityFlushAll) \
    X(ActivityGetNextRecord) \
    X(ActivityGetNumDroppedRecords)

typedef CUptiResult (*CuptiApiSwitch)(CUpti_CallbackId, uint8_t enable);

typedef struct {
#define DECLARE_FUNCTION(name) __typeof__(cupti##name) *name;
    CUPTI_FUNCTIONS(DECLARE_FUNCTION)
#undef DECLARE_FUNCTION
    CuptiApiSwitch ActivityEnableRuntimeApi, ActivityEnableDriverApi; /* NULL before CUDA 12.5 */
    uint32_t version;
} Cupti;

/* Notes the library's path in `status`, and on failure the state and the cause. */
bool cupti_load(Cupti *cupti, SpoolCupti *status);
