// What the engine and the stand-in take CUDA to do. These run on both, so a real GPU checks the stand-in's rules.
#include <ATen/ops/ones.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <c10/cuda/CUDAStream.h>
#include <gmock/gmock.h>

#include "engine/backends/gpu/cuda/compile.hpp"
#include "engine/backends/gpu/cuda/driver.hpp"
#include "engine/backends/gpu/cuda/gpu.hpp"
#include "engine/views.hpp"
#include "tests/engine/devices.hpp"
#include "tests/gpu/kernels.hpp"

namespace sweepmap::engine {
namespace {

// The host's compiler takes much that NVRTC does not. This needs no GPU.
TEST(Nvrtc, CompilesEveryKernel) {
  for (const int capability : {75, 90}) {
    for_each_kernel([&]<typename Kernel>() {
      const std::string code = compile_kernel(typeid(Kernel), capability);
      EXPECT_THAT(code,
                  testing::AllOf(testing::StartsWith("\177ELF"), testing::HasSubstr(entry_point_of(typeid(Kernel)))));
    });
  }
}

TEST(Nvrtc, GivesACardThatItDoesNotKnowThePtxOfTheNewestBeforeIt) {
  EXPECT_THAT(compile_kernel(typeid(FinishNorm), 95), testing::HasSubstr(".target sm_90\n"));
  EXPECT_THAT(compile_kernel(typeid(FinishNorm), 990), testing::HasSubstr(".target sm_1"));
}

class Cuda : public OnDevice {
 protected:
  void SetUp() override {
    OnDevice::SetUp();
    if (IsSkipped() || HasFatalFailure()) return;
    queue = make_gpu_queue(false);
    queue->enter();
    numbers = at::ones({4}, floats_on(Device::cuda));
    stream = c10::cuda::getCurrentCUDAStream().stream();
  }

  // The errors of the call, and then of ending the capture.
  std::pair<cudaError_t, cudaError_t> during_capture(const std::function<cudaError_t()>& call) const {
    EXPECT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
    const cudaError_t error = call();
    cudaGraph_t graph = nullptr;
    const cudaError_t at_end = cudaStreamEndCapture(stream, &graph);
    cudaGetLastError();
    return {error, at_end};
  }

  [[nodiscard]] float first_number() const { return download(numbers, *queue).get().front(); }

  std::unique_ptr<Queue> queue;
  Tensor numbers;
  cudaStream_t stream = nullptr;
};

INSTANTIATE_TEST_SUITE_P(, Cuda, testing::Values(Compute{Device::cuda, Precision::bf16, EnginePath::bucketed}),
                         testing::PrintToStringParamName());

TEST_P(Cuda, AWaitOrAnAllocationRuinsACapture) {
  const std::pair ruined{cudaErrorStreamCaptureUnsupported, cudaErrorStreamCaptureInvalidated};
  cudaStream_t other = c10::cuda::getStreamFromPool().stream();
  cudaEvent_t event = nullptr;
  cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  cudaEventRecord(event, stream);
  void* memory = nullptr;
  EXPECT_EQ(during_capture([&] { return cudaStreamSynchronize(stream); }), ruined);
  EXPECT_EQ(during_capture([&] { return cudaStreamSynchronize(other); }), ruined);
  EXPECT_EQ(during_capture([&] { return cudaDeviceSynchronize(); }), ruined);
  EXPECT_EQ(during_capture([&] { return cudaEventQuery(event); }), ruined);
  EXPECT_EQ(during_capture([&] { return cudaEventSynchronize(event); }), ruined);
  EXPECT_EQ(during_capture([&] { return cudaMalloc(&memory, 16); }), ruined);
  EXPECT_EQ(during_capture([&] { return cudaHostAlloc(&memory, 16, 0); }), ruined);
  EXPECT_EQ(during_capture([&] { return cudaStreamWaitEvent(stream, event, 0); }),
            std::pair(cudaErrorStreamCaptureIsolation, cudaErrorStreamCaptureInvalidated));
  EXPECT_EQ(during_capture([&] {
              cudaEventRecord(event, stream);
              return cudaEventQuery(event);
            }),
            std::pair(cudaErrorCapturedEvent, cudaErrorStreamCaptureInvalidated));
}

TEST_P(Cuda, ARelaxedThreadMayAllocateAndAnotherStreamMayWorkDuringACapture) {
  const std::pair fine{cudaSuccess, cudaSuccess};
  EXPECT_EQ(during_capture([] {
              cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
              cudaThreadExchangeStreamCaptureMode(&mode);
              void* memory = nullptr;
              const cudaError_t error = cudaMalloc(&memory, 16);
              cudaThreadExchangeStreamCaptureMode(&mode);
              return error;
            }),
            fine);
  EXPECT_EQ(during_capture([&] { return cudaMemsetAsync(numbers.data_ptr(), 0, 4, nullptr); }), fine);
}

TEST_P(Cuda, AReplayReadsTensorsAnewButNotTheHost) {
  float added = 2;
  const Work replay = queue->record([&] { numbers.add_(added); });
  EXPECT_EQ(first_number(), 3);
  added = 100;
  numbers.fill_(10);
  replay();
  EXPECT_EQ(first_number(), 12);
}

TEST_P(Cuda, AReplayDrawsAnewUnlessItIsSeededAgain) {
  const Work replay = queue->record([&] { numbers.uniform_(); });
  const auto draw = [&] {
    replay();
    return first_number();
  };
  seed_generator(Device::cuda, 7);
  const float first = draw();
  EXPECT_NE(draw(), first);
  seed_generator(Device::cuda, 7);
  EXPECT_EQ(draw(), first);
}

TEST_P(Cuda, TheDriverFinishesPtx) {
  const std::string ptx = compile_kernel(typeid(FinishNorm), 85);
  ASSERT_THAT(ptx, testing::HasSubstr(".target sm_80\n"));
  CUmodule module = nullptr;
  CUfunction function = nullptr;
  call_driver<decltype(cuModuleLoadData)>("cuModuleLoadData", &module, ptx.data());
  call_driver<decltype(cuModuleGetFunction)>("cuModuleGetFunction", &function, module,
                                             entry_point_of(typeid(FinishNorm)).c_str());
  const auto launch_with = [&](unsigned blocks, unsigned threads) {
    auto* ones = numbers_of<float>(numbers);
    FinishNorm fields{.sums = ones, .count = 4, .clip = 0, .norm = ones, .clipping = ones + 1};
    void* argument = &fields;
    call_driver<decltype(cuLaunchKernel)>("cuLaunchKernel", function, blocks, 1U, 1U, threads, 1U, 1U, 0U, stream,
                                          &argument, nullptr);
  };
  launch_with(1, 64);
  EXPECT_EQ(first_number(), 2);
  EXPECT_THROW(launch_with(0, 64), FastPathFailed);
  EXPECT_THROW(launch_with(1, 1056), FastPathFailed);
}

TEST_P(Cuda, TheSelfCheckTakesLittleMemoryWhateverTheLongestRow) {
  EngineSettings settings = tiny("modernbert");
  settings.architecture.hidden_size = 64;
  settings.architecture.max_positions = 8192;
  c10::cuda::CUDACachingAllocator::resetPeakStats(0);
  const std::int64_t before = c10::cuda::CUDACachingAllocator::getDeviceStats(0).allocated_bytes[0].current;
  EXPECT_LT(check_fast_path(settings, 32, 8192), 0.5);
  EXPECT_LT(c10::cuda::CUDACachingAllocator::getDeviceStats(0).allocated_bytes[0].peak - before, 300'000'000);
}

}  // namespace
}  // namespace sweepmap::engine
