#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "heliocast/core/forecast_block.h"
#include "heliocast/verify/contest.h"
#include "heliocast/verify/diebold_mariano.h"

namespace heliocast::verify {

inline constexpr std::string_view kPooledSite = "all";
inline constexpr std::string_view kSkillReference = "cliper";
inline constexpr std::string_view kQuantileReference = "ch_peen";  ///< It gets no point scores.

enum class ScoredHours { kDay, kAll };

/// `day` or `all`.
std::string_view rows_name(ScoredHours rows);

/// One forecast that can be scored.
struct Case {
  std::size_t row = 0;    ///< In ForecastBlock::observed, zenith and clear_sky.
  std::size_t index = 0;  ///< In each ForecastSet::values.
};

/// The rows that were observed and forecast at `lead` by every forecaster that may not have gaps, in time
/// order.
std::vector<Case> scored_cases(const ForecastBlock& block, std::size_t lead, ScoredHours rows);

/// Errors are forecast minus observation, in W/m².
struct Score {
  std::string site;
  std::string model;
  std::size_t lead = 0;
  ScoredHours rows = ScoredHours::kDay;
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
  /// The CRPS of the distribution fitted through the quantiles: see CrpsEstimator. Undefined for one level.
  double crps = 0;
  /// The coverage that the band should have. The band is p10 to p90 if there are both, and otherwise the
  /// outermost levels.
  double nominal = 0;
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
  /// By day, over all the leads together. Their `lead` is 0.
  std::vector<Score> over_leads;
  std::vector<QuantileScore> quantiles_over_leads;
  std::vector<LeadContest> contests;  ///< Empty unless `verify` was given several forecasters.
  std::size_t trained_rows = 0;       ///< Scored rows that the model was trained on.
  std::vector<std::string> notes;  ///< What the reader must know, such as that scored rows were trained on.
};

}  // namespace heliocast::verify
