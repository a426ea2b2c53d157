/* Long jobs, of which a capture window should keep a part. */
#include "launching.h"

/* Each step's kernel says which step it is. */
static void step(int number, int64_t kernel_ns) {
    char kernel[32];
    snprintf(kernel, sizeof kernel, "step_%d", number);
    dlperf_begin_iteration();
    dlperf_begin_loop("inner");
    dlperf_begin_iteration();
    layer("Linear", "fc", kernel, kernel_ns);
    dlperf_end();
    dlperf_end();
    dlperf_end();
}

/* The GPU falls far behind, so the kernels of a window run after it. */
static void training(void) {
    dlperf_begin("main");
    nvtxRangeId_t epoch = nvtxRangeStartA("epoch");
    dlperf_begin_loop("train");
    cuInit(0);
    for (int i = 0; i < 20000; i++) {
        if (i == 100 || i == 15000)
            cudaProfilerStart();
        if (i == 50 || i == 110 || i == 15010)
            cudaProfilerStop();
        step(i, i < 120 ? MILLISECOND : 100);
    }
    dlperf_end();
    nvtxRangeEnd(epoch);
    dlperf_end();
    cudaDeviceSynchronize();
}

/* The ranges that are open when the window begins are more than the collector keeps names for. */
static void deep(void) {
    dlperf_begin_loop("outer");
    for (int i = 0; i < 100; i++)
        dlperf_begin("nested");
    cudaProfilerStart();
    for (int i = 0; i < 100; i++)
        dlperf_end();
    step(0, 100);
    dlperf_end();
}

static void server(void) {
    const char *seconds = getenv("SERVER_SECONDS");
    int64_t until = stand_in_now() + (seconds ? strtol(seconds, NULL, 10) : 2) * 1000 * MILLISECOND;
    dlperf_begin_loop("serve");
    for (int i = 0; stand_in_now() < until; i++) {
        step(i, 100);
        usleep(1000);
    }
    dlperf_end();
}

int main(int argc, char **argv) {
    static const Scenario scenarios[] = {{"training", training}, {"deep", deep}, {"server", server}, {0}};
    alarm(100);
    return run_scenario(scenarios, argc, argv);
}
