#include "gpu.h"

#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

#define CUDA(call) check_cuda(call, #call)
#define CUDNN(call) check_cudnn(call, #call)

static const float one = 1, zero = 0;

/* The one algorithm that takes every shape, and ample for so small a product. */
static const cudnnConvolutionFwdAlgo_t product_algorithm = CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM;

static _Noreturn void fail(const char *what, const char *cause) {
    fprintf(stderr, "vae-cudnn: %s: %s\n", what, cause);
    exit(EXIT_FAILURE);
}

static void check_cuda(cudaError_t result, const char *call) {
    if (result != cudaSuccess)
        fail(call, cudaGetErrorString(result));
}

static void check_cudnn(cudnnStatus_t result, const char *call) {
    if (result != CUDNN_STATUS_SUCCESS)
        fail(call, cudnnGetErrorString(result));
}

static void *upload(const float *values, size_t count) {
    void *copy;
    CUDA(cudaMalloc(&copy, count * sizeof *values));
    CUDA(cudaMemcpy(copy, values, count * sizeof *values, cudaMemcpyHostToDevice));
    return copy;
}

static cudnnTensorDescriptor_t new_tensor(int batch, Shape shape) {
    cudnnTensorDescriptor_t tensor;
    CUDNN(cudnnCreateTensorDescriptor(&tensor));
    CUDNN(cudnnSetTensor4dDescriptor(tensor, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, batch, shape.channels,
                                     shape.side, shape.side));
    return tensor;
}

/* In terms of the forward convolution, which takes `channels` to `filters`. */
static void describe_convolution(GpuLayer *prepared, int filters, int channels, int kernel, int stride,
                                 int padding) {
    CUDNN(cudnnCreateFilterDescriptor(&prepared->filter));
    CUDNN(cudnnSetFilter4dDescriptor(prepared->filter, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, filters, channels,
                                     kernel, kernel));
    CUDNN(cudnnCreateConvolutionDescriptor(&prepared->convolution));
    CUDNN(cudnnSetConvolution2dDescriptor(prepared->convolution, padding, padding, stride, stride, 1, 1,
                                          CUDNN_CROSS_CORRELATION, CUDNN_DATA_FLOAT));
    /* Full single precision, so that the images can be compared with the CPU's. */
    CUDNN(cudnnSetConvolutionMathType(prepared->convolution, CUDNN_FMA_MATH));
}

/* A 1x1 convolution of a 1x1 image. Returns the workspace that it needs. */
static size_t prepare_fully_connected(Gpu *gpu, const Layer *layer, GpuLayer *prepared) {
    Shape flat = {(int)shape_size(layer->output), 1};
    prepared->output = new_tensor(gpu->decoder->batch, flat);
    prepared->bias = new_tensor(1, flat);
    describe_convolution(prepared, flat.channels, layer->input.channels, 1, 1, 0);
    size_t workspace;
    CUDNN(cudnnGetConvolutionForwardWorkspaceSize(gpu->cudnn, prepared->input, prepared->filter,
                                                  prepared->convolution, prepared->output, product_algorithm,
                                                  &workspace));
    return workspace;
}

/* The data gradient of the convolution that goes from this layer's output to its input. */
static size_t prepare_transposed_convolution(Gpu *gpu, const Layer *layer, GpuLayer *prepared) {
    prepared->output = new_tensor(gpu->decoder->batch, layer->output);
    prepared->bias = new_tensor(1, (Shape){layer->output.channels, 1});
    describe_convolution(prepared, layer->input.channels, layer->output.channels, layer->kernel,
                         layer->stride, layer->padding);
    cudnnConvolutionBwdDataAlgoPerf_t ranked[CUDNN_CONVOLUTION_BWD_DATA_ALGO_COUNT];
    int count;
    CUDNN(cudnnGetConvolutionBackwardDataAlgorithm_v7(gpu->cudnn, prepared->filter, prepared->input,
                                                      prepared->convolution, prepared->output,
                                                      CUDNN_CONVOLUTION_BWD_DATA_ALGO_COUNT, &count, ranked));
    for (int i = 0; i < count; i++) {
        size_t workspace;
        prepared->algorithm = ranked[i].algo;
        if (ranked[i].status == CUDNN_STATUS_SUCCESS &&
            cudnnGetConvolutionBackwardDataWorkspaceSize(
                gpu->cudnn, prepared->filter, prepared->input, prepared->convolution, prepared->output,
                prepared->algorithm, &workspace) == CUDNN_STATUS_SUCCESS)
            return workspace;
    }
    fail(layer->name, "cuDNN has no algorithm for this layer");
}

