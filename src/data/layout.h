#pragma once

#include <string>
#include <vector>

#include "data/table.h"
#include "data/time_columns.h"

namespace heliocast::data {

using Texts = std::vector<std::string>;

/// How a table of times and values is laid out.
struct Layout {
  char separator = ',';
  std::vector<Texts> preamble;  ///< The cells of the lines above the names.
  Texts names;
  Texts units;      ///< The row below the names, if it holds no data.
  Texts first_row;  ///< The first that does.
  Texts later_row;  ///< A few rows on, if there are that many.
  TimeColumns time;

  [[nodiscard]] Cells first_cells() const { return {first_row.begin(), first_row.end()}; }
};

/// Finds the separator, the names and the time columns, and leaves `table` before its first row.
/// `headers` are names that the header is expected to hold. Throws InputError.
Layout find_layout(Table& table, const Headers& headers, std::string_view column_option = "--column");

}  // namespace heliocast::data
