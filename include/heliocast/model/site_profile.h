#pragma once

#include <vector>

#include "heliocast/data/settings.h"
#include "heliocast/forecast/references.h"

namespace heliocast::model {

/// One reading of GHI for each day that was trained on. It identifies those rows under any name or place.
struct NoonReadings {
  Time first;              ///< The start of the first day's row. The others follow a day apart.
  std::vector<float> ghi;  ///< 0 where there is none.

  /// Adds the days of `series` in `period`.
  void add(const TimeSeries& series, Period period);
  /// Whether `series` has these readings, on the days that both have.
  [[nodiscard]] bool match(const TimeSeries& series) const;
  /// The parts of `span` that are left without its long stretches of no readings.
  [[nodiscard]] std::vector<Period> without_outages(Period span) const;
};

/// What a model knows of a site.
struct SiteProfile {
  Site site;
  data::ReadSettings settings;
  physics::Turbidity turbidity;
  forecast::Climate
      climate;  ///< For fallbacks, and for a model that is itself a reference. Scores never use it.
  /// The spans of the training and validation rows, ascending. Each was split into the two by itself.
  std::vector<Period> trained;
  float darkest_day = 0;  ///< See data::darkest_day().
  NoonReadings noons;
};

}  // namespace heliocast::model
