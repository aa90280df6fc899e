#pragma once

// Scores as running sums, so that forecasts can stream past and need not be kept.

#include "heliocast/verify/scores.h"

namespace heliocast::verify {

/// Sums over the scored rows of one forecaster at one lead.
struct ScoreSums {
  std::string model;
  std::size_t lead = 0;
  ScoredHours rows = ScoredHours::kDay;
  double n = 0, error = 0, absolute = 0, squared = 0, observed = 0, observed_squared = 0;
  double reference_squared = 0;  ///< CLIPER's squared errors, on the same rows.
  double nominal = 0, quantile_n = 0, pinball = 0, crps = 0, covered = 0, width = 0;
};

/// What one block adds to its site's scores. Blocks can be tallied in parallel.
struct BlockTally {
  /// The block needs at least one forecaster.
  explicit BlockTally(const ForecastBlock& block);

  Grid grid;
  std::vector<ScoreSums> sums;  ///< By lead, hours and forecaster.
  /// [lead][daytime row]: the first forecaster's squared error less CLIPER's.
  std::vector<std::vector<double>> differences;
  std::vector<bool> is_scored;  ///< By row, at any lead.
};

struct TrainedRows {
  std::size_t scored = 0;  ///< The rows that are scored at any lead.
  std::size_t count = 0;   ///< Those of them that were trained on.
  Time until;              ///< The end of the last period that holds one.
};

/// The running sums of one site.
class SiteScores {
 public:
  /// `grid` holds every row that is scored.
  SiteScores(std::string site, const Grid& grid)
      : site_(std::move(site)), grid_(grid), is_scored_(grid.size) {}

  /// Tallies must be added in time order, and all must have the same forecasters and leads.
  void add(const BlockTally& tally);

  [[nodiscard]] TrainedRows trained_rows(std::span<const Period> trained) const;

 private:
  friend class Scorer;

  std::string site_;
  Grid grid_;
  std::vector<bool> is_scored_;
  std::vector<ScoreSums> sums_;
  std::vector<DieboldMariano> tests_;  ///< By lead.
};

/// Gathers the sites' scores, and pools them by forecaster and lead.
class Scorer {
 public:
  /// The first forecaster learned from the site's rows in the periods `trained`.
  void add(const SiteScores& site, std::span<const Period> trained = {});
  [[nodiscard]] Evaluation result() const;

 private:
  Evaluation sites_;
  std::vector<ScoreSums> pooled_;
  std::size_t site_count_ = 0;
};

}  // namespace heliocast::verify
