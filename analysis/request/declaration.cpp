#include "analysis/request/declaration.hpp"

#include <algorithm>
#include <functional>
#include <set>
#include <utility>

#include "analysis/request/report_keys.hpp"
#include "common/strings.hpp"
#include "job/setting_reader.hpp"
#include "job/yaml.hpp"

namespace sweepmap::analysis {
namespace {

const Words value_dimensions{"dataset", "slice", "metric", "epoch", "step"};

int bounded(const Yaml& value, int least, int most) {
  const std::int64_t number = value.integer();
  if (number < least || number > most) value.fail("{} must be from {} to {}.", value.name(), least, most);
  return static_cast<int>(number);
}

// An axis may have the value `none`, which Yaml::items takes for an empty list.
std::vector<Yaml> values_of(const Yaml& value) {
  const std::vector<Yaml> values = value.is_list() ? value.items() : std::vector{value};
  if (values.empty()) value.fail("{} lists nothing. Give a value, or leave it out.", value.name());
  return values;
}

std::string axis_value(const Yaml& value) { return value.is_none() ? "none" : value.text(); }

class Reader {
 public:
  explicit Reader(const std::optional<Vocabulary>& vocabulary) : vocabulary_(vocabulary) {}

  Declaration read(const Yaml& report) {
    for (const Yaml& entry : report.items()) {
      const std::string kind = kind_of(entry.named("an entry of report"));
      if (kind == "defaults") {
        read_defaults(entry);
      } else {
        declaration_.items.push_back(read_item(entry, kind));
      }
    }
    if (declaration_.items.empty()) {
      Item& table = declaration_.items.emplace_back(declaration_.defaults);
      table.name = "accuracy";
    }
    return std::move(declaration_);
  }

 private:
  static std::string kind_of(const Yaml& entry) {
    const Words all = report_kinds() + Words{"defaults"};
    const std::vector<YamlEntry> entries = entry.entries();
    for (const YamlEntry& field : entries) {
      if (has(all, field.key)) return field.key;
    }
    const std::string hint = entries.empty() ? "" : did_you_mean(entries.front().key, all);
    entry.fail("an entry of report starts with its kind and name, as in 'table: main'{}",
               hint.empty() ? ". The kinds are " + join(all) + "." : hint);
  }

  void read_defaults(const Yaml& entry) {
    if (!declaration_.items.empty()) entry.fail("defaults must come first in report.");
    fill(entry.entries({"defaults"}).front().value.entries(keys_of_kind("defaults")), declaration_.defaults);
    default_bins_ = bins_;
    declaration_.groups = std::exchange(declaration_.defaults.groups, {});
  }

  Item read_item(const Yaml& entry, const std::string& kind) {
    Item item = declaration_.defaults;
    item.slices = {SliceSpec()};
    item.origin = entry.where();
    item.kind = static_cast<Kind>(std::ranges::find(report_kinds(), kind) - report_kinds().begin());
    if (item.kind == Kind::reliability) item.metrics = {"ece"};
    if (item.kind > Kind::bars) item.interval.clear();
    placed_.clear();
    fill(entry.entries(keys_of_kind(kind)), item);
    if (item.kind == Kind::curve && item.x.empty()) item.x = "epoch";
    if (item.kind == Kind::bars && item.x.empty()) entry.fail("bars need an x: an axis, dataset or slice.");
    if (item.kind != Kind::map && placed_.contains("seed")) std::erase(item.over, "seed");
    for (const std::string& axis : item.over) {
      if (placed_.contains(axis) || item.baseline.contains(axis)) {
        entry.fail("'{}' is averaged over, so it cannot also have a place or be a baseline. Take it out of over.",
                   axis);
      }
    }
    for (const std::string& axis : item.best_of) {
      if (placed_.contains(axis) || item.baseline.contains(axis) || has(item.over, axis))
        entry.fail(
            "best_of leaves one value of '{}', so it cannot also have a place, be a baseline or be averaged over.",
            axis);
    }
    check_metrics(entry, item);
    return item;
  }

  static void check_metrics(const Yaml& entry, const Item& item) {
    if (item.kind == Kind::scatter && (item.metrics.size() > 1 || item.metrics.front() == "train_loss"))
      entry.fail("a scatter has one metric, which both of its sets are scored by.");
    if (item.kind == Kind::reliability &&
        !std::ranges::all_of(item.metrics, [](auto& name) { return name.ends_with("ece"); }))
      entry.fail("the metric of a reliability diagram is ece, scaled_ece or both.");
  }

