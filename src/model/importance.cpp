// What a model attends to, and what it depends on.

#include "heliocast/model/importance.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "heliocast/nn/network.h"

namespace heliocast::model {
namespace {

using features::Matrix;
using features::WindowSet;

constexpr std::size_t kMostWindows = 2000;
constexpr std::string_view kBaseFeature = "recent_level";  // It is also what a forecast starts from.

/// A sample of the windows, copied so that they share no row and each can be changed alone.
WindowSet separate(const WindowSet& windows) {
  std::vector<std::size_t> issues;
  std::ranges::copy_if(windows.issues, std::back_inserter(issues), [&](std::size_t issue) {
    return windows.intervals[issue + 1].daytime && !std::isnan(windows.intervals[issue + 1].truth);
  });
  WindowSet copy(windows.layout, {.leads = windows.leads, .window = windows.window});
  const std::size_t count = std::min(issues.size(), kMostWindows);
  for (std::size_t index = 0; index < count; ++index) {
    const std::size_t issue = issues[index * issues.size() / count];
    copy.issues.push_back(copy.intervals.size() + windows.window - 1);
    for (std::size_t row = issue + 1 - windows.window; row <= issue + windows.leads; ++row) {
      copy.intervals.push_back(windows.intervals[row]);
      for (const auto matrix :
           {&WindowSet::history, &WindowSet::ahead, &WindowSet::context, &WindowSet::present}) {
        std::ranges::copy((windows.*matrix)[row], std::back_inserter((copy.*matrix).values));
      }
    }
  }
  return copy;
}

/// Gives each window the values of another.
class Shuffle {
 public:
  explicit Shuffle(const WindowSet& windows) : from_(windows), donors_(windows.issues) {
    std::ranges::shuffle(donors_, std::mt19937_64(1));
  }

  [[nodiscard]] WindowSet feature(std::string_view name) const {
    WindowSet to = from_;
    const auto columns = [&](Matrix WindowSet::* matrix, const std::vector<features::Input>& inputs,
                             std::ptrdiff_t first, std::ptrdiff_t last) {
      for (std::size_t column = 0; column < inputs.size(); ++column) {
        for (std::ptrdiff_t offset = first; offset <= last && inputs[column].name == name; ++offset) {
          move(to, matrix, offset, column);
        }
      }
    };
    columns(&WindowSet::history, from_.layout.history, 1 - static_cast<std::ptrdiff_t>(from_.window), 0);
    columns(&WindowSet::ahead, from_.layout.ahead, 1, 1);
    columns(&WindowSet::context, from_.layout.context, 0, 0);
    for (std::size_t index = 0; name == kBaseFeature && index < donors_.size(); ++index) {
      to.intervals[to.issues[index]].base = from_.intervals[donors_[index]].base;
    }
    return to;
  }

  /// By day the level that a forecast starts from is the last row's, so it goes with lag 0.
  [[nodiscard]] WindowSet lag(std::ptrdiff_t lag) const {
    WindowSet to = lag == 0 ? feature(kBaseFeature) : from_;
    for (std::size_t column = 0; column < from_.history.columns; ++column) {
      move(to, &WindowSet::history, -lag, column);
    }
    return to;
  }

 private:
  void move(WindowSet& to, Matrix WindowSet::* matrix, std::ptrdiff_t offset, std::size_t column) const {
    const Matrix& source = from_.*matrix;
    for (std::size_t index = 0; index < donors_.size(); ++index) {
      (to.*matrix).values[(to.issues[index] + offset) * source.columns + column] =
          source[donors_[index] + offset][column];
    }
  }

  const WindowSet& from_;
  std::vector<std::size_t> donors_;
};

}  // namespace

Importance permutation_importance(const forecast::Blend& blend, const WindowSet& windows) {
  const WindowSet sample = separate(windows);
  if (sample.issues.empty()) {
    return {};
  }
  const auto rmse = [&](const WindowSet& set) { return blend.first_lead_rmse(set, set.issues); };
  Importance importance{sample.issues.size(), rmse(sample), {}, {}};
  const Shuffle shuffle(sample);
  std::set<std::string> names;
  for (const auto* inputs : {&sample.layout.history, &sample.layout.ahead, &sample.layout.context}) {
    std::ranges::transform(*inputs, std::inserter(names, names.end()), &features::Input::name);
  }
  for (const std::string& name : names) {
    importance.by_feature.push_back({name, rmse(shuffle.feature(name)) - importance.rmse});
  }
  std::ranges::stable_sort(importance.by_feature, std::greater(), &Importance::Rise::rmse);
  for (std::size_t lag = 0; lag < sample.window; ++lag) {
    importance.by_lag.push_back(rmse(shuffle.lag(static_cast<std::ptrdiff_t>(lag))) - importance.rmse);
  }
  return importance;
}

const nn::Network* first_network(const Predictor& predictor) {
  const forecast::Blend* blend = predictor.blend();
  return blend == nullptr ? nullptr : dynamic_cast<const nn::Network*>(blend->parts()[0].members[0].get());
}

std::vector<float> attention_map(const Model& model, const TimeSeries& series, Period period) {
  if (!model.config.network.attention &&
      model.config.network.architecture != nn::Architecture::kTransformer) {
    return {};
  }
  const Predictor predictor(model, forecast::Device::kCpu);
  const nn::Network* network = first_network(predictor);
  const WindowSet windows = predictor.first_leads_in(series, period);
  return network == nullptr ? std::vector<float>() : network->attention_map(windows, windows.issues);
}

}  // namespace heliocast::model
