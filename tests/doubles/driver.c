/* The stand-in driver, with the few runtime functions that the workloads use. Like the real one, it loads
 * CUDA_INJECTION64_PATH as it initialises. */
#include "stand_in.h"

#include <cuda_runtime_api.h>
#include <cupti_driver_cbid.h>
#include <cupti_runtime_cbid.h>
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { STREAMS = 32, LAUNCH_LATENCY_NS = 5000, REGISTERS = 32, STATIC_SHARED_BYTES = 1024 };

static const StandInTool *tool;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int64_t busy_until[STAND_IN_DEVICES][STREAMS];
static _Atomic uint32_t last_correlation = UINT32_MAX - 3; /* wraps at once */
static _Thread_local uint32_t current_device;

int64_t stand_in_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

void stand_in_attach(const StandInTool *attached) {
    tool = attached;
}

void stand_in_wait_for_delivery(void) {
    while (tool && tool->holds_records())
        usleep(1000);
}

int64_t stand_in_delivered_kernels(void) {
    return tool ? *tool->delivered_kernels : 0;
}

void stand_in_wrap_ids(void) {
    last_correlation = UINT32_MAX;
}

void stand_in_emit(StandInRecord record) {
    if (tool)
        tool->record(record);
}

static uint32_t first_visible_gpu(void) {
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    return visible ? (uint32_t)strtoul(visible, NULL, 10) : 0;
}

static void inject(void) {
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *library = path ? dlopen(path, RTLD_NOW) : NULL;
    int (*initialise)(void) = library ? (int (*)(void))dlsym(library, "InitializeInjection") : NULL;
    errno = EDOM;
    for (int call = 0; initialise && call < 2; call++) /* a tool must bear being called again */
        if (initialise() != 1 || errno != EDOM)
            abort();
    if (library)
        dlclose(library);
    for (uint32_t id = 0; id < STAND_IN_DEVICES; id++) {
        StandInRecord record = {.device = {.kind = CUPTI_ACTIVITY_KIND_DEVICE,
                                           .id = id,
                                           .name = "Stand-in GPU",
                                           .numMultiprocessors = 12,
                                           .globalMemorySize = UINT64_C(8) << 30,
                                           .isCudaVisible = true}};
        for (uint32_t i = 0; i < sizeof record.device.uuid.bytes; i++)
            record.device.uuid.bytes[i] = (char)(0xa0 + 16 * (first_visible_gpu() + id) + i);
        stand_in_emit(record);
    }
}

CUresult cuInit(unsigned flags) {
    (void)flags;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, inject);
    return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *driverVersion) {
    *driverVersion = 12080;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count) {
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    *count = visible && !*visible ? 0 : STAND_IN_DEVICES;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev) {
    snprintf(name, (size_t)len, "Stand-in GPU");
    return CUDA_SUCCESS;
}

void stand_in_notify(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data) {
    if (tool)
        tool->notify(domain, id, data);
}

static void notify_of_call(CUpti_ActivityKind kind, CUpti_CallbackId id, CUpti_ApiCallbackSite site) {
    stand_in_notify(kind == CUPTI_ACTIVITY_KIND_RUNTIME ? CUPTI_CB_DOMAIN_RUNTIME_API
                                                        : CUPTI_CB_DOMAIN_DRIVER_API,
                    id, &(CUpti_CallbackData){.callbackSite = site});
}

CUpti_ActivityAPI stand_in_begin_call(CUpti_ActivityKind kind, CUpti_CallbackId id) {
    cuInit(0);
    notify_of_call(kind, id, CUPTI_API_ENTER);
    return (CUpti_ActivityAPI){.kind = kind,
                               .cbid = id,
                               .start = (uint64_t)stand_in_now(),
                               .processId = (uint32_t)getpid(),
                               .threadId = (uint32_t)syscall(SYS_gettid),
                               .correlationId = ++last_correlation};
}

