#pragma once

#include <chrono>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "heliocast/verify/diebold_mariano.h"

namespace heliocast::verify {

/// Holm's (1979) adjusted p-values. Undefined ones stay so.
std::vector<double> holm(std::span<const double> p_values);

/// The squared errors of several arms on the same rows, summed by day.
struct DailyErrors {
  struct Arm {
    std::string name;
    std::vector<std::vector<double>> squared;  ///< [seed][day], in (W/m²)².
  };

  std::vector<Arm> arms;                    ///< All with the same number of seeds.
  std::vector<std::chrono::sys_days> days;  ///< Ascending.
  std::vector<double> counts;               ///< The rows of each day, all above 0.

  /// The arms, with no days yet.
  static DailyErrors of(std::span<const std::string> names, std::size_t seeds);

  /// The index of a day, which is put in if it is new.
  std::size_t index_of(std::chrono::sys_days day);
  /// Adds the rows of another site, lead or stretch of time.
  DailyErrors& operator+=(const DailyErrors& other);

  [[nodiscard]] std::size_t seeds() const { return arms.empty() ? 0 : arms[0].squared.size(); }
  [[nodiscard]] std::size_t rows() const;
  [[nodiscard]] double rmse(std::size_t arm, std::size_t seed) const;
  /// The mean over the seeds.
  [[nodiscard]] double rmse(std::size_t arm) const;
};

enum class Verdict { kNoDetectableDifference, kBetter, kWorse };

/// `no detectable difference`, `better` or `worse`.
std::string_view verdict_name(Verdict verdict);

/// How two arms of a crossed study differ, if in one factor alone. Otherwise all are empty.
struct Change {
  std::string from;  ///< The level of arm a.
  std::string to;    ///< That of arm b. It names the factor, if that has a name.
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

/// Whether a comparison is of ways to train, so that it must allow for the luck of the seeds, or of the given
/// forecasts alone.
enum class Compared { kRecipes, kForecasts };

/// One comparison for each pair. With no true differences, the chance of any verdict is about 5%.
std::vector<Comparison> compare(const DailyErrors& errors, std::span<const ArmPair> pairs,
                                Compared what = Compared::kRecipes);

}  // namespace heliocast::verify
