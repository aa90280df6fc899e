// Weather models' files, in each form that they come in.

#include <numeric>

#include <fmt/ranges.h>
#include "io/reading.h"
#include "io/weather/run_times.h"
#include "support/csv.h"
#include "support/runs.h"

namespace heliocast::io {
namespace {

using ::testing::Pointwise;
using testing::RunRow;
using testing::runs_table;

std::string stamp(Time time) { return format_time(time); }

class WeatherTables : public ::testing::Test {
 protected:
  Reading read_files(const std::vector<std::filesystem::path>& files, const ReadOptions& options = {}) const {
    Reading reading{.series = truth_};
    read_weather(reading, {.weather = {{"", files}}, .weather_stated = stated_}, options);
    return reading;
  }

  template <typename Line>
  WeatherRuns read(const std::string& header, const Line& line, const ReadOptions& options = {}) const {
    return *read_files({dir_.write("runs.csv", runs_table(runs_, header, line))}, options)
                .series.weather.at(0);
  }

  void expect_same_runs(const WeatherRuns& read, float tolerance = 0.01F) const {
    ASSERT_EQ(read.runs.size(), runs_.runs.size());
    for (std::size_t index = 0; index < read.runs.size(); ++index) {
      const WeatherRun& run = read.runs[index];
      const WeatherRun& made = runs_.runs[index];
      ASSERT_EQ(std::tie(run.issue, run.arrival, run.start, run.rows),
                std::tie(made.issue, made.arrival, made.start, made.rows));
      for (std::size_t row = 0; row < run.rows; ++row) {
        ASSERT_NEAR(read.row(run.first_row + row)[0], runs_.row(made.first_row + row)[0], tolerance) << row;
      }
    }
  }

