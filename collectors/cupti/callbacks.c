#include "cupti/callbacks.h"

#include "core/collector.h"
#include "core/window.h"
#include "cupti/flush.h"
#include "cupti/graphs.h"
#include "cupti/takeover.h"

#include <cupti_driver_cbid.h>
#include <cupti_runtime_cbid.h>
#include <errno.h>

typedef enum {
    RESET,
    SYNCHRONISE,
    PROFILER_START,
    PROFILER_STOP,
    NODE_CREATED,
    NODE_CLONED,
    GRAPH_COPY,
    NEWER_GRAPH_COPY
} Occasion;

#define RUNTIME(name) CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_##name
#define DRIVER(name) CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_##name

static const struct {
    CUpti_CallbackDomain domain;
    CUpti_CallbackId id;
    Occasion occasion;
} watched[] = {
    {RUNTIME(cudaDeviceReset_v3020), RESET},
    {RUNTIME(cudaDeviceSynchronize_v3020), SYNCHRONISE},
    {RUNTIME(cudaStreamSynchronize_v3020), SYNCHRONISE},
    {RUNTIME(cudaEventSynchronize_v3020), SYNCHRONISE},
    {RUNTIME(cudaProfilerStart_v4000), PROFILER_START},
    {DRIVER(cuProfilerStart), PROFILER_START},
    {RUNTIME(cudaProfilerStop_v4000), PROFILER_STOP},
    {DRIVER(cuProfilerStop), PROFILER_STOP},
    {CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, NODE_CREATED},
    {CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED, NODE_CLONED},
    {RUNTIME(cudaGraphClone_v10000), GRAPH_COPY},
    {RUNTIME(cudaGraphInstantiate_v10000), GRAPH_COPY},
    {RUNTIME(cudaGraphInstantiateWithFlags_v11040), GRAPH_COPY},
    {DRIVER(cuGraphClone), GRAPH_COPY},
    {DRIVER(cuGraphInstantiate), GRAPH_COPY},
    {DRIVER(cuGraphInstantiate_v2), GRAPH_COPY},
    {DRIVER(cuGraphInstantiateWithFlags), GRAPH_COPY},
    /* By number: CUDA 12's cudaGraphInstantiate, and the ...WithParams forms. CUPTI 11.8 may refuse them. */
    {CUPTI_CB_DOMAIN_RUNTIME_API, 443, NEWER_GRAPH_COPY},
    {CUPTI_CB_DOMAIN_RUNTIME_API, 436, NEWER_GRAPH_COPY},
    {CUPTI_CB_DOMAIN_RUNTIME_API, 437, NEWER_GRAPH_COPY},
    {CUPTI_CB_DOMAIN_DRIVER_API, 656, NEWER_GRAPH_COPY},
    {CUPTI_CB_DOMAIN_DRIVER_API, 657, NEWER_GRAPH_COPY},
};

static bool is_entry(const CUpti_CallbackData *call) {
    return call->callbackSite == CUPTI_API_ENTER;
}

static void respond(const Cupti *cupti, Occasion occasion, const void *data) {
    switch (occasion) {
    case RESET:
        if (is_entry(data))
            flush_now();
        break;
    case SYNCHRONISE:
        takeover_note_call(is_entry(data));
        break;
    case PROFILER_START: /* at its exit too: a program's first CUDA call is entered before we are loaded */
        window_profiler_started();
        break;
    case PROFILER_STOP:
        window_profiler_stopped();
        break;
    case NODE_CREATED:
        graph_node_created(cupti, data);
        break;
    case NODE_CLONED:
        graph_node_cloned(cupti, data);
        break;
    case GRAPH_COPY:
    case NEWER_GRAPH_COPY:
        graph_copying(is_entry(data));
        break;
    }
}

void CUPTIAPI callbacks_receive(void *cupti, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                const void *data) {
    int saved_errno = errno;
    for (size_t i = 0; i < LENGTH(watched); i++)
        if (watched[i].domain == domain && watched[i].id == id)
            respond(cupti, watched[i].occasion, data);
    errno = saved_errno;
}

static CUptiResult watch(const Cupti *cupti, CUpti_SubscriberHandle subscriber, Occasion first,
                         Occasion last) {
    CUptiResult result = CUPTI_SUCCESS;
    for (size_t i = 0; i < LENGTH(watched) && result == CUPTI_SUCCESS; i++)
        if (watched[i].occasion >= first && watched[i].occasion <= last)
            result = cupti->EnableCallback(true, subscriber, watched[i].domain, watched[i].id);
    return result;
}

CUptiResult callbacks_watch_resets(const Cupti *cupti, CUpti_SubscriberHandle subscriber) {
    return watch(cupti, subscriber, RESET, RESET);
}

CUptiResult callbacks_watch_synchronising(const Cupti *cupti, CUpti_SubscriberHandle subscriber) {
    return watch(cupti, subscriber, SYNCHRONISE, SYNCHRONISE);
}

CUptiResult callbacks_watch_profiler_api(const Cupti *cupti, CUpti_SubscriberHandle subscriber) {
    return watch(cupti, subscriber, PROFILER_START, PROFILER_STOP);
}

CUptiResult callbacks_watch_graphs(const Cupti *cupti, CUpti_SubscriberHandle subscriber) {
    watch(cupti, subscriber, NEWER_GRAPH_COPY, NEWER_GRAPH_COPY);
    return watch(cupti, subscriber, NODE_CREATED, GRAPH_COPY);
}
