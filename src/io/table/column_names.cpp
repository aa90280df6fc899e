#include "io/table/column_names.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "heliocast/core/time_series.h"

namespace heliocast::io {
namespace {

using enum Dimension;
using namespace quantity;

// NASA POWER's pressure, and the names that Campbell's Short Cut gives.
constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kImpliedUnits{{{"ps", "kPa"},
                                                                                      {"airtf", "F"},
                                                                                      {"slrkw", "kW/m2"},
                                                                                      {"slrkj", "kJ/m2"},
                                                                                      {"slrmj", "MJ/m2"},
                                                                                      {"slrw", "W/m2"}}};

// What marks a column as something other than a measurement on a horizontal plane: whole words, then stems.
constexpr std::string_view kOtherWords =
    "cs poa gti gni bhi qc qf std sd stdev max min uv uva uvb toa etr net up out log lag diff err fc sim par "
    "lw ir kt percent power count id norm mask is "
    "nwp fcst gfs ecmwf wrf hrrr previous member yhat cum cumsum running";
constexpr auto kOtherStems = std::to_array<std::string_view>(
    {"clear",   "clrsky", "model",   "pred",     "forecast",   "estimat",     "simulat", "tilt",
     "inclin",  "plane",  "flag",    "source",   "uncert",     "quality",     "status",  "index",
     "illum",   "upwell", "reflect", "outgoing", "longwave",   "terrestrial", "error",   "ratio",
     "rolling", "scaled", "temp",    "prognos",  "vorhersage", "previs",      "accum",   "cumul"});

/// How well a header matches: not at all, by a general word for irradiance, or by the quantity's name.
enum Fit { kNo, kWeak, kStrong };

/// Without the words that say only that it is a measured, hourly mean, and without articles.
Words plain_words(std::string_view header) {
  Words words = words_of(header);
  std::erase_if(words, [](const std::string& word) {
    return is_in("avg mean average smp tot measured observed pvlib hourly horaria lmd do da de del ao", word);
  });
  return words;
}

/// Each part of a header's brackets may be its unit, as in `GHI (CMP11, W/m2)`. A known unit wins.
StatedUnit unit_in_brackets(std::string_view header, Dimension dimension) {
  StatedUnit found;
  for (std::size_t open = header.find_first_of("([");
       open != std::string_view::npos && found.unit == nullptr;) {
    const std::size_t close = header.find_first_of(")]", open);
    const std::string_view inside = header.substr(open + 1, close - open - 1);
    const std::size_t comma = inside.rfind(", ");
    StatedUnit part = parse_unit(inside.substr(comma == std::string_view::npos ? 0 : comma + 2), dimension);
    part = part.is_stated() ? part : parse_unit(inside.substr(0, comma), dimension);
    found = part.is_stated() ? part : found;
    open = header.find_first_of("([", close);
  }
  return found;
}

bool has_stem(const Words& words, std::string_view stem) {
  return std::ranges::any_of(
      words, [&](const std::string& word) { return word.starts_with(stem) || word.ends_with(stem); });
}

bool is_something_else(const Words& words) {
  const std::string key = joined(words);
  return has_any(words, kOtherWords) || is_in("ghi10 ghi90 dni10 dni90", key) ||  // Solcast's quantiles.
         std::ranges::any_of(kOtherStems, [&](std::string_view stem) { return has_stem(words, stem); });
}

Fit fit_irradiance(const Words& words, std::string_view name) {
  const std::string key = joined(words);
  const auto holds = [&](std::string_view part) { return key.find(part) != std::string::npos; };
  const bool direct = holds("direct") || holds("beam") || has_stem(words, "dni");
  const bool diffuse = holds("diffus") || has_stem(words, "dhi");
  if (name == kDni) {
    return has_stem(words, "dni") || (direct && holds("normal")) ? kStrong : kNo;
  }
  if (name == kDhi) {
    return diffuse ? kStrong : kNo;
  }
  if (name != kGhi || direct || diffuse || holds("normal")) {
    return kNo;
  }
  if (has_stem(words, "ghi") || holds("global") || holds("shortwave")) {
    return holds("instant") ? kWeak : kStrong;  // Open-Meteo offers both a mean and a sample.
  }
  const bool general = holds("irrad") || holds("radiation") || holds("pyrano") || holds("solarrad") ||
                       holds("insolation") || key.starts_with("slr") || is_in("solar srad", key);
  return general ? kWeak : kNo;
}

/// Higher is better, and 0 is no match.
int rank(std::string_view header, const Quantity& quantity) {
  Words words = plain_words(header);
  const bool irradiance = quantity.dimension == kIrradiance;
  int place = place_in(quantity.aliases, joined(words));
  const Unit* unit = place < 0 ? take_unit(words, quantity.dimension, 1) : nullptr;
  place = place < 0 ? place_in(quantity.aliases, joined(words)) : place;
  if (place < 0 && !irradiance && unit_in_brackets(header, quantity.dimension).is_stated()) {
    place = place_in(quantity.aliases, joined(plain_words(header.substr(0, header.find_last_of("([")))));
  }
  if (!irradiance) {
    return place < 0 ? 0 : static_cast<int>(quantity.aliases.size()) - place;
  }
  const Fit fit = place >= 0 ? kStrong : fit_irradiance(words, quantity.name);
  if (fit == kNo || (place < 0 && is_something_else(words))) {
    return 0;
  }
  // A logger may store one sensor as a mean, as a total and as its raw signal, which are preferred in that
  // order.
  unit = unit != nullptr ? unit : unit_of(header, kIrradiance).unit;
  if (unit != nullptr && std::isnan(unit->scale)) {
    return 1;
  }
  return 2 * fit + (unit != nullptr && unit->per_row && fit == kWeak ? 0 : 1);
}

}  // namespace

std::vector<int> match_columns(std::span<const std::string> names, const Quantity& quantity) {
  std::vector<int> columns;
  int best = 1;
  for (std::size_t index = 0; index < names.size(); ++index) {
    const int fit = rank(names[index], quantity);
    if (fit > best) {
      best = fit;
      columns.clear();
    }
    if (fit == best && (columns.empty() || quantity.dimension == kIrradiance)) {
      columns.push_back(static_cast<int>(index));
    }
  }
  return columns;
}

StatedUnit unit_of(std::string_view header, Dimension dimension) {
  Words words = plain_words(header);
  const std::string key = joined(words);
  for (const auto& [name, unit] : kImpliedUnits) {
    if (key == name) {
      return parse_unit(unit, dimension);
    }
  }
  if (StatedUnit bracketed = unit_in_brackets(header, dimension); bracketed.is_stated()) {
    return bracketed;
  }
  // words_of() drops a name in a non-Latin script, so the unit may then be the first word.
  const Unit* unit = take_unit(words, dimension, header.empty() || (header[0] & 0x80) == 0 ? 1 : 0);
  const auto foreign = std::ranges::find_if(words, is_foreign_unit);
  const bool unknown = unit == nullptr && dimension != kNone && foreign != words.end();
  return {.unit = unit, .unknown = unknown ? *foreign : ""};
}

}  // namespace heliocast::io
