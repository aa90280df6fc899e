#pragma once

#include <span>
#include <vector>

namespace heliocast::verify {

/// The continuous ranked probability score of a forecast that is given as a few quantiles. They are joined,
/// and continued past the outermost two, by straight lines on a normal probability scale, and cut off at
/// zero. So a normal forecast gets its exact score from any two levels.
class CrpsEstimator {
 public:
  /// `levels` ascend.
  explicit CrpsEstimator(std::span<const double> levels);

  /// NaN with fewer than two levels.
  [[nodiscard]] double operator()(std::span<const float> quantiles, double observed) const;

 private:
  /// A level at which the pinball loss is taken, and where it lies from one given quantile to the next.
  struct LossNode {
    double level;
    std::size_t below;
    double share;
  };

  std::vector<LossNode> nodes_;
};

}  // namespace heliocast::verify
