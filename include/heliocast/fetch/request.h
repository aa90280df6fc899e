#pragma once

#include <filesystem>
#include <string>

#include "heliocast/core/time.h"

namespace heliocast::fetch {

/// What every download is told.
struct Request {
  double latitude = 0;
  double longitude = 0;
  Period period;         ///< Widened to whole UTC days, and cut off at the present.
  std::string base_url;  ///< Scheme and host. If empty, the service's own.
  /// How often each request is retried, after growing waits.
  int retries = 4;
  /// Where finished answers are kept until the download ends, so that a failure loses none. Empty for
  /// nowhere.
  std::filesystem::path resume_folder;

  /// The period's whole days, up to the end of today. Throws InputError if there are none.
  [[nodiscard]] Period days() const;
};

}  // namespace heliocast::fetch
