// Between our own memory and ATen's tensors, on any device.
#pragma once

#include <ATen/core/Tensor.h>

#include <vector>

#include "engine/backends/gpu/kernels/pack.hpp"
#include "engine/compute.hpp"
#include "engine/future.hpp"
#include "engine/matrix.hpp"
#include "engine/queue.hpp"

namespace sweepmap::engine {

using at::Tensor;

at::TensorOptions floats_on(Device device);
Tensor view_of(void* numbers, at::IntArrayRef sizes, at::ScalarType type, Device device);
// Of a matrix without gaps between its rows.
Tensor view_of(Matrix matrix, Device device);

// Calls body<T>() with a kernel's name for fp32 or bf16.
template <typename Body>
void with_number_type(at::ScalarType type, const Body& body) {
  type == at::kBFloat16 ? body.template operator()<Bf16>() : body.template operator()<float>();
}

// For a kernel, which takes the tensor to have no gaps. Null if it is undefined.
template <typename T>
T* numbers_of(const Tensor& tensor) {
  if (!tensor.defined()) return nullptr;
  TORCH_INTERNAL_ASSERT(tensor.is_contiguous());
  return static_cast<T*>(tensor.data_ptr());
}

// These go through pinned memory, so none waits for the device.
void upload_into(const Tensor& to, const void* numbers);
// What the tensor holds at this point of the queue, whatever later work does to it.
Future<std::vector<float>> download(const Tensor& tensor, Queue& queue);

// table[rows], by the one way whose backward pass neither waits for the device nor adds in a changing order.
Tensor pick_rows(const Tensor& table, const Tensor& rows);

// For the next draws, also those of recorded work.
void seed_generator(Device device, std::uint64_t seed);

}  // namespace sweepmap::engine
