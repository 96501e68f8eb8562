#include <algorithm>

#include "analysis/dynamics/trends.hpp"
#include "analysis/entries/entry.hpp"
#include "analysis/figures/vega.hpp"
#include "analysis/report_folder.hpp"
#include "common/strings.hpp"

namespace sweepmap::analysis {
namespace {

constexpr const char* trend_layers = R"([
  {"mark": {"type": "area", "opacity": 0.18},
   "encoding": {"y": {"field": "subsets_low"}, "y2": {"field": "subsets_high"}}},
  {"mark": {"type": "line", "strokeWidth": 0.8, "strokeDash": [2, 3]}, "encoding": {"y": {"field": "permuted_low"}}},
  {"mark": {"type": "line", "strokeWidth": 0.8, "strokeDash": [2, 3]}, "encoding": {"y": {"field": "permuted_high"}}},
  {"mark": {"type": "rule"}, "encoding": {"y": {"field": "low"}, "y2": {"field": "high"}}},
  {"mark": {"type": "line", "strokeWidth": 1.8}},
  {"mark": {"type": "circle", "size": 24, "opacity": 1},
   "encoding": {"tooltip": [{"field": "set"}, {"field": "x", "title": "epoch"}, {"field": "y", "title": "correlation"},
                            {"field": "n"}]}}
])";

Json point_of(const TrendPoint& point, const std::string& set, const Item& item) {
  const double mean = point.correlation.mean;
  const double deviation = deviation_of(point.correlation, item);
  Json values{{"set", set}, {"x", point.epoch}, {"n", std::lround(point.row_count)}};
  for (const auto& [field, value] : {std::pair{"y", mean},
                                     {"low", mean - deviation},
                                     {"high", mean + deviation},
                                     {"permuted_low", point.permuted.low},
                                     {"permuted_high", point.permuted.high},
                                     {"subsets_low", point.subsets.low},
                                     {"subsets_high", point.subsets.high}}) {
    values[field] = rounded(value);
  }
  return values;
}

// Vega warns of a layer that has nothing to draw.
Json layers_for(const Json& points) {
  Json layers = Json::array();
  for (const Json& layer : Json::parse(trend_layers)) {
    const std::string field = layer.value(Json::json_pointer("/encoding/y/field"), "y");
    const auto has_value = [&](const Json& point) { return !std::isnan(point[field].get<double>()); };
    if (field == "y" || std::ranges::any_of(points, has_value)) layers.push_back(layer);
  }
  return layers;
}

std::string trend_caption(const Condition& condition, const Item& item) {
  std::string text = item.classes == "predicted" ? "Classes are the predicted ones, and n is at the last epoch. " : "";
  if (condition.cells.size() > 1) {
    text += std::string("Mean and ") + item.deviation + " std over " + count_of(condition.cells.size(), "run") + ". ";
  }
  if (item.control > 0) {
    text += "Controls, each the middle 95% of " + std::to_string(item.control) +
            " draws: dotted, the measure permuted among the rows; shaded, random subsets as large as the class.";
  }
  return text;
}

Figure trend_figure(const Condition& condition, const Trends& trends, const Item& item) {
  const auto name_of = [&](const TrendPoint& point) {
    return name_with_role(*condition.cells.front(), point.set, item);
  };
  Words sets;
  Words classes;
  for (const TrendPoint& point : trends.points) {
    add_once(sets, name_of(point));
    if (point.correlation.count > 0) add_once(classes, point.rows);
  }
  const auto [first, last] = std::ranges::minmax_element(trends.points, {}, &TrendPoint::epoch);

  Json panels = Json::array();
  for (const std::string& measure : item.measures) {
    for (const std::string& rows : classes) {
      Json points = Json::array();
      Words counts(sets.size(), "0");
      for (const TrendPoint& point : trends.points) {
        if (point.measure != measure || point.rows != rows) continue;
        points.push_back(point_of(point, name_of(point), item));
        counts[add_once(sets, name_of(point))] = std::to_string(std::lround(point.row_count));
      }
      const std::string y_title = std::string(item.method == "spearman" ? "Spearman's \u03C1" : "Pearson's r") +
                                  " of " + item.shown(measure) + " and confidence";
      panels.push_back({{"title", {{"text", item.shown(rows) + " rows"}, {"subtitle", "n = " + join(counts)}}},
                        {"width", panel_width},
                        {"height", panel_height},
                        {"data", {{"values", points}}},
                        {"encoding",
                         {{"x", epoch_encoding(first->epoch, last->epoch)},
                          {"y", {{"field", "y"}, {"type", "quantitative"}, {"title", y_title}}},
                          {"color", color_encoding("set", sets, "")}}},
                        {"layer", layers_for(points)}});
    }
  }
  Figure figure{.name = condition.name, .title = condition.title};
  figure.notes = Words{trend_caption(condition, item)} + condition.notes + trends.notes;
  std::erase(figure.notes, "");
  const Json more{{"resolve", {{"scale", {{"y", "shared"}}}}}};
  const std::size_t columns = std::min<std::size_t>(classes.size(), 4);
  figure.spec = figure.page_spec = whole_spec(panels, columns, more);
  return figure;
}

void write_trends(Output& output, const Item& item) {
  for (const Condition& condition : output.conditions_or_gap(item)) {
    const Trends trends = find_trends(output.sweep, condition, item);
    if (!trends.points.empty()) output.folder.write(condition.name + ".csv", trends_csv(trends, item));
    if (std::ranges::any_of(trends.points, [](const TrendPoint& point) { return point.correlation.count > 0; })) {
      output.add_figure(trend_figure(condition, trends, item));
    } else {
      output.add_gap(condition.name, condition.title, condition.notes + trends.notes);
    }
  }
}

}  // namespace

EntryKind correlation_entry() {
  const Keys own{
      {"measure", schema::one_or_more(schema::text()),
       "The numeric features to correlate with confidence. Default: `m2`.",
       [](auto& list, auto& in) {
         in.item.measures.clear();
         for (const Yaml& name : values_of(list)) in.item.measures.push_back(name.text());
       }},
      choice_key("method", &Item::method, {"spearman", "pearson"}, "The kind of correlation. Default: `spearman`."),
      choice_key("classes", &Item::classes, {"gold", "predicted"},
                 "The label by which rows are grouped. Default: `gold`."),
      {"control", schema::any_of({schema::integer(0, 0), schema::integer(40, 100'000)}),
       "The draws for the controls' bands, or 0 for none. Default: 200.",
       [](auto& count, auto& in) { in.item.control = count.integer() == 0 ? 0 : bounded(count, 40, 100'000); }}};
  return {"correlation", "A measure against confidence by epoch, under this file name.",
          shared_keys({"title", "dataset", "where", "names", "over", "std"}) + own, write_trends,
          [](const Item& item, const ReportCheck& check) {
            for (const std::string& measure : item.measures) check.feature(measure, item);
          }};
}

}  // namespace sweepmap::analysis
