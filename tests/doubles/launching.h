/* What the workloads of the stand-in driver share. */
#pragma once

#include "scenario.h"
#include "stand_in.h"

#include <cuda_runtime_api.h>
#include <dlperf/annotate.h>

#define MICROSECOND INT64_C(1000)
#define MILLISECOND INT64_C(1000000)

/* A real launch takes microseconds, so it never lies within the clocks' error of its range's edges. */
static inline void take_a_moment(void) {
    for (int64_t until = stand_in_now() + 2 * MICROSECOND; stand_in_now() < until;)
        continue;
}

static inline void begin_layer(const char *type, const char *name) {
    dlperf_begin_layer(type, name);
    take_a_moment();
}

static inline void end_layer(void) {
    take_a_moment();
    dlperf_end();
}

static inline void begin_in_domain(const char *domain, const char *name) {
    nvtxEventAttributes_t attributes = {.version = NVTX_VERSION,
                                        .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                        .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                        .message.ascii = name};
    nvtxDomainRangePushEx(nvtxDomainCreateA(domain), &attributes);
    take_a_moment();
}

static inline void end_in_domain(const char *domain) {
    take_a_moment();
    nvtxDomainRangePop(nvtxDomainCreateA(domain));
}

static inline void launch(const char *name, int64_t duration_ns) {
    cudaLaunchKernel(&(StandInKernel){name, duration_ns}, (dim3){4, 2, 1}, (dim3){128, 1, 1}, NULL, 512,
                     NULL);
}

static inline void layer(const char *type, const char *name, const char *kernel, int64_t duration_ns) {
    begin_layer(type, name);
    launch(kernel, duration_ns);
    end_layer();
}