cudaError_t stand_in_end_call(CUpti_ActivityAPI call) {
    call.end = (uint64_t)stand_in_now();
    stand_in_emit((StandInRecord){.call = call});
    notify_of_call(call.kind, call.cbid, CUPTI_API_EXIT);
    return cudaSuccess;
}

/* A stream handle is its number. Returns when the operation starts. */
static uint64_t enqueue(uint32_t stream, int64_t duration_ns) {
    pthread_mutex_lock(&lock);
    int64_t *free_at = &busy_until[current_device][stream % STREAMS];
    int64_t start = stand_in_now() + LAUNCH_LATENCY_NS;
    start = start > *free_at ? start : *free_at;
    *free_at = start + duration_ns;
    pthread_mutex_unlock(&lock);
    return (uint64_t)start;
}

#define PLACE(operation, stream, duration_ns, call) \
    do { \
        (operation).deviceId = current_device; \
        (operation).contextId = current_device + 1; \
        (operation).streamId = (stream) ? (uint32_t)(uintptr_t)(stream) : STAND_IN_DEFAULT_STREAM; \
        (operation).correlationId = (call).correlationId; \
        (operation).start = enqueue((operation).streamId, (int64_t)(duration_ns)); \
        (operation).end = (operation).start + (uint64_t)(duration_ns); \
    } while (0)

static void launch(const StandInKernel *kernel, dim3 grid, dim3 block, size_t shared_bytes, void *stream,
                   CUpti_ActivityAPI call, uint64_t graph_node) {
    if (stand_in_capture(kernel))
        return;
    StandInRecord record = {.kernel = {.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                       .name = kernel->name,
                                       .graphNodeId = graph_node,
                                       .gridX = (int32_t)grid.x,
                                       .gridY = (int32_t)grid.y,
                                       .gridZ = (int32_t)grid.z,
                                       .blockX = (int32_t)block.x,
                                       .blockY = (int32_t)block.y,
                                       .blockZ = (int32_t)block.z,
                                       .registersPerThread = REGISTERS,
                                       .staticSharedMemory = STATIC_SHARED_BYTES,
                                       .dynamicSharedMemory = (int32_t)shared_bytes}};
    PLACE(record.kernel, stream, kernel->duration_ns, call);
    stand_in_emit(record);
}

void stand_in_run_graph_node(const StandInKernel *kernel, uint64_t node, CUpti_ActivityAPI call) {
    launch(kernel, (dim3){1, 1, 1}, (dim3){32, 1, 1}, 0, NULL, call, node);
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ, unsigned sharedMemBytes,
                        CUstream hStream, void **kernelParams, void **extra) {
    CUpti_ActivityAPI call = BEGIN_DRIVER(cuLaunchKernel);
    launch((const StandInKernel *)f, (dim3){gridDimX, gridDimY, gridDimZ},
           (dim3){blockDimX, blockDimY, blockDimZ}, sharedMemBytes, hStream, call, 0);
    stand_in_emit((StandInRecord){.overhead = {.kind = CUPTI_ACTIVITY_KIND_OVERHEAD,
                                               .overheadKind = CUPTI_ACTIVITY_OVERHEAD_DRIVER_COMPILER,
                                               .objectKind = CUPTI_ACTIVITY_OBJECT_THREAD,
                                               .objectId.pt = {call.processId, call.threadId},
                                               .start = call.start,
                                               .end = (uint64_t)stand_in_now()}});
    stand_in_end_call(call);
    return CUDA_SUCCESS;
}

cudaError_t cudaLaunchKernel(const void *func, dim3 gridDim, dim3 blockDim, void **args, size_t sharedMem,
                             cudaStream_t stream) {
    CUpti_ActivityAPI call = BEGIN_RUNTIME(cudaLaunchKernel_v7000);
    launch(func, gridDim, blockDim, sharedMem, stream, call, 0);
    return stand_in_end_call(call);
}

