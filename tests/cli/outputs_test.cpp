// No command loses a user's file, or writes another format than its output's name says.

#include <sys/stat.h>

#include "support/commands.h"

namespace heliocast::testing {
namespace {

using ::testing::HasSubstr;

class Outputs : public ::testing::Test {
 protected:
  TempDir dir_;
  const std::string data_ = dir_.write("data.csv", sample_days(160, 20));
  const Words forecast_{"forecast", stored_model("linear"), data_};
  const Words evaluate_{"evaluate", stored_model("linear"), data_};
  /// Each command, up to the option that names an output.
  const std::map<std::string, Words> commands_{
      {"model", Words{"train", data_, "--set", "model=linear"} + kGreensboro + Words{"-o"}},
      {"forecasts", forecast_ + Words{"-o"}},
      {"status", forecast_ + Words{"--status"}},
      {"features", Words{"features", data_} + kGreensboro + Words{"-o"}},
      {"scores", evaluate_ + Words{"-o"}},
      {"report", evaluate_ + Words{"--report"}}};
};

TEST_F(Outputs, EachReplacesItsOwnKindAndNoOther) {
  dir_.write("observations", sample_days(0, 2));
  for (const auto& [kind, command] : commands_) {
    succeeds(command + Words{dir_.write(kind, "")});
    succeeds(command + Words{dir_ / kind});
  }
  for (const auto& [kind, command] : commands_) {
    for (const std::string other :
         {"observations", "model", "forecasts", "status", "features", "scores", "report"}) {
      if (other != kind) {
        const std::string before = contents(dir_ / other);
        EXPECT_THAT(refusal(command + Words{dir_ / other}), HasSubstr("is not replaced"))
            << kind << " over " << other;
        EXPECT_TRUE(contents(dir_ / other) == before);
      }
    }
  }
}

TEST_F(Outputs, ScoresOfEveryFormatAreKnownAgain) {
  for (const char* format : {"json", "csv", "markdown", "latex", "text", "json"}) {
    succeeds(evaluate_ + Words{"--format", format, "-o", dir_ / "scores"});
  }
}

TEST_F(Outputs, NothingToWriteLeavesTheOldFile) {
  const std::string path = dir_ / "f.csv";
  succeeds(forecast_ + Words{"-o", path});
  const std::string good = contents(path);
  const std::string day = sample_days(160, 1);
  const std::string few = dir_.write("few.csv", day.substr(0, day.find("T20:00") - 10));
  EXPECT_THAT(refusal({"forecast", stored_model("linear"), few, "--all", "-o", path}),
              HasSubstr("nothing to write"));
  EXPECT_EQ(contents(path), good);
  EXPECT_THAT(refusal(Words{"features", data_, "--from", "2005"} + kGreensboro),
              HasSubstr("no rows between"));
}

TEST_F(Outputs, TheEndingChoosesTheFormatOrIsRefused) {
  succeeds(forecast_ + Words{"--all", "-o", dir_ / "f.json"});
  const Json objects = read_json(dir_ / "f.json")["forecasts"];
  const std::vector<CsvRow> rows = parse_csv(succeeds(forecast_ + Words{"--all"}));
  ASSERT_EQ(objects.size(), rows.size());
  for (const auto& [name, cell] : rows[40]) {
    const Json& value = objects[40].at(name);
    EXPECT_EQ(value, value.is_string() ? Json(cell) : Json::parse(cell));
  }
  succeeds(evaluate_ + Words{"-o", dir_ / "s.json"});
  EXPECT_TRUE(read_json(dir_ / "s.json").contains("scores"));
  for (const Words& words :
       {forecast_ + Words{"-o", dir_ / "f.xlsx"}, forecast_ + Words{"--format", "json", "-o", dir_ / "g.csv"},
        evaluate_ + Words{"--report", dir_ / "r.pdf"}, commands_.at("model") + Words{dir_ / "new.csv"}}) {
    EXPECT_THAT(refusal(words), HasSubstr("its ending names"));
  }
}

TEST_F(Outputs, AReplacedFileKeepsItsOwnerAndMode) {
  const std::string path = dir_.write("f.csv", "");
  const bool is_root = geteuid() == 0;
  ASSERT_EQ(chown(path.c_str(), is_root ? 1234 : geteuid(), is_root ? 4321 : getegid()), 0);
  chmod(path.c_str(), 0640);
  struct stat before{};
  struct stat after{};
  stat(path.c_str(), &before);
  succeeds(forecast_ + Words{"-o", path});
  stat(path.c_str(), &after);
  EXPECT_NE(after.st_ino, before.st_ino);
  EXPECT_EQ(std::tie(after.st_uid, after.st_gid, after.st_mode),
            std::tie(before.st_uid, before.st_gid, before.st_mode));
}

}  // namespace
}  // namespace heliocast::testing
