#include "study/search/gaussian_process.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace heliocast::study {
namespace {

// Normal priors on the logarithms keep a fit to a handful of points sensible.
constexpr double kLogLength = -0.7;
constexpr double kLogLengthDeviation = 1;
constexpr double kLogNoise = -6;
constexpr double kLogNoiseDeviation = 3;
constexpr double kJitter = 1e-8;

}  // namespace

GaussianProcess::GaussianProcess(Eigen::MatrixXd points, Eigen::VectorXd values)
    : points_(std::move(points)),
      values_(std::move(values)),
      log_constants_(Eigen::VectorXd::Constant(points_.rows() + 1, kLogLength)) {
  log_constants_[points_.rows()] = kLogNoise;
  double best = refit();
  // A compass search: there are few constants, and they need not be exact.
  for (const double step : {2.0, 1.0, 1.0, 0.5, 0.5, 0.25}) {
    for (double& constant : log_constants_) {
      for (const double move : {step, -step}) {
        const double before = std::exchange(constant, constant + move);
        if (const double posterior = refit(); posterior > best) {
          best = posterior;
          break;
        }
        constant = before;
      }
    }
  }
  refit();
}

Eigen::VectorXd GaussianProcess::correlations(const Eigen::VectorXd& point) const {
  const Eigen::ArrayXd inverse_lengths = (-log_constants_.head(point.size())).array().exp();
  Eigen::VectorXd result(points_.cols());
  for (Eigen::Index other = 0; other < result.size(); ++other) {
    const double r = std::sqrt(5 * ((points_.col(other) - point).array() * inverse_lengths).square().sum());
    result[other] = (1 + r + r * r / 3) * std::exp(-r);
  }
  return result;
}

double GaussianProcess::refit() {
  const Eigen::Index n = points_.cols();
  const double log_noise = log_constants_[points_.rows()];
  Eigen::MatrixXd kernel(n, n);
  for (Eigen::Index column = 0; column < n; ++column) {
    kernel.col(column) = correlations(points_.col(column));
  }
  kernel.diagonal().array() += std::exp(log_noise) + kJitter;
  factor_.compute(kernel);
  weights_ = factor_.solve(values_);
  signal_variance_ = values_.dot(weights_) / static_cast<double>(n) + kJitter;  // Its most likely value.
  const double prior =
      ((log_constants_.head(points_.rows()).array() - kLogLength) / kLogLengthDeviation).square().sum() +
      std::pow((log_noise - kLogNoise) / kLogNoiseDeviation, 2);
  return -(static_cast<double>(n) * std::log(signal_variance_) + prior) / 2 -
         factor_.matrixLLT().diagonal().array().log().sum();
}

GaussianProcess::Belief GaussianProcess::predict(const Eigen::VectorXd& point) const {
  const Eigen::VectorXd k = correlations(point);
  const double unexplained = std::max(1 - factor_.matrixL().solve(k).squaredNorm(), kJitter);
  return {k.dot(weights_), std::sqrt(signal_variance_ * unexplained)};
}

void GaussianProcess::add(const Eigen::VectorXd& point, double value) {
  const Eigen::Index n = values_.size();
  points_.conservativeResize(Eigen::NoChange, n + 1);
  values_.conservativeResize(n + 1);
  points_.col(n) = point;
  values_[n] = value;
  refit();
}

}  // namespace heliocast::study
