#include "heliocast/core/text.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include <xxhash.h>

#include "heliocast/core/error.h"

namespace heliocast {
std::string read_bytes(const std::filesystem::path& path, std::size_t max_bytes) {
  const auto close = [](std::FILE* file) { return file == stdin ? 0 : std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> file(path == "-" ? stdin
                                                                     : std::fopen(path.c_str(), "rb"));
  if (!file) {
    throw InputError("{}: cannot be opened: {}; check the path", path.string(), std::strerror(errno));
  }
  const auto check_size = [&](std::size_t size) {
    if (size > max_bytes) {
      throw InputError("{}: is larger than the limit of {} MiB for such a file", path.string(),
                       max_bytes >> 20);
    }
    return size;
  };
  std::string bytes;
  if (std::filesystem::is_regular_file(path)) {
    bytes.reserve(check_size(std::filesystem::file_size(path)) + 1);
  }
  std::array<char, 1 << 16> buffer;
  while (const std::size_t count = std::fread(buffer.data(), 1, buffer.size(), file.get())) {
    check_size(bytes.size() + count);
    bytes.append(buffer.data(), count);
  }
  if (std::ferror(file.get()) != 0) {
    throw InputError("{}: cannot be read: {}; name a file", path.string(), std::strerror(errno));
  }
  return bytes;
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') {
      letter = static_cast<char>(letter - 'A' + 'a');
    }
  }
  return result;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

std::string shown(std::string_view text, std::size_t max_bytes) {
  std::size_t size = std::min(text.size(), max_bytes);
  while (size < text.size() && size > 0 && (text[size] & 0xC0) == 0x80) {
    --size;  // Back to the start of a UTF-8 character.
  }
  std::string result(text.substr(0, size));
  std::ranges::replace_if(result, [](unsigned char letter) { return letter < ' ' || letter == 0x7F; }, ' ');
  return fmt::format("'{}{}'", result, size < text.size() ? "..." : "");
}

std::string content_hash(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace heliocast