static void prepare(Gpu *gpu, const Layer *layer, GpuLayer *prepared) {
    prepared->input = new_tensor(gpu->decoder->batch, layer->input);
    if (layer->type == RELU || layer->type == SIGMOID) {
        prepared->output = new_tensor(gpu->decoder->batch, layer->output);
        CUDNN(cudnnCreateActivationDescriptor(&prepared->activation));
        CUDNN(cudnnSetActivationDescriptor(
            prepared->activation, layer->type == RELU ? CUDNN_ACTIVATION_RELU : CUDNN_ACTIVATION_SIGMOID,
            CUDNN_PROPAGATE_NAN, 0));
        return;
    }
    prepared->weights = upload(layer->weights, layer->weight_count);
    prepared->biases = upload(layer->biases, layer->bias_count);
    size_t workspace = layer->type == FULLY_CONNECTED ? prepare_fully_connected(gpu, layer, prepared)
                                                      : prepare_transposed_convolution(gpu, layer, prepared);
    if (workspace > gpu->workspace_size)
        gpu->workspace_size = workspace;
}

static void set_input(void *state, const float *latents) {
    CUDA(cudaMemcpy(((Gpu *)state)->current, latents, LATENT_VALUES * sizeof *latents,
                    cudaMemcpyHostToDevice));
}

static void run_layer(void *state, int index) {
    Gpu *gpu = state;
    const GpuLayer *layer = &gpu->layers[index];
    void *input = gpu->current, *output = gpu->spare;
    switch (gpu->decoder->layers[index].type) {
    case FULLY_CONNECTED:
        CUDNN(cudnnConvolutionForward(gpu->cudnn, &one, layer->input, input, layer->filter, layer->weights,
                                      layer->convolution, product_algorithm, gpu->workspace,
                                      gpu->workspace_size, &zero, layer->output, output));
        break;
    case TRANSPOSED_CONVOLUTION:
        CUDNN(cudnnConvolutionBackwardData(gpu->cudnn, &one, layer->filter, layer->weights, layer->input,
                                           input, layer->convolution, layer->algorithm, gpu->workspace,
                                           gpu->workspace_size, &zero, layer->output, output));
        break;
    case RELU:
    case SIGMOID:
        CUDNN(cudnnActivationForward(gpu->cudnn, layer->activation, &one, layer->input, input, &zero,
                                     layer->output, output));
        break;
    }
    if (layer->biases)
        CUDNN(cudnnAddTensor(gpu->cudnn, &one, layer->bias, layer->biases, &one, layer->output, output));
    gpu->current = output;
    gpu->spare = input;
}

/* Waits for the layers, which are on the same default stream. */
static void copy_out(void *state, float *images) {
    CUDA(cudaMemcpy(images, ((Gpu *)state)->current, IMAGE_VALUES * sizeof *images, cudaMemcpyDeviceToHost));
}

Backend gpu_init(Gpu *gpu, const Decoder *decoder) {
    int devices = 0;
    cudaError_t result = cudaGetDeviceCount(&devices);
    if (result != cudaSuccess || !devices) {
        fprintf(stderr, "vae-cudnn: no usable NVIDIA GPU (%s); run vae-cpu instead\n",
                cudaGetErrorString(result == cudaSuccess ? cudaErrorNoDevice : result));
        exit(EXIT_FAILURE);
    }
    *gpu = (Gpu){.decoder = decoder};
    CUDNN(cudnnCreate(&gpu->cudnn));
    for (int i = 0; i < LAYER_COUNT; i++)
        prepare(gpu, &decoder->layers[i], &gpu->layers[i]);
    CUDA(cudaMalloc(&gpu->current, decoder->largest_batch * sizeof(float)));
    CUDA(cudaMalloc(&gpu->spare, decoder->largest_batch * sizeof(float)));
    if (gpu->workspace_size)
        CUDA(cudaMalloc(&gpu->workspace, gpu->workspace_size));
    return (Backend){gpu, set_input, run_layer, copy_out};
}

void gpu_free(Gpu *gpu) {
    for (GpuLayer *layer = gpu->layers; layer < gpu->layers + LAYER_COUNT; layer++) {
        cudnnDestroyTensorDescriptor(layer->input);
        cudnnDestroyTensorDescriptor(layer->output);
        if (layer->activation) {
            cudnnDestroyActivationDescriptor(layer->activation);
            continue;
        }
        cudnnDestroyTensorDescriptor(layer->bias);
        cudnnDestroyFilterDescriptor(layer->filter);
        cudnnDestroyConvolutionDescriptor(layer->convolution);
        cudaFree(layer->weights);
        cudaFree(layer->biases);
    }
    cudaFree(gpu->current);
    cudaFree(gpu->spare);
    cudaFree(gpu->workspace);
    cudnnDestroy(gpu->cudnn);
}
