
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>

#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include "cli/commands.h"
#include "heliocast/core/error.h"
#include "heliocast/core/version.h"
#include "heliocast/kernels/kernels.h"

namespace heliocast::cli {
namespace {

constexpr int kFailed = 1;
constexpr int kBadInput = 2;

void prepare_process() {
  // A closed pipe or a file size limit then fails the write, which cleans up and says why.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  spdlog::set_default_logger(spdlog::stderr_color_mt("heliocast"));
  spdlog::set_pattern("%^%l%$: %v");
  if (const char* name = std::getenv("HELIOCAST_ISA")) {
    kernels::use_instruction_set(name);
  }
}

int run(int argc, char** argv) {
  CLI::App app("Forecasts solar irradiance from weather files, and tests which models deserve their size.",
               "heliocast");
  app.set_version_flag("--version", fmt::format("heliocast {}", version()));
  app.footer(
      "Example:\n  heliocast train 2023.csv -o site.model && heliocast forecast site.model latest.csv");
  app.get_formatter()->enable_footer_formatting(false);
  app.require_subcommand(1);
  add_training_commands(app);
  add_forecasting_commands(app);
  try {
    app.parse(argc, argv);
  } catch (const CLI::RuntimeError& code) {
    return code.get_exit_code();
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kBadInput;
  }
  return 0;
}

int exit_code(int argc, char** argv) {
  try {
    prepare_process();
    return run(argc, argv);
  } catch (const InputError& error) {
    spdlog::error(error.what());
    return kBadInput;
  } catch (const std::bad_alloc&) {
    spdlog::error(
        "ran out of memory; give fewer rows or sites at a time, a coarser --step, or fewer --threads");
    return kFailed;
  } catch (const std::exception& error) {
    spdlog::error(error.what());
    return kFailed;
  }
}

}  // namespace

void run_program(int argc, char** argv) {
  const int code = exit_code(argc, argv);
  // Every output is complete, and static destructors would only take time.
  std::fflush(nullptr);
  std::_Exit(code);
}

}  // namespace heliocast::cli
