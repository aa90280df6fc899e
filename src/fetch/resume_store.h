#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace heliocast::fetch {

/// Finished answers by their address, kept in a folder so that a download can go on after any stop.
class ResumeStore {
 public:
  /// With an empty path, it keeps nothing.
  explicit ResumeStore(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// The answer, if an earlier attempt left it.
  [[nodiscard]] std::optional<std::string> load(const std::string& url) const;
  void save(const std::string& url, const std::string& answer);
  /// Removes the answers that were given to save(), and the folder unless another download's are left in it.
  void clear() const;

 private:
  [[nodiscard]] std::filesystem::path file_for(const std::string& url) const;

  std::filesystem::path folder_;
  std::vector<std::filesystem::path> saved_;
};

}  // namespace heliocast::fetch
