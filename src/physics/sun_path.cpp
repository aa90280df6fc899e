#include "heliocast/physics/sun_path.h"

#include <array>

namespace heliocast::physics {
namespace {

constexpr double kSolarConstant = 1366.1;  // W/m², ASTM E-490 and pvlib's default
constexpr double kTurn = 2 * std::numbers::pi;

struct Ephemeris {
  double sin_declination;
  double equation_of_time;  // radians
  double distance;          // astronomical units
};

// Meeus, Astronomical Algorithms, 2nd edition, chapters 25 and 28. Its stated accuracy is 0.01°.
Ephemeris ephemeris(Time time) {
  constexpr Time kJ2000 = std::chrono::sys_days{std::chrono::year{2000} / 1 / 1} + 12 * kHour;
  const double t = static_cast<double>((time - kJ2000).count()) / (86400.0 * 36525);  // Julian centuries
  const double mean_longitude = (280.46646 + t * (36000.76983 + t * 0.0003032)) * kDegree;
  const double anomaly = (357.52911 + t * (35999.05029 - t * 0.0001537)) * kDegree;
  const double eccentricity = 0.016708634 - t * 0.000042037;
  const double centre =
      ((1.914602 - t * 0.004817) * std::sin(anomaly) + (0.019993 - t * 0.000101) * std::sin(2 * anomaly) +
       0.000289 * std::sin(3 * anomaly)) *
      kDegree;
  const double node = (125.04 - 1934.136 * t) * kDegree;
  const double nutation = -0.00478 * kDegree * std::sin(node);
  const double longitude = mean_longitude + centre - 0.00569 * kDegree + nutation;
  const double obliquity = (23.4392911 - 0.0130042 * t + 0.00256 * std::cos(node)) * kDegree;
  const double right_ascension = std::atan2(std::cos(obliquity) * std::sin(longitude), std::cos(longitude));
  const double equation =
      mean_longitude - 0.0057183 * kDegree - right_ascension + nutation * std::cos(obliquity);
  return {std::sin(obliquity) * std::sin(longitude), std::remainder(equation, kTurn),
          1.000001018 * (1 - eccentricity * eccentricity) / (1 + eccentricity * std::cos(anomaly + centre))};
}

SunCircle circle(const Ephemeris& sun, double sin_latitude, double cos_latitude) {
  return {sin_latitude * sun.sin_declination,
          cos_latitude * std::sqrt(1 - sun.sin_declination * sun.sin_declination), sun.equation_of_time,
          kSolarConstant / (sun.distance * sun.distance)};
}

}  // namespace

SunPath::SunPath(const Site& site)
    : sin_latitude_(std::sin(site.latitude * kDegree)),
      cos_latitude_(std::cos(site.latitude * kDegree)),
      longitude_(site.longitude * kDegree) {}

SunCircle SunPath::at(Time time) {
  const auto day = std::chrono::floor<std::chrono::days>(time);
  if (day_ != day) {
    const bool follows = day_ == day - std::chrono::days{1};
    opening_ = follows ? closing_ : circle(ephemeris(day), sin_latitude_, cos_latitude_);
    closing_ = circle(ephemeris(day + kDay), sin_latitude_, cos_latitude_);
    sunsets_ = std::minmax({opening_.angle_at(0), closing_.angle_at(0)});
    day_ = day;
  }
  const double part = static_cast<double>((time - day).count()) / 86400;
  const auto between = [&](double SunCircle::* term) {
    return opening_.*term + part * (closing_.*term - opening_.*term);
  };
  const double angle = (part - 0.5) * kTurn + longitude_ + between(&SunCircle::hour_angle);
  return {between(&SunCircle::centre), between(&SunCircle::radius),
          angle - kTurn * std::floor(angle / kTurn + 0.5), between(&SunCircle::normal)};
}

double SunPath::sunset_near(const SunCircle& sun, double reach) const {
  const double from_noon = std::abs(sun.hour_angle);
  if (from_noon - reach > sunsets_.second) {
    return 0;
  }
  return from_noon + reach < sunsets_.first ? std::numbers::pi : sun.angle_at(0);
}

// Gauss-Legendre rules.
std::span<const SunPath::Node> SunPath::quadrature(Seconds length) {
  static constexpr std::array<Node, 1> kOne{{{0.5, 1}}};
  static constexpr std::array<Node, 2> kTwo{{{0.2113248654051871, 0.5}, {0.7886751345948129, 0.5}}};
  static constexpr std::array<Node, 4> kFour{{{0.0694318442029737, 0.1739274225687269},
                                              {0.3300094782075719, 0.3260725774312731},
                                              {0.6699905217924281, 0.3260725774312731},
                                              {0.9305681557970263, 0.1739274225687269}}};
  if (length <= std::chrono::minutes{2}) {
    return kOne;
  }
  return length <= std::chrono::minutes{15} ? std::span<const Node>(kTwo) : kFour;
}

}  // namespace heliocast::physics
