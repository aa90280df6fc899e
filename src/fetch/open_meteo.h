#pragma once

#include <string>

#include "fetch/free_limits.h"
#include "heliocast/fetch/request.h"

namespace heliocast::fetch {

/// Sends requests to Open-Meteo: as a customer if OPEN_METEO_API_KEY is set, and else within the free limits.
class OpenMeteo {
 public:
  /// Throws InputError if the variable holds something that cannot be a key.
  explicit OpenMeteo(const Request& request);

  /// As http_get. `url` names a free host, or the request's mirror. `weight` is what request_weight gives.
  std::string get(std::string url, double weight);

 private:
  std::string key_;
  bool uses_mirror_;
  int retries_;
  FreeLimits limits_;
};

}  // namespace heliocast::fetch
