#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include <gmock/gmock.h>

#include "heliocast/core/error.h"

namespace heliocast::testing {

/// A folder that is removed with the object.
class TempDir {
 public:
  TempDir() {
    std::string pattern = std::filesystem::temp_directory_path() / "heliocast-XXXXXX";
    path_ = mkdtemp(pattern.data());
  }
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

  std::filesystem::path write(const std::string& name, const std::string& bytes) const {
    std::ofstream(path_ / name, std::ios::binary) << bytes;
    return path_ / name;
  }

 private:
  std::filesystem::path path_;
};

inline std::string contents(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

inline std::filesystem::path source_dir() { return HELIOCAST_SOURCE_DIR; }

/// The folder that holds the real `data/` and `formats/`, or an empty path if the caller gave none.
inline std::filesystem::path real_data_dir() {
  const char* path = std::getenv("HELIOCAST_REAL_DATA");
  return path == nullptr ? "" : path;
}

/// Matches a callable that throws an InputError whose message holds each of `words`.
template <typename... Words>
auto refuses(const Words&... words) {
  return ::testing::ThrowsMessage<InputError>(::testing::AllOf(::testing::HasSubstr(words)...));
}

}  // namespace heliocast::testing
