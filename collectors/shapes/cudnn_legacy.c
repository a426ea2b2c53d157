/* cuDNN's legacy API, whose descriptors can be read back at each call. */
#include "shapes/call.h"
#include "shapes/cudnn_names.h"

#include <errno.h>

#define FORWARD(...) FORWARD_IN_RANGE(CUDNN, CUDNN_STATUS_NOT_INITIALIZED, __VA_ARGS__)

static Tensor tensor_from(cudnnDataType_t type, int rank, const int *sizes) {
    Tensor read = {cudnn_type_name(type), .rank = rank <= MOST_DIMENSIONS ? rank : 0};
    for (int i = 0; i < read.rank; i++)
        read.sizes[i] = sizes[i];
    return read;
}

static Tensor tensor(cudnnTensorDescriptor_t descriptor) {
    __typeof__(cudnnGetTensorNdDescriptor) *get = REAL(cudnnGetTensorNdDescriptor);
    cudnnDataType_t type;
    int rank, sizes[MOST_DIMENSIONS], strides[MOST_DIMENSIONS];
    if (!descriptor || !get || get(descriptor, MOST_DIMENSIONS, &type, &rank, sizes, strides))
        return (Tensor){0};
    return tensor_from(type, rank, sizes);
}

static Tensor filter(cudnnFilterDescriptor_t descriptor) {
    __typeof__(cudnnGetFilterNdDescriptor) *get = REAL(cudnnGetFilterNdDescriptor);
    cudnnDataType_t type;
    cudnnTensorFormat_t format;
    int rank, sizes[MOST_DIMENSIONS];
    if (!descriptor || !get || get(descriptor, MOST_DIMENSIONS, &type, &format, &rank, sizes))
        return (Tensor){0};
    return tensor_from(type, rank, sizes);
}

static const char *activation(cudnnActivationDescriptor_t descriptor) {
    __typeof__(cudnnGetActivationDescriptor) *get = REAL(cudnnGetActivationDescriptor);
    cudnnActivationMode_t mode;
    cudnnNanPropagation_t nans;
    double limit;
    return descriptor && get && !get(descriptor, &mode, &nans, &limit) ? cudnn_activation_name(mode)
                                                                       : "Activation";
}

static const char *pooling(cudnnPoolingDescriptor_t descriptor) {
    __typeof__(cudnnGetPoolingNdDescriptor) *get = REAL(cudnnGetPoolingNdDescriptor);
    cudnnPoolingMode_t mode;
    cudnnNanPropagation_t nans;
    int rank, window[MOST_DIMENSIONS], padding[MOST_DIMENSIONS], strides[MOST_DIMENSIONS];
    if (!descriptor || !get || get(descriptor, 2, &mode, &nans, &rank, window, padding, strides))
        return "Pool";
    return mode == CUDNN_POOLING_MAX || mode == CUDNN_POOLING_MAX_DETERMINISTIC ? "MaxPool" : "AvgPool";
}

static Call followed_by(Call call, const char *separator, const char *name) {
    call_append_name(&call, separator, name);
    return call;
}

cudnnStatus_t cudnnConvolutionForward(cudnnHandle_t handle, const void *alpha, cudnnTensorDescriptor_t xDesc,
                                      const void *x, cudnnFilterDescriptor_t wDesc, const void *w,
                                      cudnnConvolutionDescriptor_t convDesc, cudnnConvolutionFwdAlgo_t algo,
                                      void *workSpace, size_t workSpaceSizeInBytes, const void *beta,
                                      cudnnTensorDescriptor_t yDesc, void *y) {
    FORWARD(call_of_convolution(CONVOLUTION_FORWARD, tensor(xDesc), filter(wDesc), tensor(yDesc)),
            cudnnConvolutionForward, handle, alpha, xDesc, x, wDesc, w, convDesc, algo, workSpace,
            workSpaceSizeInBytes, beta, yDesc, y);
}

