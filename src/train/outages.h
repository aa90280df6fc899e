#pragma once

#include <span>

#include "heliocast/dataset/window_set.h"

namespace heliocast::train {

/// Adds copies of the sites in which readings or runs are missing, with a sample of their issues. From those
/// a model learns to forecast with what is left, and how sure it then is. `windows` must hold just these
/// sites.
void add_outages(dataset::WindowSet& windows, std::span<const dataset::TrainingFrame> sites,
                 std::uint64_t seed);

}  // namespace heliocast::train
