#include "heliocast/quality/quality.h"

#include <cmath>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "support/files.h"
#include "support/sky.h"

namespace heliocast::quality {
namespace {

using testing::refuses;
using testing::utc;

const Site kSite{"greenwich", 40, 0, 50};

/// From midnight on 1 June, so row 24 d + h is hour h of day d by the sun.
TimeSeries june(std::size_t days, double clear_share = 0.5) {
  TimeSeries series{kSite, {utc(2023, 6, 1), kHour, 24 * days}};
  series.set("ghi", testing::cloudy_ghi(kSite, series.grid, clear_share));
  return series;
}

std::vector<float>& ghi_of(TimeSeries& series) { return series.columns.at("ghi").values; }

/// A letter for each of `count` rows: `.` unflagged, `h` flagged in hindsight, `X` flagged at once.
std::string flags_of(TimeSeries series, std::size_t first, std::size_t count,
                     const std::string& name = "ghi") {
  flag_faults(series);
  std::string text;
  for (const Flag& flag : std::span(series.columns.at(name).flags).subspan(first, count)) {
    text += flag.fault == Fault::kNone ? '.' : flag.hindsight ? 'h' : 'X';
  }
  return text;
}

TEST(Quality, LeavesGoodDataAndNightOffsetsAlone) {
  for (const float offset : {0.0F, -6.5F, 4.0F}) {
    TimeSeries series = june(60);
    std::ranges::for_each(ghi_of(series), [&](float& value) { value += offset; });
    flag_faults(series);
    EXPECT_EQ(count_faults(series.ghi()).total(), 0) << offset;
  }
}

TEST(Quality, AppliesBsrnsLimits) {
  TimeSeries series = june(1);
  // At 06:30 on 1 June at 40° N, S is 1328 W/m² and cos zenith 0.34: the limits are 645 and 395 W/m².
  for (const auto& [name, row, good, bad] : {std::tuple{"ghi", 6, 630.0F, 660.0F},
                                             {"dhi", 6, 380, 410},
                                             {"ghi", 0, 99, 101},
                                             {"ghi", 0, -29, -31},
                                             {"dni", 12, 1300, 1500}}) {
    series.set(name, std::vector(24, kMissing));
    series.columns.at(name).values[row] = good;
    EXPECT_EQ(flags_of(series, row, 1, name), ".") << name << good;
    series.columns.at(name).values[row] = bad;
    EXPECT_EQ(flags_of(series, row, 1, name), "X") << name << bad;
  }
}

TEST(Quality, FlagsAbsurdWeatherAndInfinityInAnyColumn) {
  TimeSeries series = june(1).slice(0, 5);
  series.set("temp_air", {-12, 290, INFINITY, kMissing, -99.9F});
  series.set("cloud", {-12, 290, INFINITY, kMissing, -3e38F});
  EXPECT_EQ(flags_of(series, 0, 5, "temp_air"), ".XX.X");
  EXPECT_EQ(flags_of(series, 0, 5, "cloud"), "..X.X");
}

TEST(Quality, AStuckSensorIsKnownFromItsFourthHour) {
  TimeSeries series = june(1);
  std::fill_n(ghi_of(series).begin() + 9, 3, 400);
  EXPECT_EQ(flags_of(series, 8, 8), "........");
  std::fill_n(ghi_of(series).begin() + 9, 6, 400);
  EXPECT_EQ(flags_of(series, 8, 8), ".hhhXXX.");
}

TEST(Quality, DaysOfZerosAreAnOutageFromDawnToDusk) {
  TimeSeries series = june(4);
  std::fill_n(ghi_of(series).begin() + 24, 48, 0);
  series.set("temp_air", std::vector<float>(96, 15));
  series.columns.at("temp_air").values[36] = 0;
  EXPECT_EQ(flags_of(series, 0, 24), "........................");
  EXPECT_EQ(flags_of(series, 24, 24), "....hhhXXXXXXXXXXXXhhhhh");
  EXPECT_EQ(flags_of(series, 48, 24), "hhhhhXXXXXXXXXXXXXXh....");
  EXPECT_EQ(flags_of(series, 72, 24), "........................");
  EXPECT_EQ(flags_of(series, 35, 3, "temp_air"), ".X.");
  flag_faults(series);
  EXPECT_EQ(count_faults(series.ghi()).outage, 40);
}

TEST(Quality, PolarNightIsNoOutage) {
  TimeSeries series{{"", 78.9, 11.9, 10}, {utc(2023, 11, 1), kHour, 2400}};
  series.set("ghi", std::vector<float>(2400, 0));
  EXPECT_EQ(flags_of(series, 0, 2400), std::string(2400, '.'));
  EXPECT_NO_THROW(check_units(series, {"f"}));
}

void plant_faults(std::vector<float>& values, std::size_t from) {
  for (int fault = 0; fault < 5; ++fault) {
    const auto first = *rc::gen::resize(100, rc::gen::inRange(from, values.size()));
    const auto length = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(1, 40));
    std::fill_n(values.begin() + first, std::min(length, values.size() - first),
                *rc::gen::element(0.0F, 0.0F, 12.0F, 300.0F, 5000.0F, -99.0F, kMissing));
  }
}

RC_GTEST_PROP(Quality, AnInputDependsOnNoLaterRow, ()) {
  TimeSeries series = june(6);
  const float factor = *rc::gen::element(1.0F, 0.003F, 0.03F, 3.6F);
  const auto from = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, series.grid.size));
  for (float& value : std::span(ghi_of(series)).subspan(from)) {
    value *= factor;
  }
  series.grid.start += *rc::gen::element(0, 0, 3) * kHour;
  plant_faults(ghi_of(series), 0);
  series.set("dni", ghi_of(series));
  plant_faults(series.columns.at("dni").values, 0);
  const auto kept = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(1, series.grid.size));
  TimeSeries cut = series.slice(0, kept);
  TimeSeries changed = series;
  plant_faults(ghi_of(changed), kept);
  for (TimeSeries* version : {&series, &cut, &changed}) {
    flag_faults(*version);
    for (const auto& [name, column] : version->columns) {
      for (std::size_t row = 0; row < kept; ++row) {
        RC_ASSERT(std::isnan(column.input(row)) == std::isnan(series.find(name)->input(row)));
      }
    }
  }
}