/* The copy names a driver call that has no record, and the runtime call only in its second id. */
cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
    CUpti_ActivityAPI call = BEGIN_RUNTIME(cudaMemcpyAsync_v3020);
    bool upload = kind == cudaMemcpyHostToDevice;
    StandInRecord record = {
        .copy = {.kind = CUPTI_ACTIVITY_KIND_MEMCPY,
                 .copyKind = upload ? CUPTI_ACTIVITY_MEMCPY_KIND_HTOD : CUPTI_ACTIVITY_MEMCPY_KIND_DTOH,
                 .srcKind = upload ? CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE : CUPTI_ACTIVITY_MEMORY_KIND_DEVICE,
                 .dstKind = upload ? CUPTI_ACTIVITY_MEMORY_KIND_DEVICE : CUPTI_ACTIVITY_MEMORY_KIND_PINNED,
                 .bytes = count,
                 .runtimeCorrelationId = call.correlationId}};
    PLACE(record.copy, stream, count * STAND_IN_NS_PER_BYTE, call);
    record.copy.correlationId = call.correlationId ? ++last_correlation : 0;
    stand_in_emit(record);
    return stand_in_end_call(call);
}

cudaError_t cudaMemcpyPeerAsync(void *dst, int dstDevice, const void *src, int srcDevice, size_t count,
                                cudaStream_t stream) {
    CUpti_ActivityAPI call = BEGIN_RUNTIME(cudaMemcpyPeerAsync_v4000);
    StandInRecord record = {.peer_copy = {.kind = CUPTI_ACTIVITY_KIND_MEMCPY2,
                                          .copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_PTOP,
                                          .srcKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE,
                                          .dstKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE,
                                          .bytes = count,
                                          .srcDeviceId = (uint32_t)srcDevice,
                                          .dstDeviceId = (uint32_t)dstDevice}};
    PLACE(record.peer_copy, stream, count * STAND_IN_NS_PER_BYTE, call);
    stand_in_emit(record);
    return stand_in_end_call(call);
}

cudaError_t cudaMemsetAsync(void *devPtr, int value, size_t count, cudaStream_t stream) {
    CUpti_ActivityAPI call = BEGIN_RUNTIME(cudaMemsetAsync_v3020);
    StandInRecord record = {.set = {.kind = CUPTI_ACTIVITY_KIND_MEMSET,
                                    .bytes = count,
                                    .memoryKind = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE}};
    PLACE(record.set, stream, count * STAND_IN_NS_PER_BYTE, call);
    stand_in_emit(record);
    return stand_in_end_call(call);
}

cudaError_t cudaGetDevice(int *device) {
    *device = (int)current_device;
    return stand_in_end_call(BEGIN_RUNTIME(cudaGetDevice_v3020));
}

cudaError_t cudaSetDevice(int device) {
    current_device = (uint32_t)device;
    return stand_in_end_call(BEGIN_RUNTIME(cudaSetDevice_v3020));
}

cudaError_t cudaDeviceSynchronize(void) {
    CUpti_ActivityAPI call = BEGIN_RUNTIME(cudaDeviceSynchronize_v3020);
    for (int stream = 0; stream < STREAMS; stream++) {
        pthread_mutex_lock(&lock);
        int64_t idle_at = busy_until[current_device][stream];
        pthread_mutex_unlock(&lock);
        while (stand_in_now() < idle_at)
            usleep(100);
    }
    return stand_in_end_call(call);
}

cudaError_t cudaDeviceReset(void) {
    CUpti_ActivityAPI call = BEGIN_RUNTIME(cudaDeviceReset_v3020);
    if (tool)
        tool->destroy_context();
    return stand_in_end_call(call);
}

cudaError_t cudaProfilerStart(void) {
    return stand_in_end_call(BEGIN_RUNTIME(cudaProfilerStart_v4000));
}

cudaError_t cudaProfilerStop(void) {
    return stand_in_end_call(BEGIN_RUNTIME(cudaProfilerStop_v4000));
}
