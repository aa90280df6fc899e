#include "heliocast/study/optimiser.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numbers>
#include <random>

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace heliocast::study {
namespace {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::Ge;
using ::testing::Le;
using Function = std::function<double(const Point&)>;

constexpr std::size_t kTrials = 30;
constexpr std::size_t kBatch = 4;
constexpr int kRepeats = 20;

// Both functions are from Dixon and Szegő (1978), less their minima.
double branin(const Point& point) {
  constexpr double kPi = std::numbers::pi;
  const double x = 15 * point[0] - 5;
  const double y = 15 * point[1];
  return std::pow(y - 5.1 * x * x / (4 * kPi * kPi) + 5 * x / kPi - 6, 2) +
         10 * (1 - 1 / (8 * kPi)) * std::cos(x) + 10 - 0.397887;
}

double hartmann3(const Point& point) {
  constexpr std::array kHeights{1.0, 1.2, 3.0, 3.2};
  constexpr double kSharpness[4][3]{{3, 10, 30}, {0.1, 10, 35}, {3, 10, 30}, {0.1, 10, 35}};
  constexpr double kCentres[4][3]{
      {0.3689, 0.1170, 0.2673}, {0.4699, 0.4387, 0.7470}, {0.1091, 0.8732, 0.5547}, {0.0381, 0.5743, 0.8828}};
  double value = 3.86278;
  for (std::size_t well = 0; well < 4; ++well) {
    double distance = 0;
    for (std::size_t side = 0; side < 3; ++side) {
      distance += kSharpness[well][side] * std::pow(point[side] - kCentres[well][side], 2);
    }
    value -= kHeights[well] * std::exp(-distance);
  }
  return value;
}

std::vector<Observation> minimise(const Function& function, std::size_t dimensions, std::uint64_t seed) {
  std::vector<Observation> history;
  while (history.size() < kTrials) {
    for (const Point& point :
         propose(history, dimensions, std::min(kBatch, kTrials - history.size()), seed)) {
      history.push_back({point, function(point)});
    }
  }
  return history;
}

double best_of(const std::vector<Observation>& history) {
  double best = INFINITY;
  for (const Observation& seen : history) {
    best = std::fmin(best, seen.value);
  }
  return best;
}

double best_at_random(const Function& function, std::size_t dimensions, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<Observation> history(kTrials, {Point(dimensions)});
  for (Observation& seen : history) {
    std::ranges::generate(seen.point, [&] { return std::uniform_real_distribution()(random); });
    seen.value = function(seen.point);
  }
  return best_of(history);
}

void expect_to_beat_random_search(const Function& function, std::size_t dimensions) {
  int wins = 0;
  double ours = 0;
  double theirs = 0;
  for (int seed = 0; seed < kRepeats; ++seed) {
    const double guided = best_of(minimise(function, dimensions, seed));
    const double blind = best_at_random(function, dimensions, seed);
    wins += guided < blind ? 1 : 0;
    ours += guided / kRepeats;
    theirs += blind / kRepeats;
  }
  fmt::print("mean regret {:.3f}, at random {:.3f}; better in {} of {}\n", ours, theirs, wins, kRepeats);
  EXPECT_GE(wins, 17);
  EXPECT_LT(ours, theirs / 2);
}

TEST(Optimiser, TestFunctionsHaveTheirPublishedMinima) {
  EXPECT_NEAR(branin({(std::numbers::pi + 5) / 15, 2.275 / 15}), 0, 1e-5);
  EXPECT_NEAR(hartmann3({0.114614, 0.555649, 0.852547}), 0, 1e-4);
}

TEST(Optimiser, BeatsRandomSearchOnBranin) { expect_to_beat_random_search(branin, 2); }

TEST(Optimiser, BeatsRandomSearchOnHartmann3) { expect_to_beat_random_search(hartmann3, 3); }

TEST(Optimiser, ResumesFromItsHistoryWithAnyBatchSize) {
  const std::vector<Observation> whole = minimise(branin, 2, 7);
  const std::vector<Point> resumed = propose(std::span(whole).first(12), 2, 2, 7);
  EXPECT_EQ(resumed, (std::vector{whole[12].point, whole[13].point}));
}

TEST(Optimiser, StartsWithALatinHypercube) {
  std::vector<int> strata;
  for (const Point& point : propose({}, 3, 8, 1)) {
    strata.push_back(static_cast<int>(8 * point[2]));
  }
  EXPECT_THAT(strata, ::testing::UnorderedElementsAre(0, 1, 2, 3, 4, 5, 6, 7));
}

TEST(Optimiser, FindsTheMinimumBesideARegionThatFails) {
  const auto cliff = [](const Point& p) { return p[0] > 0.7 ? NAN : std::hypot(p[0] - 0.4, p[1] - 0.5); };
  EXPECT_LT(best_of(minimise(cliff, 2, 3)), 0.05);
}

TEST(Optimiser, StaysInTheCubeWhenEveryTrialTiesOrFails) {
  for (const double value : {1.0, double{NAN}}) {
    for (const Observation& seen : minimise([value](const Point&) { return value; }, 2, 1)) {
      EXPECT_THAT(seen.point, Each(AllOf(Ge(0), Le(1))));
    }
  }
}

TEST(SearchRange, MapsLogAndWholeRanges) {
  const SearchRange rate{"rate", 1e-4, 1e-2, true};
  EXPECT_NEAR(rate.value(0.5), 1e-3, 1e-12);
  EXPECT_NEAR(rate.unit(1e-3), 0.5, 1e-12);
  EXPECT_EQ(rate.unit(0), 0);
  EXPECT_EQ((SearchRange{"units", 100, 250, false, true}.value(0.731)), 210);
}

}  // namespace
}  // namespace heliocast::study
