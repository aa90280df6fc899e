#pragma once

#include "heliocast/workflow/model_inputs.h"

namespace heliocast::workflow {

struct FeaturesOptions {
  DataOptions data;
  ConfigOptions config;  ///< It chooses the clear sky.
  std::filesystem::path output;
};

/// Writes the series on its time grid, with the physics features.
void write_features(const FeaturesOptions& options);

}  // namespace heliocast::workflow
