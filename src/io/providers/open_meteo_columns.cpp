#include "io/providers/open_meteo_columns.h"

#include <algorithm>
#include <array>

#include "heliocast/core/error.h"
#include "heliocast/core/time_series.h"
#include "io/table/names.h"

namespace heliocast::io {
namespace {

/// Each quantity's variables, the preferred one first. The spellings without underscores are the older ones.
constexpr auto kVariables = std::to_array<std::pair<std::string_view, std::string_view>>({
    {quantity::kGhi, "shortwave_radiation"},
    {quantity::kDni, "direct_normal_irradiance"},
    {quantity::kDhi, "diffuse_radiation"},
    {quantity::kTempAir, "temperature_2m"},
    {quantity::kTempDew, "dew_point_2m"},
    {quantity::kTempDew, "dewpoint_2m"},
    {quantity::kTempWetBulb, "wet_bulb_temperature_2m"},
    {quantity::kRelativeHumidity, "relative_humidity_2m"},
    {quantity::kRelativeHumidity, "relativehumidity_2m"},
    {quantity::kPressure, "surface_pressure"},
    {quantity::kWindSpeed, "wind_speed_10m"},
    {quantity::kWindSpeed, "windspeed_10m"},
});

/// A column of one variable.
struct Variant {
  int column = 0;
  bool instant = false;
  std::string model;  ///< Empty where the file has one model.
};

/// The columns that hold `variable` from the latest model run, with interval means before instant samples.
std::vector<Variant> variants_of(std::string_view variable, const Texts& names) {
  const Words stem = words_of(variable);
  std::vector<Variant> variants;
  for (int column = 0; column < std::ssize(names); ++column) {
    const std::string& header = names[column];
    Words words = words_of(header.substr(0, header.find('(')));
    // A model that lacks a variable gives it the unit `undefined`.
    if (std::ranges::mismatch(stem, words).in1 != stem.end() || header.ends_with("(undefined)") ||
        has_any(words, "previous member clear spread anomaly sum min max mean")) {
      continue;
    }
    words.erase(words.begin(), words.begin() + std::ssize(stem));
    const bool instant = std::erase(words, "instant") > 0;
    variants.push_back({column, instant, joined(words)});
  }
  std::ranges::stable_sort(variants, {}, &Variant::instant);
  return variants;
}

/// Chooses the GHI column. Empty if the table has none, or lacks the one that `stated` names.
std::optional<Variant> choose_ghi(const Texts& names, const Headers& stated, const std::string& file) {
  const std::vector<Variant> variants = variants_of(kVariables[0].second, names);
  if (stated.contains("ghi")) {
    const int column = find_header(names, stated.at("ghi"));
    const auto chosen = std::ranges::find(variants, column, &Variant::column);
    return chosen != variants.end() ? std::optional(*chosen)
           : column >= 0            ? std::optional(Variant{column})
                                    : std::nullopt;
  }
  if (std::ranges::adjacent_find(variants, std::not_equal_to{}, &Variant::model) != variants.end()) {
    std::vector<int> columns(variants.size());
    std::ranges::transform(variants, columns.begin(), &Variant::column);
    throw InputError("{}: has GHI from several models: {}; choose one with --column ghi=HEADER", file,
                     list_names(names, columns));
  }
  return variants.empty() ? std::nullopt : std::optional(variants[0]);
}

}  // namespace

Headers open_meteo_headers(const Texts& names, const Headers& stated, const std::string& file) {
  const std::optional<Variant> ghi = choose_ghi(names, stated, file);
  if (!ghi) {
    return {};
  }
  Headers headers{{"ghi", names[ghi->column]}};
  for (const auto& [quantity, variable] : kVariables) {
    std::vector<Variant> variants = variants_of(variable, names);
    std::erase_if(variants, [&](const Variant& variant) { return variant.model != ghi->model; });
    if (!variants.empty()) {
      const auto alike = std::ranges::find(variants, ghi->instant, &Variant::instant);
      headers.emplace(quantity, names[(alike != variants.end() ? *alike : variants[0]).column]);
    }
  }
  return headers;
}

}  // namespace heliocast::io
