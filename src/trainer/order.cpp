#include "trainer/order.hpp"

namespace sweepmap {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DatasetKeys, dataset, tokens)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunOptions, device, fast_path, micro_batch, keep_best, keep_last)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Order, id, out, model, datasets, dev, dev_label_of_class, options,
                                   checkpoint_seconds, threads, provenance)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Note, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SelfCheck, under_way)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Outcome, kind, cause)

void to_json(Json& json, const Order& order) {
  to_json<Json>(json, order);
  json["spec"] = spec_to_json(order.spec);
  for (const TrainingSet& set : order.spec.train) json["listed"].push_back(set.rule.removal.listed);
}

void from_json(const Json& json, Order& order) {
  from_json<Json>(json, order);
  order.spec = spec_from_json(json.at("spec"));
  for (std::size_t i = 0; i < order.spec.train.size(); ++i) {
    json.at("listed").at(i).get_to(order.spec.train[i].rule.removal.listed);
  }
}

std::string shortcoming(const RunFolder& folder, const RunState& state, const RunOptions& options) {
  if (state.provenance.value("engine_revision", 0) != engine_revision) return "trained by another engine revision";
  const bool was_on_gpu = state.provenance.value("device", "").starts_with("cuda");
  if (options.device && was_on_gpu != (options.device == Device::cuda)) return "trained on another device";
  if (!options.fast_path && state.provenance.value("path", "") != name_of(EnginePath::padded)) {
    return "trained on the fast path";
  }
  const auto lacks = [](const fs::path& weights) { return !fs::exists(weights / "model.safetensors"); };
  if ((options.keep_best && lacks(folder.best_weights())) || (options.keep_last && lacks(folder.last_weights()))) {
    return "trained without keeping the weights";
  }
  return "";
}

Json message_to_json(const TrainerMessage& message) {
  return {{"kind", message.index()}, {"body", std::visit([](const auto& body) { return Json(body); }, message)}};
}

TrainerMessage message_from_json(const Json& json) {
  const Json& body = json.at("body");
  switch (json.at("kind").get<int>()) {
    case 0:
      return body.get<Progress>();
    case 1:
      return body.get<Note>();
    case 2:
      return body.get<RunState>();
    case 3:
      return body.get<SelfCheck>();
    default:
      return body.get<Outcome>();
  }
}

}  // namespace sweepmap
