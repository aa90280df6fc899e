#include "io/text/writers.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <optional>
#include <thread>

namespace heliocast::io {
namespace {

namespace fs = std::filesystem;

/// Linux refuses a read lease with EAGAIN while any process has the file open for writing (see fcntl(2)). It
/// gives no answer for another user's file, or on a file system without leases.
std::optional<bool> is_open_for_writing(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  // A writer that comes while the lease is held raises a signal. Unlike the default SIGIO, SIGURG is ignored.
  const bool leased = fcntl(descriptor, F_SETSIG, SIGURG) == 0 && fcntl(descriptor, F_SETLEASE, F_RDLCK) == 0;
  const bool answered = leased || errno == EAGAIN;
  close(descriptor);  // This also ends the lease.
  return answered ? std::optional(!leased) : std::nullopt;
}

}  // namespace

bool is_being_written(const fs::path& path, std::uintmax_t size_when_read) {
  constexpr fs::file_time_type::duration kStill = std::chrono::seconds{1};
  std::error_code gone;
  const std::optional<bool> open = is_open_for_writing(path);
  if (!open) {
    const auto written = fs::last_write_time(path, gone);
    const auto now = fs::file_time_type::clock::now();
    std::this_thread::sleep_for(kStill - (now - std::clamp(written, now - kStill, now)));
  }
  return open.value_or(false) || fs::file_size(path, gone) != size_when_read;
}

}  // namespace heliocast::io
