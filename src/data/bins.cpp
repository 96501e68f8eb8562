#include "data/bins.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <optional>

#include "common/strings.hpp"
#include "data/column_values.hpp"

namespace sweepmap {
namespace {

double just_over(double number) { return std::nextafter(number, INFINITY); }

std::optional<double> most_common_quantile(const std::vector<double>& sorted, int count) {
  for (int i = 1; i < count; ++i) {
    const double number = sorted[sorted.size() * i / count];
    if (number == sorted[sorted.size() * (i - 1) / count] && number < sorted.back()) return number;
  }
  return std::nullopt;
}

std::string name_of_bin(const std::vector<double>& edges, std::size_t bin) {
  if (bin == 0) return "<" + number_text(edges.front());
  const bool is_last = bin == edges.size();
  if (!is_last && edges[bin] == just_over(edges[bin - 1])) return number_text(edges[bin - 1]);
  const bool is_open = bin > 1 && edges[bin - 1] == just_over(edges[bin - 2]);
  const std::string from = number_text(edges[bin - (is_open ? 2 : 1)]);
  if (is_last) return (is_open ? ">" : ">=") + from;
  return std::format("{}{}, {})", is_open ? '(' : '[', from, number_text(edges[bin]));
}

}  // namespace

void to_json(Json& json, const Bins& bins) { json = bins.edges.empty() ? Json(bins.count) : Json(bins.edges); }

void from_json(const Json& json, Bins& bins) {
  bins = json.is_array() ? Bins{.edges = json.get<std::vector<double>>()} : Bins{.count = json.get<int>()};
}

std::vector<double> equal_edges(std::vector<double> numbers, int count) {
  std::erase_if(numbers, [](double number) { return std::isnan(number); });
  if (numbers.empty()) return {0};
  std::ranges::sort(numbers);
  std::vector<double> edges;
  const std::optional<double> common = most_common_quantile(numbers, count);
  if (common) {
    edges = {*common, just_over(*common)};
    std::erase(numbers, *common);
    --count;
  }
  for (int i = 1; i < count; ++i) {
    // Rounded as its name shows it, so that the name says which rows it holds.
    const double edge = parse_number(std::format("{:.4g}", numbers[numbers.size() * i / count])).value_or(0);
    if (edge > numbers.front()) edges.push_back(edge);
  }
  if (edges.empty()) edges.push_back(numbers.back());
  std::ranges::sort(edges);
  edges.erase(std::ranges::unique(edges).begin(), edges.end());
  return edges;
}

Categories in_bins(const std::vector<double>& numbers, const std::vector<double>& edges) {
  Categories categories;
  for (std::size_t bin = 0; bin <= edges.size(); ++bin) categories.values.push_back(name_of_bin(edges, bin));
  categories.of_row.reserve(numbers.size());
  for (const double number : numbers) {
    const auto bin = static_cast<int>(std::ranges::upper_bound(edges, number) - edges.begin());
    categories.of_row.push_back(std::isnan(number) ? -1 : bin);
  }
  return categories;
}

}  // namespace sweepmap
