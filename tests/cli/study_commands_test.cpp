#include <csignal>
#include <functional>
#include <map>
#include <ranges>
#include <thread>

#include <nlohmann/json.hpp>

#include "heliocast/core/json.h"
#include "support/commands.h"

namespace heliocast::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

class Studies : public ::testing::Test {
 protected:
  Words study(const std::string& folder, const std::string& config = "ablation") const {
    return Words{"ablate", "-o", dir_ / folder, "-c", config} + kSample + kTiny;
  }

  TempDir dir_;
};

TEST_F(Studies, AblateWritesResultsThatEvaluateReproduces) {
  const std::string out = succeeds(study("s") + Words{"--seeds", "2"});
  EXPECT_THAT(out, AllOf(HasSubstr("smart_persistence"),
                         ::testing::StartsWith(
                             "Forecasting 1h ahead, at greensboro (36.10°N 79.95°W), from 2001-02-20 to "
                             "2001-02-28:\n  \"physics\" against \"no physics\", with no attention: ")));
  const Json results = read_json(dir_ / "s/results.json");
  const Json& arms = results["arms"];
  ASSERT_EQ(arms.size(), 4);
  EXPECT_GT(arms[3]["parameters"], arms[2]["parameters"]);
  EXPECT_NEAR(results["comparisons"][3]["difference"],
              arms[3]["rmse"].get<double>() - arms[2]["rmse"].get<double>(), 1e-9);
  for (const char* file : {"report.html", "manifest.json", "tables/arms.csv", "tables/comparisons.tex",
                           "figures/all-comparisons.svg"}) {
    EXPECT_TRUE(fs::exists(dir_ / "s" / file)) << file;
  }

  EXPECT_THAT(out, HasSubstr(results["comparisons"][3]["answer"]));
  const std::string attender = arms[arms[3]["rmse"] < arms[1]["rmse"] ? 3 : 1]["name"];
  EXPECT_THAT(contents(dir_ / "s/report.html"),
              AllOf(HasSubstr("sites.csv, greensboro.csv"), HasSubstr("attention of &quot;" + attender)));

  const Json& kept = arms[3]["runs"][1];
  const Json scores =
      Json::parse(succeeds(Words{"evaluate", dir_ / "s" / kept["models"][0].get<std::string>(), "--json",
                                 "--from", results["from"], "--until", results["until"]} +
                           kSample));
  EXPECT_EQ(scores["trained_rows"], 0);
  EXPECT_EQ(scores["scores"][0]["n"], results["n"]);
  EXPECT_NEAR(scores["scores"][0]["rmse"], kept["rmse"], 0.01);

  for (const Json& arm : arms) {
    fs::resize_file(dir_ / "s" / arm["runs"][0]["models"][0].get<std::string>(), 100);
  }
  EXPECT_EQ(succeeds(study("s") + Words{"--seeds", "2"}), out);
}

TEST_F(Studies, KilledShardedAndGrownStudiesGiveAnUnbrokenOnesNumbers) {
  const Words three{"--seeds", "3"};
  succeeds(study("whole") + three + Words{"--threads", "3"});

  const Process doomed(study("killed") + three + Words{"--threads", "1"});
  for (int wait = 0; wait < 60000 && records(dir_ / "killed/runs").size() < 2; ++wait) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  doomed.signal(SIGKILL);
  doomed.wait();
  succeeds(study("killed") + three);
  EXPECT_EQ(numbers(dir_ / "killed"), numbers(dir_ / "whole"));

  succeeds(study("parts") + Words{"--seeds", "2", "--shard", "2/2"});
  const auto early = records(dir_ / "parts/runs");
  EXPECT_EQ(early.size(), 4);
  const Result incomplete = run(study("parts") + three + Words{"--collect"});
  EXPECT_EQ(incomplete.code, 1);
  EXPECT_THAT(incomplete.err, HasSubstr("8 of 12 tasks are missing"));
  succeeds(study("parts") + three + Words{"--shard", "1/2"});
  succeeds(study("parts") + three + Words{"--shard", "2/2"});
  EXPECT_EQ(numbers(dir_ / "parts"), numbers(dir_ / "whole"));
  EXPECT_THAT(records(dir_ / "parts/runs"), ::testing::IsSupersetOf(early));
}

