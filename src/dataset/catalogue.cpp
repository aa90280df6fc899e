#include "heliocast/dataset/catalogue.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include <fmt/ranges.h>

#include "dataset/definitions.h"
#include "dataset/record.h"
#include "heliocast/core/error.h"

namespace heliocast::dataset {
namespace {

enum Trait : unsigned {
  kObserved = 0,
  kKnown = 1,    ///< Known in advance, so it may be read for the target interval.
  kPhysics = 2,  ///< Derived from the sun's position or a clear sky.
  kLog = 4,      ///< The paper takes its logarithm.
  /// Used with kKnown: the feature is made of older readings, so it is known only as far ahead as the leads
  /// reach.
  kFromEarlierDay = 8,
  kLevel = 16,     ///< A clear-sky index of the target, like Interval::base but over another span.
  kSeasonal = 32,  ///< It can be learned only from rows that cover the year.
  kUnscaled = 64,  ///< It is nearly always 0, so its spread in the training rows is no measure of its size.
  kRecord = 128,   ///< It reads up to kRecordSpan back.
  /// Used with kKnown: for a target interval, it has its value at that time on the last day that is known.
  kSameHour = 256,
  kPlace = 512,  ///< It can be learned only from several sites.
};

constexpr unsigned kOfHour = kKnown | kPhysics | kRecord | kSameHour;

struct Feature {
  std::string_view name;
  std::string_view group;
  unsigned traits;
  std::string_view columns;  ///< The columns that the feature is computed from.
  Values (*compute)(const Frame&);
  /// The columns that it can be derived from when those are absent.
  std::string_view other_columns = {};
};

Values map(Values values, float (*function)(float)) {
  std::ranges::transform(values, values.begin(), function);
  return values;
}

using F = const Frame&;
namespace q = quantity;

// clang-format off
constexpr auto kCatalogue = std::to_array<Feature>({
  {"ghi", "ghi", kLog, "ghi", [](F f) { return irradiance(f, f.ghi); }},
  {"dni", "components", kLog, "dni", [](F f) { return irradiance(f, f.input(q::kDni)); }},
  {"dhi", "components", kLog, "dhi", [](F f) { return irradiance(f, f.input(q::kDhi)); }},
  {"dni_deficit", "components", kPhysics, "dni", [](F f) { return deficit(f.input(q::kDni), f.clear_sky.dni, 100); }},
  {"diffuse_fraction", "components", kObserved, "dhi", [](F f) { return soft_index(f.input(q::kDhi), f.ghi); }},
  {"temp_air", "weather", kObserved, "temp_air", [](F f) { return f.input(q::kTempAir); }},
  {"temp_dew", "weather", kObserved, "temp_dew", temp_dew, "temp_air and relative_humidity"},
  {"relative_humidity", "weather", kObserved, "relative_humidity", relative_humidity, "temp_air and temp_dew"},
  {"temp_wet_bulb", "weather", kLog, "temp_air, and relative_humidity or temp_dew", temp_wet_bulb},
  {"pressure", "weather", kObserved, "pressure", sea_level_pressure},
  {"wind_speed", "weather", kObserved, "wind_speed", [](F f) { return f.input(q::kWindSpeed); }},
  {"clearness_index", "indices", kPhysics | kLog, "ghi", clearness_index},
  {"clear_sky_index", "indices", kPhysics, "ghi", clear_sky_index},
  {"index_deficit", "indices", kPhysics, "ghi", [](F f) { return deficit(f.ghi, f.feature_sky, kIndexOffset); }},
  {"index_change", "indices", kPhysics, "ghi", [](F f) { return root_of_change(deficit(f.ghi, f.feature_sky, kIndexOffset)); }},
  {"dni_change", "components", kPhysics, "dni", [](F f) { return root_of_change(deficit(f.input(q::kDni), f.clear_sky.dni, 100)); }},
  {"volatility", "indices", kPhysics, "ghi", volatility},
  {"solar_zenith", "sun", kKnown | kPhysics, "", [](F f) { return f.sun.zenith; }},
  {"cos_zenith", "sun", kKnown | kPhysics, "", [](F f) { return f.sun.cos_zenith; }},
  {"clear_sky_ghi", "sun", kKnown | kPhysics | kLog, "", [](F f) { return irradiance(f, f.feature_sky); }},
  {"clear_sky_dni", "sun", kKnown | kPhysics, "", [](F f) { return f.clear_sky.dni; }},
  {"day_sin", "time", kKnown, "", [](F f) { return map(day_angle(f), sinf); }},
  {"day_cos", "time", kKnown, "", [](F f) { return map(day_angle(f), cosf); }},
  {"year_sin", "time", kKnown | kSeasonal, "", [](F f) { return map(year_angle(f), sinf); }},
  {"year_cos", "time", kKnown | kSeasonal, "", [](F f) { return map(year_angle(f), cosf); }},
  {"latitude", "place", kKnown | kPhysics | kPlace, "", [](F f) { return by_row(f, [&](std::size_t) { return f.series.site.latitude; }); }},
  {"longitude", "place", kKnown | kPlace, "", [](F f) { return by_row(f, [&](std::size_t) { return f.series.site.longitude; }); }},
  {"recent_level", "levels", kLevel, "ghi", recent_level},
  {"day_level", "levels", kLevel, "ghi", day_level},
  {"day_variability", "levels", kObserved, "ghi", day_variability},
  {"earlier_day_level", "levels", kKnown | kFromEarlierDay | kLevel, "ghi", earlier_day_level},
  {"same_hour_day", "record", kOfHour | kLevel, "ghi", [](F f) { return same_hour_level(f, 1); }},
  {"same_hour_week", "record", kOfHour | kLevel, "ghi", [](F f) { return same_hour_level(f, 7); }},
  {"same_hour_month", "record", kOfHour | kLevel, "ghi", [](F f) { return same_hour_level(f, 30); }},
  {"same_hour_week_high", "record", kOfHour | kLevel, "ghi", [](F f) { return same_hour_high(f, 7); }},
  {"same_hour_month_high", "record", kOfHour | kLevel, "ghi", [](F f) { return same_hour_high(f, 30); }},
  {"same_hour_spread", "record", kOfHour, "ghi", [](F f) { return same_hour_spread(f, 30); }},
  {"same_hour_change", "record", kOfHour, "ghi", [](F f) { return same_hour_change(f, 14); }},
  {"same_hour_variability", "record", kOfHour, "ghi", [](F f) { return same_hour_variability(f, 30); }},
  {"three_day_level", "record", kPhysics | kRecord | kLevel, "ghi", [](F f) { return record_level(f, 3); }},
  {"week_level", "record", kPhysics | kRecord | kLevel, "ghi", [](F f) { return record_level(f, 7); }},
  {"month_level", "record", kPhysics | kRecord | kLevel, "ghi", [](F f) { return record_level(f, 30); }},
  {"week_variability", "record", kPhysics | kRecord, "ghi", [](F f) { return record_variability(f, 7, 1); }},
  {"month_variability", "record", kPhysics | kRecord, "ghi", [](F f) { return record_variability(f, 30, 1); }},
  {"day_to_day_variability", "record", kPhysics | kRecord, "ghi", [](F f) { return record_variability(f, 30, f.rows_a_day()); }},
  {"record_length", "record", kPhysics | kRecord, "ghi", [](F f) { return record_length(f, 30); }},
  {"gap", "gaps", kUnscaled, "ghi", [](F f) { return map(f.observed, [](float x) { return std::isnan(x) ? 2.0F : 0.0F; }); }},
  {"gap_share", "gaps", kUnscaled, "ghi", gap_share},
  {"reading_age", "gaps", kUnscaled, "ghi", reading_age},
});
// clang-format on

const Feature* find(std::string_view name) {
  const auto* found = std::ranges::find(kCatalogue, name, &Feature::name);
  return found == kCatalogue.end() ? nullptr : found;
}

bool has_trait(std::string_view name, Trait trait) {
  const Feature* feature = find(name);
  return feature != nullptr && (feature->traits & trait) != 0;
}

[[noreturn]] void refuse_name(std::string_view key, std::string_view name, bool groups) {
  std::set<std::string_view> names;
  for (const Feature& feature : kCatalogue) {
    names.insert({feature.name, groups ? feature.group : feature.name});
  }
  throw InputError(
      "features.{}: there is no feature '{}'; choose from {}. A column of your own goes in "
      "features.observed_columns",
      key, name, fmt::join(names, ", "));
}

bool matches(const Feature& feature, std::string_view name) {
  return feature.name == name || feature.group == name;
}

std::vector<std::string> kept(const std::vector<std::string>& names, std::string_view key,
                              unsigned needed_traits, const FeatureOptions& options) {
  std::vector<std::string> result;
  for (const std::string& name : names) {
    const Feature* feature = find(name);
    if (feature == nullptr) {
      refuse_name(key, name, false);
    }
    if ((feature->traits & needed_traits) != needed_traits) {
      throw InputError(
          "features.ahead: '{}' is observed, so it is not known for the target interval; remove it", name);
    }
    const bool removed =
        std::ranges::any_of(options.remove, [&](const auto& other) { return matches(*feature, other); });
    if (!removed && (options.physics || (feature->traits & kPhysics) == 0)) {
      result.push_back(name);
    }
  }
  return result;
}

}  // namespace

std::vector<float> compute(std::string_view name, const Frame& frame) {
  const Feature* feature = find(name);
  if (feature == nullptr) {
    return frame.input(name);
  }
  Values values = feature->compute(frame);
  if (frame.options.logarithms && (feature->traits & kLog) != 0) {
    return map(std::move(values), [](float x) { return std::copysign(std::log1p(std::abs(x)), x); });
  }
  return values;
}

std::unique_ptr<Source> make_source(std::string_view name, const Frame& frame) {
  if (has_trait(name, kSameHour)) {
    return std::make_unique<SameHourSource>(compute(name, frame), frame.rows_a_day());
  }
  const bool known = has_trait(name, kKnown) || std::ranges::count(frame.options.known_columns, name) > 0;
  const std::size_t in_advance = has_trait(name, kFromEarlierDay) ? earlier_day_lag(frame)
                                 : known                          ? RowSource::kAlwaysKnown
                                                                  : 0;
  return std::make_unique<RowSource>(compute(name, frame), in_advance);
}

Selection select_features(const FeatureOptions& options) {
  for (const std::string& name : options.remove) {
    if (std::ranges::none_of(kCatalogue, [&](const Feature& feature) { return matches(feature, name); })) {
      refuse_name("remove", name, true);
    }
  }
  Selection selection{kept(options.inputs, "inputs", kObserved, options),
                      kept(options.optional, "optional", kObserved, options),
                      kept(options.ahead, "ahead", kKnown, options),
                      kept(options.context, "context", kObserved, options),
                      {}};
  for (const std::string& name : options.known_columns) {
    if (find(name) == nullptr) {
      selection.known_columns.push_back(name);
    } else if (name != q::kClearSkyGhi && name != q::kClearSkyDni) {
      throw InputError(
          "features.known_columns: '{}' is an observation or a feature of ours; name the header of a "
          "forecast column, clear_sky_ghi or clear_sky_dni",
          name);
    }
  }
  for (const std::string& name : options.observed_columns) {
    if (find(name) != nullptr) {
      throw InputError("features.observed_columns: '{}' is a feature of ours; name it in features.optional",
                       name);
    }
    if (std::ranges::count(options.known_columns, name) == 0) {
      selection.observed_columns.push_back(name);
    }
  }
  if (selection.inputs.empty()) {
    throw InputError("features.inputs: no input is left; keep at least one");
  }
  if (options.mask_gaps) {
    selection.inputs.emplace_back("gap");
    selection.context.insert(selection.context.end(), {"gap_share", "reading_age"});
  }
  return selection;
}

std::vector<std::string> feature_names() {
  std::vector<std::string> names(kCatalogue.size());
  std::ranges::transform(kCatalogue, names.begin(), &Feature::name);
  return names;
}

bool is_level(std::string_view name) { return has_trait(name, kLevel); }

bool is_seasonal(std::string_view name) { return has_trait(name, kSeasonal); }

bool is_of_record(std::string_view name) { return has_trait(name, kRecord); }

bool is_of_place(std::string_view name) { return has_trait(name, kPlace); }

bool is_unscaled(std::string_view name) { return has_trait(name, kUnscaled); }

std::string_view other_columns_behind(std::string_view name) {
  const Feature* feature = find(name);
  return feature == nullptr ? "" : feature->other_columns;
}

std::string_view columns_behind(std::string_view name) {
  const Feature* feature = find(name);
  return feature == nullptr ? name : feature->columns;
}

}  // namespace heliocast::dataset
