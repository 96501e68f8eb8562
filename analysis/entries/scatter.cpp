#include <boost/math/statistics/linear_regression.hpp>

#include <algorithm>
#include <format>
#include <set>

#include "analysis/entries/entry.hpp"
#include "analysis/figures/placement.hpp"
#include "analysis/figures/vega.hpp"
#include "analysis/tables/caption.hpp"
#include "analysis/tables/escape.hpp"
#include "common/strings.hpp"

namespace sweepmap::analysis {
namespace {

constexpr const char* dot_layer = R"({
  "mark": {"type": "circle", "size": 36, "opacity": 0.75},
  "encoding": {"tooltip": [{"field": "run"}, {"field": "epoch"}, {"field": "x"}, {"field": "y"}]}
})";
constexpr const char* trend_layer = R"({
  "mark": {"type": "line", "strokeDash": [5, 3], "strokeWidth": 1.2}, "encoding": {"color": {"value": "#444"}}
})";

struct Dot {
  const Entry* entry;
  const Sample* sample;
  double x;
};

// By least squares. NaN unless x varies.
struct Line {
  double intercept = NAN, slope = NAN, r = NAN;
};

Line line_through(const std::vector<Dot>& dots) {
  std::vector<double> x;
  std::vector<double> y;
  for (const Dot& dot : dots) {
    x.push_back(dot.x);
    y.push_back(dot.sample->measured.value);
  }
  if (dots.size() < 3 || std::ranges::min(x) == std::ranges::max(x)) return {};
  const auto [intercept, slope] = boost::math::statistics::simple_ordinary_least_squares(x, y);
  return {intercept, slope, slope * statistics_of(x).sample_deviation / statistics_of(y).sample_deviation};
}

// The item with a value for each epoch, on other rows or its own.
Item by_epoch(Item item) {
  item.x = "epoch";
  return item;
}

class Scatter {
 public:
  Scatter(const Summary& across, const Summary& up, const Item& item)
      : up_(up), item_(item), metric_(item.metrics.front()), placement_(up, item, {"dataset", "slice"}, {"epoch"}) {
    std::map<std::pair<const Run*, std::optional<Moment>>, std::pair<double, std::string>> x_of;
    for (const Entry& entry : across.entries) {
      for (const Sample& sample : entry.samples) {
        if (sample.is_counted)
          x_of.try_emplace({sample.cell->run, sample.moment}, sample.measured.value, entry.at.at("dataset"));
      }
    }
    std::set<std::tuple<std::vector<std::size_t>, const Run*, std::optional<Moment>>> seen;
    for (const Entry& entry : up.entries) {
      const std::vector<std::size_t> key = up.place_of(entry, placement_.panels);
      for (const Sample& sample : entry.samples) {
        const auto x = x_of.find({sample.cell->run, sample.moment});
        if (!sample.is_counted || x == x_of.end() || !seen.emplace(key, sample.cell->run, sample.moment).second)
          continue;
        panels_[key].push_back({&entry, &sample, x->second.first});
        add_once(x_sets_[key], item.shown(x->second.second));
        add_once(colors_, placement_.text(entry, placement_.colors));
      }
    }
  }

  [[nodiscard]] Figure make() const {
    Figure figure{.name = item_.name, .title = item_.heading(), .notes = up_.notes};
    if (panels_.empty()) return figure;
    figure.csv = csv_line(apart_from(up_.dimensions + item_.over, {"run", "x", "y", "slope", "intercept", "r"}));
    Json specs = Json::array();
    for (const auto& [key, dots] : panels_) {
      const Line line = line_through(dots);
      specs.push_back(panel_spec(dots, line, join(x_sets_.at(key), " or ")));
      for (const auto& [entry, sample, x] : dots) {
        Coordinates at = entry->at;
        at.insert(sample->cell->axes.begin(), sample->cell->axes.end());
        Words fields;
        for (const std::string& dimension : up_.dimensions + item_.over) fields.push_back(at[dimension]);
        fields.push_back(sample->cell->run->id);
        for (const double value : {x, sample->measured.value, line.slope, line.intercept, line.r})
          fields.push_back(csv_number(value));
        figure.csv += csv_line(fields);
      }
    }
    figure.spec = figure.page_spec = whole_spec(specs, columns_for(specs.size()));
    figure.notes =
        Words{
            "A dot for each run and epoch, and the least-squares line through a panel's dots. The epochs of one run "
            "are not "
            "independent, so r has no test."} +
        figure.notes + placement_.remarks();
    return figure;
  }

