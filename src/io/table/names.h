#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace heliocast::io {

using Words = std::vector<std::string>;

/// A header's words in lower case: `AirTemp_2m (°C)` gives air, temp, 2, m, c.
Words words_of(std::string_view header);
/// A header's words run together, so that letter case, spaces and punctuation do not count.
std::string key_of(std::string_view header);
std::string joined(std::span<const std::string> words);

/// The offset of `word` in `list`, whose words have one space between them, or -1 if it is not there.
int place_in(std::string_view list, std::string_view word);
inline bool is_in(std::string_view list, std::string_view word) { return place_in(list, word) >= 0; }
bool has_any(const Words& words, std::string_view list);

/// The column that a user means by `header`, which may lack its unit. -1 if there is none.
int find_header(std::span<const std::string> names, std::string_view header);
/// The first column whose key is in `keys`, or -1.
int find_key(std::span<const std::string> names, std::string_view keys);
/// The first few names, for a message.
std::string list_names(std::span<const std::string> names);
std::string list_names(std::span<const std::string> names, std::span<const int> columns);

}  // namespace heliocast::io
