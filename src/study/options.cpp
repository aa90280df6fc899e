#include "heliocast/study/options.h"

#include <charconv>

#include "heliocast/core/error.h"

namespace heliocast::study {

Shard parse_shard(const std::string& text) {
  Shard shard;
  const char* end = text.data() + text.size();
  const auto index = std::from_chars(text.data(), end, shard.index);
  const auto count = std::from_chars(std::min(index.ptr + 1, end), end, shard.count);
  if (index.ec != std::errc{} || *index.ptr != '/' || count.ec != std::errc{} || count.ptr != end ||
      shard.count == 0 || shard.index > shard.count) {
    throw InputError("--shard {}: write I/N with I from 1 to N, such as --shard 2/8", text);
  }
  return shard;
}

}  // namespace heliocast::study
