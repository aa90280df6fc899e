#pragma once

#include <optional>

#include "heliocast/model/command_options.h"

namespace heliocast::commands {

struct ExplainOptions {
  std::filesystem::path model;
  io::DataOptions data;       ///< One site's data. Without any, only the model is described.
  std::optional<Time> issue;  ///< The one window whose attention map is wanted, in place of the mean.
  bool json = false;
};

void explain(const ExplainOptions& options);

}  // namespace heliocast::commands
