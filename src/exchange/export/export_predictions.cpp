#include <algorithm>
#include <span>

#include "analysis/results/predictions.hpp"
#include "common/json.hpp"
#include "common/strings.hpp"
#include "exchange/destination.hpp"
#include "exchange/export/predicted_rows.hpp"
#include "job/catalog.hpp"

namespace sweepmap::exchange {
namespace {

// From the key of a label to what a scorer expects for it.
using Spelling = std::map<std::string, std::string>;

Spelling entailment_or_not(const std::string& yes, const std::string& no) {
  return {{"entailment", yes}, {"not_entailment", no}, {"neutral", no}, {"contradiction", no}};
}

// For the tasks whose files have numbers for labels.
Spelling with_numbers(Spelling spelling) {
  spelling.insert({{"0", "0"}, {"1", "1"}});
  return spelling;
}

const std::map<std::string, Spelling>& scorers() {
  static const Spelling three{{"entailment", "entailment"}, {"neutral", "neutral"}, {"contradiction", "contradiction"}};
  static const Spelling pairs = with_numbers({{"duplicate", "1"},
                                              {"not_duplicate", "0"},
                                              {"equivalent", "1"},
                                              {"not_equivalent", "0"},
                                              {"paraphrase", "1"},
                                              {"not_paraphrase", "0"}});
  static const std::map<std::string, Spelling> all{
      {"hans", entailment_or_not("entailment", "non-entailment")},
      {"glue-ax", three},
      {"glue-cola", with_numbers({{"acceptable", "1"}, {"unacceptable", "0"}})},
      {"glue-mnli", three},
      {"glue-mrpc", pairs},
      {"glue-qnli", entailment_or_not("entailment", "not_entailment")},
      {"glue-qqp", pairs},
      {"glue-rte", entailment_or_not("entailment", "not_entailment")},
      {"glue-sst2", with_numbers({{"positive", "1"}, {"negative", "0"}})},
      {"glue-wnli", with_numbers(entailment_or_not("1", "0"))}};
  return all;
}

// RTE and WNLI have the same labels and spell them differently, so only a name tells GLUE's tasks apart.
std::string format_for(const std::string& asked, const std::string& dataset) {
  if (asked.empty() || asked == "logits") return "logits";
  const std::string key = label_key(dataset);
  const std::string format = asked == "glue" ? "glue-" + key.substr(0, key.find('_')) : asked;
  if (scorers().contains(format)) return format;
  throw InputError("--format {}: for {}, give one of logits, {}.", asked, dataset, join(keys_of(scorers())));
}

std::string logits_text(const std::vector<PredictedRow>& rows, const Dataset& data, const Words& classes) {
  Words keys;
  keys.reserve(classes.size());
  for (const std::string& name : classes) keys.push_back(json_text(name));
  std::string text;
  for (const auto& [row, label, logits] : rows) {
    text += std::format(R"({{"row":{},)", row);
    if (!data.id.empty()) text += R"("id":)" + json_text(data.id[row]) + ",";
    text += R"("prediction":)" + json_text(*label);
    for (std::size_t i = 0; i < logits.size(); ++i) {
      text += std::format("{}{}:{}", i == 0 ? R"(,"logits":{)" : ",", keys[i], static_cast<double>(logits[i]));
    }
    text += logits.empty() ? "}\n" : "}}\n";
  }
  return text;
}

std::string scorer_text(const std::vector<PredictedRow>& rows, const Dataset& data, const std::string& format,
                        const std::string& what) {
  if (rows.size() != data.size()) {
    throw InputError("{}: has {} of the {} rows, and the scorer needs all. Use --format logits.", what, rows.size(),
                     data.size());
  }
  const bool is_hans = format == "hans";
  const Spelling& spelling = scorers().at(format);
  std::string text = is_hans ? "pairID,gold_label\n" : "index\tprediction\n";
  for (const auto& [row, label, logits] : rows) {
    const auto spelt = spelling.find(label_key(*label));
    if (spelt == spelling.end()) {
      throw InputError("{}: predicts '{}', and --format {} knows only {}.", what, *label, format,
                       join(keys_of(spelling)));
    }
    const std::string id = is_hans && !data.id.empty() ? data.id[row] : std::to_string(row);
    if (id.find_first_of(",\r\n") != std::string::npos) {
      throw InputError("{}: HANS's scorer cannot read the id {}. Use --format logits.", what, json_text(id));
    }
    text += id + (is_hans ? ',' : '\t') + spelt->second + '\n';
  }
  return text;
}

}  // namespace

void export_predictions(const Exporter& exporter) {
  const ExportRequest& request = exporter.request;
  const std::vector<Target> targets = choose_targets(exporter, Epochs::one);
  for (const Target& target : targets) require_free_file(target.path, request.force);
  analysis::PredictionReader reader(exporter.sweep);
  for (const Target& target : targets) {
    const analysis::SetInRole set = choose_set(exporter, *target.cell, {"eval", "dev", "train"});
    const std::string format = format_for(request.format, set.name);
    if (request.format.empty() && target.path.extension() != ".jsonl") {
      throw InputError("{}: logits are written as JSON lines. End --out in .jsonl, or give --format hans or glue.",
                       target.path.string());
    }
    const std::string what =
        std::format("{} at {} of {}", set.name, target.moment.name(), name_of_run(exporter, *target.cell));
    if (!std::ranges::binary_search(target.cell->run->moments_of_set.at(set.name), target.moment)) {
      throw InputError("{}: not recorded. Give another --epoch.", what);
    }
    const std::vector<PredictedRow> rows = predicted_rows(exporter.sweep, reader, target, set);
    const Dataset& data = exporter.sweep.examples(set.name).with_texts();
    write_file(target.path, format == "logits" ? logits_text(rows, data, reader.stored().classes)
                                               : scorer_text(rows, data, format, what));
    exporter.written << std::format("{}: {} of {} rows of {}\n", target.path.string(), rows.size(), data.size(), what);
  }
}

}  // namespace sweepmap::exchange
