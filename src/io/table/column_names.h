#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/table/units.h"

namespace heliocast::io {

/// The columns whose names fit a quantity best. Only irradiance can have several.
std::vector<int> match_columns(std::span<const std::string> names, const Quantity& quantity);

/// The unit that a header states, or that a provider's name for the column implies.
StatedUnit unit_of(std::string_view header, Dimension dimension);

}  // namespace heliocast::io
