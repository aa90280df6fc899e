#include <deque>

#include <nlohmann/json.hpp>

#include "support/program.h"
#include "support/server.h"
#include "support/sky.h"

namespace heliocast::testing {
namespace {

using Json = nlohmann::json;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string power_day(int year, int month, int day) {
  std::string text = fmt::format(
      "-BEGIN HEADER-\r\nNASA/POWER Hourly Data\r\nDates (month/day/year): {1:02}/{2:02}/{0} through "
      "{1:02}/{2:02}/{0} in UTC\r\n"
      "Location: Latitude  15.57   Longitude -2.5\r\n-END HEADER-\r\nYEAR,MO,DY,HR,ALLSKY_SFC_SW_DWN\r\n",
      year, month, day);
  const std::vector<float> ghi = clear_ghi({"", 15.57, -2.5}, {utc(year, month, day), kHour, 24});
  for (int hour = 0; hour < 24; ++hour) {
    text += fmt::format("{},{},{},{},{:.2f}\n", year, month, day, hour, ghi[hour]);
  }
  return answer(200, text);
}

Json first_site(const Result& result) { return Json::parse(result.out)["sites"][0]; }

const std::vector<std::string> kNewYear{"--from", "2019-12-31", "--until", "2020-01-02"};

TEST(Fetch, JoinsPowersYearsIntoAFileThatNeedsNoOption) {
  const TempDir folder;
  Server server({power_day(2019, 12, 31), answer(429, "slow down"), power_day(2020, 1, 1)});
  const Result result = server.fetch(folder / "site.csv", kNewYear);
  ASSERT_EQ(result.code, 0) << result.err;
  EXPECT_THAT(result.err, AllOf(HasSubstr("slow down"), HasSubstr("again in 1 s")));
  const auto second_year = HasSubstr("start=20200101&end=20200101");
  EXPECT_THAT(
      server.requests(),
      ElementsAre(
          AllOf(HasSubstr("GET /api/temporal/hourly/point?parameters=ALLSKY_SFC_SW_DWN,"),
                HasSubstr("community=RE&latitude=15.5700&longitude=-2.5000&start=20191231&end=20191231"),
                HasSubstr("format=CSV&time-standard=UTC")),
          second_year, second_year));
  EXPECT_THAT(contents(folder / "site.csv"), HasSubstr("12/31/2019 through 01/01/2020 in UTC"));
  const Json site = first_site(run({"inspect", folder / "site.csv", "--json"}));
  EXPECT_EQ(site["start"], "2019-12-31T00:00:00Z");
  EXPECT_EQ(site["intervals"], 48);
}

TEST(Fetch, AsksOpenMeteoForGmt) {
  const TempDir folder;
  Server server(
      {answer(200,
              "latitude,longitude,elevation,utc_offset_seconds\n15.5,-2.5,300.0,0\n\n"
              "time,shortwave_radiation (W/m²)\n2020-01-01T12:00,700.0\n2020-01-01T13:00,710.0\n")});
  ASSERT_EQ(server
                .fetch(folder / "site.csv",
                       {"--provider", "open-meteo", "--from", "2020-01-01", "--until", "2020-01-02"})
                .code,
            0);
  EXPECT_THAT(server.requests(), ElementsAre(AllOf(HasSubstr("GET /v1/archive?"),
                                                   HasSubstr("start_date=2020-01-01&end_date=2020-01-01"),
                                                   HasSubstr("format=csv&timezone=GMT"))));
  EXPECT_EQ(first_site(run({"inspect", folder / "site.csv", "--json"}))["start"], "2020-01-01T11:00:00Z");
}

TEST(Fetch, AFailureGivesTheProvidersWordsAndKeepsTheOldFile) {
  struct Case {
    std::deque<std::string> answers;
    int code;
    std::string words;
  };
  const std::string day = power_day(2019, 12, 31);
  for (const auto& [answers, code, words] : std::vector<Case>{
           {{day, answer(422, R"({"messages": ["Please shorten your request."]})")},
            2,
            "Please shorten your request."},
           {{day.substr(0, day.size() - 9), answer(503, "down for repairs")}, 1, "down for repairs"},
           {{answer(200, "<html>Sign in, please</html>")}, 1, "Sign in"}}) {
    const TempDir folder;
    Server server(answers);
    const Result result = server.fetch(folder.write("site.csv", "-BEGIN HEADER- old"),
                                       {"--from", "2019-12-31", "--until", "2020-01-02", "--retries", "1"});
    EXPECT_EQ(result.code, code);
    EXPECT_THAT(result.err, HasSubstr(words));
    EXPECT_EQ(server.requests().size(), answers.size());
    EXPECT_EQ(contents(folder / "site.csv"), "-BEGIN HEADER- old");
  }
}

TEST(Fetch, GoesOnFromTheYearsThatAFullCounterLeft) {
  const TempDir folder;
  Server server({power_day(2019, 12, 31), answer(429, R"({"reason": "Hourly API request limit exceeded."})"),
                 power_day(2020, 1, 1)});
  EXPECT_THAT(server.fetch(folder / "site.csv", kNewYear).err,
              AllOf(HasSubstr("Hourly"), HasSubstr("finished years are kept")));
  EXPECT_FALSE(exists(folder / "site.csv"));
  ASSERT_EQ(server.fetch(folder / "site.csv", kNewYear).code, 0);
  EXPECT_EQ(server.requests().size(), 3);
  EXPECT_EQ(first_site(run({"inspect", folder / "site.csv", "--json"}))["intervals"], 48);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder / "."), {}), 1);
}

