#include "train/continuation.h"

#include "train/models.h"

namespace heliocast::train {
namespace {

using dataset::Role;

TEST(Continuing, HelpsAtANewSite) {
  const model::Config brief = config_of({"leads=1", "training.epochs=1", "trees.rounds=1"});
  const model::Model earlier = fit(config_of({"leads=1", "training.epochs=8"}), weather(200));
  const TimeSeries elsewhere = weather(10, 3, kHour, {"other", 30, 0, 0});
  const model::Model continued = fit(brief, elsewhere, {.start = &earlier});
  const TimeSeries later = weather(100, 4, kHour, elsewhere.site);
  EXPECT_LT(rmse(hindcast(continued, later)), rmse(hindcast(fit(brief, elsewhere), later)));
  EXPECT_EQ(continued.sites.size(), 2);
}

TEST(Continuing, AnOddFortnightDoesNotDamageAModel) {
  TimeSeries series = weather(400);
  const Time known = series.grid.time(24 * 200);
  const Time later = known + 14 * kDay;
  const std::vector<float> sky = physics::ineichen(series.site, series.grid, {}).ghi;
  for (std::size_t row = 24 * 200; row < 24 * 214; ++row) {
    series.columns["ghi"].values[row] = 0.95F * sky[row];  // Not a cloud.
  }
  for (const char* kind : {"model=blend", "model=linear"}) {
    const model::Config config = config_of({kind, "leads=6", "training.epochs=5"});
    const model::Model earlier = fit(config, series, {.period = {.until = known}});
    const ForecastBlock before = hindcast(earlier, series, {.from = later});
    for (const Time from : {known, Time::min()}) {
      const ForecastBlock after = hindcast(fit(config, series, {.period = {from, later}, .start = &earlier}),
                                           series, {.from = later});
      for (const std::size_t lead : {1, 6}) {
        EXPECT_LT(rmse(after, "model", lead), 1.01 * rmse(before, "model", lead))
            << kind << " at lead " << lead;
        EXPECT_NEAR(coverage(after, lead), coverage(before, lead), 0.05) << kind << " at lead " << lead;
      }
    }
  }
}

TEST(Continuing, MuchNewDataIsLearned) {
  const TimeSeries series = with_cloudy_afternoons(weather(400));
  const model::Config config = config_of({"leads=6", "training.epochs=5"});
  const model::Model earlier = fit(config, weather(20));
  const Time later = series.grid.time(24 * 300);
  const model::Model continued =
      fit(config, series, {.period = {series.grid.time(24 * 20), later}, .start = &earlier});
  const auto error = [&](const model::Model& model) {
    return rmse(hindcast(model, series, {.from = later}), "model", 6);
  };
  EXPECT_LT(error(continued), 0.9 * error(earlier));
}

TEST(Continuing, NeverValidatesOnARowThatWasTrainedOn) {
  const TimeSeries series = weather(100);
  const dataset::SplitOptions split{0.15, 0, true};
  const ContinuedRows first = continue_rows(series.slice(0, 24 * 60), {}, split, split);
  const ContinuedRows second = continue_rows(series.slice(0, 24 * 80), first.trained, split, split);
  const ContinuedRows third = continue_rows(series, second.trained, split, split);
  EXPECT_TRUE(std::ranges::equal(first.roles, std::span(third.roles).first(first.roles.size())));
  EXPECT_TRUE(std::ranges::equal(second.roles, std::span(third.roles).first(second.roles.size())));
  EXPECT_DOUBLE_EQ(third.evidence.fresh, 20);
  const ContinuedRows part = continue_rows(series.slice(24 * 30, 24 * 50), first.trained, split, split);
  EXPECT_EQ(std::count(part.roles.begin(), part.roles.begin() + 24 * 30, Role::kValidation), 0);
  EXPECT_DOUBLE_EQ(part.evidence.validated_share(), 0.25);
}

TEST(Continuing, RefusesWhatCouldOnlyDamage) {
  const TimeSeries series = weather(100);
  const model::Model earlier = fit(config_of({"model=linear"}), series.slice(0, 24 * 80));
  EXPECT_THAT([&] { fit(earlier.config, series.slice(0, 24 * 30), {.start = &earlier}); },
              refuses("already learned"));
  EXPECT_THAT([&] { fit(config_of({}), series.slice(24 * 80, 24 * 20), {.start = &earlier}); },
              refuses("learner that the starting model lacks"));
}

}  // namespace
}  // namespace heliocast::train
