// A score may not flatter: not by its references, its rows, its inputs or a misread file.

#include "support/commands.h"

namespace heliocast::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class FairScores : public ::testing::Test {
 protected:
  std::string train(const std::string& name, const Words& options) const {
    succeeds(Words{"train", "-o", dir_ / name, "--set", "model=linear", "--leads", "2"} + options);
    return dir_ / name;
  }

  TempDir dir_;
  const Words summer_{"--from", "2001-06-01", "--until", "2001-08-01"};
};

TEST_F(FairScores, CliperIsTheSameForEveryModelAndCommand) {
  const std::string hazy = dir_.write(
      "hazy.csv", with_column(sample_days(0, 100), 1, [](std::size_t, double ghi) { return 0.8 * ghi; }));
  const std::string other =
      train("other", {hazy, "--lat", "36.1", "--lon", "-79.95", "--set", "features.window=6"});
  succeeds(Words{"forecast", other, "--all", "-o", dir_ / "f.csv"} + kSample + summer_);
  const double cliper = daytime_rmse(
      Json::parse(succeeds(Words{"verify", "--forecast", dir_ / "f.csv", "--json"} + kSample)), "cliper");
  for (const std::string& model :
       {other, stored_model("blend"), stored_model("paper-attention"), stored_model("two-sites")}) {
    EXPECT_EQ(
        daytime_rmse(Json::parse(succeeds(Words{"evaluate", model, "--json"} + kSample + summer_)), "cliper"),
        cliper);
  }
  const std::string study =
      dir_.write("c.json", R"({"seeds": 1, "arms": {"a": {"model": "linear", "leads": 1}}})");
  succeeds(Words{"ablate", "-c", study, "-o", dir_ / "s", "--from", "2001-04-01", "--test-from", "2001-06-01",
                 "--until", "2001-08-01"} +
           kSample);
  EXPECT_NEAR(read_json(dir_ / "s/results.json")["references"][3]["rmse"], cliper, 1e-3);
}

TEST_F(FairScores, BeatsPromotesOnlyTheBetterModel) {
  const Words spring = kSample + Words{"--until", "2001-06-01"};
  const std::string good = train("good", spring);
  const std::string poor = train("poor", spring + Words{"--set", "model=persistence"});
  const auto contest = [&](const std::string& model, const std::string& other, const Words& period) {
    return run(Words{"evaluate", model, "--beats", other} + kSample + period).code;
  };
  EXPECT_EQ(contest(good, poor, summer_), 0);
  EXPECT_EQ(contest(poor, good, summer_), 1);
  EXPECT_EQ(contest(good, good, summer_), 1);
  EXPECT_EQ(contest(good, poor, {"--from", "2001-05-01"}), 1);
}

TEST_F(FairScores, TrainingRowsAreKnownWhereverTheyAreSaidToBe) {
  const std::string data = dir_.write("data.csv", sample_days(150, 30));
  const std::string model = train("m", Words{data} + kGreensboro);
  const auto trained_rows = [&](const std::string& file, const std::string& latitude) {
    return Json::parse(
        succeeds({"evaluate", model, file, "--lat", latitude, "--lon", "-79.95", "--json"}))["trained_rows"];
  };
  const std::string neighbour = dir_.write(
      "n.csv", with_column(sample_days(150, 30), 1, [](std::size_t, double ghi) { return 0.9 * ghi; }));
  EXPECT_EQ(trained_rows(data, "36.16"), 29 * 24);
  EXPECT_EQ(trained_rows(data, "37"), 29 * 24);
  EXPECT_EQ(trained_rows(neighbour, "36.16"), 29 * 24);
  EXPECT_EQ(trained_rows(neighbour, "37"), 0);
}

TEST_F(FairScores, AHeldOutSeasonBetweenTrainingRowsIsNotCountedAsTrained) {
  const std::string model =
      train("m", Words{dir_.write("a.csv", sample_days(60, 30)), dir_.write("b.csv", sample_days(240, 30))} +
                     kGreensboro);
  EXPECT_EQ(Json::parse(succeeds(Words{"evaluate", model, "--json"} + kSample + summer_))["trained_rows"], 0);
}

