#include "tests/gpu/stand_in/card_only_ops.hpp"

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/TensorOperators.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/empty.h>

#include <cmath>
#include <cstdlib>
#include <map>

#include "tests/gpu/stand_in/card.hpp"

namespace sweepmap::stand_in {
namespace {

using at::Tensor;

Tensor in_fp32(const Tensor& x) { return x.to(at::kFloat); }

// The seed that an attention's forward pass leaves for its backward pass.
std::uint64_t& seed_in(const Tensor& state) { return *static_cast<std::uint64_t*>(state.data_ptr()); }

// On [..., head, position, column]. It rounds where flash attention does: the probabilities, and their gradient.
class Attention {
 public:
  // `view` gives that shape to one of the call's tensors.
  template <typename View>
  Attention(const HostCall& call, const View& view, const Tensor& bias, std::uint64_t seed)
      : type_(call.tensor("query").scalar_type()),
        queries_(in_fp32(view(call.tensor("query")))),
        group_(queries_.size(-3) / view(call.tensor("key")).size(-3)),
        keys_(for_each_query(view(call.tensor("key")))),
        values_(for_each_query(view(call.tensor("value")))),
        scale_(call["scale"].toOptional<double>().value_or(1 / std::sqrt(queries_.size(-1)))) {
    Tensor scores = queries_.matmul(keys_.mT()).mul_(scale_);
    probabilities_ = (bias.defined() ? scores.add_(bias) : scores).softmax(-1);
    const double kept = 1 - call["dropout_p"].toDouble();
    if (kept == 1) return;
    masks_ = at::empty(scores.sizes(), at::kFloat).bernoulli_(kept, at::detail::createCPUGenerator(seed)).div_(kept);
  }

  [[nodiscard]] Tensor output() const { return rounded(dropped(probabilities_)).matmul(values_); }

  // Of the queries, the keys, the values and the bias.
  [[nodiscard]] std::array<Tensor, 4> gradients(const Tensor& output, const Tensor& d_output) const {
    const Tensor d = in_fp32(d_output);
    const Tensor d_scores = rounded(probabilities_ * (dropped(d.matmul(values_.mT())) - (d * output).sum(-1, true)));
    return {d_scores.matmul(keys_).mul_(scale_), by_group(d_scores.mT().matmul(queries_).mul_(scale_)),
            by_group(rounded(dropped(probabilities_)).mT().matmul(d)), d_scores};
  }

 private:
  [[nodiscard]] Tensor rounded(const Tensor& x) const { return in_fp32(x.to(type_)); }
  [[nodiscard]] Tensor for_each_query(const Tensor& x) const {
    return in_fp32(group_ == 1 ? x : x.repeat_interleave(group_, -3));
  }
  [[nodiscard]] Tensor by_group(const Tensor& x) const {
    return group_ == 1 ? x : rounded(x).unflatten(-3, {-1, group_}).sum(-3);
  }
  [[nodiscard]] Tensor dropped(const Tensor& x) const { return masks_.defined() ? x * masks_ : x; }

