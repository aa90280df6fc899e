#pragma once

#include "heliocast/study/options.h"

namespace heliocast::commands {

/// Searches for the best settings, and writes them as a config that `train` takes.
void tune(const study::TuneOptions& options);

}  // namespace heliocast::commands
