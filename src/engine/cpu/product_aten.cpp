// Products for a build without oneDNN.
#include <ATen/core/Tensor.h>
#include <ATen/ops/from_blob.h>

#include "engine/ops.hpp"

namespace sweepmap::engine {
namespace {

at::Tensor view_of(Factor factor) {
  const Matrix& m = factor.matrix;
  const at::Tensor tensor = at::from_blob(m.data, {m.rows, m.columns}, {m.stride, 1}, at::kFloat);
  return factor.is_transposed ? tensor.t() : tensor;
}

}  // namespace

void multiply(Factor a, Factor b, Matrix out, Write write) {
  view_of(plain(out)).addmm_(view_of(a), view_of(b), write == Write::add ? 1 : 0);
}

std::string product_library() { return "ATen"; }

}  // namespace sweepmap::engine
