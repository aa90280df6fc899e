// Units that are stated, missing or changing.

#include "heliocast/quality/quality.h"
#include "io/reading.h"

namespace heliocast::io {
namespace {

const Site kDenver{"", 40, -105, 1600};
const ReadSettings kAtDenver{40, -105, 1600, "UTC", Label::kStart};

/// A year of readings, with days `first` to `end` times `factor`.
std::string year_with(double factor, std::size_t first, std::size_t end) {
  const Grid grid{utc(2023, 1, 1, 7), kHour, 365 * 24};
  std::vector<float> ghi = testing::cloudy_ghi(kDenver, grid, 0.3);
  for (std::size_t row = 24 * first; row < 24 * end; ++row) {
    ghi[row] *= static_cast<float>(factor);
  }
  return table_of(grid, ghi, 4);
}

TEST(Scale, AMonthOnAnotherScaleIsLeftOutAndNamed) {
  for (const double factor : {0.001, 0.1, 0.36, 3.6}) {
    for (const std::size_t first : {0, 180}) {
      const Reading reading = read_text_as(year_with(factor, first, first + 30), kAtDenver);
      const Column& ghi = reading.series.ghi();
      if (factor == 0.36 && first == 0) {
        continue;  // A winter month at a third may be weather.
      }
      for (std::size_t day = 0; day < 365; ++day) {
        const bool faulty = day >= first && day < first + 30;
        if (day != first + 30) {  // The day after one that is too bright is left out too.
          ASSERT_EQ(std::isnan(ghi.truth(24 * day + 12)), faulty) << factor << " on day " << day;
        }
      }
      EXPECT_THAT(reading.warnings, Contains(HasSubstr("change of unit")));
    }
  }
}

TEST(Scale, MostOfAFileOnAnotherScaleIsRefused) {
  EXPECT_THAT(reading(year_with(0.0036, 59, 365), kAtDenver), refuses("changes", "from 2023-02-28", "MJ/m2"));
  EXPECT_THAT(reading(year_with(0.36, 0, 365), kAtDenver), refuses("too small", "--unit ghi=J/cm2"));
  EXPECT_NO_THROW(reading(year_with(0.0036, 59, 365), kAtDenver, {.period = {.until = utc(2023, 3, 1)}})());
}

TEST(Scale, WeeksOnAWrongClockAreLeftOut) {
  const Grid grid{utc(2023, 1, 1, 7), kHour, 365 * 24};
  std::vector<float> ghi = testing::cloudy_ghi(kDenver, grid, 0.3);
  std::shift_left(ghi.begin() + 24 * 100, ghi.begin() + 24 * 120, 3);
  const Reading reading = read_text_as(table_of(grid, ghi), kAtDenver);
  EXPECT_EQ(quality::count_faults(reading.series.ghi()).clock, 21 * 24);
  EXPECT_EQ(
      quality::count_faults(read_text_as(table_of(grid, ghi), kAtDenver, {.trust_clock = true}).series.ghi())
          .clock,
      0);
}

TEST(Scale, ARunningTotalIsNotGhi) {
  for (const std::size_t days : {1, 10}) {
    for (const std::size_t reset : {24, 10000}) {
      const Grid grid{utc(2023, 6, 1, 7), kHour, days * 24};
      std::vector<float> total = testing::cloudy_ghi(kDenver, grid, 0.3);
      for (std::size_t row = 1; row < total.size(); ++row) {
        total[row] = total[row] / 8 + (row % reset == 0 ? 0 : total[row - 1]);
      }
      EXPECT_THAT(reading(table_of(grid, total), kAtDenver), refuses("running total"));
    }
  }
  EXPECT_THAT(reading("time,GHI accumulated\n2024-03-20 12:00,1\n"), refuses("no irradiance"));
}

float first_value(const std::string& header, const ReadSettings& stated = {}) {
  return ghi_of("time;" + header + "\n2024-03-20 12:00;5\n2024-03-20 13:00;6\n", plain_but(stated))[0];
}

TEST(StatedUnits, AreConverted) {
  EXPECT_FLOAT_EQ(first_value("GHI (0.1 W/m2)"), 0.5);
  EXPECT_FLOAT_EQ(first_value("GHI (CMP11, kW/m²)"), 5000);
  EXPECT_FLOAT_EQ(first_value("GHI (CMP11)"), 5);
  EXPECT_FLOAT_EQ(first_value("일사(MJ/m2)", {.headers = {{"ghi", "일사(MJ/m2)"}}}), 5e6 / 3600);
  EXPECT_FLOAT_EQ(first_value("GHI (klux)", {.units = {{"ghi", "J/cm2"}}}), 5e4 / 3600);
}

TEST(StatedUnits, OrRefused) {
  for (const std::string header :
       {"GHI (klux)", "ghi_lux", "GHI [umol/m2/s]", "GHI (kWh/m2/day)", "GHI (W/m2 x 10)", "GHI (W/ft2)"}) {
    EXPECT_THAT([&] { first_value(header); }, refuses("cannot be converted")) << header;
  }
  EXPECT_THAT([] { first_value("ghi", {.units = {{"ghi", "lux"}}}); }, refuses("--unit ghi=lux", "W/m²"));
  EXPECT_THAT([] { first_value("ghi", {.units = {{"dni", "W/m2"}}}); }, refuses("--unit dni", "no column"));
}

TEST(WeatherColumns, NoneIsDroppedWithoutAWord) {
  const std::string table =
      "time,ghi,Temperature,Humidity,Wind speed (Beaufort),Bodenfeuchte\n2024-03-20 "
      "12:00,5,59,0.5,3,1\n2024-03-20 13:00,6,68,0.6,3,1\n";
  const Reading unstated = read_text_as(table);
  EXPECT_EQ(unstated.series.columns.size(), 1);
  EXPECT_THAT(unstated.warnings,
              ElementsAre(HasSubstr("--unit temp_air=F"), HasSubstr("--unit relative_humidity=fraction")));
  EXPECT_THAT(unstated.notes, Contains(HasSubstr("not read: 'Wind speed (Beaufort)', 'Bodenfeuchte'")));
  EXPECT_THAT(read_text_as(table, plain_but({.units = {{"temp_air", "F"}}})).series.find("temp_air")->values,
              ElementsAre(15, 20));
}

}  // namespace
}  // namespace heliocast::io
