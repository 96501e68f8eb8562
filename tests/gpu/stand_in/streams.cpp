#include "tests/gpu/stand_in/streams.hpp"

#include <cstdio>
#include <utility>
#include <vector>

#include "tests/gpu/stand_in/card.hpp"

// CUDA's headers leave these types open.
struct CUstream_st {};  // NOLINT(readability-identifier-naming)

struct CUevent_st {  // NOLINT(readability-identifier-naming)
  bool is_captured = false;
};

struct CUgraph_st {  // NOLINT(readability-identifier-naming)
  sweepmap::stand_in::Tally cost;
  std::vector<sweepmap::stand_in::Work> work;
};

struct CUgraphExec_st : CUgraph_st {};  // NOLINT(readability-identifier-naming)

namespace sweepmap::stand_in {
namespace {

struct Capture {
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  unsigned long long id = 0;
  bool is_ruined = false;
} capture;

thread_local cudaStreamCaptureMode capture_mode = cudaStreamCaptureModeGlobal;
thread_local cudaError_t last_error = cudaSuccess;

cudaError_t wait_for(cudaEvent_t event, const std::string& call) {
  if (event->is_captured) return ruin_capture(cudaErrorCapturedEvent, call + " on a captured event");
  return refuse_during_capture(call);
}

}  // namespace

Tally& tally() {
  static Tally so_far;
  return so_far;
}

bool computes_numbers() {
  static const bool computes = setting("ONLY_COUNT").empty();
  return computes;
}

bool is_capturing(cudaStream_t stream) { return stream != nullptr && stream == capture.stream; }

void submit(cudaStream_t stream, const Tally& cost, const Work& work) {
  (is_capturing(stream) ? capture.graph->cost : tally()) += cost;
  if (!work || !computes_numbers()) return;
  is_capturing(stream) ? capture.graph->work.push_back(work) : work();
}

bool is_valid_launch(dim3 grid, dim3 block) {
  const unsigned threads = block.x * block.y * block.z;
  return grid.x > 0 && grid.x < 1U << 31 && grid.y > 0 && grid.y < 1U << 16 && grid.z > 0 && grid.z < 1U << 16 &&
         threads > 0 && threads <= 1024;
}

cudaError_t fail(cudaError_t error, const std::string& why) {
  std::fprintf(stderr, "stand-in for CUDA: %s\n", why.c_str());
  return last_error = error;
}

cudaError_t ruin_capture(cudaError_t error, const std::string& why) {
  capture.is_ruined = true;
  return fail(error, why);
}

cudaError_t refuse_during_capture(const std::string& call) {
  if (capture.stream == nullptr || capture_mode == cudaStreamCaptureModeRelaxed) return cudaSuccess;
  return ruin_capture(cudaErrorStreamCaptureUnsupported, call + " during a capture");
}

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" {

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }
cudaError_t cudaPeekAtLastError() { return last_error; }

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  *least = 0;
  *greatest = -5;
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned, int) {
  *stream = new CUstream_st;
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  if (!is_capturing(stream)) return refuse_during_capture("cudaStreamSynchronize");
  return ruin_capture(cudaErrorStreamCaptureUnsupported, "a wait for the stream that is capturing");
}

cudaError_t cudaDeviceSynchronize() { return cudaStreamSynchronize(capture.stream); }

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned) {
  *event = new CUevent_st;
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  event->is_captured = is_capturing(stream);
  return cudaSuccess;
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned) {
  return cudaEventRecord(event, stream);
}

cudaError_t cudaEventQuery(cudaEvent_t event) { return wait_for(event, "cudaEventQuery"); }
cudaError_t cudaEventSynchronize(cudaEvent_t event) { return wait_for(event, "cudaEventSynchronize"); }

// A real stream may join a capture by waiting for it. The engine has one stream, so that is refused here.
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned) {
  if (is_capturing(stream) == event->is_captured) return cudaSuccess;
  return ruin_capture(cudaErrorStreamCaptureIsolation, "a wait across the edge of a capture");
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  std::swap(*mode, capture_mode);
  return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  *status = cudaStreamCaptureStatusNone;
  if (is_capturing(stream)) {
    *status = capture.is_ruined ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive;
  }
  return cudaSuccess;
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status, unsigned long long* id,
                                     cudaGraph_t* graph, const cudaGraphNode_t**, size_t*) {
  if (id != nullptr) *id = capture.id;
  if (graph != nullptr) *graph = capture.graph;
  return cudaStreamIsCapturing(stream, status);
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode) {
  if (stream == nullptr) return fail(cudaErrorStreamCaptureUnsupported, "a capture of the default stream");
  if (capture.stream != nullptr) return fail(cudaErrorIllegalState, "a capture within a capture");
  capture = {stream, new CUgraph_st, capture.id + 1};
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  if (!is_capturing(stream)) return last_error = cudaErrorIllegalState;
  capture.stream = nullptr;
  *graph = capture.is_ruined ? nullptr : capture.graph;
  if (!capture.is_ruined) return cudaSuccess;
  delete capture.graph;
  return last_error = cudaErrorStreamCaptureInvalidated;
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t*, size_t* count) {
  *count = graph->cost.kernels;
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* instance, cudaGraph_t graph, unsigned long long) {
  *instance = new CUgraphExec_st{*graph};
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t instance, cudaStream_t stream) {
  submit(stream, instance->cost, [instance] {
    for (const Work& work : instance->work) work();
  });
  return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  delete graph;
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t instance) {
  delete instance;
  return cudaSuccess;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

}  // namespace sweepmap::stand_in
