#pragma once

#include <span>

#include "heliocast/dataset/window_set.h"

namespace heliocast::train {

/// Adds copies of the sites in which readings or runs are missing, with a sample of their issues. From those
/// a model learns to forecast with what is left, and how sure it then is. `windows` must hold just these
/// sites. `with_disguises` adds a copy of each that looks like another site, and puts the gaps in those.
void add_outages(dataset::WindowSet& windows, std::span<const dataset::TrainingFrame> sites,
                 std::uint64_t seed, bool with_disguises = false);

}  // namespace heliocast::train
