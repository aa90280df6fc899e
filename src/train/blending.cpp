#include "train/blending.h"

#include <algorithm>
#include <cmath>

#include "heliocast/model/members.h"
#include "heliocast/train/train.h"

namespace heliocast::train {
namespace {

using dataset::IssueLead;
using dataset::WindowSet;

constexpr std::size_t kCalibrationLeads = 48;  // Bounds the work at fine steps.
constexpr std::size_t kLeastCalibrationRows = 30;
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
                              const std::vector<double>& levels) {
  std::vector<float> shifts(windows.leads * levels.size());
  for (std::size_t level = 0; level < levels.size(); ++level) {
    std::vector<std::vector<float>> misses(windows.leads);
    for (std::size_t index = 0; index < pairs.size(); ++index) {
      if (const IssueLead pair = pairs[index]; windows.target(pair).daytime) {
        misses[pair.lead - 1].push_back(windows.wanted_output(pair) -
                                        outputs.blended(index, weights[model::lead_group(pair.lead)]) -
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
      shifts[lead * levels.size() + level] = pool.empty() ? 0 : model::quantile(pool, levels[level]);
    }
  }
  return shifts;
}

}  // namespace

void fit_blend(model::Model& model, const WindowSet& windows, Device device) {
  const std::vector<model::BlendPart> parts = model::load_parts(model, networks_on(device));
  if (parts.empty()) {
    throw NothingLearned();
  }
  const std::vector<double>& levels = model.config.levels;
  std::mt19937_64 random(1);
  const std::vector<IssueLead> pairs =
      dataset::examples(windows, windows.issues, dataset::Role::kValidation, kCalibrationLeads, random);
  const bool needed = parts.size() > 1 || !levels.empty();
  const std::span used(pairs.data(), needed ? pairs.size() : 0);
  const model::PartOutputs outputs = model::run_parts(parts, windows, used, levels.size());
  const std::vector<float> weights = fit_weights(outputs, windows, used);
  model::put_under(model.arrays, "blend",
                   {{"weights", {{std::ssize(weights)}, weights}},
                    {"quantile_shifts",
                     {{static_cast<std::int64_t>(windows.leads), std::ssize(levels)},
                      fit_shifts(outputs, windows, used, weights, levels)}}});
}

}  // namespace heliocast::train