  testing::TempDir dir_;
  TimeSeries truth_ = testing::weather(12);
  WeatherRuns runs_ = testing::runs_for(truth_);
  WeatherSettings stated_;
};

TEST_F(WeatherTables, EverySpellingOfTheTimesGivesTheSameRuns) {
  const std::map<std::string, std::function<std::string(const RunRow&)>> tables{
      {"issue_time,period_end,ghi",
       [](const RunRow& row) { return stamp(row.issue) + ',' + stamp(row.end); }},
      {"valid_time,init_time,ghi", [](const RunRow& row) { return stamp(row.end) + ',' + stamp(row.issue); }},
      {"issue_time,period_start,ghi",
       [](const RunRow& row) { return stamp(row.issue) + ',' + stamp(row.end - kHour); }},
      {"reference_time,lead,ghi",
       [](const RunRow& row) { return fmt::format("{},{}", stamp(row.issue), row.lead); }},
      {"time,lead_minutes,ghi",
       [](const RunRow& row) { return fmt::format("{},{}", stamp(row.end), 60 * row.lead); }},
      {"time,step,dswrf",
       [](const RunRow& row) {
         return fmt::format("{},{} days {:02}:00:00", stamp(row.issue), row.lead / 24, row.lead % 24);
       }},
      {"date,cycle,fxx,ghi", [](const RunRow& row) {
         return fmt::format("{:.10},{},f{:03}", stamp(row.issue), stamp(row.issue).substr(11, 2), row.lead);
       }}};
  for (const auto& [header, times] : tables) {
    SCOPED_TRACE(header);
    expect_same_runs(
        read(header, [&](const RunRow& row) { return fmt::format("{},{}", times(row), row.ghi); }));
  }
}

TEST_F(WeatherTables, FilesOfOneRunAreDatedByTheirNames) {
  std::vector<std::filesystem::path> files;
  files.reserve(runs_.runs.size());
  for (const WeatherRun& run : runs_.runs) {
    files.push_back(dir_.write(fmt::format("gfs_{:.13}.csv", stamp(run.issue)),
                               runs_table(runs_, "time,ghi", [&](const RunRow& row) {
                                 return row.issue == run.issue ? fmt::format("{},{}", stamp(row.end), row.ghi)
                                                               : "";
                               })));
  }
  std::ranges::reverse(files);
  expect_same_runs(*read_files(files).series.weather.at(0));
}

TEST_F(WeatherTables, AccumulatedEnergyBecomesHourlyMeans) {
  double total = 0;
  expect_same_runs(read("issue_time,valid_time,ssrd",
                        [&](const RunRow& row) {
                          total = (row.lead == 1 ? 0 : total) + 3600.0 * row.ghi;
                          return fmt::format("{},{},{:.0f}", stamp(row.issue), stamp(row.end), total);
                        }),
                   0.05F);
}

TEST_F(WeatherTables, RunningMeansBecomeEachHoursOwn) {
  for (const int reset : {6, 1000}) {
    double total = 0;
    expect_same_runs(read("issue_time,valid_time,ghi",
                          [&](const RunRow& row) {
                            const int earlier = (row.lead - 1) % reset;
                            total = (earlier == 0 ? 0 : total) + row.ghi;
                            return fmt::format("{},{},{:.3f}", stamp(row.issue), stamp(row.end),
                                               total / (earlier + 1));
                          }),
                     0.1F);
  }
}

TEST_F(WeatherTables, ABrokenNewestRunIsLeftOutAndNamed) {
  const Time newest = runs_.runs.back().issue;
  for (const auto& [factor, shift] : {std::pair{0.0, 0h}, {0.001, 0h}, {3.6, 0h}, {1.0, -3h}}) {
    const std::string table = runs_table(runs_, "issue_time,period_end,ghi", [&](const RunRow& row) {
      const bool is_broken = row.issue == newest;
      return fmt::format("{},{},{}", stamp(row.issue), stamp(row.end + (is_broken ? shift : 0h)),
                         row.ghi * (is_broken ? factor : 1));
    });
    const Reading reading = read_files({dir_.write("runs.csv", table)}, {.live = true, .issue = newest + 7h});
    EXPECT_EQ(reading.series.weather.at(0)->runs.back().issue, newest - 12h) << factor;
    EXPECT_THAT(reading.weather_problem, HasSubstr(stamp(newest)));
  }
}

TEST(RunNames, GiveTheLatestHourThatTheyCanMean) {
  for (const char* name :
       {"gfs_2023041012.csv", "wrf_20230410_04km_12Z.csv", "wrf_20230410_01_12UTC.csv",
        "wrf_2023-04-10T09:00-03:00.csv", "2023-04-10T12:00:00Z.csv.gz", "2023/04/10/gfs.t12z.csv",
        "20230410/12/gfs.csv", "12Z_20230410.csv", "20230410_run12.csv"}) {
    EXPECT_EQ(time_in_name(name), utc(2023, 4, 10, 12)) << name;
  }
  for (const char* name : {"wrf_20230410_04km.csv", "20230410.csv", "2023041012_2023041112.csv"}) {
    EXPECT_FALSE(time_in_name(name)) << name;
  }
}

TEST_F(WeatherTables, FinerRowsAreAveraged) {
  expect_same_runs(read("issue_time,period_end,ghi", [](const RunRow& row) {
    return fmt::format("{0},{1},{3}\n{0},{2},{4}", stamp(row.issue), stamp(row.end - 30min), stamp(row.end),
                       0.9 * row.ghi, 1.1 * row.ghi);
  }));
}

TEST_F(WeatherTables, CoarseMeansKeepTheirEnergyAndFollowTheSun) {
  float sum = 0;
  const WeatherRuns coarse = read("issue_time,period_end,ghi", [&](const RunRow& row) {
    sum = (row.lead % 3 == 1 ? 0 : sum) + row.ghi;
    return row.lead % 3 == 0 ? fmt::format("{},{},{}", stamp(row.issue), stamp(row.end), sum / 3) : "";
  });
  ASSERT_EQ(coarse.values.size(), runs_.values.size() / 2);
  for (std::size_t row = 0; row < coarse.values.size(); row += 3) {
    EXPECT_NEAR(std::reduce(&coarse.values[row], &coarse.values[row] + 3),
                runs_.row(row)[0] + runs_.row(row + 1)[0] + runs_.row(row + 2)[0], 0.5);
  }
  EXPECT_LT(2 * coarse.values[6], coarse.values[8]);  // The sun rises at about 06:30.
}

TEST_F(WeatherTables, MembersGiveTheirMeanAndSpread) {
  const WeatherRuns in_rows = read("issue_time,period_end,member,ghi", [](const RunRow& row) {
    return fmt::format("{0},{1},a,{2}\n{0},{1},b,{3}", stamp(row.issue), stamp(row.end), 0.9 * row.ghi,
                       1.1 * row.ghi);
  });
  expect_same_runs(in_rows);
  EXPECT_THAT(in_rows.variables, ElementsAre("ghi", "ghi_spread"));
  EXPECT_NEAR(in_rows.row(12)[1], 0.1 * runs_.row(12)[0], 0.01);
  const WeatherRuns in_columns =
      read("issue_time,period_end,ghi_member01,ghi_member02", [](const RunRow& row) {
        return fmt::format("{},{},{},{}", stamp(row.issue), stamp(row.end), 0.9 * row.ghi, 1.1 * row.ghi);
      });
  EXPECT_EQ(in_columns.values, in_rows.values);
}

TEST_F(WeatherTables, AColumnSeparatesModels) {
  const std::string table = runs_table(runs_, "model,issue_time,period_end,ghi", [](const RunRow& row) {
    return fmt::format("GFS,{0},{1},{2}\nicon,{0},{1},{3}", stamp(row.issue), stamp(row.end), row.ghi,
                       0.9 * row.ghi);
  });
  const TimeSeries series = read_files({dir_.write("two.csv", table)}).series;
  expect_same_runs(*series.find_weather("gfs"));
  EXPECT_NEAR(series.find_weather("icon")->row(12)[0], 0.9 * runs_.row(12)[0], 0.01);
}

TEST_F(WeatherTables, AStatedArrivalWinsOverTheDelay) {
  stated_.delay = 2 * kHour;
  const WeatherRuns runs = read("issue_time,available_time,period_end,ghi", [&](const RunRow& row) {
    return fmt::format("{},{},{},{}", stamp(row.issue),
                       row.issue == truth_.grid.start ? stamp(row.issue + 9h) : "", stamp(row.end), row.ghi);
  });
  EXPECT_EQ(runs.runs[0].arrival - runs.runs[0].issue, 9h);
  EXPECT_EQ(runs.runs[1].arrival - runs.runs[1].issue, 2h);
}

TEST_F(WeatherTables, APreviousDayIsDatedAsLateAsItCanBe) {
  const WeatherRuns runs = read("time,shortwave_radiation_previous_day1", [](const RunRow& row) {
    return row.lead <= 12 ? fmt::format("{},{}", stamp(row.end), row.ghi) : "";
  });
  ASSERT_EQ(runs.runs.size(), 12 * runs_.runs.size());
  for (const WeatherRun& run : runs.runs) {
    EXPECT_EQ(runs.end_of(run) - run.arrival, 18h);
  }
}

TEST_F(WeatherTables, OnlyALiveForecastTakesATableWithNoIssueTimes) {
  const auto stitched = [](const RunRow& row) {
    return row.lead <= 12 ? fmt::format("{},{}", stamp(row.end), row.ghi) : "";
  };
  EXPECT_THAT([&] { read("time,ghi", stitched); }, refuses("no issue times", "stitched"));
  const Time issue = truth_.grid.time(30);
  EXPECT_EQ(read("time,ghi", stitched, {.live = true, .issue = issue}).runs.at(0).arrival, issue);
}

TEST_F(WeatherTables, AWrongUnitOrClockIsRefused) {
  const auto changed = [&](double factor, Seconds shift) {
    return [=, this] {
      read("issue_time,period_end,ghi", [&](const RunRow& row) {
        return fmt::format("{:.19},{:.19},{}", stamp(row.issue + shift), stamp(row.end + shift),
                           factor * row.ghi);
      });
    };
  };
  EXPECT_THAT(changed(3.6, 0h), refuses("--weather-unit"));
  EXPECT_THAT(changed(0.001, 0h), refuses("--weather-unit"));
  EXPECT_THAT(changed(1, 3h), refuses("--weather-tz"));
  stated_.table.zone = "+03:00";
  EXPECT_NO_THROW(changed(1, 3h)());
}

TEST_F(WeatherTables, WhatThenHappenedIsNeverAnInput) {
  const WeatherRuns runs = read("issue_time,period_end,ghi,measured,other", [&](const RunRow& row) {
    return fmt::format("{0},{1},{2},{3},{3}", stamp(row.issue), stamp(row.end), row.ghi,
                       truth_.ghi().values[truth_.grid.rows_before(row.end) - 1]);
  });
  ASSERT_THAT(runs.variables, ElementsAre("ghi", "other"));
  EXPECT_THAT(runs.row(12)[1], IsNan());
}

TEST_F(WeatherTables, RunsOfAnotherPlaceAreRefused) {
  const auto elsewhere = [](const RunRow& row) {
    return fmt::format("{},{},43,0,{}", stamp(row.issue), stamp(row.end), row.ghi);
  };
  EXPECT_THAT([&] { read("issue_time,period_end,latitude,longitude,ghi", elsewhere); },
              refuses("km from the site"));
}

TEST_F(WeatherTables, ALiveForecastFindsItsRunsAnywhereInALongFile) {
  truth_ = testing::weather(90);
  runs_ = testing::runs_for(truth_);
  const ReadOptions live{.live = true, .issue = truth_.grid.time(24 * 50)};
  const WeatherRuns in_order =
      *read_files({dir_.write("a.csv", runs_table(runs_))}, live).series.weather.at(0);
  EXPECT_EQ(in_order.runs.back().issue, *live.issue - 12h);
  EXPECT_LT(in_order.runs.front().issue, *live.issue - kRunMemory - 60h);
  std::vector<std::string> lines = testing::split(runs_table(runs_), '\n');
  std::shuffle(lines.begin() + 1, lines.end(), std::mt19937(1));
  const std::string shuffled = fmt::format("{}\n", fmt::join(lines, "\n"));
  EXPECT_EQ(read_files({dir_.write("b.csv", shuffled)}, live).series.weather.at(0)->values, in_order.values);
}

class RealWeatherFiles : public ::testing::Test {
 protected:
  void SetUp() override {
    if (testing::real_data_dir().empty()) {
      GTEST_SKIP() << "needs the real files";
    }
  }

