#include "heliocast/verify/effects.h"

#include <cmath>
#include <map>
#include <numeric>
#include <valarray>

#include "heliocast/verify/study.h"
#include "verify/uncertainty.h"

namespace heliocast::verify {
namespace {

using Values = std::valarray<double>;
using Sites = std::span<const SiteErrors* const>;

double squares(const Values& values) { return (values * values).sum(); }
Values centred(const Values& values) { return values - values.sum() / static_cast<double>(values.size()); }
double in_percent(double log_ratio) { return 100 * std::expm1(log_ratio); }

/// A forecast with no error at all, as in the dark, would have no logarithm.
double log_ratio(double rmse, double baseline) {
  constexpr double kLeast = 1e-6;
  return std::log((rmse + kLeast) / (baseline + kLeast));
}

/// The variance of the mean of `values` when those of a region are correlated. It is Bell and McCaffrey's
/// (2002) estimate. Its degrees of freedom and its remaining bias are those under the observed correlation
/// (Imbens and Kolesár 2016).
Uncertainty::Source from_regions(const Values& values, Sites sites) {
  const Values residuals = centred(values);
  std::map<std::size_t, std::pair<double, double>> by_region;
  for (std::size_t site = 0; site < sites.size(); ++site) {
    auto& [size, sum] = by_region[sites[site]->region];
    size += 1;
    sum += residuals[site];
  }
  Values sizes(by_region.size());
  Values sums(by_region.size());
  for (std::size_t index = 0; const auto& region : by_region) {
    std::tie(sizes[index], sums[index]) = region.second;
    ++index;
  }
  const double n = sizes.sum();
  const double estimate =
      (squares(sums) - squares(residuals)) / (squares(sizes) - n) / (squares(residuals) / n);
  const double correlation = std::isfinite(estimate) ? std::clamp(estimate, 0.0, 1.0) : 0;
  const Values variances = sizes + correlation * sizes * (sizes - 1.0);
  const Values shares = sizes / n;
  double trace = 0;
  double trace_of_square = 0;
  for (std::size_t g = 0; g < sizes.size(); ++g) {
    Values covariances = shares[g] * (variances.sum() * shares - variances) - variances[g] * shares;
    covariances[g] += variances[g];
    trace += covariances[g] / (1 - shares[g]);
    trace_of_square += (covariances * covariances / (1.0 - shares)).sum() / (1 - shares[g]);
  }
  return {(sums * sums / (1.0 - shares)).sum() / (n * n) * variances.sum() / trace,
          trace * trace / trace_of_square};
}

/// The mean square of what all sites' deviations have in common. The rest is in the spread between the sites
/// already.
double shared_squares(std::span<const Values> by_site) {
  const auto n = static_cast<double>(by_site.size());
  Values sum(by_site[0].size());
  double own = 0;
  for (const Values& deviations : by_site) {
    sum += deviations;
    own += squares(deviations);
  }
  return std::max(squares(sum) - own, 0.0) / (n * (n - 1));
}

/// The weather that the sites share, by a jackknife that leaves the same block of days out at all of them.
Uncertainty::Source from_shared_days(Sites sites, const ArmPair& pair, const DailyErrors& pooled) {
  const auto blocks = std::max<std::size_t>(static_cast<std::size_t>(std::sqrt(pooled.days.size())), 2);
  std::vector<Values> by_site;
  for (const SiteErrors* site : sites) {
    const DailyErrors& errors = site->errors;
    const auto without_each = [&](std::size_t arm) -> Values {
      Values sums(blocks);
      for (std::size_t day = 0; day < errors.days.size(); ++day) {
        const std::size_t rank =
            std::ranges::lower_bound(pooled.days, errors.days[day]) - pooled.days.begin();
        for (const std::vector<double>& squared : errors.arms[arm].squared) {
          sums[rank * blocks / pooled.days.size()] += squared[day];
        }
      }
      return std::sqrt(sums.sum() - sums);
    };
    const Values a = without_each(pair.a);
    Values ratios = without_each(pair.b);
    for (std::size_t block = 0; block < blocks; ++block) {
      ratios[block] = log_ratio(ratios[block], a[block]);
    }
    by_site.push_back(centred(ratios));
  }
  const auto degrees = static_cast<double>(blocks - 1);
  return {shared_squares(by_site) * degrees / (degrees + 1), degrees};
}

Effect::AtSite at_site(const SiteErrors& site, const ArmPair& pair, EffectOptions options, double percent) {
  if (!options.site_intervals) {
    return {site.site, percent};
  }
  const Comparison c =
      compare_pair(site.errors, pair, site.errors.seeds() > 1 ? options.what : Compared::kForecasts);
  const double margin = 100 * (c.high - c.difference) / c.baseline;
  return {site.site, percent, percent - margin, percent + margin};
}

void fill_across_sites(Effect& effect, Sites sites, const ArmPair& pair, const DailyErrors& pooled,
                       EffectOptions options) {
  const auto n = static_cast<double>(sites.size());
  const auto seeds = static_cast<double>(pooled.seeds());
  Values ratios(sites.size());
  std::vector<Values> by_seed;
  std::vector<double> percents;
  for (const SiteErrors* site : sites) {
    Values own(pooled.seeds());
    for (std::size_t seed = 0; seed < own.size(); ++seed) {
      own[seed] = log_ratio(site->errors.rmse(pair.b, seed), site->errors.rmse(pair.a, seed));
    }
    const double percent = percents.emplace_back(in_percent(ratios[by_seed.size()] = own.sum() / seeds));
    by_seed.push_back(centred(own));
    effect.sites.push_back(at_site(*site, pair, options, percent));
    effect.higher += percent > 0 ? 1 : 0;
    effect.lower += percent < 0 ? 1 : 0;
  }
  const double mean = ratios.sum() / n;
  effect.percent = in_percent(mean);
  effect.spread = spread(percents).deviation;
  if ((options.share_runs && seeds < 2) || pooled.days.size() < 4) {
    return;
  }
  Uncertainty noise = effect.regions >= kLeastRegions
                          ? Uncertainty{{from_regions(ratios, sites)}}
                          : Uncertainty{{{squares(centred(ratios)) / (n * (n - 1)), n - 1},
                                         from_shared_days(sites, pair, pooled)}};
  if (options.share_runs) {
    noise.sources.push_back({shared_squares(by_seed) / (seeds * (seeds - 1)), seeds - 1});
  }
  effect.low = in_percent(mean - noise.margin());
  effect.high = in_percent(mean + noise.margin());
  effect.p_value = noise.p_value(mean);
}

}  // namespace

std::vector<std::size_t> regions_of(std::span<const Site> sites, double radius_km) {
  constexpr std::size_t kUnassigned = SIZE_MAX;
  std::vector<std::size_t> regions(sites.size(), kUnassigned);
  std::vector<std::ptrdiff_t> neighbours(sites.size());
  const auto for_each_near = [&](std::size_t site, const auto& visit) {
    for (std::size_t other = 0; other < sites.size(); ++other) {
      if (regions[other] == kUnassigned && distance_km(sites[site], sites[other]) <= radius_km) {
        visit(other);
      }
    }
  };
  for (std::size_t site = 0; site < sites.size(); ++site) {
    for_each_near(site, [&](std::size_t) { ++neighbours[site]; });
  }
  for (std::size_t region = 0; std::ranges::count(regions, kUnassigned) > 0; ++region) {
    for_each_near(std::ranges::max_element(neighbours) - neighbours.begin(), [&](std::size_t member) {
      regions[member] = region;
      neighbours[member] = 0;
      for_each_near(member, [&](std::size_t other) { --neighbours[other]; });
    });
  }
  return regions;
}

std::vector<Effect> effects_of(std::span<const SiteErrors> sites, std::span<const ArmPair> pairs,
                               EffectOptions options) {
  DailyErrors pooled;
  std::vector<const SiteErrors*> scored;
  std::map<std::size_t, std::size_t> regions;
  for (const SiteErrors& site : sites) {
    pooled += site.errors;
    if (!site.errors.days.empty()) {
      scored.push_back(&site);
      ++regions[site.region];
    }
  }
  std::vector<Effect> effects;
  for (const ArmPair& pair : pairs) {
    Effect& effect = effects.emplace_back(pooled.arms[pair.a].name, pooled.arms[pair.b].name, pair.change);
    effect.difference = pooled.rmse(pair.b) - pooled.rmse(pair.a);
    if (scored.size() > 1) {
      effect.regions = regions.size();
      fill_across_sites(effect, scored, pair, pooled, options);
      continue;
    }
    const Comparison c = compare_pair(pooled, pair, options.what);
    effect.percent = 100 * c.difference / c.baseline;
    effect.low = 100 * c.low / c.baseline;
    effect.high = 100 * c.high / c.baseline;
    effect.p_value = c.p_value;
  }
  return effects;
}

void judge_effects(std::span<Effect* const> family) { judge(family, &Effect::percent); }

void judge_effects(std::vector<Effect>& family) {
  std::vector<Effect*> members(family.size());
  std::iota(members.begin(), members.end(), family.data());
  judge_effects(members);
}

}  // namespace heliocast::verify
