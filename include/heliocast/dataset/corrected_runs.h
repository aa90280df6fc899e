#pragma once

#include <array>

#include "heliocast/dataset/frame.h"
#include "heliocast/dataset/run_index.h"

namespace heliocast::dataset {

/// How far back CorrectedRuns compares the runs with the readings.
inline constexpr Seconds kCorrectionSpan = 30 * kDay;

/// A weather model's GHI, smoothed and then corrected by a straight line that is fitted to its errors so far
/// at the site. It needs no training. With no readings, the line is one that suits weather models in general.
class CorrectedRuns {
 public:
  /// From the runs' clear-sky index to the one to expect.
  struct Line {
    float at_typical;  ///< What to expect where the runs give kTypicalIndex.
    float slope;
    float deviation;  ///< Of the readings' index from the line.

    [[nodiscard]] float operator()(float level) const { return at_typical + slope * (level - kTypicalIndex); }
  };

  /// The runs must have GHI, and the frame hourly rows. Both must outlive the object.
  CorrectedRuns(const WeatherRuns& runs, const Frame& frame);

  /// As it was known at the end of row `issue`.
  [[nodiscard]] Line line(std::size_t issue) const;
  /// The clear-sky index over the hours around a lead and the last few runs. NaN if no run covers that lead.
  [[nodiscard]] float level(std::size_t issue, std::size_t lead) const;

 private:
  RunIndex index_;
  std::span<const float> sky_;
  /// By row, weighted sums over the span up to it: of 1, x, y, x², xy and y², where x is the runs' index and
  /// y the readings', both less kTypicalIndex.
  std::array<std::vector<float>, 6> sums_;
  std::vector<float> day_weights_;  ///< By row, what the last day would weigh if it were whole.
};

}  // namespace heliocast::dataset
