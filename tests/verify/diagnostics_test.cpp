#include "heliocast/verify/diagnostics.h"

#include <numeric>

#include <gmock/gmock.h>

#include "support/hindcast.h"

namespace heliocast::verify {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::Key;
using testing::noisy_hindcast;

const Site kSite{"east", 30, 90, 0};  // Six hours ahead of UTC.

template <typename Groups>
void expect_adds_up_to(const Groups& groups, const Score& score) {
  std::size_t n = 0;
  double squared = 0;
  for (const auto& [key, group] : groups) {
    n += group.n;
    squared += group.n * group.rmse * group.rmse;
    EXPECT_NEAR(group.reference_rmse, 30, 1e-3);
  }
  EXPECT_EQ(n, score.n);
  EXPECT_NEAR(std::sqrt(squared / n), score.rmse, 1e-4);
}

TEST(Diagnostics, BreakdownsAddUpToTheScore) {
  const std::vector sites{noisy_hindcast(kSite, 400, 2)};
  const Diagnostics found = diagnose(sites);
  const Score score = testing::evaluate(sites).scores.front();
  expect_adds_up_to(found.by_hour, score);
  expect_adds_up_to(found.by_month, score);
  expect_adds_up_to(found.by_year, score);
  EXPECT_THAT(found.by_year, ElementsAre(Key(2023), Key(2024)));
  EXPECT_EQ(found.by_hour.begin()->first, 5);
  EXPECT_EQ(found.by_hour.rbegin()->first, 18);
  EXPECT_EQ(std::reduce(found.density.counts.begin(), found.density.counts.end()), score.n);
  EXPECT_THAT(found.reliability.at(0).below,
              ElementsAre(DoubleNear(0.1, 0.02), DoubleNear(0.5, 0.02), DoubleNear(0.9, 0.02)));
}

TEST(Diagnostics, AConstantBiasIsAllCalibration) {
  const Decomposition cliper = diagnose(std::vector{noisy_hindcast(kSite, 100, 1)}).decompositions.at(1);
  EXPECT_NEAR(cliper.mse, 900, 0.01);
  EXPECT_NEAR(cliper.calibration, 900, 0.01);
  EXPECT_NEAR(cliper.resolution, cliper.variance, 0.01);
}

TEST(Diagnostics, FindsThePlantedCloudAndItsRamps) {
  ForecastBlock site = noisy_hindcast(kSite, 20, 1);
  site.observed = site.clear_sky;
  site.forecasts[0].values.assign(site.clear_sky.begin() + 1, site.clear_sky.end());
  const std::size_t noon = 9 * 24 + 6;
  site.observed[noon] *= 0.2F;
  const Diagnostics found = diagnose(std::vector{site});
  EXPECT_EQ(found.by_sky.at(Sky::kOvercast).n, 1);
  EXPECT_FALSE(found.by_sky.contains(Sky::kBroken));
  EXPECT_NEAR(found.by_ramp.at(Ramp::kDown).rmse, 0.8 * site.clear_sky[noon], 0.01);
  EXPECT_EQ(found.by_ramp.at(Ramp::kUp).n, 1);
  EXPECT_EQ(found.by_ramp.at(Ramp::kUp).rmse, 0);
  const Day& worst = found.days.at(3);
  EXPECT_EQ(worst.date, testing::utc(2023, 1, 10));
  EXPECT_EQ(std::ranges::find(worst.moments, 12.5, &Moment::hour)->observed, site.observed[noon]);
}

TEST(Diagnostics, StartsAtTheFirstLeadWithForecasts) {
  ForecastBlock site = noisy_hindcast(kSite, 3, 2);
  for (std::size_t issue = 0; issue < site.issues.size(); ++issue) {
    site.forecasts[0].values[site.forecasts[0].at(issue, 1)] = NAN;
  }
  EXPECT_EQ(diagnose(std::vector{site}).lead, 2);
  EXPECT_EQ(diagnose(std::vector{noisy_hindcast({"polar", 85, 0, 0}, 3, 1)}).n, 0);
}

}  // namespace
}  // namespace heliocast::verify
