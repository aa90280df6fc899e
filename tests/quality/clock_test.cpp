#include "heliocast/quality/clock.h"

#include <functional>

#include "heliocast/io/reader.h"
#include "heliocast/quality/latest_day.h"
#include "heliocast/quality/quality.h"
#include "support/files.h"
#include "support/sky.h"

namespace heliocast::quality {
namespace {

using std::chrono::minutes;
using testing::refuses;
using testing::utc;

const Site kDenver{"denver", 39.7, -105, 1600};

TimeSeries weather(const Site& site, std::size_t days, Seconds step = kHour, Time start = utc(2023, 1, 1)) {
  TimeSeries series{site, {start, step, days * (kDay / step)}};
  series.set("ghi", testing::cloudy_ghi(site, series.grid, 0.3));
  return series;
}

TimeSeries delayed(TimeSeries series, Seconds delay) {
  series.grid.start += delay;
  return series;
}

TimeSeries mirrored(TimeSeries series) {
  series.site.longitude *= -1;
  return series;
}

TimeSeries upended(TimeSeries series) {
  series.site.latitude *= -1;
  return series;
}

/// Moves mid-March to October by `hours`, as summer time does.
TimeSeries with_summer_time(TimeSeries series, int hours) {
  const auto shift = static_cast<std::ptrdiff_t>(series.grid.rows_in(kHour)) * hours;
  const TimeSeries moved = series.slice(-shift, series.grid.size);
  for (std::size_t row = 0; row < series.grid.size; ++row) {
    if (const int day = day_of_year(series.grid.time(row)); day > 72 && day < 305) {
      series.columns.at("ghi").values[row] = moved.ghi().values[row];
    }
  }
  return series;
}

ClockOffset offset_of(const TimeSeries& series) {
  return measure_clock(series.site, series.grid, series.ghi().values);
}

StampReading stamps_of(const TimeSeries& series) {
  return {"site.csv", series.grid.step, Label::kStart, "-07:00", -7 * kHour};
}

std::function<void()> check(const TimeSeries& series) {
  return [series] { check_clock(series, offset_of(series), stamps_of(series)); };
}

std::function<Label()> label_of(const TimeSeries& series, bool trust = false) {
  return
      [=] { return decide_label(series.site, series.grid, series.ghi().values, stamps_of(series), trust); };
}

TEST(Clock, MeasuresAPlantedDelayAtAnyStep) {
  for (const int step : {1, 15, 60}) {
    const TimeSeries series = weather(kDenver, 40, minutes{step});
    for (const int delay : {0, 20, -60, 420, -700}) {
      EXPECT_NEAR(offset_of(delayed(series, minutes{delay})).minutes, delay, 4) << step;
    }
  }
}

TEST(Clock, NamesTheMendThatWouldFit) {
  const TimeSeries series = weather(kDenver, 30);
  EXPECT_THAT(check(delayed(series, kHour)),
              refuses("site.csv", "--label end", "--tz -06:00", "--trust-clock"));
  EXPECT_THAT(check(delayed(series, minutes{30})), refuses("--label instant", "--tz -06:30"));
  EXPECT_THAT(check(delayed(series, 7 * kHour)), refuses("fit with --tz UTC"));
  EXPECT_THAT(check(mirrored(series)), refuses("--lon -105"));
  EXPECT_THAT(check(upended(weather(kDenver, 365))), refuses("--lat 39.7"));
}

TEST(Clock, RefusesAJumpInSummer) {
  const TimeSeries year = weather(kDenver, 365);
  EXPECT_THAT(check(with_summer_time(year, 1)), refuses("later in summer", "--tz Europe/Berlin"));
  EXPECT_THAT(check(with_summer_time(year, -1)), refuses("earlier in summer", "--tz -07:00"));
  EXPECT_THAT(label_of(with_summer_time(year, 1)), refuses("later in summer"));
  const TimeSeries sydney = delayed(with_summer_time(weather({"", -33.9, 151.2, 0}, 365), -1), kHour);
  EXPECT_THAT(check(sydney), refuses("later in summer"));
}

TEST(Clock, AcceptsPolarSeasonsSingleDaysAndDeletedNights) {
  for (const double latitude : {-90.0, -70.0, 0.0, 62.0, 67.0, 78.9}) {
    TimeSeries year = weather({"", latitude, 179, 0}, 365);
    for (const std::size_t days : {1, 7, 30, 365}) {
      for (std::size_t first = 0; first + days <= 365; first += days) {
        ASSERT_NO_THROW(check(year.slice(24 * first, 24 * days))()) << latitude << " from day " << first;
      }
    }
    std::ranges::replace(year.columns.at("ghi").values, 0.0F, kMissing);
    EXPECT_NO_THROW(check(year)()) << latitude;
  }
}

TEST(Clock, StormyAfternoonsAreNotAnEarlyClock) {
  TimeSeries series = weather({"", 19, 0, 0}, 60);
  for (std::size_t row = 0; row < series.grid.size; ++row) {
    series.columns.at("ghi").values[row] *= row % 24 > 12 ? 0.15F : 1;
  }
  EXPECT_NO_THROW(check(series)());
}

TEST(Clock, DecidesTheLabelOfHourlyRows) {
  const TimeSeries series = weather(kDenver, 30);
  EXPECT_EQ(label_of(series)(), Label::kStart);
  EXPECT_EQ(label_of(delayed(series, minutes{30}))(), Label::kInstant);
  EXPECT_EQ(label_of(delayed(series, kHour))(), Label::kEnd);
}

TEST(Clock, AsksForTheLabelWhereTheSunCannotTell) {
  EXPECT_THAT(label_of(weather(kDenver, 2)), refuses("site.csv", "--label", "5 days"));
  EXPECT_THAT(label_of(weather(kDenver, 30, minutes{5})), refuses("--label", "5min"));
  const TimeSeries wrong = delayed(weather(kDenver, 30), -3 * kHour);
  EXPECT_THAT(label_of(wrong), refuses("--tz -10:00 --label start"));
  EXPECT_THAT(label_of(wrong, true), refuses("pass --label"));
  EXPECT_THAT(label_of(mirrored(delayed(weather(kDenver, 30), kHour))), refuses("--lon -105"));
}

void expect_faulty_tails_pass(const TimeSeries& good) {
  std::mt19937 random(1);
  const std::vector<std::function<float(float)>> faults{
      [](float value) { return 10 * value; }, [](float value) { return value / 10; }, [](float) { return 0; },
      [&](float) { return random() % 1000; }, [&](float value) { return value > 0 ? random() % 1000 : 0; }};
  for (const double share : {0.15, 0.4}) {
    for (const auto& fault : faults) {
      TimeSeries series = good;
      const auto tail = std::span(series.columns.at("ghi").values).last(share * series.grid.size);
      std::ranges::transform(tail, tail.begin(), fault);
      EXPECT_NO_THROW(check(series)()) << "fault " << &fault - faults.data();
      EXPECT_NO_THROW(check_units(series, {"site.csv"})) << "fault " << &fault - faults.data();
    }
  }
}

TEST(Clock, AFaultyTailIsNotAWrongClock) {
  for (const std::size_t days : {10, 60, 365}) {
    expect_faulty_tails_pass(weather(kDenver, days));
  }
}

/// Each real series, on its own step and by the hour.
std::vector<TimeSeries> real_series() {
  const std::filesystem::path folder = testing::real_data_dir() / "data";
  std::vector<TimeSeries> all;
  for (io::SiteFiles source : io::read_site_list(folder / "surfrad/sites.csv")) {
    source.stated.headers = {{"ghi", "measured_GHI"}, {"dni", "measured_DNI"}};
    all.push_back(io::read_site(source, {.step = minutes{15}}).series);
    all.push_back(io::read_site(source, {}).series);
  }
  const std::filesystem::directory_iterator thar(folder / "thar");
  all.push_back(io::read_site({"thar", {begin(thar), end(thar)}}, {}).series);
  const io::ReadSettings mumbai{19.076, 72.8777, 10, "+05:00", Label::kStart};
  all.push_back(io::read_site({"mumbai", {folder / "mumbai/power_hourly.csv"}, mumbai}, {}).series);
  return all;
}

struct Slices {
  std::size_t all = 0;
  std::size_t doubted = 0;   ///< A live forecast from their end would fall back.
  std::size_t count = 0;     ///< Those with a dawn and a dusk on nearly every day.
  std::size_t labelled = 0;  ///< The sun decided their label.
  double largest = 0;        ///< Of the offsets, in minutes.
};

/// Checks a slice of `days` from each day on.
Slices expect_slices_pass(const TimeSeries& series, std::size_t days) {
  const std::size_t day = series.grid.rows_in(kDay);
  const float darkest = darkest_day(series, {.until = series.grid.start + 365 * kDay});
  Slices slices;
  for (std::size_t first = 0; first + days * day <= series.grid.size; first += day) {
    const TimeSeries slice = series.slice(first, days * day);
    const ClockOffset offset = offset_of(slice);
    SCOPED_TRACE(fmt::format("{} days from {}", days, format_time(slice.grid.start)));
    EXPECT_NO_THROW(check_clock(slice, offset, stamps_of(slice)));
    EXPECT_NO_THROW(check_units(slice, {"site.csv"}));
    slices.doubted += doubt_about_latest_day(slice, slice.grid.size - 1, darkest, false).empty() ? 0 : 1;
    ++slices.all;
    if (offset.days + 2 < days) {
      continue;
    }
    ++slices.count;
    slices.largest = std::max(slices.largest, std::abs(offset.minutes));
    try {
      EXPECT_EQ(label_of(slice)(), Label::kStart);
      ++slices.labelled;
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), ::testing::HasSubstr("pass --label"));
    }
  }
  return slices;
}

