#include "data/overlap.hpp"

#include <algorithm>

#include "text/basic_tokens.hpp"

namespace sweepmap {
namespace {

void keep_distinct(std::vector<std::string>& tokens) {
  std::ranges::sort(tokens);
  tokens.erase(std::ranges::unique(tokens).begin(), tokens.end());
}

double share(std::ptrdiff_t part, std::size_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace

Overlap measure_overlap(std::string_view text_a, std::string_view text_b) {
  std::vector<std::string> a = basic_tokens(text_a);
  std::vector<std::string> b = basic_tokens(text_b);
  keep_distinct(a);
  const auto in_a = [&](const std::string& token) { return std::ranges::binary_search(a, token); };
  const double overlap = share(std::ranges::count_if(b, in_a), b.size());
  keep_distinct(b);
  const auto shared = std::ranges::count_if(b, in_a);
  return {.overlap = overlap, .m1 = share(shared, a.size()), .m2 = share(shared, b.size())};
}

std::vector<Overlap> measure_overlap(const Dataset& dataset) {
  std::vector<Overlap> rows(dataset.size());
  for (std::size_t row = 0; row < dataset.text_b.size(); ++row) {
    rows[row] = measure_overlap(dataset.text_a[row], dataset.text_b[row]);
  }
  return rows;
}

bool is_minority(const Dataset& dataset, std::size_t row, const Overlap& overlap) {
  if (overlap.m2 < 1 || (dataset.labels.task == "paraphrase" && overlap.m1 < 1)) return false;
  const int positive = dataset.labels.positive_index();
  return positive >= 0 && dataset.label[row] != unlabelled && dataset.label[row] != positive;
}

}  // namespace sweepmap
