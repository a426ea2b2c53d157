/* Uses CUDA through the stand-in driver. */
#include "launching.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>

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

/* Each layer's kernels have the ids that the other's had. */
static void wrapped_ids(void) {
    for (int round = 0; round < 4; round++) {
        stand_in_wrap_ids();
        for (int i = 0; i < 5; i++)
            layer("Linear", round % 2 ? "odd" : "even", "work", (round % 2 ? 3 : 1) * MICROSECOND);
        cudaDeviceSynchronize();
    }
}

static void *launch_one(void *unused) {
    layer("Linear", "brief", "small", 100);
    nvtxDomainRegisterStringA(nvtxDomainCreateA("shared"), "name");
    return unused;
}

/* Writers pass from thread to thread while the timer flushes. */
static void thread_waves(void) {
    for (int wave = 0; wave < 100; wave++) {
        pthread_t threads[8];
        for (int i = 0; i < 8; i++)
            EXPECT(!pthread_create(&threads[i], NULL, launch_one, NULL));
        for (int i = 0; i < 8; i++)
            pthread_join(threads[i], NULL);
        if (wave % 40 == 0)
            stand_in_wait_for_delivery();
    }
    cudaDeviceSynchronize();
}

/* Some forks come while another thread is inside the collector or CUPTI. */
static void forks_under_load(void) {
    pthread_t other;
    cuInit(0);
    EXPECT(!pthread_create(&other, NULL, launch_many, "busy"));
    for (int i = 0; i < 40; i++)
        in_forked_child(annotate_only);
    pthread_join(other, NULL);
    cudaDeviceSynchronize();
}

/* The ranges that --shapes and cuBLAS put around a product, which launches two kernels. */
static void shaped_products(void) {
    cuInit(0);
    for (int i = 0; i < 4; i++) {
        begin_in_domain("cuBLAS", "MatMul float16 [100,500] [500,200] -> [100,200], flops = 20000000");
        begin_in_domain("cuBLAS", "cublasGemmEx");
        launch("gemm", 8 * MICROSECOND);
        launch("reduce", 2 * MICROSECOND);
        end_in_domain("cuBLAS");
        end_in_domain("cuBLAS");
    }
    cudaDeviceSynchronize();
}

static void *count_unguarded(void *counter) {
    ++*(volatile int *)counter;
    return NULL;
}

/* Shows that ThreadSanitizer is at work. */
static void data_race(void) {
    static int counter;
    pthread_t other;
    EXPECT(!pthread_create(&other, NULL, count_unguarded, &counter));
    usleep(50000);
    count_unguarded(&counter);
    pthread_join(other, NULL);
}

static void CUPTIAPI own_request(uint8_t **buffer, size_t *size, size_t *most_records) {
    *buffer = calloc(1, *size = 1 << 20);
    *most_records = 0;
}

static void CUPTIAPI own_completion(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                    size_t filled) {
    (void)context, (void)stream, (void)size, (void)filled;
    free(buffer);
}

static void synchronised_steps(int count, int64_t kernel_ns) {
    while (count--) {
        dlperf_begin_iteration();
        layer("Conv2D", "conv", "work", kernel_ns);
        cudaDeviceSynchronize();
        dlperf_end();
    }
}

/* As torch.profiler does. */
static void takeover(void) {
    synchronised_steps(10, MILLISECOND);
    stand_in_wait_for_delivery();
    __typeof__(cuptiActivityRegisterCallbacks) *take =
        dlsym(dlopen(getenv("DLPERF_CUPTI"), RTLD_LAZY), "cuptiActivityRegisterCallbacks");
    EXPECT(take && !take(own_request, own_completion));
    synchronised_steps(20, MILLISECOND);
}

static void allocate_and_deliver(int count) {
    for (int i = 0; i < count; i++)
        stand_in_emit((StandInRecord){.memory = {CUPTI_ACTIVITY_KIND_MEMORY2, 1 + i % 2,
                                                 CUPTI_ACTIVITY_MEMORY_KIND_DEVICE, .address = 4096,
                                                 .bytes = 4096, .timestamp = stand_in_now()}});
    stand_in_wait_for_delivery();
}

/* Batches this small are all written by the collector's thread, so this one keeps room for its ranges. */
static void steps_after_a_flood(void) {
    synchronised_steps(10, MICROSECOND);
    stand_in_wait_for_delivery();
    for (int batch = 0; batch < 20; batch++)
        allocate_and_deliver(1900);
    synchronised_steps(5, MICROSECOND);
}

static void early_allocations(void) {
    cuInit(0);
    allocate_and_deliver(100000);
    synchronised_steps(5, MILLISECOND);
}

/* The host never waits, so each call's kernel queues behind the others. The second GPU is idle by then. */
static void queued_calls(void) {
    cudaSetDevice(1);
    launch("elsewhere", MICROSECOND);
    cudaDeviceSynchronize();
    cudaSetDevice(0);
    stand_in_emit(
        (StandInRecord){.memory = {CUPTI_ACTIVITY_KIND_MEMORY2, 1, CUPTI_ACTIVITY_MEMORY_KIND_DEVICE,
                                   .address = 4096, .bytes = 3 << 20, .timestamp = stand_in_now()}});
    for (int call = 0; call < 4; call++) {
        dlperf_begin_predict("net");
        layer("Conv2D", "conv", "work", 20 * MILLISECOND);
        dlperf_end();
    }
    cudaDeviceSynchronize();
}

int main(int argc, char **argv) {
    static const Scenario scenarios[] = {
        {"late-kernels", late_kernels},
        {"queued-calls", queued_calls},
        {"every-kind", every_kind},
        {"three-kernels", three_kernels},
        {"two-threads", two_threads},
        {"idle", idle},
        {"killed-after-flush", killed_after_flush},
        {"reset", reset},
        {"unfinished", unfinished},
        {"fork", forked},
        {"clock-step", clock_step},
        {"wrapped-ids", wrapped_ids},
        {"thread-waves", thread_waves},
        {"forks-under-load", forks_under_load},
        {"shaped-products", shaped_products},
        {"data-race", data_race},
        {"takeover", takeover},
        {"steps-after-a-flood", steps_after_a_flood},
        {"early-allocations", early_allocations},
        {0},
    };
    alarm(100);
    nvtxInitialize(
        NULL); /* NVTX reads its own tables with no barrier, so they are filled before any thread starts */
    return run_scenario(scenarios, argc, argv);
}
