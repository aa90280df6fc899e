#pragma once

#include <cmath>

#include "heliocast/model/forecasters/forecaster.h"

namespace heliocast::model {

inline double logit(double probability) { return std::log(probability / (1 - probability)); }

/// Moves a forecast from history towards the corrected runs of the weather models `names`, at each lead as
/// far as their band is the narrower. It sets the bases, and reports the weather models that gave no GHI.
/// `answer` must have no missing inputs yet.
void weigh_in_runs(ForecastAnswer& answer, const dataset::Frame& frame, std::span<const std::string> names);

}  // namespace heliocast::model
