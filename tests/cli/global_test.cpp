// `global` in place of a model's file.

#include "support/commands.h"
#include "support/runs.h"

namespace heliocast::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

TEST(GlobalCommands, ForecastFromADayOfRowsAnywhere) {
  const TempDir dir;
  const std::string day = dir.write("roof.csv", sample_days(165, 1));
  const std::vector<CsvRow> rows = parse_csv(succeeds(Words{"forecast", "global", day} + kGreensboro));
  ASSERT_EQ(rows.size(), 48);
  EXPECT_EQ(rows[0].at("source"), "model");
  EXPECT_THAT(refusal({"forecast", "global", day}), HasSubstr("--lat"));
  EXPECT_EQ(run(Words{"forecast", "global", day, "--issue", "2001-06-20"} + kGreensboro).code, 3);
}

TEST(GlobalCommands, ForecastFromRunsAloneAndSayWhenTheyAreStale) {
  const TempDir dir;
  const TimeSeries truth = weather(60);
  const Words words{"forecast", "global", "--lat", "40", "--lon", "0"};
  const Words runs{"--weather", dir.write("runs.csv", runs_table(runs_for(truth.slice(0, 24 * 5))))};
  EXPECT_EQ(parse_csv(succeeds(words + runs)).at(0).at("source"), "weather");
  const Result stale = run(words + Words{dir.write("roof.csv", readings_table(truth))} + runs);
  EXPECT_EQ(stale.code, 3);
  EXPECT_EQ(parse_csv(stale.out).at(0).at("source"), "history");
}

TEST(GlobalCommands, ScoreExplainAndBuildOnIt) {
  const TempDir dir;
  const Words june{"--from", "2001-06-01", "--until", "2001-07-01"};
  const Json scores = Json::parse(succeeds(Words{"evaluate", "global", "--json"} + kSample + june));
  EXPECT_LT(daytime_rmse(scores, "model"), daytime_rmse(scores, "persistence"));
  EXPECT_THAT(succeeds(Words{"explain", "global"} + kSample + Words{"--from", "2001-12-20"}),
              HasSubstr("same_hour_month"));
  succeeds(Words{"train", "--init", "global", "--until", "2001-01-05", "-o", dir / "m"} + kSample);
  EXPECT_NEAR(
      daytime_rmse(Json::parse(succeeds(Words{"evaluate", dir / "m", "--json"} + kSample + june)), "model"),
      daytime_rmse(scores, "model"), 0.01);
}

TEST(GlobalCommands, AScoreWarnsOfRowsThatItWasPretrainedOn) {
  if (real_data_dir().empty()) {
    GTEST_SKIP() << "needs the real series";
  }
  const auto scores = [](const std::string& file, const std::string& year) {
    return succeeds({"evaluate", "global", real_data_dir() / "data" / file, "--lat", "52.1", "--lon", "5.18",
                     "--from", year + "-06-01", "--until", year + "-06-10"});
  };
  EXPECT_THAT(scores("world/knmi_260.csv.gz", "2020"), HasSubstr("pretrained on"));
  EXPECT_THAT(scores("netherlands/260.csv.gz", "2024"), Not(HasSubstr("trained on")));
}

}  // namespace
}  // namespace heliocast::testing
