#include <algorithm>
#include <set>

#include "analysis/entries/entry.hpp"
#include "analysis/figures/vega.hpp"
#include "analysis/report_folder.hpp"
#include "analysis/scores/summary_steps.hpp"
#include "analysis/tables/caption.hpp"
#include "analysis/tables/data_files.hpp"
#include "common/strings.hpp"

namespace sweepmap::analysis {
namespace {

constexpr std::size_t most_dots = 60;  // On one line. More would hide it.

// Each layer takes x, y and colour from its panel.
constexpr const char* curve_layers = R"([
  {"mark": {"type": "area", "opacity": 0.15},
   "encoding": {"y": {"field": "low"}, "y2": {"field": "high"}, "detail": {"field": "dash"}}},
  {"mark": {"type": "line", "strokeWidth": 1.8}},
  {"mark": {"type": "circle", "size": 24, "opacity": 1}}
])";
constexpr const char* bar_layers = R"([
  {"mark": {"type": "bar"}},
  {"mark": {"type": "rule"},
   "encoding": {"y": {"field": "low"}, "y2": {"field": "high"}, "color": {"value": "black"}}}
])";
constexpr const char* published_layer = R"({
  "transform": [{"filter": "datum.published != null"}],
  "mark": {"type": "point", "shape": "diamond", "size": 55, "strokeWidth": 1.2, "opacity": 1},
  "encoding": {"y": {"field": "published"}}
})";
constexpr const char* remark_layer = R"({
  "transform": [{"filter": "datum.remark"}],
  "mark": {"type": "point", "size": 110, "strokeWidth": 1, "opacity": 1},
  "encoding": {"color": {"value": "black"}}
})";
constexpr const char* tooltip = R"([{"field": "x"}, {"field": "score"}, {"field": "n"}, {"field": "remark"}])";

// Such a scale has no place for 0, so with one it is linear up to the least value above.
void make_logarithmic(Json& encoding, std::vector<double> values) {
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
  const auto least = std::ranges::upper_bound(values, 0.0);
  if (least == values.end()) return;
  encoding["scale"].update(least == values.begin() ? Json{{"type", "log"}}
                                                   : Json{{"type", "symlog"}, {"constant", *least}});
  encoding["scale"].erase("zero");
  encoding["axis"] = {{"format", "~g"}, {"labelOverlap", "greedy"}};
  constexpr std::size_t most_ticks = 10;
  if (encoding["field"] == "x" && values.size() <= most_ticks) {
    encoding["axis"]["values"] = values;
    return;
  }
  const int first = static_cast<int>(std::floor(std::log10(*least)));
  const int last = static_cast<int>(std::floor(std::log10(values.back())));
  Json ticks = least == values.begin() ? Json::array() : Json::array({0});
  for (int power = first; power <= last; ++power) {
    for (const double factor : last - first > 3 ? std::vector{1.0} : std::vector{1.0, 2.0, 5.0})
      ticks.push_back(factor * std::pow(10, power));
  }
  // Within less than that, Vega's own ticks are finer.
  if (values.back() > 10 * *least) encoding["axis"]["values"] = ticks;
}

struct Panel {
  Words title;
  std::string x_title;
  std::vector<const Entry*> entries;
};

class Chart {
 public:
  Chart(const Summary& summary, const Item& item) : summary_(summary), item_(item) {
    const auto if_known = [&](const std::string& name) { return has(summary.dimensions, name) ? name : ""; };
    x_ = if_known(item.x).empty() ? "dataset" : item.x;
    color_ = if_known(item.color);
    dash_ = if_known(item.dash);
    std::ranges::transform(item.panels, std::back_inserter(split_by_), if_known);
    std::erase(split_by_, "");
    for (const std::string& dimension : summary.dimensions) {
      if (has(split_by_ + Words{x_, color_, dash_}, dimension)) continue;
      if (!summary.varies(dimension)) {
        unplaced_.push_back(dimension);
      } else if (summary.follows_from(dimension, split_by_ + Words{x_, color_, dash_})) {
        if (dimension == "dataset" || dimension == "slice") split_by_.push_back(dimension);
      } else if (color_.empty() && dimension != "metric") {
        color_ = dimension;
      } else {
        split_by_.push_back(dimension);
      }
    }
    for (const Entry& entry : summary.entries) {
      if (entry.statistics.count > 0) add_to_panel(entry);
    }
  }

