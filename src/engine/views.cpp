#include "engine/views.hpp"

#include <ATen/Context.h>
#include <ATen/ops/embedding.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/from_blob.h>

#include <cstring>

namespace sweepmap::engine {
namespace {

// LibTorch does not hand a pinned block out again before the copies that use it are done.
Tensor staging_for(const Tensor& tensor) {
  return at::empty(tensor.sizes(), at::TensorOptions(tensor.scalar_type()).pinned_memory(!tensor.is_cpu()));
}

}  // namespace

at::TensorOptions floats_on(Device device) {
  return at::TensorOptions(at::kFloat).device(device == Device::cuda ? at::Device(at::kCUDA, 0) : at::Device(at::kCPU));
}

Tensor view_of(void* numbers, at::IntArrayRef sizes, at::ScalarType type, Device device) {
  // Naming the device spares asking CUDA where the pointer lies, which recorded work had better not do.
  return at::from_blob(numbers, sizes, nullptr, floats_on(device).dtype(type), floats_on(device).device());
}

Tensor view_of(Matrix matrix, Device device) {
  return view_of(matrix.data, {matrix.rows, matrix.columns}, at::kFloat, device);
}

void upload_into(const Tensor& to, const void* numbers) {
  const Tensor staged = staging_for(to);
  std::memcpy(staged.data_ptr(), numbers, staged.nbytes());
  to.copy_(staged, /*non_blocking=*/true);
}

Future<std::vector<float>> download(const Tensor& tensor, Queue& queue) {
  const Tensor staged = staging_for(tensor);
  staged.copy_(tensor.detach(), /*non_blocking=*/true);
  return Future<std::vector<float>>([staged, wait = queue.mark()] {
    wait();
    return std::vector(staged.data_ptr<float>(), staged.data_ptr<float>() + staged.numel());
  });
}

Tensor pick_rows(const Tensor& table, const Tensor& rows) { return at::embedding(table, rows); }

void seed_generator(Device device, std::uint64_t seed) {
  at::Generator generator = at::globalContext().defaultGenerator(floats_on(device).device());
  generator.set_current_seed(seed);
}

}  // namespace sweepmap::engine
