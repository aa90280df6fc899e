#include "heliocast/dataset/run_source.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "dataset/definitions.h"
#include "heliocast/core/error.h"

namespace heliocast::dataset {
namespace {

constexpr std::size_t kColumnsOfVariable = 4;
constexpr std::size_t kMostRuns = 8;  // That are averaged for one interval.

/// Weighted means over any stretch of a series.
class RunningMean {
 public:
  /// `prior` is the weight of a 0 that is added to every mean.
  RunningMean(std::size_t size, float prior) : sums_(1), prior_(prior) { sums_.reserve(size + 1); }

  void add(float value, float weight) {
    sums_.push_back({sums_.back().value + value * weight, sums_.back().weight + weight});
  }
  /// From `first` to `last`, both included.
  [[nodiscard]] float over(std::ptrdiff_t first, std::ptrdiff_t last) const {
    return (sums_[last + 1].value - sums_[first].value) /
           (sums_[last + 1].weight - sums_[first].weight + prior_);
  }

 private:
  struct Sums {
    float value = 0;
    float weight = 0;
  };
  std::vector<Sums> sums_;
  float prior_;
};

/// A variable in standard deviations from its mean. One that is as far out as another unit would put it is
/// NaN.
float score_of(float value, const Input& input) {
  constexpr float kFarthest = 6;
  constexpr float kAbsurd = 30;  // A cloudburst lies many deviations out.
  const float score = (value - input.mean) / input.deviation;
  return std::abs(score) < kAbsurd ? std::clamp(score, -kFarthest, kFarthest) : kMissing;
}

float anomaly(float ghi, float sky) {
  return RunSource::kIndexGain * std::min((ghi - kTypicalIndex * sky) / (sky + kIndexOffset), 1.0F);
}

}  // namespace

/// The rows around one issue's leads, each from the newest run that had arrived.
class RunSource::View {
 public:
  View(const RunSource& source, std::size_t issue)
      : source_(source),
        hour_(source.rows_an_hour_),
        margin_(kRunMargin / kHour * hour_),
        before_(24 * hour_ + margin_),
        first_row_(static_cast<std::ptrdiff_t>(issue) + 1 - before_),
        rows_(before_ + source.leads_ + margin_),
        newest_(rows_.size(), kIndexOffset),
        squares_(rows_.size(), kIndexOffset),
        of_all_runs_(rows_.size(), kIndexOffset),
        spreads_(rows_.size(), kIndexOffset) {
    for (std::ptrdiff_t index = 0; index < std::ssize(rows_); ++index) {
      Row& row = rows_[index];
      float sum = 0;
      float squares = 0;
      source.index_.for_arrived(issue, first_row_ + index, kMostRuns, [&](const RunIndex::Entry& entry) {
        row.sky = source.sky_[first_row_ + index];
        const float value = source.inputs_.has_ghi ? anomaly(entry.values[0], row.sky) : 0;
        if (row.runs++ == 0) {
          row.entry = &entry;
          row.newest = value;
        }
        sum += value;
        squares += value * value;
      });
      row.of_all_runs = sum / std::max(row.runs, 1.0F);
      newest_.add(row.newest, row.sky);
      squares_.add(row.newest * row.newest, row.sky);
      of_all_runs_.add(row.of_all_runs, row.sky);
      spreads_.add(deviation(row.of_all_runs, squares / std::max(row.runs, 1.0F)), row.sky);
    }
  }

