#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace heliocast::io {

struct Number {
  double value = 0;
  char mark = '\0';  ///< The decimal mark that it shows, if any.
  /// Like `1,013`: `value` takes `mark` as the decimal one, but it may as well group thousands.
  bool ambiguous = false;
};

/// Reads a number with either decimal mark, and perhaps with its thousands grouped. It may be infinite or
/// NaN.
std::optional<Number> parse_number(std::string_view text);

/// Reads a finite number where a mark cannot be a thousands separator: coordinates, hours, offsets.
std::optional<double> parse_decimal(std::string_view text);

/// Whether a value is one that providers and loggers write for "no reading", or is no measurement at all.
bool means_missing(double value);

}  // namespace heliocast::io
