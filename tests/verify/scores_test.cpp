#include "heliocast/verify/scores.h"

#include <array>
#include <cmath>

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>
#include <boost/math/distributions/normal.hpp>

#include "heliocast/core/time_series.h"
#include "heliocast/verify/study.h"
#include "support/files.h"
#include "support/hindcast.h"

namespace heliocast::verify {
namespace {

using ::testing::ElementsAre;
using testing::evaluate;
using ::testing::HasSubstr;

/// One lead. Row 0 is only history, and the last row is at night.
ForecastBlock small_hindcast(const std::string& name = "a") {
  return {.site = {name},
          .grid = {Time{}, kHour, 5},
          .observed = {0, 100, 200, 300, 0},
          .zenith = {90, 70, 60, 84.9, 85},
          .issues = {0, 1, 2, 3},
          .forecasts = {{"model", 1, {110, 180, 340, 0}}, {"cliper", 1, {120, 160, 380, 0}}}};
}

Evaluation evaluate_one(const ForecastBlock& block) { return evaluate(std::span(&block, 1)); }

TEST(Scores, MatchAWorkedExample) {
  const Evaluation evaluation = evaluate_one(small_hindcast());
  ASSERT_EQ(evaluation.scores.size(), 4);
  const Score& day = evaluation.scores[0];
  EXPECT_EQ(day.n, 3);
  EXPECT_DOUBLE_EQ(day.rmse, std::sqrt(700));
  EXPECT_DOUBLE_EQ(day.mae, 70.0 / 3);
  EXPECT_DOUBLE_EQ(day.mbe, 10);
  EXPECT_DOUBLE_EQ(day.r2, 1 - 2100.0 / 20000);
  EXPECT_DOUBLE_EQ(day.skill, 0.5);
  EXPECT_EQ(evaluation.scores[2].rows, ScoredHours::kAll);
  EXPECT_DOUBLE_EQ(evaluation.scores[2].rmse, std::sqrt(525));
  EXPECT_TRUE(evaluation.notes.empty());
}

TEST(Scores, UseOnlyRowsThatEveryModelForecast) {
  ForecastBlock block = small_hindcast();
  block.forecasts[1].values[2] = kMissing;
  block.observed[1] = kMissing;
  const Evaluation evaluation = evaluate_one(block);
  EXPECT_DOUBLE_EQ(evaluation.scores[0].rmse, 20);
  EXPECT_DOUBLE_EQ(evaluation.scores[1].rmse, 40);
}

TEST(Scores, PairEachLeadWithItsOwnRow) {
  ForecastBlock block = small_hindcast();
  block.issues = {0, 1};
  block.forecasts = {{"model", 2, {101, 205, 201, 305}}};
  const Evaluation evaluation = evaluate_one(block);
  EXPECT_DOUBLE_EQ(evaluation.scores[0].mbe, 1);
  EXPECT_EQ(evaluation.scores[2].lead, 2);
  EXPECT_DOUBLE_EQ(evaluation.scores[2].mbe, 5);
}

TEST(Scores, HaveNoDayScoreInPolarNight) {
  ForecastBlock block = small_hindcast();
  block.zenith.assign(5, 100);
  EXPECT_THAT(evaluate_one(block).scores, ::testing::Each(::testing::Field(&Score::rows, ScoredHours::kAll)));
}

TEST(Scores, PoolRowsAndNotSites) {
  std::array sites{small_hindcast("a"), small_hindcast("b")};
  sites[1].observed = {0, 100, kMissing, kMissing, 0};
  const Score pooled = evaluate(sites).scores.at(8);
  EXPECT_EQ(pooled.site, "all");
  EXPECT_DOUBLE_EQ(pooled.rmse, std::sqrt(2200.0 / 4));
  sites[1].site.name = "all";
  EXPECT_THAT([&] { evaluate(sites); }, testing::refuses("rename"));
}

TEST(Scores, PoolSitesThatDifferInTheirLeads) {
  const std::array sites{testing::noisy_hindcast({"a", 36, -80}, 5, 1),
                         testing::noisy_hindcast({"b", 36, -80}, 5, 3)};
  const std::vector<Score> scores = evaluate(sites).scores;
  ASSERT_EQ(scores.size(), 4 + 12 + 12);
  EXPECT_EQ(scores[16].n, scores[0].n + scores[4].n);
  EXPECT_EQ(scores[24].lead, 3);
  EXPECT_NEAR(scores[24].skill, 1 - scores[12].rmse / scores[13].rmse, 1e-9);
}

TEST(Scores, SayWhichRowsWereTrainedOn) {
  ForecastBlock block = small_hindcast();
  EXPECT_THAT(evaluate({&block, 1}, {{Time{}, Time{3 * kHour}}}).notes,
              ElementsAre(HasSubstr("trained on 2 of the 4")));
}

RC_GTEST_PROP(Scores, RmseBoundsMaeWhichBoundsBias, (std::uint8_t a, std::uint8_t b, std::uint8_t c)) {
  ForecastBlock block = small_hindcast();
  block.forecasts[0].values = {2.F * a, 2.F * b, 2.F * c, 0};
  const Score score = evaluate_one(block).scores[0];
  RC_ASSERT(score.rmse + 1e-9 >= score.mae && score.mae + 1e-9 >= std::abs(score.mbe));
}

TEST(QuantileScores, MatchAWorkedExample) {
  ForecastBlock block = small_hindcast();
  block.issues = {0, 1};
  block.forecasts = {{"model", 1, {0, 0}, {0.1, 0.5, 0.9}, {80, 110, 150, 100, 150, 190}},
                     {"ch_peen", 1, {}, {0.1, 0.5, 0.9}, {0, 0, 0, 0, 0, 0}}};
  const Evaluation evaluation = evaluate_one(block);
  EXPECT_EQ(evaluation.scores.size(), 2);
  const QuantileScore& score = evaluation.quantile_scores.at(0);
  // The pinball losses are 2, 5, 5 and 10, 25, 9.
  EXPECT_NEAR(score.pinball, 56.0 / 6, 1e-9);

  EXPECT_NEAR(score.skill, 1 - score.crps / 150, 1e-9);
  EXPECT_DOUBLE_EQ(score.coverage, 0.5);
  EXPECT_DOUBLE_EQ(score.width, 80);
}

// The closed form is that of Gneiting and Raftery (2007).
TEST(QuantileScores, CrpsOfANormalForecastIsExactFromAnyLevels) {
  const boost::math::normal normal;
  for (const std::vector<double>& levels :
       {std::vector{0.1, 0.5, 0.9}, {0.25, 0.75}, {0.01, 0.2, 0.4, 0.6, 0.8, 0.99}}) {
    for (const double z : {0.0, 0.7, -2.0}) {
      ForecastBlock block = small_hindcast();
      block.issues = {0};
      block.forecasts = {{"model", 1, {100}, levels}};
      for (const double level : levels) {
        block.forecasts[0].quantiles.push_back(100 + 10 * (quantile(normal, level) - z));
      }
      const double exact =
          10 * (z * (2 * cdf(normal, z) - 1) + 2 * pdf(normal, z) - std::numbers::inv_sqrtpi);
      EXPECT_NEAR(evaluate_one(block).quantile_scores.at(0).crps, exact, 0.003 * exact);
    }
  }
}

TEST(Findings, ScoreEveryRunOnTheRowsThatAllForecast) {
  const ForecastBlock site{.site = {"a"},
                           .grid = {Time{}, kHour, 5},
                           .observed = {0, 100, 200, 300, 0},
                           .zenith = {60, 60, 60, 60, 95},
                           .issues = {0, 1, 2, 3},
                           .forecasts = {{"a", 1, {110, 210, 900, 0}},
                                         {"a", 1, {112, 212, 900, 0}},
                                         {"b", 1, {105, 205, kMissing, 0}},
                                         {"b", 1, {95, 195, 0, 0}},
                                         {"cliper", 1, {120, 220, 900, 0}}}};
  const std::vector<verify::SeedRun> runs(2);
  const Findings findings =
      find(std::span(&site, 1), {{.name = "a", .runs = runs}, {.name = "b", .runs = runs}},
           std::array{ArmPair{0, 1}});
  EXPECT_EQ(findings.n, 2);
  EXPECT_DOUBLE_EQ(findings.arms[0].rmse.mean, 11);
  EXPECT_DOUBLE_EQ(findings.arms[0].rmse.deviation, std::sqrt(2));
  EXPECT_DOUBLE_EQ(findings.arms[0].runs[0].rmse_all, std::sqrt(200.0 / 3));
  EXPECT_DOUBLE_EQ(findings.arms[1].skill, 0.75);
  EXPECT_DOUBLE_EQ(findings.comparisons[0].difference, -6);
}

}  // namespace
}  // namespace heliocast::verify
