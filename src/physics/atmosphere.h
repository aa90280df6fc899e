#pragma once

namespace heliocast::physics {

/// The model of Ineichen and Perez (2002) at one elevation, in the form of pvlib.clearsky.ineichen.
/// GHI is `Ray::ghi · exp(-Ray::extinction · (turbidity - 1))`, so it can be solved for the turbidity.
class Atmosphere {
 public:
  /// The way of sunlight through the air.
  struct Ray {
    double cos_zenith;  ///< With refraction.
    double air_mass;    ///< Relative to the site's own zenith.
    double ghi;         ///< At a Linke turbidity of 1, as a share of the normal irradiance.
    /// The rate at which ln GHI falls with each further unit of turbidity.
    double extinction;
  };

  /// The terms that depend on the turbidity alone.
  struct Haze {
    double excess;      ///< The Linke turbidity less 1.
    double beam_share;  ///< The most of GHI that the beam may carry.
  };

  /// As shares of the irradiance normal to the sun above the atmosphere.
  struct Light {
    double ghi;
    double dni;
  };

  explicit Atmosphere(double elevation);

  /// `cos_zenith` is geometric and not negative.
  [[nodiscard]] Ray ray(double cos_zenith) const;
  [[nodiscard]] Haze haze(double turbidity) const;
  [[nodiscard]] Light light(const Ray& ray, const Haze& haze) const;

 private:
  /// The site's air pressure as a fraction of that at sea level.
  double pressure_;
  double fh1_;
  double fh2_;
  double cg1_;
  double cg2_;
};

}  // namespace heliocast::physics
