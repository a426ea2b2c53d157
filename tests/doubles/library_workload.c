/* Calls the real cuDNN and cuBLAS. Their descriptors and NVTX ranges work with no GPU, and their compute
 * calls refuse the null handle. It prints each call's status, which a profiler must not change. */
#include "scenario.h"

#include <cublasLt.h>
#include <cublas_v2.h>
#include <cudnn.h>
#include <dlperf/annotate.h>
#include <stdbool.h>

#define SHOW(call) printf("%d\n", (int)(call))

static const float one = 1;

static cudnnTensorDescriptor_t tensor(int channels, int side) {
    cudnnTensorDescriptor_t made;
    EXPECT(!cudnnCreateTensorDescriptor(&made));
    EXPECT(!cudnnSetTensor4dDescriptor(made, CUDNN_TENSOR_NHWC, CUDNN_DATA_HALF, 2, channels, side, side));
    return made;
}

static void legacy_calls(bool trains, bool annotated) {
    cudnnTensorDescriptor_t x = tensor(6, 10), y = tensor(4, 8), pooled = tensor(4, 4);
    cudnnFilterDescriptor_t w; /* in two groups */
    cudnnActivationDescriptor_t activation;
    cudnnPoolingDescriptor_t pool;
    EXPECT(!cudnnCreateFilterDescriptor(&w) &&
           !cudnnSetFilter4dDescriptor(w, CUDNN_DATA_HALF, CUDNN_TENSOR_NHWC, 4, 3, 3, 3));
    EXPECT(!cudnnCreateActivationDescriptor(&activation) &&
           !cudnnSetActivationDescriptor(activation, CUDNN_ACTIVATION_TANH, CUDNN_PROPAGATE_NAN, 0));
    EXPECT(!cudnnCreatePoolingDescriptor(&pool) &&
           !cudnnSetPooling2dDescriptor(pool, CUDNN_POOLING_MAX, CUDNN_PROPAGATE_NAN, 2, 2, 0, 0, 2, 2));
    if (!annotated) /* a call that is no part of the network */
        SHOW(cudnnAddTensor(NULL, &one, x, NULL, &one, x, NULL));
    for (int i = 0; i < 3; i++) {
        if (annotated)
            dlperf_begin_iteration();
        for (int twice = 0; twice < 2; twice++)
            SHOW(cudnnConvolutionForward(NULL, &one, x, NULL, w, NULL, NULL, 0, NULL, 0, &one, y, NULL));
        SHOW(cudnnActivationForward(NULL, activation, &one, y, NULL, &one, y, NULL));
        SHOW(cudnnPoolingForward(NULL, pool, &one, y, NULL, &one, pooled, NULL));
        SHOW(cudnnConvolutionBackwardData(NULL, &one, w, NULL, y, NULL, NULL, 0, NULL, 0, &one, x, NULL));
        if (trains)
            SHOW(cudnnConvolutionBackwardFilter(NULL, &one, x, NULL, y, NULL, NULL, 0, NULL, 0, &one, w,
                                                NULL));
        if (annotated)
            dlperf_end();
    }
}

static void inference(void) {
    legacy_calls(false, true);
}

static void unannotated(void) {
    legacy_calls(false, false);
}

static void training(void) {
    legacy_calls(true, true);
}

static void bad_arguments(void) {
    cudnnTensorDescriptor_t unset;
    EXPECT(!cudnnCreateTensorDescriptor(&unset));
    SHOW(cudnnConvolutionForward(NULL, &one, NULL, NULL, NULL, NULL, NULL, 0, NULL, 0, &one, unset, NULL));
    SHOW(cudnnBackendSetAttribute(NULL, CUDNN_ATTR_TENSOR_DIMENSIONS, CUDNN_TYPE_INT64, 4, NULL));
    SHOW(cudnnBackendExecute(NULL, NULL, NULL));
    SHOW(cublasSgemm(NULL, CUBLAS_OP_N, CUBLAS_OP_N, -1, 3, 5, &one, NULL, 2, NULL, 5, &one, NULL, 2));
}

