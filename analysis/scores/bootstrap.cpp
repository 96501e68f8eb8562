#include "analysis/scores/bootstrap.hpp"

#include <algorithm>

namespace sweepmap::analysis {
namespace {

// So many draws go together, which lets a row be added to all of them with a few vector instructions.
constexpr std::size_t draws_in_block = 128;

// Floats count exactly up to 2^24, and beyond that round far below the bootstrap's own noise.
[[gnu::target_clones("arch=x86-64-v3", "default")]] void add_rows(const RowTerms& terms, const Rows& rows,
                                                                  const std::int32_t* unit_of_row,
                                                                  const std::uint8_t* __restrict times,
                                                                  float* __restrict counts, float* __restrict sums) {
  for (const std::int32_t row : rows) {
    if (terms.bin[row] < 0) continue;
    const std::uint8_t* own = times + unit_of_row[row] * draws_in_block;
    const std::size_t first = terms.bin[row] * draws_in_block;
    for (std::size_t i = 0; i < draws_in_block; ++i) counts[first + i] += static_cast<float>(own[i]);
    if (terms.value.empty()) continue;
    const auto value = static_cast<float>(terms.value[row]);
    for (std::size_t i = 0; i < draws_in_block; ++i) sums[first + i] += value * static_cast<float>(own[i]);
  }
}

double square(double number) { return number * number; }

}  // namespace

RowDraws::RowDraws(std::vector<std::int32_t> unit_of_row, std::size_t draws, RandomKey key)
    : unit_of_row_(std::move(unit_of_row)),
      units_(std::ranges::max(unit_of_row_) + 1),
      draws_(draws),
      times_((draws + draws_in_block - 1) / draws_in_block * draws_in_block * units_) {
  for (std::size_t draw = 0; draw < draws; ++draw) {
    const RandomKey own = key.with(draw);
    const std::size_t first = draw / draws_in_block * draws_in_block * units_ + draw % draws_in_block;
    for (std::size_t i = 0; i < units_; ++i) ++times_[first + own.below(units_, i) * draws_in_block];
  }
}

Draws RowDraws::of(const Metric& metric, const RowTerms& terms, const Rows& rows) const {
  Draws values;
  // A ranking has a bin for each row, so the draws that share a cache line are taken out together.
  constexpr std::size_t together = 8;
  std::vector<Totals> totals(together, Totals{terms});
  std::vector<float> all_counts(terms.bins * draws_in_block);
  std::vector<float> all_sums(terms.value.empty() ? 0 : all_counts.size());
  for (std::size_t first = 0; first < draws_; first += draws_in_block) {
    std::ranges::fill(all_counts, 0);
    std::ranges::fill(all_sums, 0);
    add_rows(terms, rows, unit_of_row_.data(), times_.data() + first * units_, all_counts.data(), all_sums.data());
    for (std::size_t start = 0; start < draws_in_block && first + start < draws_; start += together) {
      for (std::size_t bin = 0; bin < terms.bins; ++bin) {
        const std::size_t place = bin * draws_in_block + start;
        for (std::size_t i = 0; i < together; ++i) totals[i].counts[bin] = all_counts[place + i];
        for (std::size_t i = 0; i < together && !all_sums.empty(); ++i) totals[i].sums[bin] = all_sums[place + i];
      }
      for (const Totals& one : totals) values.push_back(metric.statistic(one));
    }
  }
  values.resize(draws_);
  return values;
}

std::size_t RowDraws::units_in(const Rows& rows) const {
  std::vector<bool> is_in(units_);
  for (const std::int32_t row : rows) is_in[unit_of_row_[row]] = true;
  return std::ranges::count(is_in, true);
}

void apply_bootstrap(Statistics& statistics, const std::vector<Draws>& of_seeds, std::size_t units) {
  const auto seeds = static_cast<double>(of_seeds.size());
  // Given the rows, what drawing seeds adds to a mean's variance is known, so they need not be drawn.
  std::vector<double> means;
  double from_seeds = 0;
  for (std::size_t draw = 0; draw < of_seeds.front().size(); ++draw) {
    double sum = 0;
    for (const Draws& own : of_seeds) sum += own[draw];
    if (!std::isfinite(sum)) continue;
    means.push_back(sum / seeds);
    for (const Draws& own : of_seeds) from_seeds += square((own[draw] - means.back()) / seeds);
  }
  statistics.low = statistics.high = statistics.p = statistics.error = NAN;
  if (units < 2 || means.size() < 2) return;
  statistics.error_of_seeds = seeds > 1 ? statistics.population_deviation / std::sqrt(seeds) : 0;
  statistics.error_of_rows = statistics_of(means).sample_deviation;
  statistics.error = std::sqrt(square(statistics.error_of_rows) + from_seeds / static_cast<double>(means.size()));

  // The bootstrap's percentiles are too narrow for few seeds or clusters: with five, they cover about 85%. So each
  // part of the variance is made unbiased, and Student's t has the degrees of freedom of Welch and Satterthwaite.
  const auto count = static_cast<double>(units);
  const double of_seeds_alone = square(statistics.error_of_seeds) * seeds / std::max(seeds - 1, 1.0);
  const double rest = std::max(square(statistics.error) - square(statistics.error_of_seeds), 0.0) * count / (count - 1);
  const double variance = of_seeds_alone + rest;
  const double freedom =
      square(variance) / (square(of_seeds_alone) / std::max(seeds - 1, 1.0) + square(rest) / (count - 1));
  set_interval(statistics, std::sqrt(variance), variance > 0 ? freedom : 1);
}

}  // namespace sweepmap::analysis
