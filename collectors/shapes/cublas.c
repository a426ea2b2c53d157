/* cuBLAS's matrix products. Shapes are those of op(A), op(B) and C, as cuBLAS sees them. */
#include "core/collector.h"
#include "shapes/call.h"

#include <cublasLt.h>
#include <cublas_v2.h>
#include <errno.h>

static const char *type_name(cudaDataType type) {
    static const char *const names[] = {
        [CUDA_R_32F] = "float32",         [CUDA_R_64F] = "float64",   [CUDA_R_16F] = "float16",
        [CUDA_R_16BF] = "bfloat16",       [CUDA_R_8I] = "int8",       [CUDA_R_8F_E4M3] = "float8_e4m3",
        [CUDA_R_8F_E5M2] = "float8_e5m2", [CUDA_C_32F] = "complex64", [CUDA_C_64F] = "complex128",
    };
    return (size_t)type < LENGTH(names) ? names[type] : NULL;
}

static Tensor matrices(cudaDataType type, int64_t batch, int64_t rows, int64_t columns) {
    if (batch < 1 || rows < 1 || columns < 1)
        return (Tensor){0};
    return batch > 1 ? (Tensor){type_name(type), 3, {batch, rows, columns}}
                     : (Tensor){type_name(type), 2, {rows, columns}};
}

static Call product(cudaDataType type, int64_t batch, int64_t m, int64_t n, int64_t k) {
    Call call = call_of_product(matrices(type, batch, m, k), matrices(type, batch, k, n),
                                matrices(type, batch, m, n));
    if (type == CUDA_C_32F || type == CUDA_C_64F)
        call.flops *= 4;
    return call;
}

/* Every product begins with the same parameters. */
#define PRODUCT(function, Int, ...) \
    cublasStatus_t function(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, \
                            Int m, Int n, Int k, __VA_ARGS__)
#define FORWARD(function, type, batch, ...) \
    FORWARD_IN_RANGE(CUBLAS, CUBLAS_STATUS_NOT_INITIALIZED, product(type, batch, m, n, k), function, handle, \
                     transa, transb, m, n, k, __VA_ARGS__)

#define GEMM(function, Int, Real, type) \
    PRODUCT(function, Int, const Real *alpha, const Real *A, Int lda, const Real *B, Int ldb, \
            const Real *beta, Real *C, Int ldc) { \
        FORWARD(function, type, 1, alpha, A, lda, B, ldb, beta, C, ldc); \
    }
#define GEMM_BATCHED(function, Int, Real, type) \
    PRODUCT(function, Int, const Real *alpha, const Real *const Aarray[], Int lda, \
            const Real *const Barray[], Int ldb, const Real *beta, Real *const Carray[], Int ldc, \
            Int batchCount) { \
        FORWARD(function, type, batchCount, alpha, Aarray, lda, Barray, ldb, beta, Carray, ldc, batchCount); \
    }
#define GEMM_STRIDED(function, Int, Real, type) \
    PRODUCT(function, Int, const Real *alpha, const Real *A, Int lda, long long strideA, const Real *B, \
            Int ldb, long long strideB, const Real *beta, Real *C, Int ldc, long long strideC, \
            Int batchCount) { \
        FORWARD(function, type, batchCount, alpha, A, lda, strideA, B, ldb, strideB, beta, C, ldc, strideC, \
                batchCount); \
    }
#define SGEMM_EX(function, Int) \
    PRODUCT(function, Int, const float *alpha, const void *A, cudaDataType Atype, Int lda, const void *B, \
            cudaDataType Btype, Int ldb, const float *beta, void *C, cudaDataType Ctype, Int ldc) { \
        FORWARD(function, Atype, 1, alpha, A, Atype, lda, B, Btype, ldb, beta, C, Ctype, ldc); \
    }
#define GEMM_EX(function, Int) \
    PRODUCT(function, Int, const void *alpha, const void *A, cudaDataType Atype, Int lda, const void *B, \
            cudaDataType Btype, Int ldb, const void *beta, void *C, cudaDataType Ctype, Int ldc, \
            cublasComputeType_t computeType, cublasGemmAlgo_t algo) { \
        FORWARD(function, Atype, 1, alpha, A, Atype, lda, B, Btype, ldb, beta, C, Ctype, ldc, computeType, \
                algo); \
    }
#define GEMM_BATCHED_EX(function, Int) \
    PRODUCT(function, Int, const void *alpha, const void *const Aarray[], cudaDataType Atype, Int lda, \
            const void *const Barray[], cudaDataType Btype, Int ldb, const void *beta, void *const Carray[], \
            cudaDataType Ctype, Int ldc, Int batchCount, cublasComputeType_t computeType, \
            cublasGemmAlgo_t algo) { \
        FORWARD(function, Atype, batchCount, alpha, Aarray, Atype, lda, Barray, Btype, ldb, beta, Carray, \
                Ctype, ldc, batchCount, computeType, algo); \
    }
