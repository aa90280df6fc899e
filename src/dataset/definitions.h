#pragma once

// The features whose definitions are too long for the table in catalogue.cpp, which refers to them.

#include <algorithm>
#include <vector>

#include "heliocast/dataset/frame.h"

namespace heliocast::dataset {

using Values = std::vector<float>;

template <typename Formula>
Values by_row(const Frame& frame, const Formula& formula) {
  Values values(frame.size());
  for (std::size_t row = 0; row < values.size(); ++row) {
    values[row] = static_cast<float>(formula(row));
  }
  return values;
}

/// For each row, `count` values that lie `stride` rows apart and end at that row, joined by `join`. The order
/// is the same for every row, so the bits do not depend on where the series starts. The loop over the rows is
/// the inner one, so that the compiler vectorises it.
template <typename Join>
Values trailing(const Values& values, std::size_t count, std::size_t stride, const Join& join) {
  Values joined = values;
  for (std::size_t back = stride; back < std::min(count * stride, values.size()); back += stride) {
    std::transform(joined.data() + back, joined.data() + joined.size(), values.data(), joined.data() + back,
                   join);
  }
  return joined;
}

/// What the target is divided by to give its level.
Values level_scale(const Frame& frame);

/// A measured irradiance, zeroed under the paper's night mask if that is on.
Values irradiance(const Frame& frame, Values values);

// Each of these is the file's column where it has one, and is otherwise derived.
Values temp_dew(const Frame& frame);
Values relative_humidity(const Frame& frame);
Values temp_wet_bulb(const Frame& frame);
Values clearness_index(const Frame& frame);

Values sea_level_pressure(const Frame& frame);
Values clear_sky_index(const Frame& frame);
Values volatility(const Frame& frame);
/// values / (sky + 30), at most 2.
Values soft_index(const Values& values, const Values& sky);

/// (sky − values) / (sky + offset), at least −1.5. Unlike an index, it is the same at night as under a clear
/// sky.
Values deficit(const Values& values, const Values& sky, float offset);

/// The signed square root of each value's change from the row before, or 0 after a gap. It magnifies the
/// small changes that tell a clear sky from a nearly clear one, which a network could hardly resolve.
Values root_of_change(const Values& values);

/// The local mean solar time and the day of the year at mid-interval, as angles in radians.
Values day_angle(const Frame& frame);
Values year_angle(const Frame& frame);

// These read the last 24 hours. Their "level" is the clear-sky index, or, with no sun in the target, GHI.

/// The level over the last daylight: that of the row itself if the sun is well up.
Values recent_level(const Frame& frame);
Values day_level(const Frame& frame);
/// The mean size of the level's changes from row to row.
Values day_variability(const Frame& frame);
/// The share of the clear sky's light that fell in rows with no reading.
Values gap_share(const Frame& frame);
/// The hours of daylight since the last reading, up to 12, over 6.
Values reading_age(const Frame& frame);
/// The level at the same time of day, enough days earlier to be known at every lead.
Values earlier_day_level(const Frame& frame);
/// How far back earlier_day_level() looks, in rows.
std::size_t earlier_day_lag(const Frame& frame);

}  // namespace heliocast::dataset
