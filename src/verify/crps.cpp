#include "verify/crps.h"

#include <algorithm>
#include <boost/math/distributions/normal.hpp>

namespace heliocast::verify {

CrpsEstimator::CrpsEstimator(std::span<const double> levels) {
  constexpr int kNodes = 100;
  const auto score = [](double level) { return quantile(boost::math::normal(), level); };
  for (int node = 0; node < kNodes && levels.size() > 1; ++node) {
    const double level = (node + 0.5) / kNodes;
    const std::size_t above = std::upper_bound(levels.begin() + 1, levels.end() - 1, level) - levels.begin();
    const double from = score(levels[above - 1]);
    nodes_.push_back({level, above - 1, (score(level) - from) / (score(levels[above]) - from)});
  }
}

// CRPS is twice the pinball loss, averaged over all levels (Laio and Tamea, 2007).
double CrpsEstimator::operator()(std::span<const float> quantiles, double observed) const {
  double sum = 0;
  for (const auto& [level, below, share] : nodes_) {
    const double value = quantiles[below] + share * (quantiles[below + 1] - quantiles[below]);
    const double above = observed - std::max(value, 0.0);
    sum += std::max(level * above, (level - 1) * above);
  }
  return 2 * sum / static_cast<double>(nodes_.size());
}

}  // namespace heliocast::verify
