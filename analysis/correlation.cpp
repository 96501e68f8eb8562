#include "analysis/correlation.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <span>

#include "analysis/statistics.hpp"

namespace sweepmap::analysis {
namespace {

struct Keyed {
  std::uint32_t key;
  std::int32_t row;
};

// Bits that rise with the value.
std::uint32_t ordered_bits(double value) {
  const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(value) + 0.0F);
  return bits >> 31 == 0 ? bits | 1U << 31 : ~bits;
}

void sort_by_key(std::vector<Keyed>& items) {
  constexpr unsigned digit_bits = 11;
  constexpr unsigned digits = 1 << digit_bits;
  std::vector<Keyed> moved(items.size());
  for (unsigned shift = 0; shift < 32; shift += digit_bits) {
    std::array<std::uint32_t, digits> places{};
    for (const Keyed& item : items) ++places[(item.key >> shift) % digits];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
    for (const Keyed& item : items) moved[places[(item.key >> shift) % digits]++] = item;
    items.swap(moved);
  }
}

struct Pairs {
  std::vector<double> x, y;
  Groups all;

  [[nodiscard]] double correlation() const { return pearson(x, y, all).front(); }
};

// `count` of the rows, without replacement, as values or as ranks among themselves.
Pairs draw(const std::vector<double>& x, const std::vector<double>& y, std::vector<std::int32_t>& rows,
           std::size_t count, bool by_rank, RandomKey key) {
  Pairs pairs{.all = {std::vector<std::int32_t>(count)}};
  for (std::size_t i = 0; i < count; ++i) {
    std::swap(rows[i], rows[i + key.below(rows.size() - i, i)]);
    pairs.x.push_back(x[rows[i]]);
    pairs.y.push_back(y[rows[i]]);
  }
  if (by_rank) {
    pairs.x = Ranking(pairs.x).within(pairs.all);
    pairs.y = Ranking(pairs.y).within(pairs.all);
  }
  return pairs;
}

Band band_of(const std::vector<double>& draws, double centre, double scale) {
  return {std::lerp(centre, quantile(draws, 0.025), scale), std::lerp(centre, quantile(draws, 0.975), scale)};
}

double inverse(std::size_t count) { return 1 / static_cast<double>(count); }

}  // namespace

// A radix sort by the values as floats, and then an exact one within each run of equal floats.
Ranking::Ranking(const std::vector<double>& values) : rows_(values.size()) {
  std::vector<Keyed> keyed;
  keyed.reserve(values.size());
  for (std::int32_t row = 0; row < std::ssize(values); ++row) {
    if (!std::isnan(values[row])) keyed.push_back({ordered_bits(values[row]), row});
  }
  sort_by_key(keyed);
  sorted_.resize(keyed.size());
  for (std::size_t i = 0; i < keyed.size(); ++i) sorted_[i] = {values[keyed[i].row], keyed[i].row};
  for (std::size_t first = 0, end = 0; first < keyed.size(); first = end) {
    while (end < keyed.size() && keyed[end].key == keyed[first].key) ++end;
    if (end - first > 1) std::ranges::sort(std::span(sorted_).subspan(first, end - first), {}, &Ranked::value);
  }
}

std::vector<double> Ranking::within(const Groups& groups) const {
  std::vector<double> ranks(rows_);
  // Shifted by one, so that the rows that are left out have a group too.
  std::vector<std::int32_t> group(sorted_.size());
  for (std::size_t i = 0; i < sorted_.size(); ++i) group[i] = std::max(groups.of_row[sorted_[i].row] + 1, 0);
  // Within each group, these two bound the ranks of a run of ties.
  std::vector<std::int32_t> below(groups.count + 1);
  std::vector<std::int32_t> up_to(groups.count + 1);
  for (std::size_t first = 0, end = 0; first < sorted_.size(); first = end) {
    end = first + 1;
    while (end < sorted_.size() && sorted_[end].value == sorted_[first].value) ++end;
    if (end == first + 1) {
      ranks[sorted_[first].row] = below[group[first]] = ++up_to[group[first]];
      continue;
    }
    for (std::size_t i = first; i < end; ++i) ++up_to[group[i]];
    for (std::size_t i = first; i < end; ++i) ranks[sorted_[i].row] = (1.0 + below[group[i]] + up_to[group[i]]) / 2;
    for (std::size_t i = first; i < end; ++i) below[group[i]] = up_to[group[i]];
  }
  return ranks;
}

std::vector<double> pearson(const std::vector<double>& x, const std::vector<double>& y, const Groups& groups) {
  // About each group's first row, so that a constant gives exactly 0 and close values lose no digits.
  struct Sums {
    double x = 0, y = 0, xx = 0, yy = 0, xy = 0, count = 0, origin_x = 0, origin_y = 0;
  };
  std::vector<Sums> all(groups.count);
  for (std::size_t row = 0; row < x.size(); ++row) {
    if (groups.of_row[row] < 0) continue;
    Sums& sums = all[groups.of_row[row]];
    if (sums.count == 0) sums = {.origin_x = x[row], .origin_y = y[row]};
    const double dx = x[row] - sums.origin_x;
    const double dy = y[row] - sums.origin_y;
    sums.count += 1;
    sums.x += dx;
    sums.y += dy;
    sums.xx += dx * dx;
    sums.yy += dy * dy;
    sums.xy += dx * dy;
  }
  std::vector<double> correlations;
  correlations.reserve(all.size());
  for (const Sums& sums : all) {
    const double spread = (sums.xx - sums.x * sums.x / sums.count) * (sums.yy - sums.y * sums.y / sums.count);
    const double covariance = sums.xy - sums.x * sums.y / sums.count;
    correlations.push_back(spread > 0 ? std::clamp(covariance / std::sqrt(spread), -1.0, 1.0) : NAN);
  }
  return correlations;
}

// Over permutations of n rows the variance of a correlation is 1 / (n - 1), whatever the values and their ties.
Band permutation_band(const std::vector<double>& x, const std::vector<double>& y, std::vector<std::int32_t> rows,
                      const Control& control) {
  if (rows.size() < 3) return {};
  const std::size_t count = std::min(rows.size(), most_drawn_rows);
  Pairs pairs = draw(x, y, rows, count, control.by_rank, control.key.with("rows"));
  std::vector<double> draws;
  for (int i = 0; i < control.draws; ++i) {
    shuffle(pairs.x, control.key.with("permutation").with(i));
    draws.push_back(pairs.correlation());
  }
  return band_of(draws, 0, std::sqrt(inverse(rows.size() - 1) / inverse(count - 1)));
}

// The variance of a statistic over subsets of k of n rows goes as 1/k - 1/n.
Band subset_band(const std::vector<double>& x, const std::vector<double>& y, std::vector<std::int32_t> rows,
                 std::size_t subset_size, double whole, const Control& control) {
  if (subset_size < 3 || subset_size >= rows.size()) return {};
  const std::size_t count = std::min(subset_size, most_drawn_rows);
  std::vector<double> draws;
  draws.reserve(control.draws);
  for (int i = 0; i < control.draws; ++i) {
    draws.push_back(draw(x, y, rows, count, control.by_rank, control.key.with("subset").with(i)).correlation());
  }
  const double all = inverse(rows.size());
  return band_of(draws, whole, std::sqrt((inverse(subset_size) - all) / (inverse(count) - all)));
}

}  // namespace sweepmap::analysis
