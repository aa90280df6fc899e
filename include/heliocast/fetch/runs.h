#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "heliocast/core/output.h"
#include "heliocast/fetch/request.h"

namespace heliocast::fetch {

inline constexpr std::string_view kDefaultWeatherModel = "ecmwf_ifs";

enum class Archive {
  kBest,  ///< Single Runs from the day on which it starts for the model, and Previous Runs before that.
  kSingleRuns,
  kPreviousRuns
};

/// A runs file, and the Output that has been opened to replace it.
struct Destination {
  std::filesystem::path path;
  Output& output;
};

// Both functions add rows to a runs file, or create it, and change no row that it has. They throw
// InputError if the file is of another place or model or the service rejects a request, and
// std::runtime_error if the service fails. The file is then left as it was.

/// Adds the model's runs that were issued in the request's period.
void add_archived_runs(const std::string& model, Archive archive, const Request& request,
                       const Destination& destination);

/// Adds the model's latest run, unless the file has it.
void add_latest_run(const std::string& model, const Request& request, const Destination& destination);

}  // namespace heliocast::fetch
