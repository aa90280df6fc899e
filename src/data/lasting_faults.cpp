#include "data/lasting_faults.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "data/day_of_light.h"

namespace heliocast::data {
namespace {

/// GHI whose brightness stays under `ceiling` for `sun_hours` has the wrong scale. An hour counts by the
/// cosine of its zenith angle, since long dull spells come with a low sun.
struct DimLimit {
  float ceiling;
  double sun_hours;
};

// Each is about 1.5 times the longest such spell in 560 years of readings from 320 sites.
constexpr std::array kDimLimits{DimLimit{0.006F, 3}, DimLimit{0.04F, 15}, DimLimit{0.06F, 22},
                                DimLimit{0.12F, 40}, DimLimit{0.2F, 70},  DimLimit{0.33F, 150}};
/// Cloud that is thick enough for the last limit is never even enough to give this many days a cloudless
/// curve.
constexpr std::size_t kCloudlessDaysForProof = 3;

/// The scale is the cause of an outage or of impossible values within such a stretch, so it takes their
/// place.
void mark(Column& ghi, RowRange rows, Fault fault, std::size_t known_from) {
  for (std::size_t row = rows.first; row < rows.end; ++row) {
    if (Flag& flag = ghi.flags[row]; !std::isnan(ghi.values[row])) {
      flag = {fault, row < known_from && (flag.fault == Fault::kNone || flag.hindsight)};
    }
  }
}

class DimSpells {
 public:
  DimSpells(TimeSeries& series, const physics::SunGeometry& sun, std::span<const RowRange> days)
      : series_(series), ghi_(series.columns.find(quantity::kGhi)->second), sun_(sun), days_(days) {}

  void flag(DimLimit limit, bool by_shape) {
    const auto is_dim = [&](std::size_t row) {
      return !(brightness(ghi_.values[row], sun_.extraterrestrial[row]) >= limit.ceiling);
    };
    for (RowRange spell; spell.first < ghi_.values.size(); spell.first = spell.end + 1) {
      for (spell.end = spell.first; spell.end < ghi_.values.size() && is_dim(spell.end);) {
        ++spell.end;
      }
      const std::size_t proof =
          std::min(proof_by_length(spell, limit.sun_hours), by_shape ? proof_by_shape(spell) : spell.end);
      if (proof < spell.end) {
        mark(ghi_, spell, Fault::kScale, proof);
      }
    }
  }

 private:
  /// The row that proves the spell a fault, or its end. Zeros and a steady value are other faults, and no
  /// evidence.
  [[nodiscard]] std::size_t proof_by_length(RowRange spell, double sun_hours) const {
    const double hours_a_row = series_.grid.step / (1.0 * kHour);
    std::size_t row = spell.first;
    for (float last = 0; row < spell.end; ++row) {
      const float value = ghi_.values[row];
      sun_hours -= value > 0 && value != last ? sun_.cos_zenith[row] * hours_a_row : 0;
      last = value;
      if (sun_hours <= 0) {
        break;
      }
    }
    return row;
  }

  [[nodiscard]] std::size_t proof_by_shape(RowRange spell) const {
    std::size_t cloudless = 0;
    for (auto day = std::ranges::lower_bound(days_, spell.first, {}, &RowRange::first);
         day != days_.end() && day->end <= spell.end; ++day) {
      if (DayOfLight(series_, sun_, *day).cloudless_level() && ++cloudless == kCloudlessDaysForProof) {
        return day->end - 1;
      }
    }
    return spell.end;
  }

  const TimeSeries& series_;
  Column& ghi_;
  const physics::SunGeometry& sun_;
  std::span<const RowRange> days_;
};

}  // namespace

void flag_lasting_faults(TimeSeries& series, const physics::SunGeometry& sun, bool trust_clock) {
  const std::vector<RowRange> days = solar_days(series.site, series.grid);
  DimSpells spells(series, sun, days);
  for (const DimLimit& limit : kDimLimits) {
    spells.flag(limit, &limit == &kDimLimits.back());
  }
  // A day shows these faults only once it is over. They last, so the day after it is not read either.
  Column& ghi = series.columns.find(quantity::kGhi)->second;
  for (std::size_t index = 0; index < days.size(); ++index) {
    const DayOfLight day(series, sun, days[index]);
    const bool shifted = day.lateness(Proof::kBeyondDoubt).has_value();
    if (shifted ? !trust_clock : day.is_too_bright()) {
      const RowRange rows{days[index].first, days[std::min(index + 1, days.size() - 1)].end};
      mark(ghi, rows, shifted ? Fault::kClock : Fault::kScale, days[index].end);
    }
  }
}

}  // namespace heliocast::data
