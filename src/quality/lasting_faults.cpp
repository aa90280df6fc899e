#include "quality/lasting_faults.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "quality/day_of_light.h"

namespace heliocast::quality {
namespace {

/// GHI whose brightness stays under `ceiling` for `sun_hours` has the wrong scale. An hour counts by the
/// cosine of its zenith angle, since long dull spells come with a low sun.
struct DimLimit {
  float ceiling;
  double sun_hours;
  /// The shorter spell that a live forecast accepts as proof, since a false alarm costs it less.
  double live_sun_hours;
};

// In 560 years of readings from 320 sites, the longest dim spell was about two thirds of `sun_hours`. About 3
// hours in 10,000 came at the end of a spell as long as `live_sun_hours`.
constexpr std::array kDimLimits{DimLimit{0.006F, 3, 3},   DimLimit{0.04F, 15, 4},   DimLimit{0.06F, 22, 5.5},
                                DimLimit{0.09F, 35, 7.5}, DimLimit{0.12F, 40, 10},  DimLimit{0.2F, 70, 18},
                                DimLimit{0.33F, 150, 33}, DimLimit{0.42F, 200, 71}, DimLimit{0.5F, 430, 160}};
/// Cloud that is thick enough for the last limit is seldom even enough to give a day a cloudless curve. No
/// real spell had two such days.
constexpr std::size_t kCloudlessDaysForProof = 3;

/// Flags `rows` with `fault`, in hindsight before row `known_from`. A wrong scale or clock explains any
/// outage or impossible value within the stretch, so this flag replaces theirs.
void mark(Column& ghi, RowRange rows, Fault fault, std::size_t known_from) {
  for (std::size_t row = rows.first; row < rows.end; ++row) {
    if (Flag& flag = ghi.flags[row]; !std::isnan(ghi.values[row])) {
      flag = {fault, row < known_from && (flag.fault == Fault::kNone || flag.hindsight)};
    }
  }
}

class DimSpells {
 public:
  DimSpells(const TimeSeries& series, const physics::SunGeometry& sun, std::span<const RowRange> days)
      : series_(series), ghi_(series.ghi()), sun_(sun), days_(days) {}

  /// The longest dim spell that ends just before row `end`.
  [[nodiscard]] RowRange before(std::size_t end, const DimLimit& limit) const {
    RowRange spell{end, end};
    while (spell.first > 0 && !(brightness(ghi_.values[spell.first - 1],
                                           sun_.extraterrestrial[spell.first - 1]) >= limit.ceiling)) {
      --spell.first;
    }
    return spell;
  }

  /// The row at which the spell is proven to be a fault, or `spell.end` if it never is.
  [[nodiscard]] std::size_t proof(RowRange spell, const DimLimit& limit, Proof wanted) const {
    return std::min(proof_by_length(spell, wanted == Proof::kLikely ? limit.live_sun_hours : limit.sun_hours),
                    &limit == &kDimLimits.back() ? proof_by_shape(spell) : spell.end);
  }

 private:
  /// Zeros and repeated values do not count towards the length, because they point to other faults.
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
  const Column& ghi_;
  const physics::SunGeometry& sun_;
  std::span<const RowRange> days_;
};

}  // namespace

bool ends_in_dim_spell(const TimeSeries& series, std::size_t last) {
  const physics::SunGeometry sun = physics::sun_geometry(series.site, series.grid);
  const std::vector<RowRange> days = solar_days(series.site, series.grid);
  const DimSpells spells(series, sun, days);
  return std::ranges::any_of(kDimLimits, [&](const DimLimit& limit) {
    return spells.proof(spells.before(last + 1, limit), limit, Proof::kLikely) <= last;
  });
}

void flag_lasting_faults(TimeSeries& series, const physics::SunGeometry& sun, bool trust_clock) {
  const std::vector<RowRange> days = solar_days(series.site, series.grid);
  const DimSpells spells(series, sun, days);
  Column& ghi = series.columns.find(quantity::kGhi)->second;
  for (const DimLimit& limit : kDimLimits) {
    for (std::size_t end = series.grid.size; end > 0;) {
      const RowRange spell = spells.before(end, limit);
      if (const std::size_t proof = spells.proof(spell, limit, Proof::kBeyondDoubt); proof < spell.end) {
        mark(ghi, spell, Fault::kScale, proof);
      }
      end = std::max<std::size_t>(spell.first, 1) - 1;
    }
  }
  // A day shows these faults only once it is over. They tend to last, so the next day is flagged too.
  for (std::size_t index = 0; index < days.size(); ++index) {
    const DayOfLight day(series, sun, days[index]);
    const bool shifted = day.lateness(Proof::kBeyondDoubt).has_value();
    if (shifted ? !trust_clock : day.is_too_bright()) {
      const RowRange rows{days[index].first, days[std::min(index + 1, days.size() - 1)].end};
      mark(ghi, rows, shifted ? Fault::kClock : Fault::kScale, days[index].end);
    }
  }
}

}  // namespace heliocast::quality
