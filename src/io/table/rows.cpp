#include "io/table/rows.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "heliocast/core/error.h"
#include "heliocast/core/text.h"
#include "heliocast/core/time_series.h"
#include "io/table/names.h"
#include "io/table/numbers.h"

namespace heliocast::io {
namespace {

/// This many rows before the last are kept as examples of what a complete line looks like.
constexpr std::size_t kRowsBeforeLast = 24;

float narrowed(double value) { return means_missing(value) ? kMissing : static_cast<float>(value); }

/// Settles numbers like `1,013` by the decimal mark that the file's other numbers show.
class DecimalMarks {
 public:
  void see(const Number& number, std::size_t field, std::size_t row, std::string_view cell) {
    Mark& mark = marks_[number.mark == ',' ? 1 : 0];
    if (!number.ambiguous) {
      mark.is_decimal = true;
    } else if (!mark.is_decimal) {
      mark.example = mark.doubtful.empty() ? cell : std::string_view(mark.example);
      mark.doubtful.push_back({static_cast<std::uint32_t>(field), static_cast<std::uint32_t>(row),
                               narrowed(number.value * 1000)});
    }
  }

  void settle(ParsedRows& rows, char separator, const std::string& file) const {
    for (const bool comma : {false, true}) {
      const Mark& mark = marks_[comma ? 1 : 0];
      if (mark.is_decimal || mark.doubtful.empty()) {
        continue;
      }
      if (marks_[comma ? 0 : 1].is_decimal) {
        for (const Doubtful& cell : mark.doubtful) {
          rows.values[cell.field][cell.row] = cell.grouped;
        }
      } else if (comma || separator == ';') {
        throw InputError(
            "{}: line {}: {} may have decimals or grouped thousands; save it without a thousands mark, or "
            "with other than three decimals",
            file, rows.stamps[mark.doubtful[0].row].line, shown(mark.example));
      }
    }
  }

 private:
  struct Doubtful {
    std::uint32_t field;
    std::uint32_t row;
    float grouped;
  };
  struct Mark {
    bool is_decimal = false;
    std::vector<Doubtful> doubtful;
    std::string example;
  };
  std::array<Mark, 2> marks_;
};

/// Counts cells or lines of one kind, and remembers the first.
struct Tally {
  std::size_t count = 0;
  std::uint32_t line = 0;
  std::string text;

  void add(std::uint32_t at, std::string_view cell) {
    if (count++ == 0) {
      line = at;
      text = shown(cell);
    }
  }
};

class RowReader {
 public:
  RowReader(TextTable& table, const TableLayout& layout, std::span<const Field> fields,
            const RowOptions& options, Texts& notes)
      : table_(table),
        layout_(layout),
        fields_(fields),
        options_(options),
        notes_(notes),
        words_(fields.size()) {
    rows_.stamps.reserve(table.lines().expected_count());
    rows_.values.resize(fields.size());
    for (std::vector<float>& values : rows_.values) {
      values.reserve(table.lines().expected_count());
    }
  }

  ParsedRows read() {
    while (table_.next()) {
      if (options_.is_wanted && !options_.is_wanted(table_.cells())) {
        passed_over_ = true;
        continue;
      }
      const auto stamp = layout_.time.read(table_.cells());
      if (is_half_written(stamp.has_value())) {
        note(table_.line(), "is only half written, and was left out");
      } else if (stamp) {
        add(*stamp);
      } else if (!pass_over()) {
        break;
      }
    }
    finish();
    return std::move(rows_);
  }

 private:
  void note(std::uint32_t line, std::string_view text) {
    notes_.push_back(fmt::format("{}: line {} {}", table_.name(), line, text));
  }

  [[noreturn]] void refuse_time(std::uint32_t line, std::string_view cell) const {
    throw InputError(
        "{}: line {}: the time that starts with {} cannot be read; correct it, in a form such as 2024-06-01 "
        "13:00",
        table_.name(), line, cell);
  }

  /// A last line without a line end is half written if a program is still writing the file. In a file at rest
  /// it is whole, unless cells or a part of its time are visibly cut off. Its values are never evidence.
  [[nodiscard]] bool is_half_written(bool has_time) const {
    const Cells& cells = table_.cells();
    if (!table_.lacks_line_end() || last_cells_.empty()) {
      return false;
    }
    if (!has_time) {
      return !cells[0].empty() && (is_digit(cells[0][0]) || cells[0] == first_cell_);
    }
    const int column = static_cast<int>(cells.size()) - 1;
    const auto is_longer = [&](const std::string& cell) { return cell.size() > cells.back().size(); };
    const bool time_is_cut = (column == layout_.time.stamp || column == layout_.time.clock) &&
                             std::ranges::all_of(last_cells_, is_longer);
    return table_.lines().is_unfinished() || cells.size() < fewest_cells_ || time_is_cut;
  }

