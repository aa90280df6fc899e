#include "data/forecast_columns.h"

#include <algorithm>
#include <map>

#include "data/fields.h"
#include "data/numbers.h"
#include "data/quantities.h"
#include "heliocast/core/error.h"
#include "heliocast/core/text.h"
#include "heliocast/core/time_series.h"

namespace heliocast::data {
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

std::map<double, int> find_quantiles(const Layout& layout, const Headers& stated, const std::string& file) {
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

/// Columns that call themselves forecasts, or else those of GHI that do not call themselves measurements.
std::vector<int> value_candidates(const Layout& layout) {
  Texts names = layout.names;
  std::vector<int> columns;
  for (int column = 0; column < std::ssize(names); ++column) {
    const Words words = words_of(names[column]);
    if (level_of(names[column]) || has_any(words,
                                           "measured observed obs actual true dni dhi time date lead horizon "
                                           "id temp power clear clearsky")) {
      names[column].clear();
    } else if (has_any(words, "forecast forecasted fcst fc pred predicted prediction yhat")) {
      columns.push_back(column);
    }
  }
  return columns.empty() ? match_columns(names, *find_quantity(quantity::kGhi)) : columns;
}

int find_value(const Layout& layout, const std::map<double, int>& quantiles, const std::string& file) {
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

ForecastColumns find_forecast_columns(const Layout& layout, const Headers& stated, const std::string& file) {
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
  columns.fields.push_back(make_field(quantity::kGhi,
                                      value >= 0 ? value : find_value(layout, quantiles, file),
                                      Dimension::kIrradiance, layout));
  for (const auto& [level, column] : quantiles) {
    columns.levels.push_back(level);
    Field& field =
        columns.fields.emplace_back(make_field(layout.names[column], column, Dimension::kIrradiance, layout));
    field.unit = field.unit != nullptr ? field.unit : columns.fields[0].unit;
  }
  return columns;
}

}  // namespace heliocast::data
