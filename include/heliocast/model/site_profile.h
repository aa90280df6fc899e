#pragma once

#include <vector>

#include "heliocast/io/settings.h"
#include "heliocast/model/forecasters/references.h"

namespace heliocast::model {

/// One reading for each day that was trained on. It identifies those rows under any name or place.
struct NoonReadings {
  /// Readings in the dark are alike everywhere, so only those above this count.
  static constexpr float kDaylight = 20;
  /// The same rows may have been saved again with fewer digits.
  static constexpr float kRounding = 0.6F;

  Time first;                 ///< The start of the first day's row. The others follow a day apart.
  std::vector<float> values;  ///< 0 where there is none.

  /// Adds the days of `series` in `period`.
  void add(const TimeSeries& series, Period period);
  /// Whether `series` has these readings, on the days that both have.
  [[nodiscard]] bool match(const TimeSeries& series) const;
  /// The parts of `span` that are left without its long stretches of no readings.
  [[nodiscard]] std::vector<Period> without_outages(Period span) const;
};

/// What is fitted to a place, apart from any weights.
struct SiteCalibration {
  physics::Turbidity turbidity;  ///< It sets the clear sky.
  Climate climate;               ///< What the references need.
};

/// From the site's own rows in `period`, with no training.
SiteCalibration calibrate_site(const TimeSeries& series, Period period, std::size_t leads,
                               std::span<const double> levels);

/// What a model knows of a site.
struct SiteProfile {
  Site site;
  io::ReadSettings settings;
  SiteCalibration calibration;  ///< Scores never use it: their references are calibrated afresh.
  /// The spans of the training and validation rows, ascending. Each was split into the two by itself.
  std::vector<Period> trained;
  float darkest_day = 0;  ///< See quality::darkest_day().
  NoonReadings noons;
  std::map<std::string, io::WeatherSettings> weather_settings;  ///< By weather model.
};

}  // namespace heliocast::model
