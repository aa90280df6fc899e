#pragma once

#include <string>
#include <vector>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/files.h"

namespace heliocast::testing {

struct Result {
  int code = 0;  ///< The exit code, or 128 plus the signal.
  std::string out;
  std::string err;
};

/// The built program, running.
class Process {
 public:
  explicit Process(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), HELIOCAST_PROGRAM);
    std::vector<char*> argv;
    argv.reserve(arguments.size() + 1);
    for (std::string& argument : arguments) {
      argv.push_back(argument.data());
    }
    argv.push_back(nullptr);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, 0, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, 1, (streams_ / "out").c_str(), O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_addopen(&actions, 2, (streams_ / "err").c_str(), O_WRONLY | O_CREAT, 0600);
    const int error = posix_spawn(&id_, argv[0], &actions, nullptr, argv.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) {
      throw std::system_error(error, std::generic_category(), HELIOCAST_PROGRAM);
    }
  }

  void signal(int number) const { kill(id_, number); }
  [[nodiscard]] std::string log() const { return contents(streams_ / "err"); }

  Result wait() const {
    int status = 0;
    waitpid(id_, &status, 0);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), contents(streams_ / "out"),
            log()};
  }

 private:
  TempDir streams_;
  pid_t id_ = 0;
};

inline Result run(std::vector<std::string> arguments) { return Process(std::move(arguments)).wait(); }

}  // namespace heliocast::testing
