#include "heliocast/verify/significance.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <valarray>

#include <boost/math/distributions/students_t.hpp>
#include <boost/math/tools/roots.hpp>

#include "heliocast/verify/study.h"

namespace heliocast::verify {
namespace {

using Values = std::valarray<double>;

constexpr double kAlpha = 0.05;
constexpr double kPower = 0.8;
constexpr double kSmallestP = 1e-12;

double sum(std::span<const double> values) { return std::accumulate(values.begin(), values.end(), 0.0); }

/// The value that Student's t exceeds with this probability.
double t_above(double probability, double degrees) {
  return quantile(complement(boost::math::students_t(degrees), probability));
}

/// n times the long-run variance. Bartlett's weights are those of a moving sum, which takes one pass.
double bartlett_sum(std::span<const double> values, double mean, std::size_t lags) {
  double window = 0;
  double total = 0;
  for (std::size_t end = 0; end < values.size() + lags; ++end) {
    window +=
        (end < values.size() ? values[end] - mean : 0) - (end > lags ? values[end - lags - 1] - mean : 0);
    total += window * window;
  }
  return total / static_cast<double>(lags + 1);
}

/// An independent part of a difference's sampling variance.
struct Component {
  double variance = 0;
  double degrees = 0;  ///< Its degrees of freedom.
};

/// Banerjee's (1961) interval for a sum of components. With three seeds, Welch's gives up to 8% false alarms.
struct Uncertainty {
  Component seeds;
  Component days;

  /// The interval's half-width at significance level `alpha`. With a `power` above 0.5, it is instead the
  /// true difference that is detected with that probability.
  [[nodiscard]] double margin(double alpha, double power = 0.5) const {
    const auto part = [&](const Component& component) {
      const double t = t_above(alpha / 2, component.degrees) + t_above(1 - power, component.degrees);
      return t * std::sqrt(component.variance);
    };
    return std::hypot(part(seeds), part(days));
  }

