#pragma once

#include "heliocast/model/every_window.h"
#include "heliocast/model/site_references.h"
#include "heliocast/train/train.h"
#include "support/files.h"
#include "support/weather.h"

#include <nlohmann/json.hpp>

namespace heliocast::train {

using testing::overwrite;
using testing::refuses;
using testing::weather;

using namespace model;

inline model::Config config_of(const std::vector<std::string>& assignments,
                               const std::string& base = "default") {
  Json json = model::read_config(base);
  for (const char* quick :
       {"training.epochs=2", "networks=2", "trees.rounds=30", "prior=none", "adapt_bands=false"}) {
    model::set_key(json, quick);
  }
  for (const std::string& assignment : assignments) {
    model::set_key(json, assignment);
  }
  return {json, base};
}

inline model::Model fit(const model::Config& config, const TimeSeries& series,
                        const TrainOptions& options = {}) {
  return train_model(config, std::vector<io::Reading>{{.series = series}}, options).model;
}

inline model::LiveForecast latest(const model::Model& model, const TimeSeries& series,
                                  std::optional<Time> issue = {}) {
  const model::Predictor predictor(model);
  return predictor.latest({predictor.excerpt(series, issue)})[0];
}

/// The mean of visit(set, index, truth) over the daytime forecasts of `name` at `lead`.
template <typename Visit>
double daytime_mean(const ForecastBlock& table, std::string_view name, std::size_t lead, const Visit& visit) {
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

inline double rmse(const ForecastBlock& table, std::string_view name = "model", std::size_t lead = 1) {
  return std::sqrt(daytime_mean(table, name, lead, [](const ForecastSet& set, std::size_t at, float truth) {
    return std::pow(set.values[at] - truth, 2);
  }));
}

/// In one block.
inline ForecastBlock every_window(const model::Predictor& predictor, const TimeSeries& series,
                                  Period period = {}) {
  EveryWindow windows(predictor, series, period, {}, true);
  ForecastBlock block = windows.block({series.grid.time(1), series.grid.end() + series.grid.step});
  EXPECT_EQ(windows.summary().windows, block.issues.size());
  return block;
}

/// Every window's forecasts beside the references, which are fitted on the rows before `period`.
inline ForecastBlock hindcast(const model::Model& model, const TimeSeries& series, Period period = {}) {
  ForecastBlock table = every_window(model::Predictor(model), series, period);
  model::SiteReferences(series, period, model.config.leads, model.config.levels).add_to(table);
  return table;
}

/// The share of the daytime observations between p10 and p90.
inline double coverage(const ForecastBlock& table, std::size_t lead) {
  return daytime_mean(table, "model", lead, [](const ForecastSet& set, std::size_t at, float truth) {
    return set.quantiles[3 * at] <= truth && truth <= set.quantiles[3 * at + 2];
  });
}

/// Weather in which every afternoon clouds over. CLIPER cannot know that, and a model can learn it.
inline TimeSeries with_cloudy_afternoons(TimeSeries series) {
  for (std::size_t row = 0; row < series.grid.size; ++row) {
    series.columns["ghi"].values[row] *= row % 24 > 12 ? 0.6F : 1;
  }
  return series;
}

}  // namespace heliocast::train
