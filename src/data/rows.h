#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "data/layout.h"
#include "data/units.h"

namespace heliocast::data {

/// A column of numbers to read.
struct Field {
  std::string name;
  int column = 0;
  Dimension dimension = Dimension::kNone;
  const Unit* unit = nullptr;
  bool strict = false;  ///< A garbled number is refused, and not only masked.
};

struct Rows {
  std::vector<Stamp> stamps;
  std::vector<std::vector<float>> values;  ///< [field][row], NaN where missing.

  /// Leaves the rows at `indices`, in that order.
  void keep(std::span<const std::uint32_t> indices);
};

struct RowOptions {
  bool several_tables = false;               ///< Another header ends the table.
  std::function<void(const Cells&)> on_row;  ///< Called for each row that is kept.
};

/// Reads at least one row, in the file's order, passing over comments, legends, totals and a half-written
/// last line. Values are in the series' units, apart from energies. Throws InputError.
Rows read_rows(Table& table, const Layout& layout, std::span<const Field> fields, const RowOptions& options,
               Texts& notes);

}  // namespace heliocast::data
