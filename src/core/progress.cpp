#include "heliocast/core/progress.h"

#include <algorithm>
#include <cstdio>
#include <utility>

#include <spdlog/spdlog.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace heliocast {
namespace {

constexpr int kBarWidth = 20;

int terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

Progress::Progress(std::string title, double total)
    : title_(std::move(title)),
      total_(total),
      draws_(isatty(STDERR_FILENO) != 0 && spdlog::get_level() == spdlog::level::info) {}

Progress::~Progress() {
  if (draws_) {
    std::fputs("\033[K", stderr);
  }
}

void Progress::advance(double amount, std::string_view status) {
  const std::scoped_lock lock(mutex_);
  done_ += amount;
  if (!draws_) {
    spdlog::info("{}", status);
    return;
  }
  const double share = std::clamp(done_ / total_, 1e-3, 1.0);
  const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start_;
  const auto left = static_cast<long>(spent.count() * (1 - share) / share);
  const std::string line =
      fmt::format("{} [{:<{}}] {:3.0f}% {}:{:02} left  {}", title_, std::string(share * kBarWidth, '#'),
                  kBarWidth, 100 * share, left / 60, left % 60, status);
  // The cursor goes back to the start of the line, so that a log message replaces the bar.
  std::fputs(fmt::format("\033[K{:.{}}\r", line, terminal_width() - 1).c_str(), stderr);
}

}  // namespace heliocast
