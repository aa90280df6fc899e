#include "io/table/numbers.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "io/table/text_table.h"

namespace heliocast::io {
namespace {

constexpr auto kNowhere = std::string_view::npos;

std::optional<double> parse_plain(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (end != text.data() + text.size() || error == std::errc::invalid_argument) {
    return std::nullopt;
  }
  return error == std::errc{} ? value : HUGE_VAL;
}

/// Nearly every cell is like `-12.34`, and one pass over it takes half the time of the general way. With at
/// most 15 digits both terms of the division are exact, so the result is correctly rounded.
std::optional<Number> parse_short(std::string_view text) {
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative ? 1 : 0);
  if (text.empty() || text.size() > 15 || !is_digit(text.front())) {
    return std::nullopt;
  }
  std::int64_t digits = 0;
  std::int64_t scale = 0;  // 0 until the point
  for (const char letter : text) {
    if (is_digit(letter)) {
      digits = digits * 10 + (letter - '0');
      scale *= 10;
    } else if (letter == '.' && scale == 0) {
      scale = 1;
    } else {
      return std::nullopt;
    }
  }
  const double value = static_cast<double>(negative ? -digits : digits) /
                       static_cast<double>(std::max<std::int64_t>(scale, 1));
  return Number{value, scale > 0 ? '.' : '\0', scale == 1000 && text.size() <= 7 && text.front() != '0'};
}

/// One to three digits with no leading zero, then groups of three, each after `mark`.
bool is_grouped(std::string_view text, char mark) {
  text.remove_prefix(text.starts_with('-') ? 1 : 0);
  if (text.size() < 5 || text.size() % 4 == 0 || text.front() == '0') {
    return false;
  }
  for (std::size_t index = 0; index < text.size(); ++index) {
    if ((text.size() - index) % 4 == 0 ? text[index] != mark : !is_digit(text[index])) {
      return false;
    }
  }
  return true;
}

/// With an ASCII sign, and an apostrophe for any space between groups.
std::string respelled(std::string_view text) {
  std::string result(text.substr(text.starts_with('+') ? 1 : 0));
  for (const auto& [from, to] : std::array<std::pair<std::string_view, std::string_view>, 5>{
           {{"\u2212", "-"}, {"\u00A0", "'"}, {"\u202F", "'"}, {"\u2019", "'"}, {" ", "'"}}}) {
    for (std::size_t at = result.find(from); at != kNowhere; at = result.find(from, at)) {
      result.replace(at, from.size(), to);
    }
  }
  result.erase(result.find_last_not_of('\'') + 1);
  // A spreadsheet's accounting formats: `(0.6)` and `0.6-`.
  if (const bool bracketed = result.starts_with('(') && result.ends_with(')');
      bracketed || result.ends_with('-')) {
    result = '-' + result.substr(bracketed ? 1 : 0, result.size() - (bracketed ? 2 : 1));
  }
  return result.erase(0, result.find_first_not_of('\''));
}

std::optional<Number> parse_local(std::string_view original) {
  constexpr std::size_t kMaxLength = 64;
  if (original.size() > kMaxLength) {
    return std::nullopt;
  }
  std::string text = respelled(original);
  const std::size_t point = text.find_last_of(".,");
  Number number{.mark = point == kNowhere ? '\0' : text[point]};
  number.ambiguous = point != kNowhere && is_grouped(text, number.mark);
  for (const char group : {'\'', ',', '.'}) {
    if (group != number.mark && is_grouped(std::string_view(text).substr(0, point), group)) {
      std::erase(text, group);
    }
  }
  std::ranges::replace(text, ',', '.');
  const auto value = parse_plain(text);
  number.value = value.value_or(0);
  return value ? std::optional(number) : std::nullopt;
}

}  // namespace

std::optional<Number> parse_number(std::string_view text) {
  if (const auto number = parse_short(text)) {
    return number;
  }
  if (const auto value = parse_plain(text)) {
    return Number{*value, text.find('.') == kNowhere ? '\0' : '.'};
  }
  return text.empty() ? std::nullopt : parse_local(text);
}

std::optional<double> parse_decimal(std::string_view text) {
  const auto number = parse_number(text);
  return number && std::isfinite(number->value) ? std::optional(number->value) : std::nullopt;
}

bool means_missing(double value) {
  // -9900 is TMY3's, and 6999 and 7999 are what a Campbell logger writes past its range.
  static constexpr std::array kMarkers{-999.0, -9999.0, -99999.0, -9900.0, -6999.0, -7999.0};
  constexpr double kHuge = 1e12;
  return !(std::abs(value) < kHuge) || (value <= -999 && std::ranges::count(kMarkers, std::trunc(value)) > 0);
}

}  // namespace heliocast::io