  [[nodiscard]] Figure make() const {
    Json panels = Json::array();
    for (const auto& [key, panel] : panels_) panels.push_back(panel_spec(panel));
    // Panels that show one thing under different settings are to be compared by eye.
    const bool is_shared = !has(split_by_, "metric") && !has(split_by_, "dataset") && !has(split_by_, "slice");
    const Json more{{"resolve", {{"scale", {{"y", is_shared ? "shared" : "independent"}}}}}};

    Figure figure{.name = item_.name, .title = item_.heading()};
    add_notes(figure);
    figure.spec = figure.page_spec = whole_spec(panels, columns_for(panels.size()), more);
    return figure;
  }

 private:
  [[nodiscard]] std::string shown(const std::string& dimension, const std::string& value) const {
    return dimension.empty() ? "" : join(headings_of(summary_, item_, dimension, value));
  }

  [[nodiscard]] Words shown_values(const std::string& dimension) const {
    if (dimension.empty()) return {""};
    Words values;
    for (const std::string& value : summary_.values.at(dimension)) add_once(values, shown(dimension, value));
    return values;
  }

  // Slices along x get a panel for each feature: length=<10 stands in the panel "length", at "<10".
  [[nodiscard]] std::pair<std::string, std::string> x_title_and_label(const Entry& entry) const {
    const std::string& value = entry.at.at(x_);
    const std::size_t equals = x_ == "slice" ? value.find('=', value.rfind('&') + 1) : std::string::npos;
    if (equals == std::string::npos) return {item_.shown(x_), shown(x_, value)};
    Words terms;
    for (const std::string_view term : split(std::string_view(value).substr(0, equals), '&'))
      terms.push_back(item_.shown(std::string(term)));
    return {join(terms), item_.shown(value.substr(equals + 1))};
  }

  void add_to_panel(const Entry& entry) {
    const std::string x_title = x_title_and_label(entry).first;
    std::vector<std::size_t> key = summary_.place_of(entry, split_by_);
    key.push_back(add_once(x_titles_, x_title));
    Panel& panel = panels_[key];
    panel.x_title = x_title;
    panel.entries.push_back(&entry);
    panel.title.clear();
    for (const std::string& dimension : split_by_) {
      const std::string text = shown(dimension, entry.at.at(dimension));
      if (dimension == "metric" || (dimension == "slice" && text == "all" && !has(item_.panels, "slice"))) continue;
      panel.title.push_back(parse_number(text) ? item_.shown(dimension) + " " + text : text);
    }
  }

  [[nodiscard]] bool x_counts_rows() const { return x_ == "slice" || x_ == "dataset"; }

  [[nodiscard]] bool x_is_number() const {
    const auto is_number = [](const std::string& value) { return parse_number(value).has_value(); };
    return item_.kind == "curve" && item_.scale != "even" && !x_counts_rows() &&
           std::ranges::all_of(summary_.values.at(x_), is_number);
  }

  [[nodiscard]] static std::vector<const Entry*> alike(const Panel& panel, const Entry& entry,
                                                       const Words& dimensions) {
    std::vector<const Entry*> entries;
    std::ranges::copy_if(panel.entries, std::back_inserter(entries), [&](const Entry* other) {
      return describe(other->at, dimensions) == describe(entry.at, dimensions);
    });
    return entries;
  }

  [[nodiscard]] Json x_of(const Panel& panel, const Entry& entry) const {
    if (x_is_number()) return *parse_number(entry.at.at(x_));
    const std::string label = x_title_and_label(entry).second;
    return x_counts_rows() ? label + "\nn = " + rows_text(alike(panel, entry, {x_})) : label;
  }

  [[nodiscard]] double drawn(double value) const { return item_.y_scale == "log" ? value : rounded(value); }

