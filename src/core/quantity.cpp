#include "heliocast/core/quantity.h"

#include <algorithm>
#include <array>

namespace heliocast {
namespace {

using enum Dimension;
using namespace quantity;

constexpr auto kQuantities = std::to_array<Quantity>({
    {kGhi,
     "W/m²",
     kIrradiance,
     {-kNightOffset, kHighestIrradiance},
     "ghi allskysfcswdwn gh swin swd swdown dwsolar rsds"},
    {kDni, "W/m²", kIrradiance, {-kNightOffset, kSolarMaximum}, "dni allskysfcswdni gbn bni"},
    {kDhi, "W/m²", kIrradiance, {-kNightOffset, 1400}, "dhi allskysfcswdiff gdh dif swdif"},
    {kTempAir,
     "°C",
     kTemperature,
     {-95, 65},
     "tempair airtemp airtemperature t2m temperature2m temperature temp drybulb drybulbtemp "
     "drybulbtemperature airtc airtf airt tair ta tamb ambienttemp ambienttemperature tempout "
     "outdoortemperature temperaturaarbulboseco temperaturaar temperaturaaire temperatura lufttemperatur "
     "temperatur"},
    {kTempDew,
     "°C",
     kTemperature,
     {-110, 45},
     "tempdew dewpoint t2mdew dewpoint2m dewpointtemp dewpointtemperature tdew d2m dew dp td "
     "temperaturapontoorvalho taupunkt"},
    {kTempWetBulb,
     "°C",
     kTemperature,
     {-95, 45},
     "tempwetbulb t2mwet wetbulb wetbulbtemp wetbulbtemperature wetbulbtemperature2m"},
    {kRelativeHumidity,
     "%",
     kHumidity,
     {0, 110},
     "relativehumidity rh2m relativehumidity2m rh rhum relhumidity humidity hum umidaderelativaar "
     "umidaderelativa humedadrelativa luftfeuchte luftfeuchtigkeit"},
    {quantity::kPressure,
     "hPa",
     Dimension::kPressure,
     {300, 1100},
     "pressure surfacepressure stationpressure ps sp airpressure atmosphericpressure barometricpressure bp "
     "pres pressaoatmosfericanivelestacao pressaoatmosferica presionatmosferica luftdruck"},
    {kWindSpeed,
     "m/s",
     kSpeed,
     {0, 120},
     "windspeed ws10m windspeed10m ws2m windspeed2m wspd ws windspd wind ventovelocidade velocidadviento "
     "windgeschwindigkeit"},
    {kClearnessIndex, "", kNone, {-0.1F, 2}, "clearnessindex allskykt"},
    {kCloudCover,
     "",
     kNone,
     {0, 105},
     "cloudcover totalcloudcover cloudcovertotal cloudcoverpercent cloudiness cloudfraction cloudamt clouds "
     "totcld tcc tcdc clct "
     "bedeckungsgrad nubosidad",
     true},
    {kAerosolOpticalDepth, "", kNone, {0, 10}, "aerosolopticaldepth aod aod550 aod55 aerosol", true},
    {kClearSkyGhi,
     "W/m²",
     kIrradiance,
     {-kNightOffset, 1600},
     "clearskyghi ghiclear ghiclearsky clrskysfcswdwn csghi ghics",
     true},
    {kClearSkyDni,
     "W/m²",
     kIrradiance,
     {-kNightOffset, 1600},
     "clearskydni dniclear dniclearsky clrskysfcswdni clearskybni csdni dnics",
     true},
});

/// For each dimension, the range that covers the limits of all its quantities. A column with no dimension may
/// hold anything.
constexpr auto kWidestLimits = [] {
  std::array<Limits, static_cast<std::size_t>(kSpeed) + 1> widest;
  std::fill(widest.begin() + 1, widest.end(), Limits{1e12F, -1e12F});
  for (const Quantity& one : kQuantities) {
    Limits& limits = widest[static_cast<std::size_t>(one.dimension)];
    limits = {std::min(limits.low, one.limits.low), std::max(limits.high, one.limits.high)};
  }
  return widest;
}();

}  // namespace

std::span<const Quantity> quantities() { return kQuantities; }

const Quantity* find_quantity(std::string_view name) {
  const auto found = std::ranges::find(kQuantities, name, &Quantity::name);
  return found == kQuantities.end() ? nullptr : &*found;
}

bool is_conceivable(double value, Dimension dimension) {
  return kWidestLimits[static_cast<std::size_t>(dimension)].contain(value);
}

}  // namespace heliocast
