// Where and how to compute: what a job asks for, and what that comes to on a machine.
#pragma once

#include <optional>
#include <string>

namespace sweepmap {

enum class Device { cpu, cuda };
enum class Precision { fp32, bf16 };

// As provenance names the backends: the CPU's, the GPU's, and the reference that both are checked against.
enum class EnginePath { packed, bucketed, padded };

inline std::string name_of(Precision precision) { return precision == Precision::bf16 ? "bf16" : "fp32"; }

inline std::string name_of(EnginePath path) {
  if (path == EnginePath::padded) return "padded";
  return path == EnginePath::packed ? "packed" : "bucketed";
}

struct Compute {
  Device device = Device::cpu;
  Precision precision = Precision::fp32;
  EnginePath path = EnginePath::packed;
  bool deterministic = false;  // The CPU always is.
};

// What is left out is `auto`.
struct ComputeRequest {
  std::optional<Device> device;
  std::optional<Precision> precision;
  bool fast_path = true;
  bool deterministic = false;
};

struct Gpu {
  std::string name;
  bool has_bf16 = false;  // And flash attention: both came with compute capability 8.
};

struct Machine {
  bool built_with_cuda = false;
  bool was_given_gpu = false;
  std::optional<Gpu> gpu;  // One that this program can use.
};

Machine probe_machine();

struct ComputeChoice {
  Compute compute;
  std::string warning;
};

// Throws std::runtime_error if the machine cannot do as asked.
ComputeChoice choose_compute(const ComputeRequest& request, const Machine& machine);

}  // namespace sweepmap
