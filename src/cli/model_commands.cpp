#include "cli/commands.h"

namespace heliocast::cli {

void add_model_commands(CLI::App& /*app*/) {}

}  // namespace heliocast::cli
