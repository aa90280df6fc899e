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

}  // namespace heliocast::model
