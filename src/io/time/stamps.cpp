#include "io/time/stamps.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "heliocast/core/text.h"
#include "io/limits.h"
#include "io/table/numbers.h"
#include "io/table/text_table.h"

namespace heliocast::io {
namespace {

using namespace std::chrono_literals;

constexpr Seconds kMaxOffset = 14h;
constexpr std::array<std::string_view, 12> kMonths{"january",   "february", "march",    "april",
                                                   "may",       "june",     "july",     "august",
                                                   "september", "october",  "november", "december"};
constexpr std::array<std::string_view, 7> kWeekdays{"monday", "tuesday",  "wednesday", "thursday",
                                                    "friday", "saturday", "sunday"};

/// Takes pieces from the front of a text.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] char peek() const { return rest_.empty() ? '\0' : rest_.front(); }
  [[nodiscard]] std::size_t digits_ahead() const {
    return std::ranges::find_if_not(rest_, is_digit) - rest_.begin();
  }

  bool take(char letter) {
    const bool found = peek() == letter;
    rest_.remove_prefix(found ? 1 : 0);
    return found;
  }

  void skip(std::string_view letters) {
    while (!rest_.empty() && std::ranges::find(letters, rest_.front()) != letters.end()) {
      rest_.remove_prefix(1);
    }
  }

  /// Up to `most` digits, or -1 if there is none.
  int number(std::size_t most) {
    int value = is_digit(peek()) ? 0 : -1;
    for (; most > 0 && is_digit(peek()); --most, rest_.remove_prefix(1)) {
      value = value * 10 + (peek() - '0');
    }
    return value;
  }

  /// The place, from 1, of the name that the next word abbreviates to three letters or more. Else -1.
  int name(std::span<const std::string_view> names) {
    const std::size_t size = std::ranges::find_if_not(rest_, is_letter) - rest_.begin();
    for (std::size_t index = 0; size >= 3 && index < names.size(); ++index) {
      if (names[index].starts_with(lower_case(rest_.substr(0, size)))) {
        rest_.remove_prefix(size);
        return static_cast<int>(index) + 1;
      }
    }
    return -1;
  }

  /// Consumes `word` if it comes next in any letter case. `word` itself must be in lower case.
  bool word(std::string_view word) {
    const bool found = is_letter(peek()) && lower_case(rest_.substr(0, word.size())) == word;
    rest_.remove_prefix(found ? word.size() : 0);
    return found;
  }

 private:
  std::string_view rest_;
};

std::optional<Stamp> plain_date(int year, int month, int day) {
  const auto date = make_date(year, month, day);
  return date ? std::optional(Stamp{*date}) : std::nullopt;
}

std::optional<Stamp> date_in_either_order(int first, int second, int year) {
  const auto day_first = make_date(year, second, first);
  const auto month_first = make_date(year, first, second);
  if (day_first && month_first) {
    return Stamp{.time = *day_first,
                 .month_first_days = static_cast<std::int16_t>((*month_first - *day_first) / kDay),
                 .order = DateOrder::kEither};
  }
  if (day_first) {
    return Stamp{.time = *day_first, .order = DateOrder::kDayFirst};
  }
  return month_first ? std::optional(Stamp{.time = *month_first, .order = DateOrder::kMonthFirst})
                     : std::nullopt;
}

/// `31/01/2024`, `1/31/24`, `31 Jan 2024` or `Jan 31, 2024`.
std::optional<Stamp> scan_year_last(Scanner& text) {
  constexpr std::string_view kBetween = "-/., ";
  int month = text.name(kMonths);
  text.skip(month > 0 ? kBetween : "");
  const int first = text.number(2);
  const char mark = text.peek();
  text.skip(kBetween);
  month = month > 0 ? month : text.name(kMonths);
  const int second = month > 0 ? 0 : text.number(2);
  if (is_digit(mark) || (month < 0 && (text.peek() != mark || mark == ' ' || mark == ','))) {
    return std::nullopt;
  }
  text.skip(kBetween);
  const std::size_t year_digits = text.digits_ahead();
  int year = text.number(4);
  if (year_digits == 2) {
    year += year < 69 ? 2000 : 1900;  // As POSIX strptime has it.
  }
  auto date = month > 0 ? plain_date(year, month, first) : date_in_either_order(first, second, year);
  if (date) {
    date->dotted = mark == '.';
    date->short_year = year_digits == 2;
  }
  return date;
}

std::optional<Stamp> scan_date(Scanner& text) {
  if (is_letter(text.peek()) && text.name(kWeekdays) > 0) {
    text.skip("., ");
  }
  const std::size_t digits = text.digits_ahead();
  if (digits < 4) {
    return scan_year_last(text);
  }
  const int year = text.number(4);
  const char mark = text.peek();
  const bool separated = text.take('-') || text.take('/') || text.take('.');
  const int month = is_letter(text.peek()) ? text.name(kMonths) : text.number(2);
  if (separated ? !text.take(mark) : digits < 8) {
    return std::nullopt;
  }
  return plain_date(year, month, text.number(2));
}

/// Rounded to the second.
int scan_seconds(Scanner& text) {
  int second = text.number(2);
  if (text.take('.') || text.take(',')) {
    second += text.peek() >= '5' && text.peek() <= '9' ? 1 : 0;
    text.skip("0123456789");
  }
  return second;
}

std::optional<Seconds> scan_clock(Scanner& text) {
  const std::size_t digits = text.digits_ahead();
  int hour = text.number(digits == 3 ? 1 : 2);
  const auto has_more = [&] { return digits > 2 ? is_digit(text.peek()) : text.take(':') || text.take('.'); };
  const int minute = has_more() ? text.number(2) : 0;
  const int second = has_more() ? scan_seconds(text) : 0;
  text.skip(" ");
  const bool morning = text.word("am") || text.word("a.m.");
  if (morning || text.word("pm") || text.word("p.m.")) {
    hour = hour < 0 || hour > 12 ? -1 : hour % 12 + (morning ? 0 : 12);
  }
  const Seconds clock{hour * 3600 + minute * 60 + second};
  const bool valid = hour >= 0 && minute >= 0 && minute < 60 && second >= 0 && second <= 60 && clock <= kDay;
  return valid ? std::optional(clock) : std::nullopt;
}

/// Unix time in seconds down to nanoseconds, or a spreadsheet's days since 30 December 1899.
std::optional<Stamp> parse_count(std::string_view text, std::size_t digits) {
  const auto count = parse_decimal(text);
  if (count && digits == 5) {
    const Time time =
        std::chrono::sys_days{1899y / 12 / 30} + Seconds{std::llround(std::min(*count, 1e5) * 86400)};
    return Stamp{.time = time, .has_clock = text.size() > digits, .numeric = true};
  }
  if (!count || digits < 9 || digits > 19 || digits % 3 == 2) {
    return std::nullopt;
  }
  const std::size_t thousands = (digits - 9) / 3;
  const double seconds = *count / std::pow(1000.0, thousands);
  return Stamp{.time = Time{Seconds{std::llround(std::clamp(seconds, 0.0, 1e11))}},
               .is_utc = true,
               .has_clock = true,
               .numeric = true};
}

std::optional<Stamp> parse_spelled(std::string_view text) {
  Scanner scanner(text);
  const auto date = scan_date(scanner);
  if (!date || scanner.rest().empty()) {
    return date;
  }
  scanner.skip("Tt ,:_");
  return with_clock(*date, scanner.rest());
}

}  // namespace

