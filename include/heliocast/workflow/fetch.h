#pragma once

#include <filesystem>

#include "heliocast/data/history.h"

namespace heliocast::workflow {

struct FetchOptions {
  data::HistoryRequest request;
  std::filesystem::path output;
};

/// Writes the whole period, or nothing.
void fetch(const FetchOptions& options);

}  // namespace heliocast::workflow
