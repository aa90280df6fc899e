// What earlier releases wrote must open, and give the same numbers.

#include "support/csv.h"
#include "support/program.h"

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
                         ::testing::Combine(::testing::Values("format1"),
                                            ::testing::Values("blend", "paper-attention", "transformer",
                                                              "linear", "cliper", "known-columns",
                                                              "two-sites")));

}  // namespace
}  // namespace heliocast::testing
