#include "heliocast/verify/significance.h"

#include <array>
#include <cmath>
#include <random>

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace heliocast::verify {
namespace {

using ::testing::DoubleNear;
using ::testing::Pointwise;

constexpr std::array kOnePair{ArmPair{0, 1}};

TestResult diebold_mariano(std::span<const double> differences, std::size_t lead, std::size_t lags) {
  DieboldMariano test(lead, lags);
  for (const double difference : differences) {
    test.add(difference);
  }
  return test.result();
}

// Expected: statsmodels 0.15, OLS on a constant with cov_type="HAC", times the Harvey-Leybourne-Newbold
// factor.
TEST(DieboldMariano, MatchesStatsmodels) {
  std::vector<double> differences(400);
  for (int i = 0; i < 400; ++i) {
    differences[i] = std::sin(0.05 * i) + std::cos(1.3 * i) * (1 + i % 7) + 0.25;
  }
  EXPECT_NEAR(diebold_mariano(differences, 1, 24).statistic, 1.668425186459734, 1e-10);
  EXPECT_NEAR(diebold_mariano(differences, 1, 24).p_value, 0.09601583776509555, 1e-10);
  EXPECT_NEAR(diebold_mariano(differences, 6, 29).statistic, 1.5823470856387982, 1e-10);
  EXPECT_NEAR(diebold_mariano(differences, 6, 29).p_value, 0.11436266277409451, 1e-10);
}

TEST(DieboldMariano, IsUndefinedForEqualForecastsOrFewRows) {
  EXPECT_TRUE(std::isnan(diebold_mariano(std::vector<double>(400), 1, 24).p_value));
  EXPECT_TRUE(std::isnan(diebold_mariano(std::vector<double>{1, 2, 3}, 1, 24).p_value));
}

TEST(Holm, MatchesStatsmodels) {
  EXPECT_THAT(holm(std::array{0.01, 0.04, 0.03, 0.005, 0.6}),
              Pointwise(DoubleNear(1e-12), {0.04, 0.09, 0.09, 0.025, 0.6}));
}

/// An arm whose error is the same on every day.
DailyErrors::Arm steady(const std::string& name, const std::vector<double>& rmses, std::size_t days = 100) {
  DailyErrors::Arm arm{name};
  for (const double rmse : rmses) {
    arm.squared.emplace_back(days, 10 * rmse * rmse);
  }
  return arm;
}

DailyErrors both(const DailyErrors::Arm& a, const DailyErrors::Arm& b, double rows_a_day = 10) {
  return {{a, b}, {}, std::vector(a.squared[0].size(), rows_a_day)};
}

// Expected: scipy.stats.ttest_rel.
TEST(Compare, IsThePairedTTestWhenOnlySeedsDiffer) {
  const Comparison c = compare(both(steady("a", {10, 12, 11}), steady("b", {10.5, 12.9, 11.8})), kOnePair)[0];
  EXPECT_NEAR(c.p_value, 0.025823625905895216, 1e-8);
  EXPECT_NEAR(c.low, 0.21621883207910686, 1e-8);
  EXPECT_NEAR(c.high, 1.2504478345875607, 1e-8);
  EXPECT_EQ(c.verdict, Verdict::kWorse);
}

TEST(Compare, AsksForMoreEvidenceAmongSeveralComparisons) {
  const DailyErrors arms = both(steady("a", {10, 12, 11}), steady("b", {10.5, 12.9, 11.8}));
  const std::vector<Comparison> all = compare(arms, std::array{ArmPair{1, 0}, ArmPair{0, 0}});
  EXPECT_NEAR(all[0].p_value, 2 * 0.025823625905895216, 1e-8);
  EXPECT_EQ(all[0].verdict, Verdict::kNoDetectableDifference);
  EXPECT_EQ(all[1].p_value, 1);
  EXPECT_EQ(compare(arms, std::array{ArmPair{1, 0}})[0].verdict, Verdict::kBetter);
}

TEST(Compare, GivesNoVerdictFromOneSeedOrThreeDays) {
  for (const auto& arms : {both(steady("a", {10}), steady("b", {50})),
                           both(steady("a", {10, 10}, 3), steady("b", {50, 50}, 3))}) {
    const Comparison c = compare(arms, kOnePair)[0];
    EXPECT_DOUBLE_EQ(c.difference, 40);
    EXPECT_TRUE(std::isnan(c.low));
    EXPECT_EQ(c.verdict, Verdict::kNoDetectableDifference);
  }
}

/// Standard deviations of the logarithm of an arm's RMSE.
struct Noise {
  const char* name;
  double seed;        ///< For a whole run.
  double day;         ///< For a day, shared by the arm's runs. It persists, as weather does.
  double run_by_day;  ///< For a day of one run. It persists too.
};

constexpr std::array kNoises{Noise{"seeds", 0.005, 0, 0}, Noise{"days", 0, 0.03, 0},
                             Noise{"both", 0.005, 0.03, 0.03}};

class Simulation {
 public:
  Simulation(Noise noise, std::size_t seeds, std::size_t days) : noise_(noise), seeds_(seeds), days_(days) {}

  /// A study in which b's true RMSE is a's times 1 + `effect`.
  Comparison study(double effect) {
    // A cloudy day's squared error is tens of times a clear day's, and cloudy days come in spells and
    // seasons.
    std::vector<double> weather = persistent(0.5);
    for (std::size_t day = 0; day < days_; ++day) {
      weather[day] += std::log(50) + 0.3 * std::sin(static_cast<double>(day) / 58);
    }
    const DailyErrors::Arm a = arm(weather, 0);
    return compare(both(a, arm(weather, std::log1p(effect)), 11), kOnePair)[0];
  }

  double share_with_verdict(double effect, int studies) {
    int verdicts = 0;
    for (int count = 0; count < studies; ++count) {
      const Verdict verdict = study(effect).verdict;
      verdicts +=
          (effect == 0 ? verdict != Verdict::kNoDetectableDifference : verdict == Verdict::kWorse) ? 1 : 0;
    }
    return static_cast<double>(verdicts) / studies;
  }

 private:
  /// AR(1), with a correlation of 0.5 from one day to the next.
  std::vector<double> persistent(double deviation) {
    std::vector<double> values(days_);
    double state = normal_(random_);
    for (std::size_t day = 0; day < days_ && deviation > 0; ++day) {
      state = 0.5 * state + std::sqrt(0.75) * normal_(random_);
      values[day] = deviation * state;
    }
    return values;
  }

  DailyErrors::Arm arm(const std::vector<double>& weather, double log_effect) {
    DailyErrors::Arm errors;
    const std::vector<double> of_days = persistent(noise_.day);
    for (std::size_t seed = 0; seed < seeds_; ++seed) {
      const double of_run = log_effect + noise_.seed * normal_(random_);
      std::vector<double>& squared = errors.squared.emplace_back(persistent(noise_.run_by_day));
      for (std::size_t day = 0; day < days_; ++day) {
        squared[day] = 11 * std::exp(2 * (weather[day] + of_days[day] + of_run + squared[day]));
      }
    }
    return errors;
  }

  Noise noise_;
  std::size_t seeds_;
  std::size_t days_;
  std::mt19937_64 random_{1};
  std::normal_distribution<double> normal_;
};

// It prints the table of docs/studies.md.
TEST(Compare, RaisesFewFalseAlarmsAndFindsTwoPercent) {
  for (const Noise& noise : kNoises) {
    for (const std::size_t days : {55, 365}) {
      for (const std::size_t seeds : {3, 5}) {
        Simulation simulation(noise, seeds, days);
        const double alarms = simulation.share_with_verdict(0, 1000);
        const double power = simulation.share_with_verdict(0.02, 300);
        fmt::print("{} {} days {} seeds: false alarms {:.1f}%, power {:.0f}%\n", noise.name, days, seeds,
                   100 * alarms, 100 * power);
        EXPECT_LE(alarms, 0.07);
        EXPECT_GE(power, days == 365 && seeds == 5 ? 0.6 : 0.05);
      }
    }
  }
}

TEST(Compare, FindsTheDetectableDifferenceFourTimesInFive) {
  Simulation simulation(kNoises[2], 5, 365);
  double effect = 0;
  for (int count = 0; count < 200; ++count) {
    const Comparison c = simulation.study(0);
    effect += c.detectable / c.baseline / 200;
  }
  EXPECT_NEAR(simulation.share_with_verdict(effect, 400), 0.8, 0.08);
}

}  // namespace
}  // namespace heliocast::verify
