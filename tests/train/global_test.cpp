// The built-in model, what builds on it, and bands that adapt.

#include "heliocast/model/forecasters/mixture.h"
#include "support/runs.h"
#include "train/models.h"

namespace heliocast::train {
namespace {

using ::testing::FloatNear;
using ::testing::Pointwise;
using testing::runs_for;
using testing::with_runs;

Config usual_config(std::vector<std::string> keys = {}) {
  keys.insert(keys.begin(), {"prior=auto", "adapt_bands=true"});
  return config_of(keys);
}

TimeSeries scaled(TimeSeries series, float factor) {
  std::ranges::for_each(series.columns["ghi"].values, [&](float& value) { value *= factor; });
  return series;
}

Period after_days(const TimeSeries& series, int days) { return {series.grid.start + days * kDay}; }

TEST(Global, LearnsASitesDailyCycleFromItsRecord) {
  const TimeSeries series = with_cloudy_afternoons(weather(120));
  const ForecastBlock scored = hindcast(global_model(), series, after_days(series, 40));
  for (const std::size_t lead : {1, 6, 24}) {
    EXPECT_LT(rmse(scored, "model", lead), (lead < 24 ? 0.95 : 1) * rmse(scored, "cliper", lead)) << lead;
  }
}

TEST(Global, ForecastsFromOneDay) {
  const TimeSeries day = weather(1);
  const LiveForecast live = latest(global_model(), day);
  EXPECT_EQ(live.summary.source, "model");
  const ForecastSet& set = live.block.forecasts[0];
  ASSERT_EQ(set.leads, 48);
  const float clear_noon = live.block.clear_sky[live.block.issues[0] + 37];
  EXPECT_THAT(set.values[36] / clear_noon, FloatNear(0.7, 0.25));
  EXPECT_LT(set.quantiles[3 * 36], 0.7 * set.quantiles[3 * 36 + 2]);
}

TEST(Global, ALiveForecastReadsOnlyThePastAndEqualsAll) {
  TimeSeries series = weather(110);
  series = with_runs(series, runs_for(series));
  overwrite(series, 2000, 30, kMissing);
  for (const Model& model :
       {global_model(), fit(usual_config(), series, {{.until = series.grid.time(24 * 30)}})}) {
    const ForecastBlock all = every_window(Predictor(model), series);
    const ForecastSet& set = all.forecasts[0];
    for (std::size_t issue = 5; issue < all.issues.size(); issue += 251) {
      const Time time = all.grid.time(all.issues[issue] + 1);
      TimeSeries other_future = series;
      overwrite(other_future, series.grid.rows_before(time), 500, 7);
      const ForecastSet live = latest(model, other_future, time).block.forecasts[0];
      EXPECT_THAT(live.values,
                  Pointwise(FloatNear(0.01), std::span(set.values).subspan(set.at(issue, 1), set.leads)));
      EXPECT_THAT(
          live.quantiles,
          Pointwise(FloatNear(0.01), std::span(set.quantiles).subspan(3 * set.at(issue, 1), 3 * set.leads)));
    }
  }
}

TEST(Global, CorrectsAnyWeatherModelByItsErrorsSoFar) {
  const TimeSeries series = weather(90);
  const TimeSeries with_dim_runs = with_runs(series, runs_for(scaled(series, 0.6F), 1, "dim"));
  const ForecastBlock scored = hindcast(global_model(), with_dim_runs, after_days(series, 40));
  const ForecastBlock history = hindcast(global_model(), series, after_days(series, 40));
  EXPECT_LT(rmse(scored, "model", 24), 0.6 * rmse(scored, "raw_dim", 24));
  EXPECT_LT(rmse(scored, "model", 24), 0.7 * rmse(history, "model", 24));
  EXPECT_LT(rmse(scored, "model", 1), 1.03 * rmse(history, "model", 1));
}

TEST(Global, IgnoresRunsThatKnowNothing) {
  const TimeSeries series = weather(120);
  const TimeSeries with_other_runs = with_runs(series, runs_for(weather(120, 7)));
  const Period late = after_days(series, 40);
  EXPECT_LT(rmse(hindcast(global_model(), with_other_runs, late), "model", 24),
            1.06 * rmse(hindcast(global_model(), series, late), "model", 24));
}

TEST(Prior, AFewDaysGiveGlobalAndMoreDaysAddToIt) {
  const TimeSeries test = with_cloudy_afternoons(weather(60, 2));
  const double untrained = rmse(hindcast(global_model(), test));
  const auto trained_on = [&](std::size_t days) {
    return deserialize(
        serialize(fit(usual_config({"training.epochs=4"}), with_cloudy_afternoons(weather(days)))), "model");
  };
  for (const std::size_t days : {1, 10}) {
    EXPECT_NEAR(rmse(hindcast(trained_on(days), test)), untrained, 0.01);
  }
  EXPECT_LT(rmse(hindcast(trained_on(30), test)), untrained);
  EXPECT_LT(rmse(hindcast(trained_on(200), test)), 0.95 * untrained);
}

TEST(Prior, TooFewRunsAreLeftToGlobal) {
  const TimeSeries series = weather(60);
  io::Reading reading{.series = with_runs(series, runs_for(series.slice(0, 24 * 6)))};
  reading.weather.push_back({.name = "weather", .settings = {.delay = 6 * kHour}});
  const Model model = train_model(usual_config(), {&reading, 1}, {}).model;
  const TimeSeries test = with_runs(weather(30, 2), runs_for(weather(30, 2)));
  EXPECT_NEAR(rmse(hindcast(model, test), "model", 6), rmse(hindcast(global_model(), test), "model", 6), 3);
  EXPECT_EQ(latest(model, weather(3, 2)).block.forecasts[0].basis(0), Basis::kHistory);
}

TEST(Prior, OtherStepsLeanOnCliperWhileDataIsShort) {
  const auto learners_share = [](std::size_t days) {
    const Model model =
        fit(usual_config({"step=30min", "leads=1", "model=linear"}), weather(days, 1, kHour / 2));
    return model.arrays.contains(kMixtureWeights) ? model.arrays.at(kMixtureWeights).values[0] : 1;
  };
  EXPECT_LT(learners_share(8), 0.15);
  EXPECT_EQ(learners_share(130), 1);
  EXPECT_THAT([] { config_of({"step=30min", "prior=global"}); }, refuses("prior", "1h"));
}

TEST(AdaptiveBands, FollowASiteThatIsCalmerOrWilderThanTheTrainingOne) {
  const auto calm = [](TimeSeries series) {
    const std::vector<float> sky = physics::ineichen(series.site, series.grid, {}).ghi;
    std::vector<float>& ghi = series.columns["ghi"].values;
    std::ranges::transform(ghi, sky, ghi.begin(),
                           [](float value, float clear) { return std::lerp(0.7F * clear, value, 0.5F); });
    series.columns = {{"ghi", series.ghi()}};
    return series;
  };
  const TimeSeries wild = weather(200, 2);
  for (const auto& [training, test] : {std::pair{calm(weather(150)), wild}, {weather(150), calm(wild)}}) {
    const auto miss = [&](const char* key) {
      TimeSeries later = test;
      later.grid.start += 366 * kDay;
      const Model model = fit(config_of({"model=linear", "leads=3", "features.optional=[]", key}), training);
      return std::abs(coverage(hindcast(model, later, after_days(later, 35)), 1) - 0.8);
    };
    EXPECT_GT(miss("adapt_bands=false"), 0.12);
    EXPECT_LT(miss("adapt_bands=true"), 0.08);
  }
}

TEST(AdaptiveBands, OutlastAShortUpdate) {
  const TimeSeries series = weather(260);
  const Time end = series.grid.time(24 * 250);
  Model model =
      fit(config_of({"model=linear", "leads=3", "adapt_bands=true"}), series, {{.until = end - 40 * kDay}});
  const auto band = [&] { return latest(model, series, end + 10 * kHour).block.forecasts[0].quantiles; };
  const std::vector<float> adapted = band();
  model.sites[0].trained.push_back({end - 40 * kDay, end});
  EXPECT_EQ(band(), adapted);
  model.sites[0].trained = {{series.grid.start, end}};
  EXPECT_NE(band(), adapted);
}

}  // namespace
}  // namespace heliocast::train
