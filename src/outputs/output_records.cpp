#include "outputs/output_records.hpp"

#include <algorithm>
#include <cmath>

#include "common/error.hpp"
#include "common/strings.hpp"
#include "common/words.hpp"
#include "data/labels.hpp"

namespace sweepmap {
namespace {

// In lower case, and in order of preference.
const Words id_fields{"pairid", "pair_id", "id", "guid", "uid", "example_id", "sample_id", "idx", "index"};
const Words frame_index_fields{"unnamed: 0", "__index_level_0__"};
const Words score_fields{"logits", "probabilities", "probs"};
const Words prediction_fields{"prediction", "predictions", "predicted", "predicted_label", "pred", "preds", "y_pred"};
// They hold the prediction where nothing else does, as in the files for HANS's scorer.
const Words gold_fields{"gold", "gold_label", "label", "labels", "y_true"};

std::string first_of(const Words& wanted, const Words& names) {
  for (const std::string& one : wanted) {
    const auto found = std::ranges::find(names, one, lower_case);
    if (found != names.end()) return *found;
  }
  return "";
}

// 1.0 is 1, and null is nothing.
std::string field_text(const Json& value) { return value.is_null() ? "" : std::string(trim(plain_text(value))); }

const Json& field_of(const Json& record, const std::string& name, const std::string& where) {
  const auto found = record.find(name);
  if (found == record.end()) throw InputError("{}: has no '{}', as the first record has.", where, name);
  return *found;
}

float score_of(const Json& value, const std::string& where) {
  if (value.is_number()) return value.get<float>();
  const std::string text = field_text(value);
  const std::optional<double> score = text.empty() ? NAN : parse_score(text);
  if (!score) throw InputError("{}: the score '{}' is not a number.", where, text);
  return static_cast<float>(*score);
}

}  // namespace

bool names_frame_index(std::string_view name) { return has(frame_index_fields, lower_case(name)); }

bool names_predictions(std::string_view name) {
  return has(prediction_fields, lower_case(name)) || has(gold_fields, lower_case(name));
}

std::vector<std::string> split_numbers(std::string_view text) {
  constexpr std::string_view between = " \t\r\n,[]";
  Words parts;
  for (std::size_t start = text.find_first_not_of(between); start != text.npos;) {
    const std::size_t end = text.find_first_of(between, start);
    parts.emplace_back(text.substr(start, end - start));
    start = text.find_first_not_of(between, end);
  }
  return parts;
}

std::optional<double> parse_score(std::string_view text) {
  if (const auto number = parse_number(text)) return number;
  const std::string word = lower_case(text);
  if (word == "nan" || word == "inf") return NAN;
  return word == "-inf" ? std::optional<double>(-INFINITY) : std::nullopt;
}

// logit_neutral and the like, or bare well-known labels, name their classes. Numbers from 0 give only their order.
void OutputRecords::find_score_columns(const Words& names) {
  for (const std::string_view prefix : {"logit_", "logits_", "prob_", "probability_", "p_", "label_", ""}) {
    Words columns;
    Words classes;
    for (const std::string& name : names) {
      if (!lower_case(name).starts_with(prefix)) continue;
      // These prefixes say too little by themselves.
      const std::string rest = name.substr(prefix.size());
      if (prefix.size() <= 2 && !is_well_known_label(rest) && !parse_number(rest)) continue;
      if (prefix == "label_" && !(name.starts_with("LABEL_") && parse_number(rest))) continue;
      columns.push_back(name);
      classes.push_back(rest);
    }
    if (columns.size() < 2) continue;
    if (!std::ranges::all_of(classes, [](const std::string& name) { return parse_number(name).has_value(); })) {
      file_.classes = classes;
    } else {
      std::ranges::sort(columns, {}, [&](const std::string& name) { return parse_number(name.substr(prefix.size())); });
    }
    score_columns_ = columns;
    return;
  }
}

void OutputRecords::find_fields(const Json& record, const std::string& where) {
  Words names;
  for (const auto& [name, value] : record.items()) {
    names.push_back(name);
    if (!name.starts_with("logits_epoch_")) continue;
    if (!scores_.empty()) throw InputError("{}: holds several epochs. Write a file for each.", where);
    scores_ = name;
  }
  file_.id_column = first_of(id_fields, names);
  row_ = first_of({"row"}, names);
  if (file_.id_column.empty() && row_.empty()) file_.id_column = first_of(frame_index_fields, names);
  gold_ = first_of(gold_fields, names);
  if (scores_.empty()) scores_ = first_of(score_fields, names);
  if (scores_.empty()) find_score_columns(names);
  const std::string first = lower_case(score_columns_.empty() ? scores_ : score_columns_.front());
  file_.says_probabilities = first.starts_with("prob") || first.starts_with("p_");
  if (!scores_.empty() || !score_columns_.empty()) return;
  predicted_ = first_of(prediction_fields, names);
  if (!predicted_.empty()) return;
  // Beside texts or another unknown column, a label is more likely the gold one, which would score 100%.
  const auto is_known = [&](const std::string& name) {
    return name.empty() || names_frame_index(name) || name == file_.id_column || name == row_ || name == gold_;
  };
  if (!gold_.empty() && gold_ != "gold" && std::ranges::all_of(names, is_known)) return predicted_.swap(gold_);
  names.resize(std::min<std::size_t>(names.size(), 20));
  throw InputError("{}: none of the fields {} holds outputs. Call it prediction or logits, or one logit_CLASS a class.",
                   where, join(names));
}

void OutputRecords::add_scores(const Json& scores, const std::string& where) {
  if (scores.is_string()) return add_scores(split_numbers(scores.get_ref<const std::string&>()), where);
  if (file_.records == 0 && scores.is_object()) {
    for (const auto& [name, value] : scores.items()) file_.classes.push_back(name);
  }
  if (scores.size() < 2) throw InputError("{}: needs a score for each of two or more classes.", where);
  if (file_.records > 0 && scores.size() != file_.width()) {
    throw InputError("{}: {}, but the first record has {}.", where, count_of(scores.size(), "score"), file_.width());
  }
  if (file_.records > 0 && scores.is_object() && file_.classes.empty()) {
    throw InputError("{}: names its classes, and the first record does not.", where);
  }
  for (std::size_t i = 0; i < scores.size(); ++i) {
    file_.scores.push_back(score_of(scores.is_object() ? field_of(scores, file_.classes[i], where) : scores[i], where));
  }
}

void OutputRecords::add(const Json& record, const std::string& where) {
  const Json::value_t kind = record.is_structured() ? record.type() : Json::value_t::string;
  if (file_.records == 0) kind_ = kind;
  if (kind != kind_) throw InputError("{}: is another kind of record than the first.", where);
  if (record.is_array()) add_scores(record, where);
  if (record.is_primitive()) file_.predicted.push_back(field_text(record));
  if (record.is_object()) {
    if (file_.records == 0) find_fields(record, where);
    for (const auto& [name, values] : {std::pair{&file_.id_column, &file_.ids},
                                       {&row_, &file_.rows},
                                       {&gold_, &file_.gold},
                                       {&predicted_, &file_.predicted}}) {
      if (!name->empty()) values->push_back(field_text(field_of(record, *name, where)));
    }
    for (const auto& [name, value] : record.items()) {
      const bool has_part = name == file_.id_column || name == row_ || name == gold_ || name == predicted_ ||
                            name == scores_ || has(score_columns_, name);
      if (file_.records == 0 && !has_part && value.is_primitive()) file_.others.try_emplace(name);
    }
    for (auto& [name, values] : file_.others) values.push_back(field_text(record.value(name, Json())));
    if (!scores_.empty()) add_scores(field_of(record, scores_, where), where);
    for (const std::string& name : score_columns_) {
      file_.scores.push_back(score_of(field_of(record, name, where), where));
    }
  }
  ++file_.records;
}

OutputFile OutputRecords::finish() {
  if (file_.records == 0) throw InputError("{}: there are no logits or predictions in it.", file_.path.string());
  return std::move(file_);
}

}  // namespace sweepmap
