#pragma once

// How much one arm changes another's RMSE, in percent: at one site, or at sites in general.

#include "heliocast/core/site.h"
#include "heliocast/verify/significance.h"

namespace heliocast::verify {

/// Sites within this distance of a region's centre share their weather and their climate.
inline constexpr double kRegionKm = 750;
/// With fewer regions, an effect is given for the sites' own regions, and not for sites in general.
inline constexpr std::size_t kLeastRegions = 5;

/// A region's number for each site, the largest region first. Each is centred on the site that has the most
/// unassigned ones within `radius_km`.
std::vector<std::size_t> regions_of(std::span<const Site> sites, double radius_km);

struct SiteErrors {
  std::string site;
  std::size_t region = 0;
  DailyErrors errors;
};

struct Effect {
  struct AtSite {
    std::string site;
    double percent = 0;
    double low = kUndefined;  ///< Over the days, and over the seeds if there are several.
    double high = kUndefined;
  };

  std::string a;
  std::string b;
  Change change;
  double percent = kUndefined;  ///< With several sites, from the geometric mean of b's RMSE over a's.
  double low = kUndefined;      ///< The 95% interval. It is not adjusted for the other comparisons.
  double high = kUndefined;
  double p_value = kUndefined;
  Verdict verdict = Verdict::kNoDetectableDifference;
  double difference = kUndefined;  ///< In W/m², on all the sites' rows.

  // The rest is empty for one site.
  std::vector<AtSite> sites;
  std::size_t regions = 0;
  double spread = kUndefined;  ///< The standard deviation of the sites' percentages.
  std::size_t higher = 0;      ///< How many sites have a higher RMSE with b.
  std::size_t lower = 0;
};

struct EffectOptions {
  Compared what = Compared::kRecipes;
  /// One run served all the sites, so they all share its luck.
  bool share_runs = false;
  /// Whether each site's own interval is wanted.
  bool site_intervals = false;
};

/// One effect for each pair, with no verdict until judge_effects() has seen it. Sites with no rows are passed
/// over.
std::vector<Effect> effects_of(std::span<const SiteErrors> sites, std::span<const ArmPair> pairs,
                               EffectOptions options);

/// Gives verdicts. With no true effects, the chance of any in the family is about 5%.
void judge_effects(std::span<Effect* const> family);
void judge_effects(std::vector<Effect>& family);

}  // namespace heliocast::verify
