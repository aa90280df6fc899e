#include "heliocast/study/optimiser.h"

#include <algorithm>
#include <cmath>
#include <random>

#include <boost/math/distributions/normal.hpp>

#include "study/search/gaussian_process.h"

namespace heliocast::study {
namespace {

constexpr std::size_t kDesignSize = 8;
constexpr int kCandidates = 1000;
constexpr int kRefinements = 200;

/// In [0, 1). The standard's distributions differ between libraries, which would change a resumed search.
double uniform(std::mt19937_64& random) { return std::ldexp(static_cast<double>(random() >> 11), -53); }

/// Point `index` of consecutive Latin hypercubes.
Point design_point(std::size_t index, std::size_t dimensions, std::uint64_t seed) {
  std::mt19937_64 random(seed + index / kDesignSize);
  Point point(dimensions);
  for (double& unit : point) {
    std::vector<double> keys(kDesignSize);
    std::ranges::generate(keys, [&] { return uniform(random); });
    const auto stratum =
        std::ranges::count_if(keys, [&](double key) { return key < keys[index % kDesignSize]; });
    unit = (static_cast<double>(stratum) + uniform(random)) / kDesignSize;
  }
  return point;
}

/// Standardised. A failure counts as the worst value, and the logarithm keeps a few very bad trials from
/// flattening the differences among the good ones.
Eigen::VectorXd warped_values(std::span<const Observation> history, const std::vector<double>& sorted) {
  const double scale = sorted[sorted.size() / 2] - sorted.front() + 1e-12;
  Eigen::VectorXd values(history.size());
  std::ranges::transform(history, values.begin(), [&](const Observation& seen) {
    return std::log1p(((std::isfinite(seen.value) ? seen.value : sorted.back()) - sorted.front()) / scale);
  });
  values.array() -= values.mean();
  return values / (std::sqrt(values.array().square().mean()) + 1e-12);
}

/// Jones, Schonlau and Welch (1998), equation 15.
double expected_improvement(GaussianProcess::Belief belief, double best) {
  const boost::math::normal normal;
  const double z = (best - belief.mean) / belief.deviation;
  return belief.deviation * (z * cdf(normal, z) + pdf(normal, z));
}

/// The best of random points, then of ever closer neighbours of the best so far.
Eigen::VectorXd most_promising(const GaussianProcess& process, double best, Eigen::VectorXd choice,
                               std::mt19937_64& random) {
  double greatest = expected_improvement(process.predict(choice), best);
  Eigen::VectorXd candidate = choice;
  for (int step = -kCandidates; step < kRefinements; ++step) {
    const double reach = 0.4 * std::pow(0.02, static_cast<double>(step) / kRefinements);
    for (Eigen::Index side = 0; side < choice.size(); ++side) {
      const double draw = uniform(random);
      candidate[side] = step < 0 ? draw : std::clamp(choice[side] + reach * (draw - 0.5), 0.0, 1.0);
    }
    if (const double gain = expected_improvement(process.predict(candidate), best); gain > greatest) {
      greatest = gain;
      choice = candidate;
    }
  }
  return choice;
}

/// Points of one batch are kept apart by believing the process's mean at those already chosen (Ginsbourger,
/// Le Riche and Carraro 2010).
std::vector<Point> batch(std::span<const Observation> history, const Eigen::VectorXd& values,
                         std::size_t count, std::mt19937_64 random) {
  Eigen::MatrixXd points(history[0].point.size(), history.size());
  for (Eigen::Index index = 0; index < points.cols(); ++index) {
    std::ranges::copy(history[index].point, points.col(index).begin());
  }
  GaussianProcess process(points, values);
  Eigen::Index leader = 0;
  double best = values.minCoeff(&leader);
  std::vector<Point> proposals;
  while (proposals.size() < count) {
    const Eigen::VectorXd point = most_promising(process, best, points.col(leader), random);
    const double believed = process.predict(point).mean;
    process.add(point, believed);
    best = std::min(best, believed);
    proposals.emplace_back(point.begin(), point.end());
  }
  return proposals;
}

}  // namespace

double SearchRange::value(double unit) const {
  const double exact = log ? low * std::pow(high / low, unit) : std::lerp(low, high, unit);
  return std::clamp(integer ? std::round(exact) : exact, low, high);
}

double SearchRange::unit(double value) const {
  const double inside = std::clamp(value, low, high);
  return log ? std::log(inside / low) / std::log(high / low) : (inside - low) / (high - low);
}

std::vector<Point> propose(std::span<const Observation> history, std::size_t dimensions, std::size_t count,
                           std::uint64_t seed) {
  std::vector<double> sorted;
  for (const Observation& seen : history) {
    if (std::isfinite(seen.value)) {
      sorted.insert(std::ranges::upper_bound(sorted, seen.value), seen.value);
    }
  }
  if (history.size() >= kDesignSize && sorted.size() >= 2) {
    return batch(history, warped_values(history, sorted), count,
                 std::mt19937_64(seed ^ (history.size() << 32)));
  }
  std::vector<Point> proposals;
  while (proposals.size() < count) {
    proposals.push_back(design_point(history.size() + proposals.size(), dimensions, seed));
  }
  return proposals;
}

}  // namespace heliocast::study
