#include "analysis/request/report_keys.hpp"

#include <map>

#include "analysis/request/metrics.hpp"
#include "job/schema_parts.hpp"

namespace sweepmap::analysis {
namespace {

Words metric_names(bool to_select_by) {
  Words names;
  for (const Metric& metric : all_metrics()) {
    if (!to_select_by || (!metric.needs_dev && metric.basis != Metric::Basis::training)) names.push_back(metric.name);
  }
  return names;
}

Json schemas_by_key() {
  const Json word = schema::text();
  const Json words = schema::one_or_more(word);
  const Json axis_value = schema::or_none(word);
  const auto choice = [](const char* key) { return schema::choice(choices_of(key)); };
  const Json rule{{"dataset", word}, {"slice", word}, {"metric", choice("select.metric")}};
  Json published{{"type", "object"}, {"required", Json::array({"value"})}};
  published["additionalProperties"] = schema::one_or_more(axis_value);
  const Json edges{{"type", "array"},
                   {"items", schema::any_of({Json::object({{"type", "number"}}), schema::number()})}};

  Json keys;
  const auto add = [&](const char* key, const Json& value, const char* description) {
    keys[key] = schema::described(value, description);
  };
  add("table", word, "A table of means over seeds, under this file name.");
  add("curve", word, "A line chart, under this file name.");
  add("bars", word, "A bar chart, under this file name.");
  add("map", word, "A data map: each row's confidence against its variability, under this file name.");
  add("correlation", word, "A measure against confidence by epoch, under this file name.");
  add("overview", word, "A table of the datasets, under this file name.");
  add("roles", word, "A table of each mix of datasets, under this file name.");
  add("scatter", word, "Scores out of distribution against those on dev, by run and epoch, under this file name.");
  add("reliability", word, "A reliability diagram, under this file name.");
  add("errors", word, "Confusion matrices, and the rows that are wrong, mended or broken, under this file name.");
  add("title", word, "The title. Default: the entry's name.");
  add("names", schema::map_of(axis_value),
      "What to print for a value, a dimension or a feature, as in `{bert-base: BERT}`.");
  add("where", schema::map_of(schema::one_or_more(axis_value)),
      "The values to keep of some axes, as in `{model: [bert-base, bert-large]}`.");
  add("dataset", words,
      "The sets, by name or by their role: `train`, `dev` or `eval`. Default: `dev` and `eval`; for maps, correlations "
      "and overviews all three.");
  add("over", schema::list_of(word), "The axes to average over. Default: `seed`.");
  add("best_of", words, "Axes of which only the value that is best on dev is shown, as in `[optimizer.lr]`.");
  add("against", word, "The set along the x axis. Default: `dev`.");
  add("interval", choice("interval"),
      "The 95% intervals allow for other `seeds`, or with `bootstrap` also for other rows. A figure then shows them in "
      "place of the std. Default: `seeds`.");
  add("cluster", schema::or_none(word), "A feature whose rows the bootstrap draws together, such as `subcase`.");
  add("draws", schema::integer(100, 10'000), "The bootstrap's draws, from 100 to 10,000. Default: 1000.");
  add("bold", schema::boolean(), "`true` sets the best mean of each set, slice and metric in bold.");
  add("y_scale", choice("y_scale"), "The scale of the y axis. Default: `linear`.");
  add("std", choice("std"), "Which standard deviation to give. Default: `population`, as Tu et al. print it.");
  add("slice", words,
      "The rows to score apart, such as `minority`, `label=neutral` or `heuristic & label`. Default: `all`.");
  add("groups", words,
      "The slices of which `worst_group_accuracy` takes the worst. Those of a list may overlap. Default: the job's "
      "`groups`, else `label`.");
  add("bins", schema::map_of(schema::any_of({schema::integer(2, 100), edges})),
      "How to cut a numeric feature, by a count or by the edges: `{length: 5}` or `{length: [10, 20]}`. Default: four "
      "bins.");
  add("metric", schema::one_or_more(choice("metric")),
      "The metrics to show. Default: `accuracy`, and for a reliability diagram `ece`.");
  add("select", schema::any_of({choice("select"), schema::object(rule)}),
      "What chooses the epoch: `dev`, `last`, or a map of `dataset`, `slice` and `metric`. Default: `dev`.");
  add("epoch", schema::one_or_more(schema::integer(0, 1'000'000)),
      "Fixed epochs, in place of the chosen one. A map without it is of the last epoch.");
  add("published", schema::list_of(published), "Values to set beside ours, as printed. Lists run side by side.");
  add("source", word, "Where the published values were read.");
  add("rows", words, "The dimensions down the table.");
  add("columns", words, "The dimensions across the table.");
  add("baseline", schema::map_of(axis_value), "The values to take differences from, as in `{method: plain}`.");
  add("show", schema::one_or_more(choice("show")), "Further columns.");
  add("digits", schema::integer(0, 10), "Decimals. Default: 1, and 3 for what is not a percentage.");
  add("x", word,
      "The dimension along the x axis. `step` adds the points of `eval_every`. Default: for a curve, `epoch`.");
  add("color", word,
      "The dimension that sets the colour. A map takes a feature, `region`, `correctness` or `forgetfulness`. Default: "
      "for a map, `lexical_overlap`.");
  add("panels", words, "The dimensions that get a panel for each value.");
  add("dash", word, "The dimension that sets the dashes of lines.");
  add("scale", choice("scale"),
      "The scale of the x axis. `even` spaces its values evenly, and `log` also has a place for 0. Default: `linear`.");
  add("sample", schema::integer(1, 100'000), "The most rows of each set that are drawn. Default: 2000.");
  add("ambiguous", schema::number({{"exclusiveMinimum", 0}, {"maximum", 0.5}}),
      "The variability from which a row is ambiguous. Default: 0.2.");
  add("measure", words, "The numeric features to correlate with confidence. Default: `m2`.");
  add("method", choice("method"), "The kind of correlation. Default: `spearman`.");
  add("classes", choice("classes"), "The label by which rows are grouped. Default: `gold`.");
  add("control", schema::any_of({schema::integer(0, 0), schema::integer(40, 100'000)}),
      "The draws for the controls' bands, or 0 for none. Default: 200.");
  return keys;
}

}  // namespace

const Words& report_kinds() {
  static const Words all{"table",    "curve", "bars",    "map",         "correlation",
                         "overview", "roles", "scatter", "reliability", "errors"};
  return all;
}

Words keys_of_kind(const std::string& kind) {
  if (kind == "defaults")
    return {"select",   "slice",   "bins",  "groups", "over", "std",
            "interval", "cluster", "draws", "digits", "bold", "names"};
  if (kind == "roles") return {kind, "title", "where", "names"};
  Words common{kind, "title", "dataset", "where", "names"};
  if (kind == "overview") return common;
  if (kind == "map") return common + Words{"epoch", "over", "color", "sample", "ambiguous"};
  if (kind == "correlation") return common + Words{"over", "std", "measure", "method", "classes", "control"};
  const Words rows = common + Words{"slice", "bins", "epoch", "select", "groups", "over", "best_of"};
  if (kind == "errors") return rows + Words{"baseline"};
  if (kind == "reliability") return rows + Words{"metric", "panels"};
  if (kind == "scatter") return rows + Words{"metric", "panels", "against"};
  const Words values = rows + Words{"metric", "std", "interval", "cluster", "draws", "published", "source"};
  if (kind == "table") return values + Words{"rows", "columns", "show", "digits", "bold", "baseline"};
  return values +
         (kind == "curve" ? Words{"x", "color", "dash", "panels", "scale", "y_scale"} : Words{"x", "color", "panels"});
}

const Words& choices_of(std::string_view key) {
  static const std::map<std::string, Words> choices{
      {"metric", metric_names(false)},           {"select.metric", metric_names(true)},
      {"scale", Words{"linear", "even", "log"}}, {"y_scale", Words{"linear", "log"}},
      {"interval", Words{"seeds", "bootstrap"}}, {"std", Words{"population", "sample"}},
      {"show", Words{"range", "interval"}},      {"method", Words{"spearman", "pearson"}},
      {"classes", Words{"gold", "predicted"}},   {"select", Words{"dev", "last"}},
  };
  return choices.at(std::string(key));
}

Json report_schema() {
  const Json by_key = schemas_by_key();
  std::vector<Json> entries;
  for (const std::string& kind : report_kinds() + Words{"defaults"}) {
    Json keys;
    for (const std::string& key : keys_of_kind(kind)) keys[key] = by_key.at(key);
    if (kind == "defaults") {
      const Json defaults = schema::or_none(schema::object(keys));
      keys = Json::object({{kind, schema::described(defaults, "For every entry. Comes first.")}});
    }
    Json& entry = entries.emplace_back(schema::object(keys));
    entry["required"].push_back(kind);
    if (kind == "bars") entry["required"].push_back("x");
  }
  return schema::list_of(schema::any_of(entries));
}

}  // namespace sweepmap::analysis
