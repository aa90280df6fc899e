#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "heliocast/model/predictor.h"

namespace heliocast::commands {

/// How one site of a forecast went.
struct SiteStatus {
  std::string site;
  std::string source;  ///< Empty if the site got no forecast.
  std::optional<Time> issue_time;
  std::optional<Time> last_reading;
  std::optional<Site> place;  ///< Once its files have been read.
  bool place_is_assumed = false;
  std::vector<std::string> missing_inputs;
  std::vector<std::string> read_ahead;
  model::BasisCounts by_basis{};
  std::map<std::string, Time> newest_runs;
  std::vector<std::string> cautions;  ///< What is worth a warning even in a live forecast.
  std::string problem;
  std::vector<std::string> notes;     ///< Notes from reading the site's files.
  std::vector<std::string> warnings;  ///< Warnings from reading the site's files.

  /// An empty text adds none.
  void add_problem(const std::string& text);
  /// `is_known` says whether the model was trained at that place.
  void take(const io::Reading& reading, bool is_known);
  /// A problem that is already recorded is kept, because it is the first cause.
  void take(const model::ForecastSummary& forecast);
};

/// A line for each problem, and otherwise a summary of a fleet or the details of a single site. A `live`
/// forecast that is issued `from_last_reading` gets a warning if that is old.
void log_statuses(std::span<const SiteStatus> statuses, bool live, bool from_last_reading);

/// The text of `--status`.
std::string status_json(std::span<const SiteStatus> statuses);

}  // namespace heliocast::commands