TEST(RealData, PassesTheChecksAndPlantedClockFaultsDoNot) {
  if (testing::real_data_dir().empty()) {
    GTEST_SKIP() << "HELIOCAST_REAL_DATA is not set";
  }
  for (const TimeSeries& series : real_series()) {
    SCOPED_TRACE(series.site.name);
    EXPECT_THAT(check(delayed(series, kHour)), refuses("--tz -06:00"));
    EXPECT_THAT(check(delayed(series, -kHour)), refuses("--tz -08:00"));
    EXPECT_THAT(check(mirrored(series)), refuses(fmt::format("--lon {:g}", series.site.longitude)));
    EXPECT_THAT(check(upended(series)), refuses("--lat"));
    EXPECT_THAT(check(with_summer_time(series, 1)), refuses("later in summer"));
    if (series.grid.step == kHour) {
      EXPECT_EQ(label_of(series)(), Label::kStart);
      EXPECT_EQ(label_of(delayed(series, kHour))(), Label::kEnd);
    }
    expect_faulty_tails_pass(series);
    const Slices days = expect_slices_pass(series, 1);
    EXPECT_LT(days.doubted, 0.005 * days.all);
    expect_slices_pass(series, 6);
    const Slices months = expect_slices_pass(series, 30);
    fmt::print("{} at {}: offset {:.1f} min; over 30 days at most {:.1f}, and labelled in {} of {}; flagged:",
               series.site.name, format_duration(series.grid.step), offset_of(series).minutes, months.largest,
               months.labelled, months.count);
    for (const auto& [name, column] : series.columns) {
      fmt::print(" {} {}", name, count_faults(column).total());
      EXPECT_LT(count_faults(column).total(), series.grid.size / 2000) << name;
    }
    fmt::print("\n");
  }
}

}  // namespace
}  // namespace heliocast::quality
