#include <random>

#include <rapidcheck.h>

#include "io/reading.h"
#include "io/table/numbers.h"

namespace heliocast::io {
namespace {

/// The value read from the second column of a table of one row at noon.
float value_under(const std::string& header, const std::string& cell, std::string_view name) {
  const std::string ghi = name == quantity::kGhi ? "" : ";ghi";
  const Reading read =
      read_text_as("time;" + header + ghi + "\n2024-03-20 12:00;" + cell + (ghi.empty() ? "\n" : ";500.5\n"));
  return read.series.find(name) == nullptr ? kMissing : read.series.find(name)->values[0];
}

TEST(Tables, SpreadsheetsAndLoggersSaveOneTableInManyWays) {
  for (const std::string text :
       {"Time;GHI\r\n2024-03-20 11:00;700,5\r\n2024-03-20 12:00;1.013,5\r\n",
        "time\tghi\r2024-03-20 11:00\t700.5\r2024-03-20 12:00\t1 013.5\r",
        "\xEF\xBB\xBF\"TIME\",\"Ghi \"\n\"2024-03-20 11:00\",\"700.5\"\n\"2024-03-20 12:00\",\"1,013.5\"",
        "sep=,\nRoof report,,\n,,\ntime, ghi,\n\n2024-03-20 11:00, 700.5,\n,,\n2024-03-20 12:00, "
        "1013.5,\nTotal,1714,\n",
        "Station,Roof\nExported,2024-04-04 10:00\nFrom,2024-03-20 11:00\n# a comment\ntime,ghi\n,W/m2\n"
        "2024-03-20 11:00,7.005E2\nsensor cleaned\n2024-03-20 12:00,+1013.5\n",
        "time,ghi\n2024-03-20 12:00,1013.5\n2024-03-20 11:00,700.5\n",
        "Time,Irradiance,\nstamp,dni,ghi\n2024-03-20 11:00,1,700.5\n2024-03-20 12:00,1,1013.5\n",
        ",ghi\n2024-03-20 11:00,700.5\n2024-03-20 12:00,1013.5\n",
        ",note,ghi,when\n0,\"a, b\n\"\"c\"\"\",700.5,2024-03-20 11:00\n1,5\" mast,1013.5,2024-03-20 12:00\n",
        "time,ghi\n2024-03-20 11:00,700.5\ntime,ghi\n2024-03-20 11:00,700.5\n2024-03-20 12:00,1013.5\n",
        "time;GHI (W/m\xB2);T (\xB0"
        "C)\n2024-03-20 11:00;700.5;1\n2024-03-20 12:00;1013.5;2\n"}) {
    SCOPED_TRACE(text);
    const TimeSeries series = read_text_as(text).series;
    EXPECT_EQ(series.grid.start, utc(2024, 3, 20, 11));
    EXPECT_THAT(series.ghi().values, ElementsAre(700.5, 1013.5));
  }
}

TEST(Tables, NumbersAreThoseOfTheCLibrary) {
  EXPECT_TRUE(rc::check([] {
    const double value = *rc::gen::arbitrary<int>() / std::pow(7.0, *rc::gen::inRange(0, 12));
    const std::string text = fmt::format("{:.{}f}", value, *rc::gen::resize(100, rc::gen::inRange(0, 12)));
    RC_ASSERT(parse_decimal(text).value() == std::strtod(text.c_str(), nullptr));
  }));
}

TEST(Tables, TheOtherNumbersSettleAThousandsMark) {
  const std::string head = "time;ghi\n2024-03-20 11:00;";
  EXPECT_THAT(ghi_of(head + "1,013\n2024-03-20 12:00;5.5\n"), ElementsAre(1013, 5.5));
  EXPECT_THAT(ghi_of(head + "1.013\n2024-03-20 12:00;5,5\n"), ElementsAre(1013, 5.5));
  EXPECT_THAT(ghi_of(head + "1,125\n2024-03-20 12:00;5,5\n"), ElementsAre(1.125, 5.5));
  EXPECT_THAT(reading(head + "1,013\n2024-03-20 12:00;5\n"), refuses("line 2", "'1,013'", "thousands"));
}

TEST(Tables, MissingValuesAreMaskedAndCounted) {
  for (const std::string cell :
       {"", "NaN", "NA", "n/a", "-999", "-9999.0", "#DIV/0!", "---", "inf", "1e300", "1e999", "OVER"}) {
    const Reading read = read_text_as("time,ghi,dni\n2024-03-20 11:00," + cell + ",\n2024-03-20 12:00,5,\n");
    EXPECT_THAT(read.series.ghi().values, ElementsAre(IsNan(), 5)) << cell;
    EXPECT_THAT(read.notes, Contains("ghi is missing in 1 of 2 intervals"));
    EXPECT_THAT(read.notes, Contains(HasSubstr("'dni' has no values")));
  }
}

TEST(Tables, AHugeValueIsFlaggedAndNeverAveragedIn) {
  EXPECT_EQ(read_text_as("time,ghi\n2024-03-20 12:00,1e9\n").series.ghi().flags[0].fault, Fault::kImpossible);
  std::vector<float> minutes(60, 500);
  minutes[7] = 6999;
  EXPECT_THAT(ghi_of(table_of({utc(2024, 3, 20, 12), 1min, 60}, minutes)), ElementsAre(500));
  const Reading halves = read_text_as(table_of({utc(2024, 3, 20, 12), 30min, 2}, {2500, 0}));
  EXPECT_EQ(halves.series.ghi().flags[0].fault, Fault::kImpossible);
}

TEST(Tables, ARefusalNamesTheLine) {
  const std::string head = "time,ghi\n2024-03-20 11:00,1\n";
  EXPECT_THAT(reading(head + "2024-03-20 12:00,about 5\n"), refuses("data.csv", "line 3", "'about 5'"));
  EXPECT_THAT(reading(head + "2024-02-30 12:00,5\n"), refuses("line 3", "2024-02-30"));
  EXPECT_THAT(reading(head + ",5\n2024-03-20 13:00,1\n"), refuses("line 3", "time"));
  EXPECT_THAT(reading(head + "2024-03-20 12:00,5,25\n"), refuses("line 3", "3 cells"));
  EXPECT_THAT(reading(head + "\"2024-03-20 12:00,5\n"), refuses("line 3", "quote"));
  EXPECT_THAT(reading(head + "time,dni,ghi\n2024-03-20 12:00,5,6\n"), refuses("line 3", "other columns"));
  EXPECT_THAT(reading(head + std::string("\0x\n", 3)), refuses("line 3", "not text"));
  EXPECT_THAT(reading("time,ghi\nnoon,5\n"), refuses("line 2", "'noon'"));
  EXPECT_THAT(reading("time,ghi\n"), refuses("no rows"));
  EXPECT_THAT(reading("time,ghi\n2024-03-20 11:00,\n"), refuses("no irradiance value"));
  EXPECT_THAT(reading(""), refuses("is empty"));
  EXPECT_THAT(reading("a,b\n1,2\n"), refuses("time column"));
  EXPECT_THAT(reading(head, {.zone = "UTC"}), refuses("--lat", "--lon"));
  EXPECT_THAT(reading(head, {0, 0}), refuses("line 2", "--tz"));
  EXPECT_THAT(reading(head, {0, 0, 0, "UTC"}), refuses("--label"));
}

TEST(Columns, UnitsInHeadersAreConverted) {
  struct Case {
    std::string header, cell;
    std::string_view name;
    float value;
  };
  using namespace quantity;
  for (const auto& [header, cell, name, value] :
       std::vector<Case>{{"GHI (kW/m²)", "0.8", kGhi, 800},
                         {"ghi [MJ/m2]", "1.8", kGhi, 500},
                         {"GHI kJ/m^2", "1800", kGhi, 500},
                         {"ghi_kw_m2", "0.8", kGhi, 800},
                         {"Global radiation (J/cm2)", "180", kGhi, 500},
                         {"SlrkW_Avg", "0.8", kGhi, 800},
                         {"Global CMP22 (vent/cor) [W/m^2]", "640", kGhi, 640},
                         {"Temperature (°F)", "50", kTempAir, 10},
                         {"temp_air (K)", "283.15", kTempAir, 10},
                         {"AirTF_Avg", "14", kTempAir, -10},
                         {"t2m", "261.15", kTempAir, -12},
                         {"wind_speed_10m (km/h)", "36", kWindSpeed, 10},
                         {"WS_mph_Avg", "10", kWindSpeed, 4.4704},
                         {"PS", "101.3", kPressure, 1013},
                         {"pressure", "101300", kPressure, 1013},
                         {"BP_inHg", "29.92", kPressure, 1013.21},
                         {"RH (%)", "40", kRelativeHumidity, 40},
                         {"Dew Point", "(0,6)", kTempDew, -0.6},
                         {"temp", "\u22121", kTempAir, -1}}) {
    EXPECT_NEAR(value_under(header, cell, name), value, 0.01) << header;
  }
  EXPECT_THAT(ghi_of("time,ghi (kJ/m2)\n2024-03-20 12:00,900\n2024-03-20 12:30,1080\n"), ElementsAre(550));
  EXPECT_THAT(reading("time,Pyranometer (mV)\n2024-03-20 12:00,5\n"), refuses("volts"));
}

TEST(Columns, WhatOnlyResemblesGhiIsNotTakenForIt) {
  for (const std::string other : {"modeled_GHI", "Clearsky GHI", "clear-sky_GHI", "ghi_clear", "CLEARSKYGHI",
                                  "GHI flag", "pred_ghi", "ghi_std", "poa_irradiance", "direct_radiation",
                                  "Global Horizontal UV Irradiance", "ghi90", "AvgHigh"}) {
    EXPECT_THAT(ghi_of("time," + other + ",measured_GHI\n2024-03-20 12:00,1,2\n"), ElementsAre(2)) << other;
    EXPECT_THAT(reading("time," + other + "\n2024-03-20 12:00,1\n"), refuses("no irradiance", other));
  }
}

TEST(Columns, TwoThatCouldBeGhiAreListed) {
  const std::string text = "time,ghi_east,CMP11,ghi_west\n2024-03-20 12:00,1,2,3\n";
  EXPECT_THAT(reading(text), refuses("'ghi_east', 'ghi_west'", "--column ghi="));
  EXPECT_THAT(ghi_of(text, plain_but({.headers = {{"ghi", "cmp11"}}})), ElementsAre(2));
  EXPECT_THAT(reading(text, plain_but({.headers = {{"ghi", "CMP22"}}})),
              refuses("no column 'CMP22'", "'CMP11'"));
  EXPECT_THAT(reading(text, plain_but({.headers = {{"sun", "CMP11"}}})), refuses("sun", "'temp_air'"));
}

TEST(Columns, ExtraOnesAreReadOnRequest) {
  const std::string text = "time,ghi,Clearsky GHI,Cloud Cover\n2024-03-20 12:00,1,2,3\n";
  EXPECT_EQ(read_text_as(text).series.columns.size(), 1);
  const TimeSeries series =
      read_text_as(text, kPlain, {.extra_columns = {"clear_sky_ghi", "cloud_cover", "absent"}}).series;
  EXPECT_EQ(series.columns.size(), 3);
  EXPECT_THAT(series.find("clear_sky_ghi")->values, ElementsAre(2));
  EXPECT_THAT(series.find("cloud_cover")->values, ElementsAre(3));
}

TEST(Remembering, TheNextFileNeedsNoOptions) {
  const testing::TempDir folder;
  const ReadSettings remembered =
      read_text_as("Datum,CMP11\n31/01/2024 12:00,300\n",
                   {48, 11, 500, "europe/berlin", Label::kEnd, {{"ghi", "CMP11"}}})
          .settings;
  const auto read = [&](const std::string& text) {
    return read_site({.files = {folder.write("latest.csv", text)}, .remembered = remembered}, {}).series;
  };
  const TimeSeries same_kind = read("Datum,CMP11\n01/07/2024 12:00,700\n");
  EXPECT_EQ(same_kind.grid.start, utc(2024, 7, 1, 9));
  EXPECT_EQ(same_kind.site.elevation, 500);
  const TimeSeries other_kind = read("period_start,ghi\n2024-07-01T12:00Z,600\n");
  EXPECT_EQ(other_kind.grid.start, utc(2024, 7, 1, 12));
  EXPECT_THAT(other_kind.ghi().values, ElementsAre(600));
}

TEST(Remembering, TheOutputOfFeaturesReadsBack) {
  const testing::TempDir folder;
  const auto file =
      folder.write("features.csv",
                   "site,period_start,period_end,ghi,solar_zenith,clear_sky_ghi,clear_sky_index\n"
                   "a,2024-03-20T11:30:00Z,2024-03-20T12:30:00Z,800,2,1000,0.8\n"
                   "'=b,2024-03-20T11:30:00Z,2024-03-20T12:30:00Z,500,2,1000,0.5\n");
  const TimeSeries series = read_site({"=b", {file}, plain_but({.label = Label::kEnd})}, {}).series;
  EXPECT_EQ(series.grid.start, utc(2024, 3, 20, 11) + 30min);
  EXPECT_THAT(series.ghi().values, ElementsAre(500));
  EXPECT_THAT([&] { read_site({"", {file}, kPlain}, {}); }, refuses("several sites", "--sites"));
}

TEST(LastLine, WhileItIsBeingWrittenItIsAbsent) {
  const Grid grid{utc(2024, 3, 19, 13), 1h, 24};
  const std::string text = table_of(grid, testing::clear_ghi(kEquator, grid));
  const std::vector<float> whole = ghi_of(text);
  const testing::TempDir folder;
  for (std::size_t size = text.rfind('\n', text.size() - 2) + 1; size < text.size(); ++size) {
    const auto path = folder.write("log.csv", text.substr(0, size));
    const std::ofstream logger(path, std::ios::app);
    EXPECT_EQ(read_site({.files = {path}, .stated = kPlain}, {}).series.ghi().values,
              std::vector(whole.begin(), whole.end() - 1))
        << size;
  }
}

TEST(LastLine, AWholeFileWithoutAFinalNewlineKeepsEveryHourOfTheDay) {
  for (int hour = 0; hour < 24; ++hour) {
    const Grid grid{utc(2024, 3, 19, hour), 1h, 24};
    std::string text = table_of(grid, testing::clear_ghi({"", 45, 0}, grid), 0);
    text.pop_back();
    const std::vector<float> ghi = ghi_of(text, plain_but({45}));
    ASSERT_EQ(ghi.size(), 24) << hour;
    EXPECT_FALSE(std::isnan(ghi.back()));
  }
}

TEST(LastLine, AtRestItsValueIsNoSignOfACut) {
  EXPECT_THAT(ghi_of("time,ghi\n2024-03-20 11:00,844\n2024-03-20 12:00,919\n2024-03-20 13:00,140"),
              ElementsAre(844, 919, 140));
  EXPECT_THAT(ghi_of("time,ghi\n2024-03-20 10:00,1.20\n2024-03-20 11:00,2.20\n2024-03-20 "
                     "12:00,3.20\n2024-03-20 13:00,4"),
              ElementsAre(1.2F, 2.2F, 3.2F, 4));
}

TEST(LastLine, AtRestMissingCellsAre) {
  const std::string head = "\"time\",ghi,rh\n\"2024-03-20 11:00\",700,40\n";
  for (const std::string& last : std::vector<std::string>{"\"2024-03-20 1", "\"2024-03-20 12:00\",71",
                                                          std::string("\"2024-03-20 12:00\",7\0\0", 22)}) {
    EXPECT_THAT(ghi_of(head + last), ElementsAre(700)) << last;
  }
  EXPECT_THAT(ghi_of(head + "\"2024-03-20 12:00\",71\n"), ElementsAre(700, 71));
}

TEST(Limits, InputPastEachIsRefused) {
  const testing::TempDir folder;
  std::filesystem::resize_file(folder.write("big.csv", ""), (std::size_t{1} << 30) + 1);
  EXPECT_THAT([&] { read_site({.files = {folder / "big.csv"}}, {}); }, refuses("limit of 1024 MiB"));
  EXPECT_THAT(reading("time,ghi\n" + std::string((1 << 20) + 1, '1')), refuses("line 2", "limit of 1 MiB"));
  EXPECT_THAT(reading("time,ghi" + std::string(2000, ',') + "\n2024-03-20 12:00,1\n"),
              refuses("limit of 2000"));
  EXPECT_THAT(reading("time,ghi" + std::string(20'000'001, '\n')),
              refuses("limit of 20000000"));  // NOLINT(bugprone-string-constructor)
  const std::string recent = "2024-03-20 11:00,1\n2024-03-20 11:01,1\n";
  EXPECT_THAT(reading("time,ghi\n1920-03-20 11:00,1\n1920-03-20 11:01,1\n" + recent),
              refuses("line 2", "line 5", "100 years"));
  EXPECT_THAT(reading("time,ghi\n1970-03-20 11:00,1\n1970-03-20 11:01,1\n" + recent, kPlain, {1min}),
              refuses("20000000 steps"));
  EXPECT_THAT(reading("time,ghi\n" + recent + "2042-03-20 11:02,1\n"), refuses("line 4", "2042", "year"));
  EXPECT_THAT(reading("time,ghi\n" + recent + "0224-03-20 11:02,1\n"), refuses("line 4", "0224"));
}

/// One way to save a table, drawn at random.
class Dialect {
 public:
  explicit Dialect(unsigned seed) : random_(seed) {}

