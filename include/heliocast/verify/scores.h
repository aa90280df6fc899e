#pragma once

#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "heliocast/core/forecast_set.h"

namespace heliocast::verify {

inline constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();

inline constexpr std::string_view kPooledSite = "all";
inline constexpr std::string_view kSkillReference = "cliper";
inline constexpr std::string_view kQuantileReference = "ch_peen";  ///< It gets no point scores.

enum class Rows { kDay, kAll };

/// `day` or `all`.
std::string_view rows_name(Rows rows);

/// The middle of a row in the site's mean solar time, whose days turn at night.
Time solar_time(const Site& site, const Grid& grid, std::size_t row);

/// One forecast that can be scored.
struct Case {
  std::size_t row = 0;    ///< In Hindcast::observed, zenith and clear_sky.
  std::size_t index = 0;  ///< In each ForecastSet::ghi.
};

/// The rows that were observed and that every forecaster forecast at `lead`, in time order.
std::vector<Case> scored_cases(const Hindcast& hindcast, std::size_t lead, Rows rows);

struct TrainedRows {
  std::size_t scored = 0;  ///< The rows that are scored at any lead. It is 0 if nothing was trained on.
  std::size_t count = 0;   ///< Those of them that were trained on.
  Time until;              ///< The end of the last period that holds one.
};

TrainedRows count_trained_rows(const Hindcast& hindcast, std::span<const Period> trained);

/// Errors are forecast minus observation, in W/m².
struct Score {
  std::string site;
  std::string model;
  std::size_t lead = 0;
  Rows rows = Rows::kDay;
  std::size_t n = 0;
  double rmse = 0;
  double mae = 0;
  double mbe = 0;
  double r2 = 0;     ///< Undefined if the observations do not vary.
  double skill = 0;  ///< 1 - RMSE / CLIPER's RMSE, as a fraction.
};

/// Over daytime rows, in W/m² apart from the fractions.
struct QuantileScore {
  std::string site;
  std::string model;
  std::size_t lead = 0;
  std::size_t n = 0;
  double pinball = 0;  ///< The mean over the levels.
  double crps =
      0;  ///< Of the distribution through the quantiles: see CrpsEstimator. Undefined for one level.
  double nominal = 0;   ///< The band is p10 to p90 if there are both, and otherwise the outermost levels.
  double coverage = 0;  ///< The fraction of observations in the band.
  double width = 0;
  double skill = 0;  ///< 1 - CRPS / CH-PeEn's CRPS.
};

/// Diebold-Mariano, of the first forecaster against CLIPER over one site's daytime rows.
struct SkillTest {
  std::string site;
  std::string model;
  std::size_t lead = 0;
  double statistic = 0;  ///< Negative if the model is the better.
  double p_value = 0;    ///< Two-sided.
};

/// Each list is ordered by site, lead, rows and model, and leaves out what has no rows to score. With several
/// sites the pooled scores come last.
struct Evaluation {
  std::vector<Score> scores;
  std::vector<QuantileScore> quantile_scores;
  std::vector<SkillTest> tests;
  std::size_t trained_rows = 0;    ///< Scored rows that the model was trained on.
  std::vector<std::string> notes;  ///< What the reader must know, such as that scored rows were trained on.
};

/// Scores sites one at a time, so that their forecasts need not all be in memory.
class Scorer {
 public:
  /// It needs at least one forecaster. Sites are pooled by forecaster and lead.
  void add(const Hindcast& hindcast);
  [[nodiscard]] Evaluation result() const;

  /// Sums over the scored rows of one forecaster at one lead.
  struct Sums {
    std::string model;
    std::size_t lead = 0;
    Rows rows = Rows::kDay;
    double n = 0, error = 0, absolute = 0, squared = 0, observed = 0, observed_squared = 0;
    double nominal = 0, quantile_n = 0, pinball = 0, crps = 0, covered = 0, width = 0;
  };

 private:
  Evaluation sites_;
  std::vector<Sums> pooled_;
  std::size_t site_count_ = 0;
};

}  // namespace heliocast::verify
