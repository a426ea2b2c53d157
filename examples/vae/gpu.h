/* The decoder on cuDNN. Any failure is reported and ends the program. */
#pragma once

#include "generate.h"

#include <cudnn.h>

typedef struct {
    cudnnTensorDescriptor_t input, output, bias;
    cudnnFilterDescriptor_t filter;
    cudnnConvolutionDescriptor_t convolution;
    cudnnActivationDescriptor_t activation;
    cudnnConvolutionBwdDataAlgo_t algorithm;
    void *weights, *biases; /* on the device */
} GpuLayer;

typedef struct {
    const Decoder *decoder;
    cudnnHandle_t cudnn;
    GpuLayer layers[LAYER_COUNT];
    void *current, *spare, *workspace; /* on the device */
    size_t workspace_size;
} Gpu;

Backend gpu_init(Gpu *gpu, const Decoder *decoder);
void gpu_free(Gpu *gpu);
