// oneDNN chooses its kernels by instruction set. MKL, behind ATen, chooses by maker, and is slower on AMD.
#include <oneapi/dnnl/dnnl.h>

#include <stdexcept>

#include "engine/ops.hpp"

namespace sweepmap::engine {

void multiply(Factor a, Factor b, Matrix out, Write write) {
  const dnnl_status_t status = dnnl_sgemm(a.is_transposed ? 'T' : 'N', b.is_transposed ? 'T' : 'N', out.rows,
                                          out.columns, a.columns(), 1, a.matrix.data, a.matrix.stride, b.matrix.data,
                                          b.matrix.stride, write == Write::add ? 1 : 0, out.data, out.stride);
  if (status == dnnl_out_of_memory) throw std::bad_alloc();
  if (status != dnnl_success) throw std::runtime_error("oneDNN's product failed with status " + std::to_string(status));
}

std::string product_library() {
  const dnnl_version_t& version = *dnnl_version();
  return "oneDNN " + std::to_string(version.major) + "." + std::to_string(version.minor) + "." +
         std::to_string(version.patch);
}

}  // namespace sweepmap::engine
