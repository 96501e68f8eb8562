// Statistics for a handful of seeds. What the numbers cannot support is NaN.
#pragma once

#include <cmath>
#include <vector>

namespace sweepmap::analysis {

struct Statistics {
  std::size_t count = 0;
  double mean = NAN, least = NAN, most = NAN;
  double population_deviation = NAN, sample_deviation = NAN;
  double low = NAN, high = NAN;                      // The 95% interval of the mean.
  double p = NAN;                                    // Of Student's two-sided test that the mean is 0.
  double error = NAN;                                // The standard error of the mean.
  double error_of_seeds = NAN, error_of_rows = NAN;  // The bootstrap's, if only those are drawn.
};

Statistics statistics_of(const std::vector<double>& values);

// Sets the interval and p, from Student's t.
void set_interval(Statistics& statistics, double error, double degrees_of_freedom);

// Holm's step-down correction. A NaN is no test, and stays.
std::vector<double> holm(const std::vector<double>& p_values);

// By linear interpolation, as NumPy's default. NaNs are left out.
double quantile(std::vector<double> values, double share);

}  // namespace sweepmap::analysis
