#include "cli/commands.h"

namespace heliocast::cli {

void add_data_commands(CLI::App& /*app*/) {}

}  // namespace heliocast::cli
