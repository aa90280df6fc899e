#include "heliocast/forecast/blend.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "heliocast/core/error.h"
#include "heliocast/core/parallel.h"
#include "heliocast/forecast/references.h"

namespace heliocast::forecast {
namespace {

using features::Pair;
using features::WindowSet;

constexpr std::size_t kPairsAtOnce = 1 << 16;
constexpr std::size_t kCalibrationLeads = 48;  // Bounds the work at fine steps.
constexpr std::size_t kLeastCalibrationRows = 30;
// The validation rows are few and also stopped the learners, so their best weight is drawn this far towards a
// half.
constexpr double kShrinkage = 0.5;

/// The members' mean outputs for some pairs.
struct Outputs {
  std::vector<std::vector<float>> points;  ///< [part][pair]
  std::vector<float> spreads;              ///< [pair][level]. Zero if no member gives quantiles.

  [[nodiscard]] float blended(std::size_t index, float weight) const {
    return weight * points.front()[index] + (1 - weight) * points.back()[index];
  }
};

Outputs run(std::span<const Part> parts, const WindowSet& windows, std::span<const Pair> pairs,
            std::size_t levels) {
  Outputs result{{}, std::vector<float>(pairs.size() * levels)};
  for (const Part& part : parts) {
    std::vector<float>& points = result.points.emplace_back(pairs.size());
    const float share = 1.0F / static_cast<float>(part.members.size());
    for (const auto& member : part.members) {
      const std::vector<float> outputs = member->predict(windows, pairs);
      const std::size_t width = member->outputs();
      if (!std::ranges::all_of(outputs, [](float value) { return std::isfinite(value); })) {
        throw InputError("the model gave a forecast that is not finite; train it again");
      }
      for (std::size_t index = 0; index < pairs.size(); ++index) {
        points[index] += share * outputs[index * width];
        for (std::size_t level = 0; level + 1 < width; ++level) {
          result.spreads[index * levels + level] += share * outputs[index * width + level + 1];
        }
      }
    }
  }
  return result;
}

/// Least squares in W/m² for the first part's share.
std::vector<float> fit_weights(const Outputs& outputs, const WindowSet& windows,
                               std::span<const Pair> pairs) {
  const std::size_t groups = lead_group(windows.leads) + 1;
  std::vector<double> agreement(groups);
  std::vector<double> distance(groups);
  for (std::size_t index = 0; index < pairs.size(); ++index) {
    const double scale = windows.target(pairs[index]).scale;
    const double second = outputs.points.back()[index];
    const double gap = scale * (outputs.points.front()[index] - second);
    agreement[lead_group(pairs[index].lead)] += gap * scale * (windows.wanted_output(pairs[index]) - second);
    distance[lead_group(pairs[index].lead)] += gap * gap;
  }
  std::vector<float> weights(groups);
  std::ranges::transform(agreement, distance, weights.begin(), [](double above, double below) {
    return below > 0 ? std::lerp(std::clamp(above / below, 0.0, 1.0), 0.5, kShrinkage) : 1;
  });
  return weights;
}

/// Split conformal calibration: the shift that puts the right share of a lead's daytime rows under each
/// quantile. A lead with too few rows takes in its neighbours'.
std::vector<float> fit_shifts(const Outputs& outputs, const WindowSet& windows, std::span<const Pair> pairs,
                              std::span<const float> weights, const std::vector<double>& levels) {
  std::vector<float> shifts(windows.leads * levels.size());
  for (std::size_t level = 0; level < levels.size(); ++level) {
    std::vector<std::vector<float>> misses(windows.leads);
    for (std::size_t index = 0; index < pairs.size(); ++index) {
      if (const Pair pair = pairs[index]; windows.target(pair).daytime) {
        misses[pair.lead - 1].push_back(windows.wanted_output(pair) -
                                        outputs.blended(index, weights[lead_group(pair.lead)]) -
                                        outputs.spreads[index * levels.size() + level]);
      }
    }
    for (std::size_t lead = 0; lead < windows.leads; ++lead) {
      std::vector<float> pool = misses[lead];
      for (std::size_t away = 1; away < windows.leads && pool.size() < kLeastCalibrationRows; ++away) {
        for (const std::size_t other : {lead - away, lead + away}) {
          if (other < windows.leads) {
            pool.insert(pool.end(), misses[other].begin(), misses[other].end());
          }
        }
      }
      shifts[lead * levels.size() + level] = pool.empty() ? 0 : quantile(pool, levels[level]);
    }
  }
  return shifts;
}

float to_ghi(const WindowSet& windows, Pair pair, float output) {
  return std::clamp(windows.start(pair) + output * windows.target(pair).scale, 0.0F,
                    windows.target(pair).ceiling);
}

}  // namespace

Arrays Blend::fit(std::span<const Part> parts, const WindowSet& windows, const std::vector<double>& levels) {
  std::mt19937_64 random(1);
  const std::vector<Pair> pairs =
      examples(windows, windows.issues, features::Role::kValidation, kCalibrationLeads, random);
  const bool needed = parts.size() > 1 || !levels.empty();
  const std::span used(pairs.data(), needed ? pairs.size() : 0);
  const Outputs outputs = run(parts, windows, used, levels.size());
  const std::vector<float> weights = fit_weights(outputs, windows, used);
  return {{"weights", {{std::ssize(weights)}, weights}},
          {"quantile_shifts",
           {{static_cast<std::int64_t>(windows.leads), std::ssize(levels)},
            fit_shifts(outputs, windows, used, weights, levels)}}};
}

Blend::Blend(std::vector<Part> parts, const Arrays& arrays, std::size_t leads, std::vector<double> levels)
    : parts_(std::move(parts)),
      levels_(std::move(levels)),
      weights_(expect(arrays, "weights", {static_cast<std::int64_t>(lead_group(leads) + 1)}).values),
      shifts_(
          expect(arrays, "quantile_shifts", {static_cast<std::int64_t>(leads), std::ssize(levels_)}).values) {
}

std::vector<float> Blend::errors(const WindowSet& windows, std::span<const Pair> pairs) const {
  const Outputs outputs = run(parts_, windows, pairs, levels_.size());
  std::vector<float> errors(pairs.size());
  for (std::size_t index = 0; index < pairs.size(); ++index) {
    const Pair pair = pairs[index];
    errors[index] = to_ghi(windows, pair, outputs.blended(index, weights_[lead_group(pair.lead)])) -
                    windows.target(pair).truth;
  }
  return errors;
}

double Blend::first_lead_rmse(const WindowSet& windows, std::span<const std::size_t> issues) const {
  std::vector<Pair> pairs(issues.size());
  std::ranges::transform(issues, pairs.begin(),
                         [](std::size_t issue) { return Pair{static_cast<std::uint32_t>(issue), 1}; });
  double squares = 0;
  for (const double error : errors(windows, pairs)) {
    squares += error * error;
  }
  return std::sqrt(squares / static_cast<double>(pairs.size()));
}

std::vector<ForecastSet> Blend::forecast(const WindowSet& windows, std::span<const std::size_t> issues,
                                         bool with_parts) const {
  const std::size_t leads = windows.leads;
  const std::size_t levels = levels_.size();
  const std::size_t size = issues.size() * leads;
  std::vector<ForecastSet> sets{
      {"model", leads, std::vector<float>(size), levels_, std::vector<float>(size * levels)}};
  for (std::size_t part = 0; with_parts && parts_.size() > 1 && part < parts_.size(); ++part) {
    sets.push_back({parts_[part].name, leads, std::vector<float>(size), {}, {}});
  }
  const std::size_t chunk =
      std::min(kPairsAtOnce / leads + 1, issues.size() / (8 * thread_budget()) + 256) * leads;
  parallel_for((size + chunk - 1) / chunk, [&](std::size_t number) {
    std::vector<Pair> pairs;
    std::vector<std::size_t> places;
    for (std::size_t place = number * chunk; place < std::min((number + 1) * chunk, size); ++place) {
      const Pair pair{static_cast<std::uint32_t>(issues[place / leads]),
                      static_cast<std::uint32_t>(place % leads + 1)};
      if (windows.open(pair)) {
        pairs.push_back(pair);
        places.push_back(place);
      }
    }
    const Outputs outputs = run(parts_, windows, pairs, levels);
    for (std::size_t index = 0; index < pairs.size(); ++index) {
      const Pair pair = pairs[index];
      const float point = outputs.blended(index, weights_[lead_group(pair.lead)]);
      sets[0].ghi[places[index]] = to_ghi(windows, pair, point);
      for (std::size_t part = 1; part < sets.size(); ++part) {
        sets[part].ghi[places[index]] = to_ghi(windows, pair, outputs.points[part - 1][index]);
      }
      const std::span quantiles = std::span(sets[0].quantiles).subspan(places[index] * levels, levels);
      for (std::size_t level = 0; level < levels; ++level) {
        quantiles[level] = to_ghi(
            windows, pair,
            point + outputs.spreads[index * levels + level] + shifts_[(pair.lead - 1) * levels + level]);
      }
      std::ranges::sort(quantiles);
    }
  });
  return sets;
}

}  // namespace heliocast::forecast
