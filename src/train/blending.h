#pragma once

#include <stdexcept>

#include "heliocast/model/model.h"
#include "heliocast/train/device.h"

namespace heliocast::train {

/// Weighs the members and calibrates their quantiles on the validation rows, and stores the result in the
/// model. Throws NothingLearned if no member has arrays.
void fit_blend(model::Model& model, const dataset::WindowSet& windows, Device device);

}  // namespace heliocast::train
