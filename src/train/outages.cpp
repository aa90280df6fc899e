#include "train/outages.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "heliocast/dataset/batch.h"

namespace heliocast::train {
namespace {

using dataset::uniform;
using Random = std::mt19937_64;

void withhold_rows(TimeSeries& series, std::size_t first, std::size_t count, bool all_columns) {
  for (auto& [name, column] : series.columns) {
    for (std::size_t row = first;
         row < std::min(first + count, series.grid.size) && (all_columns || name == series.target); ++row) {
      column.withhold(row);
    }
  }
}

/// Gaps from two hours to two days, so close together that most windows have one.
void open_gaps(TimeSeries& series, Random& random) {
  const auto rows = [&](double hours) { return series.grid.rows_in(Seconds{std::lround(3600 * hours)}); };
  for (std::size_t row = 0; row < series.grid.size;) {
    const std::size_t gap = rows(2 * std::pow(24, uniform(random)));
    withhold_rows(series, row, gap, uniform(random) < 0.7);
    row += gap + rows(1 + 30 * uniform(random));
  }
}

void lose_readings(TimeSeries& series, Random& /*random*/) {
  withhold_rows(series, 0, series.grid.size, true);
}

void lose_runs(TimeSeries& series, Random& /*random*/) { series.weather.clear(); }

/// Runs come days apart, end early or lack variables. That leaves stale runs, and lone ones as a live file
/// has them.
void thin_runs(TimeSeries& series, Random& random) {
  for (auto& model : series.weather) {
    WeatherRuns thinned = *model;
    thinned.runs.clear();
    Period spell{Time::min(), Time::min()};
    for (WeatherRun run : model->runs) {
      if (run.issue >= spell.until) {
        const auto days = [&](double most) {
          return Seconds{std::lround(most * uniform(random) * kDay.count())};
        };
        spell.from = run.issue + (uniform(random) < 0.5 ? Seconds{1} : days(2));
        spell.until = spell.from + days(4);
      }
      if (run.issue >= spell.from) {
        continue;
      }
      run.rows -= uniform(random) < 0.2
                      ? static_cast<std::size_t>(static_cast<double>(run.rows) * uniform(random))
                      : 0;
      const double lost = uniform(random) < 0.3 ? 2 * uniform(random) : 0;
      for (std::size_t variable = 1; variable < model->variables.size(); ++variable) {
        for (std::size_t row = uniform(random) < lost ? 0 : run.rows; row < run.rows; ++row) {
          thinned.values[(run.first_row + row) * model->variables.size() + variable] = kMissing;
        }
      }
      thinned.runs.push_back(run);
    }
    model = std::make_shared<WeatherRuns>(std::move(thinned));
  }
}

void thin_runs_alone(TimeSeries& series, Random& random) {
  lose_readings(series, random);
  thin_runs(series, random);
}

struct Outage {
  void (*simulate)(TimeSeries&, Random&);
  double share;  ///< Of its issues, that are kept.
  bool of_readings;
  bool needs_runs;
};

constexpr std::array kOutages{Outage{open_gaps, 0.1, true, false}, Outage{lose_readings, 0.12, true, true},
                              Outage{thin_runs_alone, 0.05, true, true}, Outage{lose_runs, 0.3, false, true},
                              Outage{thin_runs, 0.2, false, true}};

}  // namespace

void add_outages(dataset::WindowSet& windows, std::span<const dataset::TrainingFrame> sites,
                 std::uint64_t seed) {
  windows.first_copied_row = windows.intervals.size();
  Random random(seed);
  for (const Outage& outage : kOutages) {
    if ((outage.of_readings && !sites[0].frame.options.mask_gaps) ||
        (outage.needs_runs && windows.layout.weather.empty())) {
      continue;
    }
    for (const auto& [frame, roles] : sites) {
      TimeSeries series = frame.series;
      outage.simulate(series, random);
      const dataset::Frame copy = frame.with_series(std::move(series));
      std::vector<std::size_t> issues = dataset::usable_issues(copy, windows.layout);
      std::erase_if(issues, [&](std::size_t) { return uniform(random) >= outage.share; });
      windows.append(copy, issues, roles);
    }
  }
}

}  // namespace heliocast::train
