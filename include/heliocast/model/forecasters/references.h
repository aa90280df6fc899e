#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "heliocast/core/forecast_block.h"
#include "heliocast/dataset/frame.h"
#include "heliocast/model/forecasters/forecaster.h"

namespace heliocast::model {

/// The reference forecasts of Yang et al. (2020), Solar Energy 210:20-37.
enum class Reference { kPersistence, kSmartPersistence, kClimatology, kCliper };
inline constexpr std::array<std::string_view, 4> kReferenceNames{"persistence", "smart_persistence",
                                                                 "climatology", "cliper"};

inline constexpr std::size_t kHoursOfDay = 24;

/// What the references learn of a site's clear-sky index, k.
struct Climate {
  float mean_index = 0;
  /// The autocorrelation of k, at each lag from 1 row to the leads plus a day.
  std::vector<float> correlations;
  std::vector<float> hourly_quantiles;  ///< Of k, [hour of local mean time][level].
};

/// Fits the constants on the rows in `period`.
Climate fit_climate(const dataset::Frame& frame, Period period, std::span<const double> levels);

/// Round figures that fit no site well, and none absurdly.
Climate usual_climate(Seconds step, std::size_t leads, std::span<const double> levels);

/// The constants that lie `share` of the way from `start` to `end`.
Climate between(const Climate& start, Climate end, double share);

/// The mean of several sites' constants, for a site that has none.
Climate mean_climate(std::span<const Climate> climates);

/// The frame's leads of each issue, from the reading `age` rows before it.
ForecastSet reference_forecasts(Reference reference, const dataset::Frame& frame, const Climate& climate,
                                std::span<const std::size_t> issues, std::size_t age = 0);

/// The complete-history persistence ensemble: the quantiles of k for the hour of day, times the clear sky.
/// Its point forecast is climatology's.
ForecastSet ch_peen(const dataset::Frame& frame, const Climate& climate, std::span<const std::size_t> issues,
                    const std::vector<double>& levels);

/// A reference in a model's place. It has CH-PeEn's quantiles, and keeps under the sun's ceiling.
class ReferenceForecaster : public Forecaster {
 public:
  /// It starts from the reading `age` rows before each issue.
  ReferenceForecaster(Reference reference, std::vector<double> levels, std::size_t age = 0)
      : reference_(reference), levels_(std::move(levels)), age_(age) {}

  [[nodiscard]] std::vector<ForecastAnswer> forecast(std::span<const ForecastRequest> requests,
                                                     bool with_parts) const override;

 private:
  Reference reference_;
  std::vector<double> levels_;
  std::size_t age_;
};

/// The value below which `level` of `values` lie, interpolated. It reorders them. There must be at least one.
float quantile(std::vector<float>& values, double level);

}  // namespace heliocast::model
