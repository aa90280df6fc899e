#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "data/units.h"

namespace heliocast::data {

struct Quantity {
  std::string_view name;
  Dimension dimension;
  std::string_view keys;  ///< Headers that mean it, without their unit, the preferred ones first.
  bool on_request = false;
};

std::span<const Quantity> quantities();
/// Null for a column that is no known quantity.
const Quantity* find_quantity(std::string_view name);

/// The columns whose names fit a quantity best. Only irradiance can have several.
std::vector<int> match_columns(std::span<const std::string> names, const Quantity& quantity);

/// The unit that a header states, or that a provider's name for the column implies.
StatedUnit unit_of(std::string_view header, Dimension dimension);

}  // namespace heliocast::data
