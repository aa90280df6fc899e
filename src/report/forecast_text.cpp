#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/ranges.h>

#include "heliocast/report/forecast_chart.h"
#include "report/forecast_layout.h"
#include "report/wrap.h"

namespace heliocast::report {
namespace {

constexpr int kRows = 10;
constexpr std::size_t kLeastWidth = 40;
constexpr std::size_t kMargin = 6;  // The W/m² labels and their axis.
constexpr std::size_t kWidestBar = 12;

/// Every interval takes the same whole number of columns, or every column the same number of intervals.
struct Scale {
  std::size_t columns;
  std::size_t intervals;

  [[nodiscard]] double place(double interval) const { return interval * columns / intervals; }
};

Scale scale_for(const ChartedForecast& forecast, std::size_t room) {
  const std::size_t count = forecast.intervals.size();
  const std::size_t least = (count + room - 1) / room;
  // Columns that drift against the day would make equal days look different.
  for (std::size_t intervals = least; least > 1 && intervals <= 2 * least; ++intervals) {
    const Seconds span = forecast.step * intervals;
    if (std::max(span, kDay) % std::min(span, kDay) == Seconds{0}) {
      return {1, intervals};
    }
  }
  return {std::clamp<std::size_t>(room / count, 1, kWidestBar), least};
}

/// One interval for each column: the mean of those that it covers, without what is missing.
std::vector<ChartedInterval> bars_of(std::span<const ChartedInterval> intervals, Scale scale) {
  using Interval = ChartedInterval;
  std::vector<Interval> bars;
  for (std::size_t first = 0; first < intervals.size(); first += scale.intervals) {
    Interval bar;
    for (const auto part : {&Interval::value, &Interval::low, &Interval::high, &Interval::clear_sky}) {
      double sum = 0;
      int count = 0;
      for (const Interval& each :
           intervals.subspan(first, std::min(scale.intervals, intervals.size() - first))) {
        if (std::isfinite(each.*part)) {
          sum += each.*part;
          ++count;
        }
      }
      bar.*part = count > 0 ? sum / count : kMissing;
    }
    bars.insert(bars.end(), scale.columns, bar);
  }
  return bars;
}

/// The part of a bar in `row`, counted from the bottom, where each row is `height` W/m².
std::string_view cell(const ChartedInterval& bar, int row, double height) {
  static constexpr std::array<std::string_view, 9> kEighths{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const double middle = (row + 0.5) * height;
  const bool in_band = bar.low < middle && middle <= bar.high;
  if (in_band && middle <= bar.value) {
    return "▓";
  }
  // A forecast of zero keeps one eighth, which tells it from a missing one.
  const long eighths = std::isnan(bar.value)
                           ? 0
                           : std::lround(std::clamp(8 * (bar.value / height - row), row == 0 ? 1.0 : 0, 8.0));
  const bool clear_sky = bar.clear_sky > 0 && std::ceil(bar.clear_sky / height) == row + 1;
  if (eighths > 0 && !in_band) {
    return kEighths[eighths];
  }
  return clear_sky ? "·" : in_band ? "░" : " ";
}

/// Each label starts at its tick, or as near as `width` allows. One that would touch another is left out.
std::string label_line(std::span<const Axis::Tick> ticks, Scale scale, std::size_t width) {
  std::string line;
  for (const Axis::Tick& tick : ticks) {
    const std::size_t column =
        std::min<std::size_t>(kMargin + scale.place(tick.value), width - tick.label.size());
    if (column > line.size()) {
      line += std::string(column - line.size(), ' ') + tick.label;
    }
  }
  return line;
}

/// The time axis, with a notch at each tick and `^` under whatever is not the model's.
std::string baseline(const ChartedForecast& forecast, const Axis& axis, Scale scale, std::size_t columns) {
  std::vector<std::string_view> cells(columns, "─");
  for (const Axis::Tick& tick : axis.ticks.empty() ? axis.sections : axis.ticks) {
    const std::size_t column = scale.place(tick.value);
    cells.resize(std::max(cells.size(), column + 1));
    cells[column] = "┬";
  }
  for (const Fallback& fallback : fallbacks(forecast)) {
    for (const RowRange& rows : fallback.stretches) {
      std::fill(cells.begin() + std::lround(std::floor(scale.place(rows.first))),
                cells.begin() + std::lround(std::ceil(scale.place(rows.end))), "^");
    }
  }
  return fmt::format("   0 └{}", fmt::join(cells, ""));
}

}  // namespace

std::string forecast_text(const ChartedForecast& forecast, std::size_t width) {
  width = std::max(width, kLeastWidth);
  std::string text;
  const auto add = [&](std::string_view words) {
    for (const std::string& line : wrapped(words, width)) {
      text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
    }
  };
  const Scale scale = scale_for(forecast, width - kMargin - 2);  // The last tick's label is past the bars.
  const std::vector<ChartedInterval> bars = bars_of(forecast.intervals, scale);
  const double height = std::ceil(irradiance_extent(bars).high / kRows / 10) * 10;
  const Axis axis = clock_axis(forecast, scale.place(forecast.intervals.size()));

  add(forecast_title(forecast));
  add(fmt::format("GHI in W/m², {}{}", axis.title,
                  scale.intervals > 1
                      ? fmt::format(", as means of {}", format_duration(forecast.step * scale.intervals))
                      : ""));
  for (int row = kRows - 1; row >= 0; --row) {
    std::string line = row % 2 == 1 ? fmt::format("{:4.0f} ┤", (row + 1) * height) : "     │";
    for (const ChartedInterval& bar : bars) {
      line += cell(bar, row, height);
    }
    add(line);
  }
  add(baseline(forecast, axis, scale, bars.size()));
  if (!axis.ticks.empty()) {
    add(label_line(axis.ticks, scale, width));
  }
  add(label_line(axis.sections, scale, width));
  add(forecast.band > 0 ? fmt::format("█▓ forecast  ▓░ {}  · clear sky", band_name(forecast))
                        : "█ forecast  · clear sky");
  for (const Fallback& fallback : fallbacks(forecast)) {
    add("^ " + describe(fallback, forecast));
  }
  std::ranges::for_each(remarks(forecast), add);
  return text;
}

}  // namespace heliocast::report