  [[nodiscard]] Json point_of(const Panel& panel, const Entry& entry) const {
    const std::string& metric = entry.at.at("metric");
    const double mean = in_shown_unit(entry.statistics.mean, metric);
    const Statistics& all = entry.statistics;
    const auto or_mean = [&](double end) {
      return std::isnan(end) ? mean : in_shown_unit(metric_named(metric).range.clamp(end), metric);
    };
    const double low = or_mean(item_.interval.empty() ? all.mean - deviation_of(all, item_) : all.low);
    const double high = or_mean(item_.interval.empty() ? all.mean + deviation_of(all, item_) : all.high);
    const auto value_of = [&](const std::string& name) { return name.empty() ? "" : shown(name, entry.at.at(name)); };
    Json point{{"x", x_of(panel, entry)},
               {"y", drawn(mean)},
               {"low", drawn(item_.y_scale == "log" ? std::max(low, mean / 10) : low)},
               {"high", drawn(high)},
               {"color", value_of(color_)},
               {"dash", value_of(dash_)},
               {"score", mean_and_deviation(entry.statistics, metric, item_)},
               {"n", rows_text({&entry})},
               {"remark", entry.caveat.text()}};
    if (entry.published != nullptr) point["published"] = entry.published->value;
    return point;
  }

  [[nodiscard]] Json x_encoding(const Panel& panel) const {
    const auto x_place = [&](const Entry* entry) { return summary_.place_of(*entry, {x_}); };
    std::vector<const Entry*> entries = panel.entries;
    std::ranges::stable_sort(entries, {}, x_place);
    if (x_ == "epoch" && x_is_number() && item_.scale != "log") {
      const auto epoch = [](const Entry* entry) { return std::stoi(entry->at.at("epoch")); };
      return epoch_encoding(epoch(std::ranges::min(entries, {}, epoch)), epoch(std::ranges::max(entries, {}, epoch)));
    }
    Json encoding{{"field", "x"}, {"type", x_is_number() ? "quantitative" : "ordinal"}, {"title", panel.x_title}};
    if (x_is_number()) {
      encoding["scale"] = {{"zero", false}, {"nice", false}, {"padding", 8}};
      std::vector<double> values(entries.size());
      std::ranges::transform(entries, values.begin(), [&](const Entry* entry) { return x_of(panel, *entry); });
      if (item_.scale == "log") make_logarithmic(encoding, values);
      return encoding;
    }
    Words labels;
    std::size_t longest = 0;
    for (const Entry* entry : entries) {
      add_once(labels, x_of(panel, *entry));
      longest = std::max(longest, x_title_and_label(*entry).second.size());
    }
    constexpr std::size_t letters_that_fit = 42;
    encoding["scale"] = {{"domain", labels}};
    encoding["axis"] = {{"labelAngle", longest * labels.size() > letters_that_fit ? -35 : 0},
                        {"labelExpr", "split(datum.value, '\\n')"}};
    if (has({"slice", "dataset"}, panel.x_title)) encoding["title"] = nullptr;
    return encoding;
  }

  [[nodiscard]] std::string row_counts(const Panel& panel) const {
    static const Words of_rows{"dataset", "slice"};
    Words counts;
    std::set<std::string> seen;
    for (const Entry* entry : panel.entries) {
      if (!seen.insert(describe(entry->at, of_rows)).second) continue;
      std::string text = rows_text(alike(panel, *entry, of_rows));
      for (const std::string& dimension : {color_, dash_}) {
        if (has(of_rows, dimension)) text += " (" + shown(dimension, entry->at.at(dimension)) + ")";
      }
      add_once(counts, text);
    }
    return "n = " + join(counts);
  }

