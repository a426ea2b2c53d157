#include "shapes/cudnn_names.h"

#include "core/collector.h"

#define NAME_OR(names, index, otherwise) \
    ((size_t)(index) < LENGTH(names) && (names)[index] ? (names)[index] : (otherwise))

const char *cudnn_type_name(cudnnDataType_t type) {
    static const char *const names[] = {
        [CUDNN_DATA_FLOAT] = "float32",        [CUDNN_DATA_DOUBLE] = "float64",
        [CUDNN_DATA_HALF] = "float16",         [CUDNN_DATA_INT8] = "int8",
        [CUDNN_DATA_INT32] = "int32",          [CUDNN_DATA_UINT8] = "uint8",
        [CUDNN_DATA_BFLOAT16] = "bfloat16",    [CUDNN_DATA_INT64] = "int64",
        [CUDNN_DATA_FP8_E4M3] = "float8_e4m3", [CUDNN_DATA_FP8_E5M2] = "float8_e5m2",
    };
    return NAME_OR(names, type, NULL);
}

const char *cudnn_activation_name(cudnnActivationMode_t mode) {
    static const char *const names[] = {
        [CUDNN_ACTIVATION_SIGMOID] = "Sigmoid", [CUDNN_ACTIVATION_RELU] = "ReLU",
        [CUDNN_ACTIVATION_TANH] = "Tanh",       [CUDNN_ACTIVATION_CLIPPED_RELU] = "ClippedReLU",
        [CUDNN_ACTIVATION_ELU] = "ELU",         [CUDNN_ACTIVATION_IDENTITY] = "Identity",
        [CUDNN_ACTIVATION_SWISH] = "Swish",
    };
    return NAME_OR(names, mode, "Activation");
}

const char *cudnn_pointwise_name(cudnnPointwiseMode_t mode) {
    static const char *const names[] = {
        [CUDNN_POINTWISE_ADD] = "Add",
        [CUDNN_POINTWISE_MUL] = "Mul",
        [CUDNN_POINTWISE_RELU_FWD] = "ReLU",
        [CUDNN_POINTWISE_TANH_FWD] = "Tanh",
        [CUDNN_POINTWISE_SIGMOID_FWD] = "Sigmoid",
        [CUDNN_POINTWISE_ELU_FWD] = "ELU",
        [CUDNN_POINTWISE_GELU_FWD] = "GELU",
        [CUDNN_POINTWISE_GELU_APPROX_TANH_FWD] = "GELU",
        [CUDNN_POINTWISE_SOFTPLUS_FWD] = "Softplus",
        [CUDNN_POINTWISE_SWISH_FWD] = "Swish",
    };
    return NAME_OR(names, mode, "Pointwise");
}

const char *cudnn_resample_name(cudnnResampleMode_t mode) {
    if (mode == CUDNN_RESAMPLE_NEAREST || mode == CUDNN_RESAMPLE_BILINEAR)
        return "Upsample";
    return mode == CUDNN_RESAMPLE_MAXPOOL ? "MaxPool" : "AvgPool";
}
