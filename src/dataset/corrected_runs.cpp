#include "heliocast/dataset/corrected_runs.h"

#include <cmath>

#include "dataset/definitions.h"

namespace heliocast::dataset {

CorrectedRuns::CorrectedRuns(const WeatherRuns& runs, const Frame& frame)
    : index_(&runs, frame.series.grid), sky_(frame.feature_sky) {
  const std::size_t day = frame.rows_a_day();
  // The first hours of a run are better than those that a forecast mostly relies on.
  const std::size_t usual_lead = day / 2;
  const Values& sky = frame.feature_sky;
  const Values weights = by_row(frame, [&](std::size_t row) { return sky[row] * sky[row] * 1e-6F; });
  sums_.fill(Values(frame.size()));
  for (std::size_t row = usual_lead; row < frame.size(); ++row) {
    const float reading = frame.series.ghi().input(row);
    if (sky[row] < kIndexOffset || std::isnan(reading)) {
      continue;
    }
    const float early = level(row - usual_lead, usual_lead);
    const float x = (std::isnan(early) ? level(row - 1, 1) : early) - kTypicalIndex;
    const float y = std::min(reading / sky[row], 1.5F) - kTypicalIndex;
    const std::array terms{1.0F, x, y, x * x, x * y, y * y};
    for (std::size_t sum = 0; sum < terms.size() && !std::isnan(x); ++sum) {
      sums_.at(sum)[row] = weights[row] * terms.at(sum);
    }
  }
  for (Values& sum : sums_) {
    sum = trailing(trailing(sum, day, 1, std::plus()), kCorrectionSpan / kDay, day, std::plus());
  }
  day_weights_ = trailing(weights, day, 1, std::plus());
}

float CorrectedRuns::level(std::size_t issue, std::size_t lead) const {
  constexpr std::ptrdiff_t kHours = 4;
  constexpr std::size_t kRuns = 6;
  const auto row = static_cast<std::ptrdiff_t>(issue + lead);
  if (index_.newest(issue, row) == nullptr) {
    return kMissing;
  }
  float light = kTypicalIndex * kIndexOffset;
  float sky = kIndexOffset;
  for (std::ptrdiff_t hours = -kHours; hours <= kHours; ++hours) {
    // A nearer hour and a newer run count for more.
    float weight = 1 / (1 + static_cast<float>(std::abs(hours)) / 2);
    index_.for_arrived(issue, row + hours, kRuns, [&](const RunIndex::Entry& entry) {
      light += weight * entry.values[0];
      sky += weight * sky_[row + hours];
      weight *= 0.8F;
    });
  }
  return std::min(light / sky, 1.5F);
}

CorrectedRuns::Line CorrectedRuns::line(std::size_t issue) const {
  // The usual line counts as so many days on which the runs' index had this variance.
  constexpr Line kUsual{kTypicalIndex - 0.03F, 0.9F, 0.18F};
  constexpr float kDays = 3;
  constexpr float kVariance = 0.06F;
  const float usual = kDays * day_weights_[issue] + 1e-3F;
  const float offset = kUsual.at_typical - kTypicalIndex;
  const float total = sums_[0][issue] + usual;
  const auto mean = [&](std::size_t sum, float of_usual) {
    return (sums_.at(sum)[issue] + usual * of_usual) / total;
  };
  const float x = mean(1, 0);
  const float y = mean(2, offset);
  const float variance = mean(3, kVariance) - x * x;
  const float covariance = mean(4, kUsual.slope * kVariance) - x * y;
  const float slope = std::max(covariance / variance, 0.0F);
  const float squares = mean(
      5, offset * offset + kUsual.slope * kUsual.slope * kVariance + kUsual.deviation * kUsual.deviation);
  return {kTypicalIndex + y - slope * x, slope,
          std::sqrt(std::max(squares - y * y - slope * covariance, 1e-4F))};
}

}  // namespace heliocast::dataset
