// The ops that LibTorch has no kernel for on the CPU, and the faults that tests can have them show:
//   STAND_IN_FAULT  unmasked     flash attention lets each token see only itself
//                   other_masks  it draws other dropout masks going back
//                   aborts       it ends the process
//                   throws       it fails, or with STAND_IN_SEQUENCES only on more sequences than that
#pragma once

#include <ATen/core/function_schema.h>
#include <ATen/core/stack.h>

#include <cstdint>

namespace sweepmap::stand_in {

// An op with its tensors at their shadows.
struct HostCall {
  const c10::FunctionSchema& schema;
  const torch::jit::Stack& arguments;
  const torch::jit::Stack& results;
  std::uint64_t seed;

  const c10::IValue& operator[](std::string_view name) const;
  [[nodiscard]] at::Tensor tensor(std::string_view name) const { return (*this)[name].toTensor(); }
  [[nodiscard]] at::Tensor result(std::size_t index) const { return results.at(index).toTensor(); }
};

using CardOnlyOp = void (*)(const HostCall& call);

// Null if the CPU's own kernel will do.
CardOnlyOp card_only_op(const c10::OperatorName& name);

}  // namespace sweepmap::stand_in
