#pragma once

#include <string>
#include <vector>

#include "heliocast/forecast/blend.h"
#include "heliocast/model/model.h"

namespace heliocast::model {

/// The names of the learners that a config asks for: `network1` and so on, `trees` or `linear`.
std::vector<std::string> member_names(const Config& config);

/// The members that have arrays, by kind. One that was interrupted early has none.
std::vector<forecast::Part> load_parts(const Model& model, forecast::Device device);

/// Throws InputError if the model has no learner, or its arrays do not fit its config.
forecast::Blend load_blend(const Model& model, forecast::Device device);

/// Weighs the members and calibrates their quantiles on the validation rows, and stores the result in the
/// model. Throws NothingLearned if no member has arrays.
void fit_blend(Model& model, const features::WindowSet& windows, forecast::Device device);

}  // namespace heliocast::model
