#pragma once

#include <stdexcept>
#include <utility>

#include <fmt/format.h>

namespace heliocast {

/// Wrong usage or unusable input (exit code 2). The message names the file, the line or key, and the fix.
class InputError : public std::runtime_error {
 public:
  template <typename... Args>
  explicit InputError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace heliocast
