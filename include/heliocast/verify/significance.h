#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "heliocast/verify/scores.h"

namespace heliocast::verify {

/// Holm's (1979) adjusted p-values. Undefined ones stay so.
std::vector<double> holm(std::span<const double> p_values);

/// One arm's squared errors, summed by day. Arms that are compared share their seeds, days and counts.
struct DailyErrors {
  std::string arm;
  std::vector<double> counts;                ///< [day], in time order, all above 0.
  std::vector<std::vector<double>> squared;  ///< [seed][day], in (W/m²)².

  [[nodiscard]] double rmse(std::size_t seed) const;
};

enum class Verdict { kNoDetectableDifference, kBetter, kWorse };

/// `no detectable difference`, `better` or `worse`.
std::string_view verdict_name(Verdict verdict);

/// How two arms of a crossed study differ, if in one factor alone. Otherwise all three are empty.
struct Change {
  std::string from;  ///< The level of arm a.
  std::string to;    ///< That of arm b.
  std::string held;  ///< The other factors' levels.
};

/// Arm b against arm a, in W/m². With one seed, or under four days, only the difference is defined.
struct Comparison {
  std::string a;
  std::string b;
  double baseline = 0;             ///< The mean RMSE of a.
  double difference = 0;           ///< The mean RMSE of b, minus that.
  double low = kUndefined;         ///< The 95% interval, over seeds and blocks of days.
  double high = kUndefined;        ///< Unlike the verdict, it is not adjusted for the other comparisons.
  double p_value = kUndefined;     ///< Holm-adjusted.
  double detectable = kUndefined;  ///< The true difference that would get a verdict in 80% of such studies.
  double seed_error = kUndefined;  ///< The standard error that training noise causes.
  double day_error = kUndefined;   ///< The standard error that the choice of test days causes.
  Verdict verdict = Verdict::kNoDetectableDifference;
  Change change;
};

/// Indices of arms a and b.
struct ArmPair {
  std::size_t a = 0;
  std::size_t b = 0;
  Change change;
};

/// One comparison for each pair. With no true differences, the chance of any verdict is about 5%.
std::vector<Comparison> compare(std::span<const DailyErrors> arms, std::span<const ArmPair> pairs);

}  // namespace heliocast::verify
