#include <cmath>
#include <fstream>

#include "heliocast/io/forecast_file.h"
#include "io/reading.h"

namespace heliocast::io {
namespace {

class RealFiles : public ::testing::Test {
 protected:
  void SetUp() override {
    if (testing::real_data_dir().empty()) {
      GTEST_SKIP() << "HELIOCAST_REAL_DATA is not set";
    }
  }

  static Reading read(const std::string& name, const ReadSettings& stated = {}) {
    return read_site({.files = {testing::real_data_dir() / name}, .stated = stated}, {});
  }
};

TEST_F(RealFiles, ProvidersGiveTheHoursThatPvlibAndPandasGive) {
  for (const std::string name :
       {"nasa_power/malta_utc.csv", "nsrdb/psm3_30min_local.csv", "nsrdb/psm3_hourly_local_2012.csv",
        "nsrdb/psm4_hourly_utc_2012.csv", "open_meteo/open-meteo-35.19N33.50E87m.csv",
        "open_meteo/minnesota_hourly_rewritten.csv", "cams/berlin_hourly.csv", "pvgis_tmy/tmy_2005_2023.csv",
        "tmy3/723170TYA.CSV"}) {
    SCOPED_TRACE(name);
    const TimeSeries series = read("formats/" + name).series;
    const std::vector<float>& ghi = series.ghi().values;
    std::ifstream expected((testing::real_data_dir() / "formats" / name).replace_extension("expected.csv"));
    std::string line;
    std::getline(expected, line);
    std::ptrdiff_t count = 0;
    for (; std::getline(expected, line); ++count) {
      const Time time = parse_time_option(line.substr(0, 20), "");
      const std::size_t row = series.grid.rows_before(time);
      ASSERT_EQ(series.grid.time(row), time) << line;
      ASSERT_NEAR(ghi.at(row), std::stod(line.substr(21)), 1e-3) << line;
    }
    EXPECT_EQ(std::ranges::count_if(ghi, [](float value) { return !std::isnan(value); }), count);
    EXPECT_TRUE(name.starts_with("cams") || series.find(quantity::kTempAir) != nullptr);
  }
}

TEST_F(RealFiles, FilesWithoutGhiAreRefused) {
  for (const std::string name : {"nasa_power/phoenix_lst_no_ghi.csv", "open_meteo/wind_only_no_ghi.csv",
                                 "toa5/skisf_fahrenheit_no_ghi.dat"}) {
    EXPECT_THAT([&] { read("formats/" + name); }, refuses(name, "no irradiance"));
  }
  EXPECT_THAT([] { read("formats/cams/mcclear_1min_verbose.csv"); }, refuses("only a clear sky"));
  EXPECT_THAT([] { read("formats/cams/radiation_monthly.csv"); }, refuses("monthly"));
  EXPECT_THAT([] { read("formats/pvgis_hourly/tilt37_pv.csv"); }, refuses("tilted"));
}

TEST_F(RealFiles, PlainTablesNeedOnlyTheSiteAndClock) {
  ReadSettings golden{39.74, -105.18, std::nullopt, std::nullopt, Label::kStart};
  const Grid minutes = read("formats/tables/unnamed_index_1min.csv", golden).series.grid;
  EXPECT_EQ(minutes.start, utc(2022, 1, 20, 7));
  EXPECT_EQ(minutes.size, 24);
  golden.zone = "-07:00";
  golden.label = Label::kEnd;
  const Reading us = read("formats/tables/us_dates_5min.csv", golden);
  EXPECT_EQ(us.series.grid.start, utc(2019, 2, 1, 7));
  EXPECT_EQ(us.series.grid.size, 120);
  EXPECT_EQ(us.settings.headers.at("ghi"), "irradiance_ghi__7981");
}

TEST_F(RealFiles, TheIndiaProductStampsTheStartOfTheHour) {
  const TimeSeries thar = read("data/thar/2000.csv").series;
  EXPECT_EQ(thar.grid.start, utc(1999, 12, 31, 18) + 30min);
  EXPECT_EQ(thar.ghi().values[8], 135);
  EXPECT_EQ(thar.columns.size(), 8);
}

TEST_F(RealFiles, PowerNamesAreKnownWithoutTheHeader) {
  const TimeSeries mumbai =
      read("data/mumbai/power_hourly.csv", {19.076, 72.8777, 10, "+05:00", Label::kStart}).series;
  EXPECT_EQ(mumbai.grid.start, utc(2021, 12, 31, 19));
  EXPECT_EQ(mumbai.columns.size(), 4);
}

TEST_F(RealFiles, SurfradGivesItsMeasurementsAndOnRequestItsClearSky) {
  const auto sites = read_site_list(testing::real_data_dir() / "data/surfrad/sites.csv");
  ASSERT_EQ(sites.size(), 7);
  for (const SiteFiles& site : sites) {
    const Reading reading = read_site(site, {15min, {"clear_sky_ghi", "clear_sky_dni"}});
    EXPECT_EQ(reading.series.grid.start, utc(2023, 1, 1) - 15min);
    EXPECT_THAT(reading.settings.headers,
                ::testing::ElementsAre(::testing::Pair("clear_sky_dni", "clear-sky_DNI"),
                                       ::testing::Pair("clear_sky_ghi", "clear-sky_GHI"),
                                       ::testing::Pair("dni", "measured_DNI"),
                                       ::testing::Pair("ghi", "measured_GHI")));
  }
}

TEST_F(RealFiles, ABenchmarkEntryHasItsPublishedScore) {
  const std::filesystem::path folder = testing::real_data_dir() / "data/surfrad";
  const Reading bon = read_site(read_site_list(folder / "sites.csv")[0], {15min, {"zenith_angle"}});
  const ForecastFile file =
      read_forecast_file(folder / "bon_tabpfn_forecast_2024.csv",
                         {15min, {.headers = {{"ghi", "pred_GHI_tabpfn_csky"}}}, bon.settings});
  double sum = 0;
  int count = 0;
  for (const ForecastRun& run : file.runs) {
    const ForecastRow forecast = file.row(run, 0);
    const std::size_t row = bon.series.grid.rows_before(forecast.start);
    const double error = forecast.value - bon.series.ghi().values.at(row);
    if (bon.series.find("zenith_angle")->values[row] < 85 && !std::isnan(error)) {
      sum += error * error;
      ++count;
    }
  }
  EXPECT_NEAR(std::sqrt(sum / count), 69.6, 0.05);
}

}  // namespace
}  // namespace heliocast::io
