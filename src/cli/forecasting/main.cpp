// `heliocast`: the commands that forecast and score. It hands the others to `heliocast-train`.

#include <cerrno>
#include <cstring>
#include <filesystem>

#include <malloc.h>
#include <unistd.h>

#include "cli/commands.h"
#include "heliocast/core/error.h"

namespace heliocast::cli {
namespace {

char** command_line = nullptr;

/// Replaces this process with the training program beside it, so signals and the exit code pass unchanged.
[[noreturn]] void hand_over(std::string_view what) {
  const std::filesystem::path program =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("heliocast-train");
  execv(program.c_str(), command_line);
  if (errno != ENOENT) {
    throw std::runtime_error(fmt::format("{}: cannot be run: {}", program.string(), std::strerror(errno)));
  }
  throw InputError(
      "{} needs the program heliocast-train, and this installation only forecasts and scores. Install the "
      "conda package heliocast beside heliocast-lite, or train on another machine and copy the model file",
      what);
}

}  // namespace

void add_training_commands(CLI::App& app) {
  for (const TrainingCommand& command : {kTrain, kAblate, kTune, kBacktest, kFetch}) {
    app.add_subcommand(command.name, command.description)->preparse_callback([command](std::size_t) {
      hand_over(fmt::format("`heliocast {}`", command.name));
    });
  }
}

model::NetworkLoader gpu_networks() { hand_over("--device cuda"); }

}  // namespace heliocast::cli

int main(int argc, char** argv) {
  // Each block frees and takes the same buffers. Handing them back to the system would cost a page fault for
  // every 4 KiB.
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
  mallopt(M_TOP_PAD, 16 << 20);
  heliocast::cli::command_line = argv;
  heliocast::cli::run_program(argc, argv);
}
