#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "heliocast/verify/significance.h"

namespace heliocast::verify {

inline constexpr double kAlpha = 0.05;

/// The sampling error of a difference, from independent sources. Banerjee's (1961) rule joins them. With
/// three seeds, Welch's gives up to 8% false alarms.
struct Uncertainty {
  struct Source {
    double variance = 0;
    double degrees = 1;  ///< Its degrees of freedom.
  };

  std::vector<Source> sources;

  /// The interval's half-width at significance level `alpha`. With a `power` above 0.5, it is instead the
  /// true difference that is detected with that probability.
  [[nodiscard]] double margin(double alpha = kAlpha, double power = 0.5) const;

  /// The level at which the interval just reaches 0.
  [[nodiscard]] double p_value(double difference) const;
};

/// Adjusts the p-values of a family of results by Holm's method, and gives each its verdict.
template <typename Result>
void judge(std::span<Result* const> family, double Result::* estimate) {
  std::vector<double> p_values(family.size());
  std::ranges::transform(family, p_values.begin(), &Result::p_value);
  p_values = holm(p_values);
  for (std::size_t index = 0; index < family.size(); ++index) {
    Result& result = *family[index];
    result.p_value = p_values[index];
    const Verdict found = result.*estimate < 0 ? Verdict::kBetter : Verdict::kWorse;
    result.verdict = result.p_value < kAlpha ? found : Verdict::kNoDetectableDifference;
  }
}

/// Compares two arms. The p-value is not yet adjusted for the `family` of comparisons.
Comparison compare_pair(const DailyErrors& errors, const ArmPair& pair, Compared what,
                        std::size_t family = 1);

}  // namespace heliocast::verify