  void fill(const std::vector<YamlEntry>& fields, Item& item) {
    bins_ = default_bins_;
    for (const YamlEntry& field : fields) {
      if (field.key != "bins") continue;
      for (const YamlEntry& feature : field.value.entries()) bins_[feature.key] = read_bins(feature.value);
    }
    item.bins = bins_;
    for (const auto& [key, value, at_key] : fields) {
      if (has(report_kinds(), key)) item.name = file_name(value);
      read_choice_of_values(key, value, item);
      read_layout(key, value, item);
      read_statistics(key, value, item);
      read_dynamics(key, value, item);
    }
    for (const YamlEntry& field : fields) {
      if (field.key != "cluster" || item.cluster.empty()) continue;
      if (item.interval == "seeds" && std::ranges::count(fields, "interval", &YamlEntry::key) > 0)
        field.at_key.fail("cluster is for interval: bootstrap. An interval over seeds draws no rows.");
      item.interval = "bootstrap";
    }
  }

  void read_choice_of_values(const std::string& key, const Yaml& value, Item& item) {
    if (key == "dataset") item.datasets = each(value, [&](const Yaml& name) { return dataset(name); });
    if (key == "slice") item.slices = each(value, [&](const Yaml& text) { return slice(text); });
    if (key == "metric")
      item.metrics = each(value, [&](const Yaml& name) { return name.choice(choices_of("metric")); });
    if (key == "epoch") item.epochs = each(value, [&](const Yaml& epoch) { return bounded(epoch, 0, 1'000'000); });
    if (key == "select") item.select = epoch_rule(value);
    if (key == "groups") item.groups = each(value, [&](const Yaml& text) { return slice(text); });
    if (key == "against") item.against = dataset(value);
    if (key == "best_of") item.best_of = each(value, [&](const Yaml& name) { return axis(name); });
    if (key == "over") {
      item.over.clear();
      for (const Yaml& name : value.items()) item.over.push_back(name.text() == "seed" ? "seed" : axis(name));
    }
    if (key == "where") {
      for (const YamlEntry& entry : value.entries()) item.where[axis(entry.at_key)] = each(entry.value, axis_value);
    }
  }

  void read_layout(const std::string& key, const Yaml& value, Item& item) {
    const auto place = [&](const Yaml& name) {
      if (!placed_.insert(dimension(name)).second) name.fail("'{}' has a place already. Give it one.", name.text());
      return name.text();
    };
    if (key == "title") item.title = value.text();
    if (key == "rows") item.rows = each(value, place);
    if (key == "columns") item.columns = each(value, place);
    if (key == "panels") item.panels = each(value, place);
    if (key == "x") item.x = place(value);
    if (key == "dash") item.dash = place(value);
    if (key == "color") item.color = item.kind == Kind::map ? value.text() : place(value);
    if (key == "scale") item.scale = value.choice(choices_of("scale"));
    if (key == "y_scale") item.y_scale = value.choice(choices_of("y_scale"));
    if (key == "names") {
      for (const YamlEntry& entry : value.entries()) item.names[entry.key] = axis_value(entry.value);
    }
  }