  static std::filesystem::path path(const std::string& name) {
    return testing::real_data_dir() / "formats/weather" / name;
  }

  static Reading read(const std::string& name, double latitude, double longitude,
                      const WeatherSettings& stated = {}) {
    const SiteFiles source{
        .stated = {latitude, longitude}, .weather = {{"", {path(name)}}}, .weather_stated = stated};
    Reading reading = *without_readings(source, Time{}, kHour);
    read_weather(reading, source, {.describe_only = true});
    return reading;
  }
};

TEST_F(RealWeatherFiles, WrfsAccumulationGivesItsPublishedMeans) {
  std::vector<float> published;
  for (const testing::CsvRow& row : testing::parse_csv(testing::contents(path("wrf_accumulated.csv")))) {
    if (row.at("leadtime") != "0") {
      published.push_back(std::stof(row.at("GHI_Wm2")));
    }
  }
  for (const char* header : {"ACSWDNB", "GHI_Wm2"}) {
    const Reading reading =
        read("wrf_accumulated.csv", -34.8, -58.5, {.table = {.headers = {{"ghi", header}}}});
    const WeatherRuns& runs = *reading.series.weather.at(0);
    std::vector<float> means(runs.values.size() / runs.variables.size());
    for (std::size_t row = 0; row < means.size(); ++row) {
      means[row] = runs.row(row)[0];
    }
    EXPECT_THAT(means, Pointwise(FloatNear(0.05), published)) << header;
  }
}

TEST_F(RealWeatherFiles, OpenMeteosSuffixesAreModelsMembersAndDays) {
  const Reading models = read("open_meteo_previous_day1_models.json", 50.25, 30.5);
  EXPECT_EQ(models.weather.size(), 7);
  EXPECT_NE(models.series.find_weather("ecmwf_ifs025"), nullptr);
  EXPECT_GT(read("open_meteo_ensemble.json", 48.5, 12.25).weather.at(0).members, 12);
  const Reading no_ghi = read("open_meteo_previous_runs_no_ghi.csv", 59.37, 18);
  EXPECT_THAT(no_ghi.series.weather.at(0)->variables, ElementsAre("temp_air"));
  EXPECT_THAT(no_ghi.warnings, Contains(HasSubstr("has no GHI")));
}

}  // namespace
}  // namespace heliocast::io