TEST_F(FairScores, ALiveLogAtATenthOfItsScaleFallsBack) {
  const std::string model = train("m", kSample + Words{"--until", "2001-06-01"});
  const auto dimmed = [](std::size_t row, double ghi) { return row < 27 * 24 ? ghi : ghi / 10; };
  const std::string log = dir_.write("log.csv", with_column(sample_days(160, 30), 1, dimmed));
  EXPECT_THAT(run({"forecast", model, log}).out, HasSubstr("climatology"));
}

TEST_F(FairScores, NameWhatWasReadAheadAndWhatDroppedOut) {
  const Words command{"evaluate", stored_model("known-columns"),
                      source_dir() / "tests/stored/format1/input.csv"};
  EXPECT_THAT(succeeds(command), HasSubstr("read the column 'vendor' past the issue time"));
  EXPECT_THAT(run(command + Words{"--format", "csv"}).err, HasSubstr("'vendor' past the issue time"));
  const Json with = Json::parse(succeeds(command + Words{"--json"}));
  EXPECT_THAT(succeeds(command + Words{"--format", "csv"}), HasSubstr("vendor read ahead"));
  EXPECT_THAT(succeeds(command + Words{"--format", "latex"}), HasSubstr("past the issue time"));
  EXPECT_EQ(with["read_ahead"][0]["column"], "vendor");
  const Words without = Words{"evaluate", stored_model("known-columns")} + kSample + summer_;
  EXPECT_THAT(succeeds(without), HasSubstr("did without vendor in 100% of its forecasts"));
  const std::string study = dir_.write("c.json", R"({"seeds": 1, "base": {"model": "linear", "leads": 1},
      "arms": {"plain": {}, "peeking": {"features.known_columns": "dhi2"}}})");
  std::string table = sample_days(0, 30);
  table.replace(table.find("temp_dew"), 8, "dhi2");
  EXPECT_THAT(succeeds(Words{"ablate", dir_.write("a.csv", table), "-c", study, "-o", dir_ / "s", "--column",
                             "dhi=dhi"} +
                       kGreensboro),
              HasSubstr(R"("peeking" read the column 'dhi2')"));
}

/// Three weeks of a vendor's forecasts, which are the observations with an error of up to 20%.
class VendorFiles : public FairScores {
 protected:
  /// `cells(ghi, row)` gives what follows the stamp.
  template <typename Cells>
  Words verify(const std::string& header, const Cells& cells) {
    std::string text = header + '\n';
    std::size_t row = 0;
    for (const CsvRow& observed : parse_csv(sample_days(160, 21))) {
      const double ghi = std::stod(observed.at("ghi")) * (1 + 0.2 * std::sin(static_cast<double>(++row)));
      text += fmt::format("{},{}\n", observed.at("period_end"), cells(ghi, row));
    }
    return Words{"verify", "--json", "--forecast", dir_.write("vendor.csv", text)} + kSample;
  }

  static double rmse(const Words& command) { return daytime_rmse(Json::parse(succeeds(command)), "model"); }

  const double clean_ = rmse(verify("period_end,ghi", [](double ghi, std::size_t) { return ghi; }));
};

TEST_F(VendorFiles, GhiWinsOverForecastsOfOtherThings) {
  const auto two = [](double ghi, std::size_t row) { return fmt::format("{},{}", row % 24, ghi); };
  for (const std::string header : {"cloud_cover_forecast,ghi", "forecast_hour,ghi", "ghi,ghi_forecast",
                                   "temperature_forecast,forecast"}) {
    EXPECT_EQ(rmse(verify("period_end," + header, two)), clean_) << header;
  }
  EXPECT_THAT(refusal(verify("period_end,acme_forecast,ghi", two)), HasSubstr("several columns"));
  EXPECT_THAT(refusal(verify("period_end,a,b", two) +
                      Words{"--forecast-column", "ghi=a", "--forecast-column", "ghi=b"}),
              HasSubstr("only one can hold"));
}

