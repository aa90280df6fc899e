#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "heliocast/forecast/blend.h"
#include "heliocast/model/model.h"

namespace heliocast::model {

/// An optional column that dropped out.
struct MissingInput {
  std::string name;
  double share = 0;  ///< Of the windows that were forecast.
};

/// One site's forecasts, and where they came from.
struct SiteForecast {
  Hindcast table;                ///< Its first set is the forecast. It has no issue if none could be made.
  std::string source = "model";  ///< Or the fallback's name.
  std::string problem;           ///< Why it fell back.
  std::optional<Time> last_reading;  ///< The end of the last usable interval, up to the issue time.
  std::vector<MissingInput> missing_inputs;
  std::vector<std::string> read_ahead;  ///< The series' columns that were read past the issue time.
};

/// The columns of `series` that a model with this config reads past the issue time.
std::vector<std::string> columns_read_ahead(const Config& config, const TimeSeries& series);

/// The rows that one forecast can depend on, and its targets.
struct Excerpt {
  TimeSeries series;
  std::size_t issue;
  std::optional<Time> last_reading;
  bool trust_clock = false;
};

/// A model made ready to forecast. It must not outlive the model. Its methods may be called from several
/// threads.
class Predictor {
 public:
  Predictor(const Model& model, forecast::Device device);

  /// The usable windows whose first lead is in `period`.
  [[nodiscard]] features::WindowSet first_leads_in(const TimeSeries& series, Period period) const;

  /// From every usable window with a target in `period`. The sets are `model` and, `with_parts`, those of a
  /// blend. Throws InputError if the series lacks a column that is needed.
  [[nodiscard]] SiteForecast every_window(const TimeSeries& series, Period period, bool with_parts) const;

  /// For a forecast issued at the last step boundary up to `issue`, or else at the end of the last interval
  /// with a usable reading, or with one on a wrong scale or clock. Throws InputError if there is neither.
  [[nodiscard]] Excerpt excerpt(const TimeSeries& series, std::optional<Time> issue) const;

  /// One forecast for each site, all in one batch. Without a usable window it is CLIPER's, and after a day
  /// with no reading, or with readings that cannot be trusted, climatology's.
  [[nodiscard]] std::vector<SiteForecast> latest(std::vector<Excerpt> sites) const;

  /// Null if the model is a reference forecast.
  [[nodiscard]] const forecast::Blend* blend() const { return blend_ ? &*blend_ : nullptr; }

 private:
  struct Prepared;
  [[nodiscard]] Prepared prepare(const TimeSeries& series, Period period) const;

  const Model& model_;
  std::optional<forecast::Blend> blend_;
};

}  // namespace heliocast::model
