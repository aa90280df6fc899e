#include "heliocast/verify/study.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "heliocast/verify/diagnostics.h"
#include "verify/sample.h"

namespace heliocast::verify {
namespace {

/// Whether a site's row is wanted.
using RowFilter = std::function<bool(std::size_t site, std::size_t row)>;

/// The rows of a study that are scored.
class Sample {
 public:
  Sample(std::span<const ForecastBlock> sites, std::span<const Arm> arms, ScoredHours rows) : sites_(sites) {
    std::vector<std::string> names(arms.size());
    std::ranges::transform(arms, names.begin(), &Arm::name);
    no_errors_ = DailyErrors::of(names, arms[0].runs.size());
    std::vector<Site> places;
    for (const ForecastBlock& site : sites) {
      cases_.push_back(scored_cases(site, site.forecasts[0].first_lead, rows));
      places.push_back(site.site);
    }
    regions_ = regions_of(places, kRegionKm);
  }

  [[nodiscard]] std::size_t runs() const { return no_errors_.arms.size() * no_errors_.seeds(); }

  [[nodiscard]] Period period() const {
    Period period{Time::max(), Time::min()};
    for (std::size_t site = 0; site < sites_.size(); ++site) {
      if (const Grid& grid = sites_[site].grid; !cases_[site].empty()) {
        period = {std::min(period.from, grid.time(cases_[site].front().row)),
                  std::max(period.until, grid.time(cases_[site].back().row + 1))};
      }
    }
    return period;
  }

  [[nodiscard]] std::vector<SiteErrors> arm_errors(const RowFilter& keeps = {}) const {
    return errors(no_errors_, 0, keeps);
  }

  [[nodiscard]] double rmse_of_set(std::size_t set, const RowFilter& keeps = {}) const {
    return pooled(errors(DailyErrors::of({{""}}, 1), set, keeps)).rmse(0);
  }

  /// Sites share a day, as their weather may be related.
  static DailyErrors pooled(std::span<const SiteErrors> sites) {
    DailyErrors sum;
    std::ranges::for_each(sites, [&](const SiteErrors& site) { sum += site.errors; });
    return sum;
  }

 private:
  [[nodiscard]] std::vector<SiteErrors> errors(const DailyErrors& none, std::size_t first_set,
                                               const RowFilter& keeps) const {
    std::vector<SiteErrors> all;
    for (std::size_t site = 0; site < sites_.size(); ++site) {
      std::vector<Case> cases = cases_[site];
      std::erase_if(cases, [&](const Case& one) { return keeps && !keeps(site, one.row); });
      add_cases(all.emplace_back(sites_[site].site.name, regions_[site], none).errors, sites_[site], cases,
                first_set);
    }
    return all;
  }

