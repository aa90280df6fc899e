#pragma once

#include <optional>

#include "heliocast/model/command_options.h"
#include "heliocast/model/networks/network.h"

namespace heliocast::commands {

struct ForecastOptions {
  std::filesystem::path model;
  io::DataOptions data;
  bool all = false;
  bool totals = false;
  std::optional<Time> issue;
  std::filesystem::path output;
  std::string format;  ///< `csv`, `json`, `svg` or `chart`. If empty, the output's ending decides.
  std::filesystem::path status;
  model::NetworkLoader networks = model::load_network;
};

/// Writes the forecasts. Returns false if some site fell back or failed.
bool write_forecasts(const ForecastOptions& options);

}  // namespace heliocast::commands
