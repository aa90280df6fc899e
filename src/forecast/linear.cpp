#include "heliocast/forecast/linear.h"

#include <numeric>
#include <optional>

#include <Eigen/Cholesky>

#include "forecast/tabular.h"

namespace heliocast::forecast {
namespace {

class Linear : public Tabular {
 public:
  Linear(const Arrays& arrays, const features::WindowSet& windows) : width_(row_width(windows)) {
    for (std::size_t group = 0; group <= lead_group(windows.leads); ++group) {
      groups_.push_back(expect(arrays, group_name(group), {static_cast<std::int64_t>(width_ + 1)}).values);
    }
  }

  void add_outputs(std::size_t group, const float* rows, std::span<float> outputs) const override {
    const std::vector<float>& coefficients = groups_[group];
    for (float& output : outputs) {
      output += std::inner_product(rows, rows + width_, coefficients.begin(), coefficients.back());
      rows += width_;
    }
  }

  [[nodiscard]] std::size_t parameters() const override { return groups_.size() * (width_ + 1); }

 private:
  std::size_t width_;
  std::vector<std::vector<float>> groups_;  ///< A coefficient for each column, and then the intercept.
};

/// The weighted mean of z zᵀ, where z is [row, 1, target]. Only the lower triangle is filled.
Eigen::MatrixXd moments(const Table& table) {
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

std::vector<float> ridge(const Table& training, const Table& validation) {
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

Arrays train_linear(const features::WindowSet& windows, const Lesson& lesson) {
  const auto earlier = lesson.start.empty() ? nullptr : std::make_unique<Linear>(lesson.start, windows);
  return fit_groups(windows, lesson, earlier.get(),
                    [&](std::size_t group, const Table& training, const Table& validation) {
                      std::vector<float> coefficients = ridge(training, validation);
                      if (earlier) {
                        std::ranges::transform(coefficients, lesson.start.at(group_name(group)).values,
                                               coefficients.begin(), std::plus());
                      }
                      return Array{{std::ssize(coefficients)}, coefficients};
                    });
}

std::unique_ptr<Forecaster> load_linear(const Arrays& arrays, const features::WindowSet& windows) {
  return std::make_unique<Linear>(arrays, windows);
}

}  // namespace heliocast::forecast
