#pragma once

#include <string>

#include "heliocast/fetch/request.h"

namespace heliocast::fetch {

enum class Service { kPower, kOpenMeteo, kSatellite };

/// Downloads hourly history a year at a time, and returns it as one file in the service's own format.
/// Throws InputError if the service rejects the request, and std::runtime_error if it fails.
std::string download_history(Service service, const Request& request);

}  // namespace heliocast::fetch
