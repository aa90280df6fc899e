#pragma once

#include <optional>

#include "heliocast/workflow/model_inputs.h"

namespace heliocast::workflow {

struct ForecastOptions {
  std::filesystem::path model;
  DataOptions data;
  bool all = false;
  std::optional<Time> issue;
  std::filesystem::path output;
  std::string format;  ///< `csv` or `json`. If empty, the output's ending decides.
  std::filesystem::path status;
  forecast::Device device = forecast::Device::kCpu;
};

/// Writes the forecasts. Returns false if some site fell back or failed.
bool write_forecasts(const ForecastOptions& options);

}  // namespace heliocast::workflow
