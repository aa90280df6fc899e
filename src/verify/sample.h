#pragma once

#include "heliocast/verify/scores.h"
#include "heliocast/verify/significance.h"

namespace heliocast::verify {

/// Adds the cases to `errors`. The block's sets, from `first_set` on, are each arm's runs in turn.
void add_cases(DailyErrors& errors, const ForecastBlock& block, std::span<const Case> cases,
               std::size_t first_set = 0);

}  // namespace heliocast::verify