auto units_check(std::size_t days, float factor, double share = 1) {
  TimeSeries series = june(days);
  for (std::size_t row = (1 - share) * series.grid.size; row < series.grid.size; ++row) {
    ghi_of(series)[row] *= factor;
  }
  return [series] { check_units(series, {"site.csv"}); };
}

TEST(Units, AWrongUnitIsRefusedAndNamed) {
  for (const std::size_t days : {1, 30}) {
    EXPECT_THAT(units_check(days, 1e-3F), refuses("site.csv", "too small", "looks like kW/m2"));
    EXPECT_THAT(units_check(days, 0.0036F), refuses("looks like MJ/m2"));
    EXPECT_THAT(units_check(days, 3600), refuses("too large", "looks like J/m2"));
  }
  EXPECT_THAT(units_check(30, 3.6F), refuses("looks like kJ/m2"));
  EXPECT_THAT(units_check(30, 10), refuses("too large"));
}

TEST(Units, AFaultyTailOrADarkDayIsNotRefused) {
  for (const std::size_t days : {1, 2, 3, 5, 30, 200}) {
    for (const float factor : {1.0F, 10.0F, 0.0F, 1e-3F}) {
      EXPECT_NO_THROW(units_check(days, factor, 0.4)()) << days << " days times " << factor;
    }
  }
  EXPECT_NO_THROW(units_check(3, 0.03F)());
  EXPECT_NO_THROW(units_check(30, 0)());
}

}  // namespace
}  // namespace heliocast::quality
