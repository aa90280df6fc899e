#include <csignal>
#include <map>
#include <thread>

#include <sys/resource.h>
#include <nlohmann/json.hpp>

#include "support/csv.h"
#include "support/program.h"

namespace heliocast::testing {
namespace {

using ::testing::HasSubstr;
using Arguments = std::vector<std::string>;

class Commands : public ::testing::Test {
 protected:
  /// A file of the sample's rows from `first`.
  std::string excerpt(const std::string& name, std::size_t first, std::size_t count) const {
    std::string text = sample_[0] + '\n';
    for (std::size_t row = first; row < first + count; ++row) {
      text += sample_.at(row + 1) + '\n';
    }
    return dir_.write(name, text);
  }

  Arguments training(const std::string& output, const std::string& epochs) const {
    return {"train",
            "--sites",
            source_dir() / "data/sites.csv",
            "--epochs",
            epochs,
            "--set",
            "model=network",
            "--threads",
            "1",
            "-o",
            dir_ / output};
  }

  static void wait_for(const Process& process, const std::string& words) {
    for (int tries = 0; tries < 6000 && process.log().find(words) == std::string::npos; ++tries) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  }

  TempDir dir_;
  std::vector<std::string> sample_ = split(contents(source_dir() / "data/greensboro.csv"), '\n');
  std::string model_ = source_dir() / "tests/stored/models/format1.model";
};

TEST_F(Commands, AStoredModelGivesTheNumbersItGave) {
  const std::vector<CsvRow> stored = parse_csv(contents(source_dir() / "tests/stored/format1.csv"));
  const std::vector<CsvRow> today = parse_csv(run({"forecast", model_, excerpt("day.csv", 4000, 24)}).out);
  ASSERT_EQ(today.size(), 24);
  for (std::size_t row = 0; row < stored.size(); ++row) {
    EXPECT_EQ(today[row].at("source"), "model");
    for (const char* name : {"ghi", "clear_sky_ghi", "p10", "p50", "p90"}) {
      EXPECT_NEAR(std::stod(today[row].at(name)), std::stod(stored[row].at(name)), 0.1) << row << name;
    }
  }
}

TEST_F(Commands, ALiveForecastIsTheLastOfAll) {
  const std::string all = run({"forecast", model_, excerpt("day.csv", 3900, 134), "--all"}).out;
  const Result live = run({"forecast", model_, excerpt("day.csv", 4010, 24)});
  EXPECT_THAT(all, ::testing::EndsWith(live.out.substr(live.out.find('\n'))));
  EXPECT_THAT(live.err, HasSubstr("the last usable interval ended at 2001-06-18T07:00:00Z"));
}

TEST_F(Commands, EvaluateAgreesWithScoresFromTheForecasts) {
  const std::string data = excerpt("data.csv", 4000, 400);
  std::map<std::string, CsvRow> observed;
  for (const CsvRow& row : parse_csv(run({"features", data, "--lat", "36.1", "--lon", "-79.95"}).out)) {
    observed[row.at("period_start")] = row;
  }
  double squares = 0;
  double count = 0;
  for (const CsvRow& row : parse_csv(run({"forecast", model_, data, "--all"}).out)) {
    const auto truth = observed.find(row.at("period_start"));
    if (row.at("lead") == "3" && truth != observed.end() &&
        std::stod(truth->second.at("solar_zenith")) < 85) {
      squares += std::pow(std::stod(row.at("ghi")) - std::stod(truth->second.at("ghi")), 2);
      ++count;
    }
  }
  const auto scores = nlohmann::json::parse(run({"evaluate", model_, data, "--json"}).out).at("scores");
  const auto score = std::ranges::find_if(scores, [](const auto& one) {
    return one["model"] == "model" && one["lead"] == 3 && one["rows"] == "day";
  });
  ASSERT_NE(score, scores.end());
  EXPECT_EQ((*score)["n"], count);
  EXPECT_NEAR((*score)["rmse"], std::sqrt(squares / count), 0.01);
}

TEST_F(Commands, ABadSiteCostsOnlyItself) {
  excerpt("good.csv", 4000, 30);
  excerpt("short.csv", 4020, 10);
  dir_.write("garbled.csv", "\x01\x02 nothing\n");
  const auto list =
      dir_.write("sites.csv",
                 "site,file,lat,lon\n=good,good.csv,36.1,-79.95\nshort,short.csv,36.1,-79.95\n"
                 "garbled,garbled.csv,36.1,-79.95\ngone,gone.csv,36.1,-79.95\ntypo,good.csv,361,-79.95\n");
  const auto sources = [&](Arguments arguments) {
    arguments.insert(arguments.begin(),
                     {"forecast", model_, "--sites", list, "--status", dir_ / "status.json"});
    const Result result = run(arguments);
    EXPECT_EQ(result.code, 3);
    EXPECT_THAT(result.out, HasSubstr("\n'=good,2001-06-18T03:00:00Z"));
    const auto status = nlohmann::json::parse(contents(dir_ / "status.json"));
    std::string found;
    for (const auto& site : status.at("sites")) {
      found += site.at("source").dump() + ' ';
      EXPECT_EQ(site.at("problem").is_null(), site.at("source") == "model");
    }
    return found;
  };
  EXPECT_EQ(sources({}), R"("model" "cliper" null null null )");
  EXPECT_EQ(sources({"--issue", "2001-06-18T03:20Z"}),
            R"("model" "cliper" "climatology" "climatology" null )");
}

TEST_F(Commands, BadInputLeavesTheOldOutput) {
  const std::string day = excerpt("day.csv", 4000, 24);
  const std::string old = contents(source_dir() / "tests/stored/format1.csv");
  const std::string output = dir_.write("out.csv", old);
  const std::string cut = dir_.write("cut.model", contents(model_).substr(0, 5000));
  for (const auto& [arguments, words] : std::map<Arguments, std::string>{
           {{"forecast", cut, day, "-o", output}, "cut off"},
           {{"forecast", model_, dir_.write("empty.csv", ""), "-o", output}, "empty.csv"},
           {{"forecast", model_, output, "-o", output}, "also an input"},
           {{"forecast", model_, day, "--step", "15min", "-o", output}, "the model's step is 1h"},
           {{"train", day, "--set", "trainig.epochs=1", "-o", output}, "'trainig'"},
           {{"train", day, "--init", model_, "--leads", "3", "-o", output}, "must stay"}}) {
    const Result result = run(arguments);
    EXPECT_EQ(result.code, 2) << words;
    EXPECT_THAT(result.err, HasSubstr(words));
    EXPECT_EQ(contents(output), old);
  }
}

TEST_F(Commands, AFailedWriteLeavesTheOldOutput) {
  const std::string old = contents(source_dir() / "tests/stored/format1.csv");
  const Arguments arguments{"forecast", model_, excerpt("data.csv", 4000, 200),
                            "--all",    "-o",   dir_.write("out.csv", old)};
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{20000, usual.rlim_max};
  setrlimit(RLIMIT_FSIZE, &small);
  const Process process(arguments);
  setrlimit(RLIMIT_FSIZE, &usual);
  EXPECT_EQ(process.wait().code, 1);
  EXPECT_EQ(contents(dir_ / "out.csv"), old);
}

TEST_F(Commands, InterruptedTrainingKeepsItsBestAndResumesExactly) {
  Arguments arguments = training("site.model", "4");
  arguments.insert(arguments.end(),
                   {"--set", "model=blend", "--set", "networks=2", "--set", "trees.rounds=5"});
  dir_.write("site.model", contents(model_));
  const Process process(arguments);
  wait_for(process, "network2 epoch 1");
  process.signal(SIGINT);
  EXPECT_EQ(process.wait().code, 130);
  EXPECT_TRUE(contents(dir_ / "site.model") == contents(model_));
  EXPECT_EQ(run({"forecast", dir_ / "site.model.partial", excerpt("day.csv", 4000, 24)}).code, 0);

  EXPECT_THAT(run(arguments).err, HasSubstr("network1: resumed after epoch 4"));
  const std::string resumed = contents(dir_ / "site.model");
  EXPECT_FALSE(exists(dir_ / "site.model.resume"));
  EXPECT_THAT(run(arguments).err, ::testing::Not(HasSubstr("resumed")));
  EXPECT_TRUE(contents(dir_ / "site.model") == resumed);
}

TEST_F(Commands, ExplainListsLayersAndAttention) {
  Arguments arguments = training("attention.model", "1");
  arguments.insert(arguments.end(), {"--leads", "1", "--set", "network.attention=true"});
  ASSERT_EQ(run(arguments).code, 0);
  const Result result = run(
      {"explain", dir_ / "attention.model", excerpt("data.csv", 4000, 99), "--issue", "2001-06-19T17:00Z"});
  EXPECT_THAT(result.out, ::testing::AllOf(HasSubstr("query 64x64"), HasSubstr("recent_level"),
                                           HasSubstr("Distance from uniform")));
}

TEST_F(Commands, EachHelpEndsWithAnExample) {
  for (const std::string name : {"inspect", "features", "train", "forecast", "evaluate", "verify", "ablate",
                                 "tune", "explain", "fetch"}) {
    EXPECT_THAT(run({name, "--help"}).out, HasSubstr("Example:\n  heliocast " + name));
  }
}

}  // namespace
}  // namespace heliocast::testing
