#include <algorithm>
#include <cmath>

#include "engine/backends/cpu/kernels/kernels.hpp"
#include "engine/optimizers/optimizer.hpp"

namespace sweepmap::engine {
namespace {

constexpr std::int64_t piece_size = 16384;

class CpuAdamw final : public Optimizer {
 public:
  CpuAdamw(const Parameters& parameters, const AdamSettings& settings) : parameters_(parameters), settings_(settings) {
    for (const PlacedParameter* parameter : parameters.trained()) {
      const bool words = parameter->is_word_table;
      const std::int64_t size = words ? parameter->shape.back() : piece_size;
      for (std::int64_t start = 0; start < parameter->size(); start += size) {
        (words ? words_ : others_)
            .push_back({parameter, parameter->offset + start, std::min(size, parameter->size() - start), !words});
      }
    }
  }

  void expect_words(std::span<const std::int32_t> ids) override {
    if (words_.empty()) return;  // They are frozen.
    for (const std::int32_t id : ids) words_[id].may_have_gradient = true;
  }

  Future<double> step(double learning_rate, const std::vector<std::int64_t>& updates) override {
    const double norm = gradient_norm(updates);
    const float clipping = clipping_factor(settings_.clip, norm);
    std::vector<AdamStep> steps(updates.size());
    for (std::size_t group = 0; group < steps.size(); ++group) {
      if (updates[group] > 0) steps[group] = adam_step(settings_, updates[group], learning_rate);
    }
    for (const std::vector<Piece>* pieces : {&words_, &others_}) {
      if (pieces->empty()) continue;
      parallel_for(std::ssize(*pieces), pieces->front().size, [&](std::int64_t index) {
        const Piece& piece = (*pieces)[index];
        if (updates[piece.parameter->group] == 0) return;
        AdamStep step = steps[piece.parameter->group];
        if (!decays(*piece.parameter, settings_)) step.retained = 1;
        const auto at = [&](TensorRole role) { return parameters_.buffer(role) + piece.offset; };
        adamw(step, clipping, at(TensorRole::value), piece.may_have_gradient ? at(TensorRole::gradient) : nullptr,
              at(TensorRole::first_moment), at(TensorRole::second_moment), piece.size);
      });
    }
    for (Piece& word : words_) word.may_have_gradient = false;
    return Future(norm);
  }

 private:
  // A piece of one parameter. A step sees few words, so each word's embedding is a piece of its own, whose gradient
  // is known to be zero without being read.
  struct Piece {
    const PlacedParameter* parameter;
    std::int64_t offset;
    std::int64_t size;
    bool may_have_gradient;
    double squares = 0;
  };

  double gradient_norm(const std::vector<std::int64_t>& updates) {
    const float* gradients = parameters_.buffer(TensorRole::gradient);
    double total = 0;
    for (std::vector<Piece>* pieces : {&words_, &others_}) {
      if (pieces->empty()) continue;
      parallel_for(std::ssize(*pieces), pieces->front().size, [&](std::int64_t index) {
        Piece& piece = (*pieces)[index];
        const bool counts = piece.may_have_gradient && updates[piece.parameter->group] > 0;
        piece.squares = counts ? sum_of_squares(gradients + piece.offset, piece.size) : 0;
      });
      for (const Piece& piece : *pieces) total += piece.squares;
    }
    return std::sqrt(total);
  }

  const Parameters& parameters_;
  AdamSettings settings_;
  std::vector<Piece> words_;
  std::vector<Piece> others_;
};

}  // namespace

std::unique_ptr<Optimizer> make_cpu_adamw(const Parameters& parameters, const AdamSettings& settings) {
  return std::make_unique<CpuAdamw>(parameters, settings);
}

}  // namespace sweepmap::engine
