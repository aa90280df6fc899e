#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "heliocast/verify/significance.h"

namespace heliocast::verify {

/// RMSE after each epoch, in W/m². Empty for a model that is no network.
struct LearningCurve {
  std::vector<double> training;
  std::vector<double> validation;
};

struct SeedRun {
  std::uint64_t seed = 0;
  double rmse = 0;                  ///< Over daytime rows, in W/m². Undefined without daylight.
  double rmse_all = 0;              ///< Over all hours.
  double seconds = 0;               ///< The time that training took.
  LearningCurve curve;              ///< The learning curve of the first site's model.
  std::vector<std::string> models;  ///< Files, relative to the study's folder.
};

/// The mean and the sample standard deviation over seeds, which is undefined for one.
struct Spread {
  double mean = 0;
  double deviation = kUndefined;
};

Spread spread(std::span<const double> values);

struct Arm {
  std::string name;
  std::size_t parameters = 0;
  std::vector<SeedRun> runs;
  Spread rmse;
  Spread rmse_all;
  double skill = 0;    ///< Of the mean daytime RMSE over CLIPER's, as a fraction.
  double seconds = 0;  ///< The mean training time of the runs.
};

struct ReferenceScore {
  std::string name;
  double rmse = 0;
  double rmse_all = 0;
  double skill = 0;
};

/// Every arm and reference on the same rows of one site, or of all sites pooled.
struct Findings {
  std::string site;
  std::size_t n = 0;  ///< Daytime rows.
  std::size_t n_all = 0;
  std::size_t days = 0;
  Period period;  ///< From the first scored row to the end of the last.
  std::vector<Arm> arms;
  std::vector<ReferenceScore> references;
  std::vector<Comparison> comparisons;      ///< Over daytime rows.
  std::vector<Comparison> comparisons_all;  ///< The same pairs, over all hours.
};

struct Study {
  std::string name;
  std::size_t lead = 1;
  Seconds step = kHour;
  std::size_t tuning_trials = 0;  ///< The number of tuning trials for each arm.
  Findings overall;
  std::vector<Findings> sites;  ///< Empty for a study of one site.
  std::vector<std::string> notes;
};

/// Scores `arms`, whose other members the caller has filled, on the rows that all runs and references
/// forecast. Each site's block has the study's one lead. Its sets are every run of the first arm, then of the
/// second and so on, and last the references. The result has no rows, and no scores, if there are none.
Findings find(std::span<const ForecastBlock> sites, std::vector<Arm> arms, std::span<const ArmPair> pairs);

}  // namespace heliocast::verify
