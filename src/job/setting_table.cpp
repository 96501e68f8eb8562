#include "job/setting_table.hpp"

#include <algorithm>

#include "common/strings.hpp"
#include "job/names.hpp"
#include "job/schema_parts.hpp"

namespace sweepmap {
namespace {

std::map<std::string, int> per_model(const Json& value) {
  return (value.is_object() ? value : Json{{"default", value}}).get<std::map<std::string, int>>();
}

template <typename T>
std::optional<T> maybe(const Json& value) {
  return value.is_null() ? std::nullopt : std::optional(value.get<T>());
}

std::string name_or_empty(const Json& value) { return maybe<std::string>(value).value_or(""); }

std::optional<Amount> as_fraction(const Json& value) {
  return value.is_null() ? std::nullopt : std::optional(Amount{.fraction = value.get<double>()});
}

std::optional<Amount> as_count(const Json& value) {
  return value.is_null() ? std::nullopt : std::optional(Amount{.count = value.get<std::size_t>()});
}

std::optional<Device> as_device(const Json& value) {
  return value == "auto" ? std::nullopt : std::optional(value == "cuda" ? Device::cuda : Device::cpu);
}

std::optional<Precision> as_precision(const Json& value) {
  return value == "auto" ? std::nullopt : std::optional(value == "bf16" ? Precision::bf16 : Precision::fp32);
}

std::vector<Setting> make_table() {
  using namespace check;
  const ValueCheck boolean{[](const Yaml& value, Names&) -> Json { return value.boolean(); }, schema::boolean()};
  const ValueCheck text{[](const Yaml& value, Names&) -> Json { return value.text(); }, schema::text()};
  const ValueCheck recipe = named(&Names::recipe);
  const ValueCheck model = named(&Names::model);
  const ValueCheck dataset = named(&Names::dataset);
  const ValueCheck row_list = named(&Names::row_list);
  const ValueCheck positive = number({{"exclusiveMinimum", 0}}, "above 0");
  const ValueCheck not_negative = number({{"minimum", 0}}, "0 or more");
  const ValueCheck under_one = number({{"minimum", 0}, {"exclusiveMaximum", 1}}, "at least 0 and under 1");
  const ValueCheck fraction = or_none(number({{"minimum", 0}, {"maximum", 1}}, "from 0 to 1, as 0.064 or 6.4%"));
  const ValueCheck count = or_none(integer(0));
  const ValueCheck seed = integer(0, 1'000'000'000'000'000);
  const ValueCheck warmup{share_or_steps, schema::any_of({under_one.schema, seed.schema})};
  const ValueCheck datasets = list_of(dataset);
  using S = Settings&;
  using N = const std::string&;
  using V = const Json&;
  const ByName batch{&Names::model_as_key, integer(1), [](S s, N name, V v) { s.batch_size[name] = v; }};
  const ByName micro_batch{&Names::model_as_key, integer(0), [](S s, N name, V v) { s.micro_batch[name] = v; }};
  const ByName weights{&Names::dataset, positive, [](S s, N name, V v) { s.weights[name] = v; }};
  const ByName heads{&Names::dataset, dataset, [](S s, N name, V v) { s.heads[name] = v; }};
  return {
      {"recipe", or_none(recipe), [](S, V) {},
       "Defaults from a named recipe, such as tu2020, or from a YAML file of settings."},
      {"model", model, [](S s, V v) { s.model = v; },
       "A name such as bert-base, a hub id (owner/name@revision) or a folder."},
      {"pretrained", boolean, [](S s, V v) { s.pretrained = v.get<bool>(); },
       "false: the model's shape and tokenizer with random weights."},
      {"classes", list_of(text), [](S s, V v) { s.classes = v; },
       "The classes of a fine-tuned checkpoint, in its order. Default: its id2label.", true},
      {"train", or_none(dataset), [](S s, V v) { s.train = name_or_empty(v); },
       "The target: a dataset's name, or a file."},
      {"dev", datasets, [](S s, V v) { s.dev = v; }, "The set that selects the epoch. Of a list, the first does.",
       true},
      {"eval", datasets, [](S s, V v) { s.eval = v; }, "More sets to record after each epoch.", true},
      {"record_train", choice({"after_epoch", "during", "none"}), [](S s, V v) { s.record_train = v; },
       "When the target's logits are recorded. Default: after_epoch."},
      {"keep_weights", choice({"none", "best", "last", "both"}), [](S s, V v) { s.keep_weights = v; },
       "Which trained weights to store. Default: none."},
      {"seed", seed, [](S s, V v) { s.seed = v; },
       "Decides new weights, order, dropout and random choices of rows. Default: 1."},
      {"epochs", integer(0, 10'000), [](S s, V v) { s.epochs = v; },
       "0 only evaluates a fine-tuned checkpoint. Default: 3."},
      {"batch_size", one_or_map_of(batch), [](S s, V v) { s.batch_size = per_model(v); },
       "A number, or by model: {default: 32, bert-large: 16}. Default: 32.", false, batch},
      {"micro_batch", one_or_map_of(micro_batch), [](S s, V v) { s.micro_batch = per_model(v); },
       "Rows computed at once, to save memory; also by model. Default: 0, the whole batch.", false, micro_batch},
      {"max_length", integer(6, 100'000), [](S s, V v) { s.max_length = v; },
       "Tokens of a pair, special ones included. Default: 128."},
      {"dropout", or_none(under_one), [](S s, V v) { s.dropout = maybe<double>(v); },
       "For hidden states, attention and the head alike. Default: the model's."},
      {"shuffle", boolean, [](S s, V v) { s.shuffle = v; }, "false: file order. Default: true."},
      {"device", choice({"auto", "cpu", "cuda"}), [](S s, V v) { s.compute.device = as_device(v); },
       "Default: auto, a GPU where there is one."},
      {"precision", choice({"auto", "bf16", "fp32"}), [](S s, V v) { s.compute.precision = as_precision(v); },
       "Default: auto, which is bf16 on a GPU that has it, else fp32."},
      {"deterministic", boolean, [](S s, V v) { s.compute.deterministic = v; },
       "true: the same logits bit for bit on one kind of GPU, at some cost in speed."},
      {"fast_path", boolean, [](S s, V v) { s.compute.fast_path = v; }, "false: the plain path, in fp32."},
      {"optimizer.lr", not_negative, [](S s, V v) { s.learning_rate = v; },
       "AdamW's peak learning rate. Default: 5e-5."},
      {"optimizer.warmup", warmup, [](S s, V v) { s.warmup = v; },
       "Under 1, a fraction of all steps; from 1, a number of steps. Default: 0."},
      {"optimizer.schedule", choice({"linear", "constant"}), [](S s, V v) { s.schedule = v; },
       "The rate after warm-up. Default: linear, down to 0."},
      {"optimizer.weight_decay", not_negative, [](S s, V v) { s.adam.weight_decay = v; },
       "Decoupled weight decay. Default: 0."},
      {"optimizer.decay_all", boolean, [](S s, V v) { s.adam.decay_all = v; }, "true: biases and LayerNorm decay too."},
      {"optimizer.beta1", under_one, [](S s, V v) { s.adam.beta1 = v; },
       "The decay of Adam's first moment. Default: 0.9."},
      {"optimizer.beta2", under_one, [](S s, V v) { s.adam.beta2 = v; },
       "The decay of Adam's second moment. Default: 0.999."},
      {"optimizer.eps", positive, [](S s, V v) { s.adam.eps = v; }, "Added to Adam's denominator. Default: 1e-8."},
      {"optimizer.bias_correction", boolean, [](S s, V v) { s.adam.bias_correction = v; },
       "Whether Adam corrects its moments' bias. Default: true."},
      {"optimizer.clip", or_none(not_negative), [](S s, V v) { s.adam.clip = maybe<double>(v).value_or(0); },
       "The largest norm of all gradients; 0 or none for no clipping. Default: 1."},
      {"aux", datasets, [](S s, V v) { s.aux = v; },
       "Auxiliary training sets. One is recorded only if it is also under eval.", true},
      {"leave_out", datasets, [](S s, V v) { s.leave_out = v; }, "Sets to drop from aux.", true},
      {"multitask.schedule", choice({"proportional", "in_turn", "paired", "none"}), [](S s, V v) { s.multitask = v; },
       "How the sets' batches are mixed; none ignores aux. Default: proportional."},
      {"multitask.weights", map_of(weights), [](S s, V v) { v.get_to(s.weights); },
       "Multiplies a set's mean loss: {snli_train: 0.5}.", false, weights},
      {"multitask.heads", map_of(heads), [](S s, V v) { v.get_to(s.heads); },
       "{snli_train: mnli_train}: the first set uses the second's head.", false, heads},
      {"hold_out.fraction", fraction, [](S s, V v) { s.hold_out.amount = as_fraction(v); },
       "The share of rows that are scored but not trained on."},
      {"hold_out.count", count, [](S s, V v) { s.hold_out.amount = as_count(v); },
       "The number of rows that are scored but not trained on."},
      {"hold_out.from", or_none(dataset), [](S s, V v) { s.hold_out.from = name_or_empty(v); },
       "The auxiliary set to split, in place of the target."},
      {"hold_out.seed", or_none(seed), [](S s, V v) { s.hold_out_seed = maybe<std::uint64_t>(v); },
       "Fixes the split for all seeds. Default: the run's seed."},
      {"subsample.fraction", fraction, [](S s, V v) { s.subsample.amount = as_fraction(v); },
       "The share of rows to keep, drawn at random."},
      {"subsample.count", count, [](S s, V v) { s.subsample.amount = as_count(v); },
       "The number of rows to keep, drawn at random."},
      {"subsample.from", or_none(dataset), [](S s, V v) { s.subsample.from = name_or_empty(v); },
       "The auxiliary set to subsample, in place of the target."},
      {"remove.by", choice({"overlap", "minority", "file", "random", "none"}), [](S s, V v) { s.remove_by = v; },
       "Which rows go first. Default: file if remove.rows is set, else overlap."},
      {"remove.fraction", fraction, [](S s, V v) { s.remove.amount = as_fraction(v); },
       "The share of rows to remove, as 0.064 or 6.4%."},
      {"remove.count", count, [](S s, V v) { s.remove.amount = as_count(v); }, "The number of rows to remove."},
      {"remove.from", or_none(dataset), [](S s, V v) { s.remove.from = name_or_empty(v); },
       "The auxiliary set to remove from, in place of the target."},
      {"remove.rows", or_none(row_list), [](S s, V v) { s.remove_rows = name_or_empty(v); },
       "A file with a row number per line, or a table with a column row or id."},
      {"remove.control", choice({"none", "random", "same_labels"}), [](S s, V v) { s.remove_control = v; },
       "Remove as many random rows instead; same_labels: also as many of each label."},
  };
}

}  // namespace

std::string Setting::subject() const {
  return key.ends_with(".count") ? key.substr(0, key.rfind('.')) + ".fraction" : key;
}

const std::vector<Setting>& setting_table() {
  static const std::vector<Setting> table = make_table();
  return table;
}

const Setting* find_setting(const std::string& key) {
  const auto found = std::ranges::find(setting_table(), key, &Setting::key);
  return found == setting_table().end() ? nullptr : &*found;
}

const Setting* find_map_setting(const std::string& key) {
  const auto found = std::ranges::find_if(
      setting_table(), [&](const Setting& setting) { return setting.by_name && key.starts_with(setting.key + "."); });
  return found == setting_table().end() ? nullptr : &*found;
}

bool is_setting_group(const std::string& key) {
  return std::ranges::any_of(setting_table(),
                             [&](const Setting& setting) { return setting.key.starts_with(key + "."); });
}

std::string hint_for_setting(const std::string& key) {
  // What Hugging Face Trainer calls them.
  const std::map<std::string, std::string> other_names{{"learning_rate", "optimizer.lr"},
                                                       {"num_train_epochs", "epochs"},
                                                       {"warmup_ratio", "optimizer.warmup"},
                                                       {"bf16", "precision"},
                                                       {"fp16", "precision"},
                                                       {"use_cpu", "device"},
                                                       {"full_determinism", "deterministic"},
                                                       {"max_grad_norm", "optimizer.clip"},
                                                       {"per_device_train_batch_size", "batch_size"},
                                                       {"gradient_accumulation_steps", "micro_batch"}};
  if (key.find_first_of(":= ") != std::string::npos) return "; write key: value, with a space after the colon.";
  if (other_names.contains(key)) return std::format("; did you mean '{}'?", other_names.at(key));
  std::vector<std::string> keys;
  for (const Setting& setting : setting_table()) {
    if (setting.key.ends_with("." + key)) return std::format("; did you mean '{}'?", setting.key);
    keys.push_back(setting.key);
  }
  const std::string hint = did_you_mean(key, keys);
  return hint.empty() ? "; docs/jobs.md lists the settings." : hint;
}

}  // namespace sweepmap
