#include <algorithm>

#include "commands/output/forecast_writer.h"
#include "commands/output/table_writer.h"

namespace heliocast::commands {
namespace {

enum ForecastColumn {
  kSite,
  kIssueTime,
  kPeriodStart,
  kPeriodEnd,
  kLead,
  kValue,
  kClearSky,
  kSource,
  kFirstQuantile
};

constexpr int kDecimals = 2;

constexpr std::size_t kUsualLineBytes = 128;

std::string lines_of(const ChosenForecasts& chosen, const TableWriter& output) {
  const ForecastBlock& block = chosen.block;
  const ForecastSet& set = chosen.set();
  const std::vector<std::string>& prefixes = output.prefixes();
  const std::size_t first_row = block.issues[0] + 1;
  // Each interval, lead and source stands in many lines, so its text is made once.
  const std::size_t rows = block.issues.back() + set.leads + 1 - first_row;
  std::string times;
  for (std::size_t row = first_row; row <= first_row + rows; ++row) {
    chosen.schedule.clock.append_time(times += output.quote(), block.grid.time(row));
    times += output.quote();
  }
  const auto time = [&, width = times.size() / (rows + 1)](std::size_t row) {
    return std::string_view(times).substr((row - first_row) * width, width);
  };
  std::array<std::string, kBasisNames.size()> sources;
  for (std::size_t basis = 0; basis < sources.size(); ++basis) {
    sources.at(basis) = prefixes[kSource] + output.text_cell(chosen.source_of(static_cast<Basis>(basis)));
  }
  std::vector<std::string> skies(rows);
  for (std::size_t index = 0; index < rows; ++index) {
    append_number(skies[index], block.clear_sky[first_row + index], kDecimals);
  }
  std::vector<std::string> leads(set.leads);
  for (std::size_t lead = 1; lead <= set.leads; ++lead) {
    leads[lead - 1] = prefixes[kLead] + std::to_string(lead) + prefixes[kValue];
  }
  const std::string site = prefixes[kSite] + output.text_cell(block.site.name) + prefixes[kIssueTime];
  std::string text;
  text.reserve(set.values.size() * kUsualLineBytes);
  std::string opening;
  for (std::size_t issue = 0; issue < block.issues.size(); ++issue) {
    opening.assign(site).append(time(block.issues[issue] + 1)).append(prefixes[kPeriodStart]);
    for (auto [lead, end] = chosen.leads(issue); lead < end; ++lead) {
      const std::size_t row = block.issues[issue] + lead;
      const std::size_t index = set.at(issue, lead);
      text.append(opening).append(time(row)).append(prefixes[kPeriodEnd]).append(time(row + 1));
      append_number(text += leads[lead - 1], set.values[index], kDecimals);
      text.append(prefixes[kClearSky])
          .append(skies[row - first_row])
          .append(sources[static_cast<std::size_t>(set.basis(index))]);
      for (std::size_t level = 0; level < set.levels.size(); ++level) {
        append_number(text += prefixes[kFirstQuantile + level],
                      set.quantiles[index * set.levels.size() + level], kDecimals);
      }
      text += output.row_end();
    }
  }
  return text;
}

}  // namespace

RowRange ChosenForecasts::leads(std::size_t issue) const {
  const Grid intervals{issue_time(issue), block.grid.step, set().leads};
  const RowRange scheduled = schedule.leads_of(intervals.start, intervals.step, intervals.size);
  const std::size_t first = std::max(scheduled.first, intervals.rows_before(period.from) + 1);
  return {first, std::max(first, std::min(scheduled.end, intervals.rows_before(period.until) + 1))};
}

std::unique_ptr<ForecastWriter> interval_writer(const std::filesystem::path& path, bool json,
                                                const std::vector<double>& levels) {
  return std::make_unique<TableWriter>(
      path, json,
      std::vector<std::string>{"site", "issue_time", "period_start", "period_end", "lead", "ghi",
                               "clear_sky_ghi", "source"},
      levels, lines_of);
}

}  // namespace heliocast::commands
