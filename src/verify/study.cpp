#include "heliocast/verify/study.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "heliocast/physics/sun.h"

namespace heliocast::verify {
namespace {

bool shared_by_all(const SiteForecasts& site, std::size_t row) {
  const auto has = [row](const std::vector<float>& values) { return std::isfinite(values[row]); };
  return has(site.observed) &&
         std::ranges::all_of(site.references, [&](const auto& named) { return has(named.second); }) &&
         std::ranges::all_of(site.runs, [&](const auto& arm) { return std::ranges::all_of(arm, has); });
}

/// Sites share a day, as their weather may be related.
std::chrono::sys_days solar_day(const SiteForecasts& site, std::size_t row) {
  return std::chrono::floor<std::chrono::days>(solar_time(site.site, site.grid, row));
}

/// The rows that are scored, by day.
class Sample {
 public:
  Sample(std::span<const SiteForecasts> sites, Rows rows) {
    for (const SiteForecasts& site : sites) {
      for (std::size_t row = 0; row < site.grid.size; ++row) {
        if ((rows == Rows::kAll || site.zenith[row] < physics::kDaytimeZenith) && shared_by_all(site, row)) {
          days_[solar_day(site, row)].emplace_back(&site, row);
          period_ = {std::min(period_.from, site.grid.time(row)),
                     std::max(period_.until, site.grid.time(row + 1))};
          ++size_;
        }
      }
    }
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t days() const { return days_.size(); }
  [[nodiscard]] Period period() const { return period_; }

  /// `pick(site, seed)` gives a forecast by row.
  template <typename Pick>
  [[nodiscard]] DailyErrors errors(const std::string& name, std::size_t seeds, const Pick& pick) const {
    DailyErrors errors{name, {}, std::vector<std::vector<double>>(seeds)};
    for (const auto& [day, rows] : days_) {
      errors.counts.push_back(static_cast<double>(rows.size()));
      for (std::size_t seed = 0; seed < seeds; ++seed) {
        double& total = errors.squared[seed].emplace_back();
        for (const auto& [site, row] : rows) {
          total += std::pow(double{pick(*site, seed)[row]} - site->observed[row], 2);
        }
      }
    }
    return errors;
  }

 private:
  std::map<std::chrono::sys_days, std::vector<std::pair<const SiteForecasts*, std::size_t>>> days_;
  Period period_{Time::max(), Time::min()};
  std::size_t size_ = 0;
};

/// Fills one kind of RMSE in each run and arm.
std::vector<DailyErrors> score_arms(const Sample& sample, std::vector<Arm>& arms, double Run::* of_run,
                                    Spread Arm::* of_arm) {
  std::vector<DailyErrors> errors;
  for (std::size_t index = 0; index < arms.size(); ++index) {
    Arm& arm = arms[index];
    errors.push_back(sample.errors(
        arm.name, arm.runs.size(),
        [index](const SiteForecasts& site, std::size_t seed) { return std::span(site.runs[index][seed]); }));
    std::vector<double> values(arm.runs.size());
    for (std::size_t seed = 0; seed < arm.runs.size(); ++seed) {
      values[seed] = arm.runs[seed].*of_run = errors.back().rmse(seed);
    }
    arm.*of_arm = spread(values);
  }
  return errors;
}

double reference_rmse(const Sample& sample, std::size_t index) {
  const auto pick = [index](const SiteForecasts& site, std::size_t /*seed*/) {
    return std::span(site.references[index].second);
  };
  return sample.errors("", 1, pick).rmse(0);
}

void add_skills(Findings& findings) {
  const auto cliper = std::ranges::find(findings.references, kSkillReference, &Reference::name);
  const double rmse = cliper != findings.references.end() && cliper->rmse > 0 ? cliper->rmse : kUndefined;
  for (Reference& reference : findings.references) {
    reference.skill = 1 - reference.rmse / rmse;
  }
  for (Arm& arm : findings.arms) {
    arm.skill = 1 - arm.rmse.mean / rmse;
  }
}

}  // namespace

Findings find(std::span<const SiteForecasts> sites, std::vector<Arm> arms, std::span<const Pair> pairs) {
  const Sample day(sites, Rows::kDay);
  const Sample all(sites, Rows::kAll);
  Findings findings{.site = sites.size() == 1 ? sites[0].site.name : std::string(kPooledSite),
                    .n = day.size(),
                    .n_all = all.size(),
                    .days = day.days(),
                    .period = all.period(),
                    .arms = std::move(arms)};
  findings.comparisons = compare(score_arms(day, findings.arms, &Run::rmse, &Arm::rmse), pairs);
  findings.comparisons_all = compare(score_arms(all, findings.arms, &Run::rmse_all, &Arm::rmse_all), pairs);
  for (std::size_t index = 0; index < sites[0].references.size(); ++index) {
    findings.references.push_back(
        {sites[0].references[index].first, reference_rmse(day, index), reference_rmse(all, index)});
  }
  add_skills(findings);
  return findings;
}

}  // namespace heliocast::verify
