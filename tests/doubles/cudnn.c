/* Stands in for the calls of the cuDNN example that need a GPU, so that the example's own code can be
 * checked. Descriptors are the real library's. The sums follow the definition of the forward convolution, and
 * share nothing with the example's CPU decoder. */
#include "scenario.h"

#include <cuda_runtime_api.h>
#include <cudnn.h>
#include <math.h>
#include <stdbool.h>

enum { WORKSPACE_SIZE = 64 };

typedef struct {
    int n, c, h, w;
} Sizes;

static Sizes sizes_of(cudnnTensorDescriptor_t tensor) {
    Sizes sizes;
    cudnnDataType_t type;
    int stride;
    EXPECT(!cudnnGetTensor4dDescriptor(tensor, &type, &sizes.n, &sizes.c, &sizes.h, &sizes.w, &stride,
                                       &stride, &stride, &stride));
    return sizes;
}

static int count_of(Sizes sizes) {
    return sizes.n * sizes.c * sizes.h * sizes.w;
}

/* Walks every product of y = x * w. Forward it sums them into y; backward, as the gradient, into x. */
static void convolve(cudnnTensorDescriptor_t x_tensor, cudnnFilterDescriptor_t filter, const float *weights,
                     cudnnConvolutionDescriptor_t convolution, cudnnTensorDescriptor_t y_tensor, bool forward,
                     const float *from, float *to) {
    Sizes x = sizes_of(x_tensor), y = sizes_of(y_tensor), w, expected;
    EXPECT(!cudnnGetConvolution2dForwardOutputDim(convolution, x_tensor, filter, &expected.n, &expected.c,
                                                  &expected.h, &expected.w));
    EXPECT(!memcmp(&expected, &y, sizeof y));
    cudnnDataType_t type;
    cudnnTensorFormat_t format;
    cudnnConvolutionMode_t mode;
    int pad_h, pad_w, stride_h, stride_w, dilation;
    EXPECT(!cudnnGetFilter4dDescriptor(filter, &type, &format, &w.n, &w.c, &w.h, &w.w));
    EXPECT(!cudnnGetConvolution2dDescriptor(convolution, &pad_h, &pad_w, &stride_h, &stride_w, &dilation,
                                            &dilation, &mode, &type));
    EXPECT(format == CUDNN_TENSOR_NCHW && mode == CUDNN_CROSS_CORRELATION && dilation == 1 && w.c == x.c);

    memset(to, 0, (size_t)count_of(forward ? y : x) * sizeof *to);
    for (int at_y = 0; at_y < count_of(y); at_y++) {
        int item = at_y / (y.c * y.h * y.w), map = at_y / (y.h * y.w) % y.c;
        int top = at_y / y.w % y.h * stride_h - pad_h, left = at_y % y.w * stride_w - pad_w;
        for (int tap = 0; tap < w.h * w.w; tap++) {
            int row = top + tap / w.w, column = left + tap % w.w;
            for (int c = 0; c < x.c && row >= 0 && row < x.h && column >= 0 && column < x.w; c++) {
                int at_x = ((item * x.c + c) * x.h + row) * x.w + column;
                to[forward ? at_y : at_x] +=
                    weights[(map * w.c + c) * w.h * w.w + tap] * from[forward ? at_x : at_y];
            }
        }
    }
}

static bool scales_are(const float *alpha, const float *beta, float expected_beta) {
    return *alpha == 1 && *beta == expected_beta;
}

