#include "engine/compute.hpp"

#include <gmock/gmock.h>

#include "engine/failures.hpp"
#include "engine/runtime.hpp"
#include "tests/engine/devices.hpp"

namespace sweepmap {
namespace {

using testing::HasSubstr;

const Machine laptop{};
const Machine login_node{.built_with_cuda = true};
const Machine new_gpu{true, true, Gpu{"H100", true}};
const Machine old_gpu{true, true, Gpu{"V100", false}};

std::string chosen(const ComputeRequest& request, const Machine& machine) {
  try {
    return testing::PrintToString(choose_compute(request, machine).compute);
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

TEST(Compute, AutoTakesTheBestThatThereIs) {
  EXPECT_EQ(chosen({}, laptop), "cpu_packed_fp32");
  EXPECT_EQ(chosen({}, login_node), "cpu_packed_fp32");
  EXPECT_EQ(chosen({}, new_gpu), "cuda_bucketed_bf16");
  EXPECT_EQ(chosen({}, old_gpu), "cuda_bucketed_fp32");
}

TEST(Compute, WhatIsAskedForIsTaken) {
  EXPECT_EQ(chosen({.device = Device::cpu}, new_gpu), "cpu_packed_fp32");
  EXPECT_EQ(chosen({.precision = Precision::fp32, .deterministic = true}, new_gpu), "cuda_bucketed_fp32_deterministic");
  EXPECT_EQ(chosen({.precision = Precision::bf16}, laptop), "cpu_packed_bf16");
  EXPECT_EQ(chosen({.fast_path = false}, new_gpu), "cuda_padded_fp32");
}

TEST(Compute, WhatCannotBeHadIsRefusedWithItsRemedy) {
  EXPECT_THAT(chosen({.device = Device::cuda}, laptop), HasSubstr("SWEEPMAP_CUDA=1"));
  EXPECT_THAT(chosen({.device = Device::cuda}, login_node), HasSubstr("there is no GPU"));
  EXPECT_THAT(chosen({.precision = Precision::bf16}, old_gpu), HasSubstr("V100 lacks"));
}

TEST(Compute, AGivenGpuIsNeverLeftIdleInSilence) {
  EXPECT_THAT(chosen({}, {.built_with_cuda = true, .was_given_gpu = true}), HasSubstr("GPU cannot be used"));
  EXPECT_THAT(choose_compute({}, {.was_given_gpu = true}).warning, HasSubstr("built without CUDA"));
  EXPECT_EQ(choose_compute({.device = Device::cpu}, {.was_given_gpu = true}).warning, "");
}

class Memory : public OnDevice {};
INSTANTIATE_TEST_SUITE_P(, Memory,
                         testing::Values(Compute{}, Compute{Device::cuda, Precision::fp32, EnginePath::padded}),
                         testing::PrintToStringParamName());

TEST_P(Memory, RunningOutOfItIsRecognised) {
  try {
    engine::allocate(std::int64_t{1} << 50, GetParam().device);
    FAIL() << "four petabytes were found";
  } catch (const std::exception& error) {
    EXPECT_TRUE(is_out_of_memory(error)) << error.what();
  }
  EXPECT_FALSE(is_out_of_memory(std::runtime_error("an illegal memory access was encountered")));
  EXPECT_TRUE(is_out_of_memory(
      std::runtime_error("NVML_SUCCESS == r INTERNAL ASSERT FAILED at \"c10/cuda/CUDACachingAllocator.cpp\":1154")));
}

}  // namespace
}  // namespace sweepmap
