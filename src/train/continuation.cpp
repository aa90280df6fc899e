#include "train/continuation.h"

#include <algorithm>

#include <cmath>
#include <map>

#include "heliocast/core/error.h"
#include "heliocast/model/members.h"
#include "heliocast/model/site_directory.h"
#include "train/blending.h"
#include "train/learners.h"

namespace heliocast::train {
namespace {

using dataset::Role;
using model::Arrays;

/// Another site's day counts for this much of one's own, so that a model can still adapt to a new site.
constexpr double kWeightElsewhere = 0.25;
/// At a new site, the mean of the other sites' constants counts for this many days.
constexpr double kDaysOfOtherSites = 30;
/// A learner may be trained from scratch if at least this share of the earlier data is given again.
constexpr double kNearlyAll = 0.9;
constexpr double kSmallStep = 0.25;

double in_days(Seconds duration) { return duration / (1.0 * kDay); }

double days_in(std::span<const Period> periods) {
  double days = 0;
  for (const Period period : periods) {
    days += in_days(period.until - period.from);
  }
  return days;
}

/// How far a site's constants move towards those of the rows given.
double share_at_site(const Evidence& at_site) {
  return at_site.earlier > 0 ? at_site.fresh_share() : at_site.fresh / (at_site.fresh + kDaysOfOtherSites);
}

/// Copies the roles of the rows in `period`, and gives their span. It is empty if none has a role.
Period assign_roles(std::vector<Role>& roles, const TimeSeries& series, Period period,
                    const dataset::SplitOptions& split) {
  const std::vector<Role> part = dataset::split_rows(series, period, split);
  Period span{Time::max(), Time::min()};
  for (std::size_t row = series.grid.rows_before(period.from); row < series.grid.rows_before(period.until);
       ++row) {
    roles[row] = part[row];
    if (part[row] != Role::kNone) {
      span = {std::min(span.from, series.grid.time(row)), series.grid.time(row + 1)};
    }
  }
  return span;
}

bool has_all_learners(const model::Config& config, const model::Model& start) {
  return std::ranges::none_of(model::members_of(config), [&](const model::Member& member) {
    return model::take_under(start.arrays, member.name).empty();
  });
}

/// How much less squared error `model` has than `start` on the validation rows, in standard errors over their
/// days.
double gain_over(const model::Model& model, const model::Model& start, const dataset::WindowSet& windows,
                 Device device) {
  constexpr std::size_t kLeads = 24;
  constexpr std::size_t kLeastDays = 8;
  std::mt19937_64 random(1);
  const std::vector<dataset::IssueLead> pairs =
      dataset::examples(windows, windows.issues, Role::kValidation, kLeads, random);
  const std::vector<float> after = model::load_blend(model, networks_on(device)).errors(windows, pairs);
  const std::vector<float> before = model::load_blend(start, networks_on(device)).errors(windows, pairs);
  std::map<std::size_t, double> by_day;
  for (std::size_t index = 0; index < pairs.size(); ++index) {
    by_day[windows.target(pairs[index]).original_row / (kDay / model.config.step)] +=
        before[index] * before[index] - after[index] * after[index];
  }
  double sum = 0;
  double squares = 0;
  for (const auto& [day, gain] : by_day) {
    sum += gain;
    squares += gain * gain;
  }
  const auto days = static_cast<double>(by_day.size());
  const double standard_error = std::sqrt((squares - sum * sum / days) / (days - 1) * days);
  return by_day.size() < kLeastDays ? std::copysign(1, sum) : sum / standard_error;
}

/// The full step is taken only where validation over the old rows and the new shows it to be clearly better.
/// With no new rows the user asked only for more training, and any gain will do.
double supported_step(const model::Model& model, const model::Model& start, const dataset::WindowSet& windows,
                      const Evidence& evidence, Device device) {
  constexpr double kClearGain = 3;
  const bool better = evidence.revalidated > 0 &&
                      gain_over(model, start, windows, device) > (evidence.fresh > 0 ? kClearGain : 0);
  return better ? evidence.validated_share() : evidence.fresh_share();
}

/// After a small step the model has hardly learned the new rows, so all of them can calibrate it. The day or
/// two of validation among them would give bands that are too narrow.
dataset::WindowSet validating_on_fresh_rows(dataset::WindowSet windows, const Evidence& evidence) {
  for (dataset::Interval& row : windows.intervals) {
    row.role =
        evidence.is_fresh[row.original_row] && row.role != Role::kNone ? Role::kValidation : Role::kNone;
  }
  return windows;
}

}  // namespace

double Evidence::fresh_share() const {
  constexpr double kDaysCountingHalf = 14;
  const double counted = fresh * fresh / (fresh + kDaysCountingHalf);
  return counted / (earlier + counted);
}

Evidence& Evidence::operator+=(const Evidence& other) {
  earlier += other.earlier;
  revalidated += other.revalidated;
  fresh += other.fresh;
  is_fresh.insert(is_fresh.end(), other.is_fresh.begin(), other.is_fresh.end());
  return *this;
}

ContinuedRows continue_rows(const TimeSeries& series, const std::vector<Period>& earlier,
                            const dataset::SplitOptions& earlier_split, const dataset::SplitOptions& split) {
  ContinuedRows rows{dataset::split_rows(series, {}, {}), {}, {.earlier = days_in(earlier)}};
  const Grid& grid = series.grid;
  rows.evidence.is_fresh.resize(grid.size);
  const auto add_new = [&](Period gap) {
    if (const Period span = assign_roles(rows.roles, series, gap, split); span.from < span.until) {
      rows.trained.push_back(span);
      for (std::size_t row = grid.rows_before(span.from); row < grid.rows_before(span.until); ++row) {
        rows.evidence.is_fresh[row] = rows.roles[row] != Role::kNone;
      }
    }
  };
  Time known_until = Time::min();
  for (const Period span : earlier) {
    add_new({known_until, span.from});
    // Splitting the same rows again recovers the earlier training's validation rows. Splitting only a part of
    // them would not.
    std::vector<Role> roles = rows.roles;
    if (const Period found = assign_roles(roles, series, span, earlier_split);
        found.from == span.from && found.until == span.until) {
      rows.roles = std::move(roles);
      rows.evidence.revalidated += in_days(span.until - span.from);
    }
    rows.trained.push_back(span);
    known_until = span.until;
  }
  add_new({.from = known_until});
  const std::vector<bool>& is_fresh = rows.evidence.is_fresh;
  rows.evidence.fresh = in_days(grid.step * std::count(is_fresh.begin(), is_fresh.end(), true));
  return rows;
}

physics::Turbidity weigh_turbidity(const model::SiteProfile& earlier, const physics::Turbidity& fitted,
                                   const Evidence& at_site) {
  physics::Turbidity weighed = earlier.calibration.turbidity;
  if (at_site.earlier > 0 && at_site.fresh_share() < kSmallStep) {
    return weighed;
  }
  for (std::size_t month = 0; month < weighed.monthly.size(); ++month) {
    // At a new site, the nearest months say more than the other sites do.
    if (at_site.earlier > 0 ? fitted.measured[month] : fitted.measured.any()) {
      weighed.monthly[month] =
          std::lerp(weighed.monthly[month], fitted.monthly[month], share_at_site(at_site));
    }
  }
  return weighed;
}

model::Climate weigh_climate(const model::SiteProfile& earlier, model::Climate fitted,
                             const Evidence& at_site) {
  return model::between(earlier.calibration.climate, std::move(fitted), share_at_site(at_site));
}

Evidence evidence_elsewhere(const model::Model& start, std::span<const io::Reading> given) {
  const model::SiteDirectory directory(start.sites);
  std::vector<bool> is_given(start.sites.size());
  for (const io::Reading& reading : given) {
    if (const model::SiteProfile* known = directory.find(reading.series.site)) {
      is_given[known - start.sites.data()] = true;
    }
  }
  Evidence evidence;
  for (std::size_t site = 0; site < start.sites.size(); ++site) {
    evidence.earlier += is_given[site] ? 0 : kWeightElsewhere * days_in(start.sites[site].trained);
  }
  return evidence;
}

void keep_earlier_sites(model::Model& model, const model::Model& start) {
  const model::SiteDirectory directory(start.sites);
  std::vector<bool> replaced(start.sites.size());
  for (const model::SiteProfile& site : model.sites) {
    // A lone site is named after its first file, so its name means little. In a fleet, a new name is a new
    // site, however near it is to a known one.
    if (const model::SiteProfile* known = directory.find(site.site);
        known != nullptr && (start.sites.size() == 1 || known->site.name == site.site.name)) {
      replaced[known - start.sites.data()] = true;
    }
  }
  for (std::size_t site = 0; site < start.sites.size(); ++site) {
    if (!replaced[site]) {
      model.sites.push_back(start.sites[site]);
    }
  }
}

void require_learners(const model::Config& config, const model::Model& start, const Evidence& evidence) {
  if (!has_all_learners(config, start) && evidence.validated_share() < kNearlyAll) {
    throw InputError(
        "--init: the config has a learner that the starting model lacks, and it would know only today's "
        "rows; give all the data that the model was trained on too, or keep its `model` and `networks`");
  }
}

void require_same_weather(const model::Model& start, std::span<const io::Reading> sites) {
  const bool has_runs =
      std::ranges::any_of(sites, [](const io::Reading& site) { return !site.series.weather.empty(); });
  if (start.config.features.weather_runs && !start.config.reference && has_runs != start.reads_weather()) {
    throw InputError(
        "--init: a model keeps its inputs, and this one was trained {} weather runs; {} --weather, or train "
        "without --init",
        has_runs ? "without" : "with", has_runs ? "leave out" : "give");
  }
}

double settle_continued(model::Model& model, const model::Model& start, const dataset::WindowSet& windows,
                        const Evidence& evidence, Device device) {
  fit_blend(model, windows, device);
  if (!has_all_learners(model.config, start)) {
    return 1;
  }
  const double step = supported_step(model, start, windows, evidence, device);
  for (const auto& [kind, name] : model::members_of(model.config)) {
    const Arrays before = model::take_under(start.arrays, name);
    const Arrays after = model::take_under(model.arrays, name);
    const auto move_towards = kind == model::LearnerKind::kTrees ? shrink_added_trees : model::interpolate;
    model::put_under(model.arrays, name, after.empty() ? before : move_towards(before, after, step));
  }
  if (step < kSmallStep) {
    fit_blend(model, validating_on_fresh_rows(windows, evidence), device);
  } else {
    fit_blend(model, windows, device);
  }
  const Arrays fitted = model::take_under(model.arrays, "blend");
  Arrays earlier = model::take_under(start.arrays, "blend");
  earlier.insert(fitted.begin(), fitted.end());  // A model of an earlier format lacks some.
  model::put_under(model.arrays, "blend", model::interpolate(earlier, fitted, step));
  return step;
}

}  // namespace heliocast::train
