#include "io/time/time_columns.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "heliocast/core/text.h"
#include "io/table/names.h"
#include "io/table/numbers.h"
#include "io/time/steps.h"

namespace heliocast::io {
namespace {

constexpr std::string_view kStartKeys =
    "periodstart timestampstart intervalstart starttime timestart start startdatetime observationperiod";
constexpr std::string_view kEndKeys =
    "periodend timestampend intervalend endtime timeend end enddatetime periodending hourending";
constexpr std::string_view kIssueKeys =
    "issuetime refdatetime issued issuedat issue issuedate runtime inittime referencetime "
    "forecastreferencetime basetime issuedatetime issuedtime init initdate initdatetime initialtime "
    "initializationtime initialisationtime "
    "rundate rundatetime runstart runinit modelrun modelruntime reftime analysistime";
constexpr std::string_view kStampKeys =
    "time timestamp stamp datetime date datetimestamp validtime valid targettime measuredon ts dt epoch unix "
    "unixtime unixtimestamp epochtime datum zeit zeitstempel fecha day yyyymmdd messdatum";

/// `time(UTC)`, `time_utc` or `Date Time, GMT-07:00`.
std::optional<Seconds> offset_in(std::string_view header) {
  const std::string text = lower_case(header);
  const std::size_t at = std::min(text.find("utc"), text.find("gmt"));
  if (at == std::string::npos) {
    return std::nullopt;
  }
  const std::size_t end = text.find_first_not_of("+-: 0123456789.", at + 3);
  return parse_offset(trim(std::string_view(text).substr(at, end - at)));
}

DateOrder order_in(std::string_view header) {
  const std::string key = key_of(header);
  if (key.find("mmddyy") != std::string::npos) {
    return DateOrder::kMonthFirst;
  }
  return key.find("ddmmyy") != std::string::npos ? DateOrder::kDayFirst : DateOrder::kEither;
}

/// -1 unless the cell is a whole number of a size that a part of a date may have.
int whole_number(std::string_view cell) {
  const double value = parse_decimal(cell).value_or(-1);
  return value >= 0 && value < 1e4 && value == std::floor(value) ? static_cast<int>(value) : -1;
}

/// CAMS writes ISO 8601 intervals, `start/end`. This is where the slash stands, or the cell's size.
std::size_t interval_slash(std::string_view cell) {
  constexpr std::size_t kShortestInterval = 33;
  return cell.size() >= kShortestInterval && cell[cell.size() / 2] == '/' ? cell.size() / 2 : cell.size();
}

std::optional<Stamp> parse_start(std::string_view cell) {
  return parse_stamp(cell.substr(0, interval_slash(cell)));
}

/// Higher is better, and 0 is no column of stamps.
int rank_stamps(const std::string& key, std::string_view header, std::string_view cell) {
  const auto stamp = parse_start(cell);
  const bool named = is_in(kStampKeys, key) || is_in(kStartKeys, key) || is_in(kEndKeys, key);
  if (!stamp || (stamp->numeric && !named) || is_in(kIssueKeys, key) || is_in("sunrise sunset", key)) {
    return 0;
  }
  return 1 + (stamp->has_clock ? 16 : 0) + (is_in(kStartKeys, key) ? 8 : 0) + (is_in(kEndKeys, key) ? 4 : 0) +
         (stamp->is_utc || offset_in(header) ? 2 : 0) + (named ? 1 : 0);
}

int find_stamps(std::span<const std::string> names, const Words& keys, const Cells& row) {
  int column = -1;
  int best = 0;
  for (int index = 0; index < std::ssize(names); ++index) {
    if (const int rank = rank_stamps(keys[index], names[index], cell_at(row, index)); rank > best) {
      best = rank;
      column = index;
    }
  }
  return column;
}

int find_stated(std::span<const std::string> names, const Headers& headers) {
  for (const auto& [key, header] : headers) {
    if (const int column = is_in(kTimeKeys, key) ? find_header(names, header) : -1; column >= 0) {
      return column;
    }
  }
  return -1;
}

int find_clock(const Words& keys, const Cells& row, int stamp) {
  for (int index = 0; index < std::ssize(keys); ++index) {
    const std::string_view cell = cell_at(row, index);
    const bool named = is_in("time hour hr hh h hours hhmm hourending uhrzeit zeit hora heure", keys[index]);
    const bool shown_as_clock = cell.find(':') < 3 && with_clock({}, cell) && index == stamp + 1;
    if (index != stamp && (named || shown_as_clock)) {
      return index;
    }
  }
  return -1;
}

void find_parts(TimeColumns& time, const Words& keys, const Cells& row) {
  const auto stamp = parse_start(cell_at(row, time.stamp));
  if (stamp && stamp->has_clock &&
      !(keys[time.stamp] == "date" && stamp->time == floor<std::chrono::days>(stamp->time))) {
    return;
  }
  if (time.stamp < 0) {
    time.year = find_key(keys, "year yr yyyy");
    time.month = find_key(keys, "month mo mon mm");
    time.day = find_key(keys, "day dy dd");
    time.day_of_year = find_key(keys, "doy dayofyear jday julianday");
  }
  time.clock = find_clock(keys, row, time.stamp);
  time.decimal_hours = time.clock >= 0 && is_in("hour hr hours", keys[time.clock]);
  if (time.clock >= 0 && cell_at(row, time.clock).find(':') == std::string_view::npos) {
    time.minute = find_key(keys, "minute min mn mi minutes");
    time.second = find_key(keys, "second sec seconds");
  }
}

void read_header(TimeColumns& time, std::span<const std::string> names, const Words& keys) {
  const std::string& key = keys[time.first()];
  time.named = time.stamp < 0 || is_in(kStampKeys, key) || is_in(kStartKeys, key) || is_in(kEndKeys, key);
  time.order = order_in(names[time.first()]);
  time.offset = offset_in(names[time.first()]);
  if (time.clock >= 0 && !time.offset) {
    time.offset = offset_in(names[time.clock]);
  }
  if (is_in(kStartKeys, key)) {
    time.label = Label::kStart;
    time.end = find_key(keys, kEndKeys);
  } else if (is_in(kEndKeys, key) || (time.clock >= 0 && is_in(kEndKeys, keys[time.clock]))) {
    time.label = Label::kEnd;
  }
}

std::optional<Stamp> read_date(const TimeColumns& time, const Cells& row) {
  if (time.stamp >= 0) {
    return parse_start(cell_at(row, time.stamp));
  }
  const int year = whole_number(cell_at(row, time.year));
  if (time.month >= 0 && time.day >= 0) {
    const auto date =
        make_date(year, whole_number(cell_at(row, time.month)), whole_number(cell_at(row, time.day)));
    return date ? std::optional(Stamp{*date}) : std::nullopt;
  }
  const auto first = make_date(year, 1, 1);
  const int day = whole_number(cell_at(row, time.day_of_year));
  const int days = std::chrono::year{year}.is_leap() ? 366 : 365;
  return first && day >= 1 && day <= days ? std::optional(Stamp{*first + kDay * (day - 1)}) : std::nullopt;
}

}  // namespace

Words time_keys(std::span<const std::string> names) {
  Words keys;
  for (const std::string& header : names) {
    Words words = words_of(header.substr(0, header.find_first_of("([")));
    if (words.size() > 1) {
      std::erase_if(words, [](const std::string& word) { return is_in("utc gmt local lst iso ms s", word); });
    }
    keys.push_back(joined(words));
  }
  return keys;
}

bool TimeColumns::holds(int column) const {
  return std::ranges::count(std::array{stamp, end, year, month, day, day_of_year, clock, minute, second},
                            column) > 0;
}

std::optional<Stamp> TimeColumns::read(const Cells& row) const {
  auto date = read_date(*this, row);
  if (!date || clock < 0) {
    return date;
  }
  const std::string_view cell = cell_at(row, clock);
  const bool hhmm = cell.size() > 2 && std::ranges::all_of(cell, is_digit);
  const auto hours = hhmm ? std::nullopt : parse_decimal(cell);
  if (!hours) {
    return with_clock(*date, cell);
  }
  if (!decimal_hours && *hours != std::floor(*hours)) {
    return cell.find('.') + 3 == cell.size() ? with_clock(*date, cell) : std::nullopt;  // `13.30`
  }
  const int minutes = minute < 0 ? 0 : whole_number(cell_at(row, minute));
  const int seconds = second < 0 ? 0 : whole_number(cell_at(row, second));
  if (*hours < 0 || *hours > 24 || minutes < 0 || minutes > 59 || seconds < 0 || seconds > 59) {
    return std::nullopt;
  }
  date->time += Seconds{std::lround(*hours * 3600) + minutes * 60 + seconds};
  date->has_clock = true;
  return date;
}

std::optional<Seconds> TimeColumns::period(const Cells& row) const {
  const std::string_view cell = cell_at(row, stamp);
  const std::size_t slash = interval_slash(cell);
  const auto from = read(row);
  const auto until = parse_stamp(slash < cell.size() ? cell.substr(slash + 1) : cell_at(row, end));
  const bool comparable = from && until && from->month_first_days == until->month_first_days;
  return comparable && until->time > from->time ? std::optional(usual_step(until->time - from->time))
                                                : std::nullopt;
}

std::optional<TimeColumns> find_time_columns(std::span<const std::string> names, const Cells& row,
                                             const Headers& headers) {
  const Words keys = time_keys(names);
  const int stated = find_stated(names, headers);
  Cells cells = row;
  if (const auto issue = headers.find("issue_time"); issue != headers.end()) {
    if (const int column = find_header(names, issue->second); column >= 0 && column < std::ssize(cells)) {
      cells[column] = {};
    }
  }
  TimeColumns time{.stamp = stated >= 0 ? stated : find_stamps(names, keys, cells)};
  find_parts(time, keys, row);
  const bool in_parts = time.year >= 0 && ((time.month >= 0 && time.day >= 0) || time.day_of_year >= 0);
  if (time.stamp < 0 && !in_parts) {
    // Fall back on the column's name alone, so that a message can name the line whose time cannot be read.
    time = {.stamp =
                std::max({find_key(keys, kStampKeys), find_key(keys, kStartKeys), find_key(keys, kEndKeys)})};
    if (time.stamp < 0) {
      return std::nullopt;
    }
  }
  read_header(time, names, keys);
  time.named |= stated >= 0;
  return time;
}

int find_issue_column(std::span<const std::string> names) { return find_key(time_keys(names), kIssueKeys); }

}  // namespace heliocast::io
