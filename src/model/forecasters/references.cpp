#include "heliocast/model/forecasters/references.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace heliocast::model {
namespace {

using dataset::Frame;

constexpr float kLeastClearSky = 10;  // W/m².
constexpr std::size_t kLeastSamples = 10;

/// The clear-sky index of a reading. It is defined only by day, and where the clear sky is not tiny.
float index_at(const Frame& frame, std::size_t row, float reading) {
  const float sky = frame.target->clear_sky(frame)[row];
  return frame.sun.zenith[row] < physics::kDaytimeZenith && sky > kLeastClearSky ? reading / sky : kMissing;
}

std::size_t local_hour(const Frame& frame, std::size_t row) {
  return solar_time_of_day(frame.series.site, frame.series.grid.middle(row)) / kHour;
}

float correlation(std::span<const float> index, std::size_t lag) {
  double count = 0;
  std::array<double, 5> sums{};  // The sums of x, y, x², y² and xy.
  for (std::size_t row = lag; row < index.size(); ++row) {
    const double x = index[row - lag];
    const double y = index[row];
    if (!std::isnan(x + y)) {
      sums = {sums[0] + x, sums[1] + y, sums[2] + x * x, sums[3] + y * y, sums[4] + x * y};
      ++count;
    }
  }
  const auto [x, y, xx, yy, xy] = sums;
  const double spread = (count * xx - x * x) * (count * yy - y * y);
  return count >= kLeastSamples && spread > 0 ? static_cast<float>((count * xy - x * y) / std::sqrt(spread))
                                              : 0;
}

float reference_at(Reference reference, const Frame& frame, const Climate& climate, std::size_t from,
                   std::size_t to) {
  // After a long gap persistence has nothing to persist, and is climatology.
  if (reference == Reference::kPersistence && !std::isnan(frame.observed[from])) {
    const float reading = frame.series.observed().input(from);
    return std::isnan(reading) ? frame.observed[from] : reading;
  }
  float trust = reference == Reference::kSmartPersistence ? 1 : 0;
  if (reference == Reference::kCliper) {
    trust = climate.correlations.at(to - from - 1);
  }
  const float index = trust == 0 ? kMissing : index_at(frame, from, frame.series.observed().input(from));
  const float expected =
      std::isnan(index) ? climate.mean_index : trust * index + (1 - trust) * climate.mean_index;
  return std::max(expected, 0.0F) * frame.target->clear_sky(frame)[to];
}

}  // namespace

float quantile(std::vector<float>& values, double level) {
  const double place = level * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<std::ptrdiff_t>(place);
  std::ranges::nth_element(values, below);
  const float above = below + 1 == values.end() ? *below : *std::min_element(below + 1, values.end());
  return std::lerp(*below, above, static_cast<float>(place - std::floor(place)));
}

Climate fit_climate(const Frame& frame, Period period, std::span<const double> levels) {
  const Grid& grid = frame.series.grid;
  const Column& reading = frame.series.observed();
  std::vector<float> index;
  std::vector<float> all;
  std::array<std::vector<float>, kHoursOfDay> by_hour;
  for (std::size_t row = grid.rows_before(period.from); row < grid.rows_before(period.until); ++row) {
    if (const float value = index.emplace_back(index_at(frame, row, reading.truth(row)));
        !std::isnan(value)) {
      all.push_back(value);
      by_hour.at(local_hour(frame, row)).push_back(value);
    }
  }
  if (all.empty()) {
    all.push_back(1);  // With no daylight to learn from, expect the clear sky.
  }
  Climate climate{.mean_index = static_cast<float>(std::reduce(all.begin(), all.end(), 0.0) / all.size())};
  for (std::size_t lag = 1; lag <= frame.options.leads + frame.rows_a_day(); ++lag) {
    climate.correlations.push_back(correlation(index, lag));
  }
  for (std::vector<float>& hour : by_hour) {
    for (const double level : levels) {
      climate.hourly_quantiles.push_back(
          std::max(quantile(hour.size() < kLeastSamples ? all : hour, level), 0.0F));
    }
  }
  return climate;
}

