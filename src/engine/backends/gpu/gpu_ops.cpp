#include "engine/backends/gpu/gpu_ops.hpp"

#include <ATen/TensorOperators.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/embedding_dense_backward.h>
#include <ATen/ops/gelu.h>
#include <ATen/ops/gelu_backward.h>
#include <ATen/ops/silu.h>
#include <ATen/ops/silu_backward.h>
#include <ATen/ops/zeros_like.h>
#include <torch/csrc/autograd/autograd.h>

#include <utility>

#include "engine/backends/gpu/attention.hpp"
#include "engine/backends/gpu/kernels/launch.hpp"
#include "engine/backends/reference/positions.hpp"

namespace sweepmap::engine {
namespace {

using GpuGradients = InputGradients<Stream>;

Tensor sum_of_defined(const Tensor& a, const Tensor& b) {
  if (!a.defined()) return b;
  return b.defined() ? a + b : a;
}

}  // namespace

GpuOps::Result GpuOps::run(const Node& node, const std::vector<Stream>& x, bool records) {
  // The embeddings and the heads stay in fp32. They are little of the work.
  const bool is_of_layers = node.part == Part::layers && parameters_.train_alike(node.op);
  if (!is_of_layers && !std::holds_alternative<op::Embed>(node.op)) return std::nullopt;
  return std::visit([&](const auto& op) { return run(op, Call{x, node.rows, records}); }, node.op);
}

GpuOps::Result GpuOps::run(const op::Embed& op, const Call& /*call*/) {
  Tensor sum;
  for (const op::Lookup& lookup : op.lookups) {
    const Tensor table = view_of(parameters_.view(lookup.table).value, parameters_.device());
    sum = sum_of_defined(sum, pick_rows(table, inputs_.ids(lookup.ids)));
  }
  auto backward = [this, &op](const Stream& gradient, GpuGradients) {
    const Tensor d = exact_gradient(gradient);
    for (const op::Lookup& lookup : op.lookups) {
      if (parameters_.trains(lookup.table)) lookup_backward(lookup, d);
    }
  };
  return OpResult<Stream>{{.exact = sum}, backward};
}

GpuOps::Result GpuOps::run(const op::Linear& op, const Call& call) {
  const Tensor x = rounded(call.x[0]);
  auto backward = [this, &op, kept = parameters_.trains(op.weight) ? x : Tensor()](const Stream& d, GpuGradients d_x) {
    linear_backward(op, kept, rounded_gradient(d), d_x[0]);
  };
  return OpResult<Stream>{{.rounded = sublayers_.linear(x, op)}, backward};
}

GpuOps::Result GpuOps::run(const op::FeedForward& op, const Call& call) {
  const Tensor x = rounded(call.x[0]);
  const Tensor expanded = sublayers_.linear(x, op.expand);
  const Tensor activated = at::gelu(expanded);
  const bool trains = parameters_.trains(op.expand.weight);
  auto backward = [this, &op, x = trains ? x : Tensor(), expanded, activated = trains ? activated : Tensor()](
                      const Stream& d, GpuGradients d_x) {
    Stream d_activated;
    linear_backward(op.contract, activated, rounded_gradient(d), &d_activated);
    linear_backward(op.expand, x, at::gelu_backward(d_activated.rounded, expanded), d_x[0]);
  };
  return OpResult<Stream>{{.rounded = sublayers_.linear(activated, op.contract)}, backward};
}

// The way back draws the masks again, so nothing is kept for it.
GpuOps::Result GpuOps::run(const op::Dropout& op, const Call& call) {
  if (!training_) return OpResult<Stream>{call.x[0]};
  // There is a key for each token, and a table may have more rows than that.
  if (call.rows != RowsOf::tokens && call.rows != RowsOf::sequences) return std::nullopt;
  // Only a matmul reads an adapter's.
  const bool rounds = op.site == DropoutSite::adapter || !call.x[0].exact.defined();
  const Tensor x = rounds ? rounded(call.x[0]) : call.x[0].exact;
  const auto dropped = [this, rounds, masks = masks_for(op, x.size(1))](const Tensor& rows) {
    const Tensor y = sublayers_.drop(rows, masks);
    return rounds ? Stream{.rounded = y} : Stream{.exact = y};
  };
  auto backward = [this, rounds, dropped](const Stream& d, GpuGradients d_x) {
    add_gradient(d_x[0], dropped(rounds ? rounded_gradient(d) : exact_gradient(d)));
  };
  return OpResult<Stream>{dropped(x), backward};
}

GpuOps::Result GpuOps::run(const op::AddNorm& op, const Call& call) {
  const KeyedDropout dropout = masks_for(op.dropout, op.norm.scale.columns);
  NormRecord record;
  const Stream y = sublayers_.add_and_norm(exact_value(call.x[0]), rounded(call.x[1]), dropout, op.norm, record);
  auto backward = [this, &op, record](Stream d, GpuGradients d_x) {
    if (!d.exact.defined()) d.exact = at::zeros_like(record.standardized);
    if (!d.rounded.defined()) d.rounded = at::zeros_like(d.exact, sublayers_.matmul_type());
    const auto [d_residual, d_branch] = sublayers_.add_and_norm_backward(d, record, op.norm);
    add_gradient(d_x[0], {.exact = d_residual});
    add_gradient(d_x[1], {.rounded = d_branch});
  };
  return OpResult<Stream>{y, backward};
}

GpuOps::Result GpuOps::run(const op::Attention& op, const Call& call) {
  if (op.relative_bias || op.disentangled) return std::nullopt;
  const Tensor projections = rounded(call.x[0]).detach().requires_grad_(call.records);
  const Tensor attended = attend_in_bucket(op, projections, inputs_, training_ ? op.dropout.rate : 0).flatten(1);
  auto backward = [this, projections, attended](const Stream& d, GpuGradients d_x) {
    const Tensor d_projections = torch::autograd::grad({attended}, {projections}, {rounded_gradient(d)}).front();
    add_gradient(d_x[0], {.rounded = d_projections.contiguous()});
  };
  return OpResult<Stream>{{.rounded = attended.detach()}, backward};
}

GpuOps::Result GpuOps::run(const op::Add& /*op*/, const Call& call) {
  auto backward = [](const Stream& d, GpuGradients d_x) {
    for (Stream* gradient : d_x) add_gradient(gradient, d);
  };
  return OpResult<Stream>{{.exact = exact_value(call.x[0]) + exact_value(call.x[1])}, backward};
}

GpuOps::Result GpuOps::run(const op::AddToColumns& op, const Call& call) {
  const Tensor added = rounded(call.x[1]);
  const Tensor y = rounded(call.x[0]).clone();
  y.narrow(1, op.first, added.size(1)).add_(added, op.scale);
  auto backward = [this, &op, count = added.size(1)](const Stream& d, GpuGradients d_x) {
    add_gradient(d_x[0], d);
    add_gradient(d_x[1], {.rounded = rounded_gradient(d).narrow(1, op.first, count) * op.scale});
  };
  return OpResult<Stream>{{.rounded = y}, backward};
}

GpuOps::Result GpuOps::run(const op::Gate& op, const Call& call) {
  const bool is_gelu = op.function == Activation::gelu;
  if (!is_gelu && op.function != Activation::silu) return std::nullopt;
  const std::vector<Tensor> halves = rounded(call.x[0]).chunk(2, 1);
  const auto activate = [is_gelu](const Tensor& x) { return is_gelu ? at::gelu(x) : at::silu(x); };
  auto backward = [this, halves, is_gelu, activate](const Stream& gradient, GpuGradients d_x) {
    const Tensor d = rounded_gradient(gradient);
    const Tensor d_left =
        is_gelu ? at::gelu_backward(d * halves[1], halves[0]) : at::silu_backward(d * halves[1], halves[0]);
    add_gradient(d_x[0], {.rounded = at::cat({d_left, d * activate(halves[0])}, 1)});
  };
  return OpResult<Stream>{{.rounded = activate(halves[0]) * halves[1]}, backward};
}

GpuOps::Result GpuOps::run(const op::Rotate& op, const Call& call) {
  auto backward = [this, &op](const Stream& d, GpuGradients d_x) {
    add_gradient(d_x[0], {.rounded = rotated(op, rounded_gradient(d), -inputs_.position_ids)});
  };
  return OpResult<Stream>{{.rounded = rotated(op, rounded(call.x[0]), inputs_.position_ids)}, backward};
}

GpuOps::Result GpuOps::run(const op::PickToken& /*op*/, const Call& call) {
  const auto form = call.x[0].exact.defined() ? &Stream::exact : &Stream::rounded;
  Stream y;
  y.*form = pick_rows(call.x[0].*form, inputs_.picks);
  auto backward = [this](Stream d, GpuGradients d_x) {
    for (Tensor* part : {&d.exact, &d.rounded}) {
      if (!part->defined()) continue;
      *part = at::embedding_dense_backward(*part, inputs_.picks, inputs_.bucket.tokens, -1, false);
    }
    add_gradient(d_x[0], d);
  };
  return OpResult<Stream>{y, backward};
}

KeyedDropout GpuOps::masks_for(const op::Dropout& op, std::int64_t width) {
  return {.row_keys = numbers_of<std::uint64_t>(inputs_.dropout_keys),
          .first_index = std::exchange(mask_indices_used_, mask_indices_used_ + static_cast<std::uint32_t>(width)),
          .rate = mask_at_rate(training_ ? op.rate : 0)};
}

Tensor GpuOps::rounded(const Stream& value) const {
  return value.rounded.defined() ? value.rounded : value.exact.to(sublayers_.matmul_type());
}

Tensor GpuOps::rounded_gradient(const Stream& gradient) const {
  return sum_of_defined(gradient.exact, gradient.rounded).to(sublayers_.matmul_type());
}

// Autograd would write a gradient for the whole vocabulary. Here a word's is summed in the row of its first token.
void GpuOps::lookup_backward(const op::Lookup& lookup, const Tensor& d_output) const {
  const Device device = parameters_.device();
  const Matrix gradient = parameters_.view(lookup.table).gradient;
  if (lookup.ids != Ids::word) {
    view_of(gradient, device)
        .add_(
            at::embedding_dense_backward(d_output, inputs_.ids(lookup.ids), gradient.rows, lookup.padding_row, false));
    return;
  }
  const Tensor sums = at::embedding_dense_backward(d_output, inputs_.firsts, inputs_.bucket.tokens, -1, false);
  launch(
      device, inputs_.bucket.tokens, gradient.columns,
      AddWordGradients{numbers_of<float>(sums), numbers_of<std::int32_t>(inputs_.input_ids),
                       numbers_of<std::int32_t>(inputs_.firsts), lookup.padding_row, gradient.columns, gradient.data});
}

void GpuOps::linear_backward(const op::Linear& op, const Tensor& x, const Tensor& d_output, Stream* d_x) const {
  if (parameters_.trains(op.weight)) sublayers_.add_linear_gradients(d_output, x, op);
  if (d_x != nullptr) add_gradient(d_x, {.rounded = sublayers_.linear_input_gradient(d_output, op)});
}

Tensor exact_value(const Stream& value) { return value.exact.defined() ? value.exact : value.rounded.to(at::kFloat); }

Tensor exact_gradient(const Stream& gradient) {
  return sum_of_defined(gradient.exact, gradient.rounded).to(at::kFloat);
}

void add_gradient(Stream* gradient, const Stream& d) {
  if (gradient == nullptr) return;
  *gradient = {sum_of_defined(gradient->exact, d.exact), sum_of_defined(gradient->rounded, d.rounded)};
}

}  // namespace sweepmap::engine
