// Takes a site's weather files to checked runs on its grid.

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include <fmt/ranges.h>

#include "heliocast/core/error.h"
#include "heliocast/core/parallel.h"
#include "heliocast/io/reader.h"
#include "heliocast/physics/humidity.h"
#include "io/limits.h"
#include "io/table/names.h"
#include "io/weather/run_checks.h"
#include "io/weather/run_times.h"
#include "io/weather/weather_file.h"

namespace heliocast::io {
namespace {

/// A table with no issue times that is longer than this is no single run, even with a week of past days
/// before it.
constexpr Seconds kLongestDownload = kLongestRun + 7 * kDay;

Period valid_span(const RunRows& rows) {
  const auto [first, last] = std::ranges::minmax(rows.keys, {}, &RunRows::Key::valid);
  return {first.valid, last.valid};
}

void set_issue(RunRows& rows, Time issue, std::optional<Time> available = {}) {
  for (RunRows::Key& key : rows.keys) {
    key.issue = issue;
    key.available = available;
  }
  rows.has_issues = true;
}

/// Puts GHI first, drops the variables with no value, and adds the humidity, which says more of clouds than
/// the dew point does.
void arrange_variables(RunRows& rows) {
  std::erase_if(rows.variables, [](const RunRows::Variable& variable) {
    return std::ranges::all_of(variable.values, [](float value) { return std::isnan(value); });
  });
  std::ranges::stable_partition(rows.variables,
                                [](const auto& variable) { return variable.name == quantity::kGhi; });
  const RunRows::Variable* air = rows.find(quantity::kTempAir);
  const RunRows::Variable* dew = rows.find(quantity::kTempDew);
  if (air != nullptr && dew != nullptr && rows.find(quantity::kRelativeHumidity) == nullptr) {
    RunRows::Variable humidity{.name = std::string(quantity::kRelativeHumidity), .values = air->values};
    std::ranges::transform(air->values, dew->values, humidity.values.begin(), [](float one, float other) {
      return std::min(physics::relative_humidity(one, other), 100.0);
    });
    rows.variables.push_back(std::move(humidity));
  }
}

class WeatherBuilder {
 public:
  WeatherBuilder(const TimeSeries& series, const SiteFiles& source, const ReadOptions& options)
      : series_(series), source_(source), options_(options), sky_(series.site, series.grid) {
    if (options.live && options.issue) {
      issue_ = series.grid.floor(*options.issue);
    } else if (const auto newest = options.live ? newest_reading(series, series.grid.size) : std::nullopt) {
      issue_ = series.grid.time(*newest + 1);
    }
  }

  void build() {
    std::map<std::string, RunRows> models = read_files();
    match_names(models);
    for (auto& [name, rows] : models) {
      add_model(rows);
    }
  }

  std::vector<std::shared_ptr<const WeatherRuns>> runs;
  std::vector<WeatherSummary> summaries;
  Texts notes;
  Texts warnings;
  std::string problem;

 private:
  [[nodiscard]] WeatherSettings remembered(const std::string& name) const {
    const auto& all = source_.weather_remembered;
    return all.contains(name) ? all.at(name) : all.empty() ? WeatherSettings{} : all.begin()->second;
  }

  [[nodiscard]] Seconds delay(const std::string& name) const {
    return source_.weather_stated.delay.value_or(remembered(name).delay.value_or(kUsualWeatherDelay));
  }

  /// The issue times of the runs that can bear on what is asked for.
  [[nodiscard]] Period wanted_issues() const {
    if (issue_) {
      const Time first_reading = series_.grid.size > 0 ? series_.grid.start : *issue_;
      const Time first =
          std::clamp(first_reading - kDay, *issue_ - options_.run_memory, *issue_ - kRunMemory);
      return {first - kLongestRun, *issue_ + Seconds{1}};
    }
    return {.until = options_.live ? now() : options_.period.until};
  }

