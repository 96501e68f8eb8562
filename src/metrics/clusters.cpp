#include "metrics/clusters.hpp"

#include <cmath>
#include <unordered_map>

#include "common/strings.hpp"

namespace sweepmap {
namespace {

// As they first occur.
template <typename Value, typename IsBlank>
Rows number_clusters(const std::vector<Value>& values, const IsBlank& is_blank) {
  std::unordered_map<Value, std::int32_t> numbers;
  std::int32_t count = 0;
  Rows clusters;
  for (const Value& value : values) {
    clusters.push_back(is_blank(value) ? count : numbers.try_emplace(value, count).first->second);
    count = std::max(count, clusters.back() + 1);
  }
  return clusters;
}

}  // namespace

std::optional<Rows> clusters_of(const Dataset& data, Features& features, const std::string& feature) {
  const auto is_empty = [](const std::string& text) { return trim(text).empty(); };
  if (feature == "text_a" && !data.text_a.empty()) return number_clusters(data.text_a, is_empty);
  // Words are told apart as they are written: ids of twenty digits are more than a double holds.
  if (const auto column = data.columns.find(feature); column != data.columns.end()) {
    if (const Words* words = std::get_if<Words>(&column->second)) return number_clusters(*words, is_empty);
  }
  if (const auto numbers = features.numbers(feature))
    return number_clusters(*numbers, [](double number) { return std::isnan(number); });
  const std::optional<Categories> categories = features.categories(feature);
  if (!categories) return std::nullopt;
  return number_clusters(categories->of_row, [](std::int32_t value) { return value < 0; });
}

}  // namespace sweepmap
