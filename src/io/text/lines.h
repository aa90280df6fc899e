#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "io/text/text_file.h"

namespace io {
class LineReader;
}

namespace heliocast::io {

/// The lines of a text, streamed through fast-cpp-csv-parser. The parser reads megabytes ahead, so count(),
/// ends_in_newline() and is_unfinished() are final by the time that next() returns the last lines.
class Lines {
 public:
  /// `text` is UTF-8 with any line ends.
  Lines(std::string name, std::string text);
  /// `-` is standard input.
  explicit Lines(const std::filesystem::path& path);
  ~Lines();

  /// The next line, which the caller may change, or null at the end. Throws InputError.
  char* next();
  /// The number of the line that next() last returned, counted from 1.
  [[nodiscard]] std::uint32_t number() const;

  [[nodiscard]] const std::string& name() const { return name_; }
  /// The lines that have been read, those ahead included.
  [[nodiscard]] std::size_t count() const { return count_; }
  /// A generous guess of the final count.
  [[nodiscard]] std::size_t expected_count() const;
  [[nodiscard]] bool ends_in_newline() const { return ends_in_newline_; }
  /// Whether a program is writing the file, and has not yet ended its last line.
  [[nodiscard]] bool is_unfinished() const { return unfinished_; }

 private:
  class ByteSource;

  /// Makes `piece_` the next piece of checked text. False at the end.
  bool refill();
  void take(std::string piece);
  void count_lines();

  std::string name_;
  std::filesystem::path path_;
  /// The file's size before it was read, if it is a regular file.
  std::optional<std::uintmax_t> size_before_;
  std::optional<TextFile> file_;
  std::string piece_;
  std::size_t count_ = 0;
  /// The length so far of the line that is still being read.
  std::size_t line_bytes_ = 0;
  bool after_return_ = false;
  bool after_zeros_ = false;
  bool ends_in_newline_ = true;
  bool unfinished_ = false;
  std::unique_ptr<::io::LineReader> reader_;
};

}  // namespace heliocast::io