cudnnStatus_t cudnnConvolutionBiasActivationForward(
    cudnnHandle_t handle, const void *alpha1, cudnnTensorDescriptor_t xDesc, const void *x,
    cudnnFilterDescriptor_t wDesc, const void *w, cudnnConvolutionDescriptor_t convDesc,
    cudnnConvolutionFwdAlgo_t algo, void *workSpace, size_t workSpaceSizeInBytes, const void *alpha2,
    cudnnTensorDescriptor_t zDesc, const void *z, cudnnTensorDescriptor_t biasDesc, const void *bias,
    cudnnActivationDescriptor_t activationDesc, cudnnTensorDescriptor_t yDesc, void *y) {
    FORWARD(followed_by(call_of_convolution(CONVOLUTION_FORWARD, tensor(xDesc), filter(wDesc), tensor(yDesc)),
                        "+Add+", activation(activationDesc)),
            cudnnConvolutionBiasActivationForward, handle, alpha1, xDesc, x, wDesc, w, convDesc, algo,
            workSpace, workSpaceSizeInBytes, alpha2, zDesc, z, biasDesc, bias, activationDesc, yDesc, y);
}

cudnnStatus_t cudnnConvolutionBackwardData(cudnnHandle_t handle, const void *alpha,
                                           cudnnFilterDescriptor_t wDesc, const void *w,
                                           cudnnTensorDescriptor_t dyDesc, const void *dy,
                                           cudnnConvolutionDescriptor_t convDesc,
                                           cudnnConvolutionBwdDataAlgo_t algo, void *workSpace,
                                           size_t workSpaceSizeInBytes, const void *beta,
                                           cudnnTensorDescriptor_t dxDesc, void *dx) {
    FORWARD(call_of_convolution(CONVOLUTION_BACKWARD_DATA, tensor(dxDesc), filter(wDesc), tensor(dyDesc)),
            cudnnConvolutionBackwardData, handle, alpha, wDesc, w, dyDesc, dy, convDesc, algo, workSpace,
            workSpaceSizeInBytes, beta, dxDesc, dx);
}

cudnnStatus_t cudnnConvolutionBackwardFilter(cudnnHandle_t handle, const void *alpha,
                                             cudnnTensorDescriptor_t xDesc, const void *x,
                                             cudnnTensorDescriptor_t dyDesc, const void *dy,
                                             cudnnConvolutionDescriptor_t convDesc,
                                             cudnnConvolutionBwdFilterAlgo_t algo, void *workSpace,
                                             size_t workSpaceSizeInBytes, const void *beta,
                                             cudnnFilterDescriptor_t dwDesc, void *dw) {
    FORWARD(call_of_convolution(CONVOLUTION_BACKWARD_FILTER, tensor(xDesc), filter(dwDesc), tensor(dyDesc)),
            cudnnConvolutionBackwardFilter, handle, alpha, xDesc, x, dyDesc, dy, convDesc, algo, workSpace,
            workSpaceSizeInBytes, beta, dwDesc, dw);
}

cudnnStatus_t cudnnActivationForward(cudnnHandle_t handle, cudnnActivationDescriptor_t activationDesc,
                                     const void *alpha, cudnnTensorDescriptor_t xDesc, const void *x,
                                     const void *beta, cudnnTensorDescriptor_t yDesc, void *y) {
    FORWARD(call_of(activation(activationDesc), tensor(xDesc), tensor(yDesc)), cudnnActivationForward, handle,
            activationDesc, alpha, xDesc, x, beta, yDesc, y);
}

cudnnStatus_t cudnnActivationBackward(cudnnHandle_t handle, cudnnActivationDescriptor_t activationDesc,
                                      const void *alpha, cudnnTensorDescriptor_t yDesc, const void *y,
                                      cudnnTensorDescriptor_t dyDesc, const void *dy,
                                      cudnnTensorDescriptor_t xDesc, const void *x, const void *beta,
                                      cudnnTensorDescriptor_t dxDesc, void *dx) {
    FORWARD(followed_by(call_of(activation(activationDesc), tensor(dyDesc), tensor(dxDesc)), "", "Backward"),
            cudnnActivationBackward, handle, activationDesc, alpha, yDesc, y, dyDesc, dy, xDesc, x, beta,
            dxDesc, dx);
}

