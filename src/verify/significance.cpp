#include "heliocast/verify/significance.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <valarray>

#include "heliocast/verify/study.h"
#include "verify/uncertainty.h"

namespace heliocast::verify {
namespace {

using Values = std::valarray<double>;

constexpr double kPower = 0.8;

double sum(std::span<const double> values) { return std::accumulate(values.begin(), values.end(), 0.0); }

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

Values block_sums(std::span<const double> days, std::size_t blocks) {
  Values sums(blocks);
  for (std::size_t day = 0; day < days.size(); ++day) {
    sums[day * blocks / days.size()] += days[day];
  }
  return sums;
}

/// The jackknife: one seed's difference in RMSE with each block left out in turn, about the mean of those.
Values left_out(const DailyErrors& errors, const ArmPair& pair, std::size_t seed, std::size_t blocks) {
  const auto without_each = [blocks](std::span<const double> days) -> Values {
    const Values sums = block_sums(days, blocks);
    return sums.sum() - sums;
  };
  const Values counts = without_each(errors.counts);
  const Values differences = std::sqrt(without_each(errors.arms[pair.b].squared[seed]) / counts) -
                             std::sqrt(without_each(errors.arms[pair.a].squared[seed]) / counts);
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
Uncertainty::Source from_days(const DailyErrors& errors, const ArmPair& pair, std::size_t blocks,
                              Compared what) {
  const auto seeds = static_cast<double>(errors.seeds());
  Values by_day(errors.counts.size());
  Values by_block(blocks);
  double mean_squares = 0;
  for (std::size_t seed = 0; seed < errors.seeds(); ++seed) {
    const Values of_seed = left_out(errors, pair, seed, blocks);
    by_day += left_out(errors, pair, seed, by_day.size()) / seeds;
    by_block += of_seed / seeds;
    mean_squares += squares(of_seed) / seeds;
  }
  const double interaction =
      what == Compared::kRecipes ? (mean_squares - squares(by_block)) / (seeds - 1) : 0;
  const auto degrees = static_cast<double>(blocks - 1);
  const double variance = std::max(squares(by_block) - interaction, 0.0) * degrees / (degrees + 1);
  return {variance * edge_correction(by_day, blocks), degrees};
}

}  // namespace

Comparison compare_pair(const DailyErrors& errors, const ArmPair& pair, Compared what, std::size_t family) {
  std::vector<double> differences(errors.seeds());
  for (std::size_t seed = 0; seed < errors.seeds(); ++seed) {
    differences[seed] = errors.rmse(pair.b, seed) - errors.rmse(pair.a, seed);
  }
  const auto [difference, deviation] = spread(differences);
  Comparison result{.a = errors.arms[pair.a].name,
                    .b = errors.arms[pair.b].name,
                    .baseline = errors.rmse(pair.a),
                    .difference = difference,
                    .change = pair.change};
  // Blocks grow with the record, in length so that they outlast spells of weather, and in number.
  const auto blocks = static_cast<std::size_t>(std::sqrt(errors.counts.size()));
  if ((what == Compared::kRecipes && !std::isfinite(deviation)) || blocks < 2) {
    return result;
  }
  const auto seeds = static_cast<double>(differences.size());
  const Uncertainty noise{{what == Compared::kRecipes
                               ? Uncertainty::Source{deviation * deviation / seeds, seeds - 1}
                               : Uncertainty::Source{},
                           from_days(errors, pair, blocks, what)}};
  result.low = difference - noise.margin();
  result.high = difference + noise.margin();
  result.p_value = noise.p_value(difference);
  result.detectable = noise.margin(kAlpha / static_cast<double>(family), kPower);
  result.seed_error = std::sqrt(noise.sources[0].variance);
  result.day_error = std::sqrt(noise.sources[1].variance);
  return result;
}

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

std::vector<Comparison> compare(const DailyErrors& errors, std::span<const ArmPair> pairs, Compared what) {
  std::vector<Comparison> comparisons(pairs.size());
  std::vector<Comparison*> family(pairs.size());
  for (std::size_t index = 0; index < pairs.size(); ++index) {
    comparisons[index] = compare_pair(errors, pairs[index], what, pairs.size());
    family[index] = &comparisons[index];
  }
  judge<Comparison>(family, &Comparison::difference);
  return comparisons;
}

}  // namespace heliocast::verify
