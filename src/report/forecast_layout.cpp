#include "report/forecast_layout.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/chrono.h>
#include <fmt/ranges.h>

namespace heliocast::report {
namespace {

using namespace std::chrono_literals;
using std::chrono::days;
using std::chrono::floor;

// The characters that `06`, `06:00` and `30 Jun` need, with a gap.
constexpr double kHourRoom = 4;
constexpr double kTimeRoom = 7;
constexpr double kDateRoom = 7;
constexpr std::size_t kMostStretchesNamed = 3;

std::string date_of(Time time) {
  return fmt::format("{} {:%b}", unsigned{std::chrono::year_month_day(floor<days>(time)).day()}, time);
}

std::string time_of(Time time) { return fmt::format("{:%H:%M}", time); }

/// `room` is the characters for each interval. There are no ticks if not even two a day would fit.
std::vector<Axis::Tick> time_ticks(const ChartedForecast& forecast, double room) {
  static constexpr std::array<Seconds, 10> kSpacings{1min, 5min, 10min, 15min, 30min, 1h, 2h, 3h, 6h, 12h};
  const auto steps = [&](Seconds duration) { return 1.0 * duration / forecast.step; };
  const auto spacing = std::ranges::find_if(kSpacings, [&](Seconds each) {
    return steps(each) > 0.5 && steps(each) * room >= (each < 1h ? kTimeRoom : kHourRoom);
  });
  std::vector<Axis::Tick> ticks;
  for (std::size_t row = 0; spacing != kSpacings.end() && row < forecast.intervals.size(); ++row) {
    const Time start = forecast.intervals[row].start;
    const Time end = start + forecast.step + (row + 1 == forecast.intervals.size() ? 1s : 0s);
    for (Time time = start + (*spacing - start.time_since_epoch() % *spacing) % *spacing; time < end;
         time += *spacing) {
      const double at = row + steps(time - start);
      const std::string label = time_of(time).substr(0, steps(*spacing) * room >= kTimeRoom ? 5 : 2);
      // A change of the clock can bring two ticks too close.
      if (ticks.empty() || (at - ticks.back().value) * room >= label.size() + 1) {
        ticks.push_back({at, label});
      }
    }
  }
  return ticks;
}

std::vector<Axis::Tick> date_sections(const ChartedForecast& forecast, double room) {
  Time day = floor<days>(forecast.intervals.front().start);
  std::vector<Axis::Tick> dates{{0, date_of(day)}};
  for (std::size_t row = 0; row < forecast.intervals.size(); ++row) {
    const Time start = forecast.intervals[row].start;
    while (day + kDay < start + forecast.step) {
      day += kDay;
      const double at = row + std::max(1.0 * (day - start) / forecast.step, 0.0);
      if ((at - dates.back().value) * room >= kDateRoom) {
        dates.push_back({at, date_of(day)});
      } else if (dates.back().value == 0 && at < 1.0 * kDay / forecast.step) {
        dates.back() = {at, date_of(day)};  // The end of the first day is too short for its date.
      }
    }
  }
  return dates;
}

}  // namespace

Axis clock_axis(const ChartedForecast& forecast, double characters) {
  const double count = forecast.intervals.size();
  return {.title = (forecast.zone.empty() ? "local" : forecast.zone) + " time",
          .high = count,
          .ticks = time_ticks(forecast, characters / count),
          .sections = date_sections(forecast, characters / count)};
}

Extent irradiance_extent(std::span<const ChartedInterval> intervals) {
  Extent extent{0, 100};
  for (const ChartedInterval& interval : intervals) {
    extent.add({{interval.value, interval.high, interval.clear_sky}});
  }
  return {0, extent.high};
}

std::vector<Fallback> fallbacks(const ChartedForecast& forecast) {
  std::vector<Fallback> all;
  for (std::size_t row = 0; row < forecast.intervals.size(); ++row) {
    const std::string& source = forecast.intervals[row].source;
    if (source == "model") {
      continue;
    }
    if (const auto known = std::ranges::find(all, source, &Fallback::source); known == all.end()) {
      all.push_back({source, {{row, row + 1}}});
    } else if (known->stretches.back().end == row) {
      ++known->stretches.back().end;
    } else {
      known->stretches.push_back({row, row + 1});
    }
  }
  return all;
}

std::string forecast_title(const ChartedForecast& forecast) {
  return fmt::format("{}: forecast issued {}", forecast.site, forecast.issued);
}

std::string band_name(const ChartedForecast& forecast) {
  return fmt::format("{:.3g}% band", 100 * forecast.band);
}

std::string describe(const Fallback& fallback, const ChartedForecast& forecast) {
  std::vector<std::string> spans;
  for (const RowRange& rows : fallback.stretches) {
    if (spans.size() == kMostStretchesNamed) {
      spans.push_back(fmt::format("and {} more", fallback.stretches.size() - kMostStretchesNamed));
      break;
    }
    const Time from = forecast.intervals[rows.first].start;
    const Time until = forecast.intervals[rows.end - 1].start + forecast.step;
    spans.push_back(fmt::format("{} {} to {}{}", date_of(from), time_of(from),
                                date_of(until) == date_of(from) ? "" : date_of(until) + ' ', time_of(until)));
  }
  return fmt::format("{}, not the model: {}", fallback.source, fmt::join(spans, ", "));
}

std::vector<std::string> remarks(const ChartedForecast& forecast) {
  std::vector<std::string> lines;
  for (std::size_t row = 1; row < forecast.intervals.size(); ++row) {
    const Time due = forecast.intervals[row - 1].start + forecast.step;
    if (const Time start = forecast.intervals[row].start; start != due) {
      lines.push_back(fmt::format("On {} the clock goes {} from {} to {}.", date_of(due),
                                  start < due ? "back" : "forward", time_of(due), time_of(start)));
    }
  }
  lines.insert(lines.end(), forecast.notes.begin(), forecast.notes.end());
  return lines;
}

}  // namespace heliocast::report
