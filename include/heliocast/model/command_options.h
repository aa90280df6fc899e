#pragma once

#include <string>
#include <vector>

#include "heliocast/io/sites.h"
#include "heliocast/model/model.h"

namespace heliocast::model {

/// `-c` and what overrides it.
struct ConfigOptions {
  std::string name;                      ///< A file or a built-in config. Empty for the command's default.
  std::vector<std::string> assignments;  ///< KEY=VALUE, from `--set`, `--seed`, `--epochs` and `--leads`.
};

/// `config` with the assignments and `--step` applied.
Json apply_options(Json config, const ConfigOptions& options, const io::DataOptions& data);

/// The config of `start`, if any, under `-c` and the options.
Config resolve_config(const ConfigOptions& options, const io::DataOptions& data,
                      const Model* start = nullptr);

/// The sources of DATA, with what the model remembers of each. Refuses a `--step` other than the model's.
/// With `weather_suffices`, a model that reads runs needs no DATA.
std::vector<io::SiteFiles> sources_for(const Model& model, const io::DataOptions& options,
                                       bool weather_suffices = false);

}  // namespace heliocast::model
