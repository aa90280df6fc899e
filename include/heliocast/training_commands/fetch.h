#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "heliocast/fetch/history.h"
#include "heliocast/fetch/runs.h"

namespace heliocast::commands {

struct FetchOptions {
  fetch::Request request;  ///< A period with no start asks for the weather model's latest run.
  fetch::Service service = fetch::Service::kPower;
  std::optional<std::string> weather_model;  ///< If given, its runs are fetched in place of a history.
  fetch::Archive archive = fetch::Archive::kBest;
  std::filesystem::path output;
};

/// Writes the whole period, or nothing.
void fetch(const FetchOptions& options);

}  // namespace heliocast::commands
