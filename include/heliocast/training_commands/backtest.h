#pragma once

#include "heliocast/commands/scoring.h"
#include "heliocast/train/device.h"

namespace heliocast::commands {

struct BacktestOptions {
  io::DataOptions data;  ///< Its period is what is forecast. Every earlier row is trained on.
  model::ConfigOptions config;
  std::string every = "1month";
  std::filesystem::path folder;
  ScoreOptions scores;  ///< Only the format and the least skill are used.
  train::Device device = train::Device::kCpu;
};

/// Trains again and again on what was known at the time, forecasts until the next training, and scores it
/// all. The models that the folder already has are kept. False if the skill is under the least asked for.
bool backtest(const BacktestOptions& options);

}  // namespace heliocast::commands
