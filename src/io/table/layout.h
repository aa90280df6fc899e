#pragma once

#include <string>
#include <vector>

#include "io/table/text_table.h"
#include "io/time/time_columns.h"

namespace heliocast::io {

using Texts = std::vector<std::string>;

/// How a table of times and values is laid out.
struct TableLayout {
  char separator = ',';
  std::vector<Texts> preamble;  ///< The cells of the lines above the names.
  Texts names;
  Texts units;  ///< The row below the names, if it holds no data.
  /// The first row that holds data.
  Texts first_row;
  /// A row a little further down, or empty if the table is too short.
  Texts later_row;
  TimeColumns time;

  [[nodiscard]] Cells first_cells() const { return {first_row.begin(), first_row.end()}; }
};

/// Such a line is no header.
bool is_mostly_digits(const std::string& line);

/// Finds the separator, the names and the time columns, and leaves `table` before its first row.
/// `headers` are names that the header is expected to hold. Throws InputError.
TableLayout find_layout(TextTable& table, const Headers& headers,
                        std::string_view column_option = "--column");

}  // namespace heliocast::io
