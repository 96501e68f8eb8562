// Suites that run once for each way of computing. Those for a GPU skip where there is none, unless one is expected.
#pragma once

#include <cstdlib>

#include "tests/engine/fixtures.hpp"

namespace sweepmap {

class OnDevice : public testing::TestWithParam<Compute> {
 protected:
  void SetUp() override {
    if (GetParam().device == Device::cpu) return;
    const std::optional<Gpu> gpu = probe_machine().gpu;
    ASSERT_TRUE(gpu || std::getenv("SWEEPMAP_EXPECT_GPU") == nullptr) << "no GPU can be used";
    if (!gpu) GTEST_SKIP() << "needs a GPU";
    if (GetParam().precision == Precision::bf16 && !gpu->has_bf16) GTEST_SKIP() << "needs a GPU with bf16";
  }

  static EngineSettings tiny(std::string_view family = "bert", double dropout = 0) {
    EngineSettings settings = tiny_settings(family, dropout);
    settings.compute = GetParam();
    return settings;
  }
};

inline void PrintTo(const Compute& compute, std::ostream* stream) {  // NOLINT(readability-identifier-naming)
  *stream << (compute.device == Device::cuda ? "cuda_" : "cpu_") << name_of(compute.path) << '_'
          << name_of(compute.precision) << (compute.deterministic ? "_deterministic" : "");
}

inline const auto every_path_in_fp32 =
    testing::Values(Compute{}, Compute{.path = EnginePath::bucketed}, Compute{.path = EnginePath::padded},
                    Compute{Device::cuda, Precision::fp32, EnginePath::bucketed, true},
                    Compute{Device::cuda, Precision::fp32, EnginePath::padded, true});

}  // namespace sweepmap
