#include "job/setting_table.hpp"

#include <algorithm>

#include "common/strings.hpp"
#include "job/names.hpp"

namespace sweepmap {
namespace {

using Reader = decltype(Setting::read);

Json boolean(const Yaml& value, Names&) { return value.boolean(); }
Json text(const Yaml& value, Names&) { return value.text(); }
Json model(const Yaml& value, Names& names) { return names.model(value); }
Json dataset(const Yaml& value, Names& names) { return names.dataset(value); }
Json row_list(const Yaml& value, Names& names) { return names.row_list(value); }

Json recipe(const Yaml& value, Names& names) { return names.recipe(value); }

Reader integer(std::int64_t least, std::int64_t most = 1'000'000'000) {
  return [=](const Yaml& value, Names&) -> Json {
    const std::int64_t number = value.integer();
    if (number < least || number > most)
      value.fail("{} must be from {} to {}, but is {}.", value.name(), least, most, number);
    return number;
  };
}

Reader number(bool (*holds)(double), std::string_view range) {
  return [=](const Yaml& value, Names&) -> Json {
    const double number = value.number();
    if (!holds(number)) value.fail("{} must be {}, but is {}.", value.name(), range, value.text());
    return number;
  };
}

Json share_or_steps(const Yaml& value, Names&) {
  const double number = value.number();
  if (number < 0 || (number >= 1 && (number != std::floor(number) || value.text().ends_with('%')))) {
    value.fail("{} must be a fraction under 1 or a whole number of steps, but is {}.", value.name(), value.text());
  }
  return number;
}

Reader choice(std::vector<std::string> choices) {
  return [choices = std::move(choices)](const Yaml& value, Names&) -> Json { return value.choice(choices); };
}

Reader or_none(Reader read) {
  return [read = std::move(read)](const Yaml& value, Names& names) {
    return value.is_none() ? Json() : read(value, names);
  };
}

Reader list_of(Reader read) {
  return [read = std::move(read)](const Yaml& value, Names& names) {
    Json list = Json::array();
    for (const Yaml& item : value.items()) {
      const Json checked = read(item, names);
      if (std::ranges::find(list, checked) != list.end()) item.fail("{} lists '{}' twice.", value.name(), item.text());
      list.push_back(checked);
    }
    return list;
  };
}

Reader by_dataset(Reader read) {
  return [read = std::move(read)](const Yaml& value, Names& names) {
    Json map = Json::object();
    for (const YamlEntry& entry : value.entries()) map[names.dataset(entry.at_key)] = read(entry.value, names);
    return map;
  };
}

Reader maybe_by_model(Reader read) {
  return [read = std::move(read)](const Yaml& value, Names& names) {
    if (!value.is_map()) return read(value, names);
    Json map = Json::object();
    for (const YamlEntry& entry : value.entries()) {
      map[entry.key == "default" ? entry.key : names.model(entry.at_key)] = read(entry.value, names);
    }
    return map;
  };
}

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
  const Reader positive = number([](double x) { return x > 0; }, "above 0");
  const Reader not_negative = number([](double x) { return x >= 0; }, "0 or more");
  const Reader under_one = number([](double x) { return x >= 0 && x < 1; }, "at least 0 and under 1");
  const Reader fraction = or_none(number([](double x) { return x >= 0 && x <= 1; }, "from 0 to 1, as 0.064 or 6.4%"));
  const Reader count = or_none(integer(0));
  const Reader seed = integer(0, 1'000'000'000'000'000);
  const Reader datasets = list_of(dataset);
  using S = Settings&;
  using V = const Json&;
  return {
      {"recipe", or_none(recipe), [](S, V) {}},
      {"model", model, [](S s, V v) { s.model = v; }},
      {"pretrained", boolean, [](S s, V v) { s.pretrained = v.get<bool>(); }},
      {"classes", list_of(text), [](S s, V v) { s.classes = v; }, true},
      {"train", or_none(dataset), [](S s, V v) { s.train = name_or_empty(v); }},
      {"dev", datasets, [](S s, V v) { s.dev = v; }, true},
      {"eval", datasets, [](S s, V v) { s.eval = v; }, true},
      {"record_train", choice({"after_epoch", "during", "none"}), [](S s, V v) { s.record_train = v; }},
      {"keep_weights", choice({"none", "best", "last", "both"}), [](S s, V v) { s.keep_weights = v; }},
      {"seed", seed, [](S s, V v) { s.seed = v; }},
      {"epochs", integer(0, 10'000), [](S s, V v) { s.epochs = v; }},
      {"batch_size", maybe_by_model(integer(1)), [](S s, V v) { s.batch_size = per_model(v); }},
      {"micro_batch", maybe_by_model(integer(0)), [](S s, V v) { s.micro_batch = per_model(v); }},
      {"max_length", integer(6, 100'000), [](S s, V v) { s.max_length = v; }},
      {"dropout", or_none(under_one), [](S s, V v) { s.dropout = maybe<double>(v); }},
      {"shuffle", boolean, [](S s, V v) { s.shuffle = v; }},
      {"device", choice({"auto", "cpu", "cuda"}), [](S s, V v) { s.compute.device = as_device(v); }},
      {"precision", choice({"auto", "bf16", "fp32"}), [](S s, V v) { s.compute.precision = as_precision(v); }},
      {"deterministic", boolean, [](S s, V v) { s.compute.deterministic = v; }},
      {"fast_path", boolean, [](S s, V v) { s.compute.fast_path = v; }},
      {"optimizer.lr", not_negative, [](S s, V v) { s.learning_rate = v; }},
      {"optimizer.warmup", share_or_steps, [](S s, V v) { s.warmup = v; }},
      {"optimizer.schedule", choice({"linear", "constant"}), [](S s, V v) { s.schedule = v; }},
      {"optimizer.weight_decay", not_negative, [](S s, V v) { s.adam.weight_decay = v; }},
      {"optimizer.decay_all", boolean, [](S s, V v) { s.adam.decay_all = v; }},
      {"optimizer.beta1", under_one, [](S s, V v) { s.adam.beta1 = v; }},
      {"optimizer.beta2", under_one, [](S s, V v) { s.adam.beta2 = v; }},
      {"optimizer.eps", positive, [](S s, V v) { s.adam.eps = v; }},
      {"optimizer.bias_correction", boolean, [](S s, V v) { s.adam.bias_correction = v; }},
      {"optimizer.clip", or_none(not_negative), [](S s, V v) { s.adam.clip = maybe<double>(v).value_or(0); }},
      {"aux", datasets, [](S s, V v) { s.aux = v; }, true},
      {"leave_out", datasets, [](S s, V v) { s.leave_out = v; }, true},
      {"multitask.schedule", choice({"proportional", "in_turn", "paired", "none"}), [](S s, V v) { s.multitask = v; }},
      {"multitask.weights", by_dataset(positive), [](S s, V v) { v.get_to(s.weights); }},
      {"multitask.heads", by_dataset(dataset), [](S s, V v) { v.get_to(s.heads); }},
      {"hold_out.fraction", fraction, [](S s, V v) { s.hold_out.amount = as_fraction(v); }},
      {"hold_out.count", count, [](S s, V v) { s.hold_out.amount = as_count(v); }},
      {"hold_out.from", or_none(dataset), [](S s, V v) { s.hold_out.from = name_or_empty(v); }},
      {"hold_out.seed", or_none(seed), [](S s, V v) { s.hold_out_seed = maybe<std::uint64_t>(v); }},
      {"subsample.fraction", fraction, [](S s, V v) { s.subsample.amount = as_fraction(v); }},
      {"subsample.count", count, [](S s, V v) { s.subsample.amount = as_count(v); }},
      {"subsample.from", or_none(dataset), [](S s, V v) { s.subsample.from = name_or_empty(v); }},
      {"remove.by", choice({"overlap", "minority", "file", "random", "none"}), [](S s, V v) { s.remove_by = v; }},
      {"remove.fraction", fraction, [](S s, V v) { s.remove.amount = as_fraction(v); }},
      {"remove.count", count, [](S s, V v) { s.remove.amount = as_count(v); }},
      {"remove.from", or_none(dataset), [](S s, V v) { s.remove.from = name_or_empty(v); }},
      {"remove.rows", or_none(row_list), [](S s, V v) { s.remove_rows = name_or_empty(v); }},
      {"remove.control", choice({"none", "random", "same_labels"}), [](S s, V v) { s.remove_control = v; }},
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
