// Work on a stream is done at once, or kept in the graph that the stream is capturing. Here are the rules of capture.
// With STAND_IN_ONLY_COUNT set, work is counted and not done, so a model of any size takes no time.
#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <string>

#include "tests/gpu/stand_in/tally.hpp"

namespace sweepmap::stand_in {

using Work = std::function<void()>;

bool computes_numbers();
bool is_capturing(cudaStream_t stream);

// `work` finds its tensors by their addresses, as a graph does.
void submit(cudaStream_t stream, const Tally& cost, const Work& work = {});
// Whether a card would start such a kernel.
bool is_valid_launch(dim3 grid, dim3 block);

// Says why, and leaves the error for cudaGetLastError.
cudaError_t fail(cudaError_t error, const std::string& why);
// For a call that no thread may make during a capture, unless it has relaxed that. It ruins the capture.
cudaError_t refuse_during_capture(const std::string& call);
cudaError_t ruin_capture(cudaError_t error, const std::string& why);

}  // namespace sweepmap::stand_in