  [[nodiscard]] ReadSettings settings() const {
    return {0, 0, 0, offset_, ends_ ? Label::kEnd : Label::kStart};
  }

  std::string write(const Grid& grid, const std::vector<float>& ghi) {
    std::vector<std::string> lines;
    lines.reserve(grid.size);
    for (std::size_t row = 0; row < grid.size; ++row) {
      lines.push_back(line(stamp(grid.time(row + (ends_ ? 1 : 0))), number(ghi[row])) +
                      (draw(20) == 0 ? line_end_ : ""));
    }
    if (draw(2) == 0) {
      std::ranges::reverse(lines);
    }
    std::string text = (draw(2) == 0 ? "Roof station" + line_end_ + line_end_ : "") +
                       line(pick({"time", "TIMESTAMP", "Date Time", ""}),
                            pick({"ghi", "GHI", "Global Horizontal"}) + (kilowatts_ ? " (kW/m2)" : ""));
    for (const std::string& each : lines) {
      text += each;
    }
    return encode(text);
  }

 private:
  std::size_t draw(std::size_t count) { return random_() % count; }
  std::string pick(const std::vector<std::string>& choices) { return choices[draw(choices.size())]; }

  [[nodiscard]] std::string line(const std::string& time, const std::string& value) const {
    const auto cell = [&](const std::string& text) {
      return quotes_ || text.find(separator_) != std::string::npos ? '"' + text + '"' : text;
    };
    return (swapped_ ? cell(value) + separator_ + cell(time) : cell(time) + separator_ + cell(value)) +
           line_end_;
  }

