#include "made_up_job.h"

#include <stdio.h>

enum { LAYERS = 160, LAYERS_PER_BUCKET = 32, COMPUTE_STREAM = 7, COMMUNICATION_STREAM = 20, TYPES = 5 };

static const struct {
    const char *module, *outer, *inner, *node, *kernel;
    int kernel_ns;
} types[TYPES] = {
    {"Conv2d", "aten::conv2d", "aten::cudnn_convolution", "ConvolutionBackward0",
     "implicit_gemm_conv_f16_128x64_nhwc", 90000},
    {"BatchNorm2d", "aten::batch_norm", "aten::cudnn_batch_norm", "CudnnBatchNormBackward0",
     "batch_norm_collect_statistics_kernel", 30000},
    {"ReLU", "aten::relu_", "aten::clamp_min_", "ReluBackward0", "vectorized_elementwise_kernel", 9000},
    {"Linear", "aten::linear", "aten::addmm", "AddmmBackward0", "sgemm_128x32_sliced_tn", 50000},
    {"MaxPool2d", "aten::max_pool2d", "aten::max_pool2d_with_indices", "MaxPool2DWithIndicesBackward0",
     "max_pool_nchw_kernel", 20000},
};

typedef struct {
    JobSink sink;
    void *context;
    uint64_t random;
    int64_t events, now, correlation, sequence, stream_free[COMMUNICATION_STREAM + 1];
    int thread, size;
    char modules[LAYERS][48], kernels[LAYERS][2][192], nodes[TYPES][96];
} Job;

/* Within an eighth of `ns`. */
static int64_t about(Job *job, int64_t ns) {
    job->random = job->random * 6364136223846793005U + 1442695040888963407U;
    return ns - ns / 8 + (int64_t)(job->random >> 33) % (ns / 4 + 1);
}

static int64_t advance(Job *job, int64_t ns) {
    return job->now += about(job, ns);
}

static void emit(Job *job, JobEvent event) {
    event.size = job->size;
    job->sink(job->context, &event);
    job->events++;
}

static void close_range(Job *job, JobKind kind, const char *name, int64_t start, int64_t sequence) {
    emit(job, (JobEvent){kind, name, start, advance(job, 900), job->thread, .sequence = sequence});
}

static void launch(Job *job, JobKind kind, const char *name, int stream, int64_t ns) {
    int64_t called = advance(job, 2000), returned = advance(job, 6000), *free_at = &job->stream_free[stream];
    int64_t start = (*free_at > returned ? *free_at : returned) + about(job, 1200);
    *free_at = start + about(job, ns);
    job->correlation++;
    emit(job, (JobEvent){kind, name, start, *free_at, stream, .correlation = job->correlation});
    emit(job, (JobEvent){JOB_CALL, kind == JOB_COPY ? "cudaMemcpyAsync" : "cudaLaunchKernel", called,
                         returned, job->thread, .correlation = job->correlation});
}

static void run_operator(Job *job, const char *name, JobKind kind, const char *work, int stream, int64_t ns) {
    int64_t start = advance(job, 1500);
    close_range(job, JOB_OPERATOR, "aten::empty", advance(job, 700), 0);
    launch(job, kind, work, stream, ns);
    close_range(job, JOB_OPERATOR, name, start, 0);
}

static void run_layer(Job *job, int layer, int backward) {
    int type = layer % TYPES;
    int64_t outer = advance(job, 14000), inner = advance(job, 3000), sequence = job->sequence + layer + 1;
    job->size = 1 + layer / 10;
    run_operator(job, types[type].inner, JOB_KERNEL, job->kernels[layer][backward], COMPUTE_STREAM,
                 (int64_t)types[type].kernel_ns << backward);
    close_range(job, JOB_OPERATOR, backward ? types[type].node : types[type].outer, inner, sequence);
    if (backward)
        close_range(job, JOB_OPERATOR, job->nodes[type], outer, sequence);
    else
        close_range(job, JOB_MODULE, job->modules[layer], outer, 0);
}

static void run_step(Job *job, int64_t number) {
    int64_t step = advance(job, 20000);
    job->thread = JOB_MAIN_THREAD;
    run_operator(job, "aten::copy_", JOB_COPY, "Memcpy HtoD (Pageable -> Device)", COMPUTE_STREAM, 400000);
    int64_t forward = advance(job, 5000);
    for (int layer = 0; layer < LAYERS; layer++)
        run_layer(job, layer, 0);
    close_range(job, JOB_MODULE, "nn.Module: MadeUpNet_0", forward, 0);

    job->thread = JOB_BACKWARD_THREAD;
    for (int layer = LAYERS - 1; layer >= 0; layer--) {
        run_layer(job, layer, 1);
        if (layer % LAYERS_PER_BUCKET == 0)
            run_operator(job, "c10d::allreduce_", JOB_KERNEL, "ncclKernel_AllReduce_RING_LL_Sum_float",
                         COMMUNICATION_STREAM, 700000);
    }
    job->sequence += LAYERS;

    job->thread = JOB_MAIN_THREAD;
    int64_t optimizer = advance(job, 9000);
    run_operator(job, "aten::_foreach_add_", JOB_KERNEL, "multi_tensor_apply_kernel", COMPUTE_STREAM, 300000);
    close_range(job, JOB_ANNOTATION, "Optimizer.step#SGD.step", optimizer, 0);
    int64_t wait = advance(job, 3000);
    if (job->now < job->stream_free[COMPUTE_STREAM])
        job->now = job->stream_free[COMPUTE_STREAM];
    emit(job, (JobEvent){JOB_CALL, "cudaStreamSynchronize", wait, advance(job, 2000), job->thread,
                         .correlation = ++job->correlation});
    char name[48];
    snprintf(name, sizeof name, "ProfilerStep#%lld", (long long)number);
    close_range(job, JOB_ANNOTATION, name, step, 0);
}

void play_job(int64_t events, JobSink sink, void *context) {
    Job job = {.sink = sink, .context = context, .random = 1, .size = 1};
    for (int layer = 0; layer < LAYERS; layer++) {
        int type = layer % TYPES;
        snprintf(job.modules[layer], sizeof job.modules[0], "nn.Module: %s_%d", types[type].module,
                 layer / TYPES);
        snprintf(job.nodes[type], sizeof job.nodes[0], "autograd::engine::evaluate_function: %s",
                 types[type].node);
        for (int backward = 0; backward < 2; backward++)
            snprintf(job.kernels[layer][backward], sizeof job.kernels[0][0],
                     "void made_up::%s<float, %d, %s>(made_up::Tensor<float, 4>, made_up::Options)",
                     types[type].kernel, 32 << layer / 40, backward ? "true" : "false");
    }
    for (int64_t number = 0; job.events < events; number++)
        run_step(&job, number);
}