  void read_statistics(const std::string& key, const Yaml& value, Item& item) const {
    if (key == "std") item.sample_deviation = value.choice(choices_of("std")) == "sample";
    if (key == "interval") item.interval = value.choice(choices_of("interval"));
    if (key == "cluster") item.cluster = value.is_none() ? "" : value.text();
    if (key == "draws") item.draws = bounded(value, 100, 10'000);
    if (key == "bold") item.bold = value.boolean();
    if (key == "digits") item.digits = bounded(value, 0, 10);
    if (key == "show") item.show = each(value, [](const Yaml& name) { return name.choice(choices_of("show")); });
    if (key == "source") item.source = value.text();
    if (key == "baseline") {
      for (const YamlEntry& entry : value.entries()) item.baseline[dimension(entry.at_key)] = axis_value(entry.value);
    }
    if (key == "published") {
      for (const Yaml& series : value.items()) read_published(series, item.published);
    }
  }

  static void read_dynamics(const std::string& key, const Yaml& value, Item& item) {
    if (key == "sample") item.sample = bounded(value, 1, 100'000);
    if (key == "measure") item.measures = each(value, [](const Yaml& name) { return name.text(); });
    if (key == "method") item.method = value.choice(choices_of("method"));
    if (key == "classes") item.by_prediction = value.choice(choices_of("classes")) == "predicted";
    if (key == "control") item.control = value.integer() == 0 ? 0 : bounded(value, 40, 100'000);
    if (key == "ambiguous") {
      item.ambiguous = value.number();
      if (item.ambiguous <= 0 || item.ambiguous > 0.5) value.fail("ambiguous is a variability, above 0 and up to 0.5.");
    }
  }

  // Lists run side by side: {remove.fraction: [0, 0.064], value: [62.5, 50.0]} is two values.
  void read_published(const Yaml& series, std::vector<Published>& all) const {
    const std::vector<YamlEntry> fields = series.entries();
    const auto values = std::ranges::find(fields, "value", &YamlEntry::key);
    if (values == fields.end()) series.fail("a published result needs a value.");
    const std::size_t count = values_of(values->value).size();
    for (std::size_t i = 0; i < count; ++i) {
      Published& published = all.emplace_back();
      for (const auto& [key, value, at_key] : fields) {
        const std::vector<Yaml> list = values_of(value);
        if (value.is_list() && list.size() != count) value.fail("{} lists {}, but value {}.", key, list.size(), count);
        const Yaml& one = list[value.is_list() ? i : 0];
        if (key == "value") {
          published.value = one.number() * (one.text().ends_with('%') ? 100 : 1);
          published.text.insert(0, one.text());
        } else if (key == "std") {
          if (one.number() < 0) one.fail("a std cannot be negative.");
          published.text += " (" + one.text() + ")";
        } else {
          published.at[dimension(at_key)] = axis_value(one);
        }
      }
    }
  }

  [[nodiscard]] EpochRule epoch_rule(const Yaml& value) const {
    if (!value.is_map()) return {.is_last = value.choice(choices_of("select")) == "last", .is_the_runs_own = true};
    EpochRule rule;
    for (const auto& [key, field, at_key] : value.entries({"dataset", "slice", "metric"})) {
      if (key == "dataset") rule.dataset = dataset(field);
      if (key == "metric") rule.metric = field.choice(choices_of("select.metric"));
      if (key != "slice") continue;
      rule.slice = slice(field);
      if (std::ranges::any_of(rule.slice.terms, std::not_fn(&Term::is_narrow))) {
        field.fail("one slice chooses the epoch. Give it a value, as in label=neutral.");
      }
    }
    return rule;
  }

  [[nodiscard]] SliceSpec slice(const Yaml& text) const {
    std::optional<SliceSpec> spec = parse_slice(text.text());
    if (!spec)
      text.fail("'{}' is not a slice. Write all, minority, label=neutral, male>=0.5 or heuristic & label.",
                text.text());
    spec->origin = text.where();
    spec->cut_at(bins_);
    return *spec;
  }

  std::string file_name(const Yaml& value) {
    const std::string name = value.text();
    if (name != safe_file_name(name)) value.fail("'{}' names files, so use only letters, digits, _ and -.", name);
    if (!taken_.insert(lower_case(name)).second) value.fail("the name '{}' is taken. Choose another.", name);
    return name;
  }

  [[nodiscard]] std::string known(const Yaml& name, std::string_view noun, const Words& choices) const {
    if (!vocabulary_ || has(choices, name.text())) return name.text();
    const std::string hint = did_you_mean(name.text(), choices);
    name.fail("this job has no {} '{}'{}", noun, name.text(), hint.empty() ? ", only [" + join(choices) + "]." : hint);
  }
  [[nodiscard]] Words axes() const { return vocabulary_ ? vocabulary_->axes : Words(); }
  [[nodiscard]] std::string axis(const Yaml& name) const { return known(name, "axis", axes()); }
  [[nodiscard]] std::string dimension(const Yaml& name) const { return known(name, "axis", axes() + value_dimensions); }
  [[nodiscard]] std::string dataset(const Yaml& name) const {
    return known(name, "dataset", Words{"train", "dev", "eval"} + (vocabulary_ ? vocabulary_->datasets : Words()));
  }

  template <typename Read>
  static auto each(const Yaml& list, const Read& read) -> std::vector<decltype(read(list))> {
    std::vector<decltype(read(list))> values;
    for (const Yaml& value : values_of(list)) values.push_back(read(value));
    return values;
  }

  const std::optional<Vocabulary>& vocabulary_;
  Declaration declaration_;
  std::map<std::string, Bins> default_bins_, bins_;
  std::set<std::string> placed_;
  std::set<std::string> taken_{"metrics", "index"};
};

}  // namespace

std::string Item::shown(const std::string& word) const {
  if (names.contains(word)) return names.at(word);
  // Only a percentage stands for another spelling, or a name for the fraction 0.2 would rename the label 0.20 too.
  for (const auto& [written, replacement] : names) {
    if (written.ends_with('%') && same_value(written, word)) return replacement;
  }
  return word;
}

Grouping first_grouping(std::initializer_list<Grouping> choices, const BinsByFeature& bins) {
  const auto* found = std::ranges::find_if_not(choices, &Grouping::empty);
  Grouping groups = (found == choices.end() ? parse_groups({"label"}) : *found).value_or(Grouping());
  for (SliceSpec& spec : groups) spec.cut_at(bins);
  return groups;
}

Declaration read_declaration(const Yaml& report, const std::optional<Vocabulary>& vocabulary) {
  return Reader(vocabulary).read(report);
}

}  // namespace sweepmap::analysis
