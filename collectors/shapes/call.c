#include "shapes/call.h"

#include <nvtx3/nvToolsExt.h>
#include <string.h>

typedef struct {
    char text[640];
    size_t length;
} Name;

static double product_from(const Tensor *tensor, int first) {
    double product = 1;
    for (int i = first; i < tensor->rank; i++)
        product *= (double)tensor->sizes[i];
    return product;
}

Call call_of(const char *operation, Tensor input, Tensor output) {
    Call call = {.input = input, .output = output};
    call_append_name(&call, "", operation);
    return call;
}

void call_append_name(Call *call, const char *separator, const char *name) {
    if (strlen(call->operation) + strlen(separator) + strlen(name) < sizeof call->operation)
        stpcpy(stpcpy(strchr(call->operation, '\0'), separator), name);
}

/* A filter has only the input channels of its own group, so groups need no care. */
Call call_of_convolution(ConvolutionPass pass, Tensor x, Tensor w, Tensor y) {
    Call call = pass == CONVOLUTION_FORWARD         ? call_of("Conv", x, y)
                : pass == CONVOLUTION_BACKWARD_DATA ? call_of("ConvBackwardData", y, x)
                                                    : call_of("ConvBackwardFilter", x, w);
    call.second_input = pass == CONVOLUTION_BACKWARD_FILTER ? y : w;
    if (w.rank > 2) {
        call_append_name(&call, (const char[]){(char)('0' + w.rank - 2), '\0'}, "D");
        call.flops = 2 * product_from(&y, 0) * product_from(&w, 1);
    }
    return call;
}

Call call_of_product(Tensor a, Tensor b, Tensor c) {
    Call call = call_of("MatMul", a, c);
    call.second_input = b;
    call.flops = a.rank ? 2 * product_from(&c, 0) * (double)a.sizes[a.rank - 1] : 0;
    return call;
}

/* By hand, since snprintf would cost more than all the rest. */
static void append(Name *name, const char *text) {
    for (; *text && name->length + 1 < sizeof name->text; text++)
        name->text[name->length++] = *text;
    name->text[name->length] = '\0';
}

static void append_number(Name *name, const char *before, uint64_t number) {
    char digits[24] = "", *first = digits + sizeof digits - 1;
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    append(name, before);
    append(name, first);
}

static void append_shape(Name *name, const char *before, const Tensor *tensor) {
    for (int i = 0; i < tensor->rank; i++)
        append_number(name, i ? "," : before, (uint64_t)tensor->sizes[i]);
    append(name, tensor->rank ? "]" : "");
}

static nvtxDomainHandle_t domain_of(Library library) {
    static _Atomic(nvtxDomainHandle_t) domains[LIBRARY_COUNT];
    if (!domains[library])
        domains[library] = nvtxDomainCreateA(library == CUDNN ? "cuDNN" : "cuBLAS");
    return domains[library];
}

bool call_begin(Library library, const Call *call) {
    if (!call->operation[0] || !call->input.rank || !call->output.rank)
        return false;
    Name name;
    name.length = 0;
    append(&name, call->operation);
    if (call->input.type) {
        append(&name, " ");
        append(&name, call->input.type);
    }
    append_shape(&name, " [", &call->input);
    append_shape(&name, " [", &call->second_input);
    append_shape(&name, " -> [", &call->output);
    if (call->flops > 0 && call->flops < (double)INT64_MAX)
        append_number(&name, ", flops = ", (uint64_t)call->flops);
    nvtxEventAttributes_t attributes = {.version = NVTX_VERSION,
                                        .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                        .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                        .message.ascii = name.text};
    nvtxDomainRangePushEx(domain_of(library), &attributes);
    return true;
}

void call_end(Library library) {
    nvtxDomainRangePop(domain_of(library));
}