  void write_ghi(std::array<float, 3> errors, float* out, std::size_t stride) const {
    for (std::ptrdiff_t at = before_; at < std::ssize(rows_) - margin_; ++at, out += stride) {
      const Row& row = rows_[at];
      if (row.entry == nullptr) {
        continue;
      }
      const auto around = [&](const RunningMean& values, std::ptrdiff_t hours) {
        return values.over(at - hours * hour_, at + hours * hour_);
      };
      const auto later = [&](std::ptrdiff_t hours) { return rows_[at + hours * hour_].newest; };
      const float age =
          std::max(age_in_hours(*row.entry, source_.grid_, first_row_ + at), source_.inputs_.youngest);
      const float hours_ahead = static_cast<float>(at - before_) / static_cast<float>(hour_);
      const std::array<float, kGhiColumns> values{1,
                                                  std::min(age, 120.0F) / 24 - 1,
                                                  row.sky / 400,
                                                  1 - 1 / row.runs,
                                                  row.newest,
                                                  around(newest_, 3),
                                                  row.of_all_runs,
                                                  around(of_all_runs_, 3),
                                                  around(newest_, 1),
                                                  around(newest_, 8),
                                                  around(of_all_runs_, 1),
                                                  around(of_all_runs_, 8),
                                                  later(-3),
                                                  later(-2),
                                                  later(-1),
                                                  later(1),
                                                  later(2),
                                                  later(3),
                                                  newest_.over(at - 5 * hour_, at),
                                                  newest_.over(at, at + 5 * hour_),
                                                  newest_.over(at - before_, at - before_ + 2 * margin_),
                                                  2 * deviation(around(newest_, 3), around(squares_, 3)),
                                                  2 * around(spreads_, 1),
                                                  errors[0] / (1 + hours_ahead * hours_ahead / 9),
                                                  errors[1] / (1 + hours_ahead / 6),
                                                  errors[2]};
      std::ranges::copy(values, out);
    }
  }

  void write_variable(const Input& input, std::ptrdiff_t column, float* out, std::size_t stride) const {
    std::vector<float> scores(rows_.size(), kMissing);
    RunningMean means(rows_.size(), 0.01F);
    for (std::size_t index = 0; index < rows_.size(); ++index) {
      if (const RunIndex::Entry* entry = rows_[index].entry) {
        scores[index] = score_of(entry->values[column], input);
      }
      std::isnan(scores[index]) ? means.add(0, 0) : means.add(scores[index], 1);
    }
    const auto change = [&](std::ptrdiff_t from, std::ptrdiff_t to) {
      return std::isnan(scores[to] - scores[from]) ? 0 : scores[to] - scores[from];
    };
    for (std::ptrdiff_t at = before_; at < std::ssize(rows_) - margin_; ++at, out += stride) {
      if (!std::isnan(scores[at])) {
        std::ranges::copy(std::array<float, kColumnsOfVariable>{scores[at], means.over(at - 12 * hour_, at),
                                                                2 * change(at - 2 * hour_, at + 2 * hour_),
                                                                change(at - 24 * hour_, at)},
                          out);
      }
    }
  }

 private:
  struct Row {
    const RunIndex::Entry* entry = nullptr;
    float runs = 0;
    float sky = 0;
    float newest = 0;       ///< The anomaly of the newest run's GHI.
    float of_all_runs = 0;  ///< Its mean over the runs that had arrived.
  };

  static float deviation(float mean, float mean_square) {
    return std::sqrt(std::max(mean_square - mean * mean, 0.0F));
  }

