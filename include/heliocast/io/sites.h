#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "heliocast/core/schedule.h"
#include "heliocast/io/reader.h"

namespace heliocast::io {

/// A command's DATA arguments, and the options that say how to read them.
struct DataOptions {
  std::vector<std::filesystem::path> files;
  std::filesystem::path site_list;
  ReadSettings stated;
  std::optional<Seconds> step;
  bool trust_clock = false;
  Period period;
  std::vector<WeatherFiles> weather;
  WeatherSettings weather_stated;
  Schedule schedule;

  /// The schedule, on the site's own clock if the list gives one.
  [[nodiscard]] Schedule schedule_at(const SiteFiles& site) const;
};

/// The one site of `files`, or the sites of the list. The options fill a list's empty cells. With
/// `weather_suffices`, there need be no `files`.
std::vector<SiteFiles> sources(const DataOptions& options, bool weather_suffices = false);

/// Every file that `sites` come from, the list included, and the `others` that the command reads.
std::vector<std::filesystem::path> input_paths(const DataOptions& options,
                                               const std::vector<SiteFiles>& sites,
                                               std::vector<std::filesystem::path> others = {});

/// Reads the sites and their weather runs in parallel, and logs what was read. `--trust-clock` and the period
/// come from `options`.
std::vector<Reading> read_sites(const DataOptions& options, const std::vector<SiteFiles>& sites,
                                ReadOptions how);

}  // namespace heliocast::io