  std::map<std::string, RunRows> read_files() {
    std::map<std::string, RunRows> models;
    for (const WeatherFiles& group : source_.weather) {
      const WeatherFileOptions how{
          group.name,        &series_.site,  source_.weather_stated, remembered(group.name),
          delay(group.name), wanted_issues()};
      parallel_in_order(group.files.size(), [&](std::size_t index) {
        return [&, index, file = read_weather_file(group.files[index], how)]() mutable {
          for (RunRows& rows : file.models) {
            // A live forecast's only file is its latest run, whatever its name says.
            if (!rows.has_issues && (!options_.live || group.files.size() > 1)) {
              date_by_name(rows);
            }
            if (const std::string name = rows.name; models.contains(name)) {
              models[name].append(std::move(rows));
            } else {
              models[name] = std::move(rows);
            }
          }
          std::ranges::move(index == 0 ? file.notes : Texts{}, std::back_inserter(notes));
        };
      });
    }
    return models;
  }

  static void date_by_name(RunRows& rows) {
    const auto [first, last] = valid_span(rows);
    if (const auto issue = time_in_name(rows.files[0]); issue && last - first <= kLongestDownload) {
      set_issue(rows, *issue);
    }
  }

  /// A model that has one weather model takes one that is given with no name, and the other way round.
  void match_names(std::map<std::string, RunRows>& models) {
    const Texts& wanted = options_.weather_names;
    if (wanted.size() == 1 && models.size() == 1 &&
        (wanted[0] == kUnnamedWeather || models.contains(std::string(kUnnamedWeather)))) {
      models.begin()->second.name = wanted[0];
      return;
    }
    Texts unknown;
    for (const auto& [name, rows] : models) {
      if (!wanted.empty() && std::ranges::count(wanted, name) == 0) {
        unknown.push_back(name);
      }
    }
    if (!unknown.empty() && unknown.size() == models.size()) {
      throw InputError(
          "{}: has runs of {}, but the model learned from {}, and each weather model errs in its own way; "
          "give those, as in --weather {}=FILE, or train again",
          models.begin()->second.files[0], list_names(unknown), list_names(wanted), wanted[0]);
    }
    if (!unknown.empty()) {
      warnings.push_back(fmt::format("the model did not learn from {}, so it does not read those runs",
                                     list_names(unknown)));
    }
  }

  /// One run with no issue time is the latest, and has arrived by a live forecast's issue time.
  void date_latest_run(RunRows& rows) {
    const auto [first, last] = valid_span(rows);
    const Time issue =
        issue_.value_or(series_.grid.floor(Period{first, last}.contains(now()) ? now() : first));
    const bool is_one_run =
        last - issue <= kLongestRun && (last - first <= kLongestDownload || issue > now() - kDay);
    if (!is_one_run || !(options_.live || options_.describe_only)) {
      throw InputError(
          "{}: has no issue times. Such an archive is stitched from runs that started after most forecasts "
          "would have been made, so it would show a skill that no live forecast has. "
          "Add a column issue_time or lead, name one with --weather-column issue_time=HEADER, put each run's "
          "start in its file's name, as in 2024-06-01T12.csv, or download runs with `heliocast fetch "
          "--runs`. "
          "Only a live forecast takes one run without them",
          rows.files[0]);
    }
    set_issue(rows, issue - delay(rows.name), issue);
    notes.push_back(rows.files[0] +
                    ": has no issue time, so it is taken as the latest run. It serves only a live forecast");
  }

  void keep_wanted(RunRows& rows, bool has_true_issues) const {
    const Period issues = wanted_issues();
    std::vector<std::uint32_t> kept;
    for (std::uint32_t row = 0; row < rows.keys.size(); ++row) {
      const RunRows::Key& key = rows.keys[row];
      if (!has_true_issues || (issues.contains(key.issue) && key.valid - key.issue <= kLongestRun &&
                               key.valid > key.issue - kDay)) {
        kept.push_back(row);
      }
    }
    if (kept.size() < rows.keys.size()) {
      rows.select(kept);
    }
  }

