#include "engine/compute.hpp"

#include <cstdlib>
#include <stdexcept>

#include "engine/backends/gpu/cuda/gpu.hpp"

namespace sweepmap {
namespace {

constexpr const char* how_to_build = "this sweepmap was built without CUDA; build it with SWEEPMAP_CUDA=1 ./dev build";

Device choose_device(const ComputeRequest& request, const Machine& machine) {
  if (request.device == Device::cpu) return Device::cpu;
  if (machine.gpu) return Device::cuda;
  // A GPU that has failed must fail its runs, or they would crawl on the CPU while the other slots finish.
  if (machine.built_with_cuda && machine.was_given_gpu) {
    throw std::runtime_error("the slot's GPU cannot be used; see what nvidia-smi says there, or set device: cpu");
  }
  if (request.device != Device::cuda) return Device::cpu;
  throw std::runtime_error(
      std::string("device is cuda, but ") +
      (machine.built_with_cuda ? "there is no GPU; ask for one, or set device: auto" : how_to_build));
}

}  // namespace

Machine probe_machine() {
  const char* given = std::getenv("CUDA_VISIBLE_DEVICES");
  const std::string first = given == nullptr ? "" : given;
  return {.built_with_cuda = engine::built_with_cuda(),
          .was_given_gpu = !first.empty() && first != "-1" && first != "NoDevFiles",
          .gpu = engine::find_gpu()};
}

ComputeChoice choose_compute(const ComputeRequest& request, const Machine& machine) {
  ComputeChoice choice{{.device = choose_device(request, machine), .deterministic = request.deterministic}};
  Compute& compute = choice.compute;
  const std::optional<Gpu> gpu = compute.device == Device::cuda ? machine.gpu : std::nullopt;
  if (!request.device && !gpu && machine.was_given_gpu)
    choice.warning = std::string("its GPU is idle: ") + how_to_build;
  if (!request.fast_path) {
    compute.path = EnginePath::padded;
    return choice;
  }
  compute.precision = request.precision.value_or(gpu && gpu->has_bf16 ? Precision::bf16 : Precision::fp32);
  if (compute.precision == Precision::bf16 && gpu && !gpu->has_bf16) {
    throw std::runtime_error("precision is bf16, which the " + gpu->name + " lacks; set precision: auto");
  }
  compute.path = gpu ? EnginePath::bucketed : EnginePath::packed;
  return choice;
}

}  // namespace sweepmap
