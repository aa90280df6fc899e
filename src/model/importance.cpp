// What a model attends to, and what it depends on.

#include "heliocast/model/importance.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <set>

#include "heliocast/core/parallel.h"
#include "heliocast/model/every_window.h"
#include "heliocast/model/members.h"

namespace heliocast::model {
namespace {

using dataset::Batch;
using dataset::WindowSet;

constexpr std::size_t kMostWindows = 2000;
constexpr std::string_view kBaseFeature = "recent_level";  // It is also what a forecast starts from.

/// An even sample of the issues whose first lead can be scored.
std::vector<dataset::IssueLead> sample_of(const WindowSet& windows) {
  std::vector<std::size_t> issues;
  std::ranges::copy_if(windows.issues, std::back_inserter(issues), [&](std::size_t issue) {
    return windows.intervals[issue + 1].daytime && !std::isnan(windows.intervals[issue + 1].truth);
  });
  std::vector<std::size_t> kept(std::min(issues.size(), kMostWindows));
  for (std::size_t index = 0; index < kept.size(); ++index) {
    kept[index] = issues[index * issues.size() / kept.size()];
  }
  return dataset::first_leads(kept);
}

/// For each weather feature, its model and variable: `ecmwf: ghi`.
std::vector<std::string> weather_names(const dataset::InputLayout& layout) {
  std::vector<std::string> names;
  for (const dataset::WeatherInputs& inputs : layout.weather) {
    for (const std::string& variable : dataset::RunSource::column_variables(inputs)) {
      names.push_back(inputs.name + ": " + variable);
    }
  }
  return names;
}

/// The RMSE of a sample when each window takes some inputs from another window.
class Shuffle {
 public:
  Shuffle(const Blend& blend, const WindowSet& windows, std::span<const dataset::IssueLead> pairs)
      : blend_(blend),
        sample_(windows, pairs),
        donors_(pairs.size()),
        weather_names_(weather_names(windows.layout)) {
    std::iota(donors_.begin(), donors_.end(), 0);
    std::ranges::shuffle(donors_, std::mt19937_64(1));
  }

  /// Shuffles the feature `name` wherever it is read, and all the inputs of the row at `lag`.
  [[nodiscard]] double rmse(std::string_view name, std::optional<std::size_t> lag = {}) const {
    const auto parts = dataset::batches_of(sample_.pairs, blend_.parts()[0].members[0]->batch_windows(1));
    std::vector<float> errors(donors_.size());
    parallel_for(parts.size(), [&](std::size_t part) {
      const std::size_t first = parts[part].data() - sample_.pairs.data();
      Batch batch(*sample_.windows, parts[part]);
      std::vector<std::vector<float>> histories(batch.pairs.size());
      for (std::size_t window = 0; window < batch.pairs.size(); ++window) {
        histories[window] = mixed_history(first + window, name, lag);
        batch.history[window] = histories[window].data();
        take_others(batch, window, donors_[first + window], name);
      }
      std::ranges::copy(blend_.errors(batch), &errors[first]);
    });
    return rmse_of(errors);
  }

 private:
  [[nodiscard]] std::vector<float> mixed_history(std::size_t window, std::string_view name,
                                                 std::optional<std::size_t> lag) const {
    const std::vector<dataset::Input>& inputs = sample_.windows->layout.history;
    const std::size_t rows = sample_.windows->window;
    std::vector<float> values(rows * inputs.size());
    for (std::size_t column = 0; column < inputs.size(); ++column) {
      const bool whole_column = inputs[column].name == name;
      for (std::size_t row = 0; row < rows; ++row) {
        const std::size_t from = whole_column || lag == rows - 1 - row ? donors_[window] : window;
        values[row * inputs.size() + column] = sample_.history[from][row * inputs.size() + column];
      }
    }
    return values;
  }