TEST_F(Studies, DryRunCountsOnlyANewArmAndWritesNothing) {
  const fs::path one =
      dir_.write("one.json", R"({"base": {"leads": 1}, "seeds": 2, "arms": {"a": {"model": "linear"}}})");
  const fs::path two = dir_.write(
      "two.json",
      R"({"base": {"leads": 1}, "seeds": 2, "arms": {"b": {"model": "network"}, "a": {"model": "linear"}}})");
  EXPECT_THAT(succeeds(study("s", one) + Words{"--dry-run"}), HasSubstr("2 of 2 tasks"));
  EXPECT_FALSE(fs::exists(dir_ / "s"));
  succeeds(study("s", one));
  EXPECT_THAT(succeeds(study("s", two) + Words{"--dry-run"}),
              AllOf(HasSubstr("2 of 4 tasks"), HasSubstr("Estimated time")));
}

TEST_F(Studies, AblateCrossesSitesAndPoolsTheirRows) {
  dir_.write("a.csv", sample_days(0, 60));
  dir_.write("b.csv", sample_days(150, 60));
  const fs::path sites =
      dir_.write("sites.csv", "site,file,lat,lon\nwinter,a.csv,36.1,-79.95\n../<summer>,b.csv,36.1,-79.95\n");
  const fs::path config = dir_.write("c.json", R"({"base": {"leads": 2}, "lead": 2, "seeds": 2,
      "arms": {"=naive": {"model": "persistence"}, "linear": {"model": "linear"}}})");
  succeeds({"ablate", "--sites", sites, "-c", config, "-o", dir_ / "s"});
  const Json results = read_json(dir_ / "s/results.json");
  EXPECT_EQ(results["n"], results["sites"][0]["n"].get<int>() + results["sites"][1]["n"].get<int>());
  EXPECT_NEAR(results["arms"][0]["rmse"], results["references"][0]["rmse"], 0.01);
  EXPECT_EQ(results["comparisons"][0]["verdict"], "better");
  EXPECT_THAT(contents(dir_ / "s/tables/arms.csv"), HasSubstr("'=naive"));
  EXPECT_THAT(contents(dir_ / "s/report.html"), Not(HasSubstr("<summer>")));
}

TEST_F(Studies, AblateCanShareOneModelAmongSitesAndSplitThemByDate) {
  dir_.write("a.csv", sample_days(0, 60));
  const fs::path sites =
      dir_.write("sites.csv", "site,file,lat,lon\na,a.csv,36.1,-79.95\nb,a.csv,36.3,-79.95\n");
  const fs::path config = dir_.write(
      "c.json", R"({"pool_sites": true, "seeds": 1, "arms": {"a": {"model": "linear", "leads": 1}}})");
  succeeds({"ablate", "--sites", sites, "-c", config, "-o", dir_ / "s", "--test-from", "2001-02-10"});
  EXPECT_EQ(records(dir_ / "s/runs").size(), 1);
  EXPECT_EQ(read_json(dir_ / "s/results.json")["sites"][1]["from"], "2001-02-10T00:00:00Z");
}

