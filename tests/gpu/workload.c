/* The GPU check's CUDA workloads. Each prints its own figures as JSON. */
#include "device.h"
#include "scenario.h"

#include <dlperf/annotate.h>
#include <inttypes.h>
#include <signal.h>
#include <time.h>

#define MICROSECOND INT64_C(1000)
#define MILLISECOND INT64_C(1000000)

/* Their header is in a wheel of its own. */
cudaError_t cudaProfilerStart(void);
cudaError_t cudaProfilerStop(void);

static int64_t now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static void spin_times(int count, int64_t ns) {
    while (count--)
        device_spin(ns);
}

static void finish(void) {
    EXPECT(cudaDeviceSynchronize() == cudaSuccess);
}

static void network(void) {
    dlperf_begin_layer("Spin", "short");
    device_spin(500 * MICROSECOND);
    dlperf_end();
    dlperf_begin_layer("Spin", "long");
    device_spin(2 * MILLISECOND);
    dlperf_end();
}

static void fifty_iterations(void) {
    for (int i = 0; i < 50; i++) {
        dlperf_begin_iteration();
        network();
        dlperf_end();
    }
}

static void warm_up(void) {
    device_spin(0);
    finish();
}

static void plain(void) {
    warm_up();
    device_allocate_and_free((size_t)256 << 20);
    printf("{\"event_ns\": %" PRId64 ", \"uuid\": \"", device_time_ns(fifty_iterations));
    unsigned char uuid[16];
    device_uuid(uuid);
    for (size_t i = 0; i < sizeof uuid; i++)
        printf("%02x", uuid[i]);
    puts("\"}");
}

static void graph(void) {
    cudaGraph_t captured;
    cudaGraphExec_t executable;
    warm_up();
    EXPECT(!cudaStreamBeginCapture(device_stream(), cudaStreamCaptureModeGlobal));
    network();
    EXPECT(!cudaStreamEndCapture(device_stream(), &captured));
    EXPECT(!cudaGraphInstantiateWithFlags(&executable, captured, 0));
    for (int i = 0; i < 20; i++)
        EXPECT(!cudaGraphLaunch(executable, device_stream()));
    finish();
}

static void profiler_api(void) {
    warm_up();
    cudaProfilerStart();
    spin_times(7, MILLISECOND);
    cudaProfilerStop();
    finish();
    warm_up();
}

static void exit_unsynchronised(void) {
    spin_times(10, 10 * MILLISECOND);
}

static void exit_synchronised(void) {
    exit_unsynchronised();
    finish();
}

static void exit_after_reset(void) {
    exit_synchronised();
    cudaDeviceReset();
}

static void die_after(int launches) {
    printf("{\"launches\": %d}\n", launches);
    fflush(stdout);
    raise(SIGKILL);
}

static void killed_idle(void) {
    exit_synchronised();
    sleep(1);
    die_after(10);
}

static void killed_busy(void) {
    spin_times(20000, 20 * MICROSECOND);
    die_after(20000);
}

static void launch_cost(void) {
    enum { LAUNCHES = 50000 };
    warm_up();
    int64_t start = now_ns();
    spin_times(LAUNCHES, 0);
    finish();
    printf("{\"ns\": %" PRId64 "}\n", (now_ns() - start) / LAUNCHES);
}

int main(int argc, char **argv) {
    static const Scenario scenarios[] = {{"plain", plain},
                                         {"graph", graph},
                                         {"profiler-api", profiler_api},
                                         {"exit-unsynchronised", exit_unsynchronised},
                                         {"exit-synchronised", exit_synchronised},
                                         {"exit-after-reset", exit_after_reset},
                                         {"killed-idle", killed_idle},
                                         {"killed-busy", killed_busy},
                                         {"launch-cost", launch_cost},
                                         {0}};
    return run_scenario(scenarios, argc, argv);
}
