#include "heliocast/verify/diagnostics.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "heliocast/physics/sun.h"

namespace heliocast::verify {
namespace {

using std::chrono::days;
using std::chrono::floor;

/// One scored daytime forecast.
struct ScoredPoint {
  const ForecastBlock* site;
  Case where;
  float observed;
  float forecast;
  float reference;
};

Time solar_time(const ForecastBlock& site, std::size_t row) {
  return mean_solar_time(site.site, site.grid.middle(row));
}

Time solar_day(const ScoredPoint& point) { return floor<days>(solar_time(*point.site, point.where.row)); }

double hour_of(Time time) { return static_cast<double>((time - floor<days>(time)).count()) / 3600; }

std::chrono::year_month_day date_of(const ScoredPoint& point) { return floor<days>(solar_day(point)); }

/// In order of site and time.
std::vector<ScoredPoint> points_at(std::span<const ForecastBlock> sites, std::size_t lead) {
  std::vector<ScoredPoint> points;
  for (const ForecastBlock& site : sites) {
    const auto cliper = std::ranges::find(site.forecasts, kSkillReference, &ForecastSet::name);
    for (const Case& one : scored_cases(site, lead, ScoredHours::kDay)) {
      points.push_back({&site, one, site.observed[one.row], site.forecasts.front().values[one.index],
                        cliper == site.forecasts.end() ? NAN : cliper->values[one.index]});
    }
  }
  return points;
}

/// `key_of` gives a key, or an optional one.
template <typename Key, typename KeyOf>
Breakdown<Key> break_down(std::span<const ScoredPoint> points, KeyOf key_of) {
  Breakdown<Key> groups;
  for (const ScoredPoint& point : points) {
    if (const std::optional<Key> key = key_of(point)) {
      GroupError& sums = groups[*key];
      ++sums.n;
      sums.rmse += std::pow(point.forecast - point.observed, 2);
      sums.reference_rmse += std::pow(point.reference - point.observed, 2);
    }
  }
  for (auto& [key, group] : groups) {
    group = {group.n, std::sqrt(group.rmse / group.n), std::sqrt(group.reference_rmse / group.n)};
  }
  return groups;
}

double clear_sky_index(const ForecastBlock& site, std::size_t row) {
  const bool defined = site.zenith[row] < physics::kDaytimeZenith && site.clear_sky[row] > 10;
  return defined ? site.observed[row] / site.clear_sky[row] : kUndefined;
}

/// The scored rows of one day at one site.
struct Spell {
  std::span<const ScoredPoint> points;
  double rmse = 0;
  std::size_t first = 0;  ///< The day's rows, scored or not.
  std::size_t end = 0;
  bool whole = false;  ///< Whether at least three quarters of its daytime rows were scored.
};

Spell spell_of(std::span<const ScoredPoint> points) {
  const ForecastBlock& site = *points.front().site;
  const Time midnight = solar_day(points.front()) - (solar_time(site, 0) - site.grid.start);
  const std::size_t first = site.grid.rows_before(midnight);
  const std::size_t end = site.grid.rows_before(midnight + kDay);
  const std::size_t daytime = std::count_if(site.zenith.begin() + first, site.zenith.begin() + end,
                                            [](float zenith) { return zenith < physics::kDaytimeZenith; });
  const bool uncut = end - first >= site.grid.rows_in(kDay);
  return {points, break_down<int>(points, [](const ScoredPoint&) { return 0; }).at(0).rmse, first, end,
          uncut && 4 * points.size() >= 3 * daytime};
}

Day day_of(const Spell& spell, const std::string& role) {
  const ForecastBlock& site = *spell.points.front().site;
  const ForecastSet& model = site.forecasts.front();
  Day day{role, site.site.name, solar_day(spell.points.front()), spell.rmse};
  for (std::size_t row = spell.first; row < spell.end; ++row) {
    day.moments.push_back({hour_of(solar_time(site, row)), site.observed[row], site.clear_sky[row]});
  }
  for (const ScoredPoint& point : spell.points) {
    Moment& moment = day.moments[point.where.row - spell.first];
    moment.forecast = point.forecast;
    if (const std::size_t levels = model.levels.size(); levels > 0) {
      moment.low = model.quantiles[point.where.index * levels];
      moment.high = model.quantiles[(point.where.index + 1) * levels - 1];
    }
  }
  std::erase_if(day.moments, [](const Moment& m) { return m.clear_sky <= 0 && std::isnan(m.forecast); });
  return day;
}

std::vector<Day> notable_days(std::span<const ScoredPoint> points) {
  std::vector<Spell> spells;
  for (auto first = points.begin(); first != points.end();) {
    const auto end = std::find_if(first, points.end(), [&](const ScoredPoint& point) {
      return point.site != first->site || solar_day(point) != solar_day(*first);
    });
    spells.push_back(spell_of({first, end}));
    first = end;
  }
  if (std::ranges::any_of(spells, &Spell::whole)) {
    std::erase_if(spells, [](const Spell& spell) { return !spell.whole; });
  }
  std::ranges::stable_sort(spells, {}, &Spell::rmse);
  const std::size_t count = spells.size();
  if (count < 5) {
    return {day_of(spells.back(), "worst")};
  }
  return {day_of(spells.front(), "best"), day_of(spells[count / 2], "typical"),
          day_of(spells[count - 2], "second worst"), day_of(spells.back(), "worst")};
}

Density density_of(std::span<const ScoredPoint> points) {
  double most = 1;
  for (const ScoredPoint& point : points) {
    most = std::max<double>(most, point.observed);
  }
  Density density{std::ceil(most / 200) * 200 / Density::kBins,
                  std::vector<std::size_t>(Density::kBins * Density::kBins)};
  const auto bin = [&](double value) -> std::size_t {
    return std::clamp(value / density.width, 0.0, Density::kBins - 1.0);
  };
  for (const ScoredPoint& point : points) {
    ++density.counts[bin(point.forecast) * Density::kBins + bin(point.observed)];
  }
  return density;
}

// E(x|f) is taken as f less the mean error of similar forecasts. Each bin has 100 rows or more, since the
// noise of small bins would pass for poor calibration.
Decomposition decompose(std::string_view model, std::vector<ScoredPoint>& points,
                        float ScoredPoint::* forecast) {
  std::ranges::stable_sort(points, {}, forecast);
  const auto n = static_cast<double>(points.size());
  const std::size_t bins = std::clamp<std::size_t>(points.size() / 100, 1, 20);
  Decomposition parts{std::string(model)};
  double mean = 0;
  for (std::size_t bin = 0; bin < bins; ++bin) {
    const std::span group(points.begin() + points.size() * bin / bins,
                          points.begin() + points.size() * (bin + 1) / bins);
    Decomposition::Bin& means = parts.bins.emplace_back();
    for (const ScoredPoint& point : group) {
      const double error = point.*forecast - point.observed;
      means.forecast += static_cast<double>(point.*forecast) / group.size();
      means.bias += error / group.size();
      parts.mse += error * error / n;
      parts.variance += std::pow(point.observed, 2) / n;
      mean += point.observed / n;
    }
    parts.calibration += means.bias * means.bias * group.size() / n;
  }
  parts.variance -= mean * mean;
  parts.resolution = parts.variance + parts.calibration - parts.mse;
  return parts;
}

Reliability reliability_of(std::span<const ScoredPoint> points, const ForecastSet& like) {
  const std::size_t levels = like.levels.size();
  Reliability result{like.name, like.levels, std::vector<double>(levels)};
  double n = 0;
  for (const ScoredPoint& point : points) {
    const auto set = std::ranges::find(point.site->forecasts, like.name, &ForecastSet::name);
    if (set == point.site->forecasts.end() || set->levels != like.levels ||
        std::isnan(set->quantiles[point.where.index * levels])) {
      continue;
    }
    ++n;
    for (std::size_t level = 0; level < levels; ++level) {
      result.below[level] += point.observed <= set->quantiles[point.where.index * levels + level] ? 1 : 0;
    }
  }
  std::ranges::for_each(result.below, [n](double& count) { count /= n; });
  return result;
}

Diagnostics diagnose_points(std::vector<ScoredPoint> points, std::size_t lead) {
  const std::vector<ForecastSet>& sets = points.front().site->forecasts;
  Diagnostics result{
      sets.front().name,
      lead,
      points.size(),
      break_down<int>(points,
                      [](const ScoredPoint& p) -> int { return hour_of(solar_time(*p.site, p.where.row)); }),
      break_down<int>(points, [](const ScoredPoint& p) -> int { return unsigned{date_of(p).month()}; }),
      break_down<int>(points, [](const ScoredPoint& p) { return int{date_of(p).year()}; }),
      break_down<Sky>(points, [](const ScoredPoint& p) { return sky_at(*p.site, p.where.row); }),
      break_down<Ramp>(points, [](const ScoredPoint& p) { return ramp_at(*p.site, p.where.row); }),
      notable_days(points),
      density_of(points)};
  for (const ForecastSet& set : sets) {
    if (!set.levels.empty()) {
      result.reliability.push_back(reliability_of(points, set));
    }
  }
  result.decompositions.push_back(decompose(result.model, points, &ScoredPoint::forecast));
  if (std::ranges::none_of(points, [](const ScoredPoint& point) { return std::isnan(point.reference); })) {
    result.decompositions.push_back(decompose(kSkillReference, points, &ScoredPoint::reference));
  }
  return result;
}

}  // namespace

std::optional<Sky> sky_at(const ForecastBlock& site, std::size_t row) {
  const double index = clear_sky_index(site, row);
  if (std::isnan(index)) {
    return std::nullopt;
  }
  return index < kOvercastIndex ? Sky::kOvercast : index < kClearIndex ? Sky::kBroken : Sky::kClear;
}

std::optional<Ramp> ramp_at(const ForecastBlock& site, std::size_t row) {
  const double change = clear_sky_index(site, row) - clear_sky_index(site, row - 1);
  if (std::isnan(change)) {
    return std::nullopt;
  }
  return change <= -kRampChange ? Ramp::kDown : change < kRampChange ? Ramp::kNone : Ramp::kUp;
}

Diagnostics diagnose(std::span<const ForecastBlock> sites) {
  std::size_t leads = 0;
  for (const ForecastBlock& site : sites) {
    leads = std::max(leads, site.forecasts.front().last_lead());
  }
  for (std::size_t lead = 1; lead <= leads; ++lead) {
    if (std::vector<ScoredPoint> points = points_at(sites, lead); !points.empty()) {
      return diagnose_points(std::move(points), lead);
    }
  }
  return {};
}

}  // namespace heliocast::verify
