#pragma once

#include <CLI/CLI.hpp>

namespace heliocast::cli {

void add_fetch(CLI::App& app);

}  // namespace heliocast::cli
