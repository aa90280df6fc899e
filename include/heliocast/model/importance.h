#pragma once

#include <string>
#include <vector>

#include "heliocast/model/forecasters/blend.h"
#include "heliocast/model/predictor.h"

namespace heliocast::model {

/// How much the daytime RMSE at lead 1 rises, in W/m², when an input is shuffled between windows.
struct Importance {
  struct Rise {
    std::string feature;
    double rmse = 0;
  };

  std::size_t windows = 0;
  double rmse = 0;               ///< With nothing shuffled.
  std::vector<Rise> by_feature;  ///< Largest first.
  std::vector<double> by_lag;    ///< One row of the window, all features. Lag 0 is the last row.
};

/// Measured on an evenly spaced sample of the windows that can be scored. Empty if there are none.
Importance permutation_importance(const Blend& blend, const dataset::WindowSet& windows);

/// Null if the blend has no network.
const Network* first_network(const Blend& blend);

/// The self-attention weights, [window][window], averaged over heads and the usable windows of `period`.
/// Empty without attention.
std::vector<float> attention_map(const Model& model, const TimeSeries& series, Period period);

/// How far the same weights are from uniform, as the mean total variation distance of each window's, head's
/// and query's own: 0 for a plain mean, and nearly 1 if all is on one row. NaN without attention.
double attention_distance(const Model& model, const TimeSeries& series, Period period);

}  // namespace heliocast::model
