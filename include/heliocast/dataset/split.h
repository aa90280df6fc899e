#pragma once

#include <cstdint>
#include <vector>

#include "heliocast/core/time_series.h"
#include "heliocast/dataset/options.h"

namespace heliocast::dataset {

/// What a row's reading is used for. Each row has one role, so no target is shared across a boundary.
enum class Role : std::uint8_t { kNone, kTraining, kValidation, kTest };

/// A role for each row. The fractions count the rows in `period` that have a reading. Test rows come
/// last. Validation rows come just before them, or lie in blocks of days spread over the rest.
std::vector<Role> split_rows(const TimeSeries& series, Period period, const SplitOptions& options);

}  // namespace heliocast::dataset
