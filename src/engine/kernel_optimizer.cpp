#include "engine/optimizer.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace sweepmap::engine {
namespace {

constexpr std::int64_t piece_size = 16384;

bool is_word_table(const Slot& slot) { return slot.name == "embeddings.word_embeddings.weight"; }

}  // namespace

Optimizer::Optimizer(const Parameters& parameters, const AdamSettings& settings)
    : parameters_(parameters),
      settings_(settings),
      group_has_gradient_(1 + parameters.network().heads.size()),
      update_counts_(group_has_gradient_.size()) {
  for (const Slot& slot : parameters.slots()) {
    const bool words = is_word_table(slot);
    const std::int64_t size = words ? slot.columns : piece_size;
    for (std::int64_t start = 0; start < slot.size(); start += size) {
      (words ? words_ : others_).push_back({&slot, slot.offset + start, std::min(size, slot.size() - start), !words});
    }
  }
}

void Optimizer::expect_batch(std::span<const std::int32_t> input_ids, int head) {
  for (const std::int32_t id : input_ids) words_[id].may_have_gradient = true;
  group_has_gradient_[0] = true;
  group_has_gradient_[1 + head] = true;
}

void Optimizer::expect_gradient(const Slot& slot) {
  if (is_word_table(slot)) {
    for (Piece& word : words_) word.may_have_gradient = true;
  }
  group_has_gradient_[slot.group] = true;
}

double Optimizer::step(double learning_rate) {
  const double norm = gradient_norm();
  std::vector<AdamStep> steps(update_counts_.size());
  for (int group = 0; group < std::ssize(steps); ++group) {
    if (!group_has_gradient_[group]) continue;
    ++update_counts_[group];
    steps[group] = adam_step(group, learning_rate, norm);
  }
  for (const std::vector<Piece>* pieces : {&words_, &others_}) {
    parallel_for(std::ssize(*pieces), pieces->front().size, [&](std::int64_t index) {
      const Piece& piece = (*pieces)[index];
      if (!group_has_gradient_[piece.slot->group]) return;
      AdamStep step = steps[piece.slot->group];
      if (piece.slot->kind != Slot::Kind::matrix && !settings_.decay_all) step.retained = 1;
      const auto at = [&](TensorRole role) { return parameters_.buffer(role) + piece.offset; };
      adamw(step, at(TensorRole::value), piece.may_have_gradient ? at(TensorRole::gradient) : nullptr,
            at(TensorRole::first_moment), at(TensorRole::second_moment), piece.size);
    });
  }
  for (Piece& word : words_) word.may_have_gradient = false;
  group_has_gradient_.assign(group_has_gradient_.size(), false);
  return norm;
}

double Optimizer::gradient_norm() {
  const float* gradients = parameters_.buffer(TensorRole::gradient);
  double total = 0;
  for (std::vector<Piece>* pieces : {&words_, &others_}) {
    parallel_for(std::ssize(*pieces), pieces->front().size, [&](std::int64_t index) {
      Piece& piece = (*pieces)[index];
      const bool counts = piece.may_have_gradient && group_has_gradient_[piece.slot->group];
      piece.squares = counts ? sum_of_squares(gradients + piece.offset, piece.size) : 0;
    });
    for (const Piece& piece : *pieces) total += piece.squares;
  }
  return std::sqrt(total);
}

AdamStep Optimizer::adam_step(int group, double learning_rate, double norm) const {
  const auto correction = [&](double beta) {
    return settings_.bias_correction ? 1 - std::pow(beta, static_cast<double>(update_counts_[group])) : 1;
  };
  const double clipping = settings_.clip > 0 ? std::min(settings_.clip / (norm + 1e-6), 1.0) : 1;
  return {.gradient_scale = static_cast<float>(clipping),
          .beta1 = static_cast<float>(settings_.beta1),
          .one_minus_beta1 = static_cast<float>(1 - settings_.beta1),
          .beta2 = static_cast<float>(settings_.beta2),
          .one_minus_beta2 = static_cast<float>(1 - settings_.beta2),
          .retained = static_cast<float>(1 - learning_rate * settings_.weight_decay),
          .step_size = static_cast<float>(learning_rate / correction(settings_.beta1)),
          .deviation_factor = static_cast<float>(1 / std::sqrt(correction(settings_.beta2))),
          .eps = static_cast<float>(settings_.eps)};
}

void Optimizer::set_update_counts(const std::vector<std::int64_t>& counts) {
  if (counts.size() != update_counts_.size() || std::ranges::min(counts) < 0) {
    throw std::invalid_argument("update counts must be one for the encoder and one for each head, none negative");
  }
  update_counts_ = counts;
}

}  // namespace sweepmap::engine
