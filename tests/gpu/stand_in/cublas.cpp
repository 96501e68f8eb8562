// The matmuls of cuBLAS, which are checked and counted here. The descriptors of cuBLASLt are the real library's.
#include <cublasLt.h>
#include <cublas_v2.h>

#include <cstdint>

#include "tests/gpu/stand_in/card.hpp"
#include "tests/gpu/stand_in/streams.hpp"

struct cublasContext {  // NOLINT(readability-identifier-naming)
  cudaStream_t stream = nullptr;
};

namespace sweepmap::stand_in {
namespace {

cublasStatus_t multiply(cudaStream_t stream, std::initializer_list<const void*> matrices, cudaDataType type,
                        std::initializer_list<double> sizes) {
  double operations = 2;
  for (const double size : sizes) operations *= size;
  for (const void* matrix : matrices) {
    if (operations == 0 || shadow_of(matrix) != nullptr) continue;
    fail(cudaErrorIllegalAddress, "a matmul on memory that is not the card's");
    return CUBLAS_STATUS_EXECUTION_FAILED;
  }
  submit(stream, {.kernels = 1, .fp32_operations = type == CUDA_R_32F ? operations : 0});
  return CUBLAS_STATUS_SUCCESS;
}

template <typename T>
T attribute_of(cublasLtMatrixLayout_t layout, cublasLtMatrixLayoutAttribute_t attribute) {
  T value{};
  cublasLtMatrixLayoutGetAttribute(layout, attribute, &value, sizeof value, nullptr);
  return value;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" {

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  if (refuse_during_capture("cublasCreate") != cudaSuccess) return CUBLAS_STATUS_NOT_INITIALIZED;
  *handle = new cublasContext;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  delete handle;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetWorkspace(cublasHandle_t, void*, size_t) { return CUBLAS_STATUS_SUCCESS; }
cublasStatus_t cublasSetMathMode(cublasHandle_t, cublasMath_t) { return CUBLAS_STATUS_SUCCESS; }

cublasStatus_t cublasGetMathMode(cublasHandle_t, cublasMath_t* mode) {
  *mode = CUBLAS_DEFAULT_MATH;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSgemm(cublasHandle_t handle, cublasOperation_t, cublasOperation_t, int m, int n, int k,
                           const float*, const float* a, int, const float* b, int, const float*, float* c, int) {
  return multiply(handle->stream, {a, b, c}, CUDA_R_32F, {1.0 * m, 1.0 * n, 1.0 * k});
}

cublasStatus_t cublasSgemmStridedBatched(cublasHandle_t handle, cublasOperation_t, cublasOperation_t, int m, int n,
                                         int k, const float*, const float* a, int, long long, const float* b, int,
                                         long long, const float*, float* c, int, long long, int count) {
  return multiply(handle->stream, {a, b, c}, CUDA_R_32F, {1.0 * m, 1.0 * n, 1.0 * k, 1.0 * count});
}

cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t, cublasOperation_t, int m, int n, int k,
                            const void*, const void* a, cudaDataType type, int, const void* b, cudaDataType, int,
                            const void*, void* c, cudaDataType, int, cublasComputeType_t, cublasGemmAlgo_t) {
  return multiply(handle->stream, {a, b, c}, type, {1.0 * m, 1.0 * n, 1.0 * k});
}

cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t handle, cublasOperation_t, cublasOperation_t, int m, int n,
                                          int k, const void*, const void* a, cudaDataType type, int, long long,
                                          const void* b, cudaDataType, int, long long, const void*, void* c,
                                          cudaDataType, int, long long, int count, cublasComputeType_t,
                                          cublasGemmAlgo_t) {
  return multiply(handle->stream, {a, b, c}, type, {1.0 * m, 1.0 * n, 1.0 * k, 1.0 * count});
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t, cublasLtMatmulDesc_t, cublasLtMatrixLayout_t,
                                              cublasLtMatrixLayout_t, cublasLtMatrixLayout_t, cublasLtMatrixLayout_t,
                                              cublasLtMatmulPreference_t, int, cublasLtMatmulHeuristicResult_t* results,
                                              int* count) {
  *results = {};
  *count = 1;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t, cublasLtMatmulDesc_t, const void*, const void* a,
                              cublasLtMatrixLayout_t of_a, const void* b, cublasLtMatrixLayout_t, const void*,
                              const void*, cublasLtMatrixLayout_t, void* d, cublasLtMatrixLayout_t of_d,
                              const cublasLtMatmulAlgo_t*, void*, size_t, cudaStream_t stream) {
  const auto size = [](cublasLtMatrixLayout_t layout, cublasLtMatrixLayoutAttribute_t side) {
    return static_cast<double>(attribute_of<std::uint64_t>(layout, side));
  };
  return multiply(stream, {a, b, d}, attribute_of<cudaDataType>(of_a, CUBLASLT_MATRIX_LAYOUT_TYPE),
                  {size(of_a, CUBLASLT_MATRIX_LAYOUT_ROWS), size(of_a, CUBLASLT_MATRIX_LAYOUT_COLS),
                   size(of_d, CUBLASLT_MATRIX_LAYOUT_COLS)});
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

}  // namespace sweepmap::stand_in
