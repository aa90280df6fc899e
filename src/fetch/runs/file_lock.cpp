#include "fetch/runs/file_lock.h"

#include <cerrno>
#include <system_error>

#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace heliocast::fetch {
namespace {

bool take(int descriptor, const std::filesystem::path& path) {
  if (flock(descriptor, LOCK_EX | LOCK_NB) == 0) {
    return true;
  }
  spdlog::info("waiting for another fetch, which holds {}", path.string());
  return flock(descriptor, LOCK_EX) == 0;
}

bool is_open_as(int descriptor, const std::filesystem::path& path) {
  struct stat held{};
  struct stat named{};
  return fstat(descriptor, &held) == 0 && stat(path.c_str(), &named) == 0 && held.st_ino == named.st_ino;
}

}  // namespace

FileLock::FileLock(const std::filesystem::path& path, std::string_view ending) {
  if (path.empty()) {
    return;
  }
  path_ = weakly_canonical(absolute(path)).concat(ending);
  // The last holder removes the file, so a lock that was waited for may be on one that no longer counts.
  while (true) {
    descriptor_ = open(path_.c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0666);
    if (descriptor_ < 0 || !take(descriptor_, path_)) {
      const int error = errno;
      close(descriptor_);
      throw std::system_error(error, std::generic_category(), path_.string() + ": cannot be locked");
    }
    if (is_open_as(descriptor_, path_)) {
      return;
    }
    close(descriptor_);
  }
}

FileLock::~FileLock() {
  if (descriptor_ >= 0) {
    unlink(path_.c_str());
    close(descriptor_);
  }
}

}  // namespace heliocast::fetch
