#pragma once

#include <map>
#include <mutex>
#include <span>

#include "heliocast/model/site_profile.h"

namespace heliocast::model {

/// Finds a model's sites by place, name or readings, without going through them all. It must not outlive
/// them. Its methods may be called from several threads.
class SiteDirectory {
 public:
  explicit SiteDirectory(std::span<const SiteProfile> sites);

  /// The nearest site at the same_place(), whatever its name. Null if there is none.
  [[nodiscard]] const SiteProfile* find(const Site& site) const;
  /// The first site of that name, or null.
  [[nodiscard]] const SiteProfile* named(const std::string& name) const;
  /// The profile of the site that find() gives. Elsewhere, it has the mean of all the sites' calibrations.
  [[nodiscard]] const SiteProfile& profile(const Site& site) const;

  /// The periods in which the model learned from the weather of `series`: at the same place, or from the same
  /// readings.
  [[nodiscard]] std::vector<Period> trained_periods(const TimeSeries& series) const;

 private:
  struct NoonKey {
    Time time;
    float value;
    std::uint32_t site;

    auto operator<=>(const NoonKey&) const = default;
  };

  /// The sites whose latitude is within `km` of this one's.
  [[nodiscard]] std::span<const SiteProfile* const> latitude_band(const Site& site, double km) const;
  /// The sites that share a noon reading with `series`.
  [[nodiscard]] std::vector<std::uint32_t> sharing_readings(const TimeSeries& series) const;

  std::span<const SiteProfile> sites_;
  std::vector<const SiteProfile*> by_latitude_;
  std::map<std::string_view, const SiteProfile*> by_name_;
  SiteProfile elsewhere_;
  // A live forecast needs no index of the readings, so it is made on first use.
  mutable std::once_flag indexed_;
  mutable std::vector<NoonKey> noons_;
  mutable std::vector<std::vector<Period>> trained_;
};

}  // namespace heliocast::model
