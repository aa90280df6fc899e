#pragma once

#include <optional>

#include "heliocast/workflow/model_inputs.h"

namespace heliocast::workflow {

struct ExplainOptions {
  std::filesystem::path model;
  DataOptions data;           ///< Of one site. Without it, only the model is described.
  std::optional<Time> issue;  ///< The one window whose attention map is wanted, in place of the mean.
  bool json = false;
};

void explain(const ExplainOptions& options);

}  // namespace heliocast::workflow