  [[nodiscard]] std::string stamp(Time time) const {
    const Time local = time + (offset_ == "UTC" ? 0min : offset_ == "+00:30" ? 30min : -60min);
    const std::time_t seconds = local.time_since_epoch().count();
    std::tm parts{};
    std::string text(40, ' ');
    text.resize(std::strftime(text.data(), text.size(), spelling_.c_str(), gmtime_r(&seconds, &parts)));
    return spelling_.ends_with('@') ? text.substr(0, 16) + offset_ : text;
  }

  std::string number(float value) {
    std::string text = std::isnan(value)
                           ? pick({"", "NaN", "-999"})
                           : fmt::format("{:.{}f}", kilowatts_ ? value / 1000 : value, kilowatts_ ? 5 : 2);
    std::ranges::replace(text, '.', mark_);
    return text;
  }

  std::string encode(const std::string& text) {
    const std::size_t kind = draw(4);
    std::string bytes = std::vector<std::string>{"", "\xEF\xBB\xBF", "\xFF\xFE", "\xFE\xFF"}[kind];
    for (const char letter : text) {
      bytes += kind < 2    ? std::string{letter}
               : kind == 2 ? std::string{letter, '\0'}
                           : std::string{'\0', letter};
    }
    return bytes;
  }

  std::mt19937 random_;
  std::string separator_ = pick({",", ";", "\t"});
  std::string line_end_ = pick({"\n", "\r\n", "\r"});
  std::string offset_ = pick({"UTC", "+00:30", "-01:00"});
  std::string spelling_ = pick({"%F %T", "%FT%R@", "%d/%m/%Y %R", "%m/%d/%Y %I:%M %p", "%d.%m.%y %R",
                                "%d-%b-%Y %T", "%b %d, %Y %R", "%Y%m%d %H%M"});
  char mark_ = draw(2) == 0 ? '.' : ',';
  bool quotes_ = draw(2) == 0;
  bool swapped_ = draw(2) == 0;
  bool kilowatts_ = draw(2) == 0;
  bool ends_ = draw(2) == 0;
};

TEST(Dialects, ARandomSeriesInARandomDialectReadsBackTheSame) {
  EXPECT_TRUE(rc::check([] {
    const auto any = [](int least, int end) { return *rc::gen::resize(100, rc::gen::inRange(least, end)); };
    const Seconds step = *rc::gen::element<Seconds>(15min, 30min, 1h);
    const Grid grid{utc(2019, 1, 1) + step * any(0, 40000), step,
                    static_cast<std::size_t>(kDay / step + any(2, 100))};
    std::vector<float> ghi = testing::cloudy_ghi(kEquator, grid, 0.3, any(0, 1000));
    ghi[any(0, 24)] = kMissing;
    Dialect dialect(any(0, 1'000'000));
    const std::string text = dialect.write(grid, ghi);
    RC_LOG() << text;
    const TimeSeries series = read_text_as(text, dialect.settings(), {step}).series;
    RC_ASSERT(format_time(series.grid.start) == format_time(grid.start));
    RC_ASSERT(::testing::Value(series.ghi().values,
                               ::testing::Pointwise(::testing::NanSensitiveFloatNear(0.01), ghi)));
  }));
}

}  // namespace
}  // namespace heliocast::io