TEST_F(Studies, AblateRefusesTestRowsThatItWouldTrainOn) {
  const fs::path config =
      dir_.write("c.json", R"({"seeds": 1, "arms": {"a": {"model": "linear", "leads": 1}}})");
  const Words command =
      Words{"ablate", dir_.write("a.csv", sample_days(0, 60)), "-c", config, "-o", dir_ / "s",
            "--test", dir_.write("b.csv", sample_days(50, 30))} +
      kGreensboro;
  EXPECT_THAT(refusal(command),
              AllOf(HasSubstr("240 of the test rows"), HasSubstr("--until 2001-02-20T05:00:00Z")));
  succeeds(command + Words{"--until", "2001-02-20T05:00:00Z"});
  EXPECT_THAT(contents(dir_ / "s/report.html"), ContainsRegex("Test data</dt>\n<dd>b.csv<.*<dd>a.csv<"));
}

TEST_F(Studies, RunsOutlastNewRowsButNotChangedOnes) {
  const fs::path config =
      dir_.write("c.json", R"({"seeds": 1, "arms": {"a": {"model": "linear", "leads": 1}}})");
  const auto runs_after = [&](const std::string& data) {
    succeeds(Words{"ablate", dir_.write("a.csv", data), "-c", config, "-o", dir_ / "s", "--test-from",
                   "2001-02-01", "--until", "2001-02-15"} +
             kGreensboro);
    return records(dir_ / "s/runs").size();
  };
  const auto without_day = [](std::size_t day) {
    const std::string rest = sample_days(day + 1, 60 - day);
    return sample_days(0, day) + rest.substr(rest.find('\n') + 1);
  };
  EXPECT_EQ(runs_after(sample_days(0, 50)), 1);
  EXPECT_EQ(runs_after(sample_days(0, 60)), 1);
  EXPECT_EQ(runs_after(without_day(10)), 2);
  EXPECT_EQ(runs_after(without_day(40)), 3);
}

TEST_F(Studies, AFolderOfTheUsersOwnFilesIsNotWrittenOver) {
  fs::create_directory(dir_ / "s");
  for (const auto& [command, name] : {std::pair{"ablate", "s/report.html"}, {"tune", "s/config.json"}}) {
    const fs::path own = dir_.write(name, "mine");
    EXPECT_THAT(refusal(Words{command, "-o", dir_ / "s"} + kSample + kTiny), HasSubstr(name));
    EXPECT_EQ(contents(own), "mine");
    fs::remove(own);
  }
}

TEST_F(Studies, AblateNamesWhatIsWrongWithAStudy) {
  for (const auto& [json, words] : std::map<std::string, std::string>{
           {R"({"arm": {}})", "unknown key 'arm'"},
           {R"({"arms": [1]})", "write 'arms'"},
           {R"({"arms": {"a": {"network.unit": 3}}})", "network.unit"},
           {R"({"arms": {"a": {"seed": 77}}})", "share their step and seed"},
           {R"({"arms": {"a": {}}, "seeds": -1})", "'seeds' must be"},
           {R"({"arms": {"a": {"leads": 1}}, "lead": 2})", "scores lead 2"},
           {R"({"arms": {"a": {}}, "comparisons": [["a", "b"]]})", "no arm is named \"b\""},
           {R"({"arms": {"a": {"search": [{"key": "x", "low": 1, "high": 2}]}}})",
            "'x' is not a config key"}}) {
    EXPECT_THAT(refusal(study("s", dir_.write("bad.json", json))),
                AllOf(HasSubstr("bad.json"), HasSubstr(words)));
  }
  EXPECT_THAT(refusal(study("s") + Words{"--shard", "3/2"}), HasSubstr("I/N"));
  EXPECT_THAT(refusal(study("s", "paper")), HasSubstr("one model's config"));
  EXPECT_THAT(refusal(study("s") + Words{"--test-from", "2000"}), HasSubstr("no rows to train on"));
  fs::create_directory(dir_ / "s");
  dir_.write("s/manifest.json", R"({"heliocast_study_format": 99})");
  EXPECT_THAT(refusal(study("s")), HasSubstr("format 99"));
}

