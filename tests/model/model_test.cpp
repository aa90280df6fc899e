#include <numeric>

#include <nlohmann/json.hpp>

#include "heliocast/core/parallel.h"
#include "heliocast/model/importance.h"
#include "support/files.h"
#include "support/weather.h"

namespace heliocast::model {
namespace {

using testing::overwrite;
using testing::refuses;
using testing::weather;

constexpr auto kCpu = forecast::Device::kCpu;

Config config_of(const std::vector<std::string>& assignments, const std::string& base = "default") {
  Json json = read_config(base);
  for (const char* quick : {"training.epochs=2", "networks=2", "trees.rounds=30"}) {
    set_key(json, quick);
  }
  for (const std::string& assignment : assignments) {
    set_key(json, assignment);
  }
  return {json, base};
}

Model fit(const Config& config, const TimeSeries& series, const TrainOptions& options = {}) {
  return train(config, std::vector<data::Reading>{{.series = series}}, options).model;
}

SiteForecast latest(const Model& model, const TimeSeries& series, std::optional<Time> issue = {}) {
  const Predictor predictor(model, kCpu);
  return predictor.latest({predictor.excerpt(series, issue)})[0];
}

/// The mean of visit(set, index, truth) over the daytime forecasts of `name` at `lead`.
template <typename Visit>
double daytime_mean(const Hindcast& table, std::string_view name, std::size_t lead, const Visit& visit) {
  const ForecastSet& set = *std::ranges::find(table.forecasts, name, &ForecastSet::name);
  double sum = 0;
  double count = 0;
  for (std::size_t issue = 0; issue < table.issues.size(); ++issue) {
    if (const std::size_t row = table.issues[issue] + lead;
        table.zenith[row] < 85 && !std::isnan(table.observed[row])) {
      sum += visit(set, set.at(issue, lead), table.observed[row]);
      ++count;
    }
  }
  return sum / count;
}

double rmse(const Hindcast& table, std::string_view name = "model") {
  return std::sqrt(daytime_mean(table, name, 1, [](const ForecastSet& set, std::size_t at, float truth) {
    return std::pow(set.ghi[at] - truth, 2);
  }));
}

TEST(Config, NamesAnUnknownKeyAndABadValue) {
  EXPECT_THAT([] { config_of({"network.unit=3"}); }, refuses("'network.unit'", "units"));
  EXPECT_THAT([] { config_of({"training.epochs=2.5"}); }, refuses("training.epochs", "whole number", "2.5"));
  EXPECT_THAT([] { config_of({"network=7"}); }, refuses("'network'", "object"));
  EXPECT_THAT([] { config_of({"quantiles=[10,90]"}); }, refuses("quantiles", "0.1"));
  EXPECT_THAT([] { config_of({"network.attention=true", "network.heads=7"}); },
              refuses("network.heads", "divisor"));
  EXPECT_THAT([] { config_of({}, "papr"); }, refuses("papr", "paper-attention"));
}

TEST(Config, TakesQuotedNumbersAndStraySpaces) {
  const Config config({{"leads", "2"}, {"model", " Trees "}}, "config");
  EXPECT_EQ(config.leads, 2);
  EXPECT_TRUE(config.with_trees);
}

TEST(Config, LeadsSpanADayAtAnyStep) {
  EXPECT_EQ(config_of({"step=5min"}).leads, 288);
  EXPECT_EQ(config_of({"Leads=6"}).leads, 6);
}

TEST(Paper, ArmsHaveThePublishedSizes) {
  const TimeSeries series = weather(8);
  const std::string baseline = R"(features.remove=["clear_sky_ghi","clear_sky_index","volatility"])";
  EXPECT_EQ(fit(config_of({baseline}, "paper"), series).parameters(), 491505);
  EXPECT_EQ(fit(config_of({}, "paper"), series).parameters(), 492081);
  EXPECT_EQ(fit(config_of({}, "paper-attention"), series).parameters(), 1021701);
}

TEST(Paper, NamesTheColumnThatItLacks) {
  TimeSeries series = weather(8);
  const Model model = fit(config_of({}, "paper"), series);
  series.columns.erase("dhi");
  EXPECT_THAT([&] { fit(model.config, series); }, refuses("'dhi'", "--column"));
  EXPECT_THAT([&] { hindcast(model, series, {}, kCpu); }, refuses("'dhi'"));
  EXPECT_EQ(latest(model, series).source, "cliper");
}

class EveryKind : public ::testing::TestWithParam<std::vector<std::string>> {
 protected:
  Config config_ = config_of({GetParam().begin() + 1, GetParam().end()}, GetParam()[0]);
  TimeSeries series_ = weather(14);
};

TEST_P(EveryKind, TrainsToTheSameBytesOnAnyThreads) {
  set_thread_budget(1);
  const std::string bytes = serialize(fit(config_, series_));
  set_thread_budget(3);
  EXPECT_EQ(serialize(fit(config_, series_)), bytes);
  EXPECT_EQ(serialize(deserialize(bytes, "model")), bytes);
}

TEST_P(EveryKind, ForecastsFromThePastAlone) {
  const Model model = fit(config_, series_);
  const std::size_t day = series_.grid.rows_in(kDay);
  TimeSeries fresh = weather(6, 2);
  EXPECT_EQ(latest(model, fresh.slice(10, config_.features.window)).source, "model");
  const std::size_t gap = 4 * day + day / 2;
  overwrite(fresh, gap, 1, kMissing);
  const Hindcast before = hindcast(model, fresh, {}, kCpu);
  for (const std::size_t issue : {gap - 1, gap, gap + 1, gap + day / 2}) {
    TimeSeries changed = fresh;
    overwrite(changed, issue + 1, 9999, 77);
    const Hindcast after = hindcast(model, changed, {}, kCpu);
    const std::size_t index = std::ranges::find(before.issues, issue) - before.issues.begin();
    ASSERT_LT(index, before.issues.size());
    for (std::size_t set = 0; set < before.forecasts.size(); ++set) {
      EXPECT_TRUE(std::equal(&before.forecasts[set].ghi[0],
                             &before.forecasts[set].ghi[(index + 1) * config_.leads],
                             after.forecasts[set].ghi.begin()));
    }
    const std::vector<float> live = latest(model, changed, fresh.grid.time(issue + 1)).table.forecasts[0].ghi;
    EXPECT_THAT(std::span(before.forecasts[0].ghi).subspan(index * config_.leads, config_.leads),
                ::testing::Pointwise(::testing::FloatNear(0.01), live));
  }
}

INSTANTIATE_TEST_SUITE_P(
    All, EveryKind,
    ::testing::ValuesIn(std::vector<std::vector<std::string>>{
        {"default"},
        {"default", "model=linear"},
        {"default", "model=cliper"},
        {"default", "model=network", "physics=false", "network.filters=0", "leads=30"},
        {"default", "model=network", "network.attention=true", "network.heads=4", "network.residual=true"},
        {"default", "model=network", "network.architecture=transformer", "network.heads=2", "leads=5"},
        {"paper-attention", "network.units=9"}}),
    [](const auto& info) { return std::to_string(info.index); });

TEST(Training, IgnoresTheTestRows) {
  const Config config = config_of({"split.test=0.2"});
  TimeSeries series = weather(20);
  const std::string bytes = serialize(fit(config, series));
  EXPECT_EQ(test_start(series, {}, 0.2), series.grid.time(16 * 24));
  overwrite(series, 16 * 24, 9999, 640);
  EXPECT_EQ(serialize(fit(config, series)), bytes);
  EXPECT_NE(serialize(fit(config_of({"split.test=0.2", "seed=2"}), series)), bytes);
}

TEST(Training, FailsOnALossThatIsNotFinite) {
  EXPECT_THAT([] { fit(config_of({"training.learning_rate=1e30"}), weather(10)); },
              ::testing::ThrowsMessage<std::runtime_error>(::testing::HasSubstr("not finite")));
}

TEST(Training, NamesTooLittleData) {
  EXPECT_THAT([] { fit(config_of({}), weather(1)); }, refuses("too little"));
}

TEST(Training, StopsWhenValidationStopsImproving) {
  const Config config = config_of(
      {"model=network", "training.epochs=500", "training.patience=3", "training.schedule=constant"});
  const std::vector<forecast::Epoch> curve =
      train(config, std::vector<data::Reading>{{.series = weather(10)}}, {}).curve;
  EXPECT_EQ(std::ranges::min(curve, {}, &forecast::Epoch::validation_rmse).number + 3, curve.size());
}

TEST(Training, ContinuesFromAnEarlierModel) {
  const Config brief = config_of({"leads=1", "training.epochs=1", "trees.rounds=1"});
  const Model earlier = fit(config_of({"leads=1", "training.epochs=8"}), weather(200));
  const TimeSeries elsewhere = weather(10, 3, kHour, {"other", 30, 0, 0});
  const Model continued = fit(brief, elsewhere, {.start = &earlier});
  const TimeSeries later = weather(100, 4, kHour, elsewhere.site);
  EXPECT_LT(rmse(hindcast(continued, later, {}, kCpu)),
            rmse(hindcast(fit(brief, elsewhere), later, {}, kCpu)));
  EXPECT_EQ(continued.sites.size(), 2);
}

TEST(Forecasts, AreSkilfulCalibratedAndPhysical) {
  const Model model = fit(config_of({"training.epochs=5", "trees.rounds=100"}), weather(500));
  TimeSeries series = weather(200, 2, kHour, {"unseen", 35, 3, 0});
  const Hindcast table = hindcast(model, series, {}, kCpu);
  EXPECT_LT(rmse(table),
            1.03 * rmse(table, "cliper"));  // CLIPER is nearly the best possible for this weather.
  for (const std::size_t lead : {1, 6, 24}) {
    const auto covered = [](const ForecastSet& set, std::size_t at, float truth) {
      return set.quantiles[3 * at] <= truth && truth <= set.quantiles[3 * at + 2];
    };
    EXPECT_NEAR(daytime_mean(table, "model", lead, covered), 0.8, 0.08) << lead;
  }
  const ForecastSet& set = table.forecasts[0];
  for (std::size_t at = 0; at < set.ghi.size(); ++at) {
    const float ceiling = table.zenith[table.issues[at / 24] + at % 24 + 1] > 100 ? 0 : 1500;
    ASSERT_TRUE(std::ranges::is_sorted(std::array{0.0F, set.quantiles[3 * at], set.quantiles[3 * at + 1],
                                                  set.quantiles[3 * at + 2], ceiling}));
    ASSERT_TRUE(set.ghi[at] >= 0 && set.ghi[at] <= ceiling);
  }
  std::erase_if(series.columns, [](const auto& column) { return column.first != "ghi"; });
  EXPECT_LT(rmse(hindcast(model, series, {}, kCpu)), 1.08 * rmse(table, "cliper"));
  EXPECT_THAT(latest(model, series).missing_inputs, ::testing::Contains("dni"));
}

TEST(Forecasts, WorkAtFiveMinuteSteps) {
  const TimeSeries series = weather(6, 1, Seconds{300});
  const SiteForecast forecast = latest(fit(config_of({"step=5min"}), series), series);
  EXPECT_EQ(forecast.source, "model");
  EXPECT_EQ(forecast.table.forecasts[0].ghi.size(), 288);
  EXPECT_GT(forecast.table.forecasts[0].ghi[144], 100);  // Noon.
}

TEST(Forecasts, ReadAColumnAheadOnlyIfItIsNamed) {
  const auto with_forecast = [](TimeSeries series) {
    series.set("vendor", series.ghi().values);
    return series;
  };
  const auto error = [&](const std::string& known) {
    const Model model = fit(config_of({"model=linear", "leads=1", "training.sensor_dropout=0",
                                       "features.known_columns=" + known}),
                            with_forecast(weather(100)));
    return rmse(hindcast(model, with_forecast(weather(30, 2)), {}, kCpu));
  };
  EXPECT_LT(error("vendor"), 0.8 * error("[]"));
}

TEST(Forecasts, FallBackAsTheDataAges) {
  const TimeSeries series = weather(14).slice(0, 13 * 24 + 9);
  const Model model = fit(config_of({}), series);
  const auto source_after = [&](int hours) {
    return latest(model, series, series.grid.end() + hours * kHour).source;
  };
  EXPECT_EQ(source_after(2), "model");
  EXPECT_EQ(source_after(3), "cliper");
  EXPECT_EQ(source_after(24), "climatology");
  EXPECT_EQ(source_after(-9000), "climatology");
  EXPECT_THAT(latest(model, series.slice(0, 12)).problem, ::testing::HasSubstr("24 rows"));
}

TEST(Explaining, FindsTheInputThatMatters) {
  const TimeSeries series = weather(100);
  const Model model = fit(config_of({"model=network", "leads=1", "network.attention=true"}), series);
  const Predictor predictor(model, kCpu);
  EXPECT_EQ(
      permutation_importance(*predictor.blend(), predictor.first_leads_in(series, {})).by_feature[0].feature,
      "recent_level");
  const std::vector<float> map = attention_map(model, series, {});
  ASSERT_EQ(map.size(), 24 * 24);
  EXPECT_NEAR(std::reduce(map.begin(), map.begin() + 24), 1, 1e-4);
}

}  // namespace
}  // namespace heliocast::model
