#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "heliocast/io/forecast_archive.h"
#include "heliocast/model/command_options.h"
#include "heliocast/train/device.h"

namespace heliocast::study {

inline constexpr std::size_t kMaxSeeds = 100;
inline constexpr std::size_t kMaxTrials = 300;
inline constexpr std::size_t kMaxLead = 10000;

struct TuneOptions {
  io::DataOptions data;
  model::ConfigOptions config;
  std::filesystem::path folder;  ///< If empty, one under `runs/` is named after the config and the site.
  std::size_t trials = 30;
  train::Device device = train::Device::kCpu;
};

/// Every `count`th task, from task `index` on. Tasks count from 1, and index 0 is the same as `count`.
struct Shard {
  std::size_t index = 1;
  std::size_t count = 1;

  [[nodiscard]] bool holds(std::size_t task) const { return task % count == index % count; }
};

/// `2/8`. Throws InputError.
Shard parse_shard(const std::string& text);

/// Which rows of DATA are kept for the test. docs/studies.md has the rules.
enum class TestOn { kLast, kSeasons, kNewSites };

/// `last`, `seasons` or `new-sites`. Throws InputError.
TestOn parse_test_on(const std::string& text);

struct AblateOptions {
  io::DataOptions data;
  model::ConfigOptions config;
  std::filesystem::path folder;  ///< As for `tune`.
  std::vector<std::filesystem::path> test_files;
  std::optional<Time> test_from;
  std::optional<TestOn> test_on;
  std::vector<std::size_t> score_leads;
  std::string sweep;       ///< KEY=VALUE,VALUE...
  std::string grouped_by;  ///< A column of the site list.
  io::ForecastOptions forecasts;
  std::optional<std::size_t> seeds;
  std::size_t trials = 0;  ///< The number of tuning trials for each arm.
  train::Device device = train::Device::kCpu;
  Shard shard;
  bool dry_run = false;
  bool collect = false;  ///< Train nothing, and fail if a run is missing.
  bool slurm = false;
  std::vector<std::string> sbatch_options;
};

}  // namespace heliocast::study
