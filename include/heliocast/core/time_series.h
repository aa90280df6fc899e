#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "heliocast/core/quantity.h"
#include "heliocast/core/site.h"
#include "heliocast/core/time.h"
#include "heliocast/core/weather_runs.h"

namespace heliocast {

inline constexpr float kMissing = std::numeric_limits<float>::quiet_NaN();

enum class Fault : std::uint8_t {
  kNone,
  kImpossible,
  kStuck,
  kOutage,
  kScale,  ///< The readings are too small or too large throughout, as after a change of unit.
  kClock,  ///< The day's light is hours away from the sun's.
  /// No fault: the reading is hidden from forecasts, as if it had not come, but is still their target.
  kWithheld,
};

struct Flag {
  Fault fault = Fault::kNone;
  bool hindsight = false;  ///< Only later rows revealed the fault.
};

/// One quantity's mean over each interval. A gap is NaN.
struct Column {
  std::vector<float> values;  ///< As read, flagged or not.
  std::vector<Flag> flags;    ///< One for each value.

  /// What a forecast may read: missing if the fault was known by the end of that row.
  [[nodiscard]] float input(std::size_t row) const {
    return flags[row].fault == Fault::kNone || flags[row].hindsight ? values[row] : kMissing;
  }
  /// What may be trained on or scored: missing under any fault.
  [[nodiscard]] float truth(std::size_t row) const {
    return flags[row].fault == Fault::kNone || flags[row].fault == Fault::kWithheld ? values[row] : kMissing;
  }
  /// Hides a row from input(), and leaves its truth() as it is.
  void withhold(std::size_t row) {
    flags[row] = {flags[row].fault == Fault::kNone ? Fault::kWithheld : flags[row].fault};
  }
};

/// One site's measurements on a regular UTC grid. It always has a column of its `target`.
struct TimeSeries {
  Site site;
  Grid grid;
  std::map<std::string, Column, std::less<>> columns;
  std::string_view target = quantity::kGhi;  ///< The quantity that is forecast.
  /// Weather models' runs for the site. Slices share them, whatever their rows.
  std::vector<std::shared_ptr<const WeatherRuns>> weather;
  /// In a slice, the start of the series that it was cut from.
  std::optional<Time> record_start;

  /// Null if the series has no such column.
  [[nodiscard]] const Column* find(std::string_view name) const;
  /// Null if the series has no such weather model.
  [[nodiscard]] const WeatherRuns* find_weather(std::string_view name) const;
  [[nodiscard]] const Column& ghi() const { return *find(quantity::kGhi); }
  [[nodiscard]] const Column& observed() const { return *find(target); }
  /// Adds or replaces a column, with no flags.
  void set(std::string_view name, std::vector<float> values);
  /// `count` rows from row `first`. Rows that lie outside the series are gaps.
  [[nodiscard]] TimeSeries slice(std::ptrdiff_t first, std::size_t count) const;
  /// Like slice(), but keeps only the target's column.
  [[nodiscard]] TimeSeries observed_slice(std::ptrdiff_t first, std::size_t count) const;
};

/// The rows of `grid`, split at each midnight of the site's mean solar time. The first and the last day may
/// be partial.
std::vector<RowRange> solar_days(const Site& site, const Grid& grid);

/// The newest reading among the first `rows`, which a live forecast starts from. Readings on a wrong scale or
/// clock count too, or the forecast would start from the days before them as if nothing were wrong.
std::optional<std::size_t> newest_reading(const TimeSeries& series, std::size_t rows);

/// A hash of the site, of the values and flags of the rows in `period`, and of the runs that bear on them.
std::string fingerprint(const TimeSeries& series, Period period);

}  // namespace heliocast
