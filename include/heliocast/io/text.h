#pragma once

#include <filesystem>
#include <string>

#include "heliocast/core/json.h"

namespace heliocast::io {

/// A whole text file as UTF-8. It may be compressed, and in any common encoding. Throws InputError.
std::string read_text(const std::filesystem::path& path, std::size_t max_bytes);

/// Reads a JSON file of at most 64 MiB.
Json read_json(const std::filesystem::path& path);

/// A file's name without its folder and its endings: `site` for `logs/site.csv.gz`.
std::string plain_name(const std::filesystem::path& path);

}  // namespace heliocast::io
