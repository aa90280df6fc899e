#include "io/time/dates.h"

#include <algorithm>

#include "heliocast/core/error.h"

namespace heliocast::io {
namespace {

using enum DateOrder;

constexpr Seconds kMostOfAYear = 300 * kDay;

Time read_as(const Stamp& stamp, DateOrder order) {
  return stamp.time + kDay * (order == kMonthFirst ? stamp.month_first_days : 0);
}

std::size_t count_jumps(std::span<const Stamp> stamps, DateOrder order, Seconds longer_than) {
  std::size_t count = 0;
  for (std::size_t row = 1; row < stamps.size(); ++row) {
    count += abs(read_as(stamps[row], order) - read_as(stamps[row - 1], order)) > longer_than ? 1 : 0;
  }
  return count;
}

DateOrder decide(std::span<const Stamp> stamps, DateOrder remembered) {
  const auto one_way = std::ranges::find_if(
      stamps, [](const Stamp& stamp) { return stamp.order == kDayFirst || stamp.order == kMonthFirst; });
  if (one_way != stamps.end()) {
    return one_way->order;
  }
  constexpr Seconds kJump = 20 * kDay;
  const std::size_t day_first = count_jumps(stamps, kDayFirst, kJump);
  const std::size_t month_first = count_jumps(stamps, kMonthFirst, kJump);
  if (day_first != month_first) {
    return day_first < month_first ? kDayFirst : kMonthFirst;
  }
  return remembered == kEither && stamps.front().dotted ? kDayFirst : remembered;
}

/// Refuses dates such as `24/06/01` and `24/06/02`. Read with the year last, they jump a year each night.
void refuse_short_year_first(std::span<const Stamp> stamps, DateOrder order, const std::string& file) {
  const auto day = [&](std::size_t row) { return floor<std::chrono::days>(stamps[row].time); };
  std::size_t nights = 0;
  for (std::size_t row = 1; row < stamps.size(); ++row) {
    nights += day(row) != day(row - 1) ? 1 : 0;
  }
  if (stamps.front().short_year && 2 * count_jumps(stamps, order, kMostOfAYear) > nights) {
    throw InputError("{}: line {}: the dates seem to start with a two-digit year; write the year in full",
                     file, stamps.front().line);
  }
}

}  // namespace

DateOrder settle_dates(std::span<Stamp> stamps, DateOrder stated, DateOrder remembered,
                       const std::string& file) {
  if (std::ranges::all_of(stamps, [](const Stamp& stamp) { return stamp.order == kPlain; })) {
    return kPlain;
  }
  const DateOrder order = stated != kEither ? stated : decide(stamps, remembered);
  refuse_short_year_first(stamps, order, file);
  for (Stamp& stamp : stamps) {
    if (order == kEither && stamp.month_first_days != 0) {
      throw InputError(
          "{}: line {}: the date may have the day or the month first; say which with --column dmy=HEADER or "
          "--column mdy=HEADER",
          file, stamp.line);
    }
    if (stamp.order == (order == kDayFirst ? kMonthFirst : kDayFirst)) {
      throw InputError(
          "{}: line {}: the date cannot be read with the {} first, as the others are; correct it", file,
          stamp.line, order == kDayFirst ? "day" : "month");
    }
    stamp.time = read_as(stamp, order);
  }
  return order;
}

void refuse_stray_dates(std::span<const Stamp> stamps, const std::string& file) {
  const auto far = [&](std::size_t row, std::size_t other) {
    return other >= stamps.size() || abs(stamps[row].time - stamps[other].time) > kMostOfAYear;
  };
  for (std::size_t row = 0; stamps.size() > 2 && row < stamps.size(); ++row) {
    if (far(row, row - 1) && far(row, row + 1)) {
      throw InputError(
          "{}: line {}: {:.10} is far from the dates around it; correct its year, or remove the line", file,
          stamps[row].line, format_time(stamps[row].time));
    }
  }
}

}  // namespace heliocast::io
