#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace heliocast::dataset {

struct Frame;

/// A quantity that can be forecast, with its clear-sky value and its physical upper limit.
struct Target {
  std::string_view quantity;
  /// Its value under a clear sky, by row. The references are built on this.
  const std::vector<float>& (*clear_sky)(const Frame& frame);
  /// The clear sky that a model's output is scaled by, which a config may choose to be another.
  const std::vector<float>& (*scale)(const Frame& frame);
  /// The highest value that the sun allows in a row with daylight.
  float (*ceiling)(const Frame& frame, std::size_t row);
};

std::span<const Target> targets();

/// Throws InputError if the quantity cannot be forecast.
const Target& find_target(std::string_view quantity);

}  // namespace heliocast::dataset