  void add_model(RunRows& rows) {
    const bool has_true_issues = rows.has_issues;
    if (!has_true_issues) {
      date_latest_run(rows);
    }
    keep_wanted(rows, has_true_issues);
    rows.order();
    arrange_variables(rows);
    if (rows.variables.empty()) {
      return;
    }
    if (const auto [first, last] = valid_span(rows);
        std::cmp_greater((last - first) / series_.grid.step, kMaxLines)) {
      throw InputError(
          "{}: its times span more than the limit of {} steps; correct the year, or give a shorter period",
          rows.files[0], kMaxLines);
    }
    const std::vector<RunGroup> groups = group_rows(rows);
    WeatherSummary summary = summarise(rows, groups);
    const std::vector<Period> spans = row_spans(rows, groups, summary.step, rows.stamps.label);
    make_means(rows, groups, spans, summary.settings);
    blank_before_start(rows, groups, spans, has_true_issues);
    WeatherRuns laid = lay_runs(rows, groups, spans, series_.grid, sky_, *summary.settings.delay);
    // A run that has not arrived must not even decide a check.
    std::erase_if(laid.runs, [&](const WeatherRun& run) { return run.arrival >= wanted_issues().until; });
    if (laid.runs.empty()) {
      return;
    }
    const bool is_converted = rows.variables[0].unit != "W/m²";
    check_runs(laid, series_, {rows.files[0], is_converted ? rows.variables[0].unit : "", "--weather-"},
               options_.trust_clock || summary.step > kHour ? nullptr : &rows.stamps, warnings);
    if (!laid.has_ghi()) {
      warnings.push_back(
          fmt::format("{}: has no GHI, so only its other variables are read; if one of them is GHI, name it "
                      "with --weather-column ghi=HEADER",
                      rows.files[0]));
    } else if (!options_.trust_clock) {
      refuse_light_in_the_dark(rows, spans, sky_);
    }
    if (laid.has_ghi() && !keep_sound_runs(laid, rows.files[0])) {
      return;
    }
    runs.push_back(std::make_shared<WeatherRuns>(std::move(laid)));
    summaries.push_back(std::move(summary));
  }

  /// False if none is left.
  bool keep_sound_runs(WeatherRuns& laid, const std::string& file) {
    if (const std::optional<FaultyRuns> faulty = drop_faulty_runs(laid, options_.trust_clock, sky_)) {
      warnings.push_back(fmt::format(
          "{}: the run of {} {}, so it was left out{}", file, format_time(faulty->newest), faulty->fault,
          faulty->count > 1 ? fmt::format(", as were {} earlier ones", faulty->count - 1) : ""));
      if (options_.live && (laid.runs.empty() || laid.runs.back().issue < faulty->newest)) {
        problem = warnings.back();
      }
    }
    return !laid.runs.empty();
  }

  /// Settles which variables are accumulated, the step and the label.
  WeatherSummary summarise(RunRows& rows, std::span<const RunGroup> groups) {
    const WeatherSettings before = remembered(rows.name);
    WeatherSummary summary{.name = rows.name,
                           .files = std::set(rows.files.begin(), rows.files.end()).size(),
                           .step = rows.period.value_or(usual_gap(rows, groups)),
                           .settings = source_.weather_stated};
    WeatherSettings& settings = summary.settings;
    settings.delay = delay(rows.name);
    settings.table.fill_from(before.table);
    for (const RunGroup& group : groups) {
      summary.members = std::max(summary.members, group.members.size());
    }
    for (const RunRows::Variable& variable : rows.variables) {
      const auto known = before.accumulated.find(variable.header);
      const bool was_accumulated = known != before.accumulated.end() && known->second;
      // One run may lack the rise that shows an accumulation, or have one by chance.
      settings.accumulated[variable.header] =
          known != before.accumulated.end() && (options_.live || was_accumulated)
              ? was_accumulated
              : looks_accumulated(rows, variable, groups);
      summary.columns.push_back({variable.name, variable.header, variable.unit});
      if (settings.table.units.contains(variable.name)) {
        settings.table.headers.emplace(variable.name, variable.header);
      }
    }
    const RunRows::Variable& first = rows.variables[0];
    const bool is_as_before = before.accumulated.contains(first.header) && before.table.label;
    if (first.name != quantity::kGhi || settings.accumulated[first.header]) {
      rows.stamps.label = rows.label.value_or(Label::kEnd);
    } else if (const std::string since = rows.label.value_or(Label::kEnd) == Label::kEnd
                                             ? undo_running_means(rows, groups, summary.step, sky_)
                                             : "";
               !since.empty()) {
      rows.stamps.label = Label::kEnd;
      notes.push_back(
          fmt::format("{}: its GHI is a running mean since {}, and was turned into each step's own",
                      rows.files[0], since));
    } else if (rows.label || is_as_before) {
      rows.stamps.label = rows.label ? *rows.label : *before.table.label;
    } else if (rows.stamps.label = label_from_light(rows, groups, summary.step, sky_);
               rows.stamps.label != Label::kEnd) {
      notes.push_back(fmt::format("{}: the sun shows that its stamps fit --weather-label {}", rows.files[0],
                                  label_name(rows.stamps.label)));
    }
    settings.table.label = rows.stamps.label;
    rows.stamps.step = summary.step;
    return summary;
  }

