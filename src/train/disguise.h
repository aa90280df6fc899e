#pragma once

#include <random>

#include "heliocast/dataset/frame.h"

namespace heliocast::train {

/// The same weather as another sensor would see it elsewhere: with another calibration, tilt and haze, clouds
/// of another depth, and perhaps a satellite's smoothness. It keeps a model from knowing its sites by heart.
TimeSeries disguised(const dataset::Frame& frame, std::mt19937_64& random);

}  // namespace heliocast::train
