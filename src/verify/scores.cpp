#include "heliocast/verify/scores.h"

#include <algorithm>
#include <cmath>

#include "heliocast/core/error.h"
#include "heliocast/physics/sun.h"
#include "heliocast/verify/significance.h"
#include "verify/crps.h"

namespace heliocast::verify {
namespace {

using Sums = Scorer::Sums;

bool gives_points(const ForecastSet& set) { return set.name != kQuantileReference; }

bool forecasts(const ForecastSet& set, std::size_t index) {
  return !gives_points(set) || std::isfinite(set.ghi[index]);
}

std::span<const float> quantiles_at(const ForecastSet& set, std::size_t index) {
  return std::span(set.quantiles).subspan(index * set.levels.size(), set.levels.size());
}

/// The cases for which every forecaster with quantiles gave them all.
std::vector<Case> with_quantiles(const Hindcast& hindcast, std::vector<Case> cases) {
  for (const ForecastSet& set : hindcast.forecasts) {
    std::erase_if(cases, [&](const Case& one) {
      return !std::ranges::all_of(quantiles_at(set, one.index), [](float q) { return std::isfinite(q); });
    });
  }
  return cases;
}

void add_points(Sums& sums, const Hindcast& hindcast, const ForecastSet& set, std::span<const Case> cases) {
  for (const Case& one : cases) {
    const double observed = hindcast.observed[one.row];
    const double error = set.ghi[one.index] - observed;
    sums.n += 1;
    sums.error += error;
    sums.absolute += std::abs(error);
    sums.squared += error * error;
    sums.observed += observed;
    sums.observed_squared += observed * observed;
  }
}

/// The indices of the band's two levels.
std::pair<std::size_t, std::size_t> band(const std::vector<double>& levels) {
  const auto index_of = [&](double level) -> std::size_t {
    return std::ranges::find_if(levels, [&](double l) { return std::abs(l - level) < 1e-6; }) -
           levels.begin();
  };
  const std::pair usual{index_of(0.1), index_of(0.9)};
  return std::max(usual.first, usual.second) < levels.size() ? usual
                                                             : std::pair{std::size_t{0}, levels.size() - 1};
}

void add_quantiles(Sums& sums, const Hindcast& hindcast, const ForecastSet& set,
                   std::span<const Case> cases) {
  const auto [low, high] = band(set.levels);
  const CrpsEstimator crps(set.levels);
  sums.nominal = set.levels[high] - set.levels[low];
  for (const Case& one : cases) {
    const double observed = hindcast.observed[one.row];
    const std::span<const float> quantiles = quantiles_at(set, one.index);
    for (std::size_t level = 0; level < quantiles.size(); ++level) {
      const double above = observed - quantiles[level];
      const double loss = above * (set.levels[level] - (above < 0 ? 1 : 0));
      sums.pinball += loss / static_cast<double>(quantiles.size());
    }
    sums.crps += crps(quantiles, observed);
    sums.quantile_n += 1;
    sums.covered += quantiles[low] <= observed && observed <= quantiles[high] ? 1 : 0;
    sums.width += quantiles[high] - quantiles[low];
  }
}

/// Adds one lead's rows to `sums`, which has an entry for each forecaster.
void add_rows(std::span<Sums> sums, const Hindcast& hindcast, std::size_t lead, Rows rows) {
  const std::vector<Case> cases = scored_cases(hindcast, lead, rows);
  const std::vector<Case> banded = rows == Rows::kDay ? with_quantiles(hindcast, cases) : std::vector<Case>{};
  for (std::size_t model = 0; model < sums.size(); ++model) {
    const ForecastSet& set = hindcast.forecasts[model];
    sums[model] = {.model = set.name, .lead = lead, .rows = rows};
    if (gives_points(set)) {
      add_points(sums[model], hindcast, set, cases);
    }
    if (!set.levels.empty()) {
      add_quantiles(sums[model], hindcast, set, banded);
    }
  }
}

void pool(Sums& total, const Sums& part) {
  for (const auto member :
       {&Sums::n, &Sums::error, &Sums::absolute, &Sums::squared, &Sums::observed, &Sums::observed_squared,
        &Sums::quantile_n, &Sums::pinball, &Sums::crps, &Sums::covered, &Sums::width}) {
    total.*member += part.*member;
  }
}

double ratio(double part, double whole) { return whole > 0 ? part / whole : kUndefined; }

/// What the sums are in the order of. Forecasters with the same key were scored on the same rows.
std::pair<std::size_t, Rows> key_of(const Sums& sums) { return {sums.lead, sums.rows}; }

/// A loss over the named reference's on the same rows.
double relative_loss(std::span<const Sums> all, const Sums& sums, std::string_view name,
                     double Sums::* loss) {
  const auto rivals = std::ranges::equal_range(all, key_of(sums), {}, key_of);
  const auto reference = std::ranges::find(rivals, name, &Sums::model);
  return reference == rivals.end() ? kUndefined : ratio(sums.*loss, (*reference).*loss);
}

void append_scores(Evaluation& evaluation, const std::string& site, std::span<const Sums> all) {
  for (const Sums& s : all) {
    if (s.n > 0) {
      const double variation = s.observed_squared - s.observed * s.observed / s.n;
      evaluation.scores.push_back({site, s.model, s.lead, s.rows, static_cast<std::size_t>(s.n),
                                   std::sqrt(s.squared / s.n), s.absolute / s.n, s.error / s.n,
                                   1 - ratio(s.squared, variation),
                                   1 - std::sqrt(relative_loss(all, s, kSkillReference, &Sums::squared))});
    }
    if (const double n = s.quantile_n; n > 0) {
      evaluation.quantile_scores.push_back({site, s.model, s.lead, static_cast<std::size_t>(n), s.pinball / n,
                                            s.crps / n, s.nominal, s.covered / n, s.width / n,
                                            1 - relative_loss(all, s, kQuantileReference, &Sums::crps)});
    }
  }
}

void append_test(Evaluation& evaluation, const Hindcast& hindcast, std::size_t lead) {
  const ForecastSet& model = hindcast.forecasts.front();
  const auto reference = std::ranges::find(hindcast.forecasts, kSkillReference, &ForecastSet::name);
  if (reference == hindcast.forecasts.end()) {
    return;
  }
  std::vector<double> differences;
  for (const Case& one : scored_cases(hindcast, lead, Rows::kDay)) {
    const double observed = hindcast.observed[one.row];
    differences.push_back(std::pow(model.ghi[one.index] - observed, 2) -
                          std::pow(reference->ghi[one.index] - observed, 2));
  }
  // Nights are left out, so a day's worth of rows spans about two days.
  const TestResult test = diebold_mariano(differences, lead, hindcast.grid.rows_in(kDay) + lead - 1);
  if (std::isfinite(test.p_value)) {
    evaluation.tests.push_back({hindcast.site.name, model.name, lead, test.statistic, test.p_value});
  }
}

void note_training_rows(Evaluation& evaluation, const Hindcast& hindcast) {
  if (const TrainedRows seen = count_trained_rows(hindcast, hindcast.trained); seen.count > 0) {
    evaluation.trained_rows += seen.count;
    evaluation.notes.push_back(
        fmt::format("{}: the model was trained on {} of the {} scored rows, at this site or one with the "
                    "same weather, so these "
                    "scores flatter it. For a fair test, score later data (--from {}).",
                    hindcast.site.name, seen.count, seen.scored, format_time(seen.until)));
  }
}

}  // namespace

std::string_view rows_name(Rows rows) { return rows == Rows::kDay ? "day" : "all"; }

Time solar_time(const Site& site, const Grid& grid, std::size_t row) {
  return mean_solar_time(site, grid.middle(row));
}

std::vector<Case> scored_cases(const Hindcast& hindcast, std::size_t lead, Rows rows) {
  std::vector<Case> cases;
  for (std::size_t issue = 0; issue < hindcast.issues.size(); ++issue) {
    const Case one{hindcast.issues[issue] + lead, hindcast.forecasts.front().at(issue, lead)};
    if (one.row < hindcast.observed.size() && std::isfinite(hindcast.observed[one.row]) &&
        (rows == Rows::kAll || hindcast.zenith[one.row] < physics::kDaytimeZenith) &&
        std::ranges::all_of(hindcast.forecasts, [&](const auto& set) { return forecasts(set, one.index); })) {
      cases.push_back(one);
    }
  }
  return cases;
}

TrainedRows count_trained_rows(const Hindcast& hindcast, std::span<const Period> trained) {
  std::vector<bool> is_scored(hindcast.grid.size);
  for (std::size_t lead = 1; !trained.empty() && lead <= hindcast.forecasts.front().leads; ++lead) {
    for (const Case& one : scored_cases(hindcast, lead, Rows::kAll)) {
      is_scored[one.row] = true;
    }
  }
  TrainedRows rows;
  for (std::size_t row = 0; row < is_scored.size(); ++row) {
    const auto period =
        std::ranges::find_if(trained, [&](Period one) { return one.contains(hindcast.grid.middle(row)); });
    rows.scored += is_scored[row] ? 1 : 0;
    if (is_scored[row] && period != trained.end()) {
      ++rows.count;
      rows.until = std::max(rows.until, period->until);
    }
  }
  return rows;
}

void Scorer::add(const Hindcast& hindcast) {
  const std::size_t models = hindcast.forecasts.size();
  std::vector<Sums> sums;
  for (std::size_t lead = 1; lead <= hindcast.forecasts.front().leads; ++lead) {
    for (const Rows rows : {Rows::kDay, Rows::kAll}) {
      sums.resize(sums.size() + models);
      add_rows(std::span(sums).last(models), hindcast, lead, rows);
    }
    append_test(sites_, hindcast, lead);
  }
  append_scores(sites_, hindcast.site.name, sums);
  if (std::ranges::none_of(sums, &Sums::n)) {
    sites_.notes.push_back(hindcast.site.name + ": no interval has both a forecast and an observation.");
  }
  note_training_rows(sites_, hindcast);
  for (const Sums& part : sums) {
    const auto rivals = std::ranges::equal_range(pooled_, key_of(part), {}, key_of);
    const auto total = std::ranges::find(rivals, part.model, &Sums::model);
    if (total == rivals.end()) {
      pooled_.insert(total, part);
    } else {
      pool(*total, part);
    }
  }
  ++site_count_;
}

Evaluation Scorer::result() const {
  Evaluation evaluation = sites_;
  if (site_count_ > 1) {
    if (std::ranges::find(sites_.scores, kPooledSite, &Score::site) != sites_.scores.end()) {
      throw InputError("the site name '{}' is kept for the pooled scores; rename that site", kPooledSite);
    }
    append_scores(evaluation, std::string(kPooledSite), pooled_);
  }
  return evaluation;
}

}  // namespace heliocast::verify
