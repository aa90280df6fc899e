#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace heliocast {

/// A file's bytes; `-` is standard input. Throws InputError if it is unreadable or longer than `max_bytes`.
std::string read_bytes(const std::filesystem::path& path, std::size_t max_bytes);

/// A text file as UTF-8 with no byte-order mark. It may be UTF-8, UTF-16 with a mark, or Windows-1252.
std::string read_text(const std::filesystem::path& path, std::size_t max_bytes);

std::string lower_case(std::string_view text);
std::string_view trim(std::string_view text);

/// 32 hexadecimal digits of XXH3-128. It detects accidents, and is no defence against forgery.
std::string content_hash(std::string_view bytes);

}  // namespace heliocast
