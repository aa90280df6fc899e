#include "heliocast/model/site_directory.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace heliocast::model {
namespace {

constexpr double kLeastKmInDegree = 110;  // A lower bound on the length of a degree of latitude.

double latitude_of(const SiteProfile* profile) { return profile->site.latitude; }

/// The mean of the sites' calibrations. Turbidity is also averaged over the months, because an unknown place
/// may have the opposite seasons.
SiteCalibration mean_calibration(std::span<const SiteProfile> sites) {
  std::vector<Climate> climates;
  double turbidity = 0;
  for (const SiteProfile& known : sites) {
    const auto& monthly = known.calibration.turbidity.monthly;
    climates.push_back(known.calibration.climate);
    turbidity += std::reduce(monthly.begin(), monthly.end()) / 12;
  }
  SiteCalibration mean{.climate = mean_climate(climates)};
  mean.turbidity.monthly.fill(turbidity / static_cast<double>(sites.size()));
  return mean;
}

}  // namespace

SiteDirectory::SiteDirectory(std::span<const SiteProfile> sites)
    : sites_(sites), elsewhere_{.calibration = sites.empty() ? SiteCalibration{} : mean_calibration(sites)} {
  for (const SiteProfile& known : sites) {
    by_latitude_.push_back(&known);
    by_name_.emplace(known.site.name, &known);
  }
  std::ranges::stable_sort(by_latitude_, {}, latitude_of);
}

std::span<const SiteProfile* const> SiteDirectory::latitude_band(const Site& site, double km) const {
  return {std::ranges::lower_bound(by_latitude_, site.latitude - km / kLeastKmInDegree, {}, latitude_of),
          std::ranges::upper_bound(by_latitude_, site.latitude + km / kLeastKmInDegree, {}, latitude_of)};
}

const SiteProfile* SiteDirectory::named(const std::string& name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : found->second;
}

const SiteProfile* SiteDirectory::find(const Site& site) const {
  if (const SiteProfile* namesake = named(site.name); namesake != nullptr &&
                                                      namesake->site.latitude == site.latitude &&
                                                      namesake->site.longitude == site.longitude) {
    return namesake;
  }
  // The name settles a tie.
  const auto distance = [&](const SiteProfile* known) {
    return distance_km(known->site, site) + (known->site.name == site.name ? 0 : 1e-6);
  };
  // The band widens until it holds a site that is nearer than any outside it can be.
  for (const double km : {0.01, 0.1, 1.0, 5.0, kSamePlaceKm}) {
    const std::span band = latitude_band(site, km);
    if (const auto nearest = std::ranges::min_element(band, {}, distance);
        nearest != band.end() && distance_km((*nearest)->site, site) <= km) {
      return *nearest;
    }
  }
  return nullptr;
}

const SiteProfile& SiteDirectory::profile(const Site& site) const {
  const SiteProfile* known = find(site);
  return known != nullptr ? *known : elsewhere_;
}

std::vector<std::uint32_t> SiteDirectory::sharing_readings(const TimeSeries& series) const {
  std::vector<std::uint32_t> found;
  const Grid& grid = series.grid;
  const std::vector<float>& values = series.observed().values;
  for (auto key = std::ranges::lower_bound(noons_, grid.start, {}, &NoonKey::time);
       key != noons_.end() && key->time < grid.end();) {
    const std::span at_time(key, std::ranges::upper_bound(key, noons_.end(), key->time, {}, &NoonKey::time));
    if (const float value = values[grid.rows_in(key->time - grid.start)]; !std::isnan(value)) {
      std::transform(std::ranges::lower_bound(at_time, value - NoonReadings::kRounding, {}, &NoonKey::value),
                     std::ranges::upper_bound(at_time, value + NoonReadings::kRounding, {}, &NoonKey::value),
                     std::back_inserter(found), std::mem_fn(&NoonKey::site));
    }
    key += std::ssize(at_time);
  }
  std::ranges::sort(found);
  found.erase(std::ranges::unique(found).begin(), found.end());
  return found;
}

std::vector<Period> SiteDirectory::trained_periods(const TimeSeries& series) const {
  std::call_once(indexed_, [&] {
    for (std::uint32_t site = 0; site < sites_.size(); ++site) {
      const NoonReadings& noons = sites_[site].noons;
      // NoonReadings::match() needs three days in common, so an index of every third sunlit day finds it.
      std::size_t lit = 0;
      for (std::size_t day = 0; day < noons.values.size(); ++day) {
        if (noons.values[day] > NoonReadings::kDaylight && lit++ % 3 == 0) {
          noons_.push_back({noons.first + day * kDay, noons.values[day], site});
        }
      }
      std::vector<Period>& periods = trained_.emplace_back();
      for (const Period span : sites_[site].trained) {
        std::ranges::copy(noons.without_outages(span), std::back_inserter(periods));
      }
    }
    std::ranges::sort(noons_);
  });
  std::set<std::pair<Time, Time>> distinct;
  const auto add_if = [&](std::size_t site, const auto& has_same_weather) {
    const auto is_new = [&](Period period) { return !distinct.contains({period.from, period.until}); };
    if (std::ranges::any_of(trained_[site], is_new) && has_same_weather()) {
      for (const Period period : trained_[site]) {
        distinct.emplace(period.from, period.until);
      }
    }
  };
  for (const SiteProfile* known : latitude_band(series.site, kSamePlaceKm)) {
    add_if(known - sites_.data(), [&] { return same_place(known->site, series.site); });
  }
  for (const std::uint32_t site : sharing_readings(series)) {
    add_if(site, [&] { return sites_[site].noons.match(series); });
  }
  std::vector<Period> periods(distinct.size());
  std::ranges::transform(distinct, periods.begin(),
                         [](const auto& ends) { return Period{ends.first, ends.second}; });
  return periods;
}

}  // namespace heliocast::model
