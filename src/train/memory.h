#pragma once

#include "heliocast/train/train.h"

namespace heliocast::train {

/// Throws InputError if the training cannot fit in the memory that this process may use. The estimate is a
/// lower bound, so a training that would fit is never refused.
void require_memory(const model::Config& config, std::span<const io::Reading> sites,
                    const TrainOptions& options);

}  // namespace heliocast::train
