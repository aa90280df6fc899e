// What a referee asks of a study: other leads, seasons, sites and forecasters.

#include <ranges>
#include <set>

#include "support/commands.h"

namespace heliocast::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::HasSubstr;

class Referee : public ::testing::Test {
 protected:
  /// Persistence against a linear model, with `more` keys.
  Words study(const std::string& more = "", const std::string& folder = "s") const {
    const fs::path config =
        dir_.write("c.json", R"({"seeds": 1, "base": {"model": "linear", "leads": 3}, )" + more +
                                 R"("arms": {"naive": {"model": "persistence"}, "linear": {}}})");
    return {"ablate", "-c", config, "-o", dir_ / folder};
  }

  [[nodiscard]] Json results(const std::string& folder = "s") const {
    return read_json(dir_ / folder / "results.json");
  }

  /// The sample at three places, 200 km apart on its meridian. The first has `first` as its text.
  Words three_sites(const std::string& first = sample_days(0, 365)) const {
    dir_.write("a.csv", first);
    dir_.write("b.csv", sample_days(0, 365));
    return {"--sites", dir_.write("sites.csv",
                                  "site,file,lat,lon,Kind\na,a.csv,36.1,-79.95,roof\nb,b.csv,34.3,-79.95,"
                                  "field\nc,b.csv,37.9,-79.95,field\n")};
  }

  /// The model file of the last arm's first run at the first site.
  [[nodiscard]] std::string first_model(const std::string& folder) const {
    return contents(dir_ / folder /
                    results(folder)["arms"].back()["runs"][0]["models"][0].get<std::string>());
  }

  /// A model's forecasts from April on.
  std::string forecasts_of(const std::string& kind) const {
    succeeds(
        Words{"train", "-o", dir_ / "m", "--until", "2001-04-01", "--set", "model=" + kind, "--leads", "3"} +
        kSample);
    succeeds(Words{"forecast", dir_ / "m", "--all", "--from", "2001-04-01", "--until", "2001-07-01", "-o",
                   dir_ / (kind + ".csv")} +
             kSample);
    return dir_ / (kind + ".csv");
  }

  TempDir dir_;
};

TEST_F(Referee, OtherLeadsAreScoredWithoutTrainingAgain) {
  succeeds(study() + kSample);
  const std::string model = dir_ / "s" / results()["arms"][1]["runs"][0]["models"][0].get<std::string>();
  const auto written = fs::last_write_time(model);
  EXPECT_THAT(succeeds(study() + kSample + Words{"--score-leads", "3,1"}), HasSubstr("Forecasting 3h ahead"));
  EXPECT_EQ(fs::last_write_time(model), written);
  const Json third = results()["leads"][1];
  const Json evaluated =
      Json::parse(succeeds(Words{"evaluate", model, "--json", "--from", third["from"]} + kSample));
  for (const Json& score : evaluated["scores"]) {
    if (score["lead"] == 3 && score["rows"] == "day" && score["model"] == "model") {
      EXPECT_EQ(score["n"], third["n"]);
      EXPECT_NEAR(score["rmse"], third["arms"][1]["rmse"], 0.01);
      return;
    }
  }
  FAIL();
}

TEST_F(Referee, SitesAreReplicatesAndAreTestedInEverySeason) {
  const std::string out = succeeds(study() + three_sites() + Words{"--by", "kind"});
  EXPECT_THAT(out, AllOf(HasSubstr("at 3 sites"), HasSubstr(": better. RMSE -"),
                         HasSubstr("higher at 0 sites and lower at 3"), HasSubstr("    field: -"),
                         HasSubstr("%, no verdict"), HasSubstr("only 1 region")));
  const Json found = results();
  std::map<std::string, int> rows;
  std::map<std::string, double> squares;
  for (const Json& subset : found["subsets"]) {
    rows[subset["by"]] += subset["n"].get<int>();
    squares[subset["by"]] += subset["n"].get<double>() * std::pow(subset["rmse"]["linear"].get<double>(), 2);
    EXPECT_TRUE(subset["by"] != "season" || subset["n"] > 450) << subset["name"];
  }
  EXPECT_EQ(rows["season"], found["n"]);
  EXPECT_NEAR(std::sqrt(squares["kind"] / rows["kind"]), found["arms"][1]["rmse"], 1e-6);
  EXPECT_NE(found["sites"][1]["arms"][1]["runs"][0]["seed"], found["sites"][2]["arms"][1]["runs"][0]["seed"]);
  EXPECT_THAT(contents(dir_ / "s/figures/by-site-linear-against-naive.svg"), HasSubstr("2001-12-16"));
  EXPECT_THAT(refusal(study() + three_sites() + Words{"--by", "knd"}), HasSubstr("it has file, kind"));
}