TEST_F(Studies, TheBuiltInStudiesAreValid) {
  for (const auto& [name, tasks] : {std::pair{"ladder", "55 of 55"},
                                    {"paper-ablation", "15 of 15"},
                                    {"attention", "2 of 2"},
                                    {"attention-paper", "2 of 2"},
                                    {"attention-penalty", "27 of 27"},
                                    {"attention-data", "27 of 27"},
                                    {"physics-data", "6 of 6"},
                                    {"physics-new-sites", "40 of 40"}}) {
    EXPECT_THAT(
        run(Words{"ablate", "-o", dir_ / name, "-c", name, "--collect", "--test-on", "last"} + kSample).err,
        HasSubstr(tasks));
  }
}

TEST_F(Studies, TuneResumesAndIgnoresTheThreadCount) {
  const auto tune = [&](const std::string& folder, const char* trials, const char* threads) {
    succeeds(Words{"tune", "-o", dir_ / folder, "--trials", trials, "--threads", threads, "--leads", "1"} +
             kSample + kTiny + Words{"--set", "training.epochs=3"});
    return records(dir_ / folder / "trials");
  };
  const auto whole = tune("whole", "10", "1");
  const auto early = tune("parts", "5", "3");
  const auto later = tune("parts", "10", "2");
  EXPECT_THAT(later, ::testing::IsSupersetOf(early));
  EXPECT_TRUE(std::ranges::equal(whole | std::views::keys, later | std::views::keys));
  EXPECT_EQ(contents(dir_ / "parts/config.json"), contents(dir_ / "whole/config.json"));
  succeeds(Words{"train", "-c", dir_ / "whole/config.json", "-o", dir_ / "m", "--until", "2001-03-01",
                 "--set", "model=network"} +
           kSample);
}

TEST_F(Studies, TuneStopsHopelessTrialsAndOutlivesFailedOnes) {
  const auto outcomes = [&](const std::string& name, const std::string& range) {
    const fs::path config = dir_.write(name + ".json", R"({"leads": 1, "search": [)" + range + "]}");
    return succeeds(Words{"tune", "-c", config, "-o", dir_ / name, "--trials", "8"} + kSample + kTiny +
                    Words{"--set", "training.epochs=6"});
  };
  EXPECT_THAT(outcomes("slow", R"({"key": "training.learning_rate", "low": 1e-3, "high": 30, "log": true})"),
              HasSubstr("stopped early"));
  EXPECT_THAT(
      outcomes("wild", R"({"key": "training.learning_rate", "low": 1e20, "high": 1e30, "log": true})"),
      AllOf(HasSubstr("failed"), HasSubstr("Trial 1 is the best")));
}

TEST_F(Studies, TuneMovesThePenaltyThatTheConfigUses) {
  const auto table = [&](const std::string& config) {
    return succeeds(Words{"tune", "-c", config, "-o", dir_ / config, "--trials", "1", "--leads", "1"} +
                    kSample + kTiny);
  };
  EXPECT_THAT(table("default"), AllOf(HasSubstr("training.weight_decay"), Not(HasSubstr("training.l2"))));
  EXPECT_THAT(table("paper"), AllOf(HasSubstr("training.l2"), Not(HasSubstr("training.weight_decay"))));
}

TEST_F(Studies, AblateGivesEachArmTheSameTuning) {
  succeeds(study("s") + Words{"--seeds", "2", "--tune", "2"});
  EXPECT_EQ(records(dir_ / "s/trials").size(), 4 * 2);
  EXPECT_EQ(records(dir_ / "s/runs").size(), 4 * 2);
}

class Scoring : public Studies {
 protected:
  void SetUp() override {
    succeeds(Words{"train", "-o", model_, "--until", "2001-04-05", "--set", "model=linear", "--leads", "3"} +
             kSample);
  }

  const std::string model_ = dir_ / "m";
  const Words april_ = kSample + Words{"--from", "2001-04-05", "--until", "2001-05-01"};
};

