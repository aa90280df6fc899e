#include "workflow/forecast_csv.h"

namespace heliocast::workflow {
namespace {

constexpr std::size_t kTimeCell = std::string_view("2024-06-01T12:00:00Z,").size();
constexpr int kDecimals = 2;

}  // namespace

std::string forecast_header(const std::vector<double>& levels) {
  std::string header = "site,issue_time,period_start,period_end,lead,ghi,clear_sky_ghi,source";
  for (const double level : levels) {
    append_number(header += ",p", 100 * level, 6);
  }
  return header + '\n';
}

ForecastLines::ForecastLines(const model::SiteForecast& forecast, Period period)
    : forecast_(forecast),
      period_(period),
      site_(csv_text(forecast.table.site.name) + ','),
      first_row_(forecast.table.issues.empty() ? forecast.table.grid.size : forecast.table.issues[0] + 1) {
  for (std::size_t row = first_row_; row <= forecast.table.grid.size; ++row) {
    append_time(times_, forecast.table.grid.time(row));
    times_ += ',';
  }
}

void ForecastLines::append(std::string& text, std::size_t issue) const {
  const Hindcast& table = forecast_.table;
  const ForecastSet& set = table.forecasts[0];
  const auto times = [&](std::size_t row, std::size_t count) {
    return std::string_view(times_).substr((row - first_row_) * kTimeCell, count * kTimeCell);
  };
  for (std::size_t lead = 1; lead <= set.leads; ++lead) {
    const std::size_t row = table.issues[issue] + lead;
    if (!period_.contains(table.grid.time(row))) {
      continue;
    }
    text.append(site_).append(times(table.issues[issue] + 1, 1)).append(times(row, 2));
    append_number(text, static_cast<double>(lead), 0);
    append_number(text += ',', set.ghi[set.at(issue, lead)], kDecimals);
    append_number(text += ',', table.clear_sky[row], kDecimals);
    (text += ',') += forecast_.source;
    for (std::size_t level = 0; level < set.levels.size(); ++level) {
      append_number(text += ',', set.quantiles[set.at(issue, lead) * set.levels.size() + level], kDecimals);
    }
    text += '\n';
  }
}

}  // namespace heliocast::workflow
