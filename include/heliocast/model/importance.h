#pragma once

#include <string>
#include <vector>

#include "heliocast/model/predictor.h"
#include "heliocast/nn/network.h"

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

/// On an even sample of the windows that can be scored. Empty if there are none.
Importance permutation_importance(const forecast::Blend& blend, const features::WindowSet& windows);

/// Null if the model has no network.
const nn::Network* first_network(const Predictor& predictor);

}  // namespace heliocast::model
