#pragma once

#include <string>
#include <vector>

#include "heliocast/core/time.h"

namespace heliocast::features {

enum class ClearSkyModel { kIneichen, kPaper };
enum class Target { kClearSkyIndex, kGhi };

/// The `features` keys of docs/configuration.md.
struct FeatureOptions {
  std::size_t window = 0;
  Seconds max_gap{};
  bool physics = true;
  ClearSkyModel clear_sky{};
  Target target{};
  bool night_mask = false;
  bool context = false;
  std::vector<std::string> inputs;
  std::vector<std::string> optional;
  std::vector<std::string> ahead;
  std::vector<std::string> known_columns;
  std::vector<std::string> remove;
};

/// The `split` keys of docs/configuration.md.
struct SplitOptions {
  double validation = 0;
  double test = 0;
  bool blocks = false;
};

}  // namespace heliocast::features
