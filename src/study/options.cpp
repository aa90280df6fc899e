#include "heliocast/study/options.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "heliocast/core/error.h"
#include "heliocast/core/text.h"

namespace heliocast::study {

TestOn parse_test_on(const std::string& text) {
  constexpr std::array<std::string_view, 3> kNames{"last", "seasons", "new-sites"};
  const auto* found = std::ranges::find(kNames, lower_case(trim(text)));
  if (found == kNames.end()) {
    throw InputError("a study is tested on last, seasons or new-sites, and not on {}", shown(text));
  }
  return static_cast<TestOn>(found - kNames.begin());
}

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
