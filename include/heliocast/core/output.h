#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace heliocast {

/// A result that appears whole or not at all: until commit(), a file at the path keeps its old content.
/// An empty path or `-` is standard output. Devices and pipes are written directly.
class Output {
 public:
  /// Creates missing folders. Throws InputError if the path cannot be written.
  explicit Output(const std::filesystem::path& path);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  /// Unbuffered. Throws std::system_error on a full disk or a closed pipe.
  void write(std::string_view bytes);
  /// Bytes to go before the next write, so that a failure until then leaves a stream empty.
  void preface(std::string bytes) { preface_ = std::move(bytes); }
  void commit();

  /// Whether it is a file still to be committed, and not a stream.
  [[nodiscard]] bool is_file() const { return !temporary_.empty(); }

 private:
  std::filesystem::path path_;
  std::filesystem::path temporary_;  ///< Empty when writing directly.
  std::string preface_;
  int descriptor_ = -1;
  bool unnamed_ = false;  ///< The temporary file gets its name only in commit().
};

void write_output(const std::filesystem::path& path, std::string_view bytes);

/// Whether an Output for `path` would take the place of a file that is not empty.
bool would_replace_content(const std::filesystem::path& path);

/// Throws InputError if `output` is one of `inputs`, by any name.
void refuse_overwrite(const std::filesystem::path& output, std::span<const std::filesystem::path> inputs);

/// A user's text as a CSV cell: quoted as needed, and with a leading apostrophe if a spreadsheet would take
/// it for a formula.
std::string csv_text(std::string_view text);

/// Appends at most `decimals` (0 to 6) decimals, without trailing zeros. NaN appends nothing.
void append_number(std::string& text, double value, int decimals);

/// A user's text as one component of a path. Different texts give different names.
std::string file_name_for(std::string_view text);

}  // namespace heliocast
