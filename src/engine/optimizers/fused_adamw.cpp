// The norm and the clipping factor stay on the device, so a step never waits for it.
#include <ATen/ops/empty.h>

#include <algorithm>

#include "engine/backends/gpu/kernels/launch.hpp"
#include "engine/optimizers/fused_kernels.hpp"
#include "engine/optimizers/optimizer.hpp"
#include "engine/views.hpp"

namespace sweepmap::engine {
namespace {

constexpr std::int64_t span_size = 8192;
constexpr int wide_pack = 4;

class FusedAdamw final : public Optimizer {
 public:
  FusedAdamw(const Parameters& parameters, const AdamSettings& settings, Queue& queue)
      : parameters_(parameters), settings_(settings), queue_(queue), groups_(parameters.groups()) {
    std::vector<Span> spans;
    for (const PlacedParameter* parameter : parameters.trained()) {
      Group& group = groups_[parameter->group];
      if (group.count == 0) group.first = std::ssize(spans);
      for (std::int64_t start = 0; start < parameter->size(); start += span_size, ++group.count) {
        const auto size = static_cast<std::int32_t>(std::min(span_size, parameter->size() - start));
        spans.push_back({parameter->offset + start, size, decays(*parameter, settings) ? 1 : 0});
      }
      group.is_aligned = group.is_aligned && parameter->offset % wide_pack == 0 && parameter->size() % wide_pack == 0;
    }
    const at::TensorOptions floats = floats_on(parameters.device());
    spans_ = at::empty({std::ssize(spans), sizeof(Span)}, floats.dtype(at::kByte));
    upload_into(spans_, spans.data());
    squares_ = at::empty({std::ssize(spans)}, floats);
    norm_ = at::empty({}, floats);
    clipping_ = at::empty({}, floats);
  }

  Future<double> step(double learning_rate, const std::vector<std::int64_t>& updates) override {
    for (const Group& group : groups_) group.is_aligned ? sum_squares<wide_pack>(group) : sum_squares<1>(group);
    launch(parameters_.device(), 1, squares_.numel(),
           FinishNorm{numbers_of<float>(squares_), squares_.numel(), settings_.clip, numbers_of<float>(norm_),
                      numbers_of<float>(clipping_)});
    for (std::size_t index = 0; index < groups_.size(); ++index) {
      if (updates[index] == 0) continue;
      const Group& group = groups_[index];
      const AdamStep step = adam_step(settings_, updates[index], learning_rate);
      group.is_aligned ? update<wide_pack>(group, step) : update<1>(group, step);
    }
    return Future<double>([norm = download(norm_, queue_)] { return double{norm.get().front()}; });
  }

 private:
  // The spans of one group of parameters.
  struct Group {
    std::int64_t first = 0;
    std::int64_t count = 0;
    bool is_aligned = true;
  };

  template <int N>
  void sum_squares(const Group& group) const {
    if (group.count == 0) return;
    launch(parameters_.device(), group.count, span_size / N,
           SumSquares<N>{numbers_of<Span>(spans_) + group.first, parameters_.buffer(TensorRole::gradient),
                         numbers_of<float>(squares_) + group.first});
  }

  template <int N>
  void update(const Group& group, const AdamStep& step) const {
    if (group.count == 0) return;
    launch(parameters_.device(), group.count, span_size / N,
           UpdateValues<N>{numbers_of<Span>(spans_) + group.first, step, numbers_of<float>(clipping_),
                           parameters_.buffer(TensorRole::value), parameters_.buffer(TensorRole::gradient),
                           parameters_.buffer(TensorRole::first_moment), parameters_.buffer(TensorRole::second_moment),
                           parameters_.rounded()});
  }

  const Parameters& parameters_;
  AdamSettings settings_;
  Queue& queue_;
  std::vector<Group> groups_;
  Tensor spans_;
  Tensor squares_;  // Of each span's gradients.
  Tensor norm_;
  Tensor clipping_;
};

}  // namespace

std::unique_ptr<Optimizer> make_fused_adamw(const Parameters& parameters, const AdamSettings& settings, Queue& queue) {
  return std::make_unique<FusedAdamw>(parameters, settings, queue);
}

}  // namespace sweepmap::engine
