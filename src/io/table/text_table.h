#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "heliocast/core/text.h"
#include "io/text/lines.h"

namespace heliocast::io {

using Cells = std::vector<std::string_view>;

inline constexpr std::string_view kSeparators = ",;\t|";

/// Delimited text. Its first lines can be looked at in any order, and then its rows are read once.
class TextTable {
 public:
  /// `text` is UTF-8 with any line ends.
  TextTable(std::string name, std::string text) : lines_(std::move(name), std::move(text)) {}
  /// `-` is standard input.
  explicit TextTable(const std::filesystem::path& path) : lines_(path) {}

  [[nodiscard]] const std::string& name() const { return lines_.name(); }
  [[nodiscard]] const Lines& lines() const { return lines_; }

  /// One of the first lines that are not blank, or null past the end or past where a header may stand.
  const std::string* head(std::size_t index);
  /// The cells of a line that head() has given.
  [[nodiscard]] std::vector<std::string> head_cells(std::size_t index, char separator) const;

  /// Makes line `index` of the head the next row.
  void start(std::size_t index, char separator);
  /// Moves to the next row that has a cell with content. False at the end.
  bool next();
  /// Lets next() pass over the rows that follow, unsplit, for as long as they have this row's cells in
  /// `columns`, which are ascending.
  void skip_rows_like_this(std::span<const int> columns);
  /// Trimmed and unquoted, until the next call of next().
  [[nodiscard]] const Cells& cells() const { return cells_; }
  [[nodiscard]] std::uint32_t line() const { return line_; }
  /// Whether this row is the last, and no line end follows it.
  [[nodiscard]] bool lacks_line_end() const {
    return !lines_.ends_in_newline() && last_line_read_ == lines_.count();
  }

 private:
  struct Line {
    std::uint32_t number;
    std::string text;
  };

  char* take_line();
  [[nodiscard]] bool is_skipped(const char* line) const;
  bool join_quoted_lines(const char* first);

  Lines lines_;
  std::deque<Line> head_;
  std::size_t head_bytes_ = 0;
  std::size_t next_in_head_ = 0;
  char separator_ = ',';
  std::string row_;
  Cells cells_;
  std::vector<std::pair<int, std::string>> skipped_cells_;
  std::uint32_t line_ = 0;
  std::uint32_t last_line_read_ = 0;
};

/// The cell at `index`, or an empty one if the row is shorter or the index is negative.
inline std::string_view cell_at(const Cells& cells, int index) {
  return static_cast<std::size_t>(index) < cells.size() ? cells[index] : std::string_view{};
}

inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
inline bool is_letter(char letter) { return (letter | 0x20) >= 'a' && (letter | 0x20) <= 'z'; }

/// A cell without the apostrophe that csv_text() puts before text that looks like a spreadsheet formula.
inline std::string_view without_guard(std::string_view cell) {
  return cell.substr(cell.starts_with('\'') && cell.find_first_of("=+-@") == 1 ? 1 : 0);
}

}  // namespace heliocast::io
