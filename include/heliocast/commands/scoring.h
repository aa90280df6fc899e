#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "heliocast/io/forecast_archive.h"
#include "heliocast/model/command_options.h"
#include "heliocast/model/networks/network.h"

namespace heliocast::commands {

/// What `evaluate` and `verify` do with their scores.
struct ScoreOptions {
  /// `text`, `json`, `csv`, `markdown` or `latex`. If empty, the output's ending decides.
  std::string format;
  std::filesystem::path output;  ///< Empty for standard output.
  std::filesystem::path report;  ///< Empty for none.
  std::optional<double> least_skill;
  std::filesystem::path json_copy;  ///< Where the scores are also written, as JSON. Empty for nowhere.
};

/// `skill=0.05` or `skill=5%`, as a fraction. Throws InputError.
double parse_least_skill(const std::string& text);

struct EvaluateOptions {
  std::filesystem::path model;
  std::filesystem::path rival;  ///< Another model that this one must beat. Empty for none.
  io::DataOptions data;
  ScoreOptions scores;
  model::NetworkLoader networks = model::load_network;
};

/// Scores a model beside the references. False if its skill is under the least asked for, or it does not beat
/// its rival.
bool evaluate(const EvaluateOptions& options);

struct VerifyOptions {
  io::DataOptions data;
  io::ForecastOptions forecasts;
  ScoreOptions scores;
};

/// Like evaluate(), but scores forecasts that are read from files.
bool verify_forecasts(const VerifyOptions& options);

}  // namespace heliocast::commands
