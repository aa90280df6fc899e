#include "io/weather/weather_columns.h"

#include <algorithm>
#include <array>
#include <map>
#include <ranges>
#include <set>

#include <fmt/ranges.h>

#include "heliocast/core/error.h"
#include "io/table/column_names.h"
#include "io/table/fields.h"
#include "io/table/numbers.h"

namespace heliocast::io {
namespace {

constexpr std::size_t kMaxVariables = 40;
/// The first word of a weather model's name.
constexpr std::string_view kModelWords =
    "ecmwf ifs aifs gfs gefs ncep hrrr nam nbm icon dwd gem cmc ukmo meteofrance arpege arome jma kma cma "
    "bom metno knmi dmi italia meteoswiss geosphere wrf best";
constexpr std::string_view kForecastWords = "forecast forecasted fcst fc pred predicted nwp";
constexpr std::string_view kAccumulatedWords = "acc accum accumulated cum cumulative";
/// Weather models' own names for GHI. The first ones are in J/m².
constexpr std::string_view kEnergyKeys = "ssrd acswdnb var169";
constexpr std::string_view kMeanKeys = "dswrf sdswrf swdnb swrad";
/// A table may have been joined with what then happened. That must never be read as a forecast.
constexpr std::string_view kOutcomeWords =
    "measured measurement observed observation obs actual true truth target error residual power";
constexpr std::string_view kIndexKeys =
    "id index unnamed0 latitude lat longitude lon lng elevation altitude locationid";
constexpr std::string_view kOtherNames = "issue_time available_time lead member model site";

/// The number in `word` after one of `stems`, as in `member07`.
std::optional<int> number_after(std::string_view stems, const Words& word) {
  const bool fits = word.size() == 2 && is_in(stems, word[0]) && is_digit(word[1][0]) && word[1].size() < 5;
  return fits ? std::optional(std::stoi(word[1])) : std::nullopt;
}

/// A header without its suffixes, and what those say.
std::pair<std::string, ColumnOrigin> split_header(const std::string& header) {
  const std::size_t bracket = std::min(header.find_first_of("(["), header.size());
  Texts stem;
  ColumnOrigin origin;
  for (const auto& range : trim(std::string_view(header).substr(0, bracket)) | std::views::split('_')) {
    const std::string part(range.begin(), range.end());
    const Words words = words_of(part);
    const bool in_model = !stem.empty() && (origin.previous_day || origin.member > 0);
    if (const auto day = number_after("day", words);
        day && !stem.empty() && lower_case(stem.back()) == "previous") {
      stem.pop_back();
      origin.previous_day = day;
    } else if (const auto member = number_after("member mem ens", words)) {
      origin.member = *member + 1;
    } else if (in_model || (!origin.model.empty() && !stem.empty() && !header.starts_with(origin.model)) ||
               (!words.empty() && is_in(kModelWords, words[0]) && part.size() < bracket &&
                part.find(' ') == std::string::npos)) {
      origin.model += (origin.model.empty() ? "" : "_") + part;
    } else {
      stem.push_back(part);
    }
  }
  origin.model = lower_case(origin.model);
  return {
      fmt::format("{}{}{}", fmt::join(stem, "_"), bracket < header.size() ? " " : "", header.substr(bracket)),
      origin};
}

std::string plain_key(const std::string& stem) { return key_of(stem.substr(0, stem.find_first_of("(["))); }

Texts without_words(Texts stems, std::string_view list) {
  for (std::string& stem : stems) {
    Words words = words_of(stem);
    if (std::erase_if(words, [&](const std::string& word) { return is_in(list, word); }) > 0) {
      stem = fmt::to_string(fmt::join(words, " "));
    }
  }
  return stems;
}

/// A mean comes before an accumulation of the same light.
std::vector<int> ghi_candidates(const Texts& stems) {
  const Quantity& ghi = *find_quantity(quantity::kGhi);
  Texts keys(stems.size());
  std::ranges::transform(stems, keys.begin(), plain_key);
  std::vector<int> found = match_columns(stems, ghi);
  for (const int column : {find_key(keys, kMeanKeys), find_key(keys, kEnergyKeys)}) {
    found.resize(found.empty() && column >= 0 ? 1 : found.size(), column);
  }
  return found.empty() ? match_columns(without_words(stems, kAccumulatedWords), ghi) : found;
}

/// The quantity of each stem that has one.
std::map<std::string, std::string> name_stems(const Texts& stems, std::map<std::string, std::string> names,
                                              const std::string& file) {
  const Texts plain = without_words(stems, kForecastWords);
  for (const Quantity& quantity : quantities()) {
    if (std::ranges::count(names | std::views::values, quantity.name) > 0) {
      continue;
    }
    const std::vector<int> found =
        quantity.name == quantity::kGhi ? ghi_candidates(plain) : match_columns(plain, quantity);
    if (found.size() == 1) {
      names.emplace(stems[found[0]], quantity.name);
    } else if (!found.empty() && quantity.name == quantity::kGhi) {
      throw InputError("{}: several columns could be GHI: {}; choose one with --weather-column ghi=HEADER",
                       file, list_names(stems, found));
    }
  }
  return names;
}

bool may_hold_numbers(const TableLayout& layout, int column) {
  const auto holds_text = [&](const Texts& row) {
    return column < std::ssize(row) && !row[column].empty() && !parse_number(row[column]) &&
           !is_in("na n/a null none", lower_case(row[column]));
  };
  return !holds_text(layout.first_row) && !holds_text(layout.later_row);
}

/// By stem, the quantities that options or a model give the columns.
std::map<std::string, std::string> stated_names(const TableLayout& layout, const ReadSettings& stated,
                                                const ReadSettings& remembered, const std::string& file) {
  std::map<std::string, std::string> names;
  for (const auto& [name, header] : stated.headers) {
    if (find_quantity(name) != nullptr) {
      names[split_header(layout.names[stated_column(layout, name, header, file)]).first] = name;
    } else if (!is_in(kOtherNames, name) && !is_in(kTimeKeys, name)) {
      throw InputError("--weather-column {}={}: name a quantity such as ghi, or one of time {}", name, header,
                       kOtherNames);
    }
  }
  for (const auto& [name, header] : remembered.headers) {
    if (const int column = find_header(layout.names, header);
        column >= 0 && find_quantity(name) != nullptr && !stated.headers.contains(name)) {
      names.emplace(split_header(layout.names[column]).first, name);
    }
  }
  return names;
}

Field field_of(const std::string& name, int column, const std::string& stem, const TableLayout& layout,
               const SiteFiles& settings, const std::string& file) {
  const Quantity* known = find_quantity(name);
  const Dimension dimension = known != nullptr ? known->dimension : Dimension::kNone;
  StatedUnit unit = unit_in_file(column, dimension, layout);
  if (const std::string* given = given_unit(settings, name, column, layout)) {
    unit = unit_in_option("--weather-unit", name, *given, dimension);
  } else if (!unit.is_stated() && name == quantity::kGhi && is_in(kEnergyKeys, plain_key(stem))) {
    unit = parse_unit("J/m2", dimension);
  }
  return make_field(name, column, dimension, unit, layout, "--weather-unit", file);
}

}  // namespace

std::vector<WeatherColumn> find_weather_columns(const TableLayout& layout, std::span<const int> taken,
                                                const ReadSettings& stated, const ReadSettings& remembered,
                                                const std::string& file) {
  std::map<std::string, std::string> names = stated_names(layout, stated, remembered, file);
  std::map<int, std::pair<std::string, ColumnOrigin>> kept;
  Texts stems;
  for (int column = 0; column < std::ssize(layout.names); ++column) {
    const std::string& header = layout.names[column];
    auto parts = split_header(header);
    // Open-Meteo gives a variable that a model lacks the unit `undefined`.
    if (!names.contains(parts.first) &&
        (layout.time.holds(column) || std::ranges::count(taken, column) > 0 ||
         plain_key(parts.first).empty() || is_in(kIndexKeys, key_of(header)) ||
         header.ends_with("(undefined)") || has_any(words_of(header), kOutcomeWords) ||
         !may_hold_numbers(layout, column))) {
      continue;
    }
    if (std::ranges::count(stems, parts.first) == 0) {
      stems.push_back(parts.first);
    }
    kept[column] = std::move(parts);
  }
  if (stems.empty() || stems.size() > kMaxVariables) {
    throw InputError("{}: has {} weather variables; give from 1 to {}, with GHI among them", file,
                     stems.size(), kMaxVariables);
  }
  names = name_stems(stems, std::move(names), file);
  std::set<std::string> models;
  std::vector<WeatherColumn> columns;
  for (const auto& [column, parts] : kept) {
    const std::string& stem = parts.first;
    std::string name = fmt::to_string(fmt::join(words_of(stem.substr(0, stem.find_first_of("(["))), "_"));
    name += find_quantity(name) != nullptr ? "_other" : "";
    name = names.contains(stem) ? names[stem] : name;
    columns.push_back(
        {field_of(name, column, stem, layout, {.stated = stated, .remembered = remembered}, file),
         parts.second});
    models.insert(parts.second.model);
  }
  // Beside `gfs_ghi`, a plain `temp` is of the same model.
  for (WeatherColumn& column : columns) {
    column.origin.model = models.size() == 2 && models.contains("") ? *models.rbegin() : column.origin.model;
  }
  return columns;
}

Seconds coarse_step_of(std::string_view model) {
  constexpr auto kCoarse = std::to_array<std::pair<std::string_view, int>>({{"aifs", 6},
                                                                            {"graphcast", 6},
                                                                            {"aigfs", 6},
                                                                            {"jma_gsm", 6},
                                                                            {"ifs0", 3},
                                                                            {"gem_", 3},
                                                                            {"grapes", 3},
                                                                            {"gdps", 3},
                                                                            {"arpege", 3}});
  const auto* found = std::ranges::find_if(
      kCoarse, [&](const auto& entry) { return model.find(entry.first) != std::string_view::npos; });
  return found == kCoarse.end() ? Seconds{0} : found->second * kHour;
}

}  // namespace heliocast::io
