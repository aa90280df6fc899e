#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "heliocast/data/reader.h"

namespace heliocast::workflow {

/// DATA, and the options that say how to read it.
struct DataOptions {
  std::vector<std::filesystem::path> files;
  std::filesystem::path site_list;
  data::ReadSettings stated;
  std::optional<Seconds> step;
  bool trust_clock = false;
  Period period;
};

/// The one site of `files`, or the sites of the list. The options fill a list's empty cells.
std::vector<data::Source> sources(const DataOptions& options);

/// Every file that `sites` come from, the list included, and the `others` that the command reads.
std::vector<std::filesystem::path> input_paths(const DataOptions& options,
                                               const std::vector<data::Source>& sites,
                                               std::vector<std::filesystem::path> others = {});

/// Reads the sites side by side, and logs what was read. `--trust-clock` and the period come from `options`.
std::vector<data::Reading> read_sites(const DataOptions& options, const std::vector<data::Source>& sites,
                                      data::ReadOptions how);

}  // namespace heliocast::workflow
