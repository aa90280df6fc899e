#pragma once

#include "heliocast/model/command_options.h"
#include "heliocast/train/device.h"

namespace heliocast::commands {

struct TrainCommandOptions {
  io::DataOptions data;
  model::ConfigOptions config;
  std::filesystem::path output;
  std::filesystem::path init;  ///< A model to continue from.
  train::Device device = train::Device::kCpu;
};

/// Trains a model and writes it. Returns 0, or the number of the signal that interrupted it: the output is
/// then left alone, the best weights so far are written beside it, and the same command resumes.
int train(const TrainCommandOptions& options);

}  // namespace heliocast::commands
