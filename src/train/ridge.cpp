#include <Eigen/Cholesky>

#include "heliocast/model/forecasters/linear.h"
#include "train/example_table.h"
#include "train/learners.h"

namespace heliocast::train {
namespace {

/// The weighted mean of z zᵀ, where z is [row, 1, target]. Only the lower triangle is filled.
Eigen::MatrixXd moments(const ExampleTable& table) {
  const auto width = static_cast<Eigen::Index>(table.width);
  Eigen::MatrixXd sums = Eigen::MatrixXd::Zero(width + 2, width + 2);
  Eigen::VectorXd z = Eigen::VectorXd::Ones(width + 2);
  for (std::size_t row = 0; row < table.size(); ++row) {
    std::copy_n(&table.rows[row * table.width], width, z.begin());
    z[width + 1] = table.targets[row];
    sums.selfadjointView<Eigen::Lower>().rankUpdate(z, table.weights[row]);
  }
  return sums / std::max(sums(width, width), 1e-12);
}

std::vector<float> ridge(const ExampleTable& training, const ExampleTable& validation) {
  const Eigen::MatrixXd fit = moments(training);
  const Eigen::MatrixXd check = moments(validation);
  const Eigen::Index size = fit.rows() - 1;
  Eigen::VectorXd best;
  double least = INFINITY;
  for (const double penalty : {1e-1, 1e-2, 1e-3, 1e-4, 1e-5}) {
    Eigen::MatrixXd gram = fit.topLeftCorner(size, size);
    gram.diagonal().array() += penalty;
    Eigen::VectorXd residual = -Eigen::VectorXd::Ones(size + 1);  // [coefficients, −1] · z is the error.
    residual.head(size) = gram.llt().solve(fit.row(size).head(size).transpose());
    if (const double error = residual.dot(check.selfadjointView<Eigen::Lower>() * residual); error < least) {
      least = error;
      best = residual.head(size);
    }
  }
  return {best.begin(), best.end()};
}

}  // namespace

model::Arrays train_linear(const dataset::WindowSet& windows, const LearnerJob& job) {
  const auto earlier = job.start.empty() ? nullptr : std::make_unique<model::Linear>(job.start, windows);
  return fit_groups(windows, job, earlier.get(),
                    [&](std::size_t group, const ExampleTable& training, const ExampleTable& validation) {
                      std::vector<float> coefficients = ridge(training, validation);
                      if (earlier) {
                        std::ranges::transform(coefficients, job.start.at(model::group_name(group)).values,
                                               coefficients.begin(), std::plus());
                      }
                      return model::Array{{std::ssize(coefficients)}, coefficients};
                    });
}

}  // namespace heliocast::train