TEST_F(Referee, NoModelLearnsFromATestDayOrTheDayAfterIt) {
  succeeds(study() + three_sites());
  const auto model_without_day = [&](std::size_t day, const std::string& folder) {
    const std::string rest = sample_days(day + 1, 365);
    succeeds(study("", folder) + three_sites(sample_days(0, day) + rest.substr(rest.find('\n') + 1)));
    return first_model(folder);
  };
  EXPECT_TRUE(model_without_day(163, "13 June") == first_model("s"));
  EXPECT_TRUE(model_without_day(166, "16 June") == first_model("s"));
  EXPECT_FALSE(model_without_day(172, "22 June") == first_model("s"));
}

TEST_F(Referee, ARecordOfTwoYearsIsTestedOnItsLast) {
  std::string text = sample_days(0, 365);
  std::istringstream lines(text.substr(text.find('\n') + 1));
  for (std::string line; std::getline(lines, line);) {
    ++line[3];
    text += line + '\n';
  }
  EXPECT_THAT(succeeds(study() + Words{dir_.write("2001.csv", text), "--test-on", "seasons"} + kGreensboro),
              AllOf(HasSubstr("at 36.10°N 79.95°W, from 2002-01-01"), HasSubstr("the last year")));
  const fs::path model = dir_.write("m", first_model("s"));
  EXPECT_EQ(Json::parse(succeeds({"evaluate", model, dir_ / "2001.csv", "--from", results()["from"],
                                  "--json"}))["trained_rows"],
            0);
}

TEST_F(Referee, NewSitesAreNotTrainedOn) {
  succeeds(study(R"("test_on": "new-sites",)") + three_sites());
  const std::string sites =
      Json::parse(succeeds({"explain", dir_.write("m", first_model("s")), "--json"}))["sites"].dump();
  EXPECT_EQ(results()["site"], "b");
  EXPECT_EQ(sites, R"(["a","c"])");
  EXPECT_THAT(refusal(study() + kSample + Words{"--test-on", "new-sites"}), HasSubstr("100 km apart"));
}

TEST_F(Referee, TrainingDaysEndWhereTheTestRowsStart) {
  const fs::path config = dir_.write(
      "d.json", R"({"seeds": 1, "arms": {"a": {"model": "linear", "leads": 1, "training_days": 20}}})");
  succeeds(Words{"ablate", "-c", config, "-o", dir_ / "s"} + kSample);
  const Words evaluate = Words{"evaluate", dir_.write("m", first_model("s")), "--json"} + kSample;
  EXPECT_NEAR(Json::parse(succeeds(evaluate + Words{"--from", "2001-10-01"}))["trained_rows"], 20 * 24, 24);
  EXPECT_EQ(Json::parse(succeeds(evaluate + Words{"--from", results()["from"]}))["trained_rows"], 0);
}

TEST_F(Referee, ASweepNamesItsKeyAndIsDrawn) {
  const Words command = Words{"ablate", "-o", dir_ / "s", "--seeds", "2", "--set", "model=linear"} + kSample;
  EXPECT_THAT(succeeds(command + Words{"--sweep", "features.window=24, 2"}),
              HasSubstr(R"("window 2" against "window 24": )"));
  EXPECT_EQ(read_json(dir_ / "s/manifest.json")["configs"]["window 2"]["features"]["window"], 2);
  EXPECT_TRUE(fs::exists(dir_ / "s/figures/error-against-window.svg"));
  EXPECT_THAT(refusal(command + Words{"--sweep", "features.window=a,b"}), HasSubstr("two or more numbers"));
}

