#include "heliocast/quality/quality.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "heliocast/physics/sun.h"
#include "quality/lasting_faults.h"

namespace heliocast::quality {
namespace {

using physics::SunGeometry;

constexpr float kDark = 1;           // W/m²: a reading under this shows no light.
constexpr float kSunUp = 0.087F;     // cos 85°
constexpr float kSunWellUp = 0.15F;  // No cloud is thick enough to give darkness above this cos zenith.
constexpr Seconds kOutageSpell = 3 * kHour;

/// Sets a flag. A fault known at the time replaces one seen in hindsight, and otherwise the first stays.
void raise(Flag& flag, Flag found) {
  if (flag.fault == Fault::kNone || (flag.hindsight && !found.hindsight)) {
    flag = found;
  }
}

void flag_range(Column& column, Limits range) {
  column.flags.assign(column.values.size(), {});
  for (std::size_t row = 0; row < column.values.size(); ++row) {
    if (column.values[row] < range.low || column.values[row] > range.high) {
      column.flags[row] = {Fault::kImpossible};
    }
  }
}

/// BSRN's physically possible limit: gain · S · (cos zenith)^1.2 + margin.
void flag_above_sun(Column& column, const SunGeometry& sun, float gain, float margin) {
  for (std::size_t row = 0; row < column.values.size(); ++row) {
    const float excess = column.values[row] - margin;
    if (excess > 0 && excess > gain * sun.extraterrestrial[row] * std::pow(sun.cos_zenith[row], 0.2F)) {
      column.flags[row] = {Fault::kImpossible};
    }
  }
}

/// Finds each run of rows for which `continues(begin, row)` holds, and calls `visit(begin, proof, end)` if at
/// least `needed` of them satisfy `telling`. `proof` is the row at which that count was reached.
template <typename Continues, typename Telling, typename Visit>
void proven_runs(std::size_t size, std::size_t needed, Continues continues, Telling telling, Visit visit) {
  for (std::size_t begin = 0, end = 0; begin < size; begin = std::max(end, begin + 1)) {
    std::size_t seen = 0;
    std::size_t proof = size;
    for (end = begin; end < size && continues(begin, end); ++end) {
      if (telling(end) && ++seen == needed) {
        proof = end;
      }
    }
    if (proof < size) {
      visit(begin, proof, end);
    }
  }
}

/// Flags runs of one repeated value. A small, steady offset at night is normal, so it is no evidence.
void flag_stuck(Column& column, const SunGeometry& sun, std::size_t needed) {
  const std::vector<float>& values = column.values;
  proven_runs(
      values.size(), needed,
      [&](std::size_t begin, std::size_t row) {
        return values[row] >= kDark && values[row] == values[begin];
      },
      [&](std::size_t row) { return sun.cos_zenith[row] > kSunWellUp || values[row] > kNightOffset; },
      [&](std::size_t begin, std::size_t proof, std::size_t end) {
        for (std::size_t row = begin; row < end; ++row) {
          raise(column.flags[row], {Fault::kStuck, row < proof});
        }
      });
}

/// Narrows a dark run to the rows from the first dawn that it hid to the last dusk.
std::pair<std::size_t, std::size_t> hidden_days(std::span<const float> cos_zenith, std::size_t begin,
                                                std::size_t end) {
  const auto edge = [&](std::ptrdiff_t outermost, std::ptrdiff_t inward) {
    std::ptrdiff_t row = outermost;
    while (cos_zenith[row] <= kSunUp) {
      row += inward;
    }
    while (row != outermost && cos_zenith[row - inward] > 0) {
      row -= inward;
    }
    return row;
  };
  return {edge(begin, 1), edge(end - 1, -1) + 1};
}

/// Flags spells of darkness in daytime. A zero is right at night whatever the sensor's state, so forecasts
/// may still read the night rows of such a spell.
void flag_outages(Column& ghi, const SunGeometry& sun, std::size_t needed) {
  const std::vector<float>& values = ghi.values;
  proven_runs(
      values.size(), needed, [&](std::size_t, std::size_t row) { return !(values[row] >= kDark); },
      [&](std::size_t row) {
        return sun.cos_zenith[row] > kSunWellUp && std::abs(values[row]) <= kNightOffset;
      },
      [&](std::size_t begin, std::size_t proof, std::size_t end) {
        const auto [dawn, dusk] = hidden_days(sun.cos_zenith, begin, end);
        for (std::size_t row = dawn; row < dusk; ++row) {
          if (!std::isnan(values[row])) {
            raise(ghi.flags[row], {Fault::kOutage, row < proof || sun.cos_zenith[row] <= kSunUp});
          }
        }
      });
}

/// Flags the zeros of `other` during GHI's outages, since a failing logger often writes zero for everything.
void share_outages(const Column& ghi, Column& other) {
  for (std::size_t row = 0; row < ghi.flags.size(); ++row) {
    if (ghi.flags[row].fault == Fault::kOutage && other.values[row] == 0) {
      raise(other.flags[row], ghi.flags[row]);
    }
  }
}

}  // namespace

void flag_faults(TimeSeries& series, bool trust_clock) {
  flag_faults(series, physics::sun_geometry(series.site, series.grid), trust_clock);
}

void flag_faults(TimeSeries& series, const SunGeometry& sun, bool trust_clock) {
  const auto rows = [&](Seconds spell, std::size_t least) {
    return std::max(series.grid.rows_in(spell), least);
  };
  for (auto& [name, column] : series.columns) {
    const Quantity* known = find_quantity(name);
    flag_range(column, known != nullptr ? known->limits : Limits{});
  }
  Column& ghi = series.columns.find(quantity::kGhi)->second;
  flag_above_sun(ghi, sun, 1.5F, 100);
  flag_stuck(ghi, sun, rows(2 * kHour, 4));
  flag_outages(ghi, sun, rows(kOutageSpell, 1));
  for (auto& [name, column] : series.columns) {
    if (name == quantity::kDhi) {
      flag_above_sun(column, sun, 0.95F, 50);
    }
    if (name == quantity::kDhi || name == quantity::kDni) {
      flag_stuck(column, sun, rows(8 * kHour, 8));  // Both are nearly level around a clear noon.
    }
    if (const Quantity* known = find_quantity(name);
        &column != &ghi && known != nullptr && !known->on_request) {
      share_outages(ghi, column);
    }
  }
  flag_lasting_faults(series, sun, trust_clock);
}

FaultCounts count_faults(const Column& column) {
  std::array<std::size_t, static_cast<std::size_t>(Fault::kClock) + 1> counts{};
  for (const Flag flag : column.flags) {
    if (flag.fault != Fault::kNone) {
      ++counts[static_cast<std::size_t>(flag.fault)];
    }
  }
  const auto count = [&](Fault fault) { return counts[static_cast<std::size_t>(fault)]; };
  return {count(Fault::kImpossible), count(Fault::kStuck), count(Fault::kOutage), count(Fault::kScale),
          count(Fault::kClock)};
}

std::string describe_stretches(const TimeSeries& series, Fault fault) {
  const Grid& grid = series.grid;
  std::vector<Period> stretches;
  for (std::size_t row = 0; row < grid.size; ++row) {
    if (series.ghi().flags[row].fault == fault) {
      if (stretches.empty() || grid.time(row) - stretches.back().until > 7 * kDay) {
        stretches.push_back({grid.time(row)});
      }
      stretches.back().until = grid.time(row + 1);
    }
  }
  if (stretches.empty()) {
    return {};
  }
  const Period longest = std::ranges::max(stretches, {}, [](Period one) { return one.until - one.from; });
  const std::string others =
      stretches.size() > 1 ? fmt::format(" and at {} other times", stretches.size() - 1) : "";
  return fmt::format("from {:.10} to {:.10}{}", format_time(longest.from), format_time(longest.until),
                     others);
}

}  // namespace heliocast::quality
