#include "heliocast/report/html.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "report/chart.h"
#include "support/hindcast.h"

namespace heliocast::report {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using testing::noisy_hindcast;
using ::testing::Not;

const Site kSite{"plain", 36, -80, 200};

auto has_only_numbers() {
  return Not(::testing::AnyOf(HasSubstr("nan "), HasSubstr("nan\""), HasSubstr("inf "), HasSubstr("inf\"")));
}

std::string page_of(const std::vector<ForecastBlock>& sites, const std::vector<Period>& trained = {}) {
  return evaluation_page(testing::evaluate(sites, trained), {sites});
}

/// Two arms of three seeds, of which the second has half as much error again.
verify::Study study_of(const ForecastBlock& site, const std::string& name) {
  const auto scaled = [&](ForecastSet set, float scale) {
    for (std::size_t issue = 0; issue < set.values.size(); ++issue) {
      set.values[issue] = std::lerp(site.observed[issue + 1], set.values[issue], scale);
    }
    return set;
  };
  ForecastBlock forecasts = site;
  forecasts.forecasts.clear();
  std::vector<verify::Arm> arms{{"small", 20000}, {name, 900000}};
  for (std::size_t arm = 0; arm < 2; ++arm) {
    for (std::uint64_t seed = 0; seed < 3; ++seed) {
      forecasts.forecasts.push_back(scaled(site.forecasts[0], 1 + 0.5F * arm + 0.02F * seed));
      arms[arm].runs.push_back({.seed = seed, .curve = {{90, 60, 50}, {80.0 + seed, 65, 66}}});
    }
  }
  forecasts.forecasts.push_back(scaled(site.forecasts[1], 2));
  const verify::SiteTraits traits{.grouped_by = name, .groups = {name, name}};
  const verify::Findings findings =
      verify::find({{forecasts, forecasts}}, arms, {{verify::ArmPair{0, 1}}}, &traits);
  return {.name = name,
          .place = name,
          .leads = {{1, findings, {findings}}, {2, findings, {findings}}},
          .sweeps = {{name, {1, 2}, {{name, {0, 1}}}}},
          .notes = {name}};
}

TEST(Html, AnEvaluationOpensWithItsVerdictAndHasEveryChart) {
  const std::string page = page_of({noisy_hindcast(kSite, 40, 3)});
  EXPECT_LT(page.find("above CLIPER"), page.find("<figure>"));
  for (const char* title :
       {"Error at lead 1", "Error by lead", "The best day", "The typical day", "The worst day",
        "Error by hour", "Error by month", "Error by year", "Error by sky condition", "Error in ramps",
        "Forecast against observation", "Murphy-Winkler", "Reliability"}) {
    EXPECT_THAT(page, HasSubstr(title));
  }
  EXPECT_THAT(page, has_only_numbers());
}

TEST(Html, AStudyOpensWithItsVerdictAndHasEveryChart) {
  const std::vector sites{noisy_hindcast(kSite, 40, 1)};
  const auto [page, figures] =
      study_report(study_of(sites[0], "large"), {sites, std::vector(576, 1 / 24.0F), "large"});
  EXPECT_LT(page.find("&quot;large&quot; against &quot;small&quot;: worse"), page.find("<figure>"));
  for (const auto& [name, svg] : figures) {
    EXPECT_THAT(svg, AllOf(::testing::StartsWith("<svg xmlns"), HasSubstr("Forecasts"), has_only_numbers()))
        << name;
  }
  for (const char* title :
       {"All comparisons", "By site", "By subset", "By lead", "Error against large", "Every run",
        "Error against size", "Learning curves", "The worst day", "Mean attention of"}) {
    EXPECT_THAT(page, HasSubstr(title));
  }
  EXPECT_THAT(page, has_only_numbers());
}

TEST(Html, UsersTextStaysTextAndNothingIsFetched) {
  const std::string name = R"("><script src='x'>{0}&)";
  std::vector sites{noisy_hindcast({name, 36, -80, 0}, 20, 1), noisy_hindcast(kSite, 20, 1)};
  sites[0].forecasts[0].name = sites[1].forecasts[0].name = name;
  const Exhibits exhibits{sites, {0.5, 0.5, 1, 0}, name, {{name, name}}};
  for (const std::string& page : {evaluation_page(testing::evaluate(sites), exhibits),
                                  study_report(study_of(sites[0], name), exhibits).page}) {
    EXPECT_THAT(page, HasSubstr("&quot;&gt;&lt;script src=&#39;x&#39;&gt;{0}&amp;"));
    EXPECT_THAT(page, AllOf(Not(HasSubstr("<script")), Not(HasSubstr("href")), Not(HasSubstr("url("))));
  }
}

TEST(Html, StaysSmallForYearsOfDataAndForManySites) {
  EXPECT_LT(page_of({noisy_hindcast(kSite, 3650, 1)}).size(), 100'000);
  std::vector<ForecastBlock> sites;
  sites.reserve(500);
  for (unsigned index = 0; index < 500; ++index) {
    sites.push_back(noisy_hindcast({fmt::format("site {}", index), 30, 0, 0}, 3, 2, index));
  }
  const std::string page = page_of(sites, {Period{}});
  EXPECT_LT(page.size(), 150'000);
  EXPECT_THAT(page, AllOf(HasSubstr("of 500 sites"), HasSubstr("488 more notes")));
}

TEST(Html, CopesWithLittleOrNothingToDraw) {
  EXPECT_THAT(page_of({noisy_hindcast({"polar", 85, 0, 0}, 3, 1)}), HasSubstr("no daylight"));
  EXPECT_THAT(page_of({}), HasSubstr("no daylight"));
  ForecastBlock one_row = noisy_hindcast(kSite, 1, 1);
  std::ranges::fill(one_row.observed, NAN);
  one_row.observed[17] = 0;
  EXPECT_THAT(page_of({one_row}), AllOf(HasSubstr("The worst day"), has_only_numbers()));
}

auto tick(const std::string& label) { return Field(&Axis::Tick::label, label); }

TEST(Chart, AxesHaveRoundTicks) {
  EXPECT_THAT(linear_axis("", {-0.19, 0.28}).ticks,
              ElementsAre(tick("-0.2"), tick("-0.1"), tick("0"), tick("0.1"), tick("0.2"), tick("0.3")));
  EXPECT_THAT(count_axis("", {1, 2}).ticks, ElementsAre(tick("1"), tick("2")));
  EXPECT_THAT(log_axis("", {5.69, 6.01}).ticks, ElementsAre(tick("500k"), tick("1M")));
}

TEST(Chart, PlacesPointsOnItsAxesAndBreaksLinesAtGaps) {
  Chart chart(linear_axis("x", {0, 4}), linear_axis("y", {0, 100}));
  chart.line({{{0, 0}, {1, 50}, {2, NAN}, {4, 100}}}, "c0");
  EXPECT_THAT(chart.html("", ""), HasSubstr("M42.0 224.0 128.0 124.0 h0M386.0 24.0 h0"));
}

}  // namespace
}  // namespace heliocast::report
