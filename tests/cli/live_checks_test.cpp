// A live forecast from readings that cannot be right falls back or is refused, and says why.

#include "support/commands.h"

namespace heliocast::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class LiveChecks : public ::testing::Test {
 protected:
  Result forecast(const std::string& table, const Words& options = {}) const {
    return run(Words{"forecast", stored_model("blend"), dir_.write("live.csv", table), "--status",
                     dir_ / "status.json"} +
               options);
  }

  [[nodiscard]] Json status() const { return read_json(dir_ / "status.json")["sites"][0]; }

  TempDir dir_;
};

TEST_F(LiveChecks, ALogThatChangedItsUnitFallsBackAtItsEnd) {
  for (const double factor : {0.0036, 0.1, 3.6}) {
    for (const std::size_t days : {1, 50}) {
      const auto change = [&](std::size_t row, double ghi) {
        return row < 24 * (60 - days) ? ghi : ghi * factor;
      };
      const Result result = forecast(with_column(sample_days(120, 60), 1, change));
      if (factor == 0.1 && days == 1) {
        continue;  // One day at a tenth may be a dark day.
      }
      EXPECT_NE(result.code, 0) << factor << " for " << days;
      EXPECT_THAT(status()["problem"].dump(), HasSubstr(factor < 1 ? "too small" : "too large"));
      EXPECT_TRUE(result.code == 2 || status()["issue_time"] == "2001-06-30T05:00:00Z");
    }
  }
}

TEST_F(LiveChecks, AnOldFaultDoesNotStopTodaysForecast) {
  const Result result = forecast(with_column(sample_days(120, 60), 1, [](std::size_t row, double ghi) {
    return row < 24 * 50 ? ghi * 0.0036 : ghi;
  }));
  EXPECT_EQ(result.code, 0);
  EXPECT_EQ(result.out, forecast(sample_days(170, 10)).out);
}

TEST_F(LiveChecks, AModelKnowsItsSitesDarkestDay) {
  // A site whose days are never dull, where a day at a third is a fault.
  std::string sunny = "period_end,ghi\n";
  const std::vector<CsvRow> sky = parse_csv(succeeds(Words{"features"} + kSample));
  for (std::size_t row = 0; row < sky.size(); ++row) {
    sunny += fmt::format("{},{:.1f}\n", sky[row].at("period_end"),
                         std::stod(sky[row].at("clear_sky_ghi")) * (0.85 + 0.15 * std::sin(row)));
  }
  const std::string day = dir_.write(
      "day.csv", with_column(sample_days(165, 1), 1, [](std::size_t, double ghi) { return ghi / 3; }));
  for (const auto& [data, code] : std::map<std::string, int>{{sunny, 3}, {sample_days(0, 365), 0}}) {
    succeeds(Words{"train", dir_.write("year.csv", data), "--set", "model=cliper", "-o", dir_ / "m"} +
             kGreensboro);
    EXPECT_EQ(run({"forecast", dir_ / "m", day}).code, code);
  }
}

TEST_F(LiveChecks, StampsThreeHoursEarlyNeverPass) {
  for (std::size_t day = 0; day < 365; day += 26) {
    std::string table = sample_days(day, 1);
    for (std::size_t at = 0; (at = table.find("-05:00", at)) != std::string::npos;) {
      table.replace(at, 6, "-02:00");
    }
    const Result result = forecast(table);
    EXPECT_NE(result.code, 0) << day;
    EXPECT_THAT(result.err, HasSubstr("earlier than the sun"));
    EXPECT_EQ(forecast(sample_days(day, 1)).code, 0) << day;
  }
}

TEST_F(LiveChecks, RowsDatedInTheFutureAreRefused) {
  std::string table = sample_days(165, 2);
  for (std::size_t at = 0; (at = table.find("2001-", at)) != std::string::npos;) {
    table.replace(at, 4, "2098");
  }
  const Result result = forecast(table);
  EXPECT_EQ(result.code, 2);
  EXPECT_THAT(result.err, HasSubstr("in the future"));
}

TEST_F(LiveChecks, SayWhichPlaceIsAssumedAndStayWithinAnHoursMean) {
  const Result result =
      forecast(with_column(sample_days(165, 2), 1, [](std::size_t, double ghi) { return 1.4 * ghi; }),
               {"--issue", "2001-06-16T16:00Z"});
  EXPECT_THAT(result.err, AllOf(HasSubstr("is assumed"), HasSubstr("latitude 36.1, longitude -79.95")));
  EXPECT_EQ(status()["place_assumed"], true);
  for (const CsvRow& row : parse_csv(result.out)) {
    EXPECT_LE(std::stod(row.at("p90")), 1.15 * std::stod(row.at("clear_sky_ghi")) + 50.02);
  }
  forecast(sample_days(165, 2), kGreensboro);
  EXPECT_EQ(status()["place_assumed"], false);
}

TEST_F(LiveChecks, AModelRemembersAUnitForTheSameHeader) {
  const auto in_megajoules = [](const std::string& table) {
    return with_column(table, 1, [](std::size_t, double ghi) { return ghi * 0.0036; });
  };
  succeeds(Words{"train", dir_.write("a.csv", in_megajoules(sample_days(100, 40))), "--unit", "ghi=MJ/m2",
                 "--set", "model=linear", "-o", dir_ / "m"} +
           kGreensboro);
  const auto first_forecast = [&](const std::string& table) {
    return std::stod(parse_csv(succeeds(
        {"forecast", dir_ / "m", dir_.write("b.csv", table), "--issue", "2001-06-16T16:00Z"}))[0]
                         .at("ghi"));
  };
  std::string in_watts = sample_days(165, 2);
  in_watts.replace(in_watts.find("ghi"), 3, "GHI (W/m2)");
  EXPECT_NEAR(first_forecast(in_megajoules(sample_days(165, 2))), first_forecast(in_watts), 0.1);
}

}  // namespace
}  // namespace heliocast::testing
