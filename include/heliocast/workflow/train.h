#pragma once

#include "heliocast/workflow/model_inputs.h"

namespace heliocast::workflow {

struct TrainCommandOptions {
  DataOptions data;
  ConfigOptions config;
  std::filesystem::path output;
  std::filesystem::path init;  ///< A model to continue from.
  forecast::Device device = forecast::Device::kCpu;
};

/// Trains a model and writes it. Returns 0, or the number of the signal that interrupted it: the output is
/// then left alone, the best weights so far are written beside it, and the same command resumes.
int train(const TrainCommandOptions& options);

}  // namespace heliocast::workflow
