#pragma once

#include <span>
#include <string_view>

namespace heliocast {

/// Column names, after pvlib's glossary.
namespace quantity {
inline constexpr std::string_view kGhi = "ghi";
inline constexpr std::string_view kDni = "dni";
inline constexpr std::string_view kDhi = "dhi";
inline constexpr std::string_view kTempAir = "temp_air";
inline constexpr std::string_view kTempDew = "temp_dew";
inline constexpr std::string_view kTempWetBulb = "temp_wet_bulb";
inline constexpr std::string_view kRelativeHumidity = "relative_humidity";
inline constexpr std::string_view kPressure = "pressure";
inline constexpr std::string_view kWindSpeed = "wind_speed";
inline constexpr std::string_view kClearnessIndex = "clearness_index";
inline constexpr std::string_view kCloudCover = "cloud_cover";
inline constexpr std::string_view kAerosolOpticalDepth = "aerosol_optical_depth";
inline constexpr std::string_view kClearSkyGhi = "clear_sky_ghi";
inline constexpr std::string_view kClearSkyDni = "clear_sky_dni";
}  // namespace quantity

/// The most sunlight that reaches the top of the atmosphere, at perihelion, in W/m².
inline constexpr float kSolarMaximum = 1415;
/// BSRN's "physically possible" limit for GHI with the sun overhead, in W/m².
inline constexpr float kHighestIrradiance = 2220;
/// How far from 0 a pyranometer may read in the dark, in W/m². BSRN allows 4, but ordinary ones go well past
/// that on clear nights.
inline constexpr float kNightOffset = 30;

enum class Dimension { kNone, kIrradiance, kTemperature, kHumidity, kPressure, kSpeed };

/// The values that some place on Earth could give at some time. They lie a little past the records.
struct Limits {
  float low = -1e12F;
  float high = 1e12F;

  [[nodiscard]] constexpr bool contain(double value) const { return value >= low && value <= high; }
};

struct Quantity {
  std::string_view name;
  std::string_view unit;
  Dimension dimension;
  Limits limits;
  /// The headers that mean it, in lower case and without their unit or punctuation. The preferred ones come
  /// first.
  std::string_view aliases;
  bool on_request = false;  ///< It is read only for a config that names it.
};

std::span<const Quantity> quantities();
/// Null for a column that is no known quantity.
const Quantity* find_quantity(std::string_view name);

/// Whether the value is within the limits of any quantity of this dimension.
bool is_conceivable(double value, Dimension dimension);

}  // namespace heliocast
