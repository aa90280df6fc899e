#pragma once

#include <optional>
#include <vector>

#include "heliocast/core/time_series.h"
#include "heliocast/physics/sun.h"

namespace heliocast::quality {

/// GHI over the light above the atmosphere. The constant keeps twilight and a sensor's offset from counting.
inline float brightness(float ghi, float extraterrestrial) { return ghi / (extraterrestrial + 150); }

/// How strong the evidence must be. A wrong fallback costs one forecast, and a wrong refusal the whole file.
enum class Proof { kLikely, kBeyondDoubt };

/// Twenty-four hours of GHI beside the sun, and what they show without any other day.
class DayOfLight {
 public:
  /// From row `first`. Rows outside the series are gaps.
  DayOfLight(const TimeSeries& series, std::ptrdiff_t first);
  /// Rows that `sun` already covers. Fewer than a day's are padded.
  DayOfLight(const TimeSeries& series, const physics::SunGeometry& sun, RowRange rows);

  [[nodiscard]] bool shows_light() const;

  /// How much later the measured light comes than the sun's. Empty unless the day shows sunlight at night
  /// that a shift in time would explain.
  [[nodiscard]] std::optional<Seconds> lateness(Proof proof) const;

  /// Whether much of the daylight is stronger than sunlight can be.
  [[nodiscard]] bool is_too_bright() const;

  /// The greatest brightness, or NaN with under three hours of readings in daylight.
  [[nodiscard]] float peak() const;

  /// GHI as a fraction of extraterrestrial irradiance, scaled to an overhead sun, if the day follows a
  /// cloudless curve under a high sun. It is about 0.8 when GHI is in W/m².
  [[nodiscard]] std::optional<float> cloudless_level() const;

 private:
  /// Hours of readings that the sun cannot have given.
  struct Misfit {
    double lit_at_night = 0;  ///< A reading that is far too high counts twice.
    double dark_by_day = 0;

    [[nodiscard]] double total() const { return lit_at_night + dark_by_day; }
  };

  void measure(const TimeSeries& series, std::ptrdiff_t first);
  void take_readings(const TimeSeries& series, std::ptrdiff_t first, std::size_t count);
  /// The misfit that remains if the light is assumed to come `rows_late` rows later than the sun's.
  [[nodiscard]] Misfit misfit(std::ptrdiff_t rows_late) const;
  [[nodiscard]] double hours(std::size_t rows) const;

  Seconds step_;
  std::vector<float> ghi_;  ///< NaN also where a daylight reading only repeats the one before it.
  std::vector<float> cos_zenith_;
  std::vector<float> extraterrestrial_;
  float night_offset_ = 0;  ///< What the sensor reads in the dark.
};

}  // namespace heliocast::quality