 private:
  [[nodiscard]] Json panel_spec(const std::vector<Dot>& dots, const Line& line, const std::string& x_set) const {
    const auto shown = [&](double value) { return rounded(in_shown_unit(value, metric_)); };
    Json points = Json::array();
    for (const auto& [entry, sample, x] : dots) {
      points.push_back({{"x", shown(x)},
                        {"y", shown(sample->measured.value)},
                        {"color", placement_.text(*entry, placement_.colors)},
                        {"run", sample->replicate},
                        {"epoch", entry->at.at("epoch")}});
    }
    const auto axis = [&](const char* field, const std::string& set) -> Json {
      return {{"field", field},
              {"type", "quantitative"},
              {"title", metric_heading(metric_, item_) + " on " + set},
              {"scale", {{"zero", false}, {"nice", false}, {"padding", 10}}},
              {"axis", {{"format", ".4~f"}, {"tickCount", 5}}}};
    };
    Json layers = Json::array({Json::parse(dot_layer)});
    std::string subtitle = count_of(dots.size(), "dot");
    if (!std::isnan(line.slope)) {
      layers.push_back(Json::parse(trend_layer));
      for (const double x : {std::ranges::min(dots, {}, &Dot::x).x, std::ranges::max(dots, {}, &Dot::x).x})
        layers.back()["data"]["values"].push_back({{"x", shown(x)}, {"y", shown(line.intercept + line.slope * x)}});
      subtitle +=
          std::format("; slope {:.2f}", line.slope) + (std::isnan(line.r) ? "" : std::format(", r = {:.2f}", line.r));
    }
    const Entry& first = *dots.front().entry;
    Words names;
    for (const std::string& dimension : placement_.colors) names.push_back(item_.shown(dimension));
    return {{"title", {{"text", placement_.text(first, placement_.panels)}, {"subtitle", subtitle}}},
            {"width", panel_width},
            {"height", panel_height},
            {"data", {{"values", points}}},
            {"encoding",
             {{"x", axis("x", x_set)},
              {"y", axis("y", item_.shown(first.at.at("dataset")))},
              {"color", color_encoding("color", colors_, join(names))}}},
            {"layer", layers}};
  }

  const Summary& up_;
  const Item& item_;
  const std::string& metric_;
  Placement placement_;
  std::map<std::vector<std::size_t>, std::vector<Dot>> panels_;
  std::map<std::vector<std::size_t>, Words> x_sets_;
  Words colors_;
};

Figure scatter_figure(Sweep& sweep, Scores& scores, const Item& item) {
  Item across = by_epoch(item);
  across.datasets = {item.against};
  across.slices = {SliceSpec()};
  Item up = by_epoch(item);
  if (up.datasets.empty()) up.datasets = {"eval"};
  const Summary of_x = summarize(sweep, scores, across);
  Summary of_y = summarize(sweep, scores, up);
  for (const std::string& note : of_x.notes) add_once(of_y.notes, note);
  if (of_x.entries.empty())
    of_y.notes = {std::format("No run has {} to set the others against. Name a set with against.", item.against)};
  return Scatter(of_x, of_y, up).make();
}

}  // namespace

EntryKind scatter_entry() {
  const Keys own{{"against", schema::text(), "The set along the x axis. Default: `dev`.",
                  [](auto& name, auto& in) { in.item.against = in.dataset(name); }}};
  return {.name = "scatter",
          .help = "Scores out of distribution against those on dev, by run and epoch, under this file name.",
          .keys = keys_of_scores() + shared_keys({"metric", "panels", "cluster"}) + own,
          .write = [](Output& output,
                      const Item& item) { output.add_figure(scatter_figure(output.sweep, output.scores, item)); },
          .check =
              [](const Item& item, const ReportCheck& check) {
                if (item.against == "dev") check.needs_dev("a scatter", item);
              },
          .finish =
              [](const Yaml& entry, Item& item) {
                if (item.metrics.size() > 1 || metric_named(item.metrics.front()).terms == nullptr)
                  entry.fail("a scatter has one metric, which both of its sets are scored by.");
                if (!item.interval.empty())
                  entry.fail("a scatter has no intervals, so cluster is only for consistency.");
                if (item.against == "dev" && item.uses(Metric::against_dev))
                  entry.fail("dev is not told from itself, so it has no {}. Name another set with against.",
                             item.metrics.front());
              }};
}

}  // namespace sweepmap::analysis
