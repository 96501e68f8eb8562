// Not a library's SGEMM: MKL's kernels depend on the processor's maker, oneDNN's falls back to plain loops on some
// processors, and the results of both may change with the thread count.
#include "engine/cpu/blocked_product.hpp"
#include "engine/cpu/ops.hpp"

namespace sweepmap::engine {

void multiply(Factor a, Factor b, Matrix out, Write write, const Extras& extras) {
  BlockedProduct([](auto kernel) { run_with_widest_vectors(kernel); }, out, extras).multiply(a, b, write);
}

std::string vector_instructions() {
  if (widest_vector() == 16) return "AVX512";
  return widest_vector() == 8 ? "AVX2" : "128-bit vectors";
}

}  // namespace sweepmap::engine
