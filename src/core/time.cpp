#include "heliocast/core/time.h"

#include <array>
#include <charconv>
#include <utility>

#include <fmt/compile.h>

#include "heliocast/core/error.h"
#include "heliocast/core/text.h"

namespace heliocast {
namespace {

// The largest unit comes first. Of two spellings of a unit, the first is the one that is printed.
constexpr std::array<std::pair<std::string_view, Seconds>, 5> kUnits{
    {{"d", kDay}, {"h", kHour}, {"min", Seconds{60}}, {"m", Seconds{60}}, {"s", Seconds{1}}}};

}  // namespace

std::size_t Grid::rows_before(Time moment) const {
  if (moment <= start) {
    return 0;
  }
  return moment >= end() ? size : rows_in(moment - start + step - Seconds{1});
}

void append_time(std::string& text, Time time) {
  const auto day = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date{day};
  const auto second = (time - day).count();
  std::array<char, 32> buffer{};
  char* end = fmt::format_to(buffer.data(), FMT_COMPILE("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}Z"),
                             static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                             static_cast<unsigned>(date.day()), second / 3600, second / 60 % 60, second % 60);
  text.append(buffer.data(), end);
}

std::string format_time(Time time) {
  std::string text;
  append_time(text, time);
  return text;
}

Seconds parse_duration(std::string_view text) {
  unsigned count = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  const std::string unit = lower_case(trim(text.substr(rest - text.data())));
  for (const auto& [name, length] : kUnits) {
    if (error == std::errc{} && unit == name) {
      return length * count;
    }
  }
  throw InputError("'{}' is not a duration; write a whole number and a unit, such as 15min, 1h or 2d", text);
}

std::string format_duration(Seconds duration) {
  for (const auto& [name, length] : kUnits) {
    if (duration != Seconds{0} && duration % length == Seconds{0}) {
      return fmt::format("{}{}", duration / length, name);
    }
  }
  return "0s";
}

int day_of_year(Time time) {
  const auto day = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::sys_days first{std::chrono::year_month_day{day}.year() / 1 / 1};
  return static_cast<int>((day - first).count()) + 1;
}

}  // namespace heliocast
