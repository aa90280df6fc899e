#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace heliocast {

/// A file's bytes; `-` is standard input. Throws InputError if it is unreadable or longer than `max_bytes`.
std::string read_bytes(const std::filesystem::path& path, std::size_t max_bytes);

std::string lower_case(std::string_view text);
std::string_view trim(std::string_view text);

/// A file's text as a message may show it: quoted, short and without control characters.
std::string shown(std::string_view text, std::size_t max_bytes = 60);

/// 32 hexadecimal digits of XXH3-128. It detects accidents, and is no defence against forgery.
std::string content_hash(std::string_view bytes);

}  // namespace heliocast
