#pragma once

#include "heliocast/io/sites.h"

namespace heliocast::commands {

struct InspectOptions {
  io::DataOptions data;
  bool json = false;
};

/// Prints what was read of each site, and why. After that, it throws InputError if other commands would
/// refuse a site.
void inspect(const InspectOptions& options);

}  // namespace heliocast::commands