  /// Handles a line with no time. Returns false if the table ends there.
  bool pass_over() {
    const Cells& cells = table_.cells();
    const std::string_view time = cell_at(cells, layout_.time.first());
    const Texts texts(cells.begin(), cells.end());
    if (key_of(joined(texts)) == key_of(joined(layout_.names))) {
      timeless_looks_dated_ = false;
      timeless_ = {};  // Files were joined, and what stood above this header was the next one's preamble.
    } else if (!rows_.stamps.empty() && !time.empty() && time == layout_.names[layout_.time.first()] &&
               cells.size() > 1) {
      if (options_.several_tables) {
        return false;
      }
      throw InputError("{}: line {} starts a table with other columns; save it as a file of its own",
                       table_.name(), table_.line());
    } else if (!cells[0].starts_with('#') && std::ranges::any_of(fields_, [&](const Field& field) {
                 return field.column != layout_.time.first() && parse_decimal(cell_at(cells, field.column));
               })) {
      timeless_.add(table_.line(), time);
      timeless_looks_dated_ |= !time.empty() && is_digit(time[0]);
    }
    return true;
  }

  /// Handles a cell that is not a number. A word counts as a missing value. A strict field refuses text with
  /// digits, which may be a number in an unknown format.
  void pass_over_text(std::size_t index, std::string_view cell) {
    if (cell.find_first_not_of("-. ") == std::string_view::npos ||
        is_in("na n/a null none \u2013 \u2014", lower_case(cell))) {
      return;
    }
    const auto is_numeral = [](char letter) { return is_digit(letter) || (letter & 0x80) != 0; };
    if (fields_[index].strict && cell[0] != '#' && std::ranges::any_of(cell, is_numeral)) {
      throw InputError("{}: line {}: {} in column {} is not a number; correct it or leave the cell empty",
                       table_.name(), table_.line(), shown(cell),
                       shown(layout_.names[fields_[index].column]));
    }
    words_[index].add(table_.line(), cell);
  }

  float read_value(std::size_t index) {
    const Field& field = fields_[index];
    const std::string_view cell = cell_at(table_.cells(), field.column);
    const auto number = parse_number(cell);
    if (!number) {
      pass_over_text(index, cell);
      return kMissing;
    }
    if (number->mark != '\0') {
      marks_.see(*number, index, rows_.stamps.size(), cell);
    }
    const double addend =
        field.addend < 0 ? 0 : parse_decimal(cell_at(table_.cells(), field.addend)).value_or(kMissing);
    return narrowed(number->value + addend);
  }

  void add(Stamp stamp) {
    const Cells& cells = table_.cells();
    if (timeless_.count > 0) {
      refuse_time(timeless_.line, timeless_.text);
    }
    refuse_extra_numbers(table_, layout_.names.size());
    for (std::size_t index = 0; index < fields_.size(); ++index) {
      rows_.values[index].push_back(read_value(index));
    }
    stamp.line = table_.line();
    rows_.stamps.push_back(stamp);
    if (table_.line() + kRowsBeforeLast >= table_.lines().count()) {
      first_cell_ = cells[0];
      last_cells_.emplace_back(cells.back());
      fewest_cells_ = std::min(fewest_cells_, cells.size());
    }
    if (options_.on_row) {
      options_.on_row(cells);
    }
  }

  void finish() {
    if (timeless_.count > 0) {
      if (rows_.stamps.empty() || timeless_looks_dated_) {
        refuse_time(timeless_.line, timeless_.text);
      }
      note(timeless_.line, "has no time, and was left out");
    }
    if (rows_.stamps.empty() && !passed_over_) {
      throw InputError("{}: has a header but no rows with a time; give a file that holds data",
                       table_.name());
    }
    marks_.settle(rows_, layout_.separator, table_.name());
    for (std::size_t index = 0; index < fields_.size(); ++index) {
      const Field& field = fields_[index];
      for (float& value : rows_.values[index]) {
        value = static_cast<float>(convert(value * field.factor, field.unit, field.dimension));
      }
      if (const Tally& words = words_[index]; words.count > 0) {
        note(words.line,
             fmt::format("has {} for {}, which is not a number; cells like it count as missing ({})",
                         words.text, field.name, words.count));
      }
    }
  }

  TextTable& table_;
  const TableLayout& layout_;
  std::span<const Field> fields_;
  const RowOptions& options_;
  Texts& notes_;
  ParsedRows rows_;
  DecimalMarks marks_;
  std::vector<Tally> words_;  ///< By field, the cells that hold text.
  Tally timeless_;            ///< Lines with values but no time, since the last row. Totals may end a table.
  bool timeless_looks_dated_ = false;
  bool passed_over_ = false;
  // What the rows just before the last look like, so that is_half_written() can compare.
  Texts last_cells_;
  std::string first_cell_;
  std::size_t fewest_cells_ = SIZE_MAX;
};

}  // namespace

ParsedRows ParsedRows::select(std::span<const std::uint32_t> indices) const {
  ParsedRows kept{gather(stamps, indices)};
  for (const std::vector<float>& column : values) {
    kept.values.push_back(gather(column, indices));
  }
  return kept;
}

void refuse_extra_numbers(const TextTable& table, std::size_t columns) {
  const Cells& cells = table.cells();
  for (std::size_t index = columns; index < cells.size(); ++index) {
    if (parse_decimal(cells[index])) {
      throw InputError(
          "{}: line {} has {} cells, but the header has {}; remove the extra ones, or quote numbers that "
          "hold a comma",
          table.name(), table.line(), cells.size(), columns);
    }
  }
}

ParsedRows read_rows(TextTable& table, const TableLayout& layout, std::span<const Field> fields,
                     const RowOptions& options, Texts& notes) {
  return RowReader(table, layout, fields, options, notes).read();
}

}  // namespace heliocast::io
