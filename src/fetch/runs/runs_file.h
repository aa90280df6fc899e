#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "fetch/runs/weather_model.h"
#include "heliocast/fetch/runs.h"

namespace heliocast::fetch {

/// The cells from `ghi` to `precipitation`, joined by commas, by the end of their hour.
using Hours = std::map<Time, std::string>;

struct Run {
  Time issue;
  std::optional<Time> available;
  Hours hours;
};

/// The rows of a runs file, which holds one model at one place.
class RunsFile {
 public:
  /// Reads the destination's file, if there is one. Throws InputError if it is damaged, or if it is of
  /// another model or place.
  RunsFile(const WeatherModel& model, const Request& request, const Destination& destination);

  /// Reads the file afresh, lets `change` add to it, and replaces it if it has grown. Other fetches wait
  /// meanwhile, so none overwrites the rows of another. Returns the number of new rows.
  std::size_t update(const std::function<void()>& change);

  /// Adds the run's hours, but for those that the file has under the same issue time.
  void add(const Run& run);

  /// Whether it has the run that truly started then. Only such a run has a row exactly an hour after its
  /// issue time: rows from Previous Runs are for later hours, and other late issue times are off the hour.
  [[nodiscard]] bool has_run(Time start) const { return rows_.contains({start, start + kHour}); }

  /// The run with the latest issue time, among those that have their first hour.
  [[nodiscard]] std::optional<Run> newest_run() const;

  /// Empty if the rows go to a stream.
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  struct Row {
    std::string available;
    std::string cells;
  };

  void read();
  void read_row(std::string_view line);
  [[nodiscard]] std::string text() const;

  Output& output_;
  std::filesystem::path path_;
  std::string source_;                         ///< The cells `model,latitude,longitude`.
  std::map<std::pair<Time, Time>, Row> rows_;  ///< By issue_time and period_end.
};

}  // namespace heliocast::fetch
