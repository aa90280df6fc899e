#pragma once

#include <span>
#include <string>
#include <vector>

#include "io/providers/providers.h"
#include "io/table/rows.h"

namespace heliocast::io {

/// The columns of one file to read, GHI first. A header that is stated must be there; one that is remembered
/// serves if it is. Throws InputError, also for no column or several that could be GHI.
std::vector<Field> choose_fields(const TableLayout& layout, const Description& description,
                                 const SiteFiles& source, const ReadOptions& options,
                                 const std::string& file);

/// The unit that a column's header, or the row below it, states.
StatedUnit unit_in_file(int column, Dimension dimension, const TableLayout& layout);

/// The unit that `option`, such as `--unit`, gives for a quantity. Throws InputError unless it is converted.
StatedUnit unit_in_option(std::string_view option, std::string_view name, std::string_view text,
                          Dimension dimension);

/// Throws InputError, which advises `unit_option`, if the unit cannot be converted.
Field make_field(std::string_view name, int column, Dimension dimension, const StatedUnit& unit,
                 const TableLayout& layout, std::string_view unit_option, const std::string& file);

/// The `--unit` that holds for a quantity's column: the one given, or else the one that the model remembers
/// for a column with this header. Null if there is none.
const std::string* given_unit(const SiteFiles& source, std::string_view name, int column,
                              const TableLayout& layout);

/// The columns that hold numbers, and are neither among `fields` nor a part of the time or the place.
std::vector<int> unread_columns(const TableLayout& layout, std::span<const Field> fields);

/// The column that `--column NAME=HEADER` names. Throws InputError if there is none.
int stated_column(const TableLayout& layout, std::string_view name, std::string_view header,
                  const std::string& file);

}  // namespace heliocast::io
