// Gives ATen's ops on the card their numbers. Each first runs LibTorch's real code for CUDA, whose kernels do nothing,
// and then the CPU's kernel on the shadows of the same addresses. During a capture that second half is only recorded,
// with its addresses, sizes and scalars fixed, as in a real graph.
#include <ATen/CPUGeneratorImpl.h>
#include <ATen/Context.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/from_blob.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/library.h>

#include <algorithm>
#include <cstring>

#include "common/random.hpp"
#include "tests/gpu/stand_in/card.hpp"
#include "tests/gpu/stand_in/card_only_ops.hpp"
#include "tests/gpu/stand_in/streams.hpp"

namespace sweepmap::stand_in {
namespace {

using at::Tensor;
using torch::jit::Stack;

// Nothing in C++ uses this key, and it lies between autograd and the devices.
constexpr auto own_key = c10::DispatchKey::Fake;
const auto keys_above = c10::DispatchKeySet(own_key) | c10::autograd_dispatch_keyset_with_ADInplaceOrView;

bool is_on_card(const c10::IValue& value) {
  if (value.isTensorList()) return std::ranges::any_of(value.toListRef(), is_on_card);
  return value.isTensor() ? value.toTensor().is_cuda() : value.isDevice() && value.toDevice().is_cuda();
}

Tensor shadow_tensor(const Tensor& tensor) {
  if (!tensor.is_cuda()) return tensor;
  if (tensor.numel() == 0) return at::empty(tensor.sizes(), tensor.scalar_type());
  void* shadow = shadow_of(tensor.data_ptr());
  TORCH_CHECK(shadow != nullptr, "a tensor of the card's lies in the host's memory");
  return at::from_blob(shadow, tensor.sizes(), tensor.strides(), tensor.scalar_type());
}

Stack on_host(c10::ArrayRef<c10::IValue> values) {
  Stack copies(values.begin(), values.end());
  for (c10::IValue& value : copies) {
    if (!is_on_card(value)) continue;
    if (value.isTensorList()) {
      std::vector<Tensor> tensors = value.toTensorVector();
      std::ranges::transform(tensors, tensors.begin(), shadow_tensor);
      value = tensors;
    } else {
      value = value.isTensor() ? c10::IValue(shadow_tensor(value.toTensor())) : c10::IValue(at::Device(at::kCPU));
    }
  }
  return copies;
}

bool is_written(const c10::Argument& argument) {
  return argument.alias_info() != nullptr && argument.alias_info()->isWrite();
}

bool is_view(const c10::OperatorHandle& op) {
  const auto& arguments = op.schema().arguments();
  return op.hasTag(at::Tag::inplace_view) || op.schema().name() == "aten::_unsafe_view" ||
         (std::ranges::any_of(arguments, &c10::Argument::alias_info) && std::ranges::none_of(arguments, is_written));
}

bool has_in_name(const c10::OperatorHandle& op, std::initializer_list<const char*> parts) {
  return std::ranges::any_of(parts, [&](auto part) { return op.schema().name().find(part) != std::string::npos; });
}

// A tensor that is repeated along an axis is read once.
double bytes_in(c10::ArrayRef<c10::IValue> values) {
  double bytes = 0;
  for (const c10::IValue& value : values) {
    if (value.isTensorList()) bytes += bytes_in(value.toListRef());
    if (!value.isTensor() || !value.toTensor().defined()) continue;
    const Tensor& tensor = value.toTensor();
    std::int64_t size = tensor.element_size();
    for (int axis = 0; axis < tensor.dim(); ++axis) size *= tensor.stride(axis) == 0 ? 1 : tensor.size(axis);
    bytes += static_cast<double>(size);
  }
  return bytes;
}

double pointwise_bytes(const c10::OperatorHandle& op, c10::ArrayRef<c10::IValue> arguments, const Stack& results) {
  if (has_in_name(op, {"empty", "::mm", "::bmm", "::addmm", "attention"})) return 0;
  if (op.schema().name() == "aten::embedding") return 2 * bytes_in(results);
  const bool ignores_first = has_in_name(op, {"_like", "::new_", "::copy_", "::zero_", "::fill_"});
  return bytes_in(arguments.slice(ignores_first ? 1 : 0)) + bytes_in(results);
}

// Their CUDA code would read numbers that no kernel has computed, so only the CPU's runs.
void run_on_host_alone(const c10::OperatorHandle& op, Stack arguments, Stack& stack) {
  torch::jit::drop(stack, arguments.size());
  op.callBoxed(&arguments);
  for (c10::IValue& result : arguments) {
    if (result.isTensor()) {
      const Tensor on_card = at::empty(result.toTensor().sizes(), result.toTensor().options().device(at::kCUDA));
      shadow_tensor(on_card).copy_(result.toTensor());
      result = on_card;
    }
    stack.push_back(result);
  }
}

// As on a card, draws follow from the generator's seed and offset. A replay moves the offset on once for all of its
// ops, so those are told apart by their places in the graph.
std::uint64_t seed_at(std::uint64_t place) {
  const at::Generator generator = at::globalContext().defaultGenerator(at::Device(at::kCUDA, 0));
  return RandomKey(generator.current_seed(), "stand-in").with(generator.get_offset()).bits(place) >> 33;
}

std::uint64_t next_place_in_graph(cudaStream_t stream) {
  static unsigned long long graph = 0;
  static std::uint64_t places = 0;
  cudaStreamCaptureStatus status{};
  unsigned long long capture = 0;
  cudaStreamGetCaptureInfo(stream, &status, &capture);
  if (std::exchange(graph, capture) != capture) places = 0;
  return is_capturing(stream) ? places++ : 0;
}

void compute(const c10::OperatorHandle& op, const Stack& arguments, const Stack& results, std::uint64_t seed) {
  if (const CardOnlyOp own = card_only_op(op.operator_name())) return own({op.schema(), arguments, results, seed});
  if (op.hasTag(at::Tag::nondeterministic_seeded))
    at::Generator(at::detail::getDefaultCPUGenerator()).set_current_seed(seed);
  Stack computed = arguments;
  op.callBoxed(&computed);
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (is_written(op.schema().returns()[i]) || !results[i].isTensor() || !results[i].toTensor().defined()) continue;
    results[i].toTensor().copy_(computed[i].toTensor());
  }
}

void intercept(const c10::OperatorHandle& op, Stack* stack) {
  const c10::impl::ExcludeDispatchKeyGuard below(keys_above);
  const auto given = torch::jit::last(*stack, op.schema().arguments().size());
  if (std::ranges::none_of(given, is_on_card) || is_view(op)) return op.callBoxed(stack);
  const Stack arguments = on_host(given);
  cudaStream_t stream = c10::cuda::getCurrentCUDAStream().stream();
  const bool reads_numbers = op.hasTag(at::Tag::data_dependent_output) || op.hasTag(at::Tag::dynamic_output_shape);
  if (reads_numbers && !is_capturing(stream)) return run_on_host_alone(op, arguments, *stack);

  op.callBoxed(stack);
  const Stack results = on_host(torch::jit::last(*stack, op.schema().returns().size()));
  if (has_in_name(op, {"empty"})) {
    // All ones, which is NaN, so that whatever reads new memory shows it.
    const c10::Storage storage = results.front().toTensor().storage();
    return submit(stream, {}, [storage] { std::memset(storage.mutable_data(), 0xFF, storage.nbytes()); });
  }
  const bool draws = op.hasTag(at::Tag::nondeterministic_seeded);
  submit(stream, {.pointwise_bytes = pointwise_bytes(op, arguments, results)},
         [op, arguments, results, draws, place = draws ? next_place_in_graph(stream) : 0] {
           const c10::impl::ExcludeDispatchKeyGuard also_below(keys_above);
           compute(op, arguments, results, draws ? seed_at(place) : 0);
         });
}

// Autograd's threads take the key over from the thread that loads this library.
TORCH_LIBRARY_IMPL(_, Fake, library) {
  library.fallback(torch::CppFunction::makeFromBoxedFunction<&intercept>());
  c10::impl::tls_set_dispatch_key_included(own_key, true);
}

}  // namespace
}  // namespace sweepmap::stand_in
