#include "commands/output/local_days.h"
#include "commands/output/table_writer.h"

namespace heliocast::commands {
namespace {

constexpr int kDecimals = 4;

std::string lines_of(const ChosenForecasts& chosen, const TableWriter& output) {
  const LocalClock& clock = chosen.schedule.clock;
  std::string text;
  for (std::size_t issue = 0; issue < chosen.block.issues.size(); ++issue) {
    for (const DayTotal& day : day_totals(chosen, issue)) {
      auto prefix = output.prefixes().begin();
      for (const std::string& cell : {chosen.block.site.name, clock.format(chosen.issue_time(issue)),
                                      format_time(day.date).substr(0, 10), clock.format(day.period.from),
                                      clock.format(day.period.until)}) {
        text += *prefix++ + output.text_cell(cell);
      }
      for (const double value : {day.total, day.clear_sky, day.measured}) {
        append_number(text += *prefix++, value, kDecimals);
      }
      text += *prefix++ + output.text_cell(chosen.source_of(day.basis));
      for (const double value : day.quantiles) {
        append_number(text += *prefix++, value, kDecimals);
      }
      text += output.row_end();
    }
  }
  return text;
}

}  // namespace

std::unique_ptr<ForecastWriter> total_writer(const std::filesystem::path& path, bool json,
                                             const std::vector<double>& levels) {
  return std::make_unique<TableWriter>(
      path, json,
      std::vector<std::string>{"site", "issue_time", "day", "period_start", "period_end", "ghi",
                               "clear_sky_ghi", "measured", "source"},
      levels, lines_of);
}

}  // namespace heliocast::commands
