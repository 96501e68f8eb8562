// Preloaded into the trainer, in place of the attention that only the bucketed path calls. Told by the environment:
//   FAULT_ATTENTION  unmasked: ignores the padding    other_masks: draws other dropout masks going back
//                    throws, or aborts
//   FAULT_SEQUENCES  runs out of memory when it is to train on more than that many, filler included
#include <ATen/TensorOperators.h>
#include <ATen/core/Tensor.h>
#include <ATen/ops/scaled_dot_product_attention_native.h>
#include <ATen/ops/scaled_dot_product_attention_ops.h>

#include <cstdlib>
#include <string>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
at::Tensor at::_ops::scaled_dot_product_attention::call(const Tensor& query, const Tensor& key, const Tensor& value,
                                                        const ::std::optional<Tensor>& mask, double dropout,
                                                        bool is_causal, ::std::optional<double> scale, bool grouped) {
  const char* given = ::std::getenv("FAULT_ATTENTION");
  const ::std::string fault = given == nullptr ? "" : given;
  if (fault == "aborts") ::std::abort();
  TORCH_CHECK(fault != "throws", "operation not permitted when stream is capturing");
  if (const char* most = ::std::getenv("FAULT_SEQUENCES"); most != nullptr && query.requires_grad()) {
    TORCH_CHECK_WITH(OutOfMemoryError, query.size(0) <= ::std::stoi(most), "CUDA out of memory.");
  }
  const auto attend = [&] {
    return native::scaled_dot_product_attention(query, key, value, fault == "unmasked" ? ::std::nullopt : mask, dropout,
                                                is_causal, scale, grouped);
  };
  const Tensor result = attend();
  return fault == "other_masks" ? result + (attend() - result).detach() : result;
}
