#pragma once

#include "heliocast/core/forecast_block.h"
#include "heliocast/verify/effects.h"

namespace heliocast::verify {

/// Every pair of some forecasters at one lead, by day.
struct LeadContest {
  std::size_t lead = 0;  ///< 0 for all the leads together.

  std::vector<Comparison> comparisons;  ///< On all the sites' rows.
  std::vector<Effect> effects;          ///< With several sites, for sites in general.
};

/// Compares the first few forecasters of a stream of blocks.
class Contest {
 public:
  Contest(std::vector<std::string> forecasters, bool over_leads)
      : forecasters_(std::move(forecasters)), over_leads_(over_leads) {}

  /// The block has its references. A site's blocks come together, and in time order.
  void add(const ForecastBlock& block);

  /// Leads with no daytime row are left out.
  [[nodiscard]] std::vector<LeadContest> result() const;

 private:
  std::vector<std::string> forecasters_;
  bool over_leads_;
  std::vector<Site> sites_;
  std::vector<std::vector<DailyErrors>> errors_;  ///< [site][lead]
};

}  // namespace heliocast::verify
