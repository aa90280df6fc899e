#pragma once

#include <filesystem>
#include <string_view>

namespace heliocast::fetch {

/// Makes other processes wait for a lock of the same name. It is held on a file of its own, which is removed
/// with the object. A killed process leaves that file behind, but not the lock.
class FileLock {
 public:
  /// Locks `path` with `ending` added, after following symbolic links. An empty path locks nothing.
  FileLock(const std::filesystem::path& path, std::string_view ending);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

 private:
  std::filesystem::path path_;
  int descriptor_ = -1;
};

}  // namespace heliocast::fetch
