#pragma once

#include <span>
#include <vector>

#include "heliocast/io/settings.h"
#include "io/table/units.h"
#include "io/time/stamps.h"

namespace heliocast::io {

/// Lays rows on a grid. An interval's value uses no row from after its end, and an interval has none until a
/// row reaches its end, so rows that are added to a file later change nothing.
class Resampler {
 public:
  /// `stamps` ascend, and lie on the grids of their `steps`. The first rows set the phase.
  /// The grid runs from the first interval that the rows fill to the last, and is empty if they fill none.
  Resampler(std::span<const Stamp> stamps, std::span<const std::int32_t> steps, Label label, Seconds step);

  [[nodiscard]] const Grid& grid() const { return grid_; }
  /// The rows that lie across the edge of an interval, and are not used.
  [[nodiscard]] const std::vector<std::uint32_t>& misfits() const { return misfits_; }

  /// Each interval's mean, or NaN if too little of it has a value.
  [[nodiscard]] std::vector<float> average(std::span<const float> values, Dimension dimension) const;

 private:
  struct Share {
    std::uint32_t row;
    std::int32_t interval;
    std::int32_t seconds;
  };

  /// Assigns a row to its intervals. Returns false, and records a misfit, if the row lies across an edge.
  bool add(std::uint32_t row, Period span, Time stamp, Label label);
  void keep_filled_intervals();
  [[nodiscard]] bool is_enough(std::int64_t seconds) const;
  [[nodiscard]] float mean(std::span<const Share> shares, std::span<const float> values,
                           Dimension dimension) const;

  Grid grid_;
  std::vector<Share> shares_;  ///< By interval.
  std::vector<bool> finished_;
  std::vector<std::uint32_t> misfits_;
};

}  // namespace heliocast::io
