#include "heliocast/dataset/input_layout.h"

#include <algorithm>
#include <bitset>
#include <cmath>
#include <map>
#include <optional>
#include <set>

#include "heliocast/core/error.h"
#include "heliocast/dataset/catalogue.h"
#include "heliocast/dataset/run_source.h"

namespace heliocast::dataset {
namespace {

// A feature is used only if at least this fraction of the daylight training rows have it.
constexpr double kMinCoverage = 0.1;

/// The mean and the spread of the values that are not NaN, by Welford's algorithm.
struct Moments {
  double count = 0;
  double mean = 0;
  double squares = 0;

  void add(float value) {
    if (std::isfinite(value)) {
      const double change = value - mean;
      mean += change / ++count;
      squares += change * (value - mean);
    }
  }
  [[nodiscard]] double deviation() const { return std::sqrt(squares / std::max(count, 1.0)); }
  [[nodiscard]] bool varies() const { return deviation() > 1e-6; }
  [[nodiscard]] Input scaler(const std::string& name) const {
    return {name, 0, static_cast<float>(mean), varies() ? static_cast<float>(deviation()) : 1};
  }
};

struct Summary {
  Input input;
  double coverage = 0;
  bool varies = false;
};

Summary summarise(const std::string& name, std::span<const TrainingFrame> sites) {
  Moments moments;
  double lit = 0;
  double lit_present = 0;
  for (const auto& [frame, roles] : sites) {
    const std::vector<float> values = compute(name, frame);
    for (std::size_t row = 0; row < roles.size(); ++row) {
      if (roles[row] != Role::kTraining) {
        continue;
      }
      const bool present = std::isfinite(values[row]);
      lit += frame.dark(row) ? 0 : 1;
      lit_present += present && !frame.dark(row) ? 1 : 0;
      moments.add(values[row]);
    }
  }
  return {is_unscaled(name) ? Input{name} : moments.scaler(name), lit_present / lit, moments.varies()};
}

/// A missing irradiance counts as 0 in the dark, so even an absent column covers some twilight rows.
bool is_lacking(std::string_view name, double coverage) {
  return coverage < kMinCoverage && columns_behind(name) != quantity::kGhi;
}

/// From the runs that arrive within the sites' rows. Empty if none of them has a value there.
std::optional<WeatherInputs> summarise_weather(const std::string& name,
                                               std::span<const TrainingFrame> sites) {
  WeatherInputs inputs{name, false, {}, INFINITY};
  std::map<std::string, Moments> variables;
  for (const auto& [frame, roles] : sites) {
    const WeatherRuns* runs = frame.series.find_weather(name);
    const RunIndex index(runs, frame.series.grid);
    for (std::size_t row = 1; row < roles.size(); ++row) {
      const RunIndex::Entry* entry = index.newest(row - 1, static_cast<std::ptrdiff_t>(row));
      if (entry == nullptr || roles[row] != Role::kTraining) {
        continue;
      }
      inputs.has_ghi = inputs.has_ghi || runs->has_ghi();
      inputs.youngest = std::min(inputs.youngest, age_in_hours(*entry, frame.series.grid, row));
      for (std::size_t variable = runs->has_ghi() ? 1 : 0; variable < runs->variables.size(); ++variable) {
        variables[runs->variables[variable]].add(entry->values[variable]);
      }
    }
  }
  for (const auto& [variable, moments] : variables) {
    if (moments.varies()) {
      inputs.variables.push_back(moments.scaler(variable));
    }
  }
  return std::isfinite(inputs.youngest) ? std::optional(inputs) : std::nullopt;
}

void fit_weather(InputLayout& layout, std::span<const TrainingFrame> sites) {
  std::set<std::string> names;
  for (const TrainingFrame& site : sites) {
    std::ranges::transform(site.frame.series.weather, std::inserter(names, names.end()), &WeatherRuns::name);
  }
  for (const std::string& name : names) {
    const std::optional<WeatherInputs> inputs = summarise_weather(name, sites);
    if (!inputs) {
      throw InputError(
          "{}: no run of '{}' arrives before a training row that it covers; compare their times with "
          "`heliocast inspect`, and check --weather-delay",
          sites[0].frame.series.site.name, name);
    }
    layout.weather.push_back(*inputs);
  }
}

/// Whether the rows to learn from lie in nearly every month. If not, the time of year could only be
/// extrapolated.
bool covers_the_year(std::span<const TrainingFrame> sites) {
  std::bitset<12> months;
  for (const auto& [frame, roles] : sites) {
    for (std::size_t row = 0; row < roles.size(); ++row) {
      if (roles[row] == Role::kTraining) {
        months.set((day_of_year(frame.series.grid.time(row)) - 1) * 12 / 366);
      }
    }
  }
  return months.count() >= 11;
}

void fit_target_range(InputLayout& layout, std::span<const TrainingFrame> sites) {
  layout.target_low = INFINITY;
  layout.target_high = -INFINITY;
  for (const auto& [frame, roles] : sites) {
    const Column& readings = frame.series.observed();
    for (std::size_t row = 0; row < roles.size(); ++row) {
      if (roles[row] == Role::kTraining) {
        layout.target_low = std::fmin(layout.target_low, readings.truth(row));
        layout.target_high = std::fmax(layout.target_high, readings.truth(row));
      }
    }
  }
  if (!(layout.target_high > layout.target_low)) {
    throw InputError(
        "{}: the training rows hold no usable, varying GHI; check --from, --until and the data with "
        "`heliocast inspect`",
        sites[0].frame.series.site.name);
  }
}

}  // namespace

bool InputLayout::reads_record() const {
  return std::ranges::any_of(std::array{&history, &ahead, &context}, [](const std::vector<Input>* inputs) {
    return std::ranges::any_of(*inputs, is_of_record, &Input::name);
  });
}

std::vector<std::string> InputLayout::weather_names() const {
  std::vector<std::string> names(weather.size());
  std::ranges::transform(weather, names.begin(), &WeatherInputs::name);
  return names;
}

std::string missing_input_message(const TimeSeries& series, const std::string& name) {
  return fmt::format("{}: the feature '{}' needs values of {}{}{}, which the data lacks", series.site.name,
                     name, columns_behind(name), other_columns_behind(name).empty() ? "" : ", or ",
                     other_columns_behind(name));
}

std::vector<std::string> lacking_inputs(const TimeSeries& series, const FeatureOptions& options) {
  std::vector<std::string> names = select_features(options).inputs;
  std::erase_if(names, [](const std::string& name) {
    return columns_behind(name).empty() || columns_behind(name) == quantity::kGhi;
  });
  if (names.empty()) {
    return names;
  }
  const TrainingFrame site{{series, {}, options}, split_rows(series, {}, {})};
  std::erase_if(names, [&](const std::string& name) {
    return !is_lacking(name, summarise(name, {&site, 1}).coverage);
  });
  return names;
}

std::vector<std::size_t> usable_issues(const Frame& frame, std::span<const std::string> names) {
  std::vector<std::size_t> issues = frame.usable_issues();
  for (const std::string& name : names) {
    if (const WeatherRuns* runs = frame.series.find_weather(name)) {
      const std::vector<bool> covered = issues_with_run(*runs, frame.series.grid, frame.options.leads);
      for (std::size_t row = frame.options.window - 1; row < covered.size(); ++row) {
        issues.insert(issues.end(), covered[row] ? 1 : 0, row);
      }
    }
  }
  std::ranges::sort(issues);
  issues.erase(std::ranges::unique(issues).begin(), issues.end());
  return issues;
}

InputLayout fit_layout(std::span<const TrainingFrame> sites, std::span<const std::string> unusable) {
  const Selection selection = select_features(sites[0].frame.options);
  const TimeSeries& first = sites[0].frame.series;
  InputLayout layout;
  layout.target = first.target;
  fit_target_range(layout, sites);
  const auto needed = [&](const std::string& name, std::string_view key) {
    const Summary summary = summarise(name, sites);
    if (is_lacking(name, summary.coverage)) {
      throw InputError("{}; name the column with --column, or take it out of features.{}",
                       missing_input_message(first, name), key);
    }
    return summary.input;
  };
  for (const std::string& name : selection.inputs) {
    layout.history.push_back(needed(name, "inputs"));
  }
  const bool seasons = covers_the_year(sites);
  for (const std::string& name : selection.ahead) {
    if ((seasons || !is_seasonal(name)) && (sites.size() > 1 || !is_of_place(name))) {
      layout.ahead.push_back(needed(name, "ahead"));
    }
  }
  for (const std::string& name : selection.context) {
    layout.context.push_back(needed(name, "context"));
  }
  const auto add_optional = [&](const std::string& name) {
    if (const Summary summary = summarise(name, sites);
        summary.varies && summary.coverage >= kMinCoverage && std::ranges::count(unusable, name) == 0) {
      layout.history.push_back(summary.input);
      layout.history.back().sensor = ++layout.sensors;
    }
  };
  std::ranges::for_each(selection.optional, add_optional);
  for (const std::string& name : selection.observed_columns) {
    // A quantity that any file may have is passed over if this one lacks it. A header is asked for by name.
    if (find_quantity(name) == nullptr) {
      needed(name, "observed_columns");
    }
    add_optional(name);
  }
  if (sites[0].frame.options.weather_runs) {
    fit_weather(layout, sites);
  }
  for (const std::string& name : selection.known_columns) {
    layout.history.push_back(needed(name, "known_columns"));
    if (!summarise(name, sites).varies) {
      throw InputError(
          "{}: the column '{}' never changes in the training rows, so nothing can be learned from it; take "
          "it out of features.known_columns",
          first.site.name, name);
    }
    layout.history.back().sensor = ++layout.sensors;
    layout.ahead.push_back(layout.history.back());
  }
  return layout;
}

}  // namespace heliocast::dataset
