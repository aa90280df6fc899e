#pragma once

// What a live forecast and the forecasts of every window share.

#include "heliocast/model/predictor.h"

namespace heliocast::model {

/// The block's `observed` holds the readings as a forecast sees them. SiteReferences puts in those to score.
ForecastBlock block_of(const dataset::Frame& frame, ForecastAnswer answer);

/// Says which needed feature has no daylight value in the frame. Empty if there is none.
std::string absent_input(const dataset::InputLayout& layout, const dataset::Frame& frame);

std::optional<Time> last_reading_end(const TimeSeries& series, Time until);

}  // namespace heliocast::model
