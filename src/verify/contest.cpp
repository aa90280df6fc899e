#include "heliocast/verify/contest.h"

#include <algorithm>

#include "verify/sample.h"

namespace heliocast::verify {

void Contest::add(const ForecastBlock& block) {
  if (forecasters_.size() < 2) {
    return;
  }
  const std::size_t leads = block.forecasts[0].leads;
  if (sites_.empty() || sites_.back().name != block.site.name) {
    sites_.push_back(block.site);
    errors_.emplace_back(over_leads_ ? 1 : leads + 1, DailyErrors::of(forecasters_, 1));
  }
  for (std::size_t lead = 1; lead <= leads; ++lead) {
    add_cases(errors_.back()[over_leads_ ? 0 : lead], block, scored_cases(block, lead, ScoredHours::kDay));
  }
}

std::vector<LeadContest> Contest::result() const {
  std::vector<ArmPair> pairs;
  for (std::size_t a = 0; a < forecasters_.size(); ++a) {
    for (std::size_t b = a + 1; b < forecasters_.size(); ++b) {
      pairs.push_back({a, b});
    }
  }
  const std::vector<std::size_t> regions = regions_of(sites_, kRegionKm);
  std::vector<LeadContest> contests;
  for (std::size_t lead = 0;
       std::ranges::any_of(errors_, [&](const auto& site) { return lead < site.size(); }); ++lead) {
    std::vector<SiteErrors> sites;
    DailyErrors pooled;
    for (std::size_t site = 0; site < sites_.size(); ++site) {
      if (lead < errors_[site].size()) {
        pooled += sites.emplace_back(sites_[site].name, regions[site], errors_[site][lead]).errors;
      }
    }
    if (!pooled.days.empty()) {
      contests.push_back({lead,

                          compare(pooled, pairs, Compared::kForecasts),
                          effects_of(sites, pairs, {Compared::kForecasts})});
      judge_effects(contests.back().effects);
    }
  }
  return contests;
}

}  // namespace heliocast::verify
