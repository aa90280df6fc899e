#pragma once

#include "heliocast/model/command_options.h"

namespace heliocast::commands {

struct FeaturesOptions {
  io::DataOptions data;
  model::ConfigOptions config;  ///< It chooses the clear sky.
  std::filesystem::path output;
};

/// Writes the series on its time grid, with the physics features.
void write_features(const FeaturesOptions& options);

}  // namespace heliocast::commands
