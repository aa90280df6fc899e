#pragma once

// Made-up runs of a weather model, and the files that hold them.

#include <fmt/format.h>

#include "support/weather.h"

namespace heliocast::testing {

/// A run every 12 hours, of 60 hours, that arrives after 6. It is a tenth too bright, and errs at random.
inline WeatherRuns runs_for(const TimeSeries& truth, unsigned seed = 1, const std::string& name = "weather") {
  constexpr std::size_t kHours = 60;
  WeatherRuns runs{name, kHour, {"ghi", "temp_air"}};
  std::mt19937 random(seed);
  std::normal_distribution<float> noise;
  for (std::size_t first = 0; first + kHours <= truth.grid.size; first += 12) {
    const Time issue = truth.grid.time(first);
    runs.runs.push_back({issue, issue + 6 * kHour, issue, kHours, runs.values.size() / 2});
    for (std::size_t row = first; row < first + kHours; ++row) {
      const float factor = std::clamp(1.1F + 0.15F * noise(random), 0.7F, 1.3F);
      runs.values.push_back(std::round(truth.ghi().values[row] * factor));
      runs.values.push_back(std::round(truth.find(quantity::kTempAir)->values[row] + noise(random)));
    }
  }
  return runs;
}

inline TimeSeries with_runs(TimeSeries series, WeatherRuns runs) {
  series.weather = {std::make_shared<WeatherRuns>(std::move(runs))};
  return series;
}

/// One row of a run.
struct RunRow {
  Time issue;
  Time end;
  int lead;  ///< In hours, up to its end.
  float ghi;
  float temp_air;
};

/// `header`, and then line(row) for each row of each run. An empty line is left out.
template <typename Line>
std::string runs_table(const WeatherRuns& runs, const std::string& header, const Line& line) {
  std::string text = header + '\n';
  for (const WeatherRun& run : runs.runs) {
    for (int lead = 1; lead <= static_cast<int>(run.rows); ++lead) {
      const std::span values = runs.row(run.first_row + lead - 1);
      const std::string cells = line(RunRow{run.issue, run.start + lead * kHour, lead, values[0], values[1]});
      text += cells.empty() ? "" : cells + '\n';
    }
  }
  return text;
}

inline std::string runs_table(const WeatherRuns& runs) {
  return runs_table(runs, "issue_time,period_end,ghi,temp_air", [](const RunRow& row) {
    return fmt::format("{},{},{},{}", format_time(row.issue), format_time(row.end), row.ghi, row.temp_air);
  });
}

/// The first `rows` readings of GHI.
inline std::string readings_table(const TimeSeries& series, std::size_t rows = SIZE_MAX) {
  std::string text = "period_end,ghi\n";
  for (std::size_t row = 0; row < std::min(rows, series.grid.size); ++row) {
    text += fmt::format("{},{:.1f}\n", format_time(series.grid.time(row + 1)), series.ghi().values[row]);
  }
  return text;
}

}  // namespace heliocast::testing
