#pragma once

// How far a model's own learners count beside its prior.

#include "heliocast/model/model.h"
#include "heliocast/train/device.h"

namespace heliocast::train {

/// How much a model's learners have to go on, in days. Several sites count for less than their sum, since
/// they share their seasons.
struct LearningDays {
  LearningDays(std::span<const dataset::TrainingFrame> sites, std::size_t leads);

  double of_readings = 0;
  double with_runs = 0;  ///< Those on which runs serve too.
};

/// Rises from 0 towards 1, and is one half after `half` days. It starts slowly, since a few days are one
/// spell of weather.
inline double trust_after(double days, double half) { return days * days / (days * days + half * half); }

/// Under this many days, learners would get next to no weight beside `global`, and none is trained.
inline constexpr double kLeastLearningDays = 21;

/// Stores the weights of model::Mixture in a model whose blend is fitted. They grow with the days, up to what
/// the validation rows support. Beside CLIPER, a model with enough days gets none.
void fit_mixture(model::Model& model, std::span<const dataset::TrainingFrame> sites, LearningDays days,
                 Device device);

/// Moves the weights back towards those of `start`, keeping the fraction `step` of the change, as for the
/// learners.
void settle_mixture(model::Model& model, const model::Model& start, double step);

}  // namespace heliocast::train