TEST_F(Scoring, EvaluateSaysWhenRowsWereTrainedOn) {
  EXPECT_THAT(succeeds(Words{"evaluate", model_} + kSample), HasSubstr("was trained on"));
  EXPECT_THAT(succeeds(Words{"evaluate", model_, "--json"} + kSample), HasSubstr("was trained on"));
  EXPECT_THAT(succeeds(Words{"evaluate", model_, "--report", dir_ / "r.html"} + april_),
              AllOf(HasSubstr("ch_peen"), Not(HasSubstr("trained on"))));
  EXPECT_THAT(contents(dir_ / "r.html"), HasSubstr("<svg"));
  EXPECT_THAT(refusal(Words{"evaluate", model_, "--report", model_} + april_), HasSubstr("also an input"));
}

TEST_F(Scoring, FailUnderSetsTheExitCode) {
  const Words command = Words{"evaluate", model_} + april_;
  EXPECT_EQ(run(command + Words{"--fail-under", "skill=-50%"}).code, 0);
  EXPECT_EQ(run(command + Words{"--fail-under", "skill=0.9"}).code, 1);
  EXPECT_EQ(run(Words{"evaluate", model_, "--fail-under", "skill=-50%"} + kSample).code, 1);
  EXPECT_THAT(refusal(command + Words{"--fail-under", "rmse=3"}), HasSubstr("skill=X"));
  EXPECT_THAT(refusal(command + Words{"--fail-under", "skill=5"}), HasSubstr("write skill=5%"));
}

TEST_F(Scoring, VerifyOfOurForecastFileAgreesWithEvaluate) {
  succeeds(Words{"forecast", model_, "--all", "-o", dir_ / "f.csv"} + april_);
  const Json direct = Json::parse(succeeds(Words{"evaluate", model_, "--json"} + april_));
  const Json filed = Json::parse(succeeds(Words{"verify", "--forecast", dir_ / "f.csv", "--json"} + kSample));
  ASSERT_EQ(filed["scores"].size(), direct["scores"].size());
  for (std::size_t index = 0; index < direct["scores"].size(); ++index) {
    const Json& score = direct["scores"][index];
    EXPECT_EQ(filed["scores"][index]["n"], score["n"]);
    EXPECT_NEAR(filed["scores"][index]["rmse"], score["rmse"], score["model"] == "model" ? 0.02 : 1e-9)
        << score;
  }
  EXPECT_NEAR(filed["quantile_scores"][0]["crps"], direct["quantile_scores"][0]["crps"], 0.1);
}

TEST_F(Studies, VerifyScoresAVendorsFileOnItsOwnClock) {
  // The sample has 835 and 926 W/m² in the hours that end at 11:00 and 12:00 that day, at UTC-5.
  const fs::path file = dir_.write("v.csv", "When;Sun\n2001-06-10 15:00;842\n2001-06-10 16:00;927\n");
  const Words command =
      Words{"verify",           "--forecast", file,    "--forecast-column", "ghi=Sun", "--forecast-tz", "UTC",
            "--forecast-label", "start",      "--json"} +
      kSample;
  const Json result = Json::parse(succeeds(command));
  EXPECT_EQ(result["scores"][0]["n"], 2);
  EXPECT_NEAR(result["scores"][0]["rmse"], 5, 1e-6);
  EXPECT_THAT(result["notes"].dump(), AllOf(HasSubstr("count as lead 1"), HasSubstr("before the forecasts")));
  const fs::path other = dir_.write("w.csv", "When;Sun\n2001-06-10 15:00;1\n2001-06-10 16:00;927\n");
  EXPECT_THAT(refusal(command + Words{"--forecast", other}), HasSubstr("give different forecasts"));
  EXPECT_THAT(refusal(command + Words{"--until", "2001-02-01"}), HasSubstr("nothing to score"));
}

