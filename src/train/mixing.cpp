#include "train/mixing.h"

#include <algorithm>
#include <cmath>

#include "heliocast/core/parallel.h"
#include "heliocast/model/forecasters/mixture.h"
#include "heliocast/model/members.h"

namespace heliocast::train {
namespace {

using dataset::Role;

// Beside CLIPER, the days after which learners have half of their weight, and all of it.
constexpr double kHalfBesideCliper = 25;
constexpr double kEnoughBesideCliper = 120;

constexpr std::size_t kMostIssues = 6000;

/// By group of leads, the learners' share that gives the least squared error on the validation rows.
std::vector<double> best_shares(const model::Model& model, std::span<const dataset::TrainingFrame> sites,
                                bool with_runs, Device device) {
  const model::Blend own = model::load_blend(model, networks_on(device));
  const std::unique_ptr<model::Forecaster> prior = model::load_prior(model, networks_on(device));
  const std::size_t leads = model.config.leads;
  using Sums = std::vector<std::array<double, 2>>;  // By group, the two sums of least squares.
  std::vector<Sums> by_site(sites.size(), Sums(model::lead_group(leads) + 1));
  parallel_for(sites.size(), [&](std::size_t site) {
    const std::vector<Role>& roles = sites[site].roles;
    TimeSeries series = sites[site].frame.series;
    series.weather.resize(with_runs ? series.weather.size() : 0);
    const dataset::Frame frame = sites[site].frame.with_series(std::move(series));
    std::vector<std::size_t> issues = frame.usable_issues();
    std::erase_if(issues, [&](std::size_t issue) {
      return issue + leads >= roles.size() ||
             std::ranges::count(std::span(roles).subspan(issue + 1, leads), Role::kValidation) == 0;
    });
    model::ForecastRequest request{&frame, &model.sites[site].calibration.climate};
    std::ranges::sample(issues, std::back_inserter(request.issues),
                        kMostIssues * 24 / std::max<std::size_t>(leads, 24) / sites.size() + 1,
                        std::mt19937_64(site));
    const model::ForecastAnswer ours = own.forecast({&request, 1}, false)[0];
    request.issues = ours.issues;
    const std::vector<float> theirs = prior->forecast({&request, 1}, false)[0].sets[0].values;
    for (std::size_t index = 0; index < theirs.size(); ++index) {
      const std::size_t lead = index % leads + 1;
      const std::size_t row = ours.issues[index / leads] + lead;
      if (const float truth = frame.series.observed().truth(row);
          roles[row] == Role::kValidation && !std::isnan(truth)) {
        const double gap = ours.sets[0].values[index] - theirs[index];
        auto& [agreement, distance] = by_site[site][model::lead_group(lead)];
        agreement += gap * (truth - theirs[index]);
        distance += gap * gap;
      }
    }
  });
  std::vector<double> shares(by_site[0].size());
  for (std::size_t group = 0; group < shares.size(); ++group) {
    double agreement = 0;
    double distance = 1e-9;
    for (const Sums& sums : by_site) {
      agreement += sums[group][0];
      distance += sums[group][1];
    }
    shares[group] = std::clamp(agreement / distance, 0.0, 1.0);
  }
  return shares;
}

/// A year's validation rows give a very noisy share, and one that is too high, since they share their
/// seasons' luck with the training rows. So it counts only with the years, and otherwise a share that is
/// usual for so many days holds. Learners gain much sooner on `global` where there are runs to learn.
double share_beside_global(double fitted, double days, bool has_runs) {
  constexpr double kYear = 365;
  const double usual = has_runs ? 0.9 * trust_after(days, kYear / 4) : days / (days + 3 * kYear);
  return std::lerp(usual, fitted, days / (days + 2 * kYear));
}

}  // namespace

LearningDays::LearningDays(std::span<const dataset::TrainingFrame> sites, std::size_t leads) {
  for (const auto& [frame, roles] : sites) {
    std::vector<bool> has_run(frame.size());
    for (const auto& runs : frame.series.weather) {
      const std::vector<bool> served = dataset::issues_with_run(*runs, frame.series.grid, leads);
      std::transform(served.begin(), served.end(), has_run.begin(), has_run.begin(), std::logical_or());
    }
    // Days are counted, and not rows, since some files leave out the night.
    for (const RowRange day : solar_days(frame.series.site, frame.series.grid)) {
      const auto first = roles.begin() + static_cast<std::ptrdiff_t>(day.first);
      if (std::any_of(first, first + static_cast<std::ptrdiff_t>(day.size()),
                      [](Role role) { return role != Role::kNone; })) {
        ++of_readings;
        with_runs += has_run[day.first + day.size() / 2] ? 1 : 0;
      }
    }
  }
  of_readings /= std::sqrt(sites.size());
  with_runs /= std::sqrt(sites.size());
}

void fit_mixture(model::Model& model, std::span<const dataset::TrainingFrame> sites, LearningDays days,
                 Device device) {
  const bool beside_global = model.config.prior == model::Prior::kGlobal;
  if (!beside_global &&
      (model.config.prior == model::Prior::kNone || days.of_readings >= kEnoughBesideCliper)) {
    return;
  }
  const bool has_weather = model.reads_weather();
  const std::vector<double> from_history = best_shares(model, sites, false, device);
  const std::vector<double> with_runs =
      model.layout.weather.empty() ? from_history : best_shares(model, sites, true, device);
  model::Array weights{{std::ssize(kBasisNames), std::ssize(from_history)}};
  for (const Basis basis : {Basis::kBoth, Basis::kHistory, Basis::kWeather, Basis::kNeither}) {
    const bool has_run = has_weather && (basis == Basis::kBoth || basis == Basis::kWeather);
    const std::vector<double>& shares = has_run ? with_runs : from_history;
    const auto weight_for = [&](double share) -> double {
      if (has_run && model.layout.weather.empty()) {
        return 0;  // Learners that read no runs must not dilute a prior that does.
      }
      return beside_global
                 ? share_beside_global(share, has_run ? days.with_runs : days.of_readings, has_run)
                 : std::lerp(has_run ? share / 2 : 0, 1, trust_after(days.of_readings, kHalfBesideCliper));
    };
    for (const double share : shares) {
      // With no recent reading, every lead is like a long one.
      weights.values.push_back(
          static_cast<float>(weight_for(basis >= Basis::kWeather ? shares.back() : share)));
    }
  }
  model.arrays[model::kMixtureWeights] = std::move(weights);
}

void settle_mixture(model::Model& model, const model::Model& start, double step) {
  const model::Arrays earlier = model::take_under(start.arrays, "mixture");
  if (const model::Arrays fitted = model::take_under(model.arrays, "mixture");
      !earlier.empty() && !fitted.empty()) {
    model::put_under(model.arrays, "mixture", model::interpolate(earlier, fitted, step));
  }
}

}  // namespace heliocast::train
