#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <span>
#include <utility>

#include "heliocast/core/site.h"
#include "heliocast/core/time.h"

namespace heliocast::physics {

inline constexpr double kDegree = std::numbers::pi / 180;  ///< In radians.
/// How fast the hour angle grows, in radians a second.
inline constexpr double kTurnRate = 2 * std::numbers::pi / 86400;

/// The sun's daily circle over a site, and its place on it at one moment.
struct SunCircle {
  double centre = 0;      ///< sin(latitude) · sin(declination)
  double radius = 0;      ///< cos(latitude) · cos(declination)
  double hour_angle = 0;  ///< In radians from solar noon, from −π to π.
  double normal = 0;      ///< Irradiance normal to the sun above the atmosphere, in W/m².

  [[nodiscard]] double cos_zenith(double angle) const { return centre + radius * std::cos(angle); }
  /// The hour angle at which cos zenith falls to `level`: 0 if it is never that high, π if never that low.
  [[nodiscard]] double angle_at(double level) const {
    return std::acos(std::clamp((level - centre) / radius, -1.0, 1.0));
  }
};

/// The sun over one site. The slowly changing terms (declination, equation of time, distance) are computed at
/// each UTC midnight and cached for one day, so calls in time order are fastest. Results do not depend on the
/// order.
class SunPath {
 public:
  explicit SunPath(const Site& site);

  SunCircle at(Time time);

  /// Calls `visit(weight, cos_zenith, normal)` at moments of the interval when the sun is up. The weighted
  /// sum of a quantity that is zero in the dark is its mean over the interval.
  template <typename Visit>
  void sample_daylight(Time from, Seconds length, Visit visit) {
    for (Seconds done{0}; done < length; done += kHour) {
      const Seconds piece = std::min(kHour, length - done);
      const SunCircle sun = at(from + done + piece / 2);
      const double sunset = sunset_near(sun, kTurnRate * piece.count());
      const double first = sun.hour_angle - kTurnRate * (piece / 2).count();
      // Near the poles a piece can reach the daylight of the day before or after.
      for (const double noon : {-2 * std::numbers::pi, 0.0, 2 * std::numbers::pi}) {
        const double begin = std::max(first, noon - sunset);
        const double width = std::min(first + kTurnRate * piece.count(), noon + sunset) - begin;
        if (width <= 0) {
          continue;
        }
        for (const Node& node : quadrature(piece)) {
          visit(node.weight * width / (kTurnRate * length.count()),
                std::max(sun.cos_zenith(begin + node.place * width), 0.0), sun.normal);
        }
      }
    }
  }

 private:
  struct Node {
    double place;  ///< From 0 to 1.
    double weight;
  };
  static std::span<const Node> quadrature(Seconds length);

  /// The hour angle of sunset, if it or sunrise may be within `reach` of the sun. Otherwise 0 by night and π
  /// by day, which give the same daylight and spare an arc cosine.
  [[nodiscard]] double sunset_near(const SunCircle& sun, double reach) const;

  double sin_latitude_;
  double cos_latitude_;
  double longitude_;  ///< Radians.
  std::optional<std::chrono::sys_days> day_;
  SunCircle opening_;  ///< At the start of `day_`, with the equation of time in place of the hour angle.
  SunCircle closing_;  ///< Likewise at its end.
  std::pair<double, double> sunsets_;  ///< The lesser and the greater of their hour angles of sunset.
};

}  // namespace heliocast::physics
