#include "engine/objectives/criterion.hpp"

#include <ATen/TensorOperators.h>

#include "engine/objectives/losses.hpp"
#include "engine/objectives/row_table.hpp"

namespace sweepmap::engine {

Criterion::Criterion(const Objective& objective, const Compute& compute)
    : objective_(objective), device_(compute.device), in_fp64_(compute.path == EnginePath::packed) {
  if (objective.state_size() == 0) return;
  state_ = allocate(objective.state_size(), device_);
  clear_floats(state_.get(), objective.state_size(), device_);
}

Tensor Criterion::d_logits(int head, const Tensor& logits, const Tensor& row_table) const {
  const std::int64_t classes = logits.size(1);
  const Tensor rows = row_table.to(in_fp64_ ? at::kDouble : at::kFloat);
  const Tensor leaf = logits.detach().to(rows.scalar_type()).requires_grad_();
  LossInputs inputs{.logits = leaf + rows.narrow(1, row_column::targets + classes, classes),
                    .targets = rows.narrow(1, row_column::targets, classes),
                    .weights = rows.select(1, row_column::weight),
                    .groups = rows.select(1, row_column::group)};
  if (state_) inputs.state = view_of(state_.get(), {objective_.state_size()}, at::kFloat, device_);
  loss_of(head == 0 ? objective_ : Objective{}, inputs).backward();
  return leaf.grad().to(at::kFloat);
}

std::vector<float> Criterion::state() const {
  std::vector<float> numbers(objective_.state_size());
  if (state_) copy_floats(state_.get(), device_, numbers.data(), Device::cpu, std::ssize(numbers));
  return numbers;
}

void Criterion::set_state(std::span<const float> numbers) const {
  if (state_) copy_floats(numbers.data(), Device::cpu, state_.get(), device_, std::ssize(numbers));
}

}  // namespace sweepmap::engine
