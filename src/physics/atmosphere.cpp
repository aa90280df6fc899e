#include "physics/atmosphere.h"

#include "heliocast/physics/sun_path.h"

namespace heliocast::physics {
namespace {

// The model's coefficients turn negative far below the sea, and the pressure formula fails far above the
// land.
double on_earth(double elevation) { return std::clamp(elevation, -500.0, 9000.0); }

}  // namespace

Atmosphere::Atmosphere(double elevation)
    : pressure_(std::pow(1 - 2.25577e-5 * on_earth(elevation), 5.25588)),  // the standard atmosphere
      fh1_(std::exp(-on_earth(elevation) / 8000)),
      fh2_(std::exp(-on_earth(elevation) / 1250)),
      cg1_(5.09e-5 * on_earth(elevation) + 0.868),
      cg2_(3.92e-5 * on_earth(elevation) + 0.0387) {}

Atmosphere::Ray Atmosphere::ray(double cos_zenith) const {
  const double cosine = std::min(cos_zenith, 1.0);
  const double height = std::asin(cosine) / kDegree;
  // Saemundsson's refraction in degrees (Meeus, equation 16.4), then the air mass of Kasten and Young (1989).
  const double refraction = pressure_ * 1.02 / 60 / std::tan((height + 10.3 / (height + 5.11)) * kDegree);
  const double apparent = cosine + refraction * kDegree * std::sqrt(1 - cosine * cosine);
  const double air_mass = 1 / (apparent + 0.50572 * std::pow(6.07995 + height + refraction, -1.6364));
  const double depth = cg2_ * air_mass * pressure_;
  return {apparent, air_mass, cg1_ * apparent * std::exp(-depth * fh1_), depth * fh2_};
}

Atmosphere::Haze Atmosphere::haze(double turbidity) const {
  return {turbidity - 1, 1 - (0.1 - 0.2 * std::exp(-turbidity)) / (0.1 + 0.882 / fh1_)};
}

Atmosphere::Light Atmosphere::light(const Ray& ray, const Haze& haze) const {
  const double ghi = ray.ghi * std::exp(-ray.extinction * haze.excess);
  const double beam = (0.664 + 0.163 / fh1_) * std::exp(-0.09 * ray.air_mass * pressure_ * haze.excess);
  return {ghi, std::min(beam, ghi * haze.beam_share / ray.cos_zenith)};
}

}  // namespace heliocast::physics
