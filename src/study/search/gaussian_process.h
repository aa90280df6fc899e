#pragma once

#include <Eigen/Cholesky>
#include <Eigen/Core>

namespace heliocast::study {

/// Regression with a Matérn 5/2 kernel and a length scale for each dimension (Rasmussen and Williams 2006,
/// algorithm 2.1), for standardised values at points of the unit cube.
class GaussianProcess {
 public:
  struct Belief {
    double mean = 0;
    double deviation = 0;
  };

  /// `points` has a column for each value. The kernel's constants maximise their posterior.
  GaussianProcess(Eigen::MatrixXd points, Eigen::VectorXd values);

  [[nodiscard]] Belief predict(const Eigen::VectorXd& point) const;
  /// Adds an observation, and keeps the kernel's constants.
  void add(const Eigen::VectorXd& point, double value);

 private:
  [[nodiscard]] Eigen::VectorXd correlations(const Eigen::VectorXd& point) const;
  /// Factorises for the present constants, and gives their log posterior up to a constant.
  double refit();

  Eigen::MatrixXd points_;
  Eigen::VectorXd values_;
  Eigen::VectorXd log_constants_;  ///< The length scales, then the ratio of noise to signal variance.
  Eigen::LLT<Eigen::MatrixXd> factor_;
  Eigen::VectorXd weights_;
  double signal_variance_ = 1;
};

}  // namespace heliocast::study
