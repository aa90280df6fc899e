#pragma once

// Features of a site's record: its readings over the last days and weeks. They stand in for what a model
// cannot know of a new site, such as its haze, its horizon, its daily cycle and its sensor's calibration.
// They read no filled gap, and tend to a typical sky where the record is short.

#include "dataset/definitions.h"

namespace heliocast::dataset {

// These are of the row's time of day, on its own day and the ones before.
Values same_hour_level(const Frame& frame, std::size_t days);
Values same_hour_high(const Frame& frame, std::size_t days);
Values same_hour_spread(const Frame& frame, std::size_t days);
/// The level's mean change from the row before.
Values same_hour_change(const Frame& frame, std::size_t days);
/// The mean size of that change.
Values same_hour_variability(const Frame& frame, std::size_t days);

// These are of all the daylight in the days up to the row.
Values record_level(const Frame& frame, std::size_t days);
/// The mean size of the level's change over `lag` rows.
Values record_variability(const Frame& frame, std::size_t days, std::size_t lag);
/// ln(1 + the number of days with readings).
Values record_length(const Frame& frame, std::size_t days);

}  // namespace heliocast::dataset
