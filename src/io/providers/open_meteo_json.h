#pragma once

#include <string>
#include <string_view>

namespace heliocast::io {

/// An answer of Open-Meteo in JSON, as the CSV that the service would have given. Throws InputError.
std::string open_meteo_as_csv(std::string_view json, const std::string& file);

}  // namespace heliocast::io
