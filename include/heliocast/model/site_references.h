#pragma once

#include "heliocast/core/forecast_block.h"
#include "heliocast/model/site_profile.h"

// The references that every score is taken against. They depend on the site's observations and the scored
// period alone, so no model can flatter itself by bringing worse ones.

namespace heliocast::model {

/// The rows that the references learn their clear sky and constants from: those before `scored` or, with
/// under 90 days of readings there, all rows up to its end.
Period reference_period(const TimeSeries& series, Period scored);

/// Throws InputError if a forecaster from outside has a name that the scores keep for something else.
void refuse_reference_name(const std::string& name);

/// The references of one site. The series must outlive the object.
class SiteReferences {
 public:
  SiteReferences(const TimeSeries& series, Period scored, std::size_t leads, std::vector<double> levels);

  /// Appends `persistence`, `smart_persistence`, `climatology`, `cliper`, each weather model's raw run and,
  /// if there are levels, `ch_peen`, and fills `observed`, `zenith` and `clear_sky`. The block's grid may
  /// reach past the series. It may be called from several threads.
  void add_to(ForecastBlock& block) const;

 private:
  const TimeSeries& series_;
  Period scored_;
  std::size_t leads_;
  std::vector<double> levels_;
  SiteCalibration calibration_;
};

}  // namespace heliocast::model
