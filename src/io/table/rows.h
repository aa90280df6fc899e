#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "io/table/layout.h"
#include "io/table/units.h"

namespace heliocast::io {

inline constexpr std::string_view kSiteKeys = "site sitename siteid stn stationsid";

/// A column of numbers to read.
struct Field {
  std::string name;
  int column = 0;
  Dimension dimension = Dimension::kNone;
  const Unit* unit = nullptr;
  bool strict = false;  ///< A garbled number is refused, and not only masked.
  int addend = -1;      ///< A second column, which is added to the first.
  /// A multiplier on the unit: 0.1 for a column in tenths of it.
  double factor = 1;
};

/// The values at `indices`, in that order.
template <typename Value>
std::vector<Value> gather(const std::vector<Value>& values, std::span<const std::uint32_t> indices) {
  std::vector<Value> kept(indices.size());
  std::ranges::transform(indices, kept.begin(), [&](std::uint32_t index) { return values[index]; });
  return kept;
}

struct ParsedRows {
  std::vector<Stamp> stamps;
  std::vector<std::vector<float>> values;  ///< [field][row], NaN where missing.

  /// The rows at `indices`, in that order.
  [[nodiscard]] ParsedRows select(std::span<const std::uint32_t> indices) const;
};

struct RowOptions {
  bool several_tables = false;               ///< Another header ends the table.
  std::function<void(const Cells&)> on_row;  ///< Called for each row that is kept.
  /// If set, the rows for which it is false are passed over unread. That may leave none.
  std::function<bool(const Cells&)> is_wanted;
};

/// Throws InputError if the current row has a number past the last column, as unquoted decimal commas leave.
void refuse_extra_numbers(const TextTable& table, std::size_t columns);

/// Reads at least one row, in the file's order, passing over comments, legends, totals and a half-written
/// last line. Values are in the series' units, apart from energies. Throws InputError.
ParsedRows read_rows(TextTable& table, const TableLayout& layout, std::span<const Field> fields,
                     const RowOptions& options, Texts& notes);

}  // namespace heliocast::io