  const RunSource& source_;
  std::ptrdiff_t hour_;    ///< These three count rows.
  std::ptrdiff_t margin_;  ///< After the last lead.
  std::ptrdiff_t before_;  ///< Before the first.
  std::ptrdiff_t first_row_;
  std::vector<Row> rows_;
  RunningMean newest_;
  RunningMean squares_;
  RunningMean of_all_runs_;
  RunningMean spreads_;
};

RunSource::RunSource(WeatherInputs inputs, const Frame& frame)
    : inputs_(std::move(inputs)),
      owner_(frame.series.weather),
      index_(frame.series.find_weather(inputs_.name), frame.series.grid),
      grid_(frame.series.grid),
      leads_(frame.options.leads),
      rows_an_hour_(std::max<std::ptrdiff_t>(kHour / grid_.step, 1)) {
  const WeatherRuns* runs = frame.series.find_weather(inputs_.name);
  if (runs == nullptr) {
    return;
  }
  if (runs->has_ghi() != inputs_.has_ghi) {
    throw InputError(
        "{}: the model learned from runs of '{}' {} GHI, and these {}; give runs of the same kind",
        frame.series.site.name, inputs_.name, inputs_.has_ghi ? "with" : "without",
        inputs_.has_ghi ? "lack it" : "have it");
  }
  for (const Input& input : inputs_.variables) {
    const auto found = std::ranges::find(runs->variables, input.name);
    columns_.push_back(found == runs->variables.end() ? -1 : found - runs->variables.begin());
  }
  sky_ = frame.options.sun_target() ? frame.feature_sky : Values(frame.size(), 1000);
  readings_ = by_row(frame, [&](std::size_t row) { return frame.series.ghi().input(row); });
}

std::vector<std::string> RunSource::column_variables(const WeatherInputs& inputs) {
  std::vector<std::string> names(kGhiColumns, std::string(quantity::kGhi));
  for (const Input& input : inputs.variables) {
    names.insert(names.end(), kColumnsOfVariable, input.name);
  }
  return names;
}

std::size_t RunSource::width(const WeatherInputs& inputs) {
  return kGhiColumns + kColumnsOfVariable * inputs.variables.size();
}

void RunSource::read(std::size_t issue, float* out, std::size_t stride) const {
  if (sky_.empty()) {
    return;
  }
  const View view(*this, issue);
  view.write_ghi(errors_so_far(issue), out, stride);
  for (std::size_t variable = 0; variable < columns_.size(); ++variable) {
    if (columns_[variable] >= 0) {
      view.write_variable(inputs_.variables[variable], columns_[variable],
                          out + kGhiColumns + kColumnsOfVariable * variable, stride);
    }
  }
}

std::array<float, 3> RunSource::errors_so_far(std::size_t issue) const {
  // Each sum of the clear sky starts from so many W/m² for an hour, which shrinks an error that rests on
  // little.
  constexpr std::array<float, 3> kPriors{kIndexOffset, 300, 3000};
  constexpr float kSunWellUp = 200;
  std::array<float, 3> misses{};
  std::array<float, 3> skies{};
  const std::size_t day = grid_.rows_in(kDay);
  for (std::size_t back = 0; back < std::min(grid_.rows_in(kRunMemory), issue + 1) && inputs_.has_ghi;
       ++back) {
    const std::size_t row = issue - back;
    const RunIndex::Entry* entry = sky_[row] > 0 && !std::isnan(readings_[row])
                                       ? index_.newest(issue, static_cast<std::ptrdiff_t>(row))
                                       : nullptr;
    const std::size_t first_sum = back >= day                                                  ? 2
                                  : skies[0] >= kSunWellUp * static_cast<float>(rows_an_hour_) ? 1
                                                                                               : 0;
    for (std::size_t sum = first_sum; sum < misses.size() && entry != nullptr; ++sum) {
      misses[sum] += readings_[row] - entry->values[0];
      skies[sum] += sky_[row];
    }
  }
  for (std::size_t sum = 0; sum < misses.size(); ++sum) {
    misses[sum] =
        kIndexGain * std::clamp(misses[sum] / (skies[sum] + kPriors[sum] * static_cast<float>(rows_an_hour_)),
                                -1.0F, 1.0F);
  }
  return misses;
}

bool RunSource::serves(std::size_t issue) const {
  return std::ranges::any_of(std::views::iota(std::size_t{1}, leads_ + 1),
                             [&](std::size_t lead) { return covers(issue, lead); });
}

bool RunSource::lacks(std::size_t issue, std::size_t variable) const {
  return serves(issue) &&
         std::ranges::none_of(std::views::iota(std::size_t{1}, leads_ + 1), [&](std::size_t lead) {
           const RunIndex::Entry* entry = newest(issue, lead, 0);
           return entry != nullptr && columns_[variable] >= 0 &&
                  !std::isnan(score_of(entry->values[columns_[variable]], inputs_.variables[variable]));
         });
}

float RunSource::level(std::size_t issue, std::size_t lead) const {
  if (!inputs_.has_ghi || !covers(issue, lead)) {
    return kMissing;
  }
  constexpr std::ptrdiff_t kHours = 3;
  float light = kTypicalIndex * kIndexOffset;
  float sky = kIndexOffset;
  for (std::ptrdiff_t hours = -kHours; hours <= kHours; ++hours) {
    if (const RunIndex::Entry* entry = newest(issue, lead, hours)) {
      const auto weight = static_cast<float>(kHours + 2 - std::abs(hours));
      light += weight * entry->values[0];
      sky += weight * sky_[issue + lead + hours * rows_an_hour_];
    }
  }
  return std::min(light / sky, 1.5F);
}

std::size_t weather_width(const InputLayout& layout) {
  std::size_t width = 0;
  for (const WeatherInputs& inputs : layout.weather) {
    width += RunSource::width(inputs);
  }
  return width;
}

}  // namespace heliocast::dataset
