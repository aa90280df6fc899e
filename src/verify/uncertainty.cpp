#include "verify/uncertainty.h"

#include <cmath>

#include <boost/math/distributions/students_t.hpp>
#include <boost/math/tools/roots.hpp>

namespace heliocast::verify {
namespace {

constexpr double kSmallestP = 1e-12;

/// The value that Student's t exceeds with this probability.
double t_above(double probability, double degrees) {
  return quantile(complement(boost::math::students_t(degrees), probability));
}

}  // namespace

double Uncertainty::margin(double alpha, double power) const {
  double squares = 0;
  for (const auto& [variance, degrees] : sources) {
    squares += variance * std::pow(t_above(alpha / 2, degrees) + t_above(1 - power, degrees), 2);
  }
  return std::sqrt(squares);
}

double Uncertainty::p_value(double difference) const {
  const auto excess = [&](double log_alpha) { return margin(std::exp(log_alpha)) - std::abs(difference); };
  if (excess(0) >= 0) {
    return 1;
  }
  if (excess(std::log(kSmallestP)) <= 0) {
    return kSmallestP;
  }
  const auto close = [](double low, double high) { return high - low < 1e-9; };
  return std::exp(boost::math::tools::bisect(excess, std::log(kSmallestP), 0.0, close).second);
}

}  // namespace heliocast::verify
