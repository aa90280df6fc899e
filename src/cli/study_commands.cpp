#include "cli/commands.h"

namespace heliocast::cli {

void add_study_commands(CLI::App& /*app*/) {}

}  // namespace heliocast::cli