class QuarterHours : public Studies {
 protected:
  /// Four hours of forecasts that are 1 W/m² too low. `cell(quarter)` fills the column `more`.
  fs::path table(const std::string& name, const std::string& more,
                 const std::function<std::string(int)>& cell) {
    std::string text = "period_start,ghi,forecast," + more + '\n';
    for (int quarter = 0; quarter < 16; ++quarter) {
      text += fmt::format("{},{},{},{}\n", stamp(quarter), 500 + quarter, 499 + quarter, cell(quarter));
    }
    return dir_.write(name, text);
  }

  static std::string stamp(int quarter) {
    return fmt::format("2024-06-01T{}:{:02}Z", 15 + quarter / 4, quarter % 4 * 15);
  }

  static Words verify(const fs::path& observed, const fs::path& forecasts) {
    return Words{"verify", observed, "--forecast", forecasts, "--json"} + kGreensboro;
  }

  const fs::path fine_ = table("fine.csv", "remark", [](int) { return ""; });
  const fs::path hourly_ = dir_.write(
      "hourly.csv",
      fmt::format("period_start,ghi\n{},400\n{},501.5\n{},505.5\n", stamp(-4), stamp(0), stamp(4)));
};

TEST_F(QuarterHours, VerifyScoresAtTheForecastsOwnStep) {
  for (const fs::path& file : {fine_, table("issued.csv", "issue_time", stamp),
                               table("led.csv", "lead_hours", [](int) { return "0.25"; })}) {
    const std::string out = succeeds(verify(fine_, file));
    const Json score = Json::parse(out)["scores"][0];
    EXPECT_GE(score["n"], 15) << file;
    EXPECT_EQ(score["lead"], 1) << file;
    EXPECT_EQ(score["rmse"], 1) << file;
    EXPECT_EQ(out, succeeds(verify(fine_, file) + Words{"--step", "15min"}));
  }
}

TEST_F(QuarterHours, VerifyAveragesUnaskedOnlyWithinOneIssue) {
  EXPECT_THAT(refusal(verify(hourly_, fine_)),
              AllOf(HasSubstr("steps of 15min"), HasSubstr("give --step 1h")));
  EXPECT_THAT(
      succeeds(verify(hourly_, fine_) + Words{"--step", "1h"}),
      AllOf(HasSubstr("fair only if"), HasSubstr("includes the scored rows"), HasSubstr(R"("skill": null)")));
  EXPECT_EQ(run(verify(hourly_, fine_) + Words{"--step", "1h", "--fail-under", "skill=0"}).code, 1);
  refusal(verify(hourly_, table("rolling.csv", "issue_time", stamp)));
  const std::string out =
      succeeds(verify(hourly_, table("early.csv", "issue_time", [](int) { return "2024-06-01T14:20Z"; })));
  EXPECT_EQ(Json::parse(out)["scores"][0]["rmse"], 1);
  EXPECT_THAT(out, AllOf(HasSubstr("2 forecasts were issued within"), Not(HasSubstr("fair only if"))));
}

// The benchmark's authors give 69.6 W/m² (github.com/dazhiyang/tsfm-solar).
TEST_F(Studies, VerifyReproducesAPublishedScore) {
  if (real_data_dir().empty()) {
    GTEST_SKIP() << "needs HELIOCAST_REAL_DATA";
  }
  const fs::path folder = real_data_dir() / "data/surfrad";
  const Json result = Json::parse(succeeds(
      {"verify", folder / "bon_15min_qc.csv", "--lat", "40.05192", "--lon", "-88.37309", "--tz", "UTC",
       "--label", "end", "--column", "ghi=measured_GHI", "--forecast",
       folder / "bon_tabpfn_forecast_2024.csv", "--forecast-column", "ghi=pred_GHI_tabpfn_csky", "--json"}));
  EXPECT_NEAR(result["scores"][0]["rmse"], 69.6, 0.05);
}

}  // namespace
}  // namespace heliocast::testing