  [[nodiscard]] Json panel_spec(const Panel& panel) const {
    Json points = Json::array();
    for (const Entry* entry : panel.entries) points.push_back(point_of(panel, *entry));
    const bool is_curve = item_.kind == "curve";
    Json encoding{{"x", x_encoding(panel)},
                  {"y",
                   {{"field", "y"},
                    {"type", "quantitative"},
                    {"title", metric_heading(panel.entries.front()->at.at("metric"), item_)},
                    {"stack", nullptr},
                    {"axis", {{"format", ".4~f"}}},  // Or the one tick of a flat curve would be rounded.

                    {"scale", {{"zero", !is_curve}}}}},
                  {"color", color_encoding("color", shown_values(color_), item_.shown(color_))}};
    Json layers = Json::parse(is_curve ? curve_layers : bar_layers);
    layers[is_curve ? 2 : 0]["encoding"]["tooltip"] = Json::parse(tooltip);
    if (is_curve && summary_.values.at(x_).size() > most_dots) layers[2]["mark"]["opacity"] = 0;
    if (item_.y_scale == "log") {
      std::vector<double> values;
      for (const Json& point : points) values.push_back(point["y"]);
      encoding["y"]["scale"]["nice"] = false;
      make_logarithmic(encoding["y"], values);
    }
    if (!is_curve) encoding["xOffset"] = {{"field", "color"}, {"scale", {{"domain", shown_values(color_)}}}};
    if (!dash_.empty()) {
      layers[1]["encoding"]["strokeDash"] = {
          {"field", "dash"}, {"title", item_.shown(dash_)}, {"scale", {{"domain", shown_values(dash_)}}}};
    }
    if (std::ranges::any_of(panel.entries, &Entry::published)) {
      layers.push_back(Json::parse(published_layer));
      if (!is_curve) layers.back()["encoding"]["color"] = {{"value", "black"}};
    }
    if (std::ranges::any_of(panel.entries, is_remarked)) layers.push_back(Json::parse(remark_layer));

    Json title{{"text", panel.title.empty() ? " " : join(panel.title)}};  // Vega drops the subtitle of an empty title.
    if (!x_counts_rows()) title["subtitle"] = row_counts(panel);
    return {{"title", title},       {"width", panel_width}, {"height", panel_height}, {"data", {{"values", points}}},
            {"encoding", encoding}, {"layer", layers}};
  }

  static bool is_remarked(const Entry* entry) { return !entry->caveat.faults.empty(); }

  void add_notes(Figure& figure) const {
    const std::string spread = !item_.interval.empty()       ? "95% interval"
                               : item_.deviation == "sample" ? "sample std"
                                                             : "population std";
    figure.notes = {caption_of(summary_, item_, unplaced_, "mean and " + spread)};
    if (!item_.interval.empty()) figure.notes.push_back(what_intervals_cover(summary_, item_));
    figure.notes = figure.notes + summary_.notes;
    if (std::ranges::any_of(summary_.entries, &Entry::published)) {
      figure.notes.push_back("Diamonds are published values" + (item_.source.empty() ? "." : ": " + item_.source));
    }
    for (const Entry& entry : summary_.entries) {
      if (is_remarked(&entry))
        figure.remarks.push_back(describe(entry.at, split_by_ + Words{color_, dash_, x_}) + ": " + entry.caveat.text());
    }
    if (figure.remarks.empty()) return;
    figure.notes.push_back(
        "Points with a run that is missing, unfinished, collapsed or irregular are ringed, or absent; " + item_.name +
        ".csv names the runs.");
  }

  const Summary& summary_;
  const Item& item_;
  std::string x_, color_, dash_;
  Words split_by_, unplaced_, x_titles_;
  std::map<std::vector<std::size_t>, Panel> panels_;
};

void write_chart(Output& output, const Item& item) {
  const std::optional<Summary> summary = output.summarize_or_gap(item);
  if (!summary) return;
  output.folder.write(item.name + ".csv", summary_csv(*summary, item));
  output.add_figure(Chart(*summary, item).make());
}

Keys keys_of_charts() {
  return keys_of_statistics() +
         Keys{place_key("x", &Item::x,
                        "The dimension along the x axis. `step` adds the points of `eval_every`. Default: for a curve, "
                        "`epoch`."),
              place_key("color", &Item::color, color_help)} +
         shared_keys({"panels"});
}

}  // namespace

EntryKind curve_entry() {
  const Keys own{
      place_key("dash", &Item::dash, "The dimension that sets the dashes of lines."),
      choice_key("scale", &Item::scale, {"linear", "even", "log"},
                 "The scale of the x axis. `even` spaces its values evenly, and `log` also has a place for 0. Default: "
                 "`linear`."),
      choice_key("y_scale", &Item::y_scale, {"linear", "log"}, "The scale of the y axis. Default: `linear`.")};
  return {.name = "curve",
          .help = "A line chart, under this file name.",
          .keys = keys_of_charts() + own,
          .write = write_chart,
          .prepare = [](Item& item) { item.x = "epoch"; }};
}

EntryKind bars_entry() {
  return {.name = "bars",
          .help = "A bar chart, under this file name.",
          .keys = keys_of_charts(),
          .write = write_chart,
          .finish = [](const Yaml& entry, Item& item) {
            if (item.x.empty()) entry.fail("bars need an x: an axis, dataset or slice.");
          }};
}

}  // namespace sweepmap::analysis
