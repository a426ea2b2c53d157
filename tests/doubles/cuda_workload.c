/* Uses CUDA through the stand-in driver. */
#include "scenario.h"
#include "stand_in.h"

#include <cuda_runtime_api.h>
#include <dlperf/annotate.h>
#include <pthread.h>
#include <signal.h>

#define MICROSECOND INT64_C(1000)
#define MILLISECOND INT64_C(1000000)

/* A real launch takes microseconds, so it never lies within the clocks' error of its range's edges. */
static void take_a_moment(void) {
    for (int64_t until = stand_in_now() + 2 * MICROSECOND; stand_in_now() < until;)
        continue;
}

static void begin_layer(const char *type, const char *name) {
    dlperf_begin_layer(type, name);
    take_a_moment();
}

static void end_layer(void) {
    take_a_moment();
    dlperf_end();
}

static void launch(const char *name, int64_t duration_ns) {
    cudaLaunchKernel(&(StandInKernel){name, duration_ns}, (dim3){4, 2, 1}, (dim3){128, 1, 1}, NULL, 512,
                     NULL);
}

static void layer(const char *type, const char *name, const char *kernel, int64_t duration_ns) {
    begin_layer(type, name);
    launch(kernel, duration_ns);
    end_layer();
}

/* Behind a long queue, every kernel runs while the host waits inside a layer that launched nothing. */
static void late_kernels(void) {
    launch("queue_filler", 600 * MILLISECOND);
    for (int call = 0; call < 3; call++) {
        dlperf_begin_predict("net");
        layer("Conv2D", "conv", "shared_kernel", 3 * MILLISECOND);
        layer("ReLU", "relu", "shared_kernel", MILLISECOND);
        dlperf_end();
    }
    begin_layer("Wait", "bystander");
    cudaDeviceSynchronize();
    end_layer();
}

static void every_kind(void) {
    int device;
    cudaGetDevice(&device);
    launch("_ZN3ops5scaleIfEEvPT_i", 7 * MICROSECOND);
    launch("f", 5 * MICROSECOND);
    launch("_Znot_really_mangled", 3 * MICROSECOND);
    launch(NULL, 2 * MICROSECOND);
    begin_layer("Copy", "transfers");
    cudaMemcpyAsync(NULL, NULL, 1000, cudaMemcpyHostToDevice, NULL);
    cudaMemcpyAsync(NULL, NULL, 2000, cudaMemcpyDeviceToHost, NULL);
    cudaMemcpyPeerAsync(NULL, 1, NULL, 0, 4000, NULL);
    cudaMemsetAsync(NULL, 0, 8000, NULL);
    end_layer();
    cudaDeviceSynchronize();
    cudaSetDevice(1);
    begin_layer("Triton", "through_driver");
    cuLaunchKernel((CUfunction) & (StandInKernel){"triton_add", 11 * MICROSECOND}, 1, 1, 1, 32, 1, 1, 0,
                   (CUstream)9, NULL, NULL);
    end_layer();
    cudaDeviceSynchronize();
}

static void three_kernels(void) {
    for (int i = 0; i < 3; i++)
        layer("Conv2D", "conv", "work", 10 * MICROSECOND);
    cudaDeviceSynchronize();
}

static void *launch_many(void *name) {
    for (int i = 0; i < 5000; i++)
        layer("Linear", name, "small", 100);
    return NULL;
}

static void two_threads(void) {
    pthread_t other;
    cuInit(0);
    EXPECT(!pthread_create(&other, NULL, launch_many, "right"));
    launch_many("left");
    pthread_join(other, NULL);
    cudaDeviceSynchronize();
}

static void idle(void) {
    cuInit(0);
}

static void killed_after_flush(void) {
    three_kernels();
    stand_in_wait_for_delivery();
    raise(SIGKILL);
}

static void reset(void) {
    three_kernels();
    cudaDeviceReset();
}

static void unfinished(void) {
    three_kernels();
    launch("endless", 1000000 * MILLISECOND);
}

static void annotate_only(void) {
    dlperf_begin("in child");
    dlperf_end();
}

static void forked(void) {
    three_kernels();
    in_forked_child(annotate_only);
    three_kernels();
}

static void clock_step(void) {
    three_kernels();
    stand_in_wait_for_delivery();
    launch("step", MICROSECOND);
    three_kernels();
}

int main(int argc, char **argv) {
    static const Scenario scenarios[] = {
        {"late-kernels", late_kernels},
        {"every-kind", every_kind},
        {"three-kernels", three_kernels},
        {"two-threads", two_threads},
        {"idle", idle},
        {"killed-after-flush", killed_after_flush},
        {"reset", reset},
        {"unfinished", unfinished},
        {"fork", forked},
        {"clock-step", clock_step},
        {0},
    };
    alarm(100);
    return run_scenario(scenarios, argc, argv);
}
