#include "io/runs/forecast_columns.h"

#include <fmt/ranges.h>
#include <algorithm>
#include <map>

#include "heliocast/core/error.h"
#include "heliocast/core/text.h"
#include "heliocast/core/time_series.h"
#include "io/table/column_names.h"
#include "io/table/fields.h"
#include "io/table/numbers.h"

namespace heliocast::io {
namespace {

constexpr std::string_view kHourlyLeadKeys = "leadh leadhours leadtimeh leadtimehours horizonh horizonhours";

/// 0.1 for `p10`, `q10`, `ghi_p10` or Solcast's `ghi10`.
std::optional<double> level_of(std::string_view header) {
  const std::string name = lower_case(trim(header.substr(0, header.find_first_of("(["))));
  const std::size_t digit = std::min(name.find_first_of("0123456789"), name.size());
  const auto percent = parse_decimal(std::string_view(name).substr(digit));
  const bool named = is_in("p q ghip ghiq", key_of(name.substr(0, digit))) || is_in("ghi10 ghi90", name);
  return named && percent && *percent > 0 && *percent < 100 ? std::optional(*percent / 100) : std::nullopt;
}

std::map<double, int> find_quantiles(const TableLayout& layout, const Headers& stated,
                                     const std::string& file) {
  std::map<double, int> columns;
  for (int column = 0; column < std::ssize(layout.names); ++column) {
    if (const auto level = level_of(layout.names[column])) {
      columns.emplace(*level, column);
    }
  }
  for (const auto& [name, header] : stated) {
    if (const auto level = level_of(name)) {
      columns[*level] = stated_column(layout, name, header, file);
    } else if (!is_in("ghi issue_time lead site", name) && !is_in(kTimeKeys, name)) {
      throw InputError(
          "{}: a forecast has no '{}'; name ghi, time, issue_time, lead, site or a quantile such as p10",
          file, name);
    }
  }
  return columns;
}

/// The columns that could be the GHI forecast. The best are named as a forecast of GHI, or just as a
/// forecast. Failing those, the candidates are GHI columns not named as measurements, and forecast columns
/// not named for another quantity.
std::vector<int> value_candidates(const TableLayout& layout) {
  constexpr std::string_view kForecastWords =
      "forecast forecasted fcst fc pred predicted prediction yhat previous nwp";
  constexpr std::string_view kOtherWords =
      "measured observed obs actual true dni dhi direct diffuse time date hour hours minute day step lead "
      "horizon period issue run age id number type source status error temp temperature power energy pv "
      "clear clearsky cloud clouds cover wind humidity rh pressure rain precip precipitation snow uv";
  const Quantity& ghi = *find_quantity(quantity::kGhi);
  Texts plain(layout.names.size());
  std::vector<int> certain;
  std::vector<int> possible;
  for (int column = 0; column < std::ssize(plain); ++column) {
    Words words = words_of(layout.names[column]);
    const bool earlier_run = has_any(words, "previous");
    const bool is_forecast =
        std::erase_if(words, [&](const std::string& word) { return is_in(kForecastWords, word); }) > 0;
    std::erase(words, earlier_run ? "day" : "");
    const bool is_ghi = !match_columns(Texts{fmt::to_string(fmt::join(words, " "))}, ghi).empty();
    take_unit(words, Dimension::kIrradiance, 0);
    if (level_of(layout.names[column]) ||
        has_any(words, is_ghi ? "measured observed obs actual true" : kOtherWords)) {
      continue;
    }
    if (is_forecast) {
      (is_ghi || words.empty() ? certain : possible).push_back(column);
    } else {
      plain[column] = layout.names[column];
    }
  }
  std::ranges::copy(match_columns(plain, ghi), std::back_inserter(possible));
  return certain.empty() ? possible : certain;
}

std::optional<StatedUnit> given_forecast_unit(const ReadSettings& settings) {
  std::optional<StatedUnit> given;
  for (const auto& [name, text] : settings.units) {
    if (name != quantity::kGhi) {
      throw InputError("--forecast-unit {}={}: write ghi=UNIT, which also holds for the quantiles", name,
                       text);
    }
    given = unit_in_option("--forecast-unit", name, text, Dimension::kIrradiance);
  }
  return given;
}

int find_value(const TableLayout& layout, const std::map<double, int>& quantiles, const std::string& file) {
  const std::vector<int> columns = value_candidates(layout);
  if (columns.size() == 1) {
    return columns[0];
  }
  if (columns.empty() && quantiles.contains(0.5)) {
    return quantiles.at(0.5);
  }
  throw InputError("{}: {} be the forecast of GHI; give --forecast-column ghi=HEADER, with one of {}", file,
                   columns.empty() ? "no column seems to" : "several columns could",
                   columns.empty() ? list_names(layout.names) : list_names(layout.names, columns));
}

}  // namespace

ForecastColumns find_forecast_columns(const TableLayout& layout, const ReadSettings& settings,
                                      const std::string& file) {
  const Headers& stated = settings.headers;
  const auto find = [&](const std::string& name, int otherwise) {
    return stated.contains(name) ? stated_column(layout, name, stated.at(name), file) : otherwise;
  };
  const int hourly_lead = find_key(layout.names, kHourlyLeadKeys);
  ForecastColumns columns{
      .site = find("site", find_key(layout.names, kSiteKeys)),
      .issue = find("issue_time", find_issue_column(layout.names)),
      .lead = find("lead", std::max(find_key(layout.names, "lead leadtime horizon"), hourly_lead))};
  columns.lead_in_hours = columns.lead == hourly_lead;
  const std::map<double, int> quantiles = find_quantiles(layout, stated, file);
  const int value = find("ghi", -1);
  const int column = value >= 0 ? value : find_value(layout, quantiles, file);
  const std::optional<StatedUnit> given = given_forecast_unit(settings);
  const StatedUnit main_unit = given.value_or(unit_in_file(column, Dimension::kIrradiance, layout));
  const auto add = [&](std::string_view name, int index) {
    const StatedUnit own = unit_in_file(index, Dimension::kIrradiance, layout);
    Field& field = columns.fields.emplace_back(make_field(quantity::kGhi, index, Dimension::kIrradiance,
                                                          own.is_stated() && !given ? own : main_unit, layout,
                                                          "--forecast-unit", file));
    field.name = name;
    field.strict = name == quantity::kGhi;
  };
  add(quantity::kGhi, column);
  for (const auto& [level, index] : quantiles) {
    columns.levels.push_back(level);
    add(layout.names[index], index);
  }
  if (const int sky = find_key(layout.names, "clearskyghi"); sky >= 0) {
    columns.fields.push_back({std::string(quantity::kClearSkyGhi), sky, Dimension::kIrradiance});
  }
  return columns;
}

}  // namespace heliocast::io
