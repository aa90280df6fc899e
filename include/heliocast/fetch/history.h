#pragma once

#include <filesystem>
#include <string>

#include "heliocast/core/time.h"

namespace heliocast::fetch {

enum class Service { kPower, kOpenMeteo };

struct HistoryRequest {
  Service service = Service::kPower;
  double latitude = 0;
  double longitude = 0;
  Period period;         ///< Widened to whole UTC days, and cut off at the present.
  std::string base_url;  ///< Scheme and host. If empty, the service's own.
  /// How often each request is retried, after growing waits.
  int retries = 4;
  /// Where finished years are kept until the download ends, so that a failure loses none. Empty for nowhere.
  std::filesystem::path resume_folder;
};

/// Downloads hourly history a year at a time, and returns it as one file in the service's own format.
/// Throws InputError if the service rejects the request, and std::runtime_error if it fails.
std::string download_history(const HistoryRequest& request);

}  // namespace heliocast::fetch
