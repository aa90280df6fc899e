#pragma once

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string_view>

#include <fmt/format.h>

#include "heliocast/core/time.h"

namespace heliocast::fetch {

/// How many calls Open-Meteo counts for one request.
inline double request_weight(std::size_t variables, Seconds span) {
  const double fortnights = std::chrono::duration<double>(span) / (14 * kDay);
  return std::max(1.0, static_cast<double>(variables) / 10 * std::max(1.0, fortnights));
}

/// Counts calls against Open-Meteo's limits for free use. Like the service's own counters, these clear on the
/// minute, the hour and the UTC day.
class FreeLimits {
 public:
  /// Counts a request, and returns when it may be sent: at `time`, or once the minute's counter has cleared.
  /// Throws std::runtime_error if it would pass the hour's or the day's limit.
  Time admit(double weight, Time time) {
    if (const Counter& minute = counters_.back(); minute.is_full(weight, time)) {
      time = minute.clears;
    }
    for (const Counter& counter : counters_) {
      if (counter.is_full(weight, time)) {
        throw std::runtime_error(
            fmt::format("Open-Meteo's free limit of {} calls {} is reached; run the same command after {}",
                        counter.limit, counter.name, format_time(counter.clears)));
      }
    }
    for (Counter& counter : counters_) {
      counter.used = weight + (time < counter.clears ? counter.used : 0);
      counter.clears = time - time.time_since_epoch() % counter.span + counter.span;
    }
    return time;
  }

 private:
  struct Counter {
    std::string_view name;
    Seconds span;
    int limit;
    double used = 0;
    Time clears{};

    [[nodiscard]] bool is_full(double weight, Time time) const {
      return time < clears && used + weight > limit;
    }
  };

  std::array<Counter, 3> counters_{
      {{"a day", kDay, 10'000}, {"an hour", kHour, 5'000}, {"a minute", Seconds{60}, 600}}};
};

}  // namespace heliocast::fetch
