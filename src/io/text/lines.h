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

/// The lines of a text, streamed through fast-cpp-csv-parser. It reads megabytes ahead, so what it says of
/// the end holds by the time that the last lines are given.
class Lines {
 public:
  /// `text` is UTF-8 with any line ends.
  Lines(std::string name, std::string text);
  /// `-` is standard input.
  explicit Lines(const std::filesystem::path& path);
  ~Lines();

  /// The next line, which the caller may change, or null at the end. Throws InputError.
  char* next();
  /// Of the line that was last given, from 1.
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
  std::optional<std::uintmax_t> size_before_;  ///< Of a regular file, before it was read.
  std::optional<TextFile> file_;
  std::string piece_;
  std::size_t count_ = 0;
  std::size_t line_bytes_ = 0;  ///< Of the line that the text so far ends in.
  bool after_return_ = false;
  bool after_zeros_ = false;
  bool ends_in_newline_ = true;
  bool unfinished_ = false;
  std::unique_ptr<::io::LineReader> reader_;
};

}  // namespace heliocast::io
