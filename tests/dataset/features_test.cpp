#include <numeric>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "heliocast/dataset/batch.h"
#include "heliocast/dataset/catalogue.h"
#include "support/files.h"
#include "support/weather.h"

namespace heliocast::dataset {
namespace {

using testing::overwrite;
using testing::refuses;
using testing::weather;

const std::vector<std::string> kAll = feature_names();

Frame frame_of(TimeSeries series, FeatureOptions options = {.max_gap = 3 * kHour}) {
  return {std::move(series), {}, std::move(options)};
}

TimeSeries with_every_column(TimeSeries series) {
  series.set(quantity::kPressure, series.find(quantity::kRelativeHumidity)->values);
  series.set(quantity::kWindSpeed, series.find(quantity::kRelativeHumidity)->values);
  return series;
}

bool same(float a, float b) { return a == b || (std::isnan(a) && std::isnan(b)); }

// The features and the targets come from their registries, so a new one is tested with no change here.
RC_GTEST_PROP(Sources, GiveNothingThatCameAfterTheIssueTime, ()) {
  TimeSeries series = with_every_column(weather(4));
  for (int gap = 0; gap < 4; ++gap) {
    overwrite(series, *rc::gen::inRange(0, 96), *rc::gen::inRange(1, 6), kMissing);
  }
  const auto cut = *rc::gen::inRange<std::size_t>(1, 96);
  TimeSeries changed = series;
  overwrite(changed, cut, 96, *rc::gen::element(kMissing, 0.0F, 55.0F));
  series.target = changed.target = targets()[*rc::gen::inRange<std::size_t>(0, targets().size())].quantity;
  // A column that the user says is known in advance stays as it was.
  series.set("vendor", weather(4, 2).ghi().values);
  changed.columns["vendor"] = series.columns["vendor"];
  const FeatureOptions options{
      .leads = *rc::gen::inRange<std::size_t>(1, 49), .max_gap = 3 * kHour, .known_columns = {"vendor"}};
  const Frame before = frame_of(series, options);
  const Frame after = frame_of(changed, options);
  std::vector<std::string> names = kAll;
  names.emplace_back("vendor");
  for (const std::string& name : names) {
    const auto as_of_issue = [&](const Frame& frame) {
      const std::unique_ptr<Source> source = make_source(name, frame);
      std::vector<float> values(frame.size());
      source->read(cut - 1, 0, values);
      std::ranges::copy(source->as_each_row_ended().first(cut), std::back_inserter(values));
      return values;
    };
    RC_ASSERT(std::ranges::any_of(compute(name, before), [](float value) { return std::isfinite(value); }));
    RC_ASSERT(std::ranges::equal(as_of_issue(before), as_of_issue(after), same));
  }
  const auto issued = [&](const Frame& frame) {
    std::vector<std::size_t> issues = frame.usable_issues();
    std::erase_if(issues, [&](std::size_t issue) { return issue >= cut; });
    return issues;
  };
  RC_ASSERT(issued(before) == issued(after));
}

TEST(Batch, MasksEachLeadsInputsThatWereNotYetKnown) {
  WindowSet windows({.history = {{"ghi"}}, .ahead = {{"cos_zenith"}, {"temp_air"}}}, {.leads = 2});
  const Frame frame = frame_of(weather(3), {.leads = 2});
  windows.append(frame, std::vector<std::size_t>{34});
  const Batch batch(windows, std::vector<IssueLead>{{34, 1}, {34, 2}});
  EXPECT_THAT(batch.ahead.values,
              ::testing::ElementsAre(frame.sun.cos_zenith[35], 0, frame.sun.cos_zenith[36], 0));
}

TEST(Features, OfTheRecordAreThoseOfTheSameHourOnEarlierDays) {
  const Frame frame = frame_of(weather(40));
  constexpr std::size_t kIssue = 24 * 35 + 5;
  constexpr std::size_t kNoon = 24 * 34 + 12;  // The last one that is known.
  double light = 0;
  double sky = 0;
  double highest = 0;
  for (std::size_t row = kNoon; row > kNoon - 24 * 30; row -= 24) {
    light += frame.ghi[row];
    sky += frame.clear_sky.ghi[row] + 30;
    highest = std::max(highest, frame.ghi[row] / (frame.clear_sky.ghi[row] + 30.0));
  }
  const auto two_noons_later = [&](const char* name) {
    float value = 0;
    make_source(name, frame)->read(kIssue, kNoon + 48, {&value, 1});
    return value;
  };
  EXPECT_NEAR(two_noons_later("same_hour_month"), light / sky, 0.003);
  EXPECT_NEAR(two_noons_later("same_hour_month_high"), highest, 1e-5);
}

TEST(Features, FollowThePapersDefinitions) {
  const Frame frame =
      frame_of(weather(2), {.clear_sky = ClearSkyModel::kPaper, .logarithms = true, .night_mask = true});
  const std::vector<float>& ghi = frame.series.ghi().values;
  const auto index = [&](std::size_t row) {
    return std::min(ghi[row] / (frame.feature_sky[row] + 1.0), 1.2);
  };
  const double mean = (index(10) + index(11) + index(12)) / 3;
  const double deviation = std::hypot(index(10) - mean, index(11) - mean, index(12) - mean) / std::sqrt(2);
  EXPECT_NEAR(compute("ghi", frame)[12], std::log(1 + ghi[12]), 1e-5);
  EXPECT_NEAR(compute("clear_sky_index", frame)[12], index(12), 1e-6);
  EXPECT_NEAR(compute("volatility", frame)[12], deviation, 1e-6);
  EXPECT_NEAR(compute("clearness_index", frame)[12], std::log(1 + ghi[12] / frame.sun.extraterrestrial[12]),
              1e-6);
  EXPECT_NEAR(compute("day_sin", frame)[5], std::sin(2 * M_PI * 5.5 / 24), 1e-6);
  EXPECT_NEAR(compute("year_cos", frame)[5], std::cos(2 * M_PI * 60 / 365.25), 1e-6);
}

TEST(Features, AreFiniteInFrostPolarNightAndMidnightSun) {
  for (const double latitude : {40.0, 89.0, -89.0}) {
    TimeSeries series = with_every_column(weather(3, 1, kHour, {"", latitude, 0, 0}));
    std::ranges::copy(std::array{5.0F, -1.0F, -12.0F}, &series.columns["temp_air"].values[30]);
    std::ranges::copy(std::array{0.0F, -1.0F, 4.42F}, &series.columns["ghi"].values[25]);
    const Frame frame = frame_of(series, {.target = TargetScale::kGhi, .logarithms = true});
    for (const std::string& name : kAll) {
      const std::vector<float> values = compute(name, frame);
      EXPECT_TRUE(std::all_of(values.begin() + 24, values.end(), [](float value) {
        return std::isfinite(value);
      })) << name;
    }
    EXPECT_THAT(compute("clear_sky_index", frame),
                ::testing::Each(::testing::AllOf(::testing::Ge(0), ::testing::Le(1.2F))));
  }
}

TEST(Gaps, OneMissingReadingCostsNoForecast) {
  TimeSeries series = weather(3);
  overwrite(series, 36, 1, kMissing);
  EXPECT_EQ(frame_of(series).usable_issues().size(), 72 - 23);
}

TEST(Gaps, NoWindowCrossesAMissingDay) {
  TimeSeries series = weather(5);
  overwrite(series, 48, 24, kMissing);
  for (const std::size_t issue : frame_of(series).usable_issues()) {
    EXPECT_TRUE(issue < 50 || issue >= 48 + 17 + 24) << issue;  // The sun sets in row 17 of the day.
  }
}

TEST(Gaps, NightsThatAFileLeavesOutAreNoGap) {
  TimeSeries series = weather(4);
  for (std::size_t row = 0; row < 96; ++row) {
    overwrite(series, row, series.ghi().values[row] == 0 ? 1 : 0, kMissing);
  }
  EXPECT_EQ(frame_of(series).usable_issues().size(), 96 - 23);
}

TEST(Selection, RefusesLookAheadAndUnknownNames) {
  EXPECT_THAT([] { select_features({.inputs = {"ghi"}, .ahead = {"dni"}}); },
              refuses("features.ahead", "'dni' is observed"));
  EXPECT_THAT([] { select_features({.inputs = {"ghi"}, .known_columns = {"ghi"}}); },
              refuses("known_columns", "'ghi'"));
  EXPECT_THAT([] { select_features({.inputs = {"cloud"}}); }, refuses("'cloud'", "index_deficit"));
}

TEST(Selection, PhysicsOffLeavesNothingThatDependsOnLatitude) {
  const FeatureOptions options{.physics = false, .max_gap = 3 * kHour, .inputs = kAll};
  TimeSeries series = weather(3);
  const Frame here = frame_of(series, options);
  series.site.latitude = -10;
  const std::vector<std::string> kept = select_features(options).inputs;
  EXPECT_THAT(kept, ::testing::IsSupersetOf({"ghi", "temp_air", "day_sin"}));
  for (const std::string& name : kept) {
    EXPECT_TRUE(std::ranges::equal(compute(name, here), compute(name, frame_of(series, options)), same))
        << name;
  }
}

TEST(Split, IsInTimeOrderForThePaper) {
  const std::vector<Role> roles = split_rows(weather(100), {}, {0.15, 0.15, false});
  EXPECT_TRUE(std::ranges::is_sorted(roles));
  EXPECT_EQ(std::ranges::count(roles, Role::kTraining), 1680);
  EXPECT_EQ(std::ranges::count(roles, Role::kTest), 360);
}

TEST(Split, BlocksGiveEveryMonthBothRoles) {
  const std::vector<Role> roles = split_rows(weather(360), {}, {0.15, 0, true});
  EXPECT_NEAR(std::ranges::count(roles, Role::kValidation), 0.15 * 8640, 20);
  for (std::size_t month = 0; month < 12; ++month) {
    const std::vector<Role> part(roles.begin() + month * 720, roles.begin() + (month + 1) * 720);
    EXPECT_THAT(part, ::testing::IsSupersetOf({Role::kTraining, Role::kValidation}));
  }
}

TEST(InputLayout, ScalesFromTheTrainingRowsAlone) {
  const TimeSeries series = weather(10);
  const FeatureOptions options{.inputs = {"temp_air"}, .optional = {"dni", "pressure"}};
  const std::vector<TrainingFrame> sites{
      {frame_of(series, options), split_rows(series, {}, {0.25, 0.25, false})}};
  const InputLayout layout = fit_layout(sites);
  const std::vector<float>& temp = series.find("temp_air")->values;
  EXPECT_NEAR(layout.history[0].mean, std::reduce(temp.begin(), temp.begin() + 120) / 120, 1e-4);
  EXPECT_EQ(layout.history.size(), 2);  // The series has no pressure.
}

}  // namespace
}  // namespace heliocast::dataset
