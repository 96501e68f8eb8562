#include "engine/optimizers/word_table.hpp"

#include <ATen/ops/empty.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "engine/backends/gpu/kernels/launch.hpp"
#include "engine/optimizers/fused_kernels.hpp"
#include "engine/views.hpp"

namespace sweepmap::engine {
namespace {

constexpr std::int32_t is_trained = std::numeric_limits<std::int32_t>::max();

template <typename T>
Tensor uploaded(std::span<const T> items, at::ScalarType type, Device device) {
  Tensor tensor =
      at::empty({static_cast<std::int64_t>(items.size_bytes() / at::elementSize(type))}, floats_on(device).dtype(type));
  upload_into(tensor, items.data());
  return tensor;
}

}  // namespace

WordTable::WordTable(const Parameters& parameters) : parameters_(parameters) {
  const auto found = std::ranges::find(parameters.trained(), true, &PlacedParameter::is_word_table);
  if (found == parameters.trained().end()) return;
  table_ = *found;
  width_ = table_->shape.back();
  decays_applied_.resize(table_->shape.front());
}

void WordTable::catch_up(std::span<const std::int32_t> words) {
  if (history_.decays.empty()) return;
  catch_up(words, parameters_.buffer(TensorRole::value) + table_->offset, parameters_.device());
}

void WordTable::catch_up(std::span<const std::int32_t> words, float* values, Device device) {
  const auto steps = static_cast<std::int32_t>(history_.decays.size());
  std::vector<LateRow> late;
  std::int32_t most_owed = 0;
  for (const std::int32_t word : words) {
    if (decays_applied_[word] >= steps) continue;
    late.push_back({word, steps - std::exchange(decays_applied_[word], steps)});
    most_owed = std::max(most_owed, late.back().owed);
  }
  if (late.empty()) return;
  const Tensor rows = uploaded<LateRow>(late, at::kInt, device);
  const Tensor decays = uploaded<float>(std::span(history_.decays).last(most_owed), at::kFloat, device);
  const LateRows work{numbers_of<LateRow>(rows), numbers_of<float>(decays) + most_owed, values,
                      static_cast<int>(width_)};
  // A lane needs enough numbers to hide a multiplication's latency, and a GPU hides it with more lanes.
  if (device == Device::cpu) return launch(device, std::ssize(late), width_, DecayRows<32>{work});
  launch(device, std::ssize(late), (width_ + 3) / 4, DecayRows<4>{work});
}

void WordTable::catch_up_all_on_host() {
  if (history_.decays.empty()) return;
  std::vector<float> values = parameters_.read(*table_, TensorRole::value);
  catch_up(all_words(), values.data(), Device::cpu);
  parameters_.write(*table_, TensorRole::value, values);
}

void WordTable::train(std::span<const std::int32_t> words) {
  if (table_ == nullptr) return;
  catch_up(words);
  std::vector<std::int32_t>& trained = history_.trained;
  const auto before = std::ssize(trained);
  for (const std::int32_t word : words) {
    if (std::exchange(decays_applied_[word], is_trained) != is_trained) trained.push_back(word);
  }
  std::sort(trained.begin() + before, trained.end());
  std::ranges::inplace_merge(trained, trained.begin() + before);
}

void WordTable::train_all() {
  if (history_.trained.size() < decays_applied_.size()) train(all_words());
}

void WordTable::train_nonzero(std::span<const float> numbers) {
  std::vector<std::int32_t> words = all_words();
  std::erase_if(words, [&](std::int32_t word) {
    return std::ranges::all_of(numbers.subspan(word * width_, width_), [](float number) { return number == 0; });
  });
  train(words);
}

void WordTable::put_off(float decay) {
  if (decay != 1 && history_.trained.size() < decays_applied_.size()) history_.decays.push_back(decay);
}

void WordTable::forget_decays() {
  history_.decays.clear();
  for (std::int32_t& count : decays_applied_) count = count == is_trained ? is_trained : 0;
}

void WordTable::restore(const WordHistory& history) {
  train(history.trained);
  history_.decays = history.decays;
}

std::vector<float> WordTable::read_trained(TensorRole role) const {
  const Device device = parameters_.device();
  const Tensor table = view_of({parameters_.buffer(role) + table_->offset, table_->shape.front(), width_}, device);
  std::vector<float> numbers(history_.trained.size() * width_);
  // A few at a time, so that a checkpoint takes next to no memory on the device.
  constexpr std::size_t most_rows = 1024;
  for (std::size_t first = 0; first < history_.trained.size(); first += most_rows) {
    const auto rows = std::span(history_.trained).subspan(first, std::min(most_rows, history_.trained.size() - first));
    view_of({&numbers[first * width_], std::ssize(rows), width_}, Device::cpu)
        .copy_(pick_rows(table, uploaded<std::int32_t>(rows, at::kInt, device)));
  }
  return numbers;
}

void WordTable::write_trained(TensorRole role, std::span<const float> numbers) const {
  const std::vector<std::int32_t>& words = history_.trained;
  // Neighbours go in one copy.
  for (std::int64_t first = 0, end = 0; first < std::ssize(words); first = end) {
    while (end < std::ssize(words) && words[end] - words[first] == end - first) ++end;
    copy_floats(&numbers[first * width_], Device::cpu,
                parameters_.buffer(role) + table_->offset + words[first] * width_, parameters_.device(),
                (end - first) * width_);
  }
}

std::vector<std::int32_t> WordTable::all_words() const {
  std::vector<std::int32_t> words(decays_applied_.size());
  std::iota(words.begin(), words.end(), 0);
  return words;
}

}  // namespace sweepmap::engine
