#include <numeric>

#include <nlohmann/json.hpp>

#include "heliocast/core/parallel.h"
#include "heliocast/model/importance.h"
#include "heliocast/model/members.h"
#include "train/models.h"

namespace heliocast::train {
namespace {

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
  const model::Config config({{"leads", "2"}, {"model", " Trees "}}, "config");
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
  const model::Model model = fit(config_of({}, "paper"), series);
  series.columns.erase("dhi");
  EXPECT_THAT([&] { fit(model.config, series); }, refuses("'dhi'", "--column"));
  EXPECT_THAT([&] { hindcast(model, series); }, refuses("'dhi'"));
  EXPECT_EQ(latest(model, series).summary.source, "cliper");
}

class EveryKind : public ::testing::TestWithParam<std::vector<std::string>> {
 protected:
  model::Config config_ = config_of({GetParam().begin() + 1, GetParam().end()}, GetParam()[0]);
  TimeSeries series_ = weather(14);
};

TEST_P(EveryKind, TrainsToTheSameBytesOnAnyThreads) {
  set_thread_budget(1);
  const std::string bytes = model::serialize(fit(config_, series_));
  set_thread_budget(3);
  EXPECT_EQ(model::serialize(fit(config_, series_)), bytes);
  EXPECT_EQ(model::serialize(deserialize(bytes, "model")), bytes);
}

TEST_P(EveryKind, ForecastsFromThePastAlone) {
  const model::Model model = fit(config_, series_);
  const std::size_t day = series_.grid.rows_in(kDay);
  TimeSeries fresh = weather(6, 2);
  EXPECT_EQ(latest(model, fresh.slice(10, config_.features.window)).summary.source, "model");
  const std::size_t gap = 4 * day + day / 2;
  overwrite(fresh, gap, 1, kMissing);
  const model::Predictor predictor(model);
  const ForecastBlock before = every_window(predictor, fresh);
  for (const std::size_t issue : {gap - 1, gap, gap + 1, gap + day / 2}) {
    TimeSeries changed = fresh;
    overwrite(changed, issue + 1, 9999, 77);
    const ForecastBlock after = every_window(predictor, changed);
    const std::size_t index = std::ranges::find(before.issues, issue) - before.issues.begin();
    ASSERT_LT(index, before.issues.size());
    for (std::size_t set = 0; set < before.forecasts.size(); ++set) {
      EXPECT_TRUE(std::equal(&before.forecasts[set].values[0],
                             &before.forecasts[set].values[(index + 1) * config_.leads],
                             after.forecasts[set].values.begin()));
    }
    const std::vector<float> live =
        latest(model, changed, fresh.grid.time(issue + 1)).block.forecasts[0].values;
    EXPECT_THAT(std::span(before.forecasts[0].values).subspan(index * config_.leads, config_.leads),
                ::testing::Pointwise(::testing::FloatNear(0.01), live));
  }
}

TEST_P(EveryKind, TheRuntimeAgreesWithTheTrainer) {
  config_.network.float32 = true;
  const Model model = fit(config_, series_);
  const ForecastSet plain = every_window(Predictor(model), series_).forecasts[0];
  const ForecastSet torch =
      every_window(Predictor(model, torch_networks(Device::kCpu)), series_).forecasts[0];
  EXPECT_THAT(plain.values, ::testing::Pointwise(::testing::FloatNear(0.005), torch.values));
  EXPECT_THAT(plain.quantiles, ::testing::Pointwise(::testing::FloatNear(0.005), torch.quantiles));
}

TEST_P(EveryKind, BlocksGiveTheForecastsOfTheWhole) {
  const Model model = fit(config_, series_);
  const Predictor predictor(model);
  overwrite(series_, 130, 9, kMissing);
  overwrite(series_, 200, 40, kMissing);
  EveryWindow windows(predictor, series_, {});
  std::vector<float> values;
  for (std::size_t first = 0; first < series_.grid.size; first += 37) {
    std::ranges::copy(
        windows.block({series_.grid.time(first + 1), series_.grid.time(first + 38)}).forecasts[0].values,
        std::back_inserter(values));
  }
  EXPECT_THAT(values, ::testing::Pointwise(::testing::FloatNear(0.01),
                                           every_window(predictor, series_).forecasts[0].values));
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
  const model::Config config = config_of({"split.test=0.2"});
  TimeSeries series = weather(20);
  const std::string bytes = model::serialize(fit(config, series));
  EXPECT_EQ(test_start(std::vector<io::Reading>{{.series = series}}, {}, 0.2), series.grid.time(16 * 24));
  overwrite(series, 16 * 24, 9999, 640);
  EXPECT_EQ(model::serialize(fit(config, series)), bytes);
  EXPECT_NE(model::serialize(fit(config_of({"split.test=0.2", "seed=2"}), series)), bytes);
}

TEST(Training, FailsOnALossThatIsNotFinite) {
  EXPECT_THAT([] { fit(config_of({"training.learning_rate=1e30"}), weather(10)); },
              ::testing::ThrowsMessage<std::runtime_error>(::testing::HasSubstr("not finite")));
}

TEST(Training, NamesTooLittleData) {
  EXPECT_THAT([] { fit(config_of({}), weather(1)); }, refuses("too little"));
}

TEST(Training, StopsWhenValidationStopsImproving) {
  const model::Config config = config_of(
      {"model=network", "training.epochs=500", "training.patience=3", "training.schedule=constant"});
  const std::vector<Epoch> curve =
      train_model(config, std::vector<io::Reading>{{.series = weather(10)}}, {}).curve;
  EXPECT_EQ(std::ranges::min(curve, {}, &Epoch::validation_rmse).number + 3, curve.size());
}

TEST(Forecasts, AreSkilfulCalibratedAndPhysical) {
  const model::Model model =
      fit(config_of({"training.epochs=5", "trees.rounds=100"}), with_cloudy_afternoons(weather(500)));
  TimeSeries series = with_cloudy_afternoons(weather(200, 2, kHour, {"unseen", 35, 3, 0}));
  const ForecastBlock table = hindcast(model, series);
  for (const std::size_t lead : {1, 6, 24}) {
    for (const char* learner : {"model", "network", "trees"}) {
      EXPECT_LT(rmse(table, learner, lead), 0.96 * rmse(table, "cliper", lead))
          << learner << " at lead " << lead;
    }
    EXPECT_NEAR(coverage(table, lead), 0.8, 0.08) << lead;
  }
  const ForecastSet& set = table.forecasts[0];
  for (std::size_t at = 0; at < set.values.size(); ++at) {
    const float ceiling = table.zenith[table.issues[at / 24] + at % 24 + 1] > 100 ? 0 : 1500;
    ASSERT_TRUE(std::ranges::is_sorted(std::array{0.0F, set.quantiles[3 * at], set.quantiles[3 * at + 1],
                                                  set.quantiles[3 * at + 2], ceiling}));
    ASSERT_TRUE(set.values[at] >= 0 && set.values[at] <= ceiling);
  }
  std::erase_if(series.columns, [](const auto& column) { return column.first != "ghi"; });
  EXPECT_LT(rmse(hindcast(model, series)), 0.95 * rmse(table, "cliper"));
  EXPECT_THAT(latest(model, series).summary.missing_inputs,
              ::testing::Contains(::testing::Field(&model::MissingInput::name, "dni")));
}

TEST(Forecasts, CanBeOfAnyTarget) {
  for (const dataset::Target& target : dataset::targets()) {
    TimeSeries series = weather(120);
    series.target = target.quantity;
    const Model model = deserialize(serialize(fit(config_of({"model=linear", "leads=2"}), series)), "model");
    TimeSeries later = weather(40, 2);
    later.target = target.quantity;
    const ForecastBlock block = hindcast(model, later);
    EXPECT_EQ(block.observed[36], later.find(target.quantity)->values[36]);
    EXPECT_LT(rmse(block), 0.75 * rmse(block, "climatology")) << target.quantity;
    later.target = "dhi";
    EXPECT_THAT([&] { hindcast(model, later); }, refuses("'dhi'"));
  }
}

TEST(Training, RefusesAJobThatCannotFitBeforeItStarts) {
  const Config config = config_of({"step=1min", "network.attention=true", "network.heads=16",
                                   "features.window=2000", "training.batch=16000"});
  EXPECT_THAT([&] { fit(config, weather(60, 1, Seconds{60})); }, refuses("GB of memory", "training.batch"));
}

TEST(SiteDirectory, FindsWhatASearchOfEverySiteFinds) {
  std::mt19937 random(1);
  const auto somewhere = [&] {
    return Site{"", std::uniform_real_distribution(40.0, 46.0)(random),
                std::uniform_real_distribution(0.0, 6.0)(random)};
  };
  std::vector<SiteProfile> sites(200);
  std::ranges::generate(sites, [&] { return SiteProfile{somewhere()}; });
  const SiteDirectory directory(sites);
  for (int trial = 0; trial < 300; ++trial) {
    const Site site = somewhere();
    const auto nearest = std::ranges::min_element(
        sites, {}, [&](const SiteProfile& known) { return distance_km(known.site, site); });
    EXPECT_EQ(directory.find(site), same_place(nearest->site, site) ? &*nearest : nullptr);
  }
}

TEST(Forecasts, WorkAtFiveMinuteSteps) {
  const TimeSeries series = weather(6, 1, Seconds{300});
  const LiveForecast forecast = latest(fit(config_of({"step=5min"}), series), series);
  EXPECT_EQ(forecast.summary.source, "model");
  EXPECT_EQ(forecast.block.forecasts[0].values.size(), 288);
  EXPECT_GT(forecast.block.forecasts[0].values[144], 100);  // Noon.
}

TEST(Forecasts, ReadAColumnAheadOnlyIfItIsNamed) {
  const auto with_forecast = [](TimeSeries series) {
    series.set("vendor", series.ghi().values);
    return series;
  };
  const auto error = [&](const std::string& known) {
    const model::Model model = fit(config_of({"model=linear", "leads=1", "training.sensor_dropout=0",
                                              "features.known_columns=" + known}),
                                   with_forecast(weather(100)));
    return rmse(hindcast(model, with_forecast(weather(30, 2))));
  };
  EXPECT_LT(error("vendor"), 0.8 * error("[]"));
}

TEST(Training, RefusesOrLeavesOutAnInputThatNoWindowHas) {
  TimeSeries series = weather(30);
  series.set("vendor", series.ghi().values);
  for (std::size_t row = 0; row < series.grid.size; ++row) {
    if (row % 24 > 9 && row % 24 < 16) {
      series.columns["vendor"].values[row] = series.columns["temp_air"].values[row] = kMissing;
    }
  }
  EXPECT_THAT([&] { fit(config_of({"model=linear", "features.known_columns=vendor"}), series); },
              refuses("'vendor'", "cannot be learned from"));
  EXPECT_EQ(std::ranges::count(fit(config_of({"model=linear"}), series).layout.history, "temp_air",
                               &dataset::Input::name),
            0);
}

TEST(Forecasts, FallBackAsTheDataAges) {
  const TimeSeries series = weather(14).slice(0, 13 * 24 + 9);
  const model::Model model = fit(config_of({}), series);
  const auto source_after = [&](int hours) {
    return latest(model, series, series.grid.end() + hours * kHour).summary.source;
  };
  EXPECT_EQ(source_after(2), "model");
  EXPECT_EQ(source_after(3), "cliper");
  EXPECT_EQ(source_after(24), "climatology");
  EXPECT_EQ(source_after(-9000), "climatology");
  EXPECT_THAT(latest(model, series.slice(0, 12)).summary.problem, ::testing::HasSubstr("24 rows"));
}

// The temperature tells the next hour's clouds, and nothing else does. Only a trained model can know that.
TEST(Explaining, FindsTheInputThatMatters) {
  TimeSeries series = weather(100);
  std::mt19937 random(1);
  const std::vector<float> sky = physics::ineichen(series.site, series.grid, {}).ghi;
  for (std::size_t row = 1; row < series.grid.size; ++row) {
    const float index = std::uniform_real_distribution(0.2F, 1.0F)(random);
    series.columns["ghi"].values[row] = index * sky[row];
    series.columns["temp_air"].values[row - 1] = 20 * index;
  }
  const model::Model model =
      fit(config_of({"model=network", "leads=1", "network.attention=true", "training.epochs=20",
                     "training.batch=32", "features.from_last_value=false", "network.pooling=last",
                     "network.residual=true"}),
          series);
  const model::Predictor predictor(model);
  const model::Importance importance =
      model::permutation_importance(load_blend(model), EveryWindow(predictor, series, {}).first_leads());
  EXPECT_EQ(importance.by_feature[0].feature, "temp_air");
  EXPECT_GT(importance.by_feature[0].rmse, importance.rmse);
  EXPECT_EQ(std::ranges::max_element(importance.by_lag), importance.by_lag.begin());
  const std::vector<float> map = model::attention_map(model, series, {});
  ASSERT_EQ(map.size(), 24 * 24);
  EXPECT_NEAR(std::reduce(map.begin(), map.begin() + 24), 1, 1e-4);
}

}  // namespace
}  // namespace heliocast::train
