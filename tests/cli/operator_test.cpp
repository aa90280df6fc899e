// An operator's day: weather runs, tomorrow's hours, totals, charts and backtests.

#include "support/commands.h"
#include "support/runs.h"

namespace heliocast::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

const Words kQuick{"--lat",    "40", "--lon", "0",          "--leads", "48",
                   "--epochs", "1",  "--set", "networks=1", "--set",   "trees.rounds=10"};

class Operator : public ::testing::Test {
 protected:
  void train() const {
    succeeds(Words{"train", readings_, "--weather", runs_, "--until", "2023-03-22", "-o", model_} + kQuick);
  }

  [[nodiscard]] Result forecast(const Words& options) const {
    return run(Words{"forecast", model_, "--status", dir_ / "status.json"} + options);
  }

  /// Issued at noon in Madrid, on the day before its clocks go forward.
  [[nodiscard]] Words at_noon() const {
    return {readings_, "--weather", runs_, "--issue", "2023-03-25T11:00Z", "--local", "Europe/Madrid"};
  }

  [[nodiscard]] Json status() const { return read_json(dir_ / "status.json")["sites"][0]; }

  TempDir dir_;
  TimeSeries truth_ = weather(45);
  std::string readings_ = dir_.write("roof.csv", readings_table(truth_));
  std::string runs_ = dir_.write("runs.csv", runs_table(runs_for(truth_)));
  std::string model_ = dir_ / "roof.model";
};

TEST_F(Operator, TomorrowIsALocalDayWithItsTotal) {
  train();
  const std::vector<CsvRow> hours = parse_csv(forecast(at_noon() + Words{"--day", "1"}).out);
  ASSERT_EQ(hours.size(), 23);
  EXPECT_EQ(hours.front().at("period_start"), "2023-03-26T00:00:00+01:00");
  EXPECT_EQ(hours.back().at("period_end"), "2023-03-27T00:00:00+02:00");
  EXPECT_EQ(status()["newest_runs"]["weather"], "2023-03-25T00:00:00Z");
  const auto sum_of = [&](const std::string& column) {
    double sum = 0;
    for (const CsvRow& hour : hours) {
      sum += std::stod(hour.at(column)) / 1000;
    }
    return sum;
  };
  const std::vector<CsvRow> days = parse_csv(forecast(at_noon() + Words{"--totals"}).out);
  ASSERT_EQ(days.size(), 2);
  EXPECT_GT(std::stod(days[0].at("measured")), 0.5);
  EXPECT_EQ(days[1].at("day"), "2023-03-26");
  EXPECT_NEAR(std::stod(days[1].at("ghi")), sum_of("ghi"), 1e-3);
  EXPECT_LT(std::stod(days[1].at("p90")) - std::stod(days[1].at("p10")), sum_of("p90") - sum_of("p10"));

  const std::string all =
      forecast({readings_, "--weather", runs_, "--all", "--daily", "12:00", "--day", "1", "--local",
                "Europe/Madrid", "--from", "2023-03-25T23:00Z", "--until", "2023-03-26T22:00Z"})
          .out;
  EXPECT_EQ(parse_csv(all), hours);
}

TEST_F(Operator, TodayIsCountedFromTheTimeAskedForAndOutlastsALateLogger) {
  train();
  const Words totals{"--weather", runs_, "--totals", "--day", "0", "--local", "+05:30", "--issue"};
  EXPECT_EQ(
      parse_csv(forecast(Words{readings_} + totals + Words{"2023-03-25T00:10+05:30"}).out).at(0).at("day"),
      "2023-03-25");
  const auto total = [&](std::size_t hours) {
    const Words log{dir_.write("log.csv", readings_table(truth_, 24 * 24 + hours))};
    return std::stod(parse_csv(forecast(log + totals + Words{"2023-03-25T12:00Z"}).out).at(0).at("ghi"));
  };
  EXPECT_NEAR(total(10), total(12), 0.15 * total(12));
}

TEST_F(Operator, TheEndingChoosesTheFormat) {
  train();
  for (const char* name : {"f.json", "f.svg"}) {
    EXPECT_EQ(forecast(at_noon() + Words{"-o", dir_ / name}).code, 0);
  }
  EXPECT_EQ(read_json(dir_ / "f.json")["forecasts"].size(), 48);
  EXPECT_THAT(contents(dir_ / "f.svg"), AllOf(HasSubstr("<svg"), HasSubstr("roof")));
  EXPECT_THAT(forecast(at_noon() + Words{"--format", "chart"}).out, HasSubstr("kWh/m²"));
  EXPECT_EQ(forecast(at_noon() + Words{"--format", "svg", "-o", dir_ / "g.csv"}).code, 2);
}