static void products(void) {
    SHOW(cublasSgemm(NULL, CUBLAS_OP_N, CUBLAS_OP_T, 2, 3, 5, &one, NULL, 2, NULL, 3, &one, NULL, 2));
    SHOW(cublasGemmStridedBatchedEx(NULL, CUBLAS_OP_N, CUBLAS_OP_N, 2, 3, 5, &one, NULL, CUDA_R_16BF, 2, 10,
                                    NULL, CUDA_R_16BF, 5, 15, &one, NULL, CUDA_R_16BF, 2, 6, 7,
                                    CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
    cublasLtMatrixLayout_t transposed_a, b, d;
    EXPECT(!cublasLtMatrixLayoutCreate(&transposed_a, CUDA_R_16F, 64, 16, 64));
    EXPECT(!cublasLtMatrixLayoutCreate(&b, CUDA_R_16F, 64, 32, 64));
    EXPECT(!cublasLtMatrixLayoutCreate(&d, CUDA_R_16F, 16, 32, 16));
    SHOW(cublasLtMatmul(NULL, NULL, &one, NULL, transposed_a, NULL, b, &one, NULL, d, NULL, d, NULL, NULL, 0,
                        NULL));
}

static cudnnBackendDescriptor_t create(cudnnBackendDescriptorType_t type) {
    cudnnBackendDescriptor_t made;
    EXPECT(!cudnnBackendCreateDescriptor(type, &made));
    return made;
}

/* Hands over a descriptor that is then destroyed. With no GPU, cuDNN refuses some of these steps. */
static void give(cudnnBackendDescriptor_t to, cudnnBackendAttributeName_t attribute,
                 cudnnBackendDescriptor_t given) {
    SHOW(cudnnBackendSetAttribute(to, attribute, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, &given));
    EXPECT(!cudnnBackendDestroyDescriptor(given));
}

static cudnnBackendDescriptor_t graph_tensor(int64_t n, int64_t c, int64_t side) {
    cudnnBackendDescriptor_t made = create(CUDNN_BACKEND_TENSOR_DESCRIPTOR);
    EXPECT(!cudnnBackendSetAttribute(made, CUDNN_ATTR_TENSOR_DIMENSIONS, CUDNN_TYPE_INT64, 4,
                                     (int64_t[]){n, c, side, side}));
    EXPECT(!cudnnBackendSetAttribute(made, CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, 1,
                                     &(cudnnDataType_t){CUDNN_DATA_FLOAT}));
    return made;
}

static void graph_api(void) {
    cudnnBackendDescriptor_t operations[] = {create(CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR),
                                             create(CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR)};
    give(operations[0], CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X, graph_tensor(2, 3, 10));
    give(operations[0], CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W, graph_tensor(4, 3, 3));
    give(operations[0], CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y, graph_tensor(2, 4, 8));
    cudnnBackendDescriptor_t relu = create(CUDNN_BACKEND_POINTWISE_DESCRIPTOR);
    EXPECT(!cudnnBackendSetAttribute(relu, CUDNN_ATTR_POINTWISE_MODE, CUDNN_TYPE_POINTWISE_MODE, 1,
                                     &(cudnnPointwiseMode_t){CUDNN_POINTWISE_RELU_FWD}));
    give(operations[1], CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR, relu);

    cudnnBackendDescriptor_t graph = create(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR);
    cudnnBackendDescriptor_t engine = create(CUDNN_BACKEND_ENGINE_DESCRIPTOR);
    cudnnBackendDescriptor_t configuration = create(CUDNN_BACKEND_ENGINECFG_DESCRIPTOR);
    cudnnBackendDescriptor_t plan = create(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR);
    SHOW(cudnnBackendSetAttribute(graph, CUDNN_ATTR_OPERATIONGRAPH_OPS, CUDNN_TYPE_BACKEND_DESCRIPTOR, 2,
                                  operations));
    give(engine, CUDNN_ATTR_ENGINE_OPERATION_GRAPH, graph);
    give(configuration, CUDNN_ATTR_ENGINECFG_ENGINE, engine);
    give(plan, CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, configuration);
    SHOW(cudnnBackendExecute(NULL, plan, NULL));

    /* A plan that we know nothing of, very likely at the same address. */
    EXPECT(!cudnnBackendDestroyDescriptor(plan));
    SHOW(cudnnBackendExecute(NULL, create(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR), NULL));
}

int main(int argc, char **argv) {
    static const Scenario scenarios[] = {{"inference", inference},
                                         {"unannotated", unannotated},
                                         {"training", training},
                                         {"bad-arguments", bad_arguments},
                                         {"products", products},
                                         {"graph-api", graph_api},
                                         {0}};
    alarm(100);
    return run_scenario(scenarios, argc, argv);
}