TEST_F(VendorFiles, AWrongUnitIsRefusedUntilItIsStated) {
  for (const auto& [unit, factor] :
       std::map<std::string, double>{{"kW/m2", 1e-3}, {"J/cm2", 0.36}, {"kJ/m2", 3.6}}) {
    const Words command = verify("period_end,ghi", [&](double ghi, std::size_t) { return ghi * factor; });
    EXPECT_THAT(refusal(command), AllOf(HasSubstr(unit), HasSubstr("--forecast-unit")));
    EXPECT_NEAR(rmse(command + Words{"--forecast-unit", "ghi=" + unit}), clean_, 1e-3);
  }
}

TEST_F(VendorFiles, MarkersOfMissingValuesAreNotScored) {
  const std::string out = succeeds(
      verify("period_end,ghi", [](double ghi, std::size_t row) { return row % 100 == 13 ? 9999 : ghi; }));
  EXPECT_THAT(out, HasSubstr("forecasts in daylight are blank or impossible values"));
  EXPECT_NEAR(daytime_rmse(Json::parse(out), "model"), clean_, 2);
}

TEST_F(VendorFiles, AGateFailsIfHoursAreLeftOutOrTheForecastIsTheTruth) {
  const Words gate{"--fail-under", "skill=0"};
  succeeds(verify("period_end,ghi", [](double ghi, std::size_t) { return ghi; }) + gate);
  for (const std::string marker : {"9999", "-9999", ""}) {
    const auto with_holes = [&](double ghi, std::size_t row) {
      return row % 24 == 12 && row < 200 ? marker : std::to_string(ghi);
    };
    EXPECT_EQ(run(verify("period_end,ghi", with_holes) + gate).code, 1) << marker;
  }
  EXPECT_EQ(
      run(Words{"verify", "--forecast", dir_.write("same.csv", sample_days(160, 21))} + kSample + gate).code,
      1);
}

TEST_F(VendorFiles, AUnitThatChangesOrDiffersInTheQuantilesIsRefused) {
  EXPECT_THAT(refusal(verify("period_end,ghi",
                             [](double ghi, std::size_t row) { return row > 250 ? ghi / 1000 : ghi; })),
              HasSubstr("another unit"));
  EXPECT_THAT(refusal(verify("period_end,ghi,p10,p90",
                             [](double ghi, std::size_t) {
                               return fmt::format("{},{},{}", ghi, ghi / 1300, ghi / 700);
                             })),
              HasSubstr("highest quantiles"));
}

TEST_F(VendorFiles, AWrongLabelIsRefused) {
  const Words command = verify("time,ghi", [](double ghi, std::size_t) { return ghi; });
  EXPECT_THAT(refusal(command + Words{"--forecast-label", "start"}), HasSubstr("--forecast-label end"));
  EXPECT_EQ(rmse(command), clean_);
}

TEST_F(VendorFiles, OurOwnPersistenceIsNotTakenForAWrongClock) {
  const std::string model =
      train("m", kSample + Words{"--until", "2001-03-01", "--set", "model=persistence"});
  succeeds(Words{"forecast", model, "--all", "-o", dir_ / "f.csv"} + kSample + summer_);
  const Json scores =
      Json::parse(succeeds(Words{"verify", "--json", "--forecast", dir_ / "f.csv"} + kSample));
  EXPECT_EQ(daytime_rmse(scores, "model"), daytime_rmse(scores, "persistence"));
}

TEST_F(VendorFiles, LeadsFromZeroAndSwappedQuantilesAreRefused) {
  EXPECT_THAT(
      refusal(verify("period_end,ghi,lead",
                     [](double ghi, std::size_t row) { return fmt::format("{},{}", ghi, row % 24); })),
      HasSubstr("lead of 0"));
  const Words swapped = verify("period_end,ghi,P10,P90", [](double ghi, std::size_t) {
    return fmt::format("{},{},{}", ghi, 1.3 * ghi, 0.7 * ghi);
  });
  EXPECT_THAT(refusal(swapped), HasSubstr("--forecast-column p10='P90' --forecast-column p90='P10'"));
  const Json scores =
      Json::parse(succeeds(swapped + Words{"--forecast-column", "p10=P90", "--forecast-column", "p90=P10"}));
  EXPECT_GT(scores["quantile_scores"][0]["coverage"], 0.99);
}

}  // namespace
}  // namespace heliocast::testing
