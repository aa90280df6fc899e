#pragma once

#include <filesystem>

#include "heliocast/fetch/history.h"

namespace heliocast::commands {

struct FetchOptions {
  fetch::HistoryRequest request;
  std::filesystem::path output;
};

/// Writes the whole period, or nothing.
void fetch(const FetchOptions& options);

}  // namespace heliocast::commands
