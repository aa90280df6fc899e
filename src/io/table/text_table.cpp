#include "io/table/text_table.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <utility>

#include <csv.h>

#include "heliocast/core/error.h"
#include "heliocast/core/text.h"
#include "io/limits.h"

namespace heliocast::io {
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

/// Splits a line into cells. Returns false, with `line` unchanged, if a quote is left open. A quote inside a
/// cell, as in `5" mast`, is text.
template <char Separator>
bool split_at(char* line, Cells& cells) {
  using Quoted = ::io::double_quote_escape<Separator, '"'>;
  cells.clear();
  bool any_quoted = false;
  for (const char* begin = line; cells.size() <= kMaxColumns;) {
    while (*begin == ' ') {
      ++begin;
    }
    const char* end = nullptr;
    try {
      end = *begin == '"' ? Quoted::find_next_column_end(begin)
                          : ::io::no_quote_escape<Separator>::find_next_column_end(begin);
    } catch (const ::io::error::escaped_string_not_closed&) {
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

}  // namespace

const std::string* TextTable::head(std::size_t index) {
  while (head_.size() <= index && head_.size() < kMaxHeadLines && head_bytes_ < kMaxHeadBytes) {
    const char* line = lines_.next();
    if (line == nullptr) {
      break;
    }
    if (line[std::strspn(line, ",;\t| \"")] != '\0') {
      head_.push_back({lines_.number(), line});
      head_bytes_ += head_.back().text.size();
    }
  }
  return index < head_.size() ? &head_[index].text : nullptr;
}

std::vector<std::string> TextTable::head_cells(std::size_t index, char separator) const {
  std::string line = head_[index].text;
  Cells cells;
  split(line.data(), separator, cells);
  if (cells.size() > kMaxColumns) {
    throw InputError("{}: line {} has more columns than the limit of {}; keep the ones that are needed",
                     name(), head_[index].number, kMaxColumns);
  }
  return {cells.begin(), cells.end()};
}

void TextTable::start(std::size_t index, char separator) {
  next_in_head_ = index;
  separator_ = separator;
}

char* TextTable::take_line() {
  if (next_in_head_ < head_.size()) {
    Line& line = head_[next_in_head_++];
    last_line_read_ = line.number;
    return line.text.data();
  }
  char* line = lines_.next();
  last_line_read_ = lines_.number();
  return line;
}

/// False if the quote is still open at the end of an unfinished last line.
bool TextTable::join_quoted_lines(const char* first) {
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
  if (line_ == lines_.count() && !lines_.ends_in_newline()) {
    return false;
  }
  throw InputError("{}: line {} opens a quote that is never closed; close or remove it", name(), line_);
}

void TextTable::skip_rows_like_this(std::span<const int> columns) {
  for (const int column : columns) {
    skipped_cells_.emplace_back(column, cell_at(cells_, column));
  }
}

bool TextTable::is_skipped(const char* line) const {
  std::string_view rest = line;
  if (rest.find('"') != std::string_view::npos) {
    return false;
  }
  int column = 0;
  for (const auto& [wanted, cell] : skipped_cells_) {
    for (; column < wanted; ++column) {
      rest.remove_prefix(std::min(rest.find(separator_), rest.size() - 1) + 1);
    }
    if (rest.substr(0, rest.find(separator_)) != cell) {
      return false;
    }
  }
  return true;
}

bool TextTable::next() {
  while (char* line = take_line()) {
    if (!skipped_cells_.empty() && is_skipped(line)) {
      continue;
    }
    skipped_cells_.clear();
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

}  // namespace heliocast::io
