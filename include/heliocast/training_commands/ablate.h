#pragma once

#include "heliocast/study/options.h"

namespace heliocast::commands {

/// Trains the runs that the folder lacks. Once it has them all, writes the results and prints the verdicts.
void ablate(const study::AblateOptions& options);

}  // namespace heliocast::commands
