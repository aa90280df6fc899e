// A study does what its options say, and never reports one training's results as another's.

#include "support/commands.h"

namespace heliocast::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

class StudyOptions : public ::testing::Test {
 protected:
  /// A study of linear models on two months, with `more` keys.
  Words study(const std::string& more) const {
    const fs::path config =
        dir_.write("c.json", R"({"seeds": 1, "base": {"model": "linear", "leads": 1}, )" + more + "}");
    return Words{"ablate", "-c", config, "-o", dir_ / "s", "--until", "2001-03-01"} + kSample;
  }

  [[nodiscard]] Json removed_from(const std::string& arm) const {
    return read_json(dir_ / "s/manifest.json")["configs"][arm]["features"]["remove"];
  }

  TempDir dir_;
};

TEST_F(StudyOptions, LeadsChoosesTheScoredLead) {
  EXPECT_THAT(succeeds(study(R"("arms": {"a": {}})") + Words{"--leads", "6"}),
              HasSubstr("Forecasting 6h ahead"));
}

TEST_F(StudyOptions, FeaturesToRemoveAddUp) {
  const Words command = study(R"("factors": {"f": {"all": {}, "dry": {"features.remove": "weather"}}},
                                 "arms": {"a": {}, "b": {"features.remove": ["levels"]}})");
  succeeds(command + Words{"--set", "features.remove=time"});
  EXPECT_THAT(removed_from("dry, b").get<Words>(),
              ::testing::UnorderedElementsAre("time", "weather", "levels"));
  EXPECT_THAT(refusal(command + Words{"--set", "features.remove=levels"}), HasSubstr("the same model"));
}

TEST_F(StudyOptions, SaysWhenArmsTurnOutTheSame) {
  EXPECT_THAT(succeeds(study(R"("arms": {"a": {}, "b": {"network.units": 9}})")),
              HasSubstr("gave the same forecasts"));
}

TEST_F(StudyOptions, PooledSitesAreSplitByTheCalendar) {
  const fs::path folder = source_dir() / "tests/stored/pooled-study";
  std::string list = "site,file,lat,lon\n";
  for (const auto& [name, days] : {std::pair{"short", 55}, {"long", 60}}) {
    list += fmt::format("{},{},36.1,-79.95\n", name, dir_.write(name, sample_days(0, days)).string());
  }
  succeeds(
      {"ablate", "--sites", dir_.write("sites.csv", list), "-c", folder / "study.json", "-o", dir_ / "s"});
  const Json results = read_json(dir_ / "s/results.json");
  EXPECT_EQ(results["sites"][0]["from"], results["sites"][1]["from"]);
  const std::string model = dir_ / "s" / results["arms"][0]["runs"][0]["models"][0].get<std::string>();
  const Json scores = Json::parse(
      succeeds({"evaluate", model, "--sites", dir_ / "sites.csv", "--from", results["from"], "--json"}));
  EXPECT_EQ(scores["trained_rows"], 0);
}

TEST_F(StudyOptions, RunsOfOtherCodeAreCollectedButNotReused) {
  const Words command = study(R"("arms": {"a": {}})");
  succeeds(command);
  const std::string name = records(dir_ / "s/runs").begin()->first;
  fs::rename(dir_ / "s/runs" / name, dir_ / "s/runs" / (name.substr(0, 16) + "-0.0.9-r7-fp32.json"));
  EXPECT_THAT(succeeds(command + Words{"--collect"}), HasSubstr("(0.0.9-r7-fp32)"));
  EXPECT_EQ(records(dir_ / "s/runs").size(), 1);
  EXPECT_THAT(succeeds(command), ::testing::Not(HasSubstr("0.0.9")));
  EXPECT_EQ(records(dir_ / "s/runs").size(), 2);
}

TEST_F(StudyOptions, StudiesOfOtherDataGetFoldersOfTheirOwn) {
  const fs::path config =
      dir_.write("c.json", R"({"seeds": 1, "arms": {"a": {"model": "linear", "leads": 1}}})");
  const fs::path before = fs::current_path();
  fs::current_path(dir_ / ".");
  for (const std::size_t first : {0, 100, 0, 100}) {
    succeeds(Words{"ablate", dir_.write("2005.csv", sample_days(first, 30)), "-c", config} + kGreensboro);
  }
  fs::current_path(before);
  EXPECT_EQ(std::distance(fs::directory_iterator(dir_ / "runs"), {}), 2);
  EXPECT_THAT(read_json(dir_ / "runs/c-2005/results.json")["from"].dump(), HasSubstr("2001-01"));
}

TEST_F(StudyOptions, AnOptionNeverLosesToASiteListUnheard) {
  dir_.write("a.csv", sample_days(0, 3));
  const auto inspect = [&](const std::string& zones, const std::string& zone) {
    return run({"inspect", "--sites",
                dir_.write("sites.csv", "site,file,lat,lon,tz\na,a.csv,36.1,-79.95,-5\n" + zones), "--tz",
                zone});
  };
  EXPECT_EQ(inspect("", "-05:00").code, 0);
  EXPECT_EQ(inspect("", "UTC").code, 2);
  EXPECT_THAT(inspect("b,a.csv,36.1,-79.95,\n", "UTC").err, HasSubstr("--tz fills only the empty cells"));
}

}  // namespace
}  // namespace heliocast::testing