  /// The level at which the interval just reaches 0.
  [[nodiscard]] double p_value(double difference) const {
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
};

Values block_sums(std::span<const double> days, std::size_t blocks) {
  Values sums(blocks);
  for (std::size_t day = 0; day < days.size(); ++day) {
    sums[day * blocks / days.size()] += days[day];
  }
  return sums;
}

/// The jackknife: one seed's difference in RMSE with each block left out in turn, about the mean of those.
Values left_out(const DailyErrors& a, const DailyErrors& b, std::size_t seed, std::size_t blocks) {
  const auto without_each = [blocks](std::span<const double> days) -> Values {
    const Values sums = block_sums(days, blocks);
    return sums.sum() - sums;
  };
  const Values counts = without_each(a.counts);
  const Values differences =
      std::sqrt(without_each(b.squared[seed]) / counts) - std::sqrt(without_each(a.squared[seed]) / counts);
  return differences - differences.sum() / static_cast<double>(blocks);
}

double squares(const Values& values) { return (values * values).sum(); }

/// Weather persists across the edges of blocks, so their spread is too small. This factor makes that good for
/// an AR(1) process with the days' own correlation, itself corrected for its bias (Kendall 1954).
double edge_correction(const Values& days, std::size_t blocks) {
  const auto n = static_cast<double>(days.size());
  const auto k = static_cast<double>(blocks);
  const double sample = (days * days.shift(1)).sum() / squares(days);
  if (!(sample > 0)) {
    return 1;
  }
  const double r = std::min(sample + (1 + 3 * sample) / n, 0.9);
  // The variance of a sum of so many days, as a share of what the long-run variance implies.
  const auto share = [r](double length) {
    return 1 - 2 * r * (1 - std::pow(r, length)) / (length * (1 - r * r));
  };
  return share(n) * (k - 1) / (k * share(n / k) - share(n));
}

/// Seeds and blocks of days are crossed random effects. The seeds' spread already holds their interaction, so
/// that is taken out of the blocks' spread.
Component day_component(const DailyErrors& a, const DailyErrors& b, std::size_t blocks) {
  const auto seeds = static_cast<double>(a.squared.size());
  Values by_day(a.counts.size());
  Values by_block(blocks);
  double mean_squares = 0;
  for (std::size_t seed = 0; seed < a.squared.size(); ++seed) {
    const Values of_seed = left_out(a, b, seed, blocks);
    by_day += left_out(a, b, seed, by_day.size()) / seeds;
    by_block += of_seed / seeds;
    mean_squares += squares(of_seed) / seeds;
  }
  const double interaction = (mean_squares - squares(by_block)) / (seeds - 1);
  const auto degrees = static_cast<double>(blocks - 1);
  const double variance = std::max(squares(by_block) - interaction, 0.0) * degrees / (degrees + 1);
  return {variance * edge_correction(by_day, blocks), degrees};
}

/// The p-value is not yet adjusted for the `family` of comparisons.
Comparison compare_pair(const DailyErrors& a, const DailyErrors& b, std::size_t family) {
  std::vector<double> baselines;
  std::vector<double> differences;
  for (std::size_t seed = 0; seed < a.squared.size(); ++seed) {
    baselines.push_back(a.rmse(seed));
    differences.push_back(b.rmse(seed) - a.rmse(seed));
  }
  const auto [difference, deviation] = spread(differences);
  Comparison result{.a = a.arm, .b = b.arm, .baseline = spread(baselines).mean, .difference = difference};
  // Blocks grow with the record, in length so that they outlast spells of weather, and in number.
  const auto blocks = static_cast<std::size_t>(std::sqrt(a.counts.size()));
  if (!std::isfinite(deviation) || blocks < 2) {
    return result;
  }
  const auto seeds = static_cast<double>(differences.size());
  const Uncertainty noise{{deviation * deviation / seeds, seeds - 1}, day_component(a, b, blocks)};
  result.low = difference - noise.margin(kAlpha);
  result.high = difference + noise.margin(kAlpha);
  result.p_value = noise.p_value(difference);
  result.detectable = noise.margin(kAlpha / static_cast<double>(family), kPower);
  result.seed_error = std::sqrt(noise.seeds.variance);
  result.day_error = std::sqrt(noise.days.variance);
  return result;
}

}  // namespace

std::vector<double> holm(std::span<const double> p_values) {
  std::vector<std::size_t> order(p_values.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](std::size_t index) { return std::isnan(p_values[index]); });
  std::ranges::sort(order, {}, [&](std::size_t index) { return p_values[index]; });
  std::vector<double> adjusted(p_values.size(), kUndefined);
  double largest = 0;
  for (std::size_t rank = 0; rank < order.size(); ++rank) {
    largest = std::max(largest, static_cast<double>(order.size() - rank) * p_values[order[rank]]);
    adjusted[order[rank]] = std::min(largest, 1.0);
  }
  return adjusted;
}

double DailyErrors::rmse(std::size_t seed) const {
  return counts.empty() ? kUndefined : std::sqrt(sum(squared[seed]) / sum(counts));
}

Spread spread(std::span<const double> values) {
  const auto n = static_cast<double>(values.size());
  const double mean = sum(values) / n;
  return {mean, n > 1 ? std::sqrt(bartlett_sum(values, mean, 0) / (n - 1)) : kUndefined};
}

std::string_view verdict_name(Verdict verdict) {
  if (verdict == Verdict::kNoDetectableDifference) {
    return "no detectable difference";
  }
  return verdict == Verdict::kBetter ? "better" : "worse";
}

std::vector<Comparison> compare(std::span<const DailyErrors> arms, std::span<const ArmPair> pairs) {
  std::vector<Comparison> comparisons;
  std::vector<double> p_values;
  for (const ArmPair& pair : pairs) {
    comparisons.push_back(compare_pair(arms[pair.a], arms[pair.b], pairs.size()));
    p_values.push_back(comparisons.back().p_value);
  }
  p_values = holm(p_values);
  for (std::size_t index = 0; index < pairs.size(); ++index) {
    Comparison& comparison = comparisons[index];
    comparison.change = pairs[index].change;
    comparison.p_value = p_values[index];
    if (comparison.p_value < kAlpha) {
      comparison.verdict = comparison.difference < 0 ? Verdict::kBetter : Verdict::kWorse;
    }
  }
  return comparisons;
}

}  // namespace heliocast::verify
