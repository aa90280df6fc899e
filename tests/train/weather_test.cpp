// Models that read weather runs, with and without each of their sources.

#include "heliocast/model/day_totals.h"
#include "support/runs.h"
#include "train/models.h"

namespace heliocast::train {
namespace {

using ::testing::FloatNear;
using ::testing::Pointwise;
using testing::runs_for;
using testing::with_runs;

TimeSeries site(std::size_t days, unsigned seed) {
  const TimeSeries series = weather(days, seed);
  return with_runs(series, runs_for(series, seed));
}

TimeSeries without_readings(TimeSeries series) {
  for (auto& [name, column] : series.columns) {
    for (std::size_t row = 0; row < series.grid.size; ++row) {
      column.withhold(row);
    }
  }
  return series;
}

TimeSeries without_runs(TimeSeries series) {
  series.weather.clear();
  return series;
}

Model quick_model(const std::vector<std::string>& keys = {}) { return fit(config_of(keys), site(30, 1)); }

std::vector<float> values_at(const Model& model, const TimeSeries& series, Time issue) {
  return latest(model, series, issue).block.forecasts[0].values;
}

TEST(WeatherModel, ReadsOnlyTheRunsThatHadArrived) {
  const TimeSeries series = site(14, 2);
  for (const char* kind : {"model=network", "model=trees", "model=linear"}) {
    const Model model = quick_model({kind});
    for (const std::size_t row : {197, 198, 205, 209, 210}) {
      const Time issue = series.grid.time(row);
      const auto with_halved = [&](const auto& is_chosen) {
        WeatherRuns runs = *series.weather[0];
        for (const WeatherRun& run : runs.runs) {
          for (std::size_t index = 0; is_chosen(run.arrival) && index < 2 * run.rows; ++index) {
            runs.values[2 * run.first_row + index] /= 2;
          }
        }
        return values_at(model, with_runs(series, runs), issue);
      };
      const std::vector<float> plain = values_at(model, series, issue);
      EXPECT_EQ(with_halved([&](Time arrival) { return arrival > issue; }), plain) << kind << row;
      EXPECT_NE(with_halved([&](Time arrival) { return arrival <= issue && arrival > issue - 12 * kHour; }),
                plain);
      TimeSeries other_future = series;
      overwrite(other_future, row, 100, 7);
      EXPECT_EQ(values_at(model, other_future, issue), plain);
    }
  }
}

TEST(WeatherModel, ALiveForecastEqualsTheSameIssueOfAll) {
  const Model model = quick_model();
  TimeSeries series = site(20, 2);
  overwrite(series, 250, 7, kMissing);
  overwrite(series, 300, 60, kMissing);
  const ForecastBlock all = every_window(Predictor(model), series);
  const ForecastSet& set = all.forecasts[0];
  for (std::size_t issue = 0; issue < all.issues.size(); issue += 7) {
    EXPECT_THAT(values_at(model, series, all.grid.time(all.issues[issue] + 1)),
                Pointwise(FloatNear(0.01), std::span(set.values).subspan(set.at(issue, 1), set.leads)))
        << issue;
  }
}

TEST(WeatherModel, StaysSkilfulAndCalibratedWithEitherSourceAlone) {
  const Config config = config_of({"training.epochs=6", "networks=1", "adapt_bands=true"});
  const Model model = fit(config, site(200, 1));
  const TimeSeries test = site(400, 2);
  const Period later{test.grid.start + 235 * kDay};
  const ForecastBlock history = hindcast(fit(config, weather(200, 1)), without_runs(test), later);
  const ForecastBlock both = hindcast(model, test, later);
  const ForecastBlock no_runs = hindcast(model, without_runs(test), later);
  const ForecastBlock no_readings = hindcast(model, without_readings(test), later);
  for (const std::size_t lead : {1, 6, 24}) {
    const double raw = rmse(both, "raw_weather", lead);
    EXPECT_LT(rmse(both, "model", lead), 0.7 * std::min(raw, rmse(history, "model", lead)));
    EXPECT_LT(rmse(no_runs, "model", lead), 1.08 * rmse(history, "model", lead));
    EXPECT_LT(rmse(no_readings, "model", lead), 0.8 * raw);
    EXPECT_NEAR(coverage(both, lead), 0.8, 0.07) << lead;
    EXPECT_NEAR(coverage(no_runs, lead), 0.8, 0.07) << lead;
    // With no readings a band cannot adapt, and rests on five spells of validation.
    EXPECT_NEAR(coverage(no_readings, lead), 0.8, 0.12) << lead;
  }
}

TEST(WeatherModel, EachLeadSaysWhatItRestsOn) {
  const Model model = quick_model();
  const TimeSeries series = site(10, 2);
  const Time late = series.weather[0]->reach().until - 5 * kHour;
  const ForecastSet ending = latest(model, series, late).block.forecasts[0];
  EXPECT_EQ(ending.basis(4), Basis::kBoth);
  EXPECT_EQ(ending.basis(5), Basis::kHistory);
  const ForecastSet alone = latest(model, without_readings(series), late).block.forecasts[0];
  EXPECT_EQ(alone.basis(4), Basis::kWeather);
  EXPECT_EQ(alone.basis(5), Basis::kNeither);
}

TEST(WeatherModel, NamesAVariableThatItsRunsLack) {
  const TimeSeries series = site(10, 2);
  WeatherRuns runs = *series.weather[0];
  for (std::size_t index = 1; index < runs.values.size(); index += 2) {
    runs.values[index] = index % 4 == 1 ? kMissing : 9999;
  }
  const Model model = quick_model();
  const Time issue = series.grid.time(100);
  EXPECT_THAT(latest(model, series, issue).summary.missing_inputs, ::testing::IsEmpty());
  EXPECT_EQ(latest(model, with_runs(series, runs), issue).summary.missing_inputs.at(0).name,
            "temp_air of 'weather'");
}

TEST(Gaps, AreMaskedAndCostNoDay) {
  TimeSeries series = weather(10, 2);
  overwrite(series, 104, 8, kMissing);
  EXPECT_EQ(latest(fit(config_of({}), weather(30)), series, series.grid.time(114)).summary.source, "model");
}

TEST(ObservedColumns, HelpAndAreReadOnlyUpToTheIssue) {
  // A sky camera that sees the next hour's clouds coming.
  const auto with_camera = [](TimeSeries series) {
    const std::vector<float> sky = physics::ineichen(series.site, series.grid, {}).ghi;
    std::vector<float> seen(sky.size());
    for (std::size_t row = 0; row + 1 < seen.size(); ++row) {
      seen[row] = (series.ghi().values[row + 1] + 7) / (sky[row + 1] + 10);
    }
    series.set("camera", seen);
    return series;
  };
  const Model model = fit(config_of({"leads=2", "model=linear", "features.observed_columns=camera"}),
                          with_camera(weather(60)));
  TimeSeries test = with_camera(weather(20, 2));
  const ForecastBlock scored = hindcast(model, test);
  EXPECT_LT(rmse(scored), 0.5 * rmse(scored, "cliper"));
  const std::vector<float> before = values_at(model, test, test.grid.time(107));
  std::fill_n(&test.columns["camera"].values[107], 50, 0.2F);
  EXPECT_EQ(values_at(model, test, test.grid.time(107)), before);
}

TEST(DayTotals, HaveTheSpreadOfASumOfCorrelatedErrors) {
  constexpr std::size_t kHours = 10;
  constexpr float kCorrelation = 0.4F;
  constexpr float kNinetieth = 128.155F;  // Of a normal error with a deviation of 100.
  ForecastSet set{"model", kHours, std::vector<float>(kHours, 500), {0.1, 0.9}};
  for (std::size_t hour = 0; hour < kHours; ++hour) {
    set.quantiles.insert(set.quantiles.end(), {500 - kNinetieth, 500 + kNinetieth});
  }
  std::mt19937 random(1);
  std::normal_distribution<float> noise(0, 100);
  std::vector<float> totals(20000);
  for (float& total : totals) {
    const float shared = std::sqrt(kCorrelation) * noise(random);
    for (std::size_t hour = 0; hour < kHours; ++hour) {
      total += 500 + shared + std::sqrt(1 - kCorrelation) * noise(random);
    }
  }
  const std::vector<double> ours = LeadSum(set, 0, {1, kHours + 1}, kHour).quantiles({kCorrelation});
  EXPECT_NEAR(ours[0], quantile(totals, 0.1), 25);
  EXPECT_NEAR(ours[1], quantile(totals, 0.9), 25);
}

}  // namespace
}  // namespace heliocast::train
