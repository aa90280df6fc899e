#include <cmath>

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "heliocast/physics/humidity.h"
#include "heliocast/physics/sun_path.h"
#include "support/sky.h"

namespace heliocast::physics {
namespace {

using testing::clear_ghi;
using testing::cloudy_ghi;
using ::testing::DoubleNear;
using ::testing::Each;
using testing::utc;

const std::array<Site, 4> kSites{{{"singapore", 1.35, 103.8, 15},
                                  {"cape town", -33.9, 18.4, 40},
                                  {"boulder", 40.12, -105.24, 1689},
                                  {"svalbard", 78.9, 11.9, 10}}};
const Site kPlain{"plain", 36, -80, 200};
const Grid kYear{utc(2023, 1, 1, 5), kHour, 8760};

// Reda and Andreas, NREL/TP-560-34302, table A5.1: 50.11162° with 0.01633° of refraction, at 0.9965423 AU.
TEST(Sun, MatchesTheExampleOfNrelsSpa) {
  const Time time = utc(2003, 10, 17, 19) + Seconds{30 * 60 + 30};
  EXPECT_NEAR(solar_zenith({"", 39.742476, -105.1786, 1830.14}, time), 50.12795, 0.01);
  EXPECT_NEAR(extraterrestrial_normal(time), 1366.1 / (0.9965423 * 0.9965423), 0.2);
}

TEST(Sun, MatchesPvlibsSpa) {
  struct Case {
    int site;
    Time time;
    double zenith;  // pvlib 0.16.1, solarposition.spa_python
  };
  const std::vector<Case> cases{{0, utc(1985, 1, 13, 12), 101.3005},  {0, utc(2001, 3, 21, 22), 107.9367},
                                {0, utc(2024, 5, 1, 3), 33.1022},     {0, utc(2024, 7, 23, 22), 106.2656},
                                {0, utc(2024, 9, 7, 7), 29.5986},     {0, utc(2050, 11, 24, 10), 78.4606},
                                {1, utc(1985, 2, 8, 19), 104.8679},   {1, utc(2001, 4, 7, 9), 48.2268},
                                {1, utc(2024, 6, 18, 13), 65.3884},   {1, utc(2024, 8, 3, 0), 157.6619},
                                {1, utc(2024, 10, 24, 18), 101.0738}, {1, utc(2050, 12, 23, 12), 19.3679},
                                {2, utc(1985, 1, 23, 7), 159.1374},   {2, utc(2001, 3, 13, 18), 45.7429},
                                {2, utc(2024, 5, 4, 7), 123.7483},    {2, utc(2024, 7, 4, 10), 105.0951},
                                {2, utc(2024, 9, 27, 3), 115.1826},   {2, utc(2050, 11, 11, 9), 143.1449},
                                {3, utc(1985, 2, 25, 4), 103.0046},   {3, utc(2001, 4, 14, 6), 78.4730},
                                {3, utc(2024, 6, 1, 18), 70.5929},    {3, utc(2024, 8, 2, 6), 70.7353},
                                {3, utc(2024, 10, 14, 11), 87.3199},  {3, utc(2050, 12, 4, 23), 123.4491}};
  for (const Case& expected : cases) {
    EXPECT_NEAR(solar_zenith(kSites[expected.site], expected.time), expected.zenith, 0.012)
        << format_time(expected.time);
  }
}

TEST(ClearSky, HourlyMeansMatchPvlibAtNoonAndSunrise) {
  struct Case {
    int site;
    Time start;
    double linke;
    double ghi, dni, extraterrestrial;  // pvlib 0.16.1, Location.get_clearsky, the mean of 10 s samples
  };
  const std::vector<Case> cases{{0, utc(2024, 3, 20, 4), 4.5, 981.28, 826.84, 1349.91},
                                {0, utc(2024, 3, 20, 10), 4.5, 94.26, 212.93, 250.96},
                                {0, utc(2024, 3, 20, 11), 4.5, 0.34, 0.68, 7.36},
                                {0, utc(2024, 3, 20, 23), 4.5, 30.08, 75.75, 115.16},
                                {1, utc(2024, 6, 21, 5), 2, 0.14, 8.44, 0.55},
                                {1, utc(2024, 6, 21, 6), 2, 66.88, 469.05, 137.86},
                                {1, utc(2024, 6, 21, 10), 2, 532.22, 920.45, 707.80},
                                {2, utc(2024, 12, 21, 14), 3, 9.48, 82.73, 40.09},
                                {2, utc(2024, 12, 21, 18), 3, 455.58, 874.86, 617.65},
                                {2, utc(2024, 12, 21, 23), 3, 8.58, 76.60, 37.41},
                                {3, utc(2024, 6, 21, 11), 2.5, 548.33, 862.82, 748.70},
                                {3, utc(2024, 6, 21, 23), 2.5, 159.39, 592.76, 283.70}};
  for (const Case& expected : cases) {
    SCOPED_TRACE(format_time(expected.start));
    const Grid hour{expected.start, kHour, 1};
    Turbidity turbidity;
    turbidity.monthly.fill(expected.linke);
    const ClearSky sky = ineichen(kSites[expected.site], hour, turbidity);
    EXPECT_NEAR(sky.ghi[0], expected.ghi, 0.2);
    EXPECT_NEAR(sky.dni[0], expected.dni, 3);  // pvlib has a beam while refraction alone lifts the sun.
    EXPECT_NEAR(sun_geometry(kSites[expected.site], hour).extraterrestrial[0], expected.extraterrestrial,
                0.2);
  }
}

TEST(ClearSky, ThePapersModelFollowsItsFormula) {
  const Site site{"", 15.57, 32.47, 380};
  const Grid minute{utc(2010, 2, 1, 10), Seconds{60}, 1};
  const double expected = 1367 * (1 + 0.033 * std::cos(2 * std::numbers::pi * 32 / 365)) *
                          std::cos(solar_zenith(site, minute.middle(0)) * kDegree) * 0.7 * 1.038;
  EXPECT_NEAR(paper_clear_sky(site, minute, sun_geometry(site, minute))[0], expected, 0.05);
}

TEST(ClearSky, EachMonthsTurbidityHoldsAtItsMiddle) {
  Turbidity turbidity;
  turbidity.monthly = {2, 3, 4, 5, 6, 7, 8, 7, 6, 5, 4, 3};
  for (int month = 1; month <= 12; ++month) {
    const Grid noon{utc(2023, month, 15, 17), kHour, 1};
    const float expected = clear_ghi(kPlain, noon, turbidity.monthly[month - 1])[0];
    EXPECT_NEAR(ineichen(kPlain, noon, turbidity).ghi[0], expected, 0.005 * expected) << month;
  }
}

Site any_site() {
  const auto hundredths = [](int limit) {
    return *rc::gen::resize(100, rc::gen::inRange(-100 * limit, 100 * limit + 1)) / 100.0;
  };
  return {"", *rc::gen::element(hundredths(90), hundredths(90), 90.0, -90.0), hundredths(180),
          2000 + 25 * hundredths(100)};
}

Grid any_grid(std::size_t size) {
  return {utc(1960, 1, 1) + Seconds{*rc::gen::resize(100, rc::gen::inRange(0L, 3'000'000'000L))},
          Seconds{*rc::gen::element(60, 600, 900, 3600, 5400, 86400)}, size};
}

RC_GTEST_PROP(Sun, IntervalMeansMatchFineSampling, ()) {
  const Site site = any_site();
  const Grid grid = any_grid(8);
  const SunGeometry sun = sun_geometry(site, grid);
  for (std::size_t row = 0; row < grid.size; ++row) {
    double sum = 0;
    const Grid fine{grid.time(row), Seconds{30}, static_cast<std::size_t>(grid.step.count() / 30)};
    for (const float zenith : sun_geometry(site, fine).zenith) {
      sum += std::max(std::cos(zenith * kDegree), 0.0);
    }
    RC_ASSERT(std::abs(sun.cos_zenith[row] - sum / fine.size) < 6e-4);
  }
}

RC_GTEST_PROP(ClearSky, IsFiniteAndTheSameWhereverTheGridStarts, ()) {
  const Site site = any_site();
  const Grid grid = any_grid(60);
  const auto skip = *rc::gen::inRange<std::size_t>(1, 60);
  const Grid rest{grid.time(skip), grid.step, grid.size - skip};
  const Turbidity turbidity{{1, 8, 4, 5, 6, 7, 2, 3, 4, 5, 6, 7}};
  const ClearSky whole = ineichen(site, grid, turbidity);
  const SunGeometry sun = sun_geometry(site, grid);
  RC_ASSERT(ineichen(site, rest, turbidity).ghi == std::vector(whole.ghi.begin() + skip, whole.ghi.end()));
  RC_ASSERT(sun_geometry(site, rest).zenith == std::vector(sun.zenith.begin() + skip, sun.zenith.end()));
  for (std::size_t row = 0; row < grid.size; ++row) {
    RC_ASSERT(whole.ghi[row] >= 0 && whole.ghi[row] < 1600 && whole.dni[row] >= 0 && whole.dni[row] < 1600);
    RC_ASSERT(sun.cos_zenith[row] > 0 || whole.ghi[row] == 0);
  }
}

TEST(Turbidity, IsRecoveredThroughCloudAndEnhancementAtAnyStep) {
  for (const Grid& grid : {kYear, Grid{kYear.start, Seconds{300}, 12 * kYear.size}}) {
    for (const double linke : {2.0, 5.5}) {
      const std::vector<float> ghi = cloudy_ghi(kPlain, grid, 0.3, 1, linke);
      EXPECT_THAT(fit_turbidity(kPlain, grid, ghi).monthly, Each(DoubleNear(linke, 0.05)));
    }
  }
}

TEST(Turbidity, FollowsTheSeasonsAndBridgesAMonsoon) {
  const Turbidity truth{{2, 2.5, 3, 3.5, 4, 4.5, 5, 4.5, 4, 3.5, 3, 2.5}};
  std::vector<float> ghi = ineichen(kPlain, kYear, truth).ghi;
  for (std::size_t row = kYear.rows_before(utc(2023, 4, 1)); row < kYear.rows_before(utc(2023, 6, 1));
       ++row) {
    ghi[row] *= 0.5F;
  }
  const Turbidity fitted = fit_turbidity(kPlain, kYear, ghi);
  for (std::size_t month = 0; month < 12; ++month) {
    EXPECT_NEAR(fitted.monthly[month], truth.monthly[month], 0.2) << month;
  }
}

TEST(Turbidity, OneClearDayServesTheYear) {
  const Grid day{utc(2023, 6, 1, 5), kHour, 24};
  EXPECT_THAT(fit_turbidity(kPlain, day, clear_ghi(kPlain, day, 4)).monthly, Each(DoubleNear(4, 0.05)));
}

TEST(Turbidity, KeepsTheDefaultWithoutAClearSpell) {
  const Grid week{utc(2023, 6, 1), kHour, 168};
  for (const float value : {NAN, 0.0F, -5.0F, 1e6F, INFINITY}) {
    EXPECT_EQ(fit_turbidity(kPlain, week, std::vector(week.size, value)).monthly, Turbidity{}.monthly);
  }
  EXPECT_EQ(fit_turbidity(kPlain, Grid{}, {}).monthly, Turbidity{}.monthly);
}

TEST(Humidity, MatchesPublishedValues) {
  EXPECT_NEAR(dew_point(25, 60), 16.693, 0.02);  // pvlib.atmosphere.tdew_from_rh
  EXPECT_NEAR(dew_point(-10, 80), -12.797, 0.02);
  EXPECT_NEAR(relative_humidity(25, 16.693), 60, 0.1);
  EXPECT_NEAR(wet_bulb(20, 50), 13.7, 0.05);  // Stull's own example
}

TEST(Humidity, IsFiniteAtTheEndsOfTheScaleAndKeepsGaps) {
  for (const double humidity : {0.0, 100.0, 104.0}) {
    for (const double air : {-40.0, -1.0, 50.0}) {
      EXPECT_LE(dew_point(air, humidity), air + 1e-9);
      EXPECT_LE(wet_bulb(air, humidity), air);
      EXPECT_GT(dew_point(air, humidity), -100);
    }
  }
  for (const auto formula : {dew_point, relative_humidity, wet_bulb}) {
    EXPECT_TRUE(std::isnan(formula(NAN, 10)) && std::isnan(formula(10, NAN)));
  }
}

}  // namespace
}  // namespace heliocast::physics
