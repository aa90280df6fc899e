#pragma once

#include <memory>

#include "heliocast/forecast/forecaster.h"
#include "heliocast/forecast/training.h"

namespace heliocast::forecast {

/// Ridge regression for each group of leads, with the penalty chosen on the validation rows.
Arrays train_linear(const features::WindowSet& windows, const Lesson& lesson);

/// Throws InputError if the arrays do not fit the inputs of `windows`, which may be empty.
std::unique_ptr<Forecaster> load_linear(const Arrays& arrays, const features::WindowSet& windows);

}  // namespace heliocast::forecast
