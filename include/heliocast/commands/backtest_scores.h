#pragma once

#include <filesystem>
#include <span>

#include "heliocast/commands/scoring.h"

namespace heliocast::commands {

/// A model of a backtest, and the issue times that it serves.
struct BacktestStep {
  Period issues;
  std::filesystem::path model;
};

/// Forecasts each step with its model, writes the forecasts to `forecasts`, and scores them all together.
/// False if the skill is under the least asked for.
bool score_backtest(std::span<const BacktestStep> steps, const io::DataOptions& data,
                    const std::vector<io::SiteFiles>& sites, std::span<const io::Reading> readings,
                    const ScoreOptions& scores, const std::filesystem::path& forecasts);

}  // namespace heliocast::commands