#define GEMM_STRIDED_EX(function, Int) \
    PRODUCT(function, Int, const void *alpha, const void *A, cudaDataType Atype, Int lda, long long strideA, \
            const void *B, cudaDataType Btype, Int ldb, long long strideB, const void *beta, void *C, \
            cudaDataType Ctype, Int ldc, long long strideC, Int batchCount, cublasComputeType_t computeType, \
            cublasGemmAlgo_t algo) { \
        FORWARD(function, Atype, batchCount, alpha, A, Atype, lda, strideA, B, Btype, ldb, strideB, beta, C, \
                Ctype, ldc, strideC, batchCount, computeType, algo); \
    }

/* clang-format off */
#define ALL_PRODUCTS(suffix, Int) \
    GEMM(cublasSgemm_v2##suffix, Int, float, CUDA_R_32F) \
    GEMM(cublasDgemm_v2##suffix, Int, double, CUDA_R_64F) \
    GEMM(cublasHgemm##suffix, Int, void, CUDA_R_16F) \
    GEMM_BATCHED(cublasSgemmBatched##suffix, Int, float, CUDA_R_32F) \
    GEMM_BATCHED(cublasDgemmBatched##suffix, Int, double, CUDA_R_64F) \
    GEMM_BATCHED(cublasHgemmBatched##suffix, Int, void, CUDA_R_16F) \
    GEMM_STRIDED(cublasSgemmStridedBatched##suffix, Int, float, CUDA_R_32F) \
    GEMM_STRIDED(cublasDgemmStridedBatched##suffix, Int, double, CUDA_R_64F) \
    GEMM_STRIDED(cublasHgemmStridedBatched##suffix, Int, void, CUDA_R_16F) \
    SGEMM_EX(cublasSgemmEx##suffix, Int) \
    GEMM_EX(cublasGemmEx##suffix, Int) \
    GEMM_BATCHED_EX(cublasGemmBatchedEx##suffix, Int) \
    GEMM_STRIDED_EX(cublasGemmStridedBatchedEx##suffix, Int)

/* The headers declare the half-precision forms only for C++, and the 64-bit ones only from CUDA 12. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
ALL_PRODUCTS(, int)
ALL_PRODUCTS(_64, int64_t)
/* clang-format on */

typedef struct {
    uint32_t type;
    int32_t batch;
    uint64_t rows, columns;
} Layout;

/* With no rows if it cannot be read. */
static Layout layout_of(cublasLtMatrixLayout_t descriptor) {
    __typeof__(cublasLtMatrixLayoutGetAttribute) *get = REAL(cublasLtMatrixLayoutGetAttribute);
    Layout layout;
    if (!descriptor || !get ||
        get(descriptor, CUBLASLT_MATRIX_LAYOUT_TYPE, &layout.type, sizeof layout.type, NULL) ||
        get(descriptor, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &layout.batch, sizeof layout.batch, NULL) ||
        get(descriptor, CUBLASLT_MATRIX_LAYOUT_ROWS, &layout.rows, sizeof layout.rows, NULL) ||
        get(descriptor, CUBLASLT_MATRIX_LAYOUT_COLS, &layout.columns, sizeof layout.columns, NULL))
        return (Layout){0};
    return layout;
}

/* Whether or not A is transposed, one of its sides is m and the other is k. */
static Call product_of_layouts(Layout a, Layout d) {
    uint64_t k = a.rows == d.rows ? a.columns : a.rows;
    return product((cudaDataType)a.type, d.batch, (int64_t)d.rows, (int64_t)d.columns, (int64_t)k);
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t lightHandle, cublasLtMatmulDesc_t computeDesc,
                              const void *alpha, const void *A, cublasLtMatrixLayout_t Adesc, const void *B,
                              cublasLtMatrixLayout_t Bdesc, const void *beta, const void *C,
                              cublasLtMatrixLayout_t Cdesc, void *D, cublasLtMatrixLayout_t Ddesc,
                              const cublasLtMatmulAlgo_t *algo, void *workspace, size_t workspaceSizeInBytes,
                              cudaStream_t stream) {
    FORWARD_IN_RANGE(CUBLAS_LT, CUBLAS_STATUS_NOT_INITIALIZED,
                     product_of_layouts(layout_of(Adesc), layout_of(Ddesc)), cublasLtMatmul, lightHandle,
                     computeDesc, alpha, A, Adesc, B, Bdesc, beta, C, Cdesc, D, Ddesc, algo, workspace,
                     workspaceSizeInBytes, stream);
}