std::optional<Time> make_date(int year, int month, int day) {
  if (year < kFirstYear || year > kLastYear || month < 1 || month > 12 || day < 1 || day > 31) {
    return std::nullopt;
  }
  const auto date = std::chrono::year{year} / month / day;
  return date.ok() ? std::optional<Time>(std::chrono::sys_days{date}) : std::nullopt;
}

std::optional<Seconds> parse_offset(std::string_view text) {
  Scanner scanner(text);
  const bool named = scanner.word("z") || scanner.word("utc") || scanner.word("gmt");
  scanner.skip(" ");
  if (scanner.rest().empty()) {
    return named ? std::optional(0s) : std::nullopt;
  }
  const int sign = scanner.take('-') ? -1 : 1;
  scanner.skip(sign > 0 ? "+" : "");
  Seconds offset = 24h;
  if (scanner.rest().find_first_of(".,") != std::string_view::npos) {
    const double hours = parse_decimal(scanner.rest()).value_or(24);
    offset =
        hours >= 0 && hours < 24 && std::fmod(hours, 0.25) == 0 ? Seconds{std::lround(hours * 3600)} : 24h;
  } else if (const auto clock = scan_clock(scanner); clock && scanner.rest().empty()) {
    offset = *clock;
  }
  return offset <= kMaxOffset ? std::optional(sign * offset) : std::nullopt;
}

std::optional<Stamp> with_clock(Stamp date, std::string_view text) {
  Scanner scanner(text);
  const auto clock = scan_clock(scanner);
  if (!clock) {
    return std::nullopt;
  }
  date.time += *clock;
  date.has_clock = true;
  scanner.skip(" ");
  if (!scanner.rest().empty()) {
    const auto offset = is_digit(scanner.peek()) ? std::nullopt : parse_offset(scanner.rest());
    if (!offset) {
      return std::nullopt;
    }
    date.time -= *offset;
    date.is_utc = true;
  }
  return date;
}

std::optional<Stamp> parse_stamp(std::string_view text) {
  const std::size_t digits = Scanner(text).digits_ahead();
  if (auto stamp = parse_spelled(text)) {
    stamp->numeric = digits == text.size();
    if (!stamp->numeric || digits % 2 == 0) {
      return stamp;
    }
  }
  const auto stamp = parse_count(text, digits);
  return stamp && stamp->time <= make_date(kLastYear, 12, 31) ? stamp : std::nullopt;
}

}  // namespace heliocast::io
