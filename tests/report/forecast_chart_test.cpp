#include "heliocast/report/forecast_chart.h"

#include <algorithm>
#include <sstream>

#include <gmock/gmock.h>

#include "report/assets.h"
#include "report/wrap.h"

namespace heliocast::report {
namespace {

using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::DoubleNear;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::Pointwise;
using ::testing::StartsWith;

/// From midnight on 1 June, with a band of 200 W/m² each way, under a clear sky of 1000.
ChartedForecast forecast_of(const std::vector<float>& values, Seconds step = kHour) {
  ChartedForecast forecast{"roof", "today", "UTC", step, 0.8};
  Time start = std::chrono::sys_days(2024y / 6 / 1);
  for (const float value : values) {
    forecast.intervals.push_back({start, value, value - 200, value + 200, 1000, "model"});
    start += step;
  }
  return forecast;
}

std::string svg_of(const ChartedForecast& forecast) { return forecast_svg({&forecast, 1}); }

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    lines.push_back(line);
  }
  return lines;
}

/// The W/m² of each point of the first path of `style`, on an axis from 0 at y = 224 to 1000 at y = 24.
std::vector<double> heights(const std::string& svg, const std::string& style) {
  const std::string start = "class=\"" + style + "\" d=\"M";
  std::istringstream path(svg.substr(svg.find(start) + start.size()));
  std::vector<double> values;
  for (double x = 0, y = 0; path >> x >> y;) {
    values.push_back((224 - y) * 5);
  }
  return values;
}

TEST(ForecastChart, TheSvgsMarksFollowTheValues) {
  const std::string svg = svg_of(forecast_of({300, 700}));
  EXPECT_THAT(svg, AllOf(StartsWith(R"(<svg xmlns="http://www.w3.org/2000/svg" class="heliocast-forecast")"),
                         Not(HasSubstr("var(")), HasSubstr(">80% band<"), HasSubstr(">1 Jun<")));
  EXPECT_THAT(heights(svg, "line c0"), Pointwise(DoubleNear(1), {300, 300, 700, 700}));
  EXPECT_THAT(heights(svg, "band c0"), Pointwise(DoubleNear(1), {900, 900, 500, 500, 100, 100, 500, 500}));
  EXPECT_THAT(heights(svg, "line muted dashed"), Pointwise(DoubleNear(1), {1000, 1000, 1000, 1000}));
}

TEST(ForecastChart, ALongSvgKeepsEveryInterval) {
  const std::string svg = svg_of(forecast_of(std::vector<float>(2016, 500), 5min));
  EXPECT_EQ(heights(svg, "band c0").size(), 2 * (2016 + 2));
}

TEST(ForecastChart, ABarShowsTheForecastItsBandAndTheClearSky) {
  const std::vector<std::string> lines = lines_of(forecast_text(forecast_of({500}), 40));
  const std::vector<std::string> cells{"·", "│", "┤", "░", "░", "▓", "▓", "█", "█", "█"};
  for (std::size_t row = 0; row < cells.size(); ++row) {
    EXPECT_THAT(lines[2 + row], ::testing::EndsWith(cells[row])) << row;
  }
  EXPECT_THAT(lines[2], StartsWith("1000 ┤"));
}

TEST(ForecastChart, TheTextFitsEveryWidth) {
  for (const std::size_t count : {1, 6, 24, 48, 288, 2016}) {
    ChartedForecast forecast = forecast_of(std::vector<float>(count, 500), count > 48 ? 5min : 60min);
    forecast.notes = {std::string(150, 'x')};
    forecast.intervals.back().source = "cliper";
    for (const std::size_t width : {40, 41, 56, 80, 133}) {
      const std::vector<std::string> lines = lines_of(forecast_text(forecast, width));
      for (const std::string& line : lines) {
        EXPECT_LE(columns_of(line), width) << line;
      }
      const auto top = std::ranges::find_if(lines, [](const auto& line) { return line.starts_with("1000"); });
      ASSERT_GT(lines.end() - top, 10);
      EXPECT_THAT(top[10], AllOf(StartsWith("   0 └"), HasSubstr("^"))) << "a row of the plot was wrapped";
    }
  }
  EXPECT_THAT(wrapped("東京都 is wide", 5), ::testing::ElementsAre("東京", "都 is", "wide"));
}

TEST(ForecastChart, FallbacksAndClockChangesAreNamed) {
  ChartedForecast forecast = forecast_of({300, 300, 300, 300});
  for (const std::size_t row : {2, 3}) {
    forecast.intervals[row].start -= kHour;
  }
  forecast.intervals[3].source = "cliper";
  const auto named = AllOf(HasSubstr("cliper, not the model: 1 Jun 02:00 to 03:00"),
                           HasSubstr("clock goes back from 02:00 to 01:00"));
  EXPECT_THAT(svg_of(forecast), AllOf(named, HasSubstr(R"(class="box c1 band" d="M600.0 224.0H786.0)")));
  EXPECT_THAT(forecast_text(forecast, 80), AllOf(named, ContainsRegex("00:00 +01:00 +01:00 +02:00 +03:00")));
}

TEST(ForecastChart, UsersTextStaysText) {
  ChartedForecast forecast = forecast_of({300});
  const std::string text = "<b>&\x1b[2J\xC2\x9B Z\xFCrich é";
  forecast.site = forecast.issued = forecast.zone = forecast.intervals[0].source = text;
  forecast.notes = {text};
  const auto clean = AllOf(Not(HasSubstr("\x1b")), Not(HasSubstr("\x9B")), Not(HasSubstr("\xFC")));
  EXPECT_THAT(svg_of(forecast),
              AllOf(clean, Not(HasSubstr("<b>")), HasSubstr("&lt;b&gt;&amp; [2J� Z�rich é")));
  EXPECT_THAT(forecast_text(forecast, 80), AllOf(clean, HasSubstr("<b>& [2J� Z�rich é")));
}

TEST(ForecastChart, AStandaloneChartHasTheReportsColours) {
  const std::string css(asset("standalone.css"));
  for (std::size_t at = css.find('#'); at != std::string::npos; at = css.find('#', at + 1)) {
    EXPECT_THAT(std::string(asset("report.css")), HasSubstr(css.substr(at, 7)));
  }
}

}  // namespace
}  // namespace heliocast::report
