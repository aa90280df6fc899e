#include "heliocast/dataset/frame.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

namespace heliocast::dataset {
namespace {

bool is_irradiance(std::string_view name) {
  return name == quantity::kGhi || name == quantity::kDni || name == quantity::kDhi;
}

void prefer_supplied(std::vector<float>& ours, const Frame& frame, std::string_view name) {
  const Column* supplied = frame.series.find(name);
  if (supplied == nullptr || std::ranges::count(frame.options.known_columns, name) == 0) {
    return;
  }
  for (std::size_t row = 0; row < ours.size(); ++row) {
    if (const float value = supplied->input(row); value >= 0) {
      ours[row] = value;
    }
  }
}

/// What stands for a daylight reading that is missing at `row`, given the one at `last`.
float carried_forward(const Frame& frame, std::string_view name, float value, std::size_t last,
                      std::size_t row) {
  if (!is_irradiance(name) || !frame.options.physics) {
    return value;
  }
  const std::vector<float>& sky = name == quantity::kDni ? frame.clear_sky.dni : frame.clear_sky.ghi;
  return sky[row] * (value + kTypicalIndex * kIndexOffset) / (sky[last] + kIndexOffset);
}

}  // namespace

Frame::Frame(TimeSeries from, const physics::Turbidity& haze, FeatureOptions with)
    : series(std::move(from)),
      options(std::move(with)),
      turbidity(haze),
      target(&find_target(series.target)) {
  std::tie(sun, clear_sky) = physics::sun_and_sky(series.site, series.grid, turbidity);
  prefer_supplied(clear_sky.ghi, *this, quantity::kClearSkyGhi);
  prefer_supplied(clear_sky.dni, *this, quantity::kClearSkyDni);
  feature_sky = options.clear_sky == ClearSkyModel::kPaper
                    ? physics::paper_clear_sky(series.site, series.grid, sun)
                    : clear_sky.ghi;
  read_inputs();
}

Frame Frame::with_series(TimeSeries other) const {
  Frame frame = *this;
  frame.series = std::move(other);
  frame.read_inputs();
  return frame;
}

void Frame::read_inputs() {
  ghi = input(quantity::kGhi);
  observed = series.target == quantity::kGhi ? ghi : input(series.target);
}

float Frame::ceiling(std::size_t row) const { return dark(row) ? 0 : target->ceiling(*this, row); }

std::vector<float> Frame::input(std::string_view name) const {
  std::vector<float> values(size(), kMissing);
  const Column* column = series.find(name);
  if (column == nullptr) {
    return values;
  }
  const bool irradiance = is_irradiance(name);
  const std::size_t max_gap = series.grid.rows_in(options.max_gap);
  std::size_t last = 0;
  std::size_t gap = max_gap;  // Rows missed since `last`, apart from dark ones, which many files leave out.
  for (std::size_t row = 0; row < size(); ++row) {
    if (const float value = column->input(row); std::isfinite(value)) {
      values[row] = irradiance ? std::max(value, 0.0F) : value;
      last = row;
      gap = 0;
    } else if (irradiance && dark(row)) {
      values[row] = 0;
    } else {
      gap += dark(row) ? 0 : 1;
      if (gap <= max_gap && row > last && row - last <= rows_a_day()) {
        values[row] = carried_forward(*this, name, values[last], last, row);
      }
    }
  }
  return values;
}

std::vector<bool> Frame::is_current() const {
  constexpr float kDeepNight = 105;  // Files that leave out the night may keep some twilight.
  const std::size_t max_gap = std::max<std::size_t>(series.grid.rows_in(options.max_gap), 1);
  const Column& readings = series.observed();
  std::vector<bool> current(size());
  std::size_t late = max_gap;              // Readings that were due since the last one came.
  std::size_t since_night = rows_a_day();  // Rows from the last reading at night to the last reading.
  std::size_t last = 0;
  for (std::size_t row = 0; row < size(); ++row) {
    if (std::isfinite(readings.input(row))) {
      since_night = sun.zenith[row] > kDeepNight ? 0 : since_night + row - last;
      last = row;
      late = 0;
    } else if (!dark(row) || since_night < rows_a_day() || row - last > rows_a_day()) {
      ++late;
    }
    current[row] = late < max_gap;
  }
  return current;
}

std::vector<std::size_t> Frame::usable_issues() const {
  const std::vector<bool> current = is_current();
  const std::size_t first_row = series.grid.rows_before(series.record_start.value_or(series.grid.start));
  std::vector<std::size_t> issues;
  std::size_t filled = 0;  // The number of consecutive rows that have the target.
  for (std::size_t row = 0; row < size(); ++row) {
    filled = std::isfinite(observed[row]) ? filled + 1 : 0;
    if (current[row] &&
        (filled >= options.window || (options.mask_gaps && row + 1 >= first_row + options.window))) {
      issues.push_back(row);
    }
  }
  return issues;
}

physics::Turbidity fit_turbidity(const TimeSeries& series, const std::function<bool(std::size_t)>& use) {
  const Column& column = series.ghi();
  std::vector<float> ghi(series.grid.size);
  for (std::size_t row = 0; row < ghi.size(); ++row) {
    ghi[row] = use(row) ? column.truth(row) : kMissing;
  }
  return physics::fit_turbidity(series.site, series.grid, ghi);
}

physics::Turbidity fit_turbidity(const TimeSeries& series, Period period) {
  return fit_turbidity(series, [&](std::size_t row) { return period.contains(series.grid.time(row)); });
}

std::ptrdiff_t last_reading(const TimeSeries& series, std::size_t rows) {
  const Column& readings = series.observed();
  auto row = static_cast<std::ptrdiff_t>(std::min(rows, series.grid.size)) - 1;
  while (row >= 0 && !std::isfinite(readings.input(row))) {
    --row;
  }
  return row;
}

}  // namespace heliocast::dataset