TEST_F(Referee, TuningLeavesASweptKeyAlone) {
  succeeds(Words{"ablate", "-o", dir_ / "s", "--seeds", "1", "--tune", "3", "--sweep",
                 "network.dropout=0.05,0.07"} +
           kSample + kTiny);
  std::set<double> rates;
  for (const fs::path& trial : records(dir_ / "s/trials") | std::views::keys) {
    rates.insert(read_json(dir_ / "s/trials" / trial)["config"]["network"]["dropout"].get<double>());
  }
  EXPECT_THAT(rates, ::testing::ElementsAre(0.05, 0.07));
}

TEST_F(Referee, NewResultsRemoveTheOldFiguresButNotTheUsers) {
  succeeds(study() + kSample + Words{"--score-leads", "1,2"});
  ASSERT_TRUE(fs::exists(dir_ / "s/figures/all-comparisons-lead-2.svg"));
  const fs::path own = dir_.write("s/figures/mine.svg", "mine");
  succeeds(study() + kSample);
  EXPECT_FALSE(fs::exists(dir_ / "s/figures/all-comparisons-lead-2.svg"));
  EXPECT_FALSE(fs::exists(dir_ / "s/tables/lead-2/arms.csv"));
  EXPECT_TRUE(fs::exists(own));
}

TEST_F(Referee, ThePapersStudyLeavesOutAndNamesWhatAFileLacks) {
  std::string text = "period_end,ghi\n";
  const std::string sample = sample_days(0, 40);
  std::istringstream lines(sample.substr(sample.find('\n') + 1));
  for (std::string line; std::getline(lines, line);) {
    text += line.substr(0, line.find(',', line.find(',') + 1)) + '\n';
  }
  const Words data = Words{dir_.write("ghi.csv", text)} + kGreensboro + kTiny;
  EXPECT_THAT(succeeds(Words{"ablate", "-c", "paper-ablation", "--seeds", "1", "-o", dir_ / "s"} + data),
              HasSubstr("do without them: dhi, dni, relative_humidity, temp_air"));
  EXPECT_THAT(refusal(Words{"train", "-c", "paper", "-o", dir_ / "m"} + data),
              HasSubstr("'dni' needs values of dni"));

  // Three features read DNI, and a window that lacks it counts once.
  succeeds(Words{"train", "--set", "model=linear", "--leads", "1", "-o", dir_ / "m"} + kSample);
  EXPECT_THAT(succeeds(Words{"evaluate", dir_ / "m", dir_ / "ghi.csv"} + kGreensboro),
              HasSubstr("did without dni in 100% of"));
}

TEST_F(Referee, VerifyAndAStudyAgreeOnForecastsFromOutside) {
  const Words forecasts{"--forecast", "Ours=" + forecasts_of("linear"), "--forecast",
                        "other=" + forecasts_of("smart_persistence")};
  const Json verified =
      Json::parse(succeeds(Words{"verify", "--json", "--from", "2001-05-01"} + forecasts + kSample));
  const Json& second = verified["comparisons"][1];
  EXPECT_THAT((std::vector{second["a"], second["b"], second["lead"], second["verdict"]}),
              ::testing::ElementsAre("Ours", "other", 2, "worse"));
  EXPECT_NEAR(verified["comparisons"][0]["difference"],
              verified["scores"][1]["rmse"].get<double>() - verified["scores"][0]["rmse"].get<double>(),
              1e-6);

  const Words command = study(R"("comparisons": [["Ours", "other"]],)") + kSample + forecasts +
                        Words{"--test-from", "2001-05-01", "--seeds", "2"};
  succeeds(command + Words{"--score-leads", "2"});
  for (const char* key : {"difference", "low", "high"}) {
    EXPECT_NEAR(results()["comparisons"][0][key], second[key], 1e-6) << key;
  }
  EXPECT_THAT(refusal(command + Words{"--score-leads", "4"}), HasSubstr("no forecast at lead 4"));
  EXPECT_THAT(results()["notes"].dump(), HasSubstr("It has no forecast for"));
  EXPECT_THAT(refusal(Words{"verify", "--forecast", "cliper=" + (dir_ / "linear.csv").string()} + kSample),
              HasSubstr("name of a reference"));
}

}  // namespace
}  // namespace heliocast::testing
