#include "train/outages.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "heliocast/dataset/batch.h"
#include "train/disguise.h"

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

/// Appends a copy of the rows from `original_row` on, with a share of its issues.
void append_copy(dataset::WindowSet& windows, const dataset::Frame& copy,
                 std::span<const dataset::Role> roles, std::size_t original_row, double share,
                 Random& random) {
  std::vector<std::size_t> issues = dataset::usable_issues(copy, windows.layout.weather_names());
  if (windows.layout.reads_record() && copy.options.mask_gaps) {
    // The record has something to say even where no reading is recent.
    issues.resize(copy.size() - std::min(copy.size(), windows.window - 1));
    std::iota(issues.begin(), issues.end(), windows.window - 1);
  }
  std::erase_if(issues, [&](std::size_t) { return uniform(random) >= share; });
  const std::size_t first = windows.append(copy, issues, roles);
  for (dataset::Interval& row : std::span(windows.intervals).subspan(first)) {
    row.original_row = original_row++;
  }
}

/// Pieces of a site, as a new logger or a short live file gives them: mostly a day or two, and at most ten.
void add_short_records(dataset::WindowSet& windows, const dataset::TrainingFrame& site,
                       std::size_t original_row, Random& random) {
  const auto& [frame, roles] = site;
  const auto day = static_cast<double>(frame.rows_a_day());
  for (std::size_t first = 0;; first += std::lround(day * (1 + 4 * uniform(random)))) {
    const double issues = day * 0.5 * std::pow(20, std::pow(uniform(random), 2));
    const std::size_t count = windows.window + std::lround(issues) + windows.leads;
    if (first + count > frame.size()) {
      return;
    }
    TimeSeries piece = frame.series.slice(static_cast<std::ptrdiff_t>(first), count);
    if (frame.options.mask_gaps && uniform(random) < 0.03) {
      lose_readings(piece, random);
    }
    append_copy(windows, {std::move(piece), frame.turbidity, frame.options},
                std::span(roles).subspan(first, count), original_row + first, day / issues, random);
  }
}

}  // namespace

void add_outages(dataset::WindowSet& windows, std::span<const dataset::TrainingFrame> sites,
                 std::uint64_t seed, bool with_disguises) {
  windows.first_copied_row = windows.intervals.size();
  Random random(seed);
  const auto is_simulated = [&](const Outage& outage) {
    return (!outage.of_readings || sites[0].frame.options.mask_gaps) &&
           (outage.needs_runs ? !windows.layout.weather.empty() : !with_disguises);
  };
  windows.reserve(windows.first_copied_row *
                  (1 + std::ranges::count_if(kOutages, is_simulated) + (with_disguises ? 1 : 0) +
                   (windows.layout.reads_record() ? 2 : 0)));
  const auto for_each_site = [&](const auto& add) {
    std::size_t original_row = 0;
    for (const dataset::TrainingFrame& site : sites) {
      add(site, original_row);
      original_row += site.frame.size();
    }
  };
  for (const Outage& outage : kOutages) {
    if (!is_simulated(outage)) {
      continue;
    }
    for_each_site([&](const dataset::TrainingFrame& site, std::size_t original_row) {
      TimeSeries series = site.frame.series;
      outage.simulate(series, random);
      append_copy(windows, site.frame.with_series(std::move(series)), site.roles, original_row, outage.share,
                  random);
    });
  }
  if (with_disguises) {
    for_each_site([&](const dataset::TrainingFrame& site, std::size_t original_row) {
      TimeSeries series = disguised(site.frame, random);
      const bool has_gaps = site.frame.options.mask_gaps && uniform(random) < 0.2;
      if (has_gaps) {
        open_gaps(series, random);
      }
      append_copy(windows, site.frame.with_series(std::move(series)), site.roles, original_row,
                  has_gaps ? 0.5 : 0.9, random);
    });
  }
  if (windows.layout.reads_record()) {
    for_each_site([&](const dataset::TrainingFrame& site, std::size_t original_row) {
      add_short_records(windows, site, original_row, random);
    });
  }
}

}  // namespace heliocast::train
