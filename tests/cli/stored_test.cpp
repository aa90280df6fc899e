// What earlier releases wrote must open, and give the same numbers.

#include "support/commands.h"

namespace heliocast::testing {
namespace {

namespace fs = std::filesystem;

// scripts/make_stored_models.sh made the folders.
class StoredModels : public ::testing::TestWithParam<std::tuple<std::string, std::string>> {};

TEST_P(StoredModels, GiveTheirStoredForecasts) {
  const auto& [format, kind] = GetParam();
  const fs::path folder = source_dir() / "tests/stored" / format;
  const Result result = run({"forecast", folder / (kind + ".model"), "--sites", folder / "sites.csv", "--all",
                             "--from", "2001-06-17T20:00Z", "--until", "2001-06-18T03:00Z"});
  ASSERT_EQ(result.code, 0) << result.err;
  const std::vector<CsvRow> stored = parse_csv(contents(folder / (kind + ".csv")));
  const std::vector<CsvRow> today = parse_csv(result.out);
  ASSERT_EQ(today.size(), stored.size());
  for (std::size_t row = 0; row < stored.size(); ++row) {
    for (const auto& [name, cell] : stored[row]) {
      if (name.ends_with("ghi") || ::testing::Value(name, ::testing::MatchesRegex("p[0-9]+"))) {
        EXPECT_NEAR(std::stod(today[row].at(name)), std::stod(cell), 0.05) << row << ' ' << name;
      } else {
        EXPECT_EQ(today[row].at(name), cell);
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(All, StoredModels,
                         ::testing::Combine(::testing::Values("format1", "format2", "format3"),
                                            ::testing::Values("blend", "paper-attention", "transformer",
                                                              "linear", "cliper", "known-columns",
                                                              "two-sites")));

/// Collects a copy of a stored study, and expects the results that it has.
void expect_stored_results(const std::string& name, const Words& options) {
  const TempDir dir;
  const fs::path stored = source_dir() / "tests/stored" / name;
  fs::copy(stored, dir / "s", fs::copy_options::recursive);
  fs::remove(dir / "s/results.json");
  const std::string out =
      succeeds(Words{"ablate", "-c", stored / "study.json", "-o", dir / "s", "--collect"} + options);
  EXPECT_THAT(out, ::testing::HasSubstr("made by heliocast 0.1.0"));
  const Json now = numbers(dir / "s");
  const Json then = numbers(stored);
  for (const auto& [key, value] : then.items()) {
    if (value.is_number()) {
      EXPECT_NEAR(now.at(key), value, 1e-3) << key;
    } else if (!key.starts_with("/notes") && !key.ends_with("/answer")) {
      EXPECT_EQ(now.at(key), value) << key;
    }
  }
}

// scripts/make_stored_study.sh made the folder.
TEST(StoredStudies, GiveTheirNumbersWithoutTraining) {
  expect_stored_results("study", kSample + Words{"--until", "2001-03-01"});
}

// Its sites cover different days, and its options are read otherwise in a new study.
TEST(StoredStudies, AreCollectedAsTheyWereMade) {
  expect_stored_results("pooled-study", {"--sites", source_dir() / "tests/stored/pooled-study/sites.csv",
                                         "--leads", "2", "--set", "features.remove=time"});
}

TEST(StoredStudies, AreTrainedAgainUnlessTheyAreCollected) {
  const TempDir dir;
  const fs::path stored = source_dir() / "tests/stored/study";
  fs::copy(stored, dir / "s", fs::copy_options::recursive);
  const std::string out = succeeds(
      Words{"ablate", "-c", stored / "study.json", "-o", dir / "s", "--until", "2001-03-01"} + kSample);
  EXPECT_THAT(out, ::testing::Not(::testing::HasSubstr("made by")));
  EXPECT_EQ(records(dir / "s/runs").size(), 2 * records(stored / "runs").size());
}

TEST(StoredModel, CanBeContinued) {
  const TempDir dir;
  succeeds(
      Words{"train", "--init", stored_model("blend"), "--until", "2001-06-15", "-o", dir / "next.model"} +
      kSample);
  const Json scores = Json::parse(succeeds(
      Words{"evaluate", dir / "next.model", "--from", "2001-06-14", "--until", "2001-07-01", "--json"} +
      kSample));
  EXPECT_EQ(scores["trained_rows"], 24);
}

}  // namespace
}  // namespace heliocast::testing
