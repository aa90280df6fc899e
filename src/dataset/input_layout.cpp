#include "heliocast/dataset/input_layout.h"

#include <algorithm>
#include <bitset>
#include <cmath>

#include "heliocast/core/error.h"
#include "heliocast/dataset/catalogue.h"

namespace heliocast::dataset {
namespace {

// An optional feature is used only if at least this fraction of the daylight training rows have it.
constexpr double kMinCoverage = 0.1;

struct Summary {
  Input input;
  double coverage = 0;
  bool varies = false;
};

Summary summarise(const std::string& name, std::span<const TrainingFrame> sites) {
  double count = 0;
  double mean = 0;
  double squares = 0;  // The sum of squared deviations, as in Welford's algorithm.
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
      if (present) {
        const double change = values[row] - mean;
        mean += change / ++count;
        squares += change * (values[row] - mean);
      }
    }
  }
  const double deviation = std::sqrt(squares / std::max(count, 1.0));
  const bool varies = deviation > 1e-6;
  return {{name, 0, static_cast<float>(mean), varies ? static_cast<float>(deviation) : 1},
          lit_present / lit,
          varies};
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

std::string missing_input_message(const TimeSeries& series, const std::string& name) {
  return fmt::format("{}: the feature '{}' needs values of {}{}{}, which the data lacks", series.site.name,
                     name, columns_behind(name), other_columns_behind(name).empty() ? "" : ", or ",
                     other_columns_behind(name));
}

InputLayout fit_layout(std::span<const TrainingFrame> sites, std::span<const std::string> unusable) {
  const Selection selection = select_features(sites[0].frame.options);
  const TimeSeries& first = sites[0].frame.series;
  InputLayout layout;
  layout.target = first.target;
  fit_target_range(layout, sites);
  const auto needed = [&](const std::string& name, std::string_view key) {
    const Summary summary = summarise(name, sites);
    if (summary.coverage == 0 && columns_behind(name) != quantity::kGhi) {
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
    if (seasons || !is_seasonal(name)) {
      layout.ahead.push_back(needed(name, "ahead"));
    }
  }
  for (const std::string& name : selection.context) {
    layout.context.push_back(needed(name, "context"));
  }
  for (const std::string& name : selection.optional) {
    if (const Summary summary = summarise(name, sites);
        summary.varies && summary.coverage >= kMinCoverage && std::ranges::count(unusable, name) == 0) {
      layout.history.push_back(summary.input);
      layout.history.back().sensor = ++layout.sensors;
    }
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
