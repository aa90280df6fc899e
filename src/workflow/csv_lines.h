#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "heliocast/core/output.h"
#include "heliocast/core/parallel.h"

namespace heliocast::workflow {

/// Writes append(text, 0) to append(text, count − 1) in order. Blocks of `block` are formatted side by side,
/// and only a few are in memory at once.
template <typename Sink, typename Append>
void write_lines(Sink& output, std::size_t count, std::size_t block, const Append& append) {
  std::vector<std::string> texts(std::min<std::size_t>(4 * thread_budget(), count / block + 1));
  for (std::size_t first = 0; first < count; first += block * texts.size()) {
    parallel_for(texts.size(), [&](std::size_t index) {
      std::string text = std::move(texts[index]);  // Neighbouring strings share a cache line.
      text.clear();
      for (std::size_t item = first + index * block; item < std::min(first + (index + 1) * block, count);
           ++item) {
        append(text, item);
      }
      texts[index] = std::move(text);
    });
    for (const std::string& text : texts) {
      output.write(text);
    }
  }
}

}  // namespace heliocast::workflow
