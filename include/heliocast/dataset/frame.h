#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "heliocast/core/time_series.h"
#include "heliocast/dataset/options.h"
#include "heliocast/dataset/target.h"
#include "heliocast/physics/clear_sky.h"

namespace heliocast::dataset {

/// Added to the clear sky in the denominator of soft_index(), in W/m², so that the index stays stable at dawn
/// and dusk.
inline constexpr float kIndexOffset = 30;
/// The clear-sky index that stands in where nothing is known of the clouds.
inline constexpr float kTypicalIndex = 0.7F;

/// A series with its solar geometry, its clear sky, and its readings as a forecast may see them. Features are
/// computed from it.
struct Frame {
  Frame(TimeSeries from, const physics::Turbidity& haze, FeatureOptions with);

  /// The same rows under the same sky, with other readings or runs.
  [[nodiscard]] Frame with_series(TimeSeries other) const;

  TimeSeries series;
  FeatureOptions options;
  physics::Turbidity turbidity;
  const Target* target;  ///< The quantity that is forecast.
  physics::SunGeometry sun;
  physics::ClearSky clear_sky;     ///< The supplied one where it is a known column, and otherwise Ineichen's.
  std::vector<float> feature_sky;  ///< The clear-sky GHI that `options.clear_sky` chooses for the features.
  std::vector<float> ghi;          ///< input("ghi").
  std::vector<float> observed;     ///< input() of the target.

  [[nodiscard]] std::size_t size() const { return series.grid.size; }
  [[nodiscard]] std::size_t rows_a_day() const { return series.grid.rows_in(kDay); }
  [[nodiscard]] bool dark(std::size_t row) const { return sun.cos_zenith[row] <= 0; }
  /// The highest forecast that the sun allows. It is 0 in the dark.
  [[nodiscard]] float ceiling(std::size_t row) const;

  /// A measured column with its short gaps filled from earlier rows alone. Irradiance is never negative, and
  /// is 0 where it is missing in the dark. All NaN if the series has no such column.
  [[nodiscard]] std::vector<float> input(std::string_view name) const;

  /// By row, whether the last reading is recent.
  [[nodiscard]] std::vector<bool> is_current() const;
  /// The rows at which the readings allow a forecast: the last is recent, and the window has the target
  /// throughout. With `options.mask_gaps`, a window that starts within the record may have gaps.
  [[nodiscard]] std::vector<std::size_t> usable_issues() const;

 private:
  void read_inputs();
};

/// The turbidity that fits the unflagged GHI of the rows for which `use` is true.
physics::Turbidity fit_turbidity(const TimeSeries& series, const std::function<bool(std::size_t)>& use);
physics::Turbidity fit_turbidity(const TimeSeries& series, Period period);

/// The last row whose target a forecast may read, if any, among the first `rows`. Otherwise -1.
std::ptrdiff_t last_reading(const TimeSeries& series, std::size_t rows);

}  // namespace heliocast::dataset