  at::ScalarType type_;
  Tensor queries_;
  std::int64_t group_;  // So many heads share their keys and values.
  Tensor keys_, values_;
  double scale_;
  Tensor probabilities_, masks_;
};

// Query i sees the keys from i - left to i + right, and a causal one none after it. Undefined if it sees all.
Tensor window_bias(const HostCall& call, std::int64_t length) {
  const auto reach = [&](const char* side) {
    const std::int64_t given = call[side].toOptional<std::int64_t>().value_or(-1);
    return setting("FAULT") == "unmasked" ? 0 : given < 0 ? length : given;
  };
  const std::int64_t left = reach("window_size_left");
  const std::int64_t right = call["is_causal"].toBool() ? 0 : reach("window_size_right");
  if (std::min(left, right) >= length - 1) return {};
  const Tensor ahead = at::arange(length) - at::arange(length).unsqueeze(1);
  return in_fp32((ahead >= -left) & (ahead <= right)).log_();
}

// Calls each(attention, view) for the sequences of a call to flash attention.
template <typename Each>
void for_each_sequence(const HostCall& call, std::uint64_t seed, const Each& each) {
  const Tensor offsets = call.tensor("cum_seq_q");
  const std::int32_t* starts = offsets.data_ptr<std::int32_t>();
  const std::int64_t sequences = offsets.numel() - 1;
  if (setting("FAULT") == "aborts") std::abort();
  TORCH_CHECK(setting("FAULT") != "throws" || sequences <= std::stoi(setting("SEQUENCES", "0")),
              "no kernel image is available");
  TORCH_CHECK(starts[0] == 0 && starts[sequences] == call.tensor("query").size(0), "a token is in no sequence");
  for (std::int64_t sequence = 0; sequence < sequences; ++sequence) {
    const std::int64_t length = starts[sequence + 1] - starts[sequence];
    TORCH_CHECK(length <= call["max_q"].toInt(), "a sequence is longer than flash attention was told");
    const auto view = [&](const Tensor& x) { return x.narrow(0, starts[sequence], length).transpose(0, 1); };
    each(Attention(call, view, window_bias(call, length), seed + sequence), view);
  }
}

void flash_attention(const HostCall& call) {
  for_each_sequence(call, seed_in(call.result(2)) = call.seed, [&](const Attention& attention, const auto& view) {
    view(call.result(0)).copy_(attention.output());
  });
}

void flash_attention_backward(const HostCall& call) {
  const std::uint64_t seed = seed_in(call.tensor("rng_state")) + (setting("FAULT") == "other_masks" ? 1 : 0);
  for_each_sequence(call, seed, [&](const Attention& attention, const auto& view) {
    const auto gradients = attention.gradients(view(call.tensor("out")), view(call.tensor("grad_out")));
    for (std::size_t i = 0; i < call.results.size(); ++i) view(call.result(i)).copy_(gradients[i]);
  });
}

void efficient_attention(const HostCall& call) {
  seed_in(call.result(2)) = call.seed;
  call.result(0).copy_(Attention(call, std::identity(), call.tensor("attn_bias"), call.seed).output());
}

void efficient_attention_backward(const HostCall& call) {
  const Attention attention(call, std::identity(), call.tensor("attn_bias"), seed_in(call.tensor("philox_seed")));
  const auto gradients = attention.gradients(call.tensor("out"), call.tensor("grad_out_"));
  for (std::size_t i = 0; i < gradients.size(); ++i) {
    if (call.result(i).defined()) call.result(i).copy_(gradients[i]);
  }
}

void rms_norm(const HostCall& call) {
  const Tensor x = call.tensor("input");
  const Tensor factors = (x.square().mean(-1, true) + call["eps"].toDouble()).rsqrt();
  call.result(0).copy_(x * factors * call.tensor("weight"));
  call.result(1).copy_(factors.view(call.result(1).sizes()));
}

void rms_norm_backward(const HostCall& call) {
  const Tensor normed = call.tensor("input") * call.tensor("rstd");
  const Tensor d = call.tensor("grad_out") * call.tensor("weight");
  if (call.result(0).defined()) call.result(0).copy_((d - normed * (d * normed).mean(-1, true)) * call.tensor("rstd"));
  if (call.result(1).defined()) call.result(1).copy_((call.tensor("grad_out") * normed).flatten(0, -2).sum(0));
}

// These sum in fp32, as a card does. The CPU's own are also very slow in bf16 unless it has instructions for that.
void matmul(const HostCall& call) {
  call.result(0).copy_(in_fp32(call.tensor("self")).matmul(in_fp32(call.tensor("mat2"))));
}

void add_matmul(const HostCall& call) {
  call.result(0).copy_(in_fp32(call.tensor("self"))
                           .addmm(in_fp32(call.tensor("mat1")), in_fp32(call.tensor("mat2")), call["beta"].toScalar(),
                                  call["alpha"].toScalar()));
}

}  // namespace

const c10::IValue& HostCall::operator[](std::string_view name) const {
  return arguments.at(schema.argumentIndexWithName(name).value());
}

CardOnlyOp card_only_op(const c10::OperatorName& name) {
  static const std::map<std::string, CardOnlyOp> ops{
      {"aten::_flash_attention_forward", flash_attention},
      {"aten::_flash_attention_backward", flash_attention_backward},
      {"aten::_scaled_dot_product_efficient_attention", efficient_attention},
      {"aten::_scaled_dot_product_efficient_attention_backward", efficient_attention_backward},
      {"aten::_fused_rms_norm", rms_norm},
      {"aten::_fused_rms_norm_backward", rms_norm_backward},
      {"aten::mm", matmul},
      {"aten::bmm", matmul},
      {"aten::addmm", add_matmul}};
  const auto found = ops.find(name.name);
  return found == ops.end() ? nullptr : found->second;
}

}  // namespace sweepmap::stand_in
