#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "heliocast/verify/effects.h"
#include "heliocast/verify/scores.h"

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
  /// The mean total variation distance of its attention weights from uniform. Undefined without attention.
  double attention_distance = kUndefined;
  bool is_outside = false;  ///< Its forecasts came from files, and its runs are all the same.
};

struct ReferenceScore {
  std::string name;
  double rmse = 0;
  double rmse_all = 0;
  double skill = 0;
};

/// The daytime rows of one kind, such as those under an overcast sky, or those of some of the sites.
struct Subset {
  std::string by;  ///< `sky`, `season`, `ramp`, or a column of the site list.
  std::string name;
  std::size_t n = 0;
  std::vector<double> rmse;            ///< By arm.
  double reference_rmse = kUndefined;  ///< CLIPER's.
  std::vector<Effect> effects;         ///< Their verdicts allow for all the subsets with the same `by`.
  bool is_of_sites = false;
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
  std::vector<Effect>
      effects;  ///< The same pairs by day, in percent. With several sites, for sites in general.
  std::vector<Subset> subsets;
};

struct LeadFindings {
  std::size_t lead = 1;
  Findings overall;
  std::vector<Findings> sites;  ///< Empty for a study of one site. They have no effects or subsets.
};

/// A factor whose levels are numbers.
struct Sweep {
  struct Line {
    std::string held;               ///< The other factors' levels.
    std::vector<std::size_t> arms;  ///< One for each value.
  };

  std::string factor;
  std::vector<double> values;
  std::vector<Line> lines;
};

struct Study {
  std::string name;
  Seconds step = kHour;
  std::size_t tuning_trials = 0;  ///< The number of tuning trials for each arm.
  bool spans_leads = false;       ///< Each row has one forecast, at any lead up to the study's.
  std::string place;              ///< In words, such as `26 sites`.
  std::vector<LeadFindings> leads;
  std::vector<Sweep> sweeps;
  std::vector<std::string> notes;
};

/// What a study knows of its sites, besides their forecasts.
struct SiteTraits {
  bool share_runs = false;
  std::string grouped_by;           ///< A column of the site list, or empty.
  std::vector<std::string> groups;  ///< Each site's cell in it.
};

/// Scores `arms`, whose other members the caller has filled, on the rows that all runs and references
/// forecast. Each site's block has one lead. Its sets are every run of the first arm, then of the
/// second and so on, and last the references. The result has no rows, and no scores, if there are none.
/// Only with `traits` does it have effects and subsets.
Findings find(std::span<const ForecastBlock> sites, std::vector<Arm> arms, std::span<const ArmPair> pairs,
              const SiteTraits* traits = nullptr);

}  // namespace heliocast::verify
