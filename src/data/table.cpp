#include "data/table.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <utility>

#include <csv.h>

#include "data/limits.h"
#include "heliocast/core/error.h"
#include "heliocast/core/text.h"
#include "heliocast/core/writers.h"

namespace heliocast::data {
namespace {

// An Open-Meteo file may hold thousands of rows of another table above the one with irradiance.
constexpr std::size_t kMaxHeadLines = 20'000;
constexpr std::size_t kMaxHeadBytes = std::size_t{2} << 20;
constexpr int kMaxLinesInCell = 100;

std::string_view without_spaces(const char* begin, const char* end) {
  while (begin < end && (*begin == ' ' || *begin == '\t')) {
    ++begin;
  }
  while (begin < end && (end[-1] == ' ' || end[-1] == '\t')) {
    --end;
  }
  return {begin, end};
}

/// False, with `line` unchanged, if a quote is left open. A quote inside a cell, as in `5" mast`, is text.
template <char Separator>
bool split_at(char* line, Cells& cells) {
  using Quoted = io::double_quote_escape<Separator, '"'>;
  cells.clear();
  bool any_quoted = false;
  for (const char* begin = line; cells.size() <= kMaxColumns;) {
    while (*begin == ' ') {
      ++begin;
    }
    const char* end = nullptr;
    try {
      end = *begin == '"' ? Quoted::find_next_column_end(begin)
                          : io::no_quote_escape<Separator>::find_next_column_end(begin);
    } catch (const io::error::escaped_string_not_closed&) {
      return false;
    }
    any_quoted |= *begin == '"';
    cells.push_back(without_spaces(begin, end));
    if (*end == '\0') {
      break;
    }
    begin = end + 1;
  }
  for (std::size_t index = 0; any_quoted && index < cells.size(); ++index) {
    char* begin = line + (cells[index].data() - line);
    char* end = begin + cells[index].size();
    Quoted::unescape(begin, end);
    cells[index] = without_spaces(begin, end);
  }
  return true;
}

bool split(char* line, char separator, Cells& cells) {
  switch (separator) {
    case ';':
      return split_at<';'>(line, cells);
    case '\t':
      return split_at<'\t'>(line, cells);
    case '|':
      return split_at<'|'>(line, cells);
    default:
      return split_at<','>(line, cells);
  }
}

/// LineReader knows LF and CRLF, but not the bare CR of old Macs.
void replace_bare_returns(std::string& text) {
  for (std::size_t at = text.find('\r'); at != std::string::npos; at = text.find('\r', at + 1)) {
    if (text[at + 1] != '\n') {
      text[at] = '\n';
    }
  }
}

std::optional<std::uintmax_t> size_of(const std::filesystem::path& path) {
  std::error_code not_regular;
  const std::uintmax_t size = std::filesystem::file_size(path, not_regular);
  return path == "-" || not_regular ? std::nullopt : std::optional(size);
}

std::size_t count_lines(std::string_view text, const std::string& name) {
  std::size_t count = 0;
  for (std::size_t begin = 0; begin < text.size(); ++count) {
    const std::size_t end = std::min(text.find('\n', begin), text.size());
    if (end - begin > kMaxLineBytes) {
      throw InputError("{}: line {} is longer than the limit of {} MiB; give a table with one row a line",
                       name, count + 1, kMaxLineBytes >> 20);
    }
    if (count == kMaxLines) {
      throw InputError("{}: has more lines than the limit of {}; give a shorter period", name, kMaxLines);
    }
    begin = end + 1;
  }
  return count;
}

}  // namespace

Table::Table(std::string name, std::string text) : name_(std::move(name)), text_(std::move(text)) {
  text_.erase(text_.find_last_not_of('\0') + 1);  // What a power cut leaves at the end of a file.
  if (const std::size_t at = text_.find('\0'); at != std::string::npos) {
    throw InputError("{}: line {} holds a zero byte, so it is not text; save the file as CSV", name_,
                     std::count(text_.data(), text_.data() + at, '\n') + 1);
  }
  replace_bare_returns(text_);
  ends_in_newline_ = text_.ends_with('\n');
  if (!ends_in_newline_) {
    text_ += '\n';  // LineReader can overrun its buffer without one.
  }
  line_count_ = count_lines(text_, name_);
  reader_ = std::make_unique<io::LineReader>("", text_.data(), text_.data() + text_.size());
}

Table::Table(const std::filesystem::path& path) : Table(path, size_of(path)) {}

Table::Table(const std::filesystem::path& path, std::optional<std::uintmax_t> size)
    : Table(path == "-" ? "standard input" : path.string(), read_text(path, kMaxFileBytes)) {
  unfinished_ = !ends_in_newline_ && size && is_being_written(path, *size);
}

Table::~Table() = default;

const std::string* Table::head(std::size_t index) {
  while (head_.size() <= index && head_.size() < kMaxHeadLines && head_bytes_ < kMaxHeadBytes) {
    const char* line = reader_->next_line();
    if (line == nullptr) {
      break;
    }
    if (line[std::strspn(line, ",;\t| \"")] != '\0') {
      head_.push_back({reader_->get_file_line(), line});
      head_bytes_ += head_.back().text.size();
    }
  }
  return index < head_.size() ? &head_[index].text : nullptr;
}

std::vector<std::string> Table::head_cells(std::size_t index, char separator) const {
  std::string line = head_[index].text;
  Cells cells;
  split(line.data(), separator, cells);
  if (cells.size() > kMaxColumns) {
    throw InputError("{}: line {} has more columns than the limit of {}; keep the ones that are needed",
                     name_, head_[index].number, kMaxColumns);
  }
  return {cells.begin(), cells.end()};
}

void Table::start(std::size_t index, char separator) {
  next_in_head_ = index;
  separator_ = separator;
}

char* Table::take_line() {
  if (next_in_head_ < head_.size()) {
    Line& line = head_[next_in_head_++];
    last_line_read_ = line.number;
    return line.text.data();
  }
  char* line = reader_->next_line();
  last_line_read_ = reader_->get_file_line();
  return line;
}

/// False if the quote is still open at the end of an unfinished last line.
bool Table::join_quoted_lines(const char* first) {
  row_ = first;
  for (int count = 0; count < kMaxLinesInCell && row_.size() < kMaxLineBytes; ++count) {
    const char* more = take_line();
    if (more == nullptr) {
      break;
    }
    row_.append("\n").append(more);
    if (split(row_.data(), separator_, cells_)) {
      return true;
    }
  }
  if (line_ == line_count_ && !ends_in_newline_) {
    return false;
  }
  throw InputError("{}: line {} opens a quote that is never closed; close or remove it", name_, line_);
}

bool Table::next() {
  while (char* line = take_line()) {
    line_ = last_line_read_;
    if (!split(line, separator_, cells_) && *line != '#' && !join_quoted_lines(line)) {
      return false;
    }
    if (std::ranges::any_of(cells_, [](std::string_view cell) { return !cell.empty(); })) {
      return true;
    }
  }
  return false;
}

std::string shown(std::string_view text, std::size_t max_bytes) {
  std::size_t size = std::min(text.size(), max_bytes);
  while (size < text.size() && size > 0 && (text[size] & 0xC0) == 0x80) {
    --size;  // Back to the start of a UTF-8 character.
  }
  std::string result(text.substr(0, size));
  std::ranges::replace_if(result, [](unsigned char letter) { return letter < ' ' || letter == 0x7F; }, ' ');
  return fmt::format("'{}{}'", result, size < text.size() ? "..." : "");
}

}  // namespace heliocast::data
