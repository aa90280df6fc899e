#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <nlohmann/json_fwd.hpp>

namespace heliocast {

using Json = nlohmann::ordered_json;

/// Parses JSON at most 32 levels deep. An InputError names `source` and the line.
Json parse_json(std::string_view text, std::string_view source);

/// Indented, with a final newline. NaN becomes null, and bytes that are not UTF-8 become U+FFFD.
std::string json_text(const Json& json);

}  // namespace heliocast
