#include "report/axis.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace heliocast::report {
namespace {

Extent with_width(Extent extent) {
  if (extent.low > extent.high) {
    return {0, 1};
  }
  const double least = std::max(1e-3, 1e-4 * std::abs(extent.low));
  return extent.high - extent.low < least ? Extent{extent.low - 1000 * least, extent.high + 1000 * least}
                                          : extent;
}

/// 1, 2 or 5 times a power of ten, for at most eight steps.
double round_step(Extent extent) {
  const double least = (extent.high - extent.low) / 8;
  const double power = std::pow(10, std::floor(std::log10(least)));
  return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

std::vector<Axis::Tick> ticks_in(Extent extent, double step) {
  std::vector<Axis::Tick> ticks;
  for (long count = std::lround(std::ceil(extent.low / step - 1e-6)); count <= extent.high / step + 1e-6;
       ++count) {
    ticks.push_back({count * step, fmt::format("{:g}", count * step)});
  }
  return ticks;
}

std::string short_count(double count) {
  return count >= 1e6   ? fmt::format("{:g}M", count / 1e6)
         : count >= 1e3 ? fmt::format("{:g}k", count / 1e3)
                        : fmt::format("{:g}", count);
}

}  // namespace

void Extent::add(double value) {
  if (std::isfinite(value)) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
}

void Extent::add(std::span<const double> values) {
  std::ranges::for_each(values, [this](double value) { add(value); });
}

Axis linear_axis(std::string title, Extent extent) {
  extent = with_width(extent);
  const double step = round_step(extent);
  extent = {std::floor(extent.low / step) * step, std::ceil(extent.high / step) * step};
  return {std::move(title), extent.low, extent.high, ticks_in(extent, step)};
}

Axis count_axis(std::string title, Extent extent) {
  extent = with_width(extent);
  return {std::move(title), extent.low, extent.high, ticks_in(extent, std::max(round_step(extent), 1.0))};
}

Axis log_axis(std::string title, Extent extent) {
  extent = extent.low > extent.high ? Extent{0, 1} : Extent{extent.low - 0.25, extent.high + 0.25};
  Axis axis{std::move(title), extent.low, extent.high};
  for (int power = std::floor(axis.low); power <= axis.high; ++power) {
    for (const int digit : {1, 2, 5}) {
      const double value = power + std::log10(digit);
      if (value >= axis.low && value <= axis.high && (digit == 1 || axis.high - axis.low < 2.2)) {
        axis.ticks.push_back({value, short_count(digit * std::pow(10, power))});
      }
    }
  }
  return axis;
}

Axis category_axis(std::string title, std::span<const std::string> labels) {
  constexpr std::size_t kCharacters = 50;  // About this many characters fit along the axis.
  std::size_t widest = 0;
  for (const std::string& label : labels) {
    widest = std::max(widest, label.size() + 1);
  }
  Axis axis{std::move(title), -0.5, labels.size() - 0.5, {}, false};
  for (std::size_t index = 0; index < labels.size(); index += widest * labels.size() / kCharacters + 1) {
    axis.ticks.push_back({static_cast<double>(index), labels[index]});
  }
  return axis;
}

Axis row_axis(std::size_t count) {
  Axis axis{"", count - 0.6, -0.7};
  for (std::size_t row = 0; row < count; ++row) {
    axis.ticks.push_back({static_cast<double>(row), ""});
  }
  return axis;
}

}  // namespace heliocast::report
