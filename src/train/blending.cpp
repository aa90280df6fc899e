#include "train/blending.h"

#include <algorithm>
#include <cmath>

#include "heliocast/model/members.h"
#include "heliocast/train/train.h"

namespace heliocast::train {
namespace {

using dataset::IssueLead;
using dataset::WindowSet;

// These two bound the work at fine steps and on many rows.
constexpr std::size_t kCalibrationLeads = 48;
constexpr std::size_t kCalibrationPairs = 4'000'000;  // Before those in the dark or in training are left out.
constexpr std::size_t kLeastCalibrationRows = 30;
// Forecasts without a run or without readings are rarer in the validation rows, and say little of one lead
// alone.
constexpr std::size_t kLeastFallbackRows = 600;
// The validation rows are few and were also used for early stopping, so the weight that fits them best is
// shrunk this far towards one half.
constexpr double kShrinkage = 0.5;

/// Least squares in W/m² for the first part's share.
std::vector<float> fit_weights(const model::PartOutputs& outputs, const WindowSet& windows,
                               std::span<const IssueLead> pairs) {
  const std::size_t groups = model::lead_group(windows.leads) + 1;
  std::vector<double> agreement(groups);
  std::vector<double> distance(groups);
  for (std::size_t index = 0; index < pairs.size(); ++index) {
    const double scale = windows.target(pairs[index]).scale;
    const double second = outputs.points.back()[index];
    const double gap = scale * (outputs.points.front()[index] - second);
    agreement[model::lead_group(pairs[index].lead)] +=
        gap * scale * (windows.wanted_output(pairs[index]) - second);
    distance[model::lead_group(pairs[index].lead)] += gap * gap;
  }
  std::vector<float> weights(groups);
  std::ranges::transform(agreement, distance, weights.begin(), [](double above, double below) {
    return below > 0 ? std::lerp(std::clamp(above / below, 0.0, 1.0), 0.5, kShrinkage) : 1;
  });
  return weights;
}

/// Split conformal calibration: the shift that puts the right share of a lead's daytime rows under each
/// quantile. A lead with too few rows takes in its neighbours'.
std::vector<float> fit_shifts(const model::PartOutputs& outputs, const WindowSet& windows,
                              std::span<const IssueLead> pairs, std::span<const float> weights,
                              const std::vector<double>& levels, Basis basis) {
  std::vector<std::size_t> cases;
  std::vector<float> errors;
  for (std::size_t index = 0; index < pairs.size(); ++index) {
    const IssueLead pair = pairs[index];
    // Simulated outages would widen the band of a forecast that has all its sources.
    const bool counts = basis != Basis::kBoth || pair.issue < windows.first_copied_row;
    if (counts && windows.target(pair).daytime && windows.basis(pair) == basis) {
      cases.push_back(index);
      errors.push_back(windows.wanted_output(pair) -
                       outputs.blended(index, weights[model::lead_group(pair.lead)]));
    }
  }
  const std::size_t least = basis == Basis::kBoth ? kLeastCalibrationRows : kLeastFallbackRows;
  std::vector<float> shifts(windows.leads * levels.size());
  for (std::size_t level = 0; level < levels.size(); ++level) {
    std::vector<std::vector<float>> misses(windows.leads);
    for (std::size_t number = 0; number < cases.size(); ++number) {
      misses[pairs[cases[number]].lead - 1].push_back(errors[number] -
                                                      outputs.spreads[cases[number] * levels.size() + level]);
    }
    for (std::size_t lead = 0; lead < windows.leads; ++lead) {
      std::vector<float> pool = misses[lead];
      // The first leads differ too much from one another to be pooled without need.
      const auto is_short = [&](std::size_t away) {
        return pool.size() < (2 * away <= lead ? least : kLeastCalibrationRows);
      };
      for (std::size_t away = 1; away < windows.leads && is_short(away); ++away) {
        for (const std::size_t other : {lead - away, lead + away}) {
          if (other < windows.leads) {
            pool.insert(pool.end(), misses[other].begin(), misses[other].end());
          }
        }
      }
      shifts[lead * levels.size() + level] = pool.empty() ? 0 : model::quantile(pool, levels[level]);
    }
  }
  return shifts;
}

/// The correlations under which the band holds as large a share of days' totals as of their hours. Matching
/// the two shares, and not aiming at a fixed one, lets the training rows count too: the validation days alone
/// are too few.
model::DayCorrelations fit_day_correlations(const model::Blend& blend, const WindowSet& windows,
                                            const std::vector<double>& levels, Seconds step) {
  constexpr std::size_t kMostIssues = 6000;
  constexpr std::size_t kLeastDays = 100;
  model::DayCorrelations correlations = model::kUsualDayCorrelations;
  if (levels.size() < 2 || step * static_cast<Seconds::rep>(windows.leads) < kDay) {
    return correlations;
  }
  std::vector<std::size_t> issues;
  std::ranges::sample(windows.issues, std::back_inserter(issues),
                      kMostIssues * 48 / std::max<std::size_t>(windows.leads, 48), std::mt19937_64(1));
  const ForecastSet set = blend.forecast(windows, issues, false)[0];
  const auto [low, high] = band_of(levels);
  struct Sample {
    std::vector<float> needed;  ///< For each day, the least correlation whose band holds its total.
    double hours = 0;
    double covered = 0;
  };
  std::array<Sample, kBasisNames.size()> samples;
  for (std::size_t issue = 0; issue < issues.size(); ++issue) {
    const std::span rows = std::span(windows.intervals).subspan(issues[issue], windows.leads + 1);
    for (auto dawn = rows.begin(); dawn != rows.end();) {
      dawn = std::find_if(std::ranges::find(dawn, rows.end(), false, &dataset::Interval::daytime), rows.end(),
                          std::mem_fn(&dataset::Interval::daytime));
      const auto dusk = std::ranges::find(dawn, rows.end(), false, &dataset::Interval::daytime);
      const RowRange leads(dawn - rows.begin(), dusk - rows.begin());
      double truth = 0;
      double covered = 0;
      for (std::size_t lead = leads.first; lead < leads.end; ++lead) {
        const float* quantiles = &set.quantiles[set.at(issue, lead) * levels.size()];
        truth += rows[lead].truth;
        covered += quantiles[low] <= rows[lead].truth && rows[lead].truth <= quantiles[high] ? 1 : 0;
      }
      if (dusk != rows.end() && !std::isnan(truth)) {
        const model::LeadSum sum(set, issue, leads, step);
        Sample& sample = samples.at(static_cast<std::size_t>(sum.basis));
        sample.needed.push_back(
            static_cast<float>(sum.correlation_for(truth < sum.total ? low : high, truth)));
        sample.hours += static_cast<double>(leads.size());
        sample.covered += covered;
      }
    }
  }
  for (std::size_t basis = 0; basis < samples.size(); ++basis) {
    if (Sample& sample = samples.at(basis); sample.needed.size() >= kLeastDays) {
      correlations.at(basis) = model::quantile(sample.needed, sample.covered / sample.hours);
    }
  }
  return correlations;
}

}  // namespace

void fit_blend(model::Model& model, const WindowSet& windows, Device device) {
  const std::vector<model::BlendPart> parts = model::load_parts(model, networks_on(device));
  if (parts.empty()) {
    throw NothingLearned();
  }
  const std::vector<double>& levels = model.config.levels;
  std::mt19937_64 random(1);
  const std::size_t leads =
      std::clamp<std::size_t>(kCalibrationPairs / windows.issues.size(), 2, kCalibrationLeads);
  const std::vector<IssueLead> pairs =
      dataset::examples(windows, windows.issues, dataset::Role::kValidation, leads, random);
  const bool needed = parts.size() > 1 || !levels.empty();
  const std::span used(pairs.data(), needed ? pairs.size() : 0);
  const model::PartOutputs outputs = model::run_parts(parts, windows, used, levels.size());
  const std::vector<float> weights = fit_weights(outputs, windows, used);
  const std::size_t bases = model::basis_count(windows.layout);
  model::Array shifts{{static_cast<std::int64_t>(bases * windows.leads), std::ssize(levels)}};
  for (std::size_t basis = 0; basis < bases; ++basis) {
    std::ranges::copy(fit_shifts(outputs, windows, used, weights, levels, static_cast<Basis>(basis)),
                      std::back_inserter(shifts.values));
  }
  model::put_under(model.arrays, "blend",
                   {{"weights", {{std::ssize(weights)}, weights}}, {"quantile_shifts", shifts}});
  const model::DayCorrelations correlations =
      fit_day_correlations(model::load_blend(model, networks_on(device)), windows, levels, model.config.step);
  model::put_under(
      model.arrays, "blend",
      {{"day_correlations", {{std::ssize(correlations)}, {correlations.begin(), correlations.end()}}}});
}

}  // namespace heliocast::train
