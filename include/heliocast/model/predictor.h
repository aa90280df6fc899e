#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "heliocast/core/schedule.h"
#include "heliocast/model/forecasters/forecaster.h"
#include "heliocast/model/model.h"
#include "heliocast/model/networks/network.h"
#include "heliocast/model/site_directory.h"

namespace heliocast::model {

using BasisCounts = std::array<std::size_t, kBasisNames.size()>;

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
  /// How many forecasts in daylight had each Basis. A reference's all count as the first.
  BasisCounts by_basis{};
  /// For a live forecast: by weather model, the start of the newest run that was read.
  std::map<std::string, Time> newest_runs;

  /// Adds more forecasts of the same site.
  void add(const ForecastSummary& more);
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

/// Counts the block's forecasts by their Basis: those in daylight that the schedule wants and `period` holds.
BasisCounts count_bases(const ForecastBlock& block, const Schedule& schedule, Period period);

/// Such as `12% had no run`. Empty if all had both a run and recent readings.
std::string describe_bases(const BasisCounts& counts);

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

  /// What the model knows of a site, or assumes.
  [[nodiscard]] const SiteProfile& profile(const Site& site) const;
  /// The periods in which the model learned from the weather of `series`. For `global`, those of its
  /// pretraining.
  [[nodiscard]] std::vector<Period> trained_periods(const TimeSeries& series) const;
  /// The first row of `series` that a forecast needs in its frame, if it is issued as `next_row` starts. It
  /// may lie before the series.
  [[nodiscard]] std::ptrdiff_t first_row_for(const TimeSeries& series, std::ptrdiff_t next_row) const;
  /// How many rows after its issue a forecast needs in its frame.
  [[nodiscard]] std::size_t future_rows() const;

  /// The rows for one forecast. It is issued at the last step boundary up to `issue`. Without `issue`, it is
  /// issued at the end of the last interval whose reading is usable, or is only on a wrong scale or clock.
  /// Failing that, it is issued when the newest run arrived. Throws InputError if there is none either.
  [[nodiscard]] Excerpt excerpt(const TimeSeries& series, std::optional<Time> issue) const;

  /// One forecast for each site, all in one batch. With neither a usable window nor a run it is CLIPER's, and
  /// after a day with no reading, or with readings that cannot be trusted, climatology's.
  [[nodiscard]] std::vector<LiveForecast> latest(std::vector<Excerpt> excerpts) const;

 private:
  const Model& model_;
  SiteDirectory sites_;
  SiteProfile anywhere_;  ///< For a model with no sites.
  std::unique_ptr<Forecaster> forecaster_;
};

}  // namespace heliocast::model