cudnnStatus_t cudnnConvolutionForward(cudnnHandle_t handle, const void *alpha, cudnnTensorDescriptor_t xDesc,
                                      const void *x, cudnnFilterDescriptor_t wDesc, const void *w,
                                      cudnnConvolutionDescriptor_t convDesc, cudnnConvolutionFwdAlgo_t algo,
                                      void *workSpace, size_t workSpaceSizeInBytes, const void *beta,
                                      cudnnTensorDescriptor_t yDesc, void *y) {
    EXPECT(scales_are(alpha, beta, 0));
    convolve(xDesc, wDesc, w, convDesc, yDesc, true, x, y);
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnConvolutionBackwardData(cudnnHandle_t handle, const void *alpha,
                                           cudnnFilterDescriptor_t wDesc, const void *w,
                                           cudnnTensorDescriptor_t dyDesc, const void *dy,
                                           cudnnConvolutionDescriptor_t convDesc,
                                           cudnnConvolutionBwdDataAlgo_t algo, void *workSpace,
                                           size_t workSpaceSizeInBytes, const void *beta,
                                           cudnnTensorDescriptor_t dxDesc, void *dx) {
    EXPECT(scales_are(alpha, beta, 0) && algo == CUDNN_CONVOLUTION_BWD_DATA_ALGO_1);
    EXPECT(workSpace && workSpaceSizeInBytes >= WORKSPACE_SIZE);
    convolve(dxDesc, wDesc, w, convDesc, dyDesc, false, dy, dx);
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnAddTensor(cudnnHandle_t handle, const void *alpha, cudnnTensorDescriptor_t aDesc,
                             const void *A, const void *beta, cudnnTensorDescriptor_t cDesc, void *C) {
    Sizes bias = sizes_of(aDesc), sum = sizes_of(cDesc);
    EXPECT(scales_are(alpha, beta, 1) && bias.c == sum.c && count_of(bias) == sum.c);
    for (int i = 0; i < count_of(sum); i++)
        ((float *)C)[i] += ((const float *)A)[i / (sum.h * sum.w) % sum.c];
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnActivationForward(cudnnHandle_t handle, cudnnActivationDescriptor_t activationDesc,
                                     const void *alpha, cudnnTensorDescriptor_t xDesc, const void *x,
                                     const void *beta, cudnnTensorDescriptor_t yDesc, void *y) {
    cudnnActivationMode_t mode;
    cudnnNanPropagation_t nans;
    double limit;
    int count = count_of(sizes_of(xDesc));
    EXPECT(!cudnnGetActivationDescriptor(activationDesc, &mode, &nans, &limit));
    EXPECT(scales_are(alpha, beta, 0) && count == count_of(sizes_of(yDesc)));
    for (int i = 0; i < count; i++) {
        float value = ((const float *)x)[i];
        ((float *)y)[i] = mode == CUDNN_ACTIVATION_SIGMOID ? (1 + tanhf(value / 2)) / 2 : fmaxf(value, 0);
    }
    return CUDNN_STATUS_SUCCESS;
}

/* The first choice is one that cannot be used. */
cudnnStatus_t cudnnGetConvolutionBackwardDataAlgorithm_v7(
    cudnnHandle_t handle, cudnnFilterDescriptor_t filterDesc, cudnnTensorDescriptor_t diffDesc,
    cudnnConvolutionDescriptor_t convDesc, cudnnTensorDescriptor_t gradDesc, int requestedAlgoCount,
    int *returnedAlgoCount, cudnnConvolutionBwdDataAlgoPerf_t *perfResults) {
    *returnedAlgoCount = 2;
    perfResults[0] = (cudnnConvolutionBwdDataAlgoPerf_t){.algo = CUDNN_CONVOLUTION_BWD_DATA_ALGO_FFT,
                                                         .status = CUDNN_STATUS_NOT_SUPPORTED};
    perfResults[1] = (cudnnConvolutionBwdDataAlgoPerf_t){.algo = CUDNN_CONVOLUTION_BWD_DATA_ALGO_1};
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetConvolutionBackwardDataWorkspaceSize(
    cudnnHandle_t handle, cudnnFilterDescriptor_t wDesc, cudnnTensorDescriptor_t dyDesc,
    cudnnConvolutionDescriptor_t convDesc, cudnnTensorDescriptor_t dxDesc, cudnnConvolutionBwdDataAlgo_t algo,
    size_t *sizeInBytes) {
    *sizeInBytes = WORKSPACE_SIZE;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetConvolutionForwardWorkspaceSize(cudnnHandle_t handle, cudnnTensorDescriptor_t xDesc,
                                                      cudnnFilterDescriptor_t wDesc,
                                                      cudnnConvolutionDescriptor_t convDesc,
                                                      cudnnTensorDescriptor_t yDesc,
                                                      cudnnConvolutionFwdAlgo_t algo, size_t *sizeInBytes) {
    *sizeInBytes = 0;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnCreate(cudnnHandle_t *handle) {
    *handle = NULL;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnDestroy(cudnnHandle_t handle) {
    return CUDNN_STATUS_SUCCESS;
}

cudaError_t cudaGetDeviceCount(int *count) {
    *count = 1;
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **devPtr, size_t size) {
    *devPtr = malloc(size);
    return *devPtr ? cudaSuccess : cudaErrorMemoryAllocation;
}

cudaError_t cudaFree(void *devPtr) {
    free(devPtr);
    return cudaSuccess;
}

cudaError_t cudaMemcpy(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind) {
    memcpy(dst, src, count);
    return cudaSuccess;
}