  std::span<const ForecastBlock> sites_;
  DailyErrors no_errors_;
  std::vector<std::vector<Case>> cases_;
  std::vector<std::size_t> regions_;
};

/// Fills one kind of RMSE in each run and arm.
void score_arms(const DailyErrors& errors, std::vector<Arm>& arms, double SeedRun::* of_run,
                Spread Arm::* of_arm) {
  for (std::size_t arm = 0; arm < arms.size(); ++arm) {
    std::vector<double> values(errors.seeds());
    for (std::size_t seed = 0; seed < values.size(); ++seed) {
      values[seed] = arms[arm].runs[seed].*of_run = errors.rmse(arm, seed);
    }
    arms[arm].*of_arm = spread(values);
  }
}

void add_skills(Findings& findings) {
  const auto cliper = std::ranges::find(findings.references, kSkillReference, &ReferenceScore::name);
  const double rmse = cliper != findings.references.end() && cliper->rmse > 0 ? cliper->rmse : kUndefined;
  for (ReferenceScore& reference : findings.references) {
    reference.skill = 1 - reference.rmse / rmse;
  }
  for (Arm& arm : findings.arms) {
    arm.skill = 1 - arm.rmse.mean / rmse;
  }
}

/// A way to sort rows into subsets.
struct Sorting {
  std::string by;
  std::vector<std::string> names;
  /// An index into `names`, or -1.
  std::function<int(std::size_t site, std::size_t row)> subset_of;
  bool is_of_sites = false;
};

/// From 0 for winter to 3 for autumn. Winter is December to February in the north, and June to August in the
/// south.
int season_at(const ForecastBlock& site, std::size_t row) {
  const unsigned month{std::chrono::year_month_day(solar_date(site.site, site.grid.middle(row))).month()};
  return static_cast<int>((month + (site.site.latitude < 0 ? 6 : 0)) % 12 / 3);
}

std::vector<Sorting> sortings(std::span<const ForecastBlock> sites, const SiteTraits& traits) {
  const auto number = [](const auto& kind) { return kind ? static_cast<int>(*kind) : -1; };
  const std::set<std::string> distinct(traits.groups.begin(), traits.groups.end());
  const std::vector<std::string> groups(distinct.begin(), distinct.end());
  return {{traits.grouped_by, groups,
           [groups, &traits](std::size_t site, std::size_t) {
             return static_cast<int>(std::ranges::lower_bound(groups, traits.groups[site]) - groups.begin());
           },
           true},
          {"sky",
           {"overcast", "broken", "clear"},
           [=](std::size_t site, std::size_t row) { return number(sky_at(sites[site], row)); }},
          {"season",
           {"winter", "spring", "summer", "autumn"},
           [=](std::size_t site, std::size_t row) { return season_at(sites[site], row); }},
          {"ramp", {"down", "none", "up"}, [=](std::size_t site, std::size_t row) {
             return number(ramp_at(sites[site], row));
           }}};
}

std::vector<Subset> subsets_of(const Sample& sample, const Sorting& sorting, std::span<const ArmPair> pairs,
                               bool share_runs, std::optional<std::size_t> cliper) {
  std::vector<Subset> subsets;
  for (int index = 0; index < std::ssize(sorting.names); ++index) {
    const RowFilter keeps = [&](std::size_t site, std::size_t row) {
      return sorting.subset_of(site, row) == index;
    };
    std::vector<SiteErrors> sites = sample.arm_errors(keeps);
    const DailyErrors pooled = Sample::pooled(sites);
    if (pooled.days.empty()) {
      continue;
    }
    // The ratio of two RMSEs over a handful of rows would be noise, and count as much as any other site's.
    constexpr std::size_t kLeastRows = 10;
    const auto has_few = [](const SiteErrors& site) { return site.errors.rows() < kLeastRows; };
    if (!std::ranges::all_of(sites, has_few)) {
      std::erase_if(sites, has_few);
    }
    Subset& subset = subsets.emplace_back(sorting.by, sorting.names[index], pooled.rows());
    for (std::size_t arm = 0; arm < pooled.arms.size(); ++arm) {
      subset.rmse.push_back(pooled.rmse(arm));
    }
    subset.reference_rmse = cliper ? sample.rmse_of_set(*cliper, keeps) : kUndefined;
    subset.is_of_sites = sorting.is_of_sites;
    subset.effects = effects_of(sites, pairs, {.share_runs = share_runs});
  }
  std::vector<Effect*> family;
  for (Subset& subset : subsets) {
    std::ranges::transform(subset.effects, std::back_inserter(family),
                           [](Effect& effect) { return &effect; });
  }
  judge_effects(family);
  return subsets;
}

}  // namespace

Findings find(std::span<const ForecastBlock> sites, std::vector<Arm> arms, std::span<const ArmPair> pairs,
              const SiteTraits* traits) {
  const Sample day(sites, arms, ScoredHours::kDay);
  const Sample all(sites, arms, ScoredHours::kAll);
  const std::vector<SiteErrors> by_site = day.arm_errors();
  const DailyErrors by_day = Sample::pooled(by_site);
  const DailyErrors at_all_hours = Sample::pooled(all.arm_errors());
  Findings findings{.site = sites.size() == 1 ? sites[0].site.name : std::string(kPooledSite),
                    .n = by_day.rows(),
                    .n_all = at_all_hours.rows(),
                    .days = by_day.days.size(),
                    .period = all.period(),
                    .arms = std::move(arms),
                    .comparisons = compare(by_day, pairs),
                    .comparisons_all = compare(at_all_hours, pairs)};
  score_arms(by_day, findings.arms, &SeedRun::rmse, &Arm::rmse);
  score_arms(at_all_hours, findings.arms, &SeedRun::rmse_all, &Arm::rmse_all);
  std::optional<std::size_t> cliper;
  for (std::size_t set = day.runs(); set < sites[0].forecasts.size(); ++set) {
    findings.references.push_back({sites[0].forecasts[set].name, day.rmse_of_set(set), all.rmse_of_set(set)});
    cliper = sites[0].forecasts[set].name == kSkillReference ? set : cliper;
  }
  add_skills(findings);
  if (traits != nullptr) {
    findings.effects = effects_of(by_site, pairs, {.share_runs = traits->share_runs, .site_intervals = true});
    judge_effects(findings.effects);
    for (const Sorting& sorting : sortings(sites, *traits)) {
      std::ranges::move(subsets_of(day, sorting, pairs, traits->share_runs, cliper),
                        std::back_inserter(findings.subsets));
    }
  }
  return findings;
}

}  // namespace heliocast::verify
