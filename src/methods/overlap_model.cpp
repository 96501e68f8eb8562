#include "methods/overlap_model.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "data/overlap.hpp"
#include "data/wording.hpp"

namespace sweepmap {
namespace {

constexpr std::size_t terms = 5;  // The features, and then the intercept.
// The authors' C of 100. It barely moves a fit, and keeps one finite where a feature separates the labels.
constexpr double ridge = 0.01;

using Vector = std::array<double, terms>;
using SquareMatrix = std::array<Vector, terms>;

Vector terms_of(std::span<const float> features) { return {features[0], features[1], features[2], features[3], 1}; }
double dot(const Vector& a, const Vector& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

// The matrix is positive definite, so it needs no pivots.
Vector solve(SquareMatrix a, Vector b) {
  for (std::size_t i = 0; i < terms; ++i) {
    for (std::size_t row = 0; row < terms; ++row) {
      const double factor = row == i ? 0 : a[row][i] / a[i][i];
      for (std::size_t column = 0; column < terms; ++column) a[row][column] -= factor * a[i][column];
      b[row] -= factor * b[i];
    }
  }
  for (std::size_t i = 0; i < terms; ++i) b[i] /= a[i][i];
  return b;
}

struct Observation {
  Vector x;
  double sign, weight;
};

// The penalised loss and its derivatives.
struct Fit {
  Vector coefficients{}, gradient{};
  SquareMatrix hessian{};
  double loss = 0;

  Fit(const std::vector<Observation>& observations, const Vector& at)
      : coefficients(at), loss(ridge / 2 * dot(at, at)) {
    for (std::size_t i = 0; i < terms; ++i) {
      gradient[i] = ridge * at[i];
      hessian[i][i] = ridge;
    }
    for (const auto& [x, sign, weight] : observations) {
      const double margin = sign * dot(at, x);
      const double miss = 1 / (1 + std::exp(margin));
      loss += weight * (std::max(-margin, 0.0) + std::log1p(std::exp(-std::abs(margin))));
      for (std::size_t i = 0; i < terms; ++i) {
        gradient[i] -= weight * sign * miss * x[i];
        for (std::size_t j = 0; j < terms; ++j) hessian[i][j] += weight * miss * (1 - miss) * x[i] * x[j];
      }
    }
  }
};

// Newton's method, which halves a step that goes too far.
Vector minimize(const std::vector<Observation>& observations) {
  Fit fit(observations, {});
  double length = 1;
  for (int round = 0; round < 200; ++round) {
    const Vector step = solve(fit.hessian, fit.gradient);
    Vector next = fit.coefficients;
    for (std::size_t i = 0; i < terms; ++i) next[i] -= length * step[i];
    if (dot(step, fit.gradient) < 1e-10 * fit.loss) return next;
    const Fit tried(observations, next);
    length = tried.loss < fit.loss ? 1 : length / 2;
    if (tried.loss < fit.loss) fit = tried;
  }
  return fit.coefficients;
}

}  // namespace

RowValues overlap_features(const Dataset& data) {
  RowValues features{terms - 1};
  for (std::size_t row = 0; row < data.size(); ++row) {
    const Overlap overlap = measure_overlap(data.text_a[row], data.text_b[row]);
    const Wording wording = measure_wording(data.text_a[row], data.text_b[row]);
    for (const double value : {overlap.m2 == 1 ? 1.0 : 0.0, wording.is_subsequence ? 1.0 : 0.0, overlap.overlap,
                               std::log(std::max(wording.length_a - wording.length_b, 1))}) {
      features.numbers.push_back(static_cast<float>(value));
    }
  }
  return features;
}

std::vector<float> fit_overlap_model(const RowValues& features, const Rows& rows,
                                     const std::vector<std::int32_t>& labels, int positive, bool is_balanced) {
  const auto count = static_cast<double>(rows.size());
  const auto positives =
      static_cast<double>(std::ranges::count_if(rows, [&](auto row) { return labels[row] == positive; }));
  std::vector<Observation> observations;
  observations.reserve(rows.size());
  for (const std::int32_t row : rows) {
    const bool is_positive = labels[row] == positive;
    observations.push_back({terms_of(features.of(row)), is_positive ? 1.0 : -1.0,
                            is_balanced ? count / 2 / (is_positive ? positives : count - positives) : 1});
  }
  const Vector coefficients = minimize(observations);
  std::vector<float> logits(2 * labels.size());
  for (std::size_t row = 0; row < labels.size(); ++row)
    logits[2 * row] = static_cast<float>(dot(coefficients, terms_of(features.of(row))));
  return logits;
}

}  // namespace sweepmap