  /// Turns accumulations, energies and coarse samples of irradiance into means over `spans`.
  void make_means(RunRows& rows, std::span<const RunGroup> groups, std::span<const Period> spans,
                  WeatherSettings& settings) {
    for (RunRows::Variable& variable : rows.variables) {
      const bool is_light = variable.dimension == Dimension::kIrradiance;
      const bool is_accumulated = settings.accumulated[variable.header];
      if (is_accumulated) {
        // Unless it is in joules, a sum is of hourly values.
        constexpr float kSurelyJoules = 2e5;
        variable.is_energy =
            variable.is_energy || (is_light && std::ranges::any_of(variable.values, [](float value) {
                                     return value > kSurelyJoules;
                                   }));
        take_differences(rows, groups, spans, variable.values);
      }
      for (std::size_t row = 0; row < spans.size() && (is_light || is_accumulated); ++row) {
        const Seconds length = spans[row].until - spans[row].from;
        float& value = variable.values[row];
        if (variable.is_energy || is_accumulated) {
          value /= static_cast<float>(length / (1.0 * (variable.is_energy ? Seconds{1} : kHour)));
        } else if (rows.stamps.label == Label::kInstant && length > kHour) {
          constexpr double kTwilight = 30;  // W/m², which keeps the ratio tame at dawn and dusk.
          constexpr double kTypicalIndex = 0.7;
          value = static_cast<float>(sky_.mean(spans[row]) * (value + kTypicalIndex * kTwilight) /
                                     (sky_.at(rows.keys[row].valid) + kTwilight));
        }
        value = is_light && value < 0 && value > -kNightOffset ? 0 : value;
      }
      variable.is_energy = false;
    }
  }

  /// A run has no mean for the time before its start, though its file may hold a 0 there.
  static void blank_before_start(RunRows& rows, std::span<const RunGroup> groups,
                                 std::span<const Period> spans, bool has_true_issues) {
    for (const RunGroup& group : groups) {
      for (const std::uint32_t row : group.members | std::views::join) {
        if (has_true_issues && group.is_one_run && spans[row].until <= rows.keys[row].issue) {
          rows.variables[0].values[row] = kMissing;
        }
      }
    }
  }

  const TimeSeries& series_;
  const SiteFiles& source_;
  const ReadOptions& options_;
  ClearSkyIntegral sky_;
  std::optional<Time> issue_;  ///< That of a live forecast, if it is known yet.
};

}  // namespace

void read_weather(Reading& reading, const SiteFiles& source, const ReadOptions& options) {
  if (source.weather.empty()) {
    return;
  }
  WeatherBuilder builder(reading.series, source, options);
  builder.build();
  if (builder.runs.empty() && !options.live) {
    throw InputError(
        "{}: holds no run with values that arrives in the period; check its times, --until and "
        "--weather-delay",
        source.weather[0].files.at(0).string());
  }
  reading.series.weather = std::move(builder.runs);
  reading.weather = std::move(builder.summaries);
  reading.weather_problem = std::move(builder.problem);
  std::ranges::move(builder.notes, std::back_inserter(reading.notes));
  std::ranges::move(builder.warnings, std::back_inserter(reading.warnings));
}

}  // namespace heliocast::io
