#include "io/weather/run_checks.h"

#include <algorithm>
#include <cmath>

#include "heliocast/core/error.h"
#include "io/limits.h"
#include "io/runs/forecast_checks.h"

namespace heliocast::io {
namespace {

// Shares of a run's light that lie well above the clear sky.
constexpr double kNegligibleExcess = 0.001;
constexpr double kMostExcess = 0.08;

double above_clear_sky(double ghi, double clear_sky) { return std::max(ghi - 1.25 * clear_sky - 25, 0.0); }

/// The share of the rows' light that lies well above the clear sky. A few thousand rows are enough to tell.
double excess_light(const RunRows& rows, std::span<const Period> spans, ClearSkyIntegral& sky,
                    bool of_samples = false) {
  constexpr std::size_t kRows = 3000;
  const RunRows::Variable& ghi = rows.variables[0];
  double excess = 0;
  double total = 1;
  for (std::size_t row = spans.size() - std::min(spans.size(), kRows); row < spans.size(); ++row) {
    const double value =
        ghi.values[row] /
        (ghi.is_energy ? static_cast<double>((spans[row].until - spans[row].from).count()) : 1);
    if (value > 0 && value < kHighestIrradiance) {
      excess += above_clear_sky(value, of_samples ? sky.at(rows.keys[row].valid) : sky.mean(spans[row]));
      total += value;
    }
  }
  return excess / total;
}

/// Each interval's values from the newest run that has it.
TimeSeries newest_values(const WeatherRuns& runs, const TimeSeries& observed) {
  const Time start = std::ranges::min(runs.runs, {}, &WeatherRun::start).start;
  TimeSeries series{observed.site, {start, runs.step, observed.grid.rows_in(runs.reach().until - start)}};
  for (std::size_t variable = 0; variable < runs.variables.size(); ++variable) {
    std::vector<float> values(series.grid.size, kMissing);
    for (const WeatherRun& run : runs.runs) {
      for (std::size_t row = 0, first = series.grid.rows_before(run.start); row < run.rows; ++row) {
        values[first + row] = runs.row(run.first_row + row)[variable];
      }
    }
    series.set(runs.variables[variable], std::move(values));
  }
  return series;
}

bool copies_observations(const Column& column, const Column& observed) {
  std::size_t lit = 0;
  std::size_t same = 0;
  for (std::size_t row = 0; row < observed.values.size(); ++row) {
    if (observed.values[row] > 100 && !std::isnan(column.values[row])) {
      ++lit;
      same += std::abs(column.values[row] - observed.values[row]) < 0.6F ? 1 : 0;
    }
  }
  return lit >= 24 && 2 * same > lit;
}

/// Blanks the variable's values outside `limits`, and returns how many there were.
std::size_t blank_outside(WeatherRuns& runs, std::size_t variable, Limits limits) {
  std::size_t count = 0;
  for (std::size_t index = variable; index < runs.values.size(); index += runs.variables.size()) {
    if (float& value = runs.values[index]; !std::isnan(value) && !limits.contain(value)) {
      value = kMissing;
      ++count;
    }
  }
  return count;
}

/// Each span's own mean, if `values` are means since the last multiple of `reset` after their run's start.
/// Empty if that would take light away, as it would from means that are no running ones.
std::vector<float> own_means(const RunRows& rows, std::span<const RunGroup> groups,
                             std::span<const Period> spans, Seconds reset) {
  const std::vector<float>& values = rows.variables[0].values;
  std::vector<float> means = values;
  double lost = 0;
  double light = 0;
  for (const RunGroup& group : groups) {
    for (const Sequence& run : group.members) {
      for (std::size_t index = 1; group.is_one_run && index < run.size(); ++index) {
        const std::uint32_t row = run[index];
        const Period span = spans[row];
        const double earlier = (span.from - rows.keys[row].issue) % reset / (1.0 * (span.until - span.from));
        const float before = spans[run[index - 1]].until == span.from ? values[run[index - 1]] : kMissing;
        const double mean = earlier > 0 ? values[row] + earlier * (values[row] - before) : values[row];
        means[row] = static_cast<float>(mean < 0 ? 0 : mean);
        (mean < 0 ? lost : light) += std::isnan(mean) ? 0 : std::abs(mean);
      }
    }
  }
  return lost < 0.02 * light ? means : std::vector<float>{};
}

/// Why a run cannot be right, or nothing.
std::string_view fault_of(const WeatherRuns& runs, const WeatherRun& run, bool trust_clock,
                          ClearSkyIntegral& sky) {
  constexpr double kSunnyHours = 2000;  // Wh/m² of clear sky, which are enough to judge by.
  constexpr double kDarkestSky = 0.01;
  double light = 0;
  double excess = 0;
  double clear = 0;
  for (std::size_t row = 0; row < run.rows; ++row) {
    if (const double value = runs.row(run.first_row + row)[0]; !std::isnan(value)) {
      const Time start = run.start + row * runs.step;
      const double mean = sky.mean({start, start + runs.step});
      light += value;
      excess += above_clear_sky(value, mean);
      clear += mean;
    }
  }
  if (clear * (runs.step / (1.0 * kHour)) < kSunnyHours) {
    return "";
  }
  return light < kDarkestSky * clear ? "has next to no light, as if it were in another unit"
         : excess > kMostExcess * light && !trust_clock
             ? "has light that the sun cannot give, as if its clock or unit were wrong"
             : "";
}

}  // namespace

Label label_from_light(const RunRows& rows, std::span<const RunGroup> groups, Seconds usual,
                       ClearSkyIntegral& sky) {
  const auto excess = [&](Label label) {
    return excess_light(rows, row_spans(rows, groups, usual, label), sky, label == Label::kInstant);
  };

  const double as_end = excess(Label::kEnd);
  if (as_end < kNegligibleExcess) {
    return Label::kEnd;
  }
  const auto [least, label] =
      std::min(std::pair{excess(Label::kInstant), Label::kInstant}, {excess(Label::kStart), Label::kStart});
  return least < as_end / 2 ? label : Label::kEnd;
}

std::string undo_running_means(RunRows& rows, std::span<const RunGroup> groups, Seconds usual,
                               ClearSkyIntegral& sky) {
  const std::vector<Period> spans = row_spans(rows, groups, usual, Label::kEnd);
  const double as_given = excess_light(rows, spans, sky);
  for (const Seconds reset : {kLongestRun + kDay, 6 * kHour}) {
    std::vector<float> means =
        as_given > kNegligibleExcess ? own_means(rows, groups, spans, reset) : std::vector<float>{};
    if (means.empty()) {
      continue;
    }
    std::swap(means, rows.variables[0].values);
    if (excess_light(rows, spans, sky) < as_given / 4) {
      return reset > kDay ? "the run's start" : "every sixth hour";
    }
    std::swap(means, rows.variables[0].values);
  }
  return "";
}

std::optional<FaultyRuns> drop_faulty_runs(WeatherRuns& runs, bool trust_clock, ClearSkyIntegral& sky) {
  std::optional<FaultyRuns> faulty;
  std::erase_if(runs.runs, [&](const WeatherRun& run) {
    const std::string_view fault = fault_of(runs, run, trust_clock, sky);
    if (!fault.empty()) {
      faulty = {faulty ? faulty->count + 1 : 1, run.issue, fault};
    }
    return !fault.empty();
  });
  return faulty;
}

void refuse_light_in_the_dark(const RunRows& rows, std::span<const Period> spans, ClearSkyIntegral& sky) {
  if (const double excess = excess_light(rows, spans, sky); excess > kMostExcess) {
    throw InputError(
        "{}: {:.0f}% of its light comes when the sun gives none so bright, with the label '{}'; check "
        "--weather-tz, --weather-label, --weather-unit and that the runs are for this site, or pass "
        "--trust-clock",
        rows.files[0], 100 * excess, label_name(rows.stamps.label));
  }
}

void check_runs(WeatherRuns& runs, const TimeSeries& observed, const quality::GhiOrigin& origin,
                const quality::StampReading* stamps, Texts& warnings) {
  TimeSeries newest = newest_values(runs, observed);
  const TimeSeries beside =
      observed.observed_slice(observed.grid.row_at(newest.grid.start), newest.grid.size);
  if (runs.has_ghi()) {
    quality::check_units(newest, origin);
    compare_scale(newest, beside, origin);
    if (stamps != nullptr) {
      check_forecast_clock(newest.observed_slice(0, newest.grid.size), *stamps);
    }
  }
  constexpr Limits kNothing{1, 0};
  for (std::size_t variable = 0; variable < runs.variables.size(); ++variable) {
    const std::string& name = runs.variables[variable];
    const Quantity* known = find_quantity(name);
    const auto warn = [&](const std::string& text) {
      warnings.push_back(fmt::format("{}: its {} {}", origin.file, name, text));
    };
    if (copies_observations(*newest.find(name), beside.observed())) {
      warn(fmt::format("equals the observations, so it seems to be no forecast{}",
                       variable > 0 ? ", and was left out" : ""));
      blank_outside(runs, variable, variable > 0 ? kNothing : Limits{});
    } else if (const std::string_view unit = variable > 0 ? quality::suspected_unit(newest, name) : "";
               !unit.empty()) {
      warn(fmt::format("looks like {}, so it was left out; --weather-unit {}={} reads it", unit, name,
                       unit == "°F" ? "F" : unit));
      blank_outside(runs, variable, kNothing);
    } else if (const std::size_t count =
                   blank_outside(runs, variable, known != nullptr ? known->limits : Limits{})) {
      warn(fmt::format("has {} impossible values, which count as missing", count));
    }
  }
}

}  // namespace heliocast::io
