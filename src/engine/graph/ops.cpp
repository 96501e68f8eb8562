#include "engine/graph/ops.hpp"

namespace sweepmap {
namespace {

struct WeightLister {
  using Weights = std::vector<Weight>;

  Weights operator()(const op::Embed& op) const {
    Weights tables;
    for (const op::Lookup& lookup : op.lookups) tables.push_back(lookup.table);
    return tables;
  }
  Weights operator()(const op::Linear& op) const { return {op.weight, op.bias}; }
  Weights operator()(const op::Dropout& /*op*/) const { return {}; }
  Weights operator()(const op::Attention& op) const {
    return op.relative_bias ? Weights{*op.relative_bias} : Weights{};
  }
  Weights operator()(const op::LayerNorm& op) const { return {op.scale, op.shift}; }
  Weights operator()(const op::Activate& /*op*/) const { return {}; }
  Weights operator()(const op::Add& /*op*/) const { return {}; }
  Weights operator()(const op::FirstToken& /*op*/) const { return {}; }
  Weights operator()(const op::AddNorm& op) const { return (*this)(op.norm); }
  Weights operator()(const op::FeedForward& op) const {
    return {op.expand.weight, op.expand.bias, op.contract.weight, op.contract.bias};
  }
};

}  // namespace

std::vector<Weight> weights_of(const Op& op) { return std::visit(WeightLister{}, op); }

}  // namespace sweepmap
