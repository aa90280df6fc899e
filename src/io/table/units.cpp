#include "io/table/units.h"
#include "heliocast/core/text.h"
#include "io/table/numbers.h"
#include "io/table/text_table.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace heliocast::io {
namespace {

using enum Dimension;

constexpr double kInchOfMercury = 33.8639;  // hPa
constexpr double kZeroCelsius = 273.15;     // K

constexpr auto kUnits = std::to_array<Unit>({
    {"W/m²", "wm2 wm wperm2 whm2h wsqm wattm2 wattsm2 wattsmeter2 wattspersquaremeter", kIrradiance},
    {"kW/m²", "kwm2 kwm kwperm2 kw", kIrradiance, 1e3},
    {"mW/cm²", "mwcm2", kIrradiance, 10},
    {"W/cm²", "wcm2", kIrradiance, 1e4},
    {"Wh/m²", "whm2 whm whrm2 wh", kIrradiance, 3600, 0, true},
    {"kWh/m²", "kwhm2 kwhm kwhrm2 kwh", kIrradiance, 3.6e6, 0, true},
    {"J/m²", "jm2 jm", kIrradiance, 1, 0, true},
    {"kJ/m²", "kjm2 kjm kj", kIrradiance, 1e3, 0, true},
    {"J/cm²", "jcm2 jcm", kIrradiance, 1e4, 0, true},
    {"MJ/m²", "mjm2 mjm mj", kIrradiance, 1e6, 0, true},
    {"langleys", "langley langleys ly calcm2", kIrradiance, 41840, 0, true},
    {"langleys/h", "lyh lyhr langleyh langleysh langleyhr langleyshr", kIrradiance, 41840.0 / 3600},
    {"langleys/day", "lyday langleyday langleysday", kIrradiance, 41840.0 / 86400},
    {"kJ/m²/h", "kjm2h kjm2hr kjhm2", kIrradiance, 1e3 / 3600},
    {"MJ/m²/h", "mjhr mjm2h mjm2hr mjhm2", kIrradiance, 1e6 / 3600},
    {"volts", "v mv volt volts millivolts voltage", kIrradiance, std::numeric_limits<double>::quiet_NaN()},
    {"°C", "c degc celsius degreesc degreec degreecelsius degreescelsius", kTemperature},
    {"°F", "f degf fahrenheit degreesf degreef degreesfahrenheit", kTemperature, 5.0 / 9, -32 * 5.0 / 9},
    {"K", "k degk kelvin", kTemperature, 1, -kZeroCelsius},
    {"%", "percent pct", kHumidity},
    {"fraction", "fraction frac", kHumidity, 100},
    {"hPa", "hpa mbar mb millibar millibars", kPressure},
    {"kPa", "kpa", kPressure, 10},
    {"Pa", "pa", kPressure, 0.01},
    {"inHg", "inhg", kPressure, kInchOfMercury},
    {"mmHg", "mmhg", kPressure, 1.33322},
    {"m/s", "ms ms1 mps meterssecond", kSpeed},
    {"km/h", "kmh kmh1 kph kmhr", kSpeed, 1 / 3.6},
    {"mph", "mph mileshour", kSpeed, 0.44704},
    {"knots", "kn kt kts knots", kSpeed, 1852.0 / 3600},
});

/// Splits `0.1 °C` into 0.1 and `°C`. Only a power of ten is a factor: the 2 of `2 m` is a height.
std::pair<double, std::string_view> take_factor(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of("([ "), text.size()));
  text.remove_prefix(text.starts_with("in 0") || text.starts_with("in 1") ? 3 : 0);
  const std::size_t length = std::min(text.find_first_not_of("0123456789.,"), text.size());
  const double factor = parse_decimal(text.substr(0, length)).value_or(0);
  const bool is_factor = factor > 0 && std::abs(std::remainder(std::log10(factor), 1)) < 1e-9;
  return is_factor ? std::pair{factor, text.substr(length)} : std::pair{1.0, text};
}

double guess_pressure(double value) {
  if (value > 20'000) {
    return value / 100;
  }
  if (value > 40 && value < 120) {
    return value * 10;
  }
  return value > 15 && value < 35 ? value * kInchOfMercury : value;
}

}  // namespace

const Unit* take_unit(Words& words, Dimension dimension, std::size_t first) {
  constexpr std::size_t kMaxWords = 6;
  for (std::size_t count = std::min(words.size(), kMaxWords); count > 0; --count) {
    for (std::size_t at = first; at + count <= words.size(); ++at) {
      const std::string key = joined(std::span(words).subspan(at, count));
      const auto unit = std::ranges::find_if(
          kUnits, [&](const Unit& known) { return known.dimension == dimension && is_in(known.keys, key); });
      if (unit != kUnits.end() && (key.size() > 1 || at + count == words.size())) {
        words.erase(words.begin() + at, words.begin() + at + count);
        return &*unit;
      }
    }
  }
  return nullptr;
}

bool is_foreign_unit(std::string_view word) {
  return is_in("lux klux lx klx footcandles mol umol mmol btu mw beaufort bft psi torr rankine", word);
}

StatedUnit parse_unit(std::string_view text, Dimension dimension) {
  // Next to a known unit, these change its meaning, as in `MJ/m2/day` or `W/m2 x 10`.
  constexpr std::string_view kModifiers = "day d month year h hr min minute s sec ft x m k u tenths";
  const auto [factor, rest] = take_factor(text);
  Words words = words_of(rest);
  const bool looks_like_unit =
      !words.empty() &&
      (std::ranges::any_of(words, is_foreign_unit) || has_any(words, "percent") ||
       rest.find_first_of("/^") != std::string_view::npos || rest.find("²") != std::string_view::npos);
  const Unit* unit = take_unit(words, dimension, 0);
  const bool only_numbers = !words.empty() && std::ranges::all_of(joined(words), is_digit);
  if (unit != nullptr && !only_numbers && !has_any(words, kModifiers)) {
    return {unit, factor};
  }
  const bool stated = dimension != kNone && (unit != nullptr || looks_like_unit);
  return {.unknown = std::string(stated ? trim(text) : "")};
}

std::string list_units(Dimension dimension) {
  std::string names;
  for (const Unit& unit : kUnits) {
    if (unit.dimension == dimension && !std::isnan(unit.scale)) {
      names.append(names.empty() ? "" : ", ").append(unit.name);
    }
  }
  return names;
}

double convert(double value, const Unit* unit, Dimension dimension) {
  if (unit != nullptr) {
    return unit->per_row ? value : value * unit->scale + unit->shift;
  }
  if (dimension == kTemperature && value > 180 && value < 340) {
    return value - kZeroCelsius;
  }
  return dimension == kPressure ? guess_pressure(value) : value;
}

}  // namespace heliocast::io
