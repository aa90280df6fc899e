#include "heliocast/core/text.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <optional>

#include <iconv.h>
#include <xxhash.h>

#include "heliocast/core/error.h"

namespace heliocast {
namespace {

std::optional<std::string> to_utf8(std::string& bytes, const char* encoding) {
  const std::unique_ptr<void, int (*)(iconv_t)> converter(iconv_open("UTF-8", encoding), iconv_close);
  std::string text;
  text.reserve(bytes.size());
  std::array<char, 1 << 14> buffer;
  char* in = bytes.data();
  for (std::size_t in_left = bytes.size(); in_left > 0;) {
    char* out = buffer.data();
    std::size_t out_left = buffer.size();
    if (iconv(converter.get(), &in, &in_left, &out, &out_left) == static_cast<std::size_t>(-1) &&
        errno != E2BIG) {
      return std::nullopt;
    }
    text.append(buffer.data(), out);
  }
  return text;
}

}  // namespace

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

std::string read_text(const std::filesystem::path& path, std::size_t max_bytes) {
  std::string bytes = read_bytes(path, max_bytes);
  if (std::ranges::all_of(bytes, [](unsigned char byte) { return byte < 0x80; })) {
    return bytes;
  }
  const bool wide = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  auto text = to_utf8(bytes, wide ? "UTF-16" : "UTF-8");
  if (!text && !wide) {
    text = to_utf8(bytes, "CP1252");
  }
  if (!text) {
    throw InputError("{}: is not text; save it as UTF-8", path.string());
  }
  if (text->starts_with("\xEF\xBB\xBF")) {
    text->erase(0, 3);
  }
  return std::move(*text);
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

std::string content_hash(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace heliocast
