#include "heliocast/verify/study.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace heliocast::verify {
namespace {

/// The rows that are scored, by day.
class Sample {
 public:
  Sample(std::span<const ForecastBlock> sites, ScoredHours rows) {
    for (const ForecastBlock& site : sites) {
      for (const Case& one : scored_cases(site, site.forecasts[0].first_lead, rows)) {
        // Sites share a day, as their weather may be related.
        days_[solar_date(site.site, site.grid.middle(one.row))].emplace_back(&site, one);
        period_ = {std::min(period_.from, site.grid.time(one.row)),
                   std::max(period_.until, site.grid.time(one.row + 1))};
        ++size_;
      }
    }
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t days() const { return days_.size(); }
  [[nodiscard]] Period period() const { return period_; }

  /// The daily squared errors of `seeds` forecast sets, from `first_set` on.
  [[nodiscard]] DailyErrors errors(const std::string& name, std::size_t first_set, std::size_t seeds) const {
    DailyErrors errors{name, {}, std::vector<std::vector<double>>(seeds)};
    for (const auto& [day, rows] : days_) {
      errors.counts.push_back(static_cast<double>(rows.size()));
      for (std::size_t seed = 0; seed < seeds; ++seed) {
        double& total = errors.squared[seed].emplace_back();
        for (const auto& [site, one] : rows) {
          total += std::pow(
              double{site->forecasts[first_set + seed].values[one.index]} - site->observed[one.row], 2);
        }
      }
    }
    return errors;
  }

 private:
  std::map<std::chrono::sys_days, std::vector<std::pair<const ForecastBlock*, Case>>> days_;
  Period period_{Time::max(), Time::min()};
  std::size_t size_ = 0;
};

/// Fills one kind of RMSE in each run and arm.
std::vector<DailyErrors> score_arms(const Sample& sample, std::vector<Arm>& arms, double SeedRun::* of_run,
                                    Spread Arm::* of_arm) {
  std::vector<DailyErrors> errors;
  std::size_t first_set = 0;
  for (Arm& arm : arms) {
    errors.push_back(sample.errors(arm.name, first_set, arm.runs.size()));
    first_set += arm.runs.size();
    std::vector<double> values(arm.runs.size());
    for (std::size_t seed = 0; seed < arm.runs.size(); ++seed) {
      values[seed] = arm.runs[seed].*of_run = errors.back().rmse(seed);
    }
    arm.*of_arm = spread(values);
  }
  return errors;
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

}  // namespace

Findings find(std::span<const ForecastBlock> sites, std::vector<Arm> arms, std::span<const ArmPair> pairs) {
  const Sample day(sites, ScoredHours::kDay);
  const Sample all(sites, ScoredHours::kAll);
  Findings findings{.site = sites.size() == 1 ? sites[0].site.name : std::string(kPooledSite),
                    .n = day.size(),
                    .n_all = all.size(),
                    .days = day.days(),
                    .period = all.period(),
                    .arms = std::move(arms)};
  findings.comparisons = compare(score_arms(day, findings.arms, &SeedRun::rmse, &Arm::rmse), pairs);
  findings.comparisons_all =
      compare(score_arms(all, findings.arms, &SeedRun::rmse_all, &Arm::rmse_all), pairs);
  std::size_t runs = 0;
  for (const Arm& arm : findings.arms) {
    runs += arm.runs.size();
  }
  for (std::size_t set = runs; set < sites[0].forecasts.size(); ++set) {
    findings.references.push_back(
        {sites[0].forecasts[set].name, day.errors("", set, 1).rmse(0), all.errors("", set, 1).rmse(0)});
  }
  add_skills(findings);
  return findings;
}

}  // namespace heliocast::verify
