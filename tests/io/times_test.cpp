#include <random>

#include <rapidcheck.h>

#include "io/reading.h"

namespace heliocast::io {
namespace {

/// A row for each stamp, whose values count from 1.
std::string numbered(const std::vector<std::string>& stamps, const std::string& header = "time") {
  std::string text = header + ";ghi\n";
  for (std::size_t row = 0; row < stamps.size(); ++row) {
    text += fmt::format("{};{}\n", stamps[row], row + 1);
  }
  return text;
}

TEST(Stamps, CommonSpellingsAreOneTime) {
  for (const std::string stamp : {"2024-03-20T13:00:00Z",
                                  "2024-03-20 13:00",
                                  "2024-03-20t13:00:00.0000000z",
                                  "2024-03-20 12:59:59.999",
                                  "2024/3/20 13:00",
                                  "2024-03-20 18:30:00+05:30",
                                  "2024-03-20T08:00-0500",
                                  "2024-03-20 14:00:00 +01",
                                  "2024-03-20 13:00:00 UTC",
                                  "20240320:1300",
                                  "20240320T130000Z",
                                  "2024032013",
                                  "202403201300",
                                  "20/03/2024 13:00",
                                  "3/20/24 1:00 PM",
                                  "20.03.2024 13.00",
                                  "20-Mar-24 13:00",
                                  "20 March 2024 13:00",
                                  "Mar 20, 2024 1:00:00 pm",
                                  "Wed, 20 Mar 2024 13:00:00 GMT",
                                  "1710939600",
                                  "1710939600.0",
                                  "1710939600000",
                                  "1710939600000000000",
                                  "45371.5416666667"}) {
    EXPECT_EQ(start_of(numbered({stamp})), utc(2024, 3, 20, 13)) << stamp;
  }
  EXPECT_EQ(start_of(numbered({"3/20/2024 12:00 AM"})), utc(2024, 3, 20));
  EXPECT_THAT(ghi_of(numbered({"3/20/2024", "3/20/2024 1:00"})), ElementsAre(1, 2));
  for (const std::string stamp : {"2023-02-29 13:00", "2024-03-20 25:00", "2024-03-20 13:60",
                                  "2024-03-20 13:00 EST", "13/13/2024 1:00"}) {
    EXPECT_THAT(reading(numbered({stamp})), refuses("line 2", stamp));
  }
}

TEST(Stamps, TimesMayComeInParts) {
  for (const auto& [header, cells] : std::vector<std::pair<std::string, std::string>>{
           {"Date;Time;Sunrise", "20/03/2024;13:00;2024-03-20 06:05"},
           {"start;end", "2024-03-20 13:00;2024-03-20 13:59:59"},
           {"date;hour", "2024-03-20;13"},
           {"DATE (MM/DD/YYYY);MST", "03/20/2024;13:00"},
           {"Time;Date", "1:00 PM;2024-03-20 00:00:00"},
           {"Hour;Day;Month;Year;Minute", "13;20;3;2024;0"},
           {"Year;DOY;Time", "2024;80;1300"},
           {"year;month;day;hour", "2024.0;3.0;20.0;13.0"},
           {"local;time_utc", "2024-03-20 14:00;2024-03-20 13:00"},
           {"Date Time, GMT-07:00", "2024-03-20 06:00"}}) {
    const bool names_zone =
        header.find("utc") != std::string::npos || header.find("GMT") != std::string::npos;
    EXPECT_EQ(
        start_of(numbered({cells}, header), names_zone ? ReadSettings{0, 0, 0, {}, Label::kStart} : kPlain),
        utc(2024, 3, 20, 13))
        << header;
  }
}

TEST(Stamps, AFractionIsOfAnHourOnlyInAColumnOfHours) {
  EXPECT_EQ(start_of(numbered({"2024-03-20;13.5"}, "date;hour")), utc(2024, 3, 20, 13) + 30min);
  EXPECT_EQ(start_of(numbered({"2024-03-20;13.30"}, "date;time")), utc(2024, 3, 20, 13) + 30min);
  EXPECT_THAT(reading(numbered({"2024-03-20;0.5416"}, "date;time")), refuses("line 2"));
}

TEST(Stamps, TheWholeColumnDecidesWhetherTheDayComesFirst) {
  EXPECT_EQ(start_of(numbered({"12/02/2024 22:00", "12/02/2024 23:00", "13/02/2024 00:00"})),
            utc(2024, 2, 12, 22));
  EXPECT_EQ(start_of(numbered({"01/02/2024 23:00", "02/02/2024 00:00"})), utc(2024, 2, 1, 23));
  EXPECT_EQ(start_of(numbered({"01/02/2024 23:00", "01/03/2024 00:00"})), utc(2024, 1, 2, 23));
  EXPECT_EQ(start_of(numbered({"01.02.2024 23:00"})), utc(2024, 2, 1, 23));
  const std::string one_day = numbered({"01/02/2024 11:00", "01/02/2024 12:00"});
  EXPECT_THAT(reading(one_day), refuses("line 2", "--column dmy="));
  EXPECT_EQ(start_of(one_day, plain_but({.headers = {{"mdy", "time"}}})), utc(2024, 1, 2, 11));
  EXPECT_THAT(reading(numbered({"13/02/2024 11:00", "02/13/2024 12:00"})), refuses("line 3", "day first"));
  EXPECT_THAT(reading(numbered({"24/06/01 23:00", "24/06/02 00:00"})), refuses("two-digit year"));
}

TEST(Stamps, AnOptionIsUtcUnlessItSaysOtherwise) {
  EXPECT_EQ(parse_time_option("2024-06-01", "--from"), utc(2024, 6, 1));
  EXPECT_EQ(parse_time_option("2024", "--from"), utc(2024, 1, 1));
  EXPECT_EQ(parse_time_option("2024-06-01T12:00+02:00", "--from"), utc(2024, 6, 1, 10));
  EXPECT_THAT([] { parse_time_option("01/02/2024", "--from"); }, refuses("--from", "01/02/2024"));
  EXPECT_THAT([] { parse_time_option("soon", "--until"); }, refuses("--until", "soon"));
}

TEST(Clocks, TheHourThatComesTwiceIsTwoHours) {
  const ReadSettings berlin = plain_but({.zone = "Europe/Berlin"});
  EXPECT_THAT(ghi_of(numbered({"2022-10-30 02:00+02:00", "2022-10-30 02:00+01:00"})), ElementsAre(1, 2));
  std::vector<std::string> stamps{"2022-10-30 01:00", "2022-10-30 02:00", "2022-10-30 02:00",
                                  "2022-10-30 03:00"};
  EXPECT_EQ(start_of(numbered(stamps), berlin), utc(2022, 10, 29, 23));
  EXPECT_THAT(ghi_of(numbered(stamps), berlin), ElementsAre(1, 2, 3, 4));
  std::ranges::reverse(stamps);
  EXPECT_THAT(ghi_of(numbered(stamps), berlin), ElementsAre(4, 3, 2, 1));
  EXPECT_THAT(
      ghi_of(numbered({"2022-10-30 02:00", "2022-10-30 02:30", "2022-10-30 02:00", "2022-10-30 02:30"}),
             berlin),
      ElementsAre(1.5, 3.5));
}

TEST(Clocks, TheHourThatIsSkippedLeavesNoGap) {
  const ReadSettings denver = plain_but({.zone = "america/denver"});
  EXPECT_THAT(ghi_of(numbered({"2024-03-10 01:00", "2024-03-10 03:00"}), denver), ElementsAre(1, 2));
  EXPECT_THAT(ghi_of(numbered({"2024-03-10 01:00", "2024-03-10 02:00", "2024-03-10 04:00"}), denver),
              ElementsAre(1, 2, 3));
  EXPECT_THAT(reading(numbered({"2024-03-10 02:00", "2024-03-10 03:00"}), denver),
              refuses("line 2", "--tz -07:00"));
  EXPECT_THAT(reading(numbered({"2024-03-10 02:00"}), plain_but({.zone = "Mars/Olympus"})),
              refuses("--tz", "Mars/Olympus"));
}

TEST(Clocks, AYearInANamedZoneIsEveryHourOnce) {
  const std::chrono::time_zone& zone = *std::chrono::locate_zone("Australia/Sydney");
  std::string text = "time,ghi\n";
  for (Time time = utc(2023, 1, 1); time < utc(2024, 1, 1); time += 1h) {
    text += fmt::format("{:.16},0\n", format_time(time + zone.get_info(time).offset));
  }
  const TimeSeries series = read_text_as(text, plain_but({.zone = "Australia/Sydney"})).series;
  EXPECT_EQ(series.grid.start, utc(2023, 1, 1));
  EXPECT_EQ(series.ghi().values, std::vector<float>(8760, 0));
}

TEST(ParsedRows, ARepeatedStampMergesOrNamesBothLines) {
  const std::string head = "time,ghi\n2024-03-20 11:00,1\n2024-03-20 12:00,2\n";
  EXPECT_THAT(ghi_of(head + "2024-03-20 11:00,1.0\n"), ElementsAre(1, 2));
  EXPECT_THAT(reading(head + "2024-03-20 11:00,3\n"), refuses("line 2", "line 4", "2024-03-20T11:00:00Z"));
}

TEST(ParsedRows, FilesJoinInAnyOrder) {
  const testing::TempDir folder;
  const auto early = folder.write("early.csv", "time,ghi\n2024-03-20 10:00,1\n2024-03-20 11:00,2\n");
  const auto late = folder.write("late.csv", "rh;ghi;time\n50;2;2024-03-20 11:00\n60;4;2024-03-20 13:00\n");
  const auto other = folder.write("other.csv", "time,ghi\n2024-03-20 13:00,5\n");
  const TimeSeries series = read_site({"", {late, early}, kPlain}, {}).series;
  EXPECT_EQ(series.site.name, "late");
  EXPECT_THAT(series.ghi().values, ElementsAre(1, 2, IsNan(), 4));
  EXPECT_THAT(series.find("relative_humidity")->values, ElementsAre(IsNan(), 50, IsNan(), 60));
  EXPECT_THAT([&] { read_site({"", {early, late, other}, kPlain}, {}); },
              refuses("late.csv: line 3", "other.csv: line 2"));
}

TEST(Grids, ALabelPlacesTheInterval) {
  const std::vector<std::string> stamp{"2024-03-20 12:00"};
  EXPECT_EQ(start_of(numbered(stamp), plain_but({.label = Label::kEnd})), utc(2024, 3, 20, 11));
  EXPECT_EQ(start_of(numbered(stamp), plain_but({.label = Label::kInstant})), utc(2024, 3, 20, 11) + 30min);
  EXPECT_EQ(start_of(numbered(stamp, "period_end"), {0, 0, 0, "UTC"}), utc(2024, 3, 20, 11));
  EXPECT_EQ(start_of(numbered(stamp, "Period Start"), {0, 0, 0, "+05:45"}), utc(2024, 3, 20, 6) + 15min);
}

TEST(Grids, StampsAMinuteOffLandOnTheGrid) {
  const TimeSeries series = read_text_as(numbered({"2024-03-20 10:01", "2024-03-20 10:59",
                                                   "2024-03-20 12:00:30", "2024-03-20 13:01"}))
                                .series;
  EXPECT_EQ(series.grid.start, utc(2024, 3, 20, 10));
  EXPECT_THAT(series.ghi().values, ElementsAre(1, 2, 3, 4));
}

TEST(Grids, ARowFromWhenTheLoggerWasSwitchedOnDoesNotSetThePhase) {
  const std::string text =
      numbered({"2024-03-20 09:23", "2024-03-20 10:00", "2024-03-20 11:00", "2024-03-20 12:00"});
  EXPECT_EQ(start_of(text), utc(2024, 3, 20, 10));
  EXPECT_THAT(ghi_of(text, plain_but({.label = Label::kEnd})), ElementsAre(2, 3, 4));
}

TEST(Grids, FinerRowsAreAveragedAndAnUnfinishedHourIsNoValue) {
  const std::string text = table_of({utc(2024, 3, 20, 10), 20min, 8}, {1, 2, 3, 4, 5, 6, 7, 8});
  EXPECT_THAT(ghi_of(text), ElementsAre(2, 5));
  EXPECT_THAT(ghi_of(text, plain_but({.label = Label::kEnd})), ElementsAre(3, 6));
  EXPECT_THAT(ghi_of(text, plain_but({.label = Label::kInstant})), ElementsAre(2.5, 5.5));
  EXPECT_EQ(ghi_of(table_of({utc(2024, 3, 20, 10), 1min, 119}, std::vector<float>(119, 9))).size(), 1);
  EXPECT_THAT(ghi_of(table_of({utc(2024, 3, 20, 10), 30min, 4}, {1, kMissing, 3, 4})),
              ElementsAre(IsNan(), 3.5));
  EXPECT_THAT(reading(text, kPlain, {15min}), refuses("20min", "--step 20min"));
  EXPECT_THAT(reading(text, kPlain, {7min}), refuses("--step 7min"));
  EXPECT_THAT(reading(numbered({"2024-03-20", "2024-03-21"})), refuses("daily"));
}

TEST(Grids, ALoggerMayChangeItsStepOrSkipTheNight) {
  const std::string hours = table_of({utc(2024, 3, 20, 7), 1h, 4}, {1, 2, 3, 4});
  const std::string quarters = table_of({utc(2024, 3, 20, 11), 15min, 9}, {5, 5, 7, 7, 8, 8, 8, 8, 9});
  EXPECT_THAT(ghi_of(hours + quarters), ElementsAre(1, 2, 3, 4, 6, 8));
  const std::vector<float> days = ghi_of(hours + table_of({utc(2024, 3, 21, 7), 1h, 1}, {5}));
  EXPECT_EQ(days.size(), 25);
  EXPECT_EQ(std::ranges::count_if(days, [](float value) { return std::isnan(value); }), 20);
  EXPECT_THAT(reading(hours + table_of({utc(2024, 3, 21, 7) + 30min, 1h, 2}, {5, 6})),
              refuses("line 7", "off the grid"));
}

TEST(Grids, RowsThatComeLaterChangeNoEarlierInterval) {
  EXPECT_TRUE(rc::check([] {
    const auto any = [](int least, int end) { return *rc::gen::resize(100, rc::gen::inRange(least, end)); };
    const ReadSettings settings = plain_but({.label = static_cast<Label>(any(0, 3))});
    const Seconds step = *rc::gen::element<Seconds>(5min, 10min, 15min, 30min, 1h);
    const int cut = any(30, 90);
    std::mt19937 random(any(0, 1'000'000));
    Time time = utc(2024, 3, 20, 6) + step * any(0, 12);
    std::string text = "time,ghi\n";
    std::string before;
    Time cut_time;
    for (int row = 0; row < 100; ++row, time += step * (row > 24 && random() % 8 == 0 ? 2 : 1)) {
      text += fmt::format("{},{}\n", format_time(time), random() % 100);
      before = row == cut ? text : before;
      cut_time = row == cut ? time : cut_time;
    }
    const ReadOptions options{.trust_clock = true, .describe_only = true};
    const TimeSeries part = read_text_as(before, settings, options).series;
    const TimeSeries whole = read_text_as(text, settings, options).series;
    RC_ASSERT(part.grid.start == whole.grid.start);
    const std::size_t ended = std::max(part.grid.size, whole.grid.rows_in(cut_time - whole.grid.start));
    RC_ASSERT(::testing::Value(
        part.slice(0, ended).ghi().values,
        ::testing::Pointwise(::testing::NanSensitiveFloatEq(), whole.slice(0, ended).ghi().values)));
  }));
}

TEST(Sun, DecidesAMissingLabelAndRefusesAWrongClock) {
  const Grid grid{utc(2024, 3, 1), 1h, 24 * 20};
  const std::string text = table_of({grid.time(1), 1h, grid.size}, testing::clear_ghi(kEquator, grid));
  const Reading read = read_text_as(text, {0, 0, 0, "UTC"});
  EXPECT_EQ(read.series.grid.start, grid.start);
  EXPECT_EQ(read.settings.label, Label::kEnd);
  EXPECT_THAT(read.notes, Contains(HasSubstr("--label end")));
  const ReadSettings wrong = plain_but({kEquator.latitude});
  EXPECT_THAT(reading(text, wrong), refuses("data.csv", "--label end", "--trust-clock"));
  EXPECT_EQ(read_text_as(text, wrong, {.trust_clock = true}).summary.refusal, "");
  EXPECT_THAT(read_text_as(text, wrong, {.describe_only = true}).summary.refusal, HasSubstr("--label end"));
}

}  // namespace
}  // namespace heliocast::io
