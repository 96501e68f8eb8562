// The reference backend's optimiser. The learning rate, the counts of updates and the clipping factor are tensors,
// so a step never waits for the device.
#include <ATen/TensorOperators.h>
#include <ATen/ops/_fused_adamw.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/linalg_vector_norm.h>

#include <map>

#include "engine/optimizers/optimizer.hpp"
#include "engine/views.hpp"

namespace sweepmap::engine {
namespace {

// After so many updates, bias correction changes nothing.
constexpr float countless = 1e30F;

// In two stages, because one long sum in fp32 loses digits on the CPU.
Tensor norm_of_all(const Tensor& numbers) {
  constexpr std::int64_t width = 1024;
  const std::int64_t whole = numbers.size(0) / width * width;
  const Tensor rows = at::linalg_vector_norm(numbers.narrow(0, 0, whole).view({whole / width, width}), 2, {1});
  return (rows.square().sum() + numbers.slice(0, whole).square().sum()).sqrt();
}

class ReferenceAdamw final : public Optimizer {
 public:
  ReferenceAdamw(const Parameters& parameters, const AdamSettings& settings, Queue& queue)
      : parameters_(parameters),
        settings_(settings),
        queue_(queue),
        controls_(at::empty({1 + static_cast<std::int64_t>(parameters.groups())}, floats_on(parameters.device()))) {}

  Future<double> step(double learning_rate, const std::vector<std::int64_t>& updates) override {
    std::vector<float> controls{static_cast<float>(learning_rate)};
    for (const std::int64_t count : updates) {
      controls.push_back(settings_.bias_correction ? static_cast<float>(count) : countless);
    }
    upload_into(controls_, controls.data());
    return Future<double>([norm = download(update(updates), queue_)] { return double{norm.get().front()}; });
  }

 private:
  [[nodiscard]] Tensor numbers(TensorRole role, std::int64_t offset, std::int64_t count) const {
    return view_of({parameters_.buffer(role) + offset, 1, count}, parameters_.device()).squeeze(0);
  }

  // Returns the gradients' norm.
  [[nodiscard]] Tensor update(const std::vector<std::int64_t>& updates) const {
    const Tensor gradients = numbers(TensorRole::gradient, 0, parameters_.trained_size());
    Tensor norm = norm_of_all(gradients);
    std::optional<Tensor> divisor;
    if (settings_.clip > 0) divisor = ((norm + norm_margin) / settings_.clip).clamp_min(1);
    for (const bool decaying : {true, false}) {
      std::map<TensorRole, std::vector<Tensor>> lists;
      std::vector<Tensor> counts;
      for (const PlacedParameter* parameter : parameters_.trained()) {
        if (updates[parameter->group] == 0 || decays(*parameter, settings_) != decaying) continue;
        for (const TensorRole role :
             {TensorRole::value, TensorRole::gradient, TensorRole::first_moment, TensorRole::second_moment}) {
          lists[role].push_back(numbers(role, parameter->offset, parameter->size()));
        }
        counts.push_back(controls_[1 + parameter->group]);
      }
      if (counts.empty()) continue;
      at::_fused_adamw_(lists[TensorRole::value], lists[TensorRole::gradient], lists[TensorRole::first_moment],
                        lists[TensorRole::second_moment], {}, counts, controls_[0], settings_.beta1, settings_.beta2,
                        decaying ? settings_.weight_decay : 0, settings_.eps, /*amsgrad=*/false, /*maximize=*/false,
                        divisor);
    }
    gradients.zero_();
    return norm;
  }

  const Parameters& parameters_;
  AdamSettings settings_;
  Queue& queue_;
  Tensor controls_;  // The learning rate, then each group's count of updates.
};

}  // namespace

std::unique_ptr<Optimizer> make_reference_adamw(const Parameters& parameters, const AdamSettings& settings,
                                                Queue& queue) {
  return std::make_unique<ReferenceAdamw>(parameters, settings, queue);
}

}  // namespace sweepmap::engine
