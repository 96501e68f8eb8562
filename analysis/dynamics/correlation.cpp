#include "analysis/dynamics/correlation.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <span>

#include "analysis/scores/statistics.hpp"

namespace sweepmap::analysis {
namespace {

// Bits that rise with the value.
std::uint32_t ordered_bits(double value) {
  const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(value) + 0.0F);
  return bits >> 31 == 0 ? bits | 1U << 31 : ~bits;
}

// About the first pair, so that a constant gives exactly 0 and close values lose no digits.
class Moments {
 public:
  void add(double x, double y) {
    if (count_ == 0) {
      origin_x_ = x;
      origin_y_ = y;
    }
    const double dx = x - origin_x_;
    const double dy = y - origin_y_;
    x_ += dx;
    y_ += dy;
    xx_ += dx * dx;
    yy_ += dy * dy;
    xy_ += dx * dy;
    count_ += 1;
  }

  [[nodiscard]] double correlation() const {
    const double spread = (xx_ - x_ * x_ / count_) * (yy_ - y_ * y_ / count_);
    return spread > 0 ? std::clamp((xy_ - x_ * y_ / count_) / std::sqrt(spread), -1.0, 1.0) : NAN;
  }

 private:
  double x_ = 0, y_ = 0, xx_ = 0, yy_ = 0, xy_ = 0, count_ = 0, origin_x_ = 0, origin_y_ = 0;
};

std::vector<double> correlations_of(const std::vector<Moments>& groups) {
  std::vector<double> correlations(groups.size());
  std::ranges::transform(groups, correlations.begin(), &Moments::correlation);
  return correlations;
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

void Ranking::sort_by_key() {
  constexpr unsigned digit_bits = 11;
  constexpr unsigned digits = 1 << digit_bits;
  spare_.resize(sorted_.size());
  for (unsigned shift = 0; shift < 32; shift += digit_bits) {
    std::array<std::uint32_t, digits> places{};
    for (const Keyed& item : sorted_) ++places[(item.key >> shift) % digits];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
    for (const Keyed& item : sorted_) spare_[places[(item.key >> shift) % digits]++] = item;
    sorted_.swap(spare_);
  }
}

// A radix sort by the values as floats, and then an exact one within each run of equal floats.
void Ranking::assign(const std::vector<double>& values) {
  rows_ = values.size();
  sorted_.clear();
  for (std::int32_t row = 0; row < std::ssize(values); ++row) {
    if (!std::isnan(values[row])) sorted_.push_back({ordered_bits(values[row]), row});
  }
  sort_by_key();
  const auto value = [&](const Keyed& item) { return values[item.row]; };
  std::uint32_t key = 0;
  for (std::size_t first = 0, end = 0; first < sorted_.size(); first = end) {
    end = first + 1;
    while (end < sorted_.size() && sorted_[end].key == sorted_[first].key) ++end;
    if (end > first + 1) std::ranges::sort(std::span(sorted_).subspan(first, end - first), {}, value);
    sorted_[first].key = ++key;
    for (std::size_t i = first + 1; i < end; ++i) {
      key += static_cast<std::uint32_t>(value(sorted_[i]) != value(sorted_[i - 1]));
      sorted_[i].key = key;
    }
  }
}

template <typename Visit>
void Ranking::visit_ranks(const Groups& groups, const std::vector<double>& touched, const Visit& visit) const {
  // Within each group, these two bound the ranks of a run of ties.
  std::vector<std::int32_t> below(groups.count);
  std::vector<std::int32_t> up_to(groups.count);
  const auto each = [&](std::size_t first, std::size_t end, const auto& step) {
    for (std::size_t i = first; i < end; ++i) {
      if (const std::int32_t group = groups.of_row[sorted_[i].row]; group >= 0) step(sorted_[i].row, group);
    }
  };
  for (std::size_t first = 0, end = 0; first < sorted_.size(); first = end) {
    end = first + 1;
    while (end < sorted_.size() && sorted_[end].key == sorted_[first].key) ++end;
    const std::int32_t ahead = sorted_[std::min(first + 32, sorted_.size() - 1)].row;
    __builtin_prefetch(&groups.of_row[ahead]);
    __builtin_prefetch(&touched[ahead]);
    if (end == first + 1) {
      each(first, first + 1, [&](int row, int group) { visit(row, group, below[group] = ++up_to[group]); });
      continue;
    }
    each(first, end, [&](int, int group) { ++up_to[group]; });
    each(first, end, [&](int row, int group) { visit(row, group, (1.0 + below[group] + up_to[group]) / 2); });
    each(first, end, [&](int, int group) { below[group] = up_to[group]; });
  }
}

std::vector<double> Ranking::within(const Groups& groups) const {
  std::vector<double> ranks(rows_);
  visit_ranks(groups, ranks, [&](int row, int, double rank) { ranks[row] = rank; });
  return ranks;
}

std::vector<double> Ranking::spearman(const std::vector<double>& other_ranks, const Groups& groups) const {
  std::vector<Moments> moments(groups.count);
  visit_ranks(groups, other_ranks,
              [&](int row, int group, double rank) { moments[group].add(other_ranks[row], rank); });
  return correlations_of(moments);
}

std::vector<double> pearson(const std::vector<double>& x, const std::vector<double>& y, const Groups& groups) {
  std::vector<Moments> moments(groups.count);
  for (std::size_t row = 0; row < x.size(); ++row) {
    if (groups.of_row[row] >= 0) moments[groups.of_row[row]].add(x[row], y[row]);
  }
  return correlations_of(moments);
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
