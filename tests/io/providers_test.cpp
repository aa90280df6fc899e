#include "heliocast/io/forecast_file.h"
#include "heliocast/physics/sun_path.h"
#include "io/reading.h"

#include <format>

namespace heliocast::io {
namespace {

const std::string kPowerRows =
    "YEAR,MO,DY,HR,ALLSKY_SFC_SW_DWN,PS\r\n2015,6,1,12,1.8,96.5\n2015,6,1,13,-999,96.4\n";

std::string power(const std::string& standard, const std::string& unit) {
  return "-BEGIN HEADER-\r\nNASA/POWER CERES/MERRA2 Native Resolution Hourly Data\r\n"
         "Dates (month/day/year): 06/01/2015 through 06/01/2015" +
         standard +
         "\r\n"
         "Location: Latitude  15.57   Longitude 32.47 \r\n"
         "Elevation from MERRA-2: Average for 0.5 x 0.625 degree lat/lon region = 391.5 meters\r\n"
         "ALLSKY_SFC_SW_DWN  Irradiance (" +
         unit + ") \r\nPS  Surface Pressure (kPa) \r\n-END HEADER-\r\n" + kPowerRows;
}

std::string nsrdb(const std::string& zones, const std::string& rows, const std::string& more_names = "") {
  return "Source,Location ID,Latitude,Longitude,Time Zone,Local Time Zone,Elevation\nNSRDB,1,-33.9,151.2," +
         zones + ",40\nYear,Month,Day,Hour,Minute,GHI" + more_names + ",,\n" + rows;
}

std::string open_meteo(const std::string& clock, const std::string& tables) {
  return "latitude,longitude,elevation,utc_offset_seconds,timezone,timezone_abbreviation\n52.4,4.9,NaN," +
         clock + "\n\n" + tables;
}

std::string pvgis(const std::string& slope, const std::string& table) {
  return "Latitude (decimal degrees):\t45.0\nLongitude (decimal degrees):\t-8.5\nElevation "
         "(m):\t250\n\nSlope: " +
         slope + " deg. \nAzimuth: 0 deg. \n" + table +
         "\nT2m: 2-m air temperature (degree Celsius)\nPVGIS (c) European Union, 2001-2025";
}

TEST(Power, TheHeaderGivesTheSiteClockAndUnits) {
  const TimeSeries series = read_text_as(power(" in LST", "MJ/hr"), {}).series;
  EXPECT_EQ(series.site.latitude, 15.57);
  EXPECT_EQ(series.site.elevation, 391.5);
  EXPECT_EQ(series.grid.start, utc(2015, 6, 1, 10));
  EXPECT_THAT(series.ghi().values, ElementsAre(FloatNear(500, 1e-3), IsNan()));
  EXPECT_EQ(series.find("pressure")->values[0], 965);
  EXPECT_EQ(start_of(power(" in UTC", "Wh/m^2"), {}), utc(2015, 6, 1, 12));
  EXPECT_THAT(reading(power("", "Wh/m^2"), {}), refuses("--tz"));
  EXPECT_THAT(read_text_as(power(" in LST", "MJ/hr"), {.zone = "UTC"}).notes,
              Contains(HasSubstr("the file's '+02:00'")));
  EXPECT_THAT(reading("YEAR,MO,DY,ALLSKY_SFC_SW_DWN\n2015,6,1,7.1\n2015,6,2,7.2\n"), refuses("daily"));
}

TEST(Power, TheFileNameTellsWhatTheHeaderDoesNot) {
  const TimeSeries bare =
      read_text_as(kPowerRows, {}, {}, "POWER_Point_Hourly_20150601_20150601_033d4480S_070d6700W_LST (1).csv")
          .series;
  EXPECT_EQ(bare.site.latitude, -33.448);
  EXPECT_EQ(bare.site.longitude, -70.67);
  EXPECT_EQ(bare.grid.start, utc(2015, 6, 1, 17));
  const Reading old = read_text_as(power("", "Wh/m^2"), {}, {},
                                   "POWER_Point_Hourly_20150601_20150601_015d57N_032d47E_UTC.csv");
  EXPECT_EQ(old.series.grid.start, utc(2015, 6, 1, 12));
}

TEST(Nsrdb, TheClockIsTimeZoneAndASampleStandsForItsHour) {
  EXPECT_EQ(start_of(nsrdb("0,10", "2020,1,1,0,30,800,,\n"), {}), utc(2020, 1, 1));
  EXPECT_THAT(ghi_of(nsrdb("10,10", "2020,1,1,9,0,100\n2020,1,1,9,30,200\n2020,1,1,10,0,500\n"), {}),
              ElementsAre(250));
}

TEST(Nsrdb, AnAbsentLeapDayIsAGap) {
  const auto ghi = ghi_of(nsrdb("0,10", "2020,2,28,22,30,1\n2020,2,28,23,30,2\n2020,3,1,0,30,3\n"), {});
  ASSERT_EQ(ghi.size(), 27);
  EXPECT_EQ(std::ranges::count_if(ghi, [](float value) { return std::isnan(value); }), 24);
}

TEST(Nsrdb, TheZenithColumnShowsAStampAtTheStartOfTheHour) {
  // pvlib gives 40.3° at 09:00 and 34.1° at 09:30.
  EXPECT_EQ(start_of(nsrdb("10,10", "2020,1,1,9,0,700,34.1\n", ",Solar Zenith Angle"), {}),
            utc(2019, 12, 31, 23));
  EXPECT_EQ(start_of(nsrdb("10,10", "2020,1,1,9,0,700,40.3\n", ",Solar Zenith Angle"), {}),
            utc(2019, 12, 31, 22) + 30min);
}

TEST(OpenMeteo, TheOneOffsetHoldsAllYear) {
  const std::string names = "time,shortwave_radiation (W/m²)\n";
  EXPECT_EQ(start_of(open_meteo("3600,Europe/Amsterdam,CET", names + "2024-08-25T13:00,500\n"), {}),
            utc(2024, 8, 25, 11));
  const TimeSeries sydney =
      read_text_as(open_meteo("36000,Australia/Sydney,GMT+10",
                              names + "2025-10-05T01:00,1\n2025-10-05T02:00,2\n2025-10-05T03:00,3\n"),
                   {})
          .series;
  EXPECT_EQ(sydney.grid.start, utc(2025, 10, 4, 14));
  EXPECT_THAT(sydney.ghi().values, ElementsAre(1, 2, 3));
}

TEST(OpenMeteo, OnlyThePastRowsOfTheTableWithIrradianceAreRead) {
  const TimeSeries series =
      read_text_as(open_meteo("0,GMT,GMT",
                              "time,shortwave_radiation (W/m²)\n2024-08-25T13:15,9\n\n"
                              "time,direct_radiation (W/m²),shortwave_radiation (W/m²),temperature_2m (°F)\n"
                              "2024-08-25T12:00,7,500,68\n2024-08-25T13:00,7,NaN,68\n2099-08-25T12:00,7,1,"
                              "68\n2099-08-25T13:00,7,1,68\n\n"
                              "time,shortwave_radiation_sum (MJ/m²)\n2024-08-25,20\n"),
                   {})
          .series;
  EXPECT_THAT(series.ghi().values, ElementsAre(500));
  EXPECT_EQ(series.find("dni"), nullptr);
  EXPECT_NEAR(series.find("temp_air")->values[0], 20, 1e-4);
}

TEST(Cams, SumsOverEachStepBecomeMeans) {
  const auto cams = [](const std::string& reference) {
    return "# Latitude (positive North, ISO 19115): 52.5\n# Longitude (positive East, ISO 19115): -3.25\n# "
           "Altitude (m): 36.00\n"
           "# Time reference: " +
           reference +
           "\n# Observation period;Clear sky GHI;GHI;BNI;GHI no corr\n"
           "2022-06-01T12:00:00.0/2022-06-01T12:30:00.0;400;200;nan;1\n2022-06-01T12:30:00.0/"
           "2022-06-01T13:00:00.0;400;300;nan;1\n";
  };
  const TimeSeries series = read_text_as(cams("Universal time (UT)"), {}).series;
  EXPECT_EQ(series.site.longitude, -3.25);
  EXPECT_EQ(series.grid.start, utc(2022, 6, 1, 12));
  EXPECT_THAT(series.ghi().values, ElementsAre(500));
  EXPECT_THAT(reading(cams("True solar time (TST)"), {}), refuses("true solar time"));
  EXPECT_THAT(reading("# Observation period;Clear sky GHI\n2022-06-01T12:00:00.0/2022-06-01T13:00:00.0;4\n"),
              refuses("clear sky"));
}

TEST(Pvgis, OnlyAHorizontalPlaneIsGhi) {
  const std::string table = "time,G(i),T2m\n20160601:1210,800,20\n20160601:1310,700,20\n";
  EXPECT_EQ(start_of(pvgis("0", table), {}), utc(2016, 6, 1, 12));
  EXPECT_THAT(ghi_of(pvgis("0", table), {}), ElementsAre(800, 700));
  EXPECT_THAT(ghi_of(pvgis("0", "time,Gb(i),Gd(i),Gr(i)\n20160601:1210,600,150,0\n"), {}), ElementsAre(750));
  EXPECT_THAT(reading(pvgis("30", table), {}), refuses("tilted", "slope 0"));
}

TEST(Tmy3, EachMonthKeepsItsYearSoThatNoWindowCrossesASeam) {
  const std::string head =
      "1,\"A, B\",NC,-5.0,36.1,-79.95,273\nDate (MM/DD/YYYY),Time (HH:MM),ETR (W/m^2),GHI (W/m^2),GHI "
      "source\n";
  EXPECT_EQ(start_of(head + "02/28/1996,24:00,0,0,1\n", {}), utc(1996, 2, 29, 4));
  const TimeSeries series =
      read_text_as(head +
                       "02/28/1996,22:00,0,-9900,1\n02/28/1996,23:00,0,1,1\n02/28/1996,24:00,0,2,1\n"
                       "03/01/1990,01:00,0,3,1\n03/01/1990,02:00,0,4,1\n",
                   {})
          .series;
  EXPECT_EQ(series.grid.start, utc(1990, 3, 1, 5));
  EXPECT_THAT(series.slice(0, 3).ghi().values, ElementsAre(3, 4, IsNan()));
  EXPECT_THAT(series.slice(series.grid.size - 3, 3).ghi().values, ElementsAre(IsNan(), 1, 2));
}

TEST(Solcast, ItsStampsGiveTheClockAndLabel) {
  const Reading read = read_text_as(
      "air_temp,clearsky_ghi,ghi,ghi10,period_end,period\n20,900,600,1,2024-03-20T14:30:00+02:00,PT30M\n"
      "20,900,700,1,2024-03-20T15:00:00+02:00,PT30M\n",
      {0, 0});
  EXPECT_EQ(read.summary.format, "Solcast");
  EXPECT_EQ(read.series.grid.start, utc(2024, 3, 20, 12));
  EXPECT_THAT(read.series.ghi().values, ElementsAre(650));
}

TEST(Toa5, UnitsStandBelowTheNamesAndTheClockIsAskedFor) {
  const std::string text =
      "\"TOA5\",\"Roof\",\"CR1000\",\"123\",\"Std.27\",\"CPU:a.CR1\",\"456\",\"Hourly\"\n"
      "\"TIMESTAMP\",\"RECORD\",\"CM3_Avg\",\"AirT_Avg\"\n\"TS\",\"RN\",\"kW/m^2\",\"Deg "
      "F\"\n\"\",\"\",\"Avg\",\"Avg\"\n"
      "\"2024-03-20 12:00:00\",0,0.5,50\n\"2024-03-20 13:00:00\",1,\"NAN\",50\n";
  const TimeSeries series = read_text_as(text, {0, 0, 0, "UTC", {}, {{"ghi", "CM3_Avg"}}}).series;
  EXPECT_EQ(series.grid.start, utc(2024, 3, 20, 11));
  EXPECT_THAT(series.ghi().values, ElementsAre(500, IsNan()));
  EXPECT_NEAR(series.find("temp_air")->values[0], 10, 1e-4);
  EXPECT_THAT(reading(text, {0, 0, 0, {}, {}, {{"ghi", "CM3_Avg"}}}), refuses("--tz"));
}

TEST(Providers, FilesOfDifferentSitesAreNotJoined) {
  const testing::TempDir folder;
  const SiteFiles source{.files = {folder.write("a.csv", power(" in UTC", "Wh/m^2")),
                                   folder.write("b.csv", nsrdb("0,10", "2020,1,1,0,30,800\n"))}};
  EXPECT_THAT([&] { read_site(source, {}); }, refuses("a.csv", "b.csv", "different sites"));
}

TEST(SiteList, GivesEachSiteItsFilesAndSettings) {
  const testing::TempDir folder;
  folder.write("a1.csv", "");
  folder.write("a2.csv", "");
  const auto sites = read_site_list(
      folder.write("list.csv",
                   "My sites;;\r\n\r\nFile;SITE;Lat;Lon;tz;label;Elevation (m);owner\r\n"
                   "a*.csv;\"A; 1\";48,5;-11,25;+5:30;End;1.200;me\r\nb*.csv;B\r\nc.csv;B\r\n"));
  ASSERT_EQ(sites.size(), 2);
  EXPECT_EQ(sites[0].name, "A; 1");
  EXPECT_THAT(sites[0].files, ElementsAre(folder / "a1.csv", folder / "a2.csv"));
  EXPECT_EQ(sites[0].stated, (ReadSettings{48.5, -11.25, 1200, "+05:30", Label::kEnd}));
  EXPECT_THAT(sites[1].files, ElementsAre(folder / "b*.csv", folder / "c.csv"));
}

TEST(SiteList, ARefusalNamesTheLine) {
  const testing::TempDir folder;
  const auto list = [&](const std::string& text) {
    return [&, text] { read_site(read_site_list(folder.write("list.csv", text))[0], {}); };
  };
  EXPECT_THAT(list("site,file,lat\na,a.csv,95\n"), refuses("list.csv", "line 2", "'95'"));
  EXPECT_THAT(list("site,file,label\na,a.csv,middle\n"), refuses("line 2", "'middle'"));
  EXPECT_THAT(list("site,file,lat\na,a.csv,1\na,b.csv,2\n"), refuses("line 3", "other settings"));
  EXPECT_THAT(list("site,file,lat,lon\na,a.csv,48,5,11,25\n"), refuses("line 2", "cells"));
  EXPECT_THAT(list("site,file\na,\n"), refuses("line 2", "file"));
  EXPECT_THAT(list("site,file\n"), refuses("no site"));
  EXPECT_THAT(list("a,a.csv\n"), refuses("header"));
}

/// Each row as `site issue start lead ghi`, with the times of day.
std::vector<std::string> forecasts_in(const std::string& text,
                                      const ForecastFileOptions& options = {.observed = kPlain}) {
  const testing::TempDir folder;
  std::vector<std::string> rows;
  const ForecastFile file = read_forecast_file(folder.write("forecast.csv", text), options);
  for (const ForecastRun& run : file.runs) {
    for (std::size_t index = 0; index < run.count; ++index) {
      const ForecastRow row = file.row(run, index);
      rows.push_back(fmt::format("{} {:.5} {:.5} {} {}", file.sites[run.site],
                                 format_time(run.issue).substr(11), format_time(row.start).substr(11),
                                 row.lead, row.value));
    }
  }
  return rows;
}

TEST(ForecastFiles, OursAndAnArchiveOfThem) {
  const std::string names =
      "site,issue_time,period_start,period_end,lead,ghi,clear_sky_ghi,source,p10,p50,p90\n";
  const std::string first =
      names +
      "'=a,2024-03-20T10:00:00Z,2024-03-20T10:00:00Z,2024-03-20T11:00:00Z,1,500,900,model,400,510,600\n"
      "'=a,2024-03-20T10:00:00Z,2024-03-20T11:00:00Z,2024-03-20T12:00:00Z,2,600,900,cliper,,,\n";
  const std::string second =
      names + "'=a,2024-03-20T11:00:00Z,2024-03-20T11:00:00Z,2024-03-20T12:00:00Z,1,650,900,model,1,2,3\n";
  EXPECT_THAT(forecasts_in(second + first + first, {.observed = {.label = Label::kEnd}}),
              ElementsAre("=a 10:00 10:00 1 500", "=a 10:00 11:00 2 600", "=a 11:00 11:00 1 650"));
  const testing::TempDir folder;
  const ForecastFile file = read_forecast_file(folder.write("forecast.csv", first), {});
  EXPECT_THAT(file.levels, ElementsAre(0.1, 0.5, 0.9));
  EXPECT_THAT(file.row(file.runs[0], 0).quantiles, ElementsAre(400, 510, 600));
  EXPECT_THAT(file.row(file.runs[0], 1).quantiles, ::testing::Each(IsNan()));
  EXPECT_THAT([&] { forecasts_in(first, {15min}); }, refuses("--step 1h"));
}

TEST(ForecastFiles, AVendorsTakesTheClockOfTheObservations) {
  const std::string text =
      "timestamp,measured_GHI,pred_a,pred_b (kW/m2)\n2024-03-20 12:00,1,2,\n2024-03-20 "
      "12:30,1,2,0.5\n2024-03-20 13:00,1,2,0.7\n";
  const ReadSettings observed{.zone = "+01:00", .label = Label::kEnd, .headers = {{"ghi", "measured_GHI"}}};
  EXPECT_THAT(forecasts_in(text, {1h, {.headers = {{"ghi", "pred_b"}}}, observed}),
              ElementsAre(" 11:00 11:00 1 600"));
  EXPECT_THAT([&] { forecasts_in(text); }, refuses("several columns", "'pred_a', 'pred_b (kW/m2)'"));
  EXPECT_THAT([] { forecasts_in("time,measured_GHI\n2024-03-20 12:00,1\n"); }, refuses("no column"));
  EXPECT_THAT([] { forecasts_in("time,ghi\n2024-03-20 12:00,1\n2024-03-20 12:00,2\n"); },
              refuses("line 2", "line 3"));
}

TEST(ForecastFiles, ALeadOrAnIssueTimeGivesTheOther) {
  EXPECT_THAT(forecasts_in("time,horizon,forecast\n2024-03-20 12:00,3,1\n2024-03-20 12:00,1,2\n"),
              ElementsAre(" 10:00 12:00 3 1", " 12:00 12:00 1 2"));
  EXPECT_THAT(forecasts_in(
                  "made,time,ghi\n2024-03-20 10:20,2024-03-20 10:00,1\n2024-03-20 10:20,2024-03-20 11:00,2\n",
                  {1h, {.headers = {{"issue_time", "made"}}}, kPlain}),
              ElementsAre(" 10:20 11:00 1 2"));
  EXPECT_THAT([] { forecasts_in("time,lead,ghi\n2024-03-20 12:00,soon,1\n"); }, refuses("line 2", "'soon'"));
}

TEST(OpenMeteo, HoursInAHalfHourZoneEndOnTheUtcHour) {
  const std::string names = "time,shortwave_radiation (W/m²)\n";
  EXPECT_EQ(start_of(open_meteo("19800,Asia/Kolkata,IST", names + "2024-03-20T13:00,9\n2024-03-20T14:00,8\n"),
                     {85}),
            utc(2024, 3, 20, 7));
  EXPECT_EQ(
      start_of(open_meteo("-12600,America/St_Johns,NST", names + "2024-03-20T13:00,9\n2024-03-20T14:00,8\n"),
               {85}),
      utc(2024, 3, 20, 15));
  const std::string quarters =
      open_meteo("19800,Asia/Kolkata,IST", names + "2024-03-20T13:00,9\n2024-03-20T13:15,8\n");
  EXPECT_EQ(read_text_as(quarters, {85}, {15min}).series.grid.start, utc(2024, 3, 20, 7) + 15min);
}

TEST(OpenMeteo, SuffixesChooseTheColumns) {
  const auto table = [](const std::string& names) {
    return open_meteo("0,GMT,GMT",
                      "time," + names + "\n2024-03-20T12:30,1,2,3,4\n2024-03-20T13:30,5,6,7,8\n");
  };
  const Reading instants = read_text_as(table("shortwave_radiation_previous_day1,shortwave_radiation_instant,"
                                              "diffuse_radiation_instant,temperature_2m_previous_day1"),
                                        {});
  EXPECT_EQ(instants.series.grid.start, utc(2024, 3, 20, 12));
  EXPECT_THAT(instants.settings.headers, ElementsAre(::testing::Pair("dhi", "diffuse_radiation_instant"),
                                                     ::testing::Pair("ghi", "shortwave_radiation_instant")));
  const std::string models = table(
      "temperature_2m_ncep_gfs_global,shortwave_radiation_ncep_gfs_global,temperature_2m_dwd_icon_eu,"
      "shortwave_radiation_dwd_icon_eu");
  EXPECT_THAT(reading(models, {}), refuses("several models"));
  EXPECT_THAT(read_text_as(models, {.headers = {{"ghi", "shortwave_radiation_dwd_icon_eu"}}})
                  .series.find("temp_air")
                  ->values,
              ElementsAre(3, 7));
  EXPECT_THAT(reading(table("shortwave_radiation_previous_day1,shortwave_radiation_member01,a,b"), {}),
              refuses("Forecasts"));
}

TEST(Knmi, GivesItsUnitsClockAndStation) {
  const TimeSeries series =
      read_text_as(
          "# SOURCE: ROYAL NETHERLANDS METEOROLOGICAL INSTITUTE (KNMI)\n# STN LON(east) LAT(north) ALT(m) "
          "NAME\n"
          "# 260 5.180 52.100 1.90 De Bilt\n# Q : Global radiation (in J/cm2)\n# STN,YYYYMMDD,   HH,    T,   "
          " Q,   RH,    P\n"
          "  260,20230612,   11,  215,  180,   -1,10132\n  260,20230612,   12,  -12,  270,    3,10130\n",
          {})
          .series;
  EXPECT_EQ(series.site.latitude, 52.1);
  EXPECT_EQ(series.grid.start, utc(2023, 6, 12, 10));
  EXPECT_THAT(series.ghi().values, ElementsAre(500, 750));
  EXPECT_THAT(series.find("temp_air")->values, ElementsAre(21.5F, -1.2F));
  EXPECT_EQ(series.find("pressure")->values[0], 1013.2F);
  EXPECT_EQ(series.find("relative_humidity"), nullptr);
}

TEST(Dwd, TenMinuteSumsAreInCetBefore2000) {
  const auto start = [](const std::string& year) {
    const std::string table = fmt::format(
        "STATIONS_ID;MESS_DATUM;  QN;DS_10;GS_10;eor\n 44;{0}06121210; 2; 6.0; 30.0;eor\n 44;{0}06121220; 2; "
        "-999; 36.0;eor\n",
        year);
    const TimeSeries series = read_text_as(table, {50, 8.5}, {10min}).series;
    EXPECT_THAT(series.ghi().values, ElementsAre(500, 600));
    return series.grid.start;
  };
  EXPECT_EQ(start("2023"), utc(2023, 6, 12, 12));
  EXPECT_EQ(start("1999"), utc(1999, 6, 12, 11));
}

// From February to November true solar time gains half an hour on the clock.
TEST(Dwd, HoursOfTrueSolarTimeGiveARegularGridAllYear) {
  const Site site{"", 50, 8.5};
  physics::SunPath path(site);
  std::string table = "STATIONS_ID;MESS_DATUM;FG_LBERG;MESS_DATUM_WOZ;eor\n";
  for (Time solar = utc(2023, 1, 1, 1); solar < utc(2024, 1, 1); solar += kHour) {
    const Time noon = std::chrono::floor<std::chrono::days>(solar) + 12h;
    const Time end = std::chrono::round<std::chrono::minutes>(
        solar - Seconds{std::lround(path.at(noon).hour_angle / physics::kTurnRate)});
    table += std::format("1;{:%Y%m%d%H:%M};{:.2f};{:%Y%m%d%H:%M};eor\n", end,
                         0.36 * testing::clear_ghi(site, {end - kHour, kHour, 1})[0], solar);
  }
  const TimeSeries series = read_text_as(table, {50, 8.5}).series;
  EXPECT_EQ(series.grid.start, utc(2022, 12, 31, 23) + 26min);
  EXPECT_THAT(series.ghi().values,
              ::testing::Pointwise(FloatNear(20), testing::clear_ghi(site, series.grid)));
}

TEST(AnyTable, AZoneInTheTimesHeaderHoldsOverTheOption) {
  const Reading reading = read_text_as(
      "Time (LST),ghi,Time (GMT)\n2024-03-20 07:00,5,2024-03-20 12:00\n2024-03-20 08:00,6,2024-03-20 13:00\n",
      plain_but({.zone = "-05:00"}));
  EXPECT_EQ(reading.series.grid.start, utc(2024, 3, 20, 12));
  EXPECT_THAT(reading.notes, Contains(HasSubstr("-05:00 is not used")));
}

TEST(AnyTable, AWeatherModelsColumnIsNotTheMeasurement) {
  EXPECT_THAT(ghi_of("time,nwp_globalirrad,station_totalirrad\n2024-03-20 12:00,1,2\n2024-03-20 13:00,3,4\n"),
              ElementsAre(2, 4));
}

TEST(AnyTable, HourlyMeansTakenForInstantsAreRefused) {
  const Grid grid{utc(2023, 6, 1), kHour, 24 * 20};
  EXPECT_THAT(
      reading(table_of(grid, testing::cloudy_ghi(kEquator, grid, 0.5)), {0, 0, 0, "UTC", Label::kInstant}),
      refuses("30 minutes", "--label start"));
}

}  // namespace
}  // namespace heliocast::io
