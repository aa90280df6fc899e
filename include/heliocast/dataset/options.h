#pragma once

#include <string>
#include <vector>

#include "heliocast/core/time.h"

namespace heliocast::dataset {

enum class ClearSkyModel { kIneichen, kPaper };
enum class TargetScale { kClearSkyIndex, kGhi };

/// The `features` keys of docs/configuration.md, and the top-level keys that shape the inputs.
struct FeatureOptions {
  std::size_t leads = 1;
  bool physics = true;
  std::size_t window = 24;
  Seconds max_gap{};
  ClearSkyModel clear_sky{};
  TargetScale target{};
  bool logarithms = false;
  bool night_mask = false;
  bool from_last_value = false;
  std::vector<std::string> inputs;
  std::vector<std::string> optional;
  std::vector<std::string> ahead;
  std::vector<std::string> context;
  std::vector<std::string> known_columns;
  std::vector<std::string> remove;
  std::vector<std::string> observed_columns;
  bool mask_gaps = false;
  bool weather_runs = false;
  bool fit_sites = true;

  bool operator==(const FeatureOptions&) const = default;
  /// Whether the sun scales the target, picks the rows to train on, and bounds the forecast.
  [[nodiscard]] bool sun_target() const { return physics && target == TargetScale::kClearSkyIndex; }
};

/// The `split` keys of docs/configuration.md.
struct SplitOptions {
  double validation = 0;
  double test = 0;
  bool blocks = false;
};

}  // namespace heliocast::dataset
