#include "device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CUDA(call) require(call, #call)

static void require(cudaError_t result, const char *call) {
    if (result != cudaSuccess) {
        fprintf(stderr, "%s: %s\n", call, cudaGetErrorString(result));
        exit(EXIT_FAILURE);
    }
}

static __device__ int64_t device_now_ns() {
    int64_t now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

extern "C" __global__ void spin(int64_t ns) {
    for (int64_t until = device_now_ns() + ns; device_now_ns() < until;)
        continue;
}

cudaStream_t device_stream(void) {
    static cudaStream_t stream;
    if (!stream)
        CUDA(cudaStreamCreate(&stream));
    return stream;
}

void device_spin(int64_t ns) {
    spin<<<1, 32, 0, device_stream()>>>(ns);
    CUDA(cudaGetLastError());
}

int64_t device_time_ns(void (*launch_work)(void)) {
    cudaEvent_t start, end;
    float milliseconds;
    CUDA(cudaEventCreate(&start));
    CUDA(cudaEventCreate(&end));
    CUDA(cudaEventRecord(start, device_stream()));
    launch_work();
    CUDA(cudaEventRecord(end, device_stream()));
    CUDA(cudaEventSynchronize(end));
    CUDA(cudaEventElapsedTime(&milliseconds, start, end));
    return (int64_t)(milliseconds * 1e6);
}

void device_uuid(unsigned char uuid[16]) {
    cudaDeviceProp properties;
    CUDA(cudaGetDeviceProperties(&properties, 0));
    memcpy(uuid, properties.uuid.bytes, sizeof properties.uuid.bytes);
}

void device_allocate_and_free(size_t bytes) {
    void *block;
    CUDA(cudaMalloc(&block, bytes));
    CUDA(cudaFree(block));
}
