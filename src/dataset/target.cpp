#include "heliocast/dataset/target.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "heliocast/core/error.h"
#include "heliocast/dataset/frame.h"

namespace heliocast::dataset {
namespace {

const std::vector<float>& clear_ghi(const Frame& frame) { return frame.clear_sky.ghi; }
const std::vector<float>& configured_ghi(const Frame& frame) { return frame.feature_sky; }
const std::vector<float>& clear_dni(const Frame& frame) { return frame.clear_sky.dni; }

/// BSRN's "extremely rare" limit, 1.2 S m^1.2 + 50, allows for minutes of cloud enhancement. Hourly means
/// average those away, so they are also held to 1.15 × clear sky + 50, which under 1 in 1,000 measured hours
/// exceeds.
float highest_ghi(const Frame& frame, std::size_t row) {
  const float of_minutes =
      1.2F * frame.sun.extraterrestrial[row] * std::pow(frame.sun.cos_zenith[row], 0.2F) + 50;
  return frame.series.grid.step < kHour ? of_minutes
                                        : std::min(of_minutes, 1.15F * frame.clear_sky.ghi[row] + 50);
}

/// BSRN's "extremely rare" limit, 0.95 S m^0.2 + 10.
float highest_dni(const Frame& frame, std::size_t row) {
  return 0.95F * kSolarMaximum * std::pow(frame.sun.cos_zenith[row], 0.2F) + 10;
}

constexpr std::array kTargets{Target{quantity::kGhi, clear_ghi, configured_ghi, highest_ghi},
                              Target{quantity::kDni, clear_dni, clear_dni, highest_dni}};

}  // namespace

std::span<const Target> targets() { return kTargets; }

const Target& find_target(std::string_view quantity) {
  const auto* found = std::ranges::find(kTargets, quantity, &Target::quantity);
  if (found == kTargets.end()) {
    throw InputError("'{}' is no quantity that can be forecast", quantity);
  }
  return *found;
}

}  // namespace heliocast::dataset