TEST_F(Operator, ALostSourceIsNamedAndSetsTheExitCode) {
  train();
  const Words issue{"--issue", "2023-03-28T12:00Z"};
  const std::string old_log = dir_.write("old.csv", readings_table(truth_, 24 * 24));
  const std::string garbage = dir_.write("garbage.csv", "<html>Bad gateway</html>\n");
  const std::vector<std::tuple<Words, int, std::string>> cases{
      {{readings_, "--weather", runs_}, 0, "model"},     {{readings_}, 3, "history"},
      {{old_log, "--weather", runs_}, 3, "weather"},     {{garbage, "--weather", runs_}, 3, "weather"},
      {{readings_, "--weather", garbage}, 3, "history"}, {{"--weather", runs_}, 0, "weather"}};
  for (const auto& [data, code, source] : cases) {
    const Result result = forecast(data + issue);
    ASSERT_EQ(result.code, code) << result.err;
    EXPECT_EQ(parse_csv(result.out).at(0).at("source"), source);
    EXPECT_EQ(status()["source"], source);
  }
  const std::vector<CsvRow> all =
      parse_csv(forecast({old_log, "--weather", runs_, "--all", "--daily", "0"}).out);
  EXPECT_EQ(all.back().at("issue_time"), "2023-04-14T00:00:00Z");
}

TEST_F(Operator, ASiteThatNeverHadRunsIsNoProblem) {
  const Words sites{
      "--sites",
      dir_.write("sites.csv", "site,file,lat,lon,weather\na,roof.csv,40,0,runs.csv\nb,roof.csv,40.5,0,\n")};
  succeeds(Words{"train", "--until", "2023-03-08", "-o", model_} + sites);
  const Result result = forecast(sites + Words{"--issue", "2023-03-28T12:00Z", "--quiet"});
  EXPECT_EQ(result.code, 0);
  EXPECT_EQ(result.err, "");
}

TEST_F(Operator, ScoresHaveTheRawRunAsAReference) {
  train();
  const Words scored{readings_,    "--weather", runs_,        "--from",
                     "2023-03-23", "--until",   "2023-04-10", "--json"};
  const Json scores = Json::parse(succeeds(Words{"evaluate", model_} + scored));
  EXPECT_LT(daytime_rmse(scores, "model", 24), daytime_rmse(scores, "raw_weather", 24));
  EXPECT_EQ(forecast({readings_, "--weather", runs_, "--all", "-o", dir_ / "all.csv"}).code, 0);
  const Json verified = Json::parse(succeeds(
      Words{"verify", "--lat", "40", "--lon", "0", "--forecast", dir_ / "all.csv", "--step", "1h"} + scored));
  for (const char* name : {"model", "raw_weather"}) {
    EXPECT_NEAR(daytime_rmse(verified, name, 24), daytime_rmse(scores, name, 24), 0.01);
  }
}

TEST_F(Operator, InspectShowsTheRuns) {
  const Words words{"inspect", readings_, "--weather", "gfs=" + runs_, "--lat", "40", "--lon", "0"};
  EXPECT_THAT(succeeds(words), AllOf(HasSubstr("gfs"), HasSubstr("86")));
}

TEST_F(Operator, ABacktestKnowsOnlyThePastAndResumes) {
  const auto backtest = [&](const std::string& readings, const std::string& folder) {
    const Result result = run(Words{"backtest", readings, "--weather", runs_, "--from", "2023-03-25",
                                    "--every", "10d", "--daily", "12:00", "--day", "1", "-o", dir_ / folder} +
                              kQuick);
    EXPECT_EQ(result.code, 0) << result.err;
    return result.err;
  };
  EXPECT_THAT(backtest(readings_, "a"), HasSubstr("3 of 3 models"));
  const std::string forecasts = contents(dir_ / "a/forecasts.csv");
  std::filesystem::remove(std::filesystem::directory_iterator(dir_ / "a/models")->path());
  EXPECT_THAT(backtest(readings_, "a"), HasSubstr("1 of 3 models"));
  EXPECT_EQ(contents(dir_ / "a/forecasts.csv"), forecasts);

  std::filesystem::create_directory(dir_ / "other");
  const auto dim_from_april = [](std::size_t row, double ghi) { return row < 24 * 31 ? ghi : 0.8 * ghi; };
  backtest(dir_.write("other/roof.csv", with_column(contents(readings_), 1, dim_from_april)), "b");
  const std::string changed = contents(dir_ / "b/forecasts.csv");
  const std::size_t march = forecasts.find("roof,2023-04-01T12");
  EXPECT_EQ(changed.substr(0, march), forecasts.substr(0, march));
  EXPECT_NE(changed, forecasts);
}

TEST_F(Operator, AStudyComparesArmsWithAndWithoutRuns) {
  const std::string study = dir_.write("study.json", R"({"base": {"model": "trees"}, "seeds": 2,
      "arms": {"history": {"features.weather_runs": false}, "runs": {}}})");
  succeeds({"ablate", readings_, "--weather",   runs_,        "--lat", "40",          "--lon",
            "0",      "-c",      study,         "--leads",    "48",    "--daily",     "12:00",
            "--day",  "1",       "--test-from", "2023-03-25", "-o",    dir_ / "study"});
  EXPECT_LT(read_json(dir_ / "study/results.json")["comparisons"][0]["difference"], -10);
}

}  // namespace
}  // namespace heliocast::testing
