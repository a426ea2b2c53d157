/* `run --shapes` preloads this library in front of cuDNN and cuBLAS. It wraps each compute call in an NVTX
 * range that states the shapes, in the form that src/analysis/library_layers.h reads. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { MOST_DIMENSIONS = 8 };

typedef struct {
    const char *type; /* NULL if unknown */
    int rank;         /* 0 if there is no such tensor */
    int64_t sizes[MOST_DIMENSIONS];
} Tensor;

typedef struct {
    char operation[96];
    Tensor input, second_input, output;
    double flops; /* 0 if the shapes do not give them */
} Call;

typedef enum { CONVOLUTION_FORWARD, CONVOLUTION_BACKWARD_DATA, CONVOLUTION_BACKWARD_FILTER } ConvolutionPass;

/* The tensors are named as in the forward pass, y = x * w. */
Call call_of_convolution(ConvolutionPass pass, Tensor x, Tensor w, Tensor y);
/* The last two dimensions are those of the matrices. */
Call call_of_product(Tensor a, Tensor b, Tensor c);
Call call_of(const char *operation, Tensor input, Tensor output);
void call_append_name(Call *call, const char *separator, const char *name);

typedef enum { CUDNN, CUBLAS, CUBLAS_LT, LIBRARY_COUNT } Library;

/* False, with no range begun, if the call lacks a shape. The library's own range then serves. */
bool call_begin(Library library, const Call *call);
void call_end(Library library);
/* The library's own function, cached in `known`. NULL if the library is not loaded. */
void *real_function(const char *name, void *_Atomic *known);

#define REAL(function) \
    __extension__({ \
        static void *_Atomic known; \
        (__typeof__(function) *)real_function(#function, &known); \
    })

/* The body of a wrapper. `call` is evaluated only if the library is there, and errno is the library's. */
#define FORWARD_IN_RANGE(library, absent, call, function, ...) \
    __typeof__(function) *real = REAL(function); \
    if (!real) \
        return absent; \
    int saved_errno = errno; \
    const Call described = call; \
    bool begun = call_begin(library, &described); \
    errno = saved_errno; \
    __typeof__(real(__VA_ARGS__)) status = real(__VA_ARGS__); \
    if (begun) \
        call_end(library); \
    return status