  void take_others(Batch& batch, std::size_t window, std::size_t donor, std::string_view name) const {
    const dataset::InputLayout& layout = sample_.windows->layout;
    for (const auto& [matrix, inputs] :
         {std::pair{&Batch::ahead, &layout.ahead}, {&Batch::context, &layout.context}}) {
      for (std::size_t column = 0; column < inputs->size(); ++column) {
        if ((*inputs)[column].name == name) {
          (batch.*matrix).values[window * inputs->size() + column] = (sample_.*matrix)[donor][column];
        }
      }
    }
    const std::size_t size = sample_.windows->leads * batch.weather.columns;
    for (std::size_t column = 0; column < weather_names_.size(); ++column) {
      for (std::size_t index = column; weather_names_[column] == name && index < size;
           index += batch.weather.columns) {
        batch.weather.values[window * size + index] = sample_.weather.values[donor * size + index];
      }
    }
    if (!weather_names_.empty() && name == weather_names_[0]) {
      batch.starting_points[window] = sample_.starting_points[donor];
    }
    if (name == kBaseFeature) {
      batch.bases[window] = sample_.bases[donor];
    }
  }

  const Blend& blend_;
  Batch sample_;
  std::vector<std::size_t> donors_;
  std::vector<std::string> weather_names_;
};

/// Visits the weights in the order [window][head][query][key]. A model without attention has none.
void for_each_attention_weight(const Model& model, const TimeSeries& series, Period period,
                               const std::function<void(float)>& visit) {
  if (!model.has_learners() || model.config.networks == 0 ||
      (!model.config.network.attention && model.config.network.architecture != Architecture::kTransformer)) {
    return;
  }
  const Blend blend = load_blend(model);
  const Network& network = *first_network(blend);
  const WindowSet windows = EveryWindow(Predictor(model), series, period).first_leads();
  const std::vector<dataset::IssueLead> pairs = dataset::first_leads(windows.issues);
  for (const auto part : dataset::batches_of(pairs, network.batch_windows(1))) {
    std::ranges::for_each(network.attention({windows, part}).values, visit);
  }
}

}  // namespace

Importance permutation_importance(const Blend& blend, const WindowSet& windows) {
  const std::vector<dataset::IssueLead> pairs = sample_of(windows);
  if (pairs.empty()) {
    return {};
  }
  const Shuffle shuffle(blend, windows, pairs);
  Importance importance{pairs.size(), shuffle.rmse(""), {}, {}};
  const std::vector<std::string> of_weather = weather_names(windows.layout);
  std::set<std::string> names(of_weather.begin(), of_weather.end());
  for (const auto* inputs : {&windows.layout.history, &windows.layout.ahead, &windows.layout.context}) {
    std::ranges::transform(*inputs, std::inserter(names, names.end()), &dataset::Input::name);
  }
  for (const std::string& name : names) {
    importance.by_feature.push_back({name, shuffle.rmse(name) - importance.rmse});
  }
  std::ranges::stable_sort(importance.by_feature, std::greater(), &Importance::Rise::rmse);
  for (std::size_t lag = 0; lag < windows.window; ++lag) {
    // By day the level that a forecast starts from is the last row's, so it goes with lag 0.
    importance.by_lag.push_back(shuffle.rmse(lag == 0 ? kBaseFeature : "", lag) - importance.rmse);
  }
  return importance;
}

const Network* first_network(const Blend& blend) {
  return dynamic_cast<const Network*>(blend.parts()[0].members[0].get());
}

std::vector<float> attention_map(const Model& model, const TimeSeries& series, Period period) {
  const std::size_t cells = model.config.features.window * model.config.features.window;
  std::vector<double> sums(cells);
  std::size_t count = 0;
  for_each_attention_weight(model, series, period, [&](float weight) { sums[count++ % cells] += weight; });
  std::vector<float> map(count == 0 ? 0 : cells);
  std::transform(sums.begin(), sums.begin() + std::ssize(map), map.begin(), [&](double sum) {
    return static_cast<float>(sum * static_cast<double>(cells) / static_cast<double>(count));
  });
  return map;
}

double attention_distance(const Model& model, const TimeSeries& series, Period period) {
  const std::size_t rows = model.config.features.window;
  // With last-row pooling, the other queries' weights are never used.
  const std::size_t first_query = model.config.network.pooling == Pooling::kLast ? rows - 1 : 0;
  std::size_t index = 0;
  double total = 0;
  double count = 0;
  for_each_attention_weight(model, series, period, [&](float weight) {
    if (index++ / rows % rows >= first_query) {
      total += std::abs(weight * static_cast<double>(rows) - 1) / 2;
      ++count;
    }
  });
  return count > 0 ? total / count : NAN;
}

}  // namespace heliocast::model
