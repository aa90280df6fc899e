#include "dataset/definitions.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "heliocast/physics/humidity.h"

namespace heliocast::dataset {
namespace {

constexpr double kTurn = 2 * std::numbers::pi;

/// The column `name`, with formula(temp_air, other) where it is missing.
Values measured_or(const Frame& frame, std::string_view name, const Values& other,
                   double (*formula)(double, double)) {
  const Values measured = frame.input(name);
  const Values temp_air = frame.input(quantity::kTempAir);
  return by_row(frame, [&](std::size_t row) {
    const bool derivable = std::isnan(measured[row]) && !std::isnan(temp_air[row] + other[row]);
    return derivable ? formula(temp_air[row], other[row]) : measured[row];
  });
}

Values level(const Frame& frame) { return soft_index(frame.observed, level_scale(frame)); }

/// Σ above / Σ below over the `span` rows up to each row, passing over NaN. Going back, it stops once `below`
/// adds up to `enough`. Each row is summed afresh, so that its bits do not depend on where the series starts.
Values trailing_ratio(const Values& above, const Values& below, std::size_t span, float enough) {
  Values ratios(above.size());
  for (std::size_t row = 0; row < ratios.size(); ++row) {
    float top = 0;
    float bottom = 0;
    for (std::size_t back = 0; back < std::min(span, row + 1) && bottom < enough; ++back) {
      const float weight = below[row - back];
      if (weight > 0 && !std::isnan(above[row - back])) {
        const float share = bottom + weight > enough ? (enough - bottom) / weight : 1;
        top += share * above[row - back];
        bottom = std::min(bottom + weight, enough);
      }
    }
    ratios[row] = bottom > 0 ? std::min(top / bottom, 2.0F) : kMissing;
  }
  return ratios;
}

/// Like trailing_ratio(), but always over the whole span, which is faster.
Values span_ratio(Values above, Values below, std::size_t span) {
  const std::size_t size = above.size();
  for (std::size_t row = 0; row < size; ++row) {
    if (!(below[row] > 0) || std::isnan(above[row])) {
      above[row] = below[row] = 0;
    }
  }
  Values ratios = trailing(above, span, 1, std::plus());
  std::ranges::transform(
      ratios, trailing(below, span, 1, std::plus()), ratios.begin(),
      [](float top, float bottom) { return bottom > 0 ? std::min(top / bottom, 2.0F) : kMissing; });
  return ratios;
}

}  // namespace

Values level_scale(const Frame& frame) {
  return frame.options.sun_target() ? frame.target->scale(frame) : Values(frame.size(), 1000);
}

Values irradiance(const Frame& frame, Values values) {
  for (std::size_t row = 0; frame.options.night_mask && frame.options.physics && row < values.size(); ++row) {
    if (frame.feature_sky[row] < 5) {
      values[row] = 0;
    }
  }
  return values;
}

Values relative_humidity(const Frame& frame) {
  return measured_or(frame, quantity::kRelativeHumidity, frame.input(quantity::kTempDew),
                     physics::relative_humidity);
}

Values temp_dew(const Frame& frame) {
  return measured_or(frame, quantity::kTempDew, frame.input(quantity::kRelativeHumidity), physics::dew_point);
}

Values temp_wet_bulb(const Frame& frame) {
  return measured_or(frame, quantity::kTempWetBulb, relative_humidity(frame), physics::wet_bulb);
}

Values clearness_index(const Frame& frame) {
  const Column* measured = frame.series.find(quantity::kClearnessIndex);
  return irradiance(frame, by_row(frame, [&](std::size_t row) {
                      const float value = measured == nullptr ? kMissing : measured->input(row);
                      const float derived =
                          frame.dark(row) ? 0
                                          : frame.ghi[row] / std::max(frame.sun.extraterrestrial[row], 1.0F);
                      return std::clamp(std::isnan(value) ? derived : value, 0.0F, 1.2F);
                    }));
}

Values sea_level_pressure(const Frame& frame) {
  const Values pressure = frame.input(quantity::kPressure);
  const double ratio =
      std::pow(1 - 2.25577e-5 * frame.series.site.elevation, 5.25588);  // Standard atmosphere.
  return by_row(frame, [&](std::size_t row) { return pressure[row] / ratio; });
}

Values clear_sky_index(const Frame& frame) {
  const Values ghi = irradiance(frame, frame.ghi);
  return by_row(frame,
                [&](std::size_t row) { return std::min(ghi[row] / (frame.feature_sky[row] + 1), 1.2F); });
}

Values volatility(const Frame& frame) {
  const Values index = clear_sky_index(frame);
  return by_row(frame, [&](std::size_t row) {
    // Deviations from this row's value. The start of a series, or of a stretch after a gap, uses the rows it
    // has.
    double sum = 0;
    double squares = 0;
    std::size_t count = 1;
    for (; count < 3 && count <= row && !std::isnan(index[row - count]); ++count) {
      const double deviation = index[row - count] - index[row];
      sum += deviation;
      squares += deviation * deviation;
    }
    return count == 1 ? index[row] * 0.0 : std::sqrt((squares - sum * sum / count) / (count - 1));
  });
}

Values soft_index(const Values& values, const Values& sky) {
  Values index(values.size());
  std::ranges::transform(values, sky, index.begin(), [](float value, float clear) {
    return std::min(value / (clear + kIndexOffset), 2.0F);
  });
  return index;
}

Values deficit(const Values& values, const Values& sky, float offset) {
  Values lost(values.size());
  std::ranges::transform(values, sky, lost.begin(), [=](float value, float clear) {
    return std::max((clear - value) / (clear + offset), -1.5F);
  });
  return lost;
}

Values root_of_change(const Values& values) {
  Values roots(values.size());
  for (std::size_t row = 0; row < values.size(); ++row) {
    const float change = values[row] - values[row == 0 || std::isnan(values[row - 1]) ? row : row - 1];
    roots[row] = std::copysign(std::sqrt(std::abs(change)), change);
  }
  return roots;
}

Values day_angle(const Frame& frame) {
  return by_row(frame, [&](std::size_t row) {
    const Seconds of_day = frame.series.grid.middle(row).time_since_epoch() % kDay;
    return kTurn * (std::chrono::duration<double>(of_day) / kDay + frame.series.site.longitude / 360);
  });
}

Values year_angle(const Frame& frame) {
  return by_row(frame, [&](std::size_t row) {
    return kTurn * day_of_year(mean_solar_time(frame.series.site, frame.series.grid.middle(row))) / 365.25;
  });
}

Values recent_level(const Frame& frame) {
  constexpr float kSunWellUp = 200;  // W/m² of clear sky.
  return trailing_ratio(frame.observed, level_scale(frame), frame.rows_a_day(), kSunWellUp);
}

Values day_level(const Frame& frame) {
  return span_ratio(frame.observed, level_scale(frame), frame.rows_a_day());
}

Values day_variability(const Frame& frame) {
  const Values levels = level(frame);
  const Values scale = level_scale(frame);
  const Values weight =
      by_row(frame, [&](std::size_t row) { return row == 0 ? 0 : std::min(scale[row], scale[row - 1]); });
  const Values change = by_row(frame, [&](std::size_t row) {
    return row == 0 ? 0 : weight[row] * std::abs(levels[row] - levels[row - 1]);
  });
  return span_ratio(change, weight, frame.rows_a_day() - 1);
}

Values gap_share(const Frame& frame) {
  const Values scale = level_scale(frame);
  return span_ratio(
      by_row(frame, [&](std::size_t row) { return std::isnan(frame.observed[row]) ? scale[row] : 0; }), scale,
      frame.rows_a_day());
}

Values reading_age(const Frame& frame) {
  constexpr double kOldest = 12;
  const Column& readings = frame.series.observed();
  double hours = kOldest;
  std::size_t last = 0;
  return by_row(frame, [&](std::size_t row) {
    if (!std::isnan(readings.input(row))) {
      last = row;
      hours = 0;
    } else if (!frame.dark(row)) {
      hours += frame.series.grid.step / (1.0 * kHour);
    }
    return (row - last < frame.rows_a_day() ? std::min(hours, kOldest) : kOldest) / 6;
  });
}

std::size_t earlier_day_lag(const Frame& frame) {
  const std::size_t day = frame.rows_a_day();
  return (frame.options.leads + day - 1) / day * day;
}

Values earlier_day_level(const Frame& frame) {
  const std::size_t lag = earlier_day_lag(frame);
  const Values levels = level(frame);
  return by_row(frame, [&](std::size_t row) { return row < lag ? kMissing : levels[row - lag]; });
}

}  // namespace heliocast::dataset