Climate usual_climate(Seconds step, std::size_t leads, std::span<const double> levels) {
  constexpr double kHoursOfMemory = 5;
  constexpr double kClearest = 1.1;
  Climate climate{.mean_index = dataset::kTypicalIndex};
  for (std::size_t lag = 1; lag <= leads + kDay / step; ++lag) {
    climate.correlations.push_back(
        static_cast<float>(std::exp(-(step / (kHoursOfMemory * kHour)) * static_cast<double>(lag))));
  }
  for (std::size_t index = 0; index < kHoursOfDay * levels.size(); ++index) {
    // A power law with that mean.
    climate.hourly_quantiles.push_back(static_cast<float>(
        kClearest * std::pow(levels[index % levels.size()], kClearest / climate.mean_index - 1)));
  }
  return climate;
}

Climate between(const Climate& start, Climate end, double share) {
  const auto weigh = [&](float before, float now) {
    return std::lerp(before, now, static_cast<float>(share));
  };
  end.mean_index = weigh(start.mean_index, end.mean_index);
  std::ranges::transform(start.correlations, end.correlations, end.correlations.begin(), weigh);
  std::ranges::transform(start.hourly_quantiles, end.hourly_quantiles, end.hourly_quantiles.begin(), weigh);
  return end;
}

Climate mean_climate(std::span<const Climate> climates) {
  Climate mean{0, std::vector<float>(climates[0].correlations.size()),
               std::vector<float>(climates[0].hourly_quantiles.size())};
  const auto add = [&](float sum, float value) { return sum + value / static_cast<float>(climates.size()); };
  for (const Climate& climate : climates) {
    mean.mean_index = add(mean.mean_index, climate.mean_index);
    std::ranges::transform(mean.correlations, climate.correlations, mean.correlations.begin(), add);
    std::ranges::transform(mean.hourly_quantiles, climate.hourly_quantiles, mean.hourly_quantiles.begin(),
                           add);
  }
  return mean;
}

ForecastSet reference_forecasts(Reference reference, const Frame& frame, const Climate& climate,
                                std::span<const std::size_t> issues, std::size_t age) {
  ForecastSet set{.name = std::string(kReferenceNames.at(static_cast<std::size_t>(reference))),
                  .leads = frame.options.leads};
  set.values.reserve(issues.size() * set.leads);
  for (const std::size_t issue : issues) {
    for (std::size_t lead = 1; lead <= set.leads; ++lead) {
      set.values.push_back(reference_at(reference, frame, climate, issue - age, issue + lead));
    }
  }
  return set;
}

ForecastSet ch_peen(const Frame& frame, const Climate& climate, std::span<const std::size_t> issues,
                    const std::vector<double>& levels) {
  ForecastSet set = reference_forecasts(Reference::kClimatology, frame, climate, issues);
  set.name = "ch_peen";
  set.levels = levels;
  set.quantiles.reserve(set.values.size() * levels.size());
  for (const std::size_t issue : issues) {
    for (std::size_t row = issue + 1; row <= issue + set.leads; ++row) {
      for (const float index : std::span(climate.hourly_quantiles)
                                   .subspan(local_hour(frame, row) * levels.size(), levels.size())) {
        set.quantiles.push_back(index * frame.target->clear_sky(frame)[row]);
      }
    }
  }
  return set;
}

std::vector<ForecastAnswer> ReferenceForecaster::forecast(std::span<const ForecastRequest> requests,
                                                          bool /*with_parts*/) const {
  std::vector<ForecastAnswer> answers;
  for (const auto& [frame, climate, issues, trained] : requests) {
    ForecastSet set = ch_peen(*frame, *climate, issues, levels_);
    set.values = reference_forecasts(reference_, *frame, *climate, issues, age_).values;
    set.name = "model";
    // Persistence knows nothing of the sun, by definition.
    for (std::size_t index = 0; reference_ != Reference::kPersistence && index < set.values.size(); ++index) {
      const float ceiling = frame->ceiling(issues[index / set.leads] + index % set.leads + 1);
      set.values[index] = std::min(set.values[index], ceiling);
      for (float& value : std::span(set.quantiles).subspan(index * levels_.size(), levels_.size())) {
        value = std::min(value, ceiling);
      }
    }
    answers.push_back({issues, {std::move(set)}, {}});
  }
  return answers;
}

}  // namespace heliocast::model
