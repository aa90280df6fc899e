#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "heliocast/model/forecasters/forecaster.h"
#include "heliocast/model/model.h"
#include "heliocast/model/networks/network.h"
#include "heliocast/model/site_directory.h"

namespace heliocast::model {

/// Where a site's forecasts came from.
struct ForecastSummary {
  std::string site;
  std::string source = "model";  ///< `model`, or the name of the reference that it fell back to.
  std::string problem;           ///< Why it fell back.
  std::size_t windows = 0;       ///< How many windows were forecast.
  Time first_issue;
  Time last_issue;
  std::optional<Time> last_reading;  ///< The end of the last usable interval, up to the issue time.
  std::vector<MissingInput> missing_inputs;
  std::vector<std::string> read_ahead;  ///< The series' columns that were read past the issue time.

  [[nodiscard]] double share_of(const MissingInput& input) const {
    return static_cast<double>(input.windows) / static_cast<double>(windows);
  }
};

struct LiveForecast {
  ForecastBlock block;  ///< With one issue.
  ForecastSummary summary;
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
  explicit Predictor(const Model& model, const NetworkLoader& networks = load_network);

  [[nodiscard]] const Model& model() const { return model_; }
  [[nodiscard]] const Forecaster& forecaster() const { return *forecaster_; }
  [[nodiscard]] const SiteDirectory& sites() const { return sites_; }

  /// How many rows, up to its issue, a forecast can depend on.
  [[nodiscard]] std::size_t history_rows() const;

  /// The rows for one forecast. It is issued at the last step boundary up to `issue`. Without `issue`, it is
  /// issued at the end of the last interval whose reading is usable, or is only on a wrong scale or clock.
  /// Throws InputError if there is no such interval.
  [[nodiscard]] Excerpt excerpt(const TimeSeries& series, std::optional<Time> issue) const;

  /// One forecast for each site, all in one batch. Without a usable window it is CLIPER's, and after a day
  /// with no reading, or with readings that cannot be trusted, climatology's.
  [[nodiscard]] std::vector<LiveForecast> latest(std::vector<Excerpt> excerpts) const;

 private:
  const Model& model_;
  SiteDirectory sites_;
  std::unique_ptr<Forecaster> forecaster_;
};

}  // namespace heliocast::model