cudnnStatus_t cudnnPoolingForward(cudnnHandle_t handle, cudnnPoolingDescriptor_t poolingDesc,
                                  const void *alpha, cudnnTensorDescriptor_t xDesc, const void *x,
                                  const void *beta, cudnnTensorDescriptor_t yDesc, void *y) {
    FORWARD(call_of(pooling(poolingDesc), tensor(xDesc), tensor(yDesc)), cudnnPoolingForward, handle,
            poolingDesc, alpha, xDesc, x, beta, yDesc, y);
}

cudnnStatus_t cudnnPoolingBackward(cudnnHandle_t handle, cudnnPoolingDescriptor_t poolingDesc,
                                   const void *alpha, cudnnTensorDescriptor_t yDesc, const void *y,
                                   cudnnTensorDescriptor_t dyDesc, const void *dy,
                                   cudnnTensorDescriptor_t xDesc, const void *x, const void *beta,
                                   cudnnTensorDescriptor_t dxDesc, void *dx) {
    FORWARD(followed_by(call_of(pooling(poolingDesc), tensor(dyDesc), tensor(dxDesc)), "", "Backward"),
            cudnnPoolingBackward, handle, poolingDesc, alpha, yDesc, y, dyDesc, dy, xDesc, x, beta, dxDesc,
            dx);
}

cudnnStatus_t cudnnAddTensor(cudnnHandle_t handle, const void *alpha, cudnnTensorDescriptor_t aDesc,
                             const void *A, const void *beta, cudnnTensorDescriptor_t cDesc, void *C) {
    FORWARD(call_of("Add", tensor(aDesc), tensor(cDesc)), cudnnAddTensor, handle, alpha, aDesc, A, beta,
            cDesc, C);
}

cudnnStatus_t cudnnSoftmaxForward(cudnnHandle_t handle, cudnnSoftmaxAlgorithm_t algo, cudnnSoftmaxMode_t mode,
                                  const void *alpha, cudnnTensorDescriptor_t xDesc, const void *x,
                                  const void *beta, cudnnTensorDescriptor_t yDesc, void *y) {
    FORWARD(call_of(algo == CUDNN_SOFTMAX_LOG ? "LogSoftmax" : "Softmax", tensor(xDesc), tensor(yDesc)),
            cudnnSoftmaxForward, handle, algo, mode, alpha, xDesc, x, beta, yDesc, y);
}

cudnnStatus_t cudnnBatchNormalizationForwardInference(
    cudnnHandle_t handle, cudnnBatchNormMode_t mode, const void *alpha, const void *beta,
    cudnnTensorDescriptor_t xDesc, const void *x, cudnnTensorDescriptor_t yDesc, void *y,
    cudnnTensorDescriptor_t bnScaleBiasMeanVarDesc, const void *bnScale, const void *bnBias,
    const void *estimatedMean, const void *estimatedVariance, double epsilon) {
    FORWARD(call_of("BatchNorm", tensor(xDesc), tensor(yDesc)), cudnnBatchNormalizationForwardInference,
            handle, mode, alpha, beta, xDesc, x, yDesc, y, bnScaleBiasMeanVarDesc, bnScale, bnBias,
            estimatedMean, estimatedVariance, epsilon);
}

cudnnStatus_t cudnnBatchNormalizationForwardTraining(
    cudnnHandle_t handle, cudnnBatchNormMode_t mode, const void *alpha, const void *beta,
    cudnnTensorDescriptor_t xDesc, const void *x, cudnnTensorDescriptor_t yDesc, void *y,
    cudnnTensorDescriptor_t bnScaleBiasMeanVarDesc, const void *bnScale, const void *bnBias,
    double exponentialAverageFactor, void *resultRunningMean, void *resultRunningVariance, double epsilon,
    void *resultSaveMean, void *resultSaveInvVariance) {
    FORWARD(call_of("BatchNorm", tensor(xDesc), tensor(yDesc)), cudnnBatchNormalizationForwardTraining,
            handle, mode, alpha, beta, xDesc, x, yDesc, y, bnScaleBiasMeanVarDesc, bnScale, bnBias,
            exponentialAverageFactor, resultRunningMean, resultRunningVariance, epsilon, resultSaveMean,
            resultSaveInvVariance);
}
