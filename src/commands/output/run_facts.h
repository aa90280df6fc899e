#pragma once

#include <string>

#include "heliocast/core/json.h"
#include "heliocast/io/reader.h"

namespace heliocast::commands {

/// What `inspect` says of a site's weather models: their times, leads, variables and coverage.
Json weather_json(const io::Reading& reading);
std::string weather_text(const io::Reading& reading);

}  // namespace heliocast::commands
