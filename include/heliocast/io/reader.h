#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "heliocast/core/time_series.h"
#include "heliocast/io/settings.h"
#include "heliocast/quality/clock.h"

namespace heliocast::io {

struct ColumnSummary {
  std::string quantity;
  std::string header;
  /// The column's unit in the file. Empty if the file states none.
  std::string unit;
};

/// How a site's files were understood. Where the files differ, this describes the first.
struct ReadingSummary {
  std::string format;  ///< The provider, or `table`.
  quality::StampReading stamps;
  std::string label_source;  ///< `the option`, `the file`, `the model`, `the sun` or `a guess`.
  std::vector<ColumnSummary> columns;
  quality::ClockOffset offset;
  /// Neither the files nor an option gave the coordinates, so the model's are used.
  bool place_is_assumed = false;
  std::string refusal;  ///< Why the series must not be used. Only ReadOptions::describe_only leaves one.
};

/// How a weather model's files were understood.
struct WeatherSummary {
  std::string name;
  std::size_t files = 0;
  Seconds step{};  ///< The files' commonest.
  std::size_t members = 1;
  std::vector<ColumnSummary> columns;
  WeatherSettings settings;  ///< What a model should remember. It has a label and a delay.
};

struct Reading {
  TimeSeries series;               ///< With quality flags.
  ReadSettings settings;           ///< What a model should remember, to read this site's next file.
  std::vector<std::string> notes;  ///< What the user should be told: an inferred label, gaps, flags.
  ReadingSummary summary;
  std::vector<std::string> warnings;    ///< What the user should act on: data that was left out as faulty.
  std::vector<WeatherSummary> weather;  ///< One for each of the series' weather models.
  std::string weather_problem;          ///< In a live forecast: why a newest run was left out.
};

/// Reads, joins, averages and checks one site's measurements. Throws InputError. It logs nothing and is
/// thread-safe.
Reading read_site(const SiteFiles& source, const ReadOptions& options);

/// A site with no readings, at the place that `source` states or remembers, on a grid through `boundary`.
/// Empty if the place is unknown.
std::optional<Reading> without_readings(const SiteFiles& source, Time boundary, Seconds step);

/// Adds the site's weather runs to a reading, checked and on its grid. Throws InputError, and then leaves the
/// reading as it was.
void read_weather(Reading& reading, const SiteFiles& source, const ReadOptions& options);

/// `[NAME=]FILE` and any more files, as `option` takes them. A pattern is looked for in `folder`.
NamedFiles named_files(std::span<const std::string> words, std::string_view option,
                       const std::filesystem::path& folder = {});
/// Like named_files(), with the name in lower case.
WeatherFiles weather_files(std::span<const std::string> words, const std::filesystem::path& folder = {});

struct DownloadSummary {
  std::string format;  ///< As in ReadingSummary.
  Time last_stamp;
  bool has_ghi = false;
};

/// Reads a service's answer, with no check of its values. Throws InputError if it is no table of readings.
DownloadSummary summarise_download(const std::string& name, std::string text);

std::size_t count_missing(const Column& column);

/// The sites of a `--sites` list. A pattern that matches nothing stays as a path, for read_site to report.
std::vector<SiteFiles> read_site_list(const std::filesystem::path& path);

/// The usual spelling of a zone: `UTC`, `+05:30` or `Europe/Berlin`. Throws InputError if it is none.
std::string zone_name(std::string_view text);
/// The clock of such a zone, for `--local`.
LocalClock local_clock(std::string_view text);

/// A date or a time given as an option: UTC unless it carries an offset. An InputError names `option`.
Time parse_time_option(std::string_view text, std::string_view option);

}  // namespace heliocast::io
