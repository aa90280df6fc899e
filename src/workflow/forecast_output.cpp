#include "workflow/forecast_output.h"
#include "heliocast/core/json.h"
#include "heliocast/core/text.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

namespace heliocast::workflow {
namespace {

constexpr std::size_t kTimeLength = std::string_view("2024-06-01T12:00:00Z").size();
constexpr int kDecimals = 2;

std::string text_cell(const std::string& text, bool json) {
  return json ? std::string(trim(json_text(text))) : csv_text(text);
}

}  // namespace

ForecastOutput::ForecastOutput(const std::filesystem::path& path, bool json,
                               const std::vector<double>& levels)
    : output_(path), json_(json) {
  std::vector<std::string> names{"site", "issue_time", "period_start",  "period_end",
                                 "lead", "ghi",        "clear_sky_ghi", "source"};
  for (const double level : levels) {
    append_number(names.emplace_back("p"), 100 * level, 6);
  }
  for (const std::string& name : names) {
    const bool first = prefixes_.empty();
    prefixes_.push_back(json ? fmt::format("{}\"{}\": ", first ? ",\n  {" : ", ", name) : first ? "" : ",");
  }
  output_.preface(json ? R"({"forecasts": [)" : fmt::format("{}\n", fmt::join(names, ",")));
}

void ForecastOutput::write(std::string_view rows) {
  if (!rows.empty()) {
    output_.write(rows.substr(json_ && !has_rows_ ? 1 : 0));  // No comma stands before the first object.
    has_rows_ = true;
  }
}

void ForecastOutput::commit() {
  output_.write(json_ ? "\n]}\n" : "");
  output_.commit();
}

ForecastLines::ForecastLines(const model::SiteForecast& forecast, Period period, const ForecastOutput& output)
    : forecast_(forecast),
      period_(period),
      output_(output),
      site_(text_cell(forecast.table.site.name, output.is_json())),
      source_(text_cell(forecast.source, output.is_json())),
      first_row_(forecast.table.issues.empty() ? forecast.table.grid.size : forecast.table.issues[0] + 1) {
  const std::string_view quote = output.is_json() ? "\"" : "";
  for (std::size_t row = first_row_; row <= forecast.table.grid.size; ++row) {
    append_time(times_ += quote, forecast.table.grid.time(row));
    times_ += quote;
  }
}

void ForecastLines::append(std::string& text, std::size_t issue) const {
  const Hindcast& table = forecast_.table;
  const ForecastSet& set = table.forecasts[0];
  const std::size_t width = kTimeLength + (output_.is_json() ? 2 : 0);
  const auto time = [&](std::size_t row) {
    return std::string_view(times_).substr((row - first_row_) * width, width);
  };
  for (std::size_t lead = 1; lead <= set.leads; ++lead) {
    const std::size_t row = table.issues[issue] + lead;
    if (!period_.contains(table.grid.time(row))) {
      continue;
    }
    auto prefix = output_.prefixes().begin();
    const auto next_cell = [&]() -> std::string& { return text += *prefix++; };
    next_cell() += site_;
    next_cell() += time(table.issues[issue] + 1);
    next_cell() += time(row);
    next_cell() += time(row + 1);
    append_number(next_cell(), static_cast<double>(lead), 0);
    append_number(next_cell(), set.ghi[set.at(issue, lead)], kDecimals);
    append_number(next_cell(), table.clear_sky[row], kDecimals);
    next_cell() += source_;
    for (std::size_t level = 0; level < set.levels.size(); ++level) {
      append_number(next_cell(), set.quantiles[set.at(issue, lead) * set.levels.size() + level], kDecimals);
    }
    text += output_.is_json() ? '}' : '\n';
  }
}

}  // namespace heliocast::workflow