TEST(Fetch, RetriesAnErrorSentAsSuccessAndKeepsNoForecast) {
  const Time hour = std::chrono::floor<std::chrono::hours>(now());
  std::string table =
      "latitude,longitude,elevation,utc_offset_seconds\n15.5,-2.5,300.0,0\n\ntime,shortwave_radiation "
      "(W/m²)\n";
  for (int offset = -3; offset < 6; ++offset) {
    table += fmt::format("{:.16},{}\n", format_time(hour + offset * kHour), offset > 1 ? 777 : 0);
  }
  const TempDir folder;
  Server server({answer(200, table + "Unexpected error while streaming data"), answer(200, table)});
  const Result result = server.fetch(
      folder / "site.csv", {"--provider", "open-meteo", "--from", format_time(hour), "--until", "2099"});
  ASSERT_EQ(result.code, 0) << result.err;
  EXPECT_EQ(server.requests().size(), 2);
  EXPECT_THAT(contents(folder / "site.csv"),
              AllOf(HasSubstr(format_time(hour).substr(0, 16)), ::testing::Not(HasSubstr("777"))));
}

TEST(Fetch, AWrongPeriodCostsNoRequest) {
  const TempDir folder;
  Server server(std::deque<std::string>{});
  EXPECT_THAT(server.fetch(folder / "a.csv", {"--from", "1999-01-01", "--until", "2002-01-01"}).err,
              HasSubstr("starts in 2001"));
  EXPECT_EQ(server.fetch(folder / "a.csv", {"--from", "2020-01-01", "--until", "2020-01-01"}).code, 2);
  EXPECT_TRUE(server.requests().empty());
  EXPECT_FALSE(std::filesystem::exists(folder / "a.csv"));
}

/// Twenty clear days at 40 N 100 W by half hours, with a gap of three hours and no value in the last two.
std::string logger_file() {
  const Grid grid{utc(2024, 6, 1), kHour / 2, 960};
  const std::vector<float> ghi = clear_ghi({"", 40, -100}, grid);
  std::string text = "period_end,GHI (kW/m2)\n";
  for (std::size_t row = 0; row < grid.size; ++row) {
    const bool missing = (row >= 100 && row < 106) || row >= 956;
    text += fmt::format("{},{}\n", format_time(grid.time(row + 1)),
                        missing ? "" : fmt::format("{:.4f}", ghi[row] / 1000));
  }
  return text;
}

TEST(Inspect, SaysWhatWasReadAndWhy) {
  const TempDir folder;
  std::vector<std::string> arguments{
      "inspect", folder.write("roof.csv", logger_file()), "--lat", "40", "--lon", "-100"};
  EXPECT_THAT(run(arguments).out,
              AllOf(HasSubstr("end, from the file"), HasSubstr("30min, averaged to 1h"), HasSubstr("██")));
  arguments.emplace_back("--json");
  const Json site = first_site(run(arguments));
  EXPECT_EQ(site["site"], "roof");
  EXPECT_EQ(site["columns"][0]["unit"], "kW/m²");
  EXPECT_EQ(site["gaps"]["count"], 2);
  EXPECT_EQ(site["gaps"]["intervals"], 5);
  EXPECT_EQ(site["gaps"]["longest"]["start"], "2024-06-03T02:00:00Z");
  EXPECT_EQ(site["last_usable"]["end"], "2024-06-20T22:00:00Z");
  EXPECT_NEAR(site["clock_offset"]["minutes"].get<double>(), 0, 5);
  EXPECT_TRUE(site["problem"].is_null());
}

TEST(Inspect, DescribesEverySiteBeforeItRefusesOne) {
  const TempDir folder;
  folder.write("roof.csv", logger_file());
  const auto list = folder.write(
      "sites.csv", "site,file,lat,lon\nflipped,roof.csv,40,100\nlost,none.csv,0,0\ngood,roof.csv,40,-100\n");
  const Result result = run({"inspect", "--sites", list, "--json"});
  EXPECT_EQ(result.code, 2);
  const Json sites = Json::parse(result.out)["sites"];
  EXPECT_EQ(sites[0]["intervals"], 480);
  EXPECT_THAT(sites[0]["problem"].get<std::string>(), HasSubstr("--lon -100"));
  EXPECT_THAT(sites[1]["problem"].get<std::string>(), HasSubstr("none.csv"));
  EXPECT_TRUE(sites[2]["problem"].is_null());
}

}  // namespace
}  // namespace heliocast::testing
