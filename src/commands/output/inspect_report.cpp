#include "commands/output/inspect_report.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "heliocast/physics/clear_sky.h"
#include "heliocast/quality/quality.h"
#include "heliocast/report/table.h"

namespace heliocast::commands {
namespace {

constexpr int kHours = 24;
constexpr int kChartHeight = 8;

struct MeanDay {
  std::array<double, kHours> ghi{};
  std::array<double, kHours> clear_sky{};
};

/// By the hour of mean solar time, over the intervals that have a value.
MeanDay mean_day(const TimeSeries& series) {
  const Grid& grid = series.grid;
  const std::vector<float> clear = physics::ineichen(series.site, grid, {}).ghi;
  MeanDay day;
  std::array<double, kHours> counts{};
  for (std::size_t row = 0; row < grid.size; ++row) {
    const Time time = mean_solar_time(series.site, grid.middle(row));
    const std::size_t hour = (time - std::chrono::floor<std::chrono::days>(time)) / kHour;
    // Flags are ignored, since a wrong clock earns them, and the chart is there to show it.
    if (const float value = series.ghi().values[row]; std::abs(value) < 2000) {
      counts[hour] += 1;
      day.ghi[hour] += (value - day.ghi[hour]) / counts[hour];
      day.clear_sky[hour] += (clear[row] - day.clear_sky[hour]) / counts[hour];
    }
  }
  return day;
}

std::string chart(const MeanDay& day) {
  const double most = std::max({std::ranges::max(day.ghi), std::ranges::max(day.clear_sky), 1.0});
  const double band = std::ceil(most / kChartHeight / 5) * 5;
  std::string text = "Mean day in W/m², by solar hour: █ measured, ░ clear sky\n";
  for (int level = kChartHeight; level > 0; --level) {
    std::string line = fmt::format("{:6.0f} ", level * band);
    for (int hour = 0; hour < kHours; ++hour) {
      const auto reaches = [&](double value) { return value >= (level - 0.5) * band; };
      line += reaches(day.ghi[hour]) ? "██" : reaches(day.clear_sky[hour]) ? "░░" : "  ";
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text + "       0     3     6     9     12    15    18    21\n";
}

std::string describe_offset(const quality::ClockOffset& offset) {
  if (offset.days == 0) {
    return "unknown: no day shows both a dawn and a dusk";
  }
  std::string text = fmt::format("daylight is {:+} ± {:.0f} minutes from the sun's, over {} days",
                                 std::lround(offset.minutes), offset.uncertainty, offset.days);
  return offset.summer_jump
             ? fmt::format("{}; summer less winter, {:+}", text, std::lround(*offset.summer_jump))
             : text;
}

std::string describe_gaps(const Gaps& gaps) {
  return gaps.count == 0
             ? "none"
             : fmt::format("{}, of {} intervals in all; the longest is {} from {}", gaps.count,
                           gaps.intervals, format_duration(gaps.longest.until - gaps.longest.from),
                           format_time(gaps.longest.from));
}

report::Table column_table(const io::Reading& reading) {
  report::Table table{.columns = {{"quantity", false},
                                  {"header", false},
                                  {"unit", false},
                                  {"missing"},
                                  {"impossible"},
                                  {"stuck"},
                                  {"outage"},
                                  {"scale"},
                                  {"clock"}}};
  for (const io::ColumnSummary& each : reading.summary.columns) {
    const Column& column = *reading.series.find(each.quantity);
    const quality::FaultCounts faults = quality::count_faults(column);
    table.rows.push_back({each.quantity, each.header, each.unit.empty() ? "not stated" : each.unit,
                          std::to_string(io::count_missing(column)), std::to_string(faults.impossible),
                          std::to_string(faults.stuck), std::to_string(faults.outage),
                          std::to_string(faults.scale), std::to_string(faults.clock)});
  }
  return table;
}

}  // namespace

Gaps find_gaps(const TimeSeries& series) {
  const std::vector<float>& values = series.ghi().values;
  Gaps gaps;
  for (std::size_t row = 0, length = 0; row < values.size(); ++row) {
    length = std::isnan(values[row]) ? length + 1 : 0;
    gaps.count += length == 1 ? 1 : 0;
    gaps.intervals += length > 0 ? 1 : 0;
    if (length > series.grid.rows_in(gaps.longest.until - gaps.longest.from)) {
      gaps.longest = {series.grid.time(row + 1 - length), series.grid.time(row + 1)};
    }
  }
  return gaps;
}

std::optional<Period> last_usable(const TimeSeries& series) {
  for (std::size_t end = series.grid.size; end > 0; --end) {
    if (!std::isnan(series.ghi().input(end - 1))) {
      return Period{series.grid.time(end - 1), series.grid.time(end)};
    }
  }
  return std::nullopt;
}

std::string describe_reading(const io::Reading& reading) {
  const TimeSeries& series = reading.series;
  const io::ReadingSummary& summary = reading.summary;
  const Site& site = series.site;
  const auto last = last_usable(series);
  std::string text;
  const auto line = [&](std::string_view name, std::string_view value) {
    text += fmt::format("{:<13}{}\n", name, report::printable(value));
  };
  line("Site", fmt::format("{}: latitude {:g}, longitude {:g}, {:g} m", site.name, site.latitude,
                           site.longitude, site.elevation));
  line("Format", summary.format);
  line("Clock", summary.stamps.zone.empty() ? "each stamp has its offset" : summary.stamps.zone);
  line("Label", fmt::format("{}, from {}", label_name(summary.stamps.label), summary.label_source));
  line("Step", summary.stamps.step == series.grid.step
                   ? format_duration(series.grid.step)
                   : fmt::format("{}, averaged to {}", format_duration(summary.stamps.step),
                                 format_duration(series.grid.step)));
  line("Span", fmt::format("{} to {}, {} intervals", format_time(series.grid.start),
                           format_time(series.grid.end()), series.grid.size));
  line("Gaps", describe_gaps(find_gaps(series)));
  line("Clock offset", describe_offset(summary.offset));
  line("Last usable",
       last ? fmt::format("{} to {}", format_time(last->from), format_time(last->until)) : "none");
  for (const std::string& note : reading.notes) {
    line("Note", note);
  }
  if (!summary.refusal.empty()) {
    line("Problem", summary.refusal);
  }
  return fmt::format("{}{}\n{}", text, report::to_terminal(column_table(reading)), chart(mean_day(series)));
}

}  // namespace heliocast::commands
