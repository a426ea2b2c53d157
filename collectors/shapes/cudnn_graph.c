/* cuDNN's graph API. A plan cannot be asked for its operations, and the descriptors that it came from may be
 * gone, their addresses reused. So each descriptor's shapes are copied into the next that is built on it:
 * tensor, operation, graph, engine or heuristic, configuration, plan. */
#include "core/collector.h"
#include "shapes/cudnn_names.h"
#include "shapes/shadows.h"

#include <errno.h>
#include <string.h>

#define OPERATION(name) CUDNN_BACKEND_OPERATION_##name##_DESCRIPTOR
#define OPERAND(name, role) \
    { CUDNN_ATTR_OPERATION_##name, ROLE_##role }

static const struct {
    cudnnBackendAttributeName_t attribute;
    TensorRole role;
} operands[] = {
    OPERAND(CONVOLUTION_FORWARD_X, X),
    OPERAND(CONVOLUTION_FORWARD_W, W),
    OPERAND(CONVOLUTION_FORWARD_Y, Y),
    OPERAND(CONVOLUTION_BWD_DATA_DX, X),
    OPERAND(CONVOLUTION_BWD_DATA_W, W),
    OPERAND(CONVOLUTION_BWD_DATA_DY, Y),
    OPERAND(CONVOLUTION_BWD_FILTER_X, X),
    OPERAND(CONVOLUTION_BWD_FILTER_DW, W),
    OPERAND(CONVOLUTION_BWD_FILTER_DY, Y),
    OPERAND(MATMUL_ADESC, X),
    OPERAND(MATMUL_BDESC, W),
    OPERAND(MATMUL_CDESC, Y),
    OPERAND(POINTWISE_XDESC, X),
    OPERAND(POINTWISE_YDESC, Y),
    OPERAND(POINTWISE_DXDESC, Y),
    OPERAND(RESAMPLE_FWD_XDESC, X),
    OPERAND(RESAMPLE_FWD_YDESC, Y),
    OPERAND(NORM_FWD_XDESC, X),
    OPERAND(NORM_FWD_YDESC, Y),
    OPERAND(REDUCTION_XDESC, X),
    OPERAND(REDUCTION_YDESC, Y),
};

static Call call_of_operation(const Shadow *shadow) {
    const Tensor x = shadow->tensors[ROLE_X], w = shadow->tensors[ROLE_W], y = shadow->tensors[ROLE_Y];
    switch (shadow->operation) {
    case OPERATION(CONVOLUTION_FORWARD):
        return call_of_convolution(CONVOLUTION_FORWARD, x, w, y);
    case OPERATION(CONVOLUTION_BACKWARD_DATA):
        return call_of_convolution(CONVOLUTION_BACKWARD_DATA, x, w, y);
    case OPERATION(CONVOLUTION_BACKWARD_FILTER):
        return call_of_convolution(CONVOLUTION_BACKWARD_FILTER, x, w, y);
    case OPERATION(MATMUL):
        return call_of_product(x, w, y);
    case OPERATION(NORM_FORWARD):
        return call_of("Normalization", x, y);
    case OPERATION(REDUCTION):
        return call_of("Reduce", x, y);
    default:
        return call_of(shadow->mode ? shadow->mode : "Other", x, y);
    }
}

/* A fused graph has the names and FLOPs of all its operations, and the shapes of the heaviest. */
static Call call_of_graph(const cudnnBackendDescriptor_t *operations, int64_t count) {
    Call heaviest = {0}, whole = {0};
    for (int64_t i = 0; i < count; i++) {
        Shadow shadow = shadow_of(operations[i]);
        Call call = call_of_operation(&shadow);
        call_append_name(&whole, i ? "+" : "", call.operation);
        whole.flops += call.flops;
        if (!heaviest.input.rank || call.flops > heaviest.flops)
            heaviest = call;
    }
    memcpy(heaviest.operation, whole.operation, sizeof whole.operation);
    heaviest.flops = whole.flops;
    return heaviest;
}

static void note_link(Shadow *shadow, cudnnBackendAttributeName_t attribute,
                      const cudnnBackendDescriptor_t *linked, int64_t count) {
    for (size_t i = 0; i < LENGTH(operands); i++)
        if (operands[i].attribute == attribute)
            shadow->tensors[operands[i].role] = shadow_of(*linked).tensors[0];
    if (attribute == CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR ||
        attribute == CUDNN_ATTR_OPERATION_RESAMPLE_FWD_DESC)
        shadow->mode = shadow_of(*linked).mode;
    else if (attribute == CUDNN_ATTR_OPERATIONGRAPH_OPS)
        shadow->call = call_of_graph(linked, count);
    else if (attribute == CUDNN_ATTR_ENGINE_OPERATION_GRAPH ||
             attribute == CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH || attribute == CUDNN_ATTR_ENGINECFG_ENGINE ||
             attribute == CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG)
        shadow->call = shadow_of(*linked).call;
}

static void note_attribute(cudnnBackendDescriptor_t descriptor, cudnnBackendAttributeName_t attribute,
                           cudnnBackendAttributeType_t type, int64_t count, const void *values) {
    Shadow shadow = shadow_of(descriptor);
    if (type == CUDNN_TYPE_BACKEND_DESCRIPTOR) {
        note_link(&shadow, attribute, values, count);
    } else if (attribute == CUDNN_ATTR_TENSOR_DIMENSIONS && type == CUDNN_TYPE_INT64 &&
               count <= MOST_DIMENSIONS) {
        shadow.tensors[0].rank = (int)count;
        memcpy(shadow.tensors[0].sizes, values, (size_t)count * sizeof(int64_t));
    } else if (attribute == CUDNN_ATTR_TENSOR_DATA_TYPE && type == CUDNN_TYPE_DATA_TYPE) {
        shadow.tensors[0].type = cudnn_type_name(*(const cudnnDataType_t *)values);
    } else if (type == CUDNN_TYPE_POINTWISE_MODE) {
        shadow.mode = cudnn_pointwise_name(*(const cudnnPointwiseMode_t *)values);
    } else if (type == CUDNN_TYPE_RESAMPLE_MODE) {
        shadow.mode = cudnn_resample_name(*(const cudnnResampleMode_t *)values);
    } else {
        return;
    }
    shadow_set(descriptor, &shadow);
}

cudnnStatus_t cudnnBackendCreateDescriptor(cudnnBackendDescriptorType_t descriptorType,
                                           cudnnBackendDescriptor_t *descriptor) {
    __typeof__(cudnnBackendCreateDescriptor) *real = REAL(cudnnBackendCreateDescriptor);
    cudnnStatus_t status = real ? real(descriptorType, descriptor) : CUDNN_STATUS_NOT_INITIALIZED;
    int saved_errno = errno;
    if (status == CUDNN_STATUS_SUCCESS)
        shadow_set(*descriptor, &(Shadow){.operation = (int)descriptorType});
    errno = saved_errno;
    return status;
}

cudnnStatus_t cudnnBackendDestroyDescriptor(cudnnBackendDescriptor_t descriptor) {
    __typeof__(cudnnBackendDestroyDescriptor) *real = REAL(cudnnBackendDestroyDescriptor);
    shadow_forget(descriptor);
    return real ? real(descriptor) : CUDNN_STATUS_NOT_INITIALIZED;
}

cudnnStatus_t cudnnBackendSetAttribute(cudnnBackendDescriptor_t descriptor,
                                       cudnnBackendAttributeName_t attributeName,
                                       cudnnBackendAttributeType_t attributeType, int64_t elementCount,
                                       const void *arrayOfElements) {
    __typeof__(cudnnBackendSetAttribute) *real = REAL(cudnnBackendSetAttribute);
    if (!real)
        return CUDNN_STATUS_NOT_INITIALIZED;
    int saved_errno = errno;
    if (descriptor && arrayOfElements && elementCount > 0)
        note_attribute(descriptor, attributeName, attributeType, elementCount, arrayOfElements);
    errno = saved_errno;
    return real(descriptor, attributeName, attributeType, elementCount, arrayOfElements);
}

/* These links run the other way: cuDNN fills in descriptors that the program has made. */
cudnnStatus_t cudnnBackendGetAttribute(cudnnBackendDescriptor_t descriptor,
                                       cudnnBackendAttributeName_t attributeName,
                                       cudnnBackendAttributeType_t attributeType,
                                       int64_t requestedElementCount, int64_t *elementCount,
                                       void *arrayOfElements) {
    __typeof__(cudnnBackendGetAttribute) *real = REAL(cudnnBackendGetAttribute);
    if (!real)
        return CUDNN_STATUS_NOT_INITIALIZED;
    cudnnStatus_t status =
        real(descriptor, attributeName, attributeType, requestedElementCount, elementCount, arrayOfElements);
    if (status != CUDNN_STATUS_SUCCESS || !arrayOfElements ||
        (attributeName != CUDNN_ATTR_ENGINEHEUR_RESULTS && attributeName != CUDNN_ATTR_ENGINECFG_ENGINE))
        return status;
    int saved_errno = errno;
    const Shadow shadow = {.call = shadow_of(descriptor).call};
    for (int64_t i = 0; i < requestedElementCount && (!elementCount || i < *elementCount); i++)
        shadow_set(((cudnnBackendDescriptor_t *)arrayOfElements)[i], &shadow);
    errno = saved_errno;
    return status;
}

cudnnStatus_t cudnnBackendExecute(cudnnHandle_t handle, cudnnBackendDescriptor_t executionPlan,
                                  cudnnBackendDescriptor_t variantPack) {
    FORWARD_IN_RANGE(CUDNN, CUDNN_STATUS_NOT_INITIALIZED, shadow_of(executionPlan).call, cudnnBackendExecute,
                     handle, executionPlan, variantPack);
}
